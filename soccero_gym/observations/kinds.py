"""The two observations, by name."""

import functools

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import one_of
from soccero_gym.observations.grid import grid_bounds, write_grid
from soccero_gym.observations.vector import vector_names, write_vector
from soccero_gym.rules import Board, Rules
from soccero_gym.rules.compile import tables_of

OBSERVATIONS = ("vector", "grid")

NO_VECTORS, NO_GRIDS = np.empty((0, 0), np.float32), np.empty((0, 0), np.uint8)


def observation_space(board: Board, kind: str) -> spaces.Box:
    if one_of("observation", kind, OBSERVATIONS) == "grid":
        return spaces.Box(0, grid_bounds(board), dtype=np.uint8)
    signed = [name == "lead" or name.endswith(("_x", "_y")) for name in vector_names(board.players)]
    return spaces.Box(np.where(signed, -1, 0).astype(np.float32), 1, dtype=np.float32)


@functools.lru_cache(maxsize=64)
def observation_shape(board: Board, kind: str) -> tuple[int, ...]:
    return observation_space(board, kind).shape


@compiled
def write_observation(state: State, tables: Tables, side: int, vectors: Array, grids: Array, row: int) -> None:
    """Fill a row of whichever of the two arrays is not empty."""
    if len(vectors):
        write_vector(state, tables, side, vectors[row])
    elif len(grids):
        write_grid(state, tables, side, grids[row])


@kernel
def _observe_all(states: Array, tables: Tables, sides: Array, vectors: Array, grids: Array) -> None:
    for row in range(len(states)):
        write_observation(states[row], tables, sides[row], vectors, grids, row)


def observe(rules: Rules, states: Array, kind: str = "vector", sides: Array | None = None) -> Array:
    """A new observation of each match: for `sides`, or else for the side to move (home, once it is over)."""
    shape = observation_shape(rules.board, kind)
    rows = np.empty((len(states), int(np.prod(shape))), np.float32 if kind == "vector" else np.uint8)
    sides = np.clip(states["to_move"] if sides is None else np.broadcast_to(sides, len(states)), 0, 1).astype(np.int64)
    _observe_all(states, tables_of(rules), sides, *((rows, NO_GRIDS) if kind == "vector" else (NO_VECTORS, rows)))
    return rows.reshape(len(states), *shape)
