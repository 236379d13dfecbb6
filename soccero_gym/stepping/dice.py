"""Fresh dice for copies of a match. A counter names a series of unrelated streams, and a draw is a place in it."""

import numpy as np

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.engine.dice import STREAM_STEP, scramble


@compiled
def fresh_stream(counter: np.uint64, draw: int) -> np.uint64:
    return scramble(counter + np.uint64(draw) * STREAM_STEP)


@kernel
def deal_streams(states: Array, counters: Array, draws: Array) -> None:
    for row in range(len(states)):
        states[row].stream = fresh_stream(counters[row], draws[row])
