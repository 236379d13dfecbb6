"""The row of a legal action: what its square is like, and what it would win or lose, at once and afterwards."""

import numpy as np

from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.strips import add_up, least, load, magnitude, most
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.engine.actions import is_legal
from soccero_gym.engine.ball import is_deflection
from soccero_gym.engine.board import distance, in_frame, in_zone, x_of, y_of
from soccero_gym.engine.names import (
    AIM,
    BORDER,
    FAR_GOAL,
    HEAD,
    KICK,
    LEAVE,
    MAX_TEAM,
    ONE,
    RUN,
    SELECT,
    SHOOT,
    TWO,
)
from soccero_gym.engine.players import holds_ball, is_empty, player_at
from soccero_gym.engine.possession import is_barred, offside_players
from soccero_gym.engine.routes import CLEAR, judge_shot, keeper_reaches_out
from soccero_gym.engine.running import may_carry, may_tackle, runner_has_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.squares.layout import (
    BALL_DX,
    BALL_DY,
    BUTTON_COUNT,
    FULL,
    GAIN,
    NEAR_BALL,
    NEAR_GOAL,
    NEAR_OPPONENT,
    NEAR_TEAMMATE,
    OFFSIDE,
    OPPONENTS_AHEAD,
    PASS_IN_POINTS,
    PER_STEP,
    PLAYER,
    POINTS_LEFT,
    PROSPECT,
    REACH,
    SHOT,
    SHOT_WAYS,
    SUPPORT,
    TACKLE_RISK,
    WIDE,
    Y,
    clipped,
    one_die,
    two_dice,
)
from soccero_gym.observations.squares.scene import (
    ABSENT,
    OPPONENT,
    OWN,
    Scene,
    ball_worth,
    best_shot,
    columns_within,
    is_positive,
    rows_to_goal,
    shot_chance,
)
from soccero_gym.observations.threats import AHEAD, LEFT, RIGHT, SHOT_ROWS

