"""Fresh dice for copies of a match. A counter names a series of unrelated streams, and a draw is a place in it."""

import numpy as np

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.states import take


@compiled
def fresh_stream(counter: np.uint64, draw: int) -> np.uint64:
    return scramble(counter + np.uint64(draw) * STREAM_STEP)


@kernel
def deal_streams(states: Array, counters: Array, draws: Array) -> None:
    for row in range(len(states)):
        states[row].stream = fresh_stream(counters[row], draws[row])


@kernel
def _draw_streams(copies: Array, counters: Array, rows: Array) -> None:
    for index in range(len(rows)):
        copies[index].stream = fresh_stream(counters[rows[index]], 1)
        counters[rows[index]] += STREAM_STEP


def fresh_copies(states: Array, counters: Array, rows: Array) -> Array:
    """Copies of `states[rows]` with other dice to come, from each match's counter, which advances."""
    copies = take(states, rows)
    _draw_streams(copies, counters, rows)
    return copies
