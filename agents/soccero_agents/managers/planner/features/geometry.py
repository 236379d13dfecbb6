"""What depends on the board alone: the routes of the ball, and the goal areas.

A set of columns is one word, with a bit for each. A player's shadow is the targets whose route passes over him.
"""

import functools
from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import blank, padded_dtype
from soccero_agents.managers.planner.features.layout import RANGE, SPAN
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import highest_bit, lowest_bit
from soccero_gym.rules import Board
from soccero_gym.toolkit import Tables, sign

DIAGONAL_FIRST, DIAGONAL_LAST = 0, 1  # the two routes to a target
OUT_OF_RANGE = RANGE + 1
MAX_HEIGHT = 128
ROW_MASK = MAX_HEIGHT - 1  # spares Numba its test for a negative index
SHADOW_WORDS = 64
LOW_BITS = (1 << 63) - 1


class Geometry:
    shadows: Annotated[Array, np.uint32, SPAN * SPAN, SHADOW_WORDS]  # by a player's place in the window around the ball
    goal_areas: Annotated[Array, np.int64, MAX_HEIGHT]  # by row, their columns


GEOMETRY = padded_dtype(Geometry)


@functools.lru_cache(maxsize=8)
def geometry_of(board: Board) -> Array:
    """As an array of one record. It is shared: do not write to it."""
    geometries = blank(GEOMETRY)
    geometries["shadows"] = _shadows()
    margin = (board.width - board.goal_area_width) // 2
    rows = np.arange(1, board.goal_area_depth + 1)
    geometries["goal_areas"][0, [rows, board.height - 1 - rows]] = ((1 << board.goal_area_width) - 1) << margin
    return geometries


def _shadows() -> Array:
    table = np.zeros((SPAN * SPAN, SHADOW_WORDS), np.uint32)
    dx, dy, steps = np.mgrid[-RANGE : RANGE + 1, -RANGE : RANGE + 1, 1:RANGE].reshape(3, -1)
    dx, dy, steps = (each[steps < np.maximum(abs(dx), abs(dy))] for each in (dx, dy, steps))
    x, y = (np.sign(each) * np.minimum(steps, abs(each)) for each in (dx, dy))
    # One route is the other walked backwards.
    for route, (column, row) in enumerate([(x, y), (dx - x, dy - y)]):
        places = SPAN * (row + RANGE) + column + RANGE
        words = 32 * route + dy + RANGE
        np.bitwise_or.at(table, (places, words), (1 << dx + RANGE).astype(np.uint32))
    return table


@compiled
def in_window(dx: int, dy: int) -> int:
    return SPAN * (dy + RANGE) + dx + RANGE


@compiled
def shadow_word(route: int, dy: int) -> int:
    """A shadow has a word for each route and row of targets, with a bit for each column of the window."""
    return (32 * route + dy + RANGE) & (SHADOW_WORDS - 1)


@compiled
def steps_of(dx: int, dy: int) -> int:
    return max(abs(dx), abs(dy))


@compiled
def is_straight(dx: int, dy: int) -> bool:
    return (dx == 0) | (dy == 0) | (abs(dx) == abs(dy))


@compiled
def along_route(route: int, dx: int, dy: int, steps: int) -> tuple[int, int]:
    """Where the ball is after that many steps towards the target."""
    if route == DIAGONAL_FIRST:
        return sign(dx) * min(steps, abs(dx)), sign(dy) * min(steps, abs(dy))
    left = steps_of(dx, dy) - steps
    return dx - sign(dx) * min(left, abs(dx)), dy - sign(dy) * min(left, abs(dy))


@compiled
def columns_between(first: int, last: int) -> int:
    """Both are included. There are none left of column 0."""
    return ((1 << max(0, last + 1)) - 1) & ~((1 << max(0, first)) - 1)


@compiled
def pitch_columns(tables: Tables) -> int:
    return columns_between(1, tables.width - 2)


@compiled
def goal_columns(tables: Tables) -> int:
    return columns_between(tables.goal_left, tables.goal_right)


@compiled
def nearest_column(columns: int, x: int) -> int:
    """How far the nearest of the set is from column x, or OUT_OF_RANGE."""
    right = lowest_bit((columns >> (x & 63)) | (1 << OUT_OF_RANGE))
    left = 62 - highest_bit((columns << ((62 - x) & 63)) & LOW_BITS | 1)
    return min(right, left)
