"""How far the defence can cut a shot down with its points: greedily, the most routes closed for each step run.

A set of routes is one word: the goal squares of the one kind of route, and above them those of the other.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import (
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    MAX_HEIGHT,
    ROW_MASK,
    Geometry,
    along_route,
    steps_of,
)
from soccero_agents.managers.planner.features.layout import BLOCKS_AT, DEFENCE, RANGE
from soccero_agents.managers.planner.features.shots import Shot, ground_chance, in_line_with, open_goal, shadow_on_goal
from soccero_agents.managers.planner.features.sparse import Features, add_facts
from soccero_agents.managers.planner.features.view import AWAY_FROM_PLAY, View, board_square, rows_to_goal
from soccero_gym.compiling import Array, Int64, compiled
from soccero_gym.compiling.bits import count_bits, lowest_bit
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import FAR_GOAL_AREA, MAX_TEAM, NOBODY, Tables, in_zone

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
