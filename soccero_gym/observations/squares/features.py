"""What a square is like. Only legal squares have these features, and the ball's and the runner's in the context."""

import numpy as np

from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.strips import add_up, least, load, magnitude, most
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.engine.board import in_frame, x_of, y_of
from soccero_gym.engine.names import MAX_TEAM
from soccero_gym.engine.players import player_at
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.squares.layout import (
    BALL_DX,
    BALL_DY,
    FULL,
    NEAR_BALL,
    NEAR_GOAL,
    NEAR_OPPONENT,
    NEAR_TEAMMATE,
    OFFSIDE,
    OPPONENTS_AHEAD,
    PER_STEP,
    PLAYER,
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
from soccero_gym.observations.squares.scene import ABSENT, OPPONENT, OWN, Scene, is_positive, rows_to_goal, shot_chance
from soccero_gym.observations.squares.shots import AHEAD, LEFT, RIGHT

NEARNESS = np.array([FULL // (1 + steps) for steps in range(128)], np.int8)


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
