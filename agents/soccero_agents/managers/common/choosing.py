"""Drawing one option for each decision."""

import numpy as np

from soccero_gym.compiling import Array, kernel


@kernel
def _choose(logits: Array, starts: Array, draws: Array, probabilities: Array, chosen: Array) -> None:
    for row in range(len(chosen)):
        best = starts[row]
        total = 0.0
        for option in range(starts[row], starts[row + 1]):
            best = option if logits[option] > logits[best] else best
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] = np.exp(np.float64(logits[option] - logits[best]))
            total += probabilities[option]
        chosen[row] = best
        below = 0.0
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] /= total
            chosen[row] = option if below <= draws[row] and probabilities[option] > 0 else chosen[row]
            below += probabilities[option]


def choose(logits: Array, starts: Array, draws: Array) -> tuple[Array, Array]:
    """The softmax of each decision's options, and the one that its draw from 0 to 1 picks, or the best for -1."""
    probabilities = np.empty(len(logits))
    chosen = np.empty(len(draws), np.int64)
    _choose(logits, starts, draws, probabilities, chosen)
    return probabilities, chosen
