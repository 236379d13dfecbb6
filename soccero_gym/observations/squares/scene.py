"""What is worked out once for a position, in the frame of the side that looks, and the marks that every square has."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Int64, compiled, lowest_bit, record_dtype
from soccero_gym.compiling.strips import Strip, least, most
from soccero_gym.engine.board import in_frame, in_zone, sign, x_of, y_of
from soccero_gym.engine.names import MAX_TEAM, NOBODY, NOWHERE, SHOOTING_RANGE, SQUARE_MASK
from soccero_gym.engine.players import holds_ball, is_keeper_at_home, keeper_of
from soccero_gym.engine.possession import is_barred, offside_line
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.squares.layout import BLOCKS, FULL, OPEN_LINE, PLAYER, two_dice
from soccero_gym.observations.threats import (
    ANY,
    ANY_TO_KEEPER,
    KINDS,
    SHOT_ROWS,
    STRAIGHT,
    STRAIGHT_TO_KEEPER,
    clear_pitch,
    map_shots,
    route_column,
)

OWN, OPPONENT = 0, 1  # the teams
ABSENT = 1000  # both coordinates of a player who is left out

LONGEST_KICK = 12
NO_LINE = 4  # `line_of(0, 0)`


class Scene:
    side: Int64
    ball: Int64  # while a spot is being chosen, the square before the side's own goal
    ball_x: Int64
    ball_y: Int64
    runner: Int64  # his square, or NOWHERE
    mirror: Int64  # 1 or -1: multiplies x so that the ball is always on the same wing
    per_column: Int64  # FULL over the board's width, and over its height, with 16 bits after the point
    per_row: Int64
    offside: Annotated[Array, np.int64, 2]  # each team's last onside row
    # By team and shirt. The runner and barred players are left out.
    x: Annotated[Array, np.int16, 2, MAX_TEAM]
    y: Annotated[Array, np.int16, 2, MAX_TEAM]
    # By the team that shoots and the rows to its goal. The squares of the runner and the holder count as free.
    free: Annotated[Array, np.int64, 2, SHOT_ROWS + 1]  # the last stands for all rows beyond a shot
    openings: Annotated[Array, np.int64, 2, SHOT_ROWS]  # the free squares that have a straight shot
    shots: Annotated[Array, np.int64, 2, SHOT_ROWS, KINDS]
    # By row: the free squares that block most of the opponent's shot from the ball's square, and how much.
    blockers: Annotated[Array, np.int64, SHOT_ROWS]
    blocked: Annotated[Array, np.int64, SHOT_ROWS]
    # By `line_of`: twice the steps from the ball to the first player but the runner, and one more for an opponent.
    first: Annotated[Array, np.int64, 16]


SCENE = record_dtype(Scene)


@compiled
def rows_to_goal(tables: Tables, team: int, y: int) -> int:
    """To the goal that the team attacks."""
    return tables.height - 1 - y if team == OWN else y


@compiled
def is_positive(numbers: Strip) -> Strip:
    return least(most(numbers, 0), 1)


@compiled
def list_team(state: State, tables: Tables, team: int, scene: Scene) -> None:
    for shirt in range(MAX_TEAM):
        scene.x[team, shirt] = scene.y[team, shirt] = ABSENT
    for shirt in range(tables.players):
        player = keeper_of(scene.side ^ team) + shirt
        if state.square[player] < 0 or player == state.runner:
            continue
        square = in_frame(tables, scene.side, state.square[player])
        x, y = x_of(tables, square), y_of(tables, square)
        if not is_barred(state, player):
            scene.x[team, shirt], scene.y[team, shirt] = x, y
        for shooter in range(2):
            row = min(SHOT_ROWS, rows_to_goal(tables, shooter, y))
            scene.free[shooter, row & 15] &= ~((1 if square != scene.ball else 0) << x)


@compiled
def map_team_shots(state: State, tables: Tables, team: int, scene: Scene) -> None:
    keeper = keeper_of(scene.side ^ team ^ 1)
    keeper_row = covered = 0
    is_set = state.square[keeper] >= 0 and keeper != state.runner
    if tables.intercept and is_set and is_keeper_at_home(state, tables, keeper):
        square = in_frame(tables, scene.side, state.square[keeper])
        keeper_row = rows_to_goal(tables, team, y_of(tables, square))
        covered = 0b101 << (x_of(tables, square) - 1)
    map_shots(tables, scene.free[team], keeper_row, covered, scene.shots[team])
    for row in range(1, SHOT_ROWS):
        scene.openings[team, row] = scene.shots[team, row, STRAIGHT] & scene.free[team, row]


@compiled
def read_scene(state: State, tables: Tables, side: int, scene: Scene) -> None:
    """Fills all but the blockers."""
    scene.side = side
    scene.ball = in_frame(tables, side, state.ball) if state.ball >= 0 else tables.goal_mouth
    scene.ball_x, scene.ball_y = x_of(tables, scene.ball), y_of(tables, scene.ball)
    scene.runner = NOWHERE if state.runner == NOBODY else in_frame(tables, side, state.square[state.runner])
    scene.mirror = 1 if 2 * scene.ball_x >= tables.width - 1 else -1
    scene.per_column = (FULL << 16) // (tables.width - 1)
    scene.per_row = (FULL << 16) // (tables.height - 1)
    scene.offside[OWN], scene.offside[OPPONENT] = ABSENT, -ABSENT
    if tables.offside and state.ball >= 0:
        scene.offside[OWN] = offside_line(state, tables, side)
        scene.offside[OPPONENT] = tables.height - 1 - offside_line(state, tables, 1 - side)
    for team in range(2):
        clear_pitch(tables, scene.free[team])
    for team in range(2):
        list_team(state, tables, team, scene)
    for team in range(2):
        map_team_shots(state, tables, team, scene)


@compiled
def shot_chance(tables: Tables, scene: Scene, team: int, square: int) -> int:
    """That the team's shot from the square scores. A bend halves it, and so does the keeper's cover."""
    x, row = x_of(tables, square), rows_to_goal(tables, team, y_of(tables, square))
    is_in_range = (row > 0) & (row < SHOT_ROWS) & in_zone(tables, team, square, SHOOTING_RANGE)
    shots = scene.shots[team & 1, row & 15 if is_in_range else 1]
    straight = (shots[STRAIGHT] >> x & 1) + (shots[STRAIGHT_TO_KEEPER] >> x & 1)
    bent = (shots[ANY] >> x & 1) + (shots[ANY_TO_KEEPER] >> x & 1)
    return two_dice(row) * (straight + bent) * is_in_range >> 2


@compiled
def ball_worth(tables: Tables, scene: Scene, team: int, square: int) -> int:
    """A rough worth of the ball on the square, from 10 to 97: for the ground gained, and for the team's shot."""
    ground = 10 + 2 * max(0, 25 - rows_to_goal(tables, team, y_of(tables, square)))
    return ground + (3 * shot_chance(tables, scene, team, square) >> 3)


