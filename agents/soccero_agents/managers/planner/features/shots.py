"""The chance of scoring from the ball's square. Goal squares are sets of columns of the window around the ball."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import a_double, two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import (
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    Geometry,
    columns_between,
    in_window,
    nearest_column,
    shadow_word,
    steps_of,
)
from soccero_agents.managers.planner.features.layout import DEFENCE, RANGE, SHOT_AT, SPAN
from soccero_agents.managers.planner.features.sparse import Features, add_facts
from soccero_agents.managers.planner.features.view import View, board_square, rows_to_goal
from soccero_gym.compiling import Array, Float, compiled
from soccero_gym.compiling.bits import count_bits
from soccero_gym.toolkit import FAR_PENALTY_AREA, PENALTY, State, Tables, in_zone


class Shot:
    chance: Float  # of scoring
    ground_chance: Float  # the same if no ball flew
    # By route, and only with the goal in range:
    targets: Annotated[Array, np.int64, 2]  # the goal squares that it would reach on an empty pitch
    covered: Annotated[Array, np.int64, 2]  # those for which it passes the keeper's hands


SHOT = padded_dtype(Shot)


@compiled
def goal_gap(rows: int, targets: int) -> int:
    return max(rows, nearest_column(targets, RANGE))


@compiled
def in_line_with(rows: int) -> int:
    """The columns that a straight kick reaches after so many rows."""
    return (1 << RANGE) | (1 << (RANGE - rows)) | (1 << (RANGE + rows))


@compiled
def shadow_on_goal(tables: Tables, geometry: Geometry, view: View, route: int, x: int, y: int) -> int:
    """The columns of the goal line whose route passes over the square."""
    dx, dy = x - view.ball_x, y - view.ball_y
    if steps_of(dx, dy) > RANGE:
        return 0
    return geometry.shadows[in_window(dx, dy), shadow_word(route, rows_to_goal(tables, view))]


@compiled
def open_goal(tables: Tables, view: View, shot: Shot, route: int) -> int:
    return shot.targets[route] & ~int(view.shadows[shadow_word(route, rows_to_goal(tables, view))])


@compiled
def ground_chance(shot: Shot, rows: int, first: int, last: int) -> float:
    """Given the goal squares that each route reaches. Half of all kicks may bend, and half of covered ones score."""
    either = first | last
    clear = (first & ~shot.covered[DIAGONAL_FIRST]) | (last & ~shot.covered[DIAGONAL_LAST])
    line = in_line_with(rows)
    bent = two_dice(goal_gap(rows, either)) + two_dice(goal_gap(rows, clear))
    return 0.25 * (bent + two_dice(goal_gap(rows, either & line)) + two_dice(goal_gap(rows, clear & line)))


@compiled
def air_chance(rows: int, goal: int, clear: int) -> float:
    """That a double lifts the ball into the goal, given the goal squares that are clear of the keeper."""
    line = in_line_with(rows)
    bent = a_double(goal_gap(rows, goal)) + a_double(goal_gap(rows, clear))
    straight = a_double(goal_gap(rows, goal & line)) + a_double(goal_gap(rows, clear & line))
    return (bent + straight) / 4


@compiled
def header_chance(rows: int, goal: int, clear: int) -> float:
    line = in_line_with(rows)
    return (max(0, 7 - goal_gap(rows, goal & line)) + max(0, 7 - goal_gap(rows, clear & line))) / 12


@compiled
def find_goal(state: State, tables: Tables, geometry: Geometry, view: View, shot: Shot) -> int:
    """Notes the routes to the goal and the keeper's cover of them. Returns the goal squares that are clear by air."""
    rows = rows_to_goal(tables, view)
    left = tables.goal_left - view.ball_x + RANGE
    goal = columns_between(left, min(SPAN - 1, left + tables.goal_right - tables.goal_left))
    shot.targets[DIAGONAL_FIRST] = goal & columns_between(RANGE - rows, RANGE + rows)  # not along the border
    shot.targets[DIAGONAL_LAST] = goal
    x, y = view.x[DEFENCE, 0], view.y[DEFENCE, 0]
    at_home = x >= 0 and in_zone(tables, view.attacker, board_square(tables, view, x, y), FAR_PENALTY_AREA)
    reaches_out = at_home and (tables.intercept or state.restart == PENALTY)
    clear = 0
    for route in range(2):
        left_hand = shadow_on_goal(tables, geometry, view, route, x - 1, y)
        right_hand = shadow_on_goal(tables, geometry, view, route, x + 1, y)
        body = shadow_on_goal(tables, geometry, view, route, x, y) if at_home else 0
        shot.covered[route] = left_hand | right_hand if reaches_out else 0
        clear |= shot.targets[route] & ~(shot.covered[route] | body)
    return clear


@compiled
def add_shot(state: State, tables: Tables, geometry: Geometry, view: View, shot: Shot, features: Features) -> None:
    rows = rows_to_goal(tables, view)
    shot.chance = shot.ground_chance = 0.0
    if rows > RANGE:
        return
    clear = find_goal(state, tables, geometry, view, shot)
    goal = shot.targets[DIAGONAL_LAST]
    first = open_goal(tables, view, shot, DIAGONAL_FIRST)
    last = open_goal(tables, view, shot, DIAGONAL_LAST)
    ground = ground_chance(shot, rows, first, last)
    air = air_chance(rows, goal, clear) if tables.air else 0.0
    shot.ground_chance = ground
    shot.chance = ground * (5 / 6 if tables.air else 1.0) + air

    header = header_chance(rows, goal, clear) if tables.headers else 0.0
    reach = two_dice(goal_gap(rows, first | last))
    straight = two_dice(goal_gap(rows, last & in_line_with(rows)))
    ways = count_bits(first) + count_bits(last)
    add_facts(SHOT_AT, (2 * ground, reach, straight, 6 * air, header, reach * ways / 4), features)
