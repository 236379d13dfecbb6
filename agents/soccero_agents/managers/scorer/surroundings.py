"""What is worked out once a decision, for all its actions to share.

Everything is in the mover's frame, and team 0 is the mover's. A row of the board is one integer,
with a bit a column, so the open routes from every square are found together.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.shared import reach
from soccero_gym.compiling import Array, Int32, compiled, count_bits, highest_bit, lowest_bit, record_dtype
from soccero_gym.observations.threats import (
    AHEAD,
    ANY,
    ANY_TO_KEEPER,
    KINDS,
    LEFT,
    RIGHT,
    SHOT_ROWS,
    STRAIGHT,
    STRAIGHT_TO_KEEPER,
    clear_pitch,
    map_shots,
    route_column,
)
from soccero_gym.toolkit import (
    MAX_TEAM,
    NOBODY,
    State,
    Tables,
    in_frame,
    is_keeper_at_home,
    keeper_of,
    offside_line,
    player_at,
    x_of,
    y_of,
)

OWN, OTHER = 0, 1
MAX_ROUTES = 50  # two for each column within 12 of the ball


class Surroundings:
    count: Annotated[Array, np.int32, 2]  # by team: the players on the board, the runner apart
    player: Annotated[Array, np.int32, 2, MAX_TEAM]
    x: Annotated[Array, np.int32, 2, MAX_TEAM]
    y: Annotated[Array, np.int32, 2, MAX_TEAM]
    ball_x: Int32
    ball_y: Int32
    holder: Int32
    mirror: Int32  # 1 or -1: multiplies x so that the ball is always on the same wing
    offside: Annotated[Array, np.int32, 2]  # each team's last onside row
    free: Annotated[Array, np.int64, 2, SHOT_ROWS]  # by the team that shoots and the rows to its goal
    shots: Annotated[Array, np.int64, 2, SHOT_ROWS, KINDS]
    # The other team's routes from the ball to the goal: how far each goes sideways, whether it does
    # so first, and its weight if it is open.
    routes: Int32
    route_dx: Annotated[Array, np.int32, MAX_ROUTES]
    route_early: Annotated[Array, np.int32, MAX_ROUTES]
    route_open: Annotated[Array, np.float32, MAX_ROUTES]
    open_total: Annotated[float, np.float32]
    key_x: Int32  # the square that blocks most of them
    key_y: Int32


SCENE = record_dtype(Surroundings)


@compiled
def rows_from_goal(tables: Tables, team: int, y: int) -> int:
    """From the goal that the team attacks."""
    return tables.height - 1 - y if team == OWN else y


@compiled
def list_players(state: State, tables: Tables, scene: Surroundings) -> None:
    for team in range(2):
        count = 0
        side = state.to_move ^ team
        for player in range(keeper_of(side), keeper_of(side) + tables.players):
            if state.square[player] >= 0 and player != state.runner:
                square = in_frame(tables, state.to_move, state.square[player])
                scene.player[team, count] = player
                scene.x[team, count] = x_of(tables, square)
                scene.y[team, count] = y_of(tables, square)
                count += 1
        scene.count[team] = count


@compiled
def find_free_squares(tables: Tables, scene: Surroundings, shooter: int) -> None:
    """The holder is left out: he moves with the ball."""
    clear_pitch(tables, scene.free[shooter])
    for team in range(2):
        for index in range(scene.count[team]):
            row = rows_from_goal(tables, shooter, scene.y[team, index])
            if row < SHOT_ROWS and scene.player[team, index] != scene.holder:
                scene.free[shooter, row] &= ~(1 << scene.x[team, index])


@compiled
def map_team_shots(state: State, tables: Tables, scene: Surroundings, team: int) -> None:
    keeper = keeper_of(state.to_move ^ team ^ 1)
    keeper_row = 0
    covered = 0
    if (
        tables.intercept
        and state.square[keeper] >= 0
        and keeper != state.runner
        and is_keeper_at_home(state, tables, keeper)
    ):
        square = in_frame(tables, state.to_move, state.square[keeper])
        keeper_row = rows_from_goal(tables, team, y_of(tables, square))
        covered = 5 << (x_of(tables, square) - 1)
    find_free_squares(tables, scene, team)
    map_shots(tables, scene.free[team], keeper_row, covered, scene.shots[team])


@compiled
def column_of_route(scene: Surroundings, route: int, y: int) -> int:
    """Where one of the other team's routes crosses a row between the ball and the goal."""
    return route_column(scene.ball_x, scene.ball_y, scene.route_dx[route], scene.route_early[route] != 0, y)