@compiled
def pass_worth(tables: Tables, scene: Scene, team: int, square: int) -> int:
    y = y_of(tables, square)
    is_onside = y <= scene.offside[OWN] if team == OWN else y >= scene.offside[OPPONENT]
    return is_onside * ball_worth(tables, scene, team, square)


@compiled
def columns_within(x: int, steps: int) -> int:
    return (2 << (x + steps)) - (1 << max(0, x - steps))


@compiled
def best_shot(tables: Tables, scene: Scene, team: int, square: int, steps: int) -> int:
    """The chance of the nearest straight shot within that many steps, from outside the goal area."""
    here, columns = rows_to_goal(tables, team, y_of(tables, square)), columns_within(x_of(tables, square), steps)
    rows = 0
    for row in range(1, SHOT_ROWS):  # all of them, since the processor could not predict where to stop
        rows |= (1 if scene.openings[team & 1, row] & columns else 0) << row
    rows &= -1 << min(SHOT_ROWS, max(tables.goal_area_depth + 1, here - steps))
    nearest = lowest_bit(rows | 1 << SHOT_ROWS)
    return two_dice(nearest if nearest <= here + steps else SHOT_ROWS)


@compiled
def line_of(dx: int, dy: int) -> int:
    """Numbers the eight directions."""
    return (3 * sign(dx) + sign(dy) + NO_LINE) & 15


@compiled
def mark_players(state: State, tables: Tables, scene: Scene, rows: Array) -> None:
    """Also finds the first player on each line from the ball."""
    for line in range(9):
        scene.first[line] = 2 * ABSENT
    for team in range(2):
        for shirt in range(tables.players):
            square = state.square[keeper_of(scene.side ^ team) + shirt]
            if square >= 0:
                square, size = in_frame(tables, scene.side, square), FULL if shirt else FULL // 2
                rows[square, PLAYER] = size if team == OWN else -size
                dx, dy = x_of(tables, square) - scene.ball_x, y_of(tables, square) - scene.ball_y
                counts = (dx * dy * (abs(dx) - abs(dy)) == 0) & (square != scene.runner)
                line, steps = line_of(dx, dy), max(abs(dx), abs(dy)) + ABSENT * (1 - counts)
                scene.first[line] = min(scene.first[line], 2 * steps + team)


