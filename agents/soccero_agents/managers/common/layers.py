"""A dense layer whose result for a row does not depend on the other rows, as a BLAS library's may."""

import numpy as np

from soccero_gym.compiling import Array, compiled, kernel


@compiled
def add_product(inputs: Array, weights: Array, out: Array) -> None:
    """out += inputs @ weights, four inputs a pass."""
    whole = len(inputs) // 4 * 4
    for first in range(0, whole, 4):
        a, b, c, d = inputs[first], inputs[first + 1], inputs[first + 2], inputs[first + 3]
        if a != 0 or b != 0 or c != 0 or d != 0:
            wa, wb, wc, wd = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
            for unit in range(len(out)):
                out[unit] += (a * wa[unit] + b * wb[unit]) + (c * wc[unit] + d * wd[unit])
    for index in range(whole, len(inputs)):
        for unit in range(len(out)):
            out[unit] += inputs[index] * weights[index, unit]


@kernel
def _add_products(inputs: Array, weights: Array, out: Array) -> None:
    for row in range(len(inputs)):
        add_product(inputs[row], weights, out[row])


def dense(inputs: Array, weights: Array, bias: Array) -> Array:
    """inputs @ weights + bias. The bias is one row, or a row an input."""
    out = np.empty((len(inputs), weights.shape[1]), np.float32)
    out[:] = bias
    _add_products(inputs, weights, out)
    return out


@kernel
def _choose(logits: Array, starts: Array, draws: Array, probabilities: Array, chosen: Array) -> None:
    for row in range(len(chosen)):
        best, total = starts[row], 0.0
        for option in range(starts[row], starts[row + 1]):
            best = option if logits[option] > logits[best] else best
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] = np.exp(np.float64(logits[option] - logits[best]))
            total += probabilities[option]
        chosen[row], below = best, 0.0
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] /= total
            chosen[row] = option if below <= draws[row] and probabilities[option] > 0 else chosen[row]
            below += probabilities[option]


def choose(logits: Array, starts: Array, draws: Array) -> tuple[Array, Array]:
    """The softmax of each decision's options, and the one that its draw from 0 to 1 picks, or the best for -1."""
    probabilities, chosen = np.empty(len(logits)), np.empty(len(draws), np.int64)
    _choose(logits, starts, draws, probabilities, chosen)
    return probabilities, chosen
