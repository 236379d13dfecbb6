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
def is_hand_ball(state: State, tables: Tables, square: int) -> bool:
    if state.phase != AIM or state.roll == THROWN_BALL or count_at(state, state.to_move, square) == 0:
        return False
    return not is_keeper_at_home(state, tables, player_at(state, square))


@compiled
def is_out_of_position(state: State, tables: Tables, square: int) -> bool:
    """An empty pitch square, not ahead of the ball, that breaks a restriction for the runner."""
    side = state.to_move
    if state.phase != RUN or not holds_ball(state, side) or in_zone(tables, side, square, BORDER):
        return False
    if not is_empty(state, square) or row_in_frame(tables, side, square) > row_in_frame(tables, side, state.ball):
        return False
    closed = in_zone(tables, side, square, zones_closed_to(state.runner))
    return closed or is_beside_teammate(state, tables, state.runner, square)


@compiled
def whistle_for(state: State, tables: Tables, offence: int, offender: int, spot: int) -> None:
    state.events |= offence
    if offender != NOBODY:
        show_card(state, tables, offender, False)
    award(state, 1 - state.to_move, DIRECT, spot)


@compiled
def punish_offence(state: State, tables: Tables, action: int) -> bool:
    """Hand ball, carrying or position. False if the illegal action is none of them."""
    if action == SANDGLASS or action >= tables.squares:
        return False
    square = in_frame(tables, state.to_move, action)
    if is_hand_ball(state, tables, square):
        whistle_for(state, tables, events.HAND_BALL, player_at(state, square), state.ball)
    elif state.phase == RUN and runner_has_ball(state):
        whistle_for(state, tables, events.CARRYING, state.runner, state.ball)
    elif is_out_of_position(state, tables, square):
        whistle_for(state, tables, events.POSITION, NOBODY, square)
    else:
        return False
    return True


@compiled
def run_out_sandglass(state: State, tables: Tables) -> int:
    """During a restart, the action that is played for the manager. Otherwise the turn ends: SANDGLASS."""
    state.events |= events.TIMEOUT
    if state.restart != OPEN_PLAY:
        return tables.squares + DONE if state.phase == LIFT else next_legal(state, tables, 0)
    if state.phase == HEADER or state.phase == AIM:
        gain_ball(state, nearest_player(state, tables, 1 - state.to_move, state.ball, NOBODY))
    end_turn(state)
    return SANDGLASS