@compiled
def blocked_share(scene: Surroundings, x: int, y: int) -> tuple[float, float]:
    """Of the other team's open routes, and of all its routes, by a player on the square."""
    if not 0 < y < scene.ball_y or abs(x - scene.ball_x) > scene.ball_y - y:
        return 0.0, 0.0
    of_open = 0.0
    of_all = 0.0
    for route in range(scene.routes):
        crosses = 1.0 if column_of_route(scene, route, y) == x else 0.0
        of_open = of_open + crosses * scene.route_open[route]
        of_all = of_all + crosses
    return of_open / max(1.0, scene.open_total), of_all / max(1, scene.routes)


@compiled
def list_routes(tables: Tables, scene: Surroundings) -> None:
    """A straight route is listed twice, and counts double besides, since it needs no kick die."""
    rows = scene.ball_y
    scene.routes = 0
    scene.open_total = 0.0
    for column in range(max(tables.goal_left, scene.ball_x - rows), min(tables.goal_right, scene.ball_x + rows) + 1):
        for early in range(2 if 0 < rows < SHOT_ROWS else 0):
            route = scene.routes
            is_open = 1
            scene.route_dx[route] = column - scene.ball_x
            scene.route_early[route] = early
            for y in range(1, rows):
                is_open &= scene.free[OTHER, y] >> column_of_route(scene, route, y)
            is_straight = column == scene.ball_x or abs(column - scene.ball_x) == rows
            scene.route_open[route] = is_open * (2.0 if is_straight else 1.0)
            scene.open_total += scene.route_open[route]
            scene.routes += 1


@compiled
def find_key_square(scene: Surroundings) -> None:
    scene.key_x = scene.ball_x
    scene.key_y = max(1, scene.ball_y - 1)
    most = 0.0
    for dx in range(-1, 2):
        share = blocked_share(scene, scene.ball_x + dx, scene.ball_y - 1)[0]
        if share > most:
            scene.key_x = scene.ball_x + dx
            most = share


@compiled
def read_scene(state: State, tables: Tables, scene: Surroundings) -> None:
    side = state.to_move
    ball = in_frame(tables, side, state.ball if state.ball >= 0 else in_frame(tables, side, tables.goal_mouth))
    scene.ball_x = x_of(tables, ball)
    scene.ball_y = y_of(tables, ball)
    scene.mirror = 1 if 2 * scene.ball_x >= tables.width - 1 else -1
    scene.holder = player_at(state, state.ball) if state.ball >= 0 else NOBODY
    scene.offside[OWN] = tables.height
    scene.offside[OTHER] = -1
    if tables.offside and state.ball >= 0:
        scene.offside[OWN] = offside_line(state, tables, side)
        scene.offside[OTHER] = tables.height - 1 - offside_line(state, tables, 1 - side)
    list_players(state, tables, scene)
    map_team_shots(state, tables, scene, OWN)
    map_team_shots(state, tables, scene, OTHER)
    list_routes(tables, scene)
    find_key_square(scene)


@compiled
def read_shot(tables: Tables, scene: Surroundings, team: int, x: int, y: int) -> tuple[float, float, float]:
    """The chance that the team's shot from the square scores, whether it has a straight route, and its ways out."""
    row = rows_from_goal(tables, team, y)
    if not 0 < row < SHOT_ROWS:
        return 0.0, 0.0, 0.0
    marks = scene.shots[team, row]
    straight = (marks[STRAIGHT] >> x & 1) + (marks[STRAIGHT_TO_KEEPER] >> x & 1)
    bent = (marks[ANY] >> x & 1) + (marks[ANY_TO_KEEPER] >> x & 1)
    ways = (marks[LEFT] >> x & 1) + (marks[AHEAD] >> x & 1) + (marks[RIGHT] >> x & 1)
    return reach(row) * (straight + bent) / 4, straight / 2, ways / 3


@compiled
def carry_threat(tables: Tables, scene: Surroundings, team: int, x: int, y: int) -> float:
    """The chance that two dice carry the ball to a square with a straight shot, and two more score from there."""
    here = rows_from_goal(tables, team, y)
    best = 0.0
    for row in range(max(2, here - 10), 8):
        squares = scene.shots[team, row, STRAIGHT] & scene.free[team, row]
        right = lowest_bit(squares >> x | 1 << 15)
        left = x - highest_bit(squares & ((1 << x) - 1)) if squares & ((1 << x) - 1) else 15
        best = max(best, reach(max(abs(here - row), min(left, right))) * reach(row))
    return best


@compiled
def open_squares(scene: Surroundings, team: int, kind: int, first_row: int, last_row: int) -> float:
    """How many squares of those rows have such a shot, in rough units of all of them."""
    count = 0
    for row in range(first_row, last_row + 1):
        count += count_bits(scene.shots[team, row, kind] & scene.free[team, row])
    return count / (10 * (last_row - first_row + 1))
