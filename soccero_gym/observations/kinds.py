"""The one table of observations. A new kind needs a line in `KINDS` and a branch in `observe_into`, and no more.

"tactics" stands apart: it goes with other actions, and only those who use it wait for its code to compile.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import one_of
from soccero_gym.observations.grid import grid_space, write_grid
from soccero_gym.observations.squares import squares_space, write_squares
from soccero_gym.observations.squares.layout import COLUMNS
from soccero_gym.observations.vector import vector_space, write_vector
from soccero_gym.rules import Board, Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.tactics import observe_tactics, tactics_space

KINDS: dict[str, Callable[[Board], spaces.Box]] = {"vector": vector_space, "grid": grid_space, "squares": squares_space}
OBSERVATIONS = tuple(KINDS)
VECTOR, GRID, SQUARES = range(len(KINDS))
TACTICAL = len(KINDS)
ALL_KINDS = (*OBSERVATIONS, "tactics")
NO_OBSERVATION = -1  # a kind for which `observe_into` writes nothing


@compiled
def observe_into(state: State, tables: Tables, side: int, kind: int, row: Array) -> None:
    """Fill a row of `byte_rows` with what `side` sees. `kind` is a `kind_number`."""
    if row.ndim == 2:  # Numba settles this test as it compiles, so only those who use "squares" wait for its code
        if kind == SQUARES:
            write_squares(state, tables, side, row)
    elif kind == VECTOR:
        write_vector(state, tables, side, row.view(np.float32))
    elif kind == GRID:
        write_grid(state, tables, side, row)
    elif kind == SQUARES:
        write_squares(state, tables, side, row.view(np.int8).reshape(-1, COLUMNS))


def kind_number(kind: str) -> int:
    return ALL_KINDS.index(one_of("observation", kind, ALL_KINDS))


def observation_space(board: Board, kind: str) -> spaces.Box:
    """The space of one match's observation.

    Args:
        board: The `board` of a `Rules`.
        kind: "vector", "grid", "squares" or "tactics".

    Example:
        >>> observation_space(Rules.basic().board, "squares").shape
        (527, 20)
    """
    return KINDS.get(one_of("observation", kind, ALL_KINDS), tactics_space)(board)


_shared_space = functools.lru_cache(maxsize=64)(observation_space)


def observation_shape(board: Board, kind: str) -> tuple[int, ...]:
    return _shared_space(board, one_of("observation", kind, ALL_KINDS)).shape


def observation_dtype(board: Board, kind: str) -> Any:
    return _shared_space(board, one_of("observation", kind, ALL_KINDS)).dtype


def byte_rows(observations: Array) -> Array:
    """A view of contiguous observations as a row of bytes for each match, so that one kernel serves every kind.

    Those of "squares", the one kind in int8, keep their columns.
    """
    cells = observations.size // len(observations) if len(observations) else 0
    if observations.dtype == np.int8 and cells % COLUMNS == 0:
        return observations.reshape(len(observations), cells // COLUMNS, COLUMNS)
    return observations.reshape(len(observations), cells).view(np.uint8)


@kernel
def _observe_each(states: Array, tables_array: Array, rule_sets: Array, sides: Array, kind: int, rows: Array) -> None:
    for match in range(len(states)):
        tables = tables_array[rule_sets[match] if len(tables_array) > 1 else 0]
        observe_into(states[match], tables, sides[match], kind, rows[match])


def observe(rules: Rules, states: Array, kind: str = "vector", sides: Array | None = None) -> Array:
    """A new observation of each match: for `sides`, or else for the side to move (home, once it is over)."""
    if kind_number(kind) == TACTICAL:
        return observe_tactics(rules, states, sides)
    space = _shared_space(rules.board, kind)
    observations = np.empty((len(states), *space.shape), space.dtype)
    sides = np.clip(states["to_move"] if sides is None else np.broadcast_to(sides, len(states)), 0, 1).astype(np.int64)
    observe_under(tables_of(rules).base, sides, states, kind, sides, observations)
    return observations


def observe_under(tables_array: Array, rule_sets: Array, states: Array, kind: str, sides: Array, out: Array) -> None:
    """Fill the start of each row of `out`. If there are several `Tables`, `rule_sets` has each match's index."""
    _observe_each(states, tables_array, rule_sets, sides, OBSERVATIONS.index(kind), byte_rows(out))
