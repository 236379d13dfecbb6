"""The features that every square has, legal or not: the players, and the lines that start at the ball."""

from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.board import in_frame, in_zone
from soccero_gym.engine.names import SHOOTING_RANGE
from soccero_gym.engine.players import count_at, holds_ball, is_empty, keeper_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.squares.layout import BLOCKS, FULL, OPEN_LINE, PLAYER, two_dice
from soccero_gym.observations.squares.scene import OPPONENT, OWN, Scene, pass_worth
from soccero_gym.observations.squares.shots import SHOT_ROWS, route_column

LONGEST_KICK = 12


@compiled
def mark_players(state: State, tables: Tables, side: int, rows: Array) -> None:
    for team in range(2):
        for shirt in range(tables.players):
            square = state.square[keeper_of(side ^ team) + shirt]
            if square >= 0:
                size = FULL if shirt else FULL // 2
                rows[in_frame(tables, side, square), PLAYER] = size if team == OWN else -size


@compiled
def add_block(rows: Array, square: int, danger: int) -> int:
    total = min(FULL, rows[square, BLOCKS] + danger)
    rows[square, BLOCKS] = total
    return total


@compiled
def mark_line(state: State, tables: Tables, scene: Scene, dx: int, dy: int, rows: Array) -> None:
    """From the ball as far as the first player. If he is an opponent who could be passed to, the way is marked."""
    step = tables.width * dy + dx
    for steps in range(1, LONGEST_KICK + 1):
        if not (0 < scene.ball_x + steps * dx < tables.width - 1 and 0 < scene.ball_y + steps * dy < tables.height - 1):
            return
        square = scene.ball + steps * step
        rows[square, OPEN_LINE] = two_dice(steps)
        on_board = in_frame(tables, scene.side, square)
        if square == scene.runner or is_empty(state, on_board):
            continue
        if count_at(state, 1 - scene.side, on_board) and not holds_ball(state, scene.side):
            worth = two_dice(steps) * pass_worth(tables, scene, OPPONENT, square) // FULL
            for between in range(1, steps):
                add_block(rows, scene.ball + between * step, worth)
        return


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
    mark_players(state, tables, scene.side, rows)
    mark_blocks(tables, scene, rows)
    for dx in range(-1, 2):
        for dy in range(-1, 2):
            if dx or dy:
                mark_line(state, tables, scene, dx, dy, rows)
