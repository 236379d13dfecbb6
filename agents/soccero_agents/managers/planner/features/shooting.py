"""The features of a shot: its chance, and how far the defence can cut that down."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.perspective import (
    AWAY_FROM_PLAY,
    BLOCKS_AT,
    DEFENCE,
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    MAX_HEIGHT,
    RANGE,
    ROW_MASK,
    SHOT_AT,
    SPAN,
    Features,
    Geometry,
    View,
    add_facts,
    along_route,
    board_square,
    columns_between,
    in_window,
    nearest_column,
    rows_to_goal,
    shadow_word,
    steps_of,
)
from soccero_agents.managers.shared import a_double, padded_dtype, two_dice
from soccero_gym.compiling import Array, Float, Int64, compiled, count_bits, lowest_bit
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import (
    FAR_GOAL_AREA,
    FAR_PENALTY_AREA,
    MAX_TEAM,
    NOBODY,
    State,
    Tables,
    in_zone,
    keeper_reaches_out,
)

# The chance of scoring from the ball's square. Goal squares are sets of columns of the window around the ball.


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
    reaches_out = at_home and keeper_reaches_out(state, tables)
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


# How far the defence can cut a shot down with its points: greedily, the most routes closed for each step run.
#
# A set of routes is one word: the goal squares of the one kind of route, and above them those of the other.

HALF = 32  # of a set of routes
MAX_BLOCKS = 4
MAX_WAYSIDE = 128
SMALL_SHOT = 0.04  # a lesser chance is not worth blocking
RUN_UP = 2  # steps added to every run, which favours one long run over two short ones
TACKLE_LOST = 21 / 36


class Defenders:
    """Where they stand after the blocks chosen so far."""

    x: Annotated[Array, np.int16, 1, MAX_TEAM]  # by shirt; AWAY_FROM_PLAY for one who has run
    y: Annotated[Array, np.int16, 1, MAX_TEAM]
    closes: Annotated[Array, np.int64, MAX_TEAM]  # the routes that he alone is closing
    columns: Annotated[Array, np.int64, MAX_HEIGHT]  # by row


class Wayside:
    """The squares on the open routes."""

    count: Int64
    columns: Annotated[Array, np.int64, 16]  # by rows from the ball
    x: Annotated[Array, np.int64, MAX_WAYSIDE]
    y: Annotated[Array, np.int64, MAX_WAYSIDE]
    routes: Annotated[Array, np.int64, MAX_WAYSIDE]  # all that pass over it


DEFENDERS = padded_dtype(Defenders)
WAYSIDE = padded_dtype(Wayside)


class Blocks:
    defenders: Annotated[Defenders, DEFENDERS]
    wayside: Annotated[Wayside, WAYSIDE]
    count: Int64
    shirts: Annotated[Array, np.int64, MAX_BLOCKS]  # who runs
    squares: Annotated[Array, np.int64, MAX_BLOCKS]  # and to which square of the board
    shot_left: Annotated[Array, np.float64, RANGE + 1]  # the chance of scoring, by the defence's points


BLOCKS = padded_dtype(Blocks)


@compiled
def routes_over(tables: Tables, geometry: Geometry, view: View, shot: Shot, x: int, y: int) -> int:
    first = shadow_on_goal(tables, geometry, view, DIAGONAL_FIRST, x, y) & shot.targets[DIAGONAL_FIRST]
    last = shadow_on_goal(tables, geometry, view, DIAGONAL_LAST, x, y) & shot.targets[DIAGONAL_LAST]
    return first | last << HALF


@compiled
def weigh_routes(routes: int, straight: int) -> int:
    """A straight one counts twice, since every kick may take it."""
    return count_bits(routes) + count_bits(routes & straight)


@compiled
def list_defenders(tables: Tables, geometry: Geometry, view: View, shot: Shot, defenders: Defenders) -> None:
    for y in range(view.ball_y - 1, tables.height):
        defenders.columns[y & ROW_MASK] = 0
    once = twice = 0  # the routes that so many players of either team close
    for team in range(2):
        for shirt in range(tables.players):
            x, y = view.x[team, shirt], view.y[team, shirt]
            closed = routes_over(tables, geometry, view, shot, x, y) if y >= view.ball_y else 0
            twice |= once & closed
            once |= closed
            if team == DEFENCE:
                defenders.closes[shirt] = closed
                if x >= 0:
                    defenders.columns[y & ROW_MASK] |= 1 << int(x)
    for shirt in range(MAX_TEAM):
        defenders.closes[shirt] &= ~twice
        defenders.x[0, shirt] = view.x[DEFENCE, shirt]
        defenders.y[0, shirt] = view.y[DEFENCE, shirt]


@compiled
def list_wayside(tables: Tables, geometry: Geometry, view: View, shot: Shot, routes: int, wayside: Wayside) -> None:
    rows = rows_to_goal(tables, view)
    for row in range(rows):
        wayside.columns[row] = 0
    count = 0
    while routes:
        route = lowest_bit(routes) // HALF
        dx = lowest_bit(routes) % HALF - RANGE
        routes &= routes - 1
        for steps in range(1, steps_of(dx, rows)):
            across, up = along_route(route, dx, rows, steps)
            x, y = view.ball_x + across, view.ball_y + up
            if (wayside.columns[up & 15] >> x) & 1 == 0 and count < MAX_WAYSIDE:
                wayside.columns[up & 15] |= 1 << x
                wayside.x[count], wayside.y[count] = x, y
                wayside.routes[count] = routes_over(tables, geometry, view, shot, x, y)
                count += 1
    wayside.count = count


@compiled
def count_beside(defenders: Defenders, x: int, y: int) -> int:
    level = count_bits((defenders.columns[y & ROW_MASK] >> (x - 1)) & 0b101)
    above = (defenders.columns[(y + 1) & ROW_MASK] >> x) & 1
    below = (defenders.columns[(y - 1) & ROW_MASK] >> x) & 1
    return level + above + below


@compiled
def best_block(
    tables: Tables, view: View, defenders: Defenders, wayside: Wayside, routes: int, points: int
) -> tuple[int, int]:
    """The shirt, or NOBODY, and his place in the wayside. Whoever stands in the runner's way is overlooked."""
    straight = in_line_with(rows_to_goal(tables, view)) * (1 + (1 << HALF))
    best_gain, best_cost = 0, 1
    runner, place = NOBODY, 0
    for index in range(wayside.count):
        x, y = wayside.x[index], wayside.y[index]
        closed = wayside.routes[index]
        most_gain = weigh_routes(routes & closed, straight)
        nearest = least_gap(defenders.x, defenders.y, 0, x, y, False)
        if most_gain * best_cost <= best_gain * (nearest + RUN_UP) or nearest > points:
            continue
        neighbours = count_beside(defenders, x, y)
        keeper_only = in_zone(tables, view.attacker, board_square(tables, view, x, y), FAR_GOAL_AREA)
        for shirt in range(1 if keeper_only else tables.players):
            dx, dy = abs(defenders.x[0, shirt] - x), abs(defenders.y[0, shirt] - y)
            gap = max(dx, dy)
            gain = most_gain - weigh_routes(defenders.closes[shirt] & ~closed, straight)
            allowed = (gap <= points) & (neighbours == (1 if dx + dy == 1 else 0))
            if allowed & (gain * best_cost > best_gain * (gap + RUN_UP)):
                best_gain, best_cost = gain, gap + RUN_UP
                runner, place = shirt, index
    return runner, place


