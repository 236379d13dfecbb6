"""One move in each of many matches. Match `rows[i]` plays `actions[i]`."""

import numpy as np

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine import events
from soccero_gym.engine.actions import count_legal, is_legal, next_legal
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER


@kernel
def ascend_within(rows: Array, size: int) -> bool:
    """Whether the rows are distinct and in range, in the commonest way."""
    previous = -1
    for row in rows:
        if not previous < row < size:
            return False
        previous = row
    return True


@kernel
def mark_illegal(states: Array, rows: Array, actions: Array, illegal: Array) -> None:
    """The actions have passed `first_refused`. Neither the sandglass nor an action that is ignored is illegal."""
    for index in range(len(rows)):
        state, action = states[rows[index]], actions[index]
        illegal[index] = state.phase != OVER and action != SANDGLASS and not is_legal(state, action)


@kernel
def first_refused(states: Array, rows: Array, actions: Array, least: int, count: int, strict: bool) -> int:
    """The index of the first action that is out of range or, if `strict`, illegal; or -1 if all can be played."""
    for index in range(len(rows)):
        state, action = states[rows[index]], actions[index]
        inside = least <= action < count
        if (not inside or (strict and not is_legal(state, action))) and state.phase != OVER:
            return index
    return -1


@kernel
def _play_moves(
    states: Array, tables_array: Array, rows: Array, actions: Array, skip_forced: bool, turns: Array
) -> None:
    tables = tables_array[0]  # Numba unpacks an array of one record far faster than a record
    for index in range(len(rows)):
        state, action = states[rows[index]], actions[index]
        while state.phase != OVER:
            move(state, tables, action)
            turns[index] += 1 if state.events & events.TURN_END else 0
            if not skip_forced or count_legal(state, tables) != 1:
                break
            action = next_legal(state, tables, 0)


def play_moves(states: Array, tables_array: Array, rows: Array, actions: Array, skip_forced: bool = False) -> Array:
    """Play actions that have passed `first_refused`, and count the turns that end. A finished match stays as it is.

    With `skip_forced`, the decisions that follow are played too, as long as they have one legal action.
    """
    turns = np.zeros(len(rows), np.int64)
    _play_moves(states, tables_array, rows, actions, skip_forced, turns)
    return turns
