"""The runs that bring a player to a square, around whoever stands in the way. Rows and columns are the board's."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.footwork import can_stand, first_run
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import MAX_HEIGHT, ROW_MASK, Geometry, pitch_columns
from soccero_agents.managers.planner.features.layout import RANGE, SPAN
from soccero_gym.compiling import Array, Int64, compiled
from soccero_gym.toolkit import (
    HOME,
    NOBODY,
    NOWHERE,
    State,
    Tables,
    distance,
    is_keeper,
    keeper_of,
    side_of,
    x_of,
    y_of,
)

NO_WAY = RANGE + 1  # in place of a cost
OWN_ROW = RANGE + 1  # of a flood
NO_DIRECTION = -1


class Path:
    """The path last found, and the flood that serves all of one player's targets in one position."""

    legs: Int64
    leg_ends: Annotated[Array, np.int64, RANGE]  # the last first
    flooded: Int64  # the player, or NOBODY
    stops: Annotated[Array, np.int64, MAX_HEIGHT]  # by row, the columns on which he may end a run
    reached: Annotated[Array, np.int64, RANGE + 1, SPAN + 2]  # by steps and row


PATH = padded_dtype(Path)


@compiled
def forget_flood(path: Path) -> None:
    """For a new position."""
    path.flooded = NOBODY


@compiled
def mark_stops(state: State, tables: Tables, geometry: Geometry, player: int, stops: Array) -> None:
    """Where the player may end a run without gaining the ball."""
    side = side_of(player)
    for y in range(tables.height):
        at_home = is_keeper(player) and (2 * y < tables.height) == (side == HOME)
        stops[y] = pitch_columns(tables) & ~(0 if at_home else geometry.goal_areas[y])
    stops[0] = stops[tables.height - 1] = 0
    stops[y_of(tables, state.ball)] &= ~(1 << x_of(tables, state.ball))
    for team in range(2):
        for other in range(keeper_of(team), keeper_of(team) + tables.players):
            x, y = x_of(tables, state.square[other]), y_of(tables, state.square[other])
            if state.square[other] >= 0 and other != player:
                beside = 1 if team == side else 0  # a teammate closes the four squares beside him too
                stops[y] &= ~((0b010 + 0b101 * beside) << x >> 1)
                stops[(y - 1) & ROW_MASK] &= ~(beside << x)
                stops[(y + 1) & ROW_MASK] &= ~(beside << x)


@compiled
def flood(state: State, tables: Tables, geometry: Geometry, player: int, path: Path) -> None:
    """For each number of steps, the squares that he reaches with a stop on every one."""
    mark_stops(state, tables, geometry, player, path.stops)
    start = state.square[player]
    reached = path.reached
    reached[0, OWN_ROW] = 1 << x_of(tables, start)
    for steps in range(1, state.points):
        for dy in range(-steps, steps + 1):
            row = OWN_ROW + dy
            y = y_of(tables, start) + dy
            near = reached[steps - 1, row - 1] | reached[steps - 1, row] | reached[steps - 1, row + 1]
            reached[steps, row] = (near | near << 1 | near >> 1) & path.stops[y] if 0 < y < tables.height else 0
    path.flooded = player


@compiled
def step_back(tables: Tables, path: Path, start: int, square: int, steps: int, direction: int) -> int:
    """Towards a neighbour that so many steps reach, or NO_DIRECTION. The given direction is tried first."""
    for turn in range(8):
        before = square + tables.step[(direction + turn) & 7]
        dy = y_of(tables, before) - y_of(tables, start)
        if abs(dy) <= steps and (path.reached[steps, OWN_ROW + dy] >> x_of(tables, before)) & 1:
            return (direction + turn) & 7
    return NO_DIRECTION


@compiled
def trace_back(tables: Tables, start: int, target: int, cost: int, path: Path) -> None:
    square = target
    heading = NO_DIRECTION
    path.legs = 0
    for steps in range(cost - 1, -1, -1):
        direction = step_back(tables, path, start, square, steps, max(0, heading))
        if direction != heading:
            path.leg_ends[path.legs] = square
            path.legs += 1
            heading = direction
        square += tables.step[direction]


@compiled
def find_path(state: State, tables: Tables, geometry: Geometry, player: int, target: int, path: Path) -> int:
    """Returns its cost, or NO_WAY."""
    start = state.square[player]
    if target == start or not can_stand(state, tables, player, target):
        return NO_WAY
    gap = distance(tables, start, target)
    corner = first_run(state, tables, player, target)
    if gap <= state.points and corner != NOWHERE and (corner != state.ball or corner == target):
        path.leg_ends[0] = target
        path.leg_ends[1] = corner
        path.legs = 1 if corner == target else 2
        return gap
    if path.flooded != player:
        flood(state, tables, geometry, player, path)
    for cost in range(gap, state.points + 1):
        if step_back(tables, path, start, target, cost - 1, 0) != NO_DIRECTION:
            trace_back(tables, start, target, cost, path)
            return cost
    return NO_WAY
