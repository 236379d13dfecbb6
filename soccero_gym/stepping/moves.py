"""One move in each of many matches. Match `rows[i]` plays `actions[i]`."""

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import is_legal
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER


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
def play_moves(states: Array, tables_array: Array, rows: Array, actions: Array) -> None:
    """The actions have passed `first_refused`. A finished match stays as it is."""
    tables = tables_array[0]  # Numba unpacks an array of one record far faster than a record
    for index in range(len(rows)):
        state = states[rows[index]]
        if state.phase != OVER:
            move(state, tables, actions[index])
