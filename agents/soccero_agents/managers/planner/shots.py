"""The chance of scoring from the ball's square."""

from soccero_agents.managers.planner.bag import add_facts
from soccero_agents.managers.planner.layout import DEFENCE, RANGE, SHOT_AT, SPAN
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.shadows import (
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    OUT_OF_RANGE,
    in_window,
    reaches,
    reaches_by_air,
    shadow_word,
)
from soccero_agents.managers.planner.view import board_square
from soccero_gym.compiling import compiled
from soccero_gym.compiling.bits import count_bits, highest_bit, lowest_bit
from soccero_gym.toolkit import FAR_PENALTY_AREA, PENALTY, State, Tables, in_zone

LOW_BITS = (1 << 63) - 1


@compiled
def columns_between(first: int, last: int) -> int:
    """A bit for each, both included. There are none left of column 0."""
    return ((1 << max(0, last + 1)) - 1) & ~((1 << max(0, first)) - 1)


@compiled
def nearest_column(columns: int, x: int) -> int:
    """How far the nearest of the set is from column x, or OUT_OF_RANGE."""
    right = lowest_bit((columns >> (x & 63)) | (1 << OUT_OF_RANGE))
    return min(right, 62 - highest_bit((columns << ((62 - x) & 63)) & LOW_BITS | 1))


@compiled
def rows_to_goal(tables: Tables, desk: Desk) -> int:
    return tables.height - 1 - desk.ball_y


@compiled
def goal_gap(rows: int, targets: int) -> int:
    return max(rows, nearest_column(targets, RANGE))


@compiled
def in_line_with(rows: int) -> int:
    return (1 << RANGE) | (1 << (RANGE - rows)) | (1 << (RANGE + rows))


@compiled
def shadow_on_goal(tables: Tables, judge: Judge, desk: Desk, route: int, x: int, y: int) -> int:
    dx, dy = x - desk.ball_x, y - desk.ball_y
    if max(abs(dx), abs(dy)) > RANGE:
        return 0
    return judge.shadows[in_window(dx, dy), shadow_word(route, rows_to_goal(tables, desk))]


@compiled
def open_goal(tables: Tables, desk: Desk, route: int) -> int:
    return desk.goal_routes[route] & ~int(desk.blocked[shadow_word(route, rows_to_goal(tables, desk))])


@compiled
def ground_chance(tables: Tables, desk: Desk, first: int, last: int) -> float:
    """Given the goal squares that each route reaches. Half of all kicks may bend, and half of covered ones score."""
    rows, either = rows_to_goal(tables, desk), first | last
    clear, line = (first & ~desk.covered[DIAGONAL_FIRST]) | (last & ~desk.covered[DIAGONAL_LAST]), in_line_with(rows)
    bent = reaches(goal_gap(rows, either)) + reaches(goal_gap(rows, clear))
    return 0.25 * (bent + reaches(goal_gap(rows, either & line)) + reaches(goal_gap(rows, clear & line)))


@compiled
def find_goal(state: State, tables: Tables, judge: Judge, desk: Desk) -> int:
    """Note the routes to the goal and the keeper's cover of them. Returns the goal squares that are clear by air."""
    rows, left, by_air = rows_to_goal(tables, desk), tables.goal_left - desk.ball_x + RANGE, 0
    goal = columns_between(left, min(SPAN - 1, left + tables.goal_right - tables.goal_left))
    desk.goal_routes[DIAGONAL_FIRST] = goal & columns_between(RANGE - rows, RANGE + rows)  # not along the border
    desk.goal_routes[DIAGONAL_LAST] = goal
    x, y = desk.x[DEFENCE, 0], desk.y[DEFENCE, 0]
    at_home = x >= 0 and in_zone(tables, desk.attacker, board_square(tables, desk, x, y), FAR_PENALTY_AREA)
    for route in range(2):
        arms = shadow_on_goal(tables, judge, desk, route, x - 1, y) | shadow_on_goal(
            tables, judge, desk, route, x + 1, y
        )
        desk.covered[route] = arms if at_home and (tables.intercept or state.restart == PENALTY) else 0
        body = shadow_on_goal(tables, judge, desk, route, x, y) if at_home else 0
        by_air |= desk.goal_routes[route] & ~(desk.covered[route] | body)
    return by_air


@compiled
def add_shot(state: State, tables: Tables, judge: Judge, desk: Desk) -> None:
    rows, desk.shot, desk.ground_shot = rows_to_goal(tables, desk), 0.0, 0.0
    if rows > RANGE:
        return
    by_air, line, goal = find_goal(state, tables, judge, desk), in_line_with(rows), desk.goal_routes[DIAGONAL_LAST]
    first, last = open_goal(tables, desk, DIAGONAL_FIRST), open_goal(tables, desk, DIAGONAL_LAST)
    ground = ground_chance(tables, desk, first, last)
    air = reaches_by_air(tables, goal_gap(rows, goal)) + reaches_by_air(tables, goal_gap(rows, by_air))
    air += reaches_by_air(tables, goal_gap(rows, goal & line)) + reaches_by_air(tables, goal_gap(rows, by_air & line))
    header = (max(0, 7 - goal_gap(rows, goal & line)) + max(0, 7 - goal_gap(rows, by_air & line))) / 12
    reach, ways = reaches(goal_gap(rows, first | last)), count_bits(first) + count_bits(last)
    straight = reaches(goal_gap(rows, last & line))
    desk.ground_shot, desk.shot = ground, ground * (5 / 6 if tables.air else 1.0) + air / 4
    add_facts(
        desk, SHOT_AT, (2 * ground, reach, straight, 1.5 * air, header if tables.headers else 0.0, reach * ways / 4)
    )
