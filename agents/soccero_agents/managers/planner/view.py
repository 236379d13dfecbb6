"""A position as the attack sees it: the side that last had the ball, playing up, with the ball on the left."""

from soccero_agents.managers.planner.layout import DEFENCE, HELD, LOOSE, MAY_CARRY, PLANES_AT, RESTART
from soccero_agents.managers.planner.records import Desk
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import (
    AWAY,
    CORNER,
    GOAL_KICK,
    MAX_TEAM,
    OPEN_PLAY,
    THROW_IN,
    State,
    Tables,
    corner_flag,
    holds_ball,
    in_frame,
    keeper_of,
    square_at,
    x_of,
    y_of,
)

AWAY_FROM_PLAY = -1000  # both coordinates of a player who is not on the board


@compiled
def ball_or_spot(state: State, tables: Tables) -> int:
    """While the spot of a restart is being chosen, a likely one."""
    if state.ball >= 0:
        return state.ball
    if state.restart == CORNER:
        return corner_flag(tables, state.turn_side, False)
    return in_frame(tables, state.turn_side, tables.goal_mouth)


@compiled
def flip(tables: Tables, desk: Desk, x: int) -> int:
    return tables.width - 1 - x if desk.mirrored else x


@compiled
def board_square(tables: Tables, desk: Desk, x: int, y: int) -> int:
    return square_at(tables, desk.attacker, flip(tables, desk, x), y)


@compiled
def plane_row(tables: Tables, plane: int, x: int, y: int) -> int:
    return PLANES_AT + plane * tables.squares + y * tables.width + x


@compiled
def locate(state: State, tables: Tables, frame: int, mirrored: bool, xs: Array, ys: Array) -> None:
    """The coordinates of the frame's own players, and then of their opponents."""
    turned, flipped = frame == AWAY, (frame == AWAY) != mirrored
    x_from, x_step = (tables.width - 1, -1) if flipped else (0, 1)
    y_from, y_step = (tables.height - 1, -1) if turned else (0, 1)
    for team in range(2):
        first = keeper_of(frame ^ team) & MAX_TEAM
        for shirt in range(MAX_TEAM):
            square = state.square[first + shirt]
            xs[team, shirt] = x_from + x_step * x_of(tables, square) if square >= 0 else AWAY_FROM_PLAY
            ys[team, shirt] = y_from + y_step * y_of(tables, square) if square >= 0 else AWAY_FROM_PLAY


@compiled
def tackle_risk(desk: Desk, x: int, y: int) -> float:
    """The chance that one die brings a defender to the square along a line, whoever stands between."""
    return max(0, 7 - least_gap(desk.x, desk.y, DEFENCE, x, y, True)) * (1 / 6)


@compiled
def last_onside_row(state: State, tables: Tables, desk: Desk) -> int:
    if not tables.offside or state.restart == THROW_IN or state.restart == GOAL_KICK:
        return tables.height
    last, second_last = 0, 0
    for shirt in range(tables.players):
        row = desk.y[DEFENCE, shirt]
        last, second_last = max(last, row), max(second_last, min(last, row))
    return max((tables.height - 1) // 2, desk.ball_y, second_last)


@compiled
def take_view(state: State, tables: Tables, desk: Desk) -> None:
    attacker = state.last_side & 1
    if state.restart != OPEN_PLAY:
        attacker, desk.situation = state.turn_side, RESTART
    elif holds_ball(state, 0) or holds_ball(state, 1):
        attacker = 0 if holds_ball(state, 0) else 1
        desk.situation = MAY_CARRY if state.carry_count < tables.carry_turns else HELD
    else:
        desk.situation = LOOSE
    ball = in_frame(tables, attacker, ball_or_spot(state, tables))
    desk.attacker, desk.moving = attacker, 1 if state.to_move == attacker else 0
    desk.mirrored = 2 * x_of(tables, ball) >= tables.width
    desk.ball_x, desk.ball_y = flip(tables, desk, x_of(tables, ball)), y_of(tables, ball)
    locate(state, tables, attacker, desk.mirrored, desk.x, desk.y)
    desk.onside = last_onside_row(state, tables, desk)