@compiled
def add_block(rows: Array, square: int, danger: int) -> int:
    total = min(FULL, rows[square, BLOCKS] + danger)
    rows[square, BLOCKS] = total
    return total


@compiled
def room_along(place: int, direction: int, size: int) -> int:
    """How many steps from a column, or a row, stay on the pitch."""
    if direction == 0:
        return LONGEST_KICK if 0 < place < size - 1 else 0
    return max(0, size - 2 - place if direction > 0 else place - 1)


@compiled
def mark_line(state: State, tables: Tables, scene: Scene, dx: int, dy: int, rows: Array) -> None:
    """From the ball as far as the first player. If he is an opponent who could be passed to, the way is marked."""
    step, first = tables.width * dy + dx, scene.first[line_of(dx, dy)]
    room = min(room_along(scene.ball_x, dx, tables.width), room_along(scene.ball_y, dy, tables.height))
    length = min(LONGEST_KICK, room, first >> 1)
    for steps in range(LONGEST_KICK, 0, -1):  # those beyond the line's end fall on the ball's square
        rows[(scene.ball + (steps if steps <= length else 0) * step) & SQUARE_MASK, OPEN_LINE] = two_dice(steps)
    if (first == 2 * length + OPPONENT) & (not holds_ball(state, scene.side)):
        worth = two_dice(length) * pass_worth(tables, scene, OPPONENT, scene.ball + length * step) // FULL
        for between in range(1, length):
            add_block(rows, scene.ball + between * step, worth)


@compiled
def count_obstacles(scene: Scene, dx: int, diagonal_first: bool) -> int:
    count = 0
    for y in range(1, scene.ball_y):
        count += ~scene.free[OPPONENT, y] >> route_column(scene.ball_x, scene.ball_y, dx, diagonal_first, y) & 1
    return count


@compiled
def route_weight(scene: Scene, dx: int) -> int:
    """A straight route is met twice, and counts double besides, since it needs no kick die."""
    return 2 if dx == 0 or abs(dx) == scene.ball_y else 1


@compiled
def mark_route(
    tables: Tables, dx: int, diagonal_first: bool, is_open: bool, share: int, scene: Scene, rows: Array
) -> None:
    """Add its share to every square of an open route, or to the one player who blocks it."""
    for y in range(1, scene.ball_y):
        x = route_column(scene.ball_x, scene.ball_y, dx, diagonal_first, y)
        if is_open or not scene.free[OPPONENT, y] >> x & 1:
            total = add_block(rows, tables.width * y + x, share)
            if is_open and total >= scene.blocked[y]:
                scene.blockers[y] = 1 << x | (scene.blockers[y] if total == scene.blocked[y] else 0)
                scene.blocked[y] = total


@compiled
def mark_blocks(tables: Tables, scene: Scene, rows: Array) -> None:
    """The opponent's routes from the ball to the goal: two to each square of it. Fills the scene's blockers."""
    for y in range(SHOT_ROWS):
        scene.blockers[y] = scene.blocked[y] = 0
    if not in_zone(tables, OPPONENT, scene.ball, SHOOTING_RANGE) or scene.ball_y >= SHOT_ROWS:
        return
    first = max(tables.goal_left - scene.ball_x, -scene.ball_y)
    routes = 2 * (min(tables.goal_right - scene.ball_x, scene.ball_y) - first + 1)
    open_routes = blocked_once = total = 0  # two sets of routes, and the weight of the first
    for route in range(routes):
        obstacles = count_obstacles(scene, first + route // 2, route % 2 == 1)
        open_routes |= (1 if obstacles == 0 else 0) << route
        blocked_once |= (1 if obstacles == 1 else 0) << route
        total += route_weight(scene, first + route // 2) if obstacles == 0 else 0
    unit = -(-two_dice(scene.ball_y) // max(1, total))
    for route in range(routes):
        if (open_routes | blocked_once) >> route & 1:
            dx, is_open = first + route // 2, open_routes >> route & 1 == 1
            mark_route(tables, dx, route % 2 == 1, is_open, unit * route_weight(scene, dx), scene, rows)


@compiled
def write_marks(state: State, tables: Tables, scene: Scene, rows: Array) -> None:
    mark_players(state, tables, scene, rows)
    mark_blocks(tables, scene, rows)
    for dx in range(-1, 2):
        for dy in range(-1, 2):
            if dx or dy:
                mark_line(state, tables, scene, dx, dy, rows)
    rows[scene.ball, OPEN_LINE] = 0