@compiled
def move_defender(shirt: int, x: int, y: int, defenders: Defenders) -> int:
    """Returns the steps that he runs."""
    from_x, from_y = defenders.x[0, shirt], defenders.y[0, shirt]
    defenders.columns[from_y & ROW_MASK] &= ~(1 << int(from_x))
    defenders.columns[y & ROW_MASK] |= 1 << x
    defenders.x[0, shirt] = AWAY_FROM_PLAY
    return steps_of(x - from_x, y - from_y)


@compiled
def find_blocks(tables: Tables, geometry: Geometry, view: View, shot: Shot, points: int, blocks: Blocks) -> None:
    """For a shot that is in range."""
    defenders = blocks.defenders
    wayside = blocks.wayside
    routes = open_goal(tables, view, shot, DIAGONAL_FIRST) | open_goal(tables, view, shot, DIAGONAL_LAST) << HALF
    list_defenders(tables, geometry, view, shot, defenders)
    list_wayside(tables, geometry, view, shot, routes, wayside)
    for cost in range(RANGE + 1):
        blocks.shot_left[cost] = shot.ground_chance
    blocks.count = spent = 0
    while routes and blocks.count < MAX_BLOCKS:
        shirt, place = best_block(tables, view, defenders, wayside, routes, points - spent)
        if shirt == NOBODY:
            return
        x, y = wayside.x[place], wayside.y[place]
        routes = (routes | defenders.closes[shirt]) & ~wayside.routes[place]
        spent += move_defender(shirt, x, y, defenders)
        blocks.shirts[blocks.count] = shirt
        blocks.squares[blocks.count] = board_square(tables, view, x, y)
        blocks.count += 1
        left = ground_chance(shot, rows_to_goal(tables, view), routes & ((1 << HALF) - 1), routes >> HALF)
        for cost in range(spent, RANGE + 1):
            blocks.shot_left[cost] = min(blocks.shot_left[cost], left)


@compiled
def add_blocks(blocks: Blocks, tackle_gap: int, features: Features) -> None:
    """What is left of the shot after one die of blocks or a tackle, and after two dice of blocks."""
    left = blocks.shot_left
    after_one = after_two = 0.0
    for points in range(1, 7):
        after_one += min(left[points], TACKLE_LOST * left[0] if points >= tackle_gap else 1.0) / 6
    for points in range(2, RANGE + 1):
        after_two += (two_dice(points) - two_dice(points + 1)) * left[points]
    least = min(after_one, after_two)
    add_facts(BLOCKS_AT, (2 * after_one, 2 * after_two, 3 * least, left[3], left[RANGE], blocks.count / 3), features)