NEARNESS = np.array([FULL // (1 + steps) for steps in range(128)], np.int8)

SHORT_RUN = 4  # how far a player is taken to carry a ball that he is yet to have
BALL_LOST = -FULL // 2


@compiled
def write_place(tables: Tables, scene: Scene, square: int, row: Array) -> None:
    x, y = x_of(tables, square), y_of(tables, square)
    dx, dy = x - scene.ball_x, y - scene.ball_y
    aside = max(0, tables.goal_left - x, x - tables.goal_right)
    row[Y] = (2 * y - (tables.height - 1)) * scene.per_row >> 16
    row[WIDE] = abs(2 * x - (tables.width - 1)) * scene.per_column >> 16
    row[NEAR_GOAL] = two_dice(max(aside, rows_to_goal(tables, OWN, y))) - two_dice(max(aside, y))
    row[OFFSIDE] = FULL if y > scene.offside[OWN] else max(0, 50 - 10 * (scene.offside[OWN] - y))
    row[BALL_DX] = clipped(PER_STEP * scene.mirror * dx)
    row[BALL_DY] = clipped(PER_STEP * dy)
    row[NEAR_BALL] = NEARNESS[max(abs(dx), abs(dy)) & 127]


@compiled
def write_shots(tables: Tables, scene: Scene, square: int, row: Array) -> None:
    """At the nearer goal: the opponent's shot counts as negative."""
    x, y = x_of(tables, square), y_of(tables, square)
    team = OWN if 2 * y >= tables.height - 1 else OPPONENT
    chance = shot_chance(tables, scene, team, square)
    if chance > 0:
        shots = scene.shots[team, rows_to_goal(tables, team, y)]
        row[SHOT_WAYS] = 33 * ((shots[LEFT] >> x & 1) + (shots[AHEAD] >> x & 1) + (shots[RIGHT] >> x & 1))
        row[SHOT] = chance if team == OWN else -chance


@compiled
def write_opponents(scene: Scene, x: int, y: int, row: Array) -> None:
    across, ahead = magnitude(load(scene.x, OPPONENT) - x), load(scene.y, OPPONENT) - y
    in_front = is_positive(ahead - across + 1)  # within 45 degrees of straight on
    nearest = least_gap(scene.x, scene.y, OPPONENT, x, y, False)
    row[TACKLE_RISK] = one_die(least_gap(scene.x, scene.y, OPPONENT, x, y, True))
    row[NEAR_OPPONENT] = max(0, FULL - PER_STEP * nearest)
    row[OPPONENTS_AHEAD] = min(FULL, -4 * add_up(least(ahead - 10, 0) * in_front))


@compiled
def write_teammates(scene: Scene, x: int, y: int, row: Array) -> None:
    """Support is from onside teammates who are level or ahead. The nearer count more, and those in line double."""
    across, ahead = magnitude(load(scene.x, OWN) - x), load(scene.y, OWN) - y
    is_option = is_positive(ahead + 1) - is_positive(ahead - max(-1, scene.offside[OWN] - y))
    off_line = least(least(least(across, ahead), magnitude(across - ahead)), 1)
    row[NEAR_TEAMMATE] = max(0, FULL - PER_STEP * least_gap(scene.x, scene.y, OWN, x, y, False))
    row[SUPPORT] = min(FULL, 2 * add_up(least(most(across, ahead) - 12, 0) * (off_line - 2) * is_option))


@compiled
def write_own_teammates(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    """Of the side's player on the square, who is left out of the scene meanwhile."""
    x, y = x_of(tables, square), y_of(tables, square)
    shirt = player_at(state, in_frame(tables, scene.side, square)) % MAX_TEAM
    listed, scene.x[OWN, shirt] = scene.x[OWN, shirt], ABSENT
    write_teammates(scene, x, y, row)
    scene.x[OWN, shirt] = listed


@compiled
def write_square(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    """`square` is in the scene's frame, and its row has its marks already."""
    x, y = x_of(tables, square), y_of(tables, square)
    write_opponents(scene, x, y, row)
    if row[PLAYER] > 0:
        write_own_teammates(state, tables, scene, square, row)
    else:
        write_teammates(scene, x, y, row)
    write_place(tables, scene, square, row)
    write_shots(tables, scene, square, row)


@compiled
def best_block(tables: Tables, scene: Scene, square: int, steps: int) -> int:
    if scene.ball_y >= SHOT_ROWS:
        return 0
    y, columns = y_of(tables, square), columns_within(x_of(tables, square), steps)
    best = 0
    for row in range(1, SHOT_ROWS):
        best = max(best, scene.blocked[row] * ((scene.blockers[row] & columns != 0) & (abs(row - y) <= steps)))
    return best


@compiled
def write_errand(state: State, tables: Tables, scene: Scene, player: int, square: int, left: int, row: Array) -> None:
    """For a player without the ball, who stands on the square with that many points left."""
    collects = is_empty(state, state.ball) and distance(tables, square, scene.ball) <= left
    tackles = may_tackle(state, tables, player) if state.phase == SELECT else row[PLAYER] < 0
    if tackles or collects:
        row[GAIN] = BALL_LOST if is_barred(state, player) else FULL
    if holds_ball(state, scene.side):
        row[PROSPECT] = best_shot(tables, scene, OWN, square, SHORT_RUN) // 2
    else:
        row[PROSPECT] = best_block(tables, scene, square, left)


@compiled
def write_selection(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    row[POINTS_LEFT] = PER_STEP * state.points
    if square != scene.ball:
        player = player_at(state, in_frame(tables, scene.side, square))
        write_errand(state, tables, scene, player, square, state.points, row)
    elif may_carry(state, tables):
        row[GAIN] = 4 * state.points  # the ground, as in `ball_worth` and doubled
        row[PROSPECT] = best_shot(tables, scene, OWN, square, state.points)
    else:
        row[GAIN] = BALL_LOST


@compiled
def write_run(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    left = max(0, state.points - distance(tables, scene.runner, square))
    row[POINTS_LEFT] = PER_STEP * left
    if runner_has_ball(state):
        row[GAIN] = clipped(2 * (ball_worth(tables, scene, OWN, square) - ball_worth(tables, scene, OWN, scene.ball)))
        row[PROSPECT] = best_shot(tables, scene, OWN, square, left)
    else:
        write_errand(state, tables, scene, state.runner, square, left, row)


@compiled
def gain_on_border(state: State, tables: Tables, side: int, target: int) -> int:
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = keeper_reaches_out(state, tables)
        is_clear = judge_shot(state, tables, 1 - side, state.ball, target, state.in_air, reaches_out) == CLEAR
        return FULL if is_clear else FULL // 2
    return 0 if is_deflection(state, tables, state.ball, target) else BALL_LOST


@compiled
def write_aim(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    target = in_frame(tables, scene.side, square)
    row[POINTS_LEFT] = PER_STEP * max(0, state.points - distance(tables, scene.ball, square))
    if in_zone(tables, 0, square, BORDER):
        row[GAIN] = gain_on_border(state, tables, scene.side, target)
    elif row[PLAYER] == 0:
        row[PROSPECT] = best_shot(tables, scene, OWN, square, SHORT_RUN) // 2
    elif row[PLAYER] < 0 or offside_players(state, tables, scene.side) >> player_at(state, target) & 1:
        row[GAIN] = BALL_LOST
    else:
        row[GAIN] = ball_worth(tables, scene, OWN, square)
        row[PROSPECT] = best_shot(tables, scene, OWN, square, SHORT_RUN)


@compiled
def write_move(state: State, tables: Tables, scene: Scene, square: int, row: Array) -> None:
    """`square` is a legal action, and its row has its marks already."""
    if state.phase == SELECT:
        write_selection(state, tables, scene, square, row)
    elif state.phase == RUN:
        write_run(state, tables, scene, square, row)
    elif state.phase == AIM:
        write_aim(state, tables, scene, square, row)


@compiled
def button_gain(state: State, tables: Tables, scene: Scene, own: Array, button: int) -> int:
    if button == ONE:
        return own[REACH]
    if button == TWO and is_empty(state, state.ball):
        return two_dice(least_gap(scene.x, scene.y, OWN, scene.ball_x, scene.ball_y, False))
    if button == SHOOT:
        chance = shot_chance(tables, scene, OWN, scene.ball)
        return chance if chance > 0 else BALL_LOST
    if button == KICK:
        return own[PASS_IN_POINTS] if own[PASS_IN_POINTS] > 0 else BALL_LOST // 2
    if button == HEAD:
        return one_die(rows_to_goal(tables, OWN, scene.ball_y))
    return BALL_LOST if button == LEAVE else 0


@compiled
def write_buttons(state: State, tables: Tables, scene: Scene, own: Array, rows: Array) -> None:
    """`own` is the side's own part of the context."""
    for action in range(tables.squares, tables.squares + BUTTON_COUNT):
        if is_legal(state, action):
            rows[action, GAIN] = button_gain(state, tables, scene, own, action - tables.squares)
