"""Section 11: illegal actions and the sandglass."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.actions import next_legal
from soccero_gym.engine.board import in_frame, in_zone, row_in_frame
from soccero_gym.engine.names import AIM, BORDER, DIRECT, DONE, HEADER, LIFT, NOBODY, OPEN_PLAY, RUN, THROWN_BALL
from soccero_gym.engine.players import (
    count_at,
    holds_ball,
    is_beside_teammate,
    is_empty,
    is_keeper_at_home,
    nearest_player,
    player_at,
    show_card,
    zones_closed_to,
)
from soccero_gym.engine.possession import gain_ball
from soccero_gym.engine.running import runner_has_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award, end_turn

SANDGLASS = -1  # in place of an action


@compiled
def is_hand_ball(state: State, rules: Tables, square: int) -> bool:
    if state.phase != AIM or state.roll == THROWN_BALL or count_at(state, state.to_move, square) == 0:
        return False
    return not is_keeper_at_home(state, rules, player_at(state, square))


@compiled
def is_out_of_position(state: State, rules: Tables, square: int) -> bool:
    """An empty pitch square, not ahead of the ball, that breaks a restriction for the runner."""
    side = state.to_move
    if state.phase != RUN or not holds_ball(state, side) or in_zone(rules, side, square, BORDER):
        return False
    if not is_empty(state, square) or row_in_frame(rules, side, square) > row_in_frame(rules, side, state.ball):
        return False
    closed = in_zone(rules, side, square, zones_closed_to(state.runner))
    return closed or is_beside_teammate(state, rules, state.runner, square)


@compiled
def whistle_for(state: State, rules: Tables, offence: int, offender: int, spot: int) -> None:
    state.events |= offence
    if offender != NOBODY:
        show_card(state, rules, offender, False)
    award(state, 1 - state.to_move, DIRECT, spot)


@compiled
def punish_offence(state: State, rules: Tables, action: int) -> bool:
    """Hand ball, carrying or position. False if the illegal action is none of them."""
    if action == SANDGLASS or action >= rules.squares:
        return False
    square = in_frame(rules, state.to_move, action)
    if is_hand_ball(state, rules, square):
        whistle_for(state, rules, events.HAND_BALL, player_at(state, square), state.ball)
    elif state.phase == RUN and runner_has_ball(state):
        whistle_for(state, rules, events.CARRYING, state.runner, state.ball)
    elif is_out_of_position(state, rules, square):
        whistle_for(state, rules, events.POSITION, NOBODY, square)
    else:
        return False
    return True


@compiled
def run_out_sandglass(state: State, rules: Tables) -> int:
    """During a restart, the action that is played for the manager. Otherwise the turn ends: SANDGLASS."""
    state.events |= events.TIMEOUT
    if state.restart != OPEN_PLAY:
        return rules.squares + DONE if state.phase == LIFT else next_legal(state, rules, 0)
    if state.phase == HEADER or state.phase == AIM:
        gain_ball(state, nearest_player(state, rules, 1 - state.to_move, state.ball, NOBODY))
    end_turn(state)
    return SANDGLASS
