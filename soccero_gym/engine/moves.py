"""A move: one decision, and everything that follows from it up to the next."""

from soccero_gym.compiling import compiled, kernel
from soccero_gym.engine import events
from soccero_gym.engine.actions import allow_button, forbid_all, is_legal, next_legal
from soccero_gym.engine.ball import forget_roll, play_ball
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.declaring import allow_declarations, declare, roll_kick_die, roll_lofted
from soccero_gym.engine.free_moves import allow_lifts, allow_places, continue_free_moves, finish_free_moves, place
from soccero_gym.engine.infringements import SANDGLASS, punish_offence, run_out_sandglass
from soccero_gym.engine.names import (
    AIM,
    DECLARE,
    DONE,
    FREE_MOVES,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    KICK,
    LEAVE,
    LIFT,
    NOBODY,
    OVER,
    PLACE,
    RUN,
    SELECT,
    SPOT,
    SPOT_KNOWN,
    START_KICK,
    TAKEN_OFF,
    TAKER,
    TURN_OVER,
)
from soccero_gym.engine.players import is_empty, move_player, player_at
from soccero_gym.engine.restarts import allow_spots, allow_takers, begin_restart, find_taker, set_taker, take_restart
from soccero_gym.engine.running import allow_runs, allow_selections, run_to
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.tackling import tackle
from soccero_gym.engine.targets import allow_targets
from soccero_gym.engine.turns import close_turn, open_turn
from soccero_gym.engine.whistle import end_turn


@compiled
def press_button(state: State, tables: Tables, button: int) -> None:
    if button == HANDS:
        begin_restart(state, tables, START_KICK, state.ball)
    elif button == KICK:
        roll_kick_die(state)
    elif button == LEAVE:
        state.left_ball = True
    elif button == HEAD:
        state.headers += 1
        roll_lofted(state, HEADED_BALL)
    elif button != DONE:
        declare(state, tables, button)
    elif state.phase == LIFT:
        finish_free_moves(state)
    else:
        end_turn(state)


@compiled
def name_square(state: State, tables: Tables, square: int) -> None:
    if state.phase == SELECT:
        state.runner, state.phase = player_at(state, square), RUN
    elif state.phase == RUN and is_empty(state, square):
        run_to(state, tables, square)
    elif state.phase == RUN:
        tackle(state, tables)
    elif state.phase == AIM:
        play_ball(state, tables, square)
    elif state.phase == SPOT:
        state.ball, state.phase = square, SPOT_KNOWN
    elif state.phase == TAKER:
        set_taker(state, tables, player_at(state, square))
    elif state.phase == LIFT:
        move_player(state, player_at(state, square), TAKEN_OFF)
        state.phase = PLACE
    else:
        place(state, tables, square)


@compiled
def reach_decision(state: State, tables: Tables) -> None:
    """Pass through the phases that need no decision."""
    while state.phase > OVER:
        if state.phase == TURN_OVER:
            close_turn(state, tables)
            if state.phase != OVER:
                open_turn(state, tables)
        elif state.phase == SPOT_KNOWN:
            find_taker(state, tables)
        elif state.phase == FREE_MOVES:
            continue_free_moves(state, tables)
        else:
            take_restart(state, tables)


@compiled
def offer_targets(state: State, tables: Tables) -> None:
    """A kick that has no target is taken again."""
    allow_targets(state, tables)
    if next_legal(state, tables, 0) < 0:
        state.events |= events.RETAKE
        state.retakes += 1
        state.phase = DECLARE
        forget_roll(state)


@compiled
def find_legal(state: State, tables: Tables) -> None:
    forbid_all(state, tables)
    if state.phase == AIM:
        offer_targets(state, tables)
    if state.phase == DECLARE:
        allow_declarations(state, tables)
    elif state.phase == SELECT:
        allow_selections(state, tables)
    elif state.phase == RUN:
        allow_runs(state, tables)
    elif state.phase == HEADER:
        allow_button(state, tables, HEAD)
        allow_button(state, tables, DONE)
    elif state.phase == SPOT:
        allow_spots(state, tables)
    elif state.phase == TAKER:
        allow_takers(state, tables)
    elif state.phase == LIFT:
        allow_lifts(state, tables)
    elif state.phase == PLACE:
        allow_places(state, tables)


@compiled
def carry_out(state: State, tables: Tables, action: int) -> None:
    """Play a legal action, punish an illegal one, or let the SANDGLASS run out."""
    if action == SANDGLASS or not is_legal(state, action):
        action = SANDGLASS if punish_offence(state, tables, action) else run_out_sandglass(state, tables)
    if action >= tables.squares:
        press_button(state, tables, action - tables.squares)
    elif action != SANDGLASS:
        name_square(state, tables, in_frame(tables, state.to_move, action))


NO_MOVE = -2  # in place of an action: only derive the legal actions of a state that was written by hand


@kernel
def move(state: State, tables: Tables, action: int) -> None:
    """One move in an unfinished match. The action is in range, or SANDGLASS, or NO_MOVE."""
    state.events, state.booked, state.rolled = 0, NOBODY, 0
    if action != NO_MOVE:
        carry_out(state, tables, action)
    reach_decision(state, tables)
    find_legal(state, tables)
    state.given = 0
