"""A position as the attack sees it: the side that last had the ball, playing up, with the ball on the left."""

from soccero_agents.planner.layout import DEFENCE, HELD, LOOSE, MAY_CARRY, PLANES_AT, RESTART
from soccero_agents.planner.records import Desk
from soccero_agents.planner.vectors import least_gap
from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.board import in_frame, square_at, x_of, y_of
from soccero_gym.engine.names import AWAY, CORNER, GOAL_KICK, MAX_TEAM, OPEN_PLAY, THROW_IN
from soccero_gym.engine.players import holds_ball, keeper_of
from soccero_gym.engine.restarts import corner_flag
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

AWAY_FROM_PLAY = -1000  # both coordinates of a player who is not on the board


@compiled
def ball_or_spot(state: State, rules: Tables) -> int:
    """While the spot of a restart is being chosen, a likely one."""
    if state.ball >= 0:
        return state.ball
    if state.restart == CORNER:
        return corner_flag(rules, state.turn_side, False)
    return in_frame(rules, state.turn_side, rules.goal_mouth)


@compiled
def flip(rules: Tables, desk: Desk, x: int) -> int:
    return rules.width - 1 - x if desk.mirrored else x


@compiled
def board_square(rules: Tables, desk: Desk, x: int, y: int) -> int:
    return square_at(rules, desk.attacker, flip(rules, desk, x), y)


@compiled
def plane_row(rules: Tables, plane: int, x: int, y: int) -> int:
    return PLANES_AT + plane * rules.squares + y * rules.width + x


@compiled
def locate(state: State, rules: Tables, frame: int, mirrored: bool, xs: Array, ys: Array) -> None:
    """The coordinates of the frame's own players, and then of their opponents."""
    turned, flipped = frame == AWAY, (frame == AWAY) != mirrored
    x_from, x_step = (rules.width - 1, -1) if flipped else (0, 1)
    y_from, y_step = (rules.height - 1, -1) if turned else (0, 1)
    for team in range(2):
        first = keeper_of(frame ^ team) & MAX_TEAM
        for shirt in range(MAX_TEAM):
            square = state.square[first + shirt]
            xs[team, shirt] = x_from + x_step * x_of(rules, square) if square >= 0 else AWAY_FROM_PLAY
            ys[team, shirt] = y_from + y_step * y_of(rules, square) if square >= 0 else AWAY_FROM_PLAY


@compiled
def tackle_risk(desk: Desk, x: int, y: int) -> float:
    """The chance that one die brings a defender to the square along a line, whoever stands between."""
    return max(0, 7 - least_gap(desk.x, desk.y, DEFENCE, x, y, True)) * (1 / 6)


@compiled
def last_onside_row(state: State, rules: Tables, desk: Desk) -> int:
    if not rules.offside or state.restart == THROW_IN or state.restart == GOAL_KICK:
        return rules.height
    last, second_last = 0, 0
    for shirt in range(rules.players):
        row = desk.y[DEFENCE, shirt]
        last, second_last = max(last, row), max(second_last, min(last, row))
    return max((rules.height - 1) // 2, desk.ball_y, second_last)


@compiled
def take_view(state: State, rules: Tables, desk: Desk) -> None:
    attacker = state.last_side & 1
    if state.restart != OPEN_PLAY:
        attacker, desk.situation = state.turn_side, RESTART
    elif holds_ball(state, 0) or holds_ball(state, 1):
        attacker = 0 if holds_ball(state, 0) else 1
        desk.situation = MAY_CARRY if state.carry_count < rules.carry_turns else HELD
    else:
        desk.situation = LOOSE
    ball = in_frame(rules, attacker, ball_or_spot(state, rules))
    desk.attacker, desk.moving = attacker, 1 if state.to_move == attacker else 0
    desk.mirrored = 2 * x_of(rules, ball) >= rules.width
    desk.ball_x, desk.ball_y = flip(rules, desk, x_of(rules, ball)), y_of(rules, ball)
    locate(state, rules, attacker, desk.mirrored, desk.x, desk.y)
    desk.onside = last_onside_row(state, rules, desk)
