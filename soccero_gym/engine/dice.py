"""Random streams (SplitMix64) and the dice drawn from them."""

import numpy as np

from soccero_gym.compiling import compiled
from soccero_gym.engine.state import State

STREAM_STEP = np.uint64(0x9E3779B97F4A7C15)


@compiled
def scramble(counter: np.uint64) -> np.uint64:
    """The random word for one value of a stream's counter."""
    word = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@compiled
def veiled(stream: np.uint64) -> np.uint64:
    """Another stream, from which this one cannot be worked out. `scramble` alone can be undone."""
    word = stream
    for _ in range(4):
        word = scramble(word + STREAM_STEP) + stream
    return word


@compiled
def below(word: np.uint64, count: int) -> int:
    """A number from 0 to count - 1. Its bias is under count / 2**52."""
    return int(((word >> np.uint64(12)) * np.uint64(count)) >> np.uint64(52))


@compiled
def draw(state: State, count: int) -> int:
    """The stream's next number below `count`, which is at most 4096."""
    state.stream += STREAM_STEP
    return below(scramble(state.stream), count)


@compiled
def roll(state: State) -> int:
    """The next face given for this move, or else a random one."""
    if state.rolled >= state.given:
        state.faces[state.rolled] = 1 + draw(state, 6)
    state.rolled += 1
    return state.faces[state.rolled - 1]


@compiled
def roll_two(state: State) -> int:
    return roll(state) + roll(state)
