"""Section 3: from one turn to the next, and from kick-off to full time."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.ball import forget_roll
from soccero_gym.engine.board import in_zone, sign
from soccero_gym.engine.names import (
    AWAY,
    DECLARE,
    DIRECT,
    FAR_GOAL_AREA,
    FAR_PENALTY_AREA,
    HOME,
    INDIRECT,
    KICK_OFF,
    NOBODY,
    NOWHERE,
    OPEN_PLAY,
    OVER,
    OWN_GOAL_AREA,
    PENALTY,
)
from soccero_gym.engine.penalties import hold_shootout
from soccero_gym.engine.players import is_empty, keeper_of, move_player
from soccero_gym.engine.possession import gain_ball, unbar_all
from soccero_gym.engine.restarts import begin_restart
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award


@compiled
def keeper_collects(state: State, tables: Tables) -> None:
    """A loose ball in a goal area goes to that area's keeper."""
    if in_zone(tables, HOME, state.ball, OWN_GOAL_AREA | FAR_GOAL_AREA) and is_empty(state, state.ball):
        keeper = keeper_of(HOME if in_zone(tables, HOME, state.ball, OWN_GOAL_AREA) else AWAY)
        state.events |= events.KEEPER_COLLECTS
        unbar_all(state)
        move_player(state, keeper, state.ball)
        gain_ball(state, keeper)


@compiled
def is_half_over(state: State, tables: Tables) -> bool:
    """A penalty awarded in the last turn is still played."""
    return state.turn >= tables.turns_per_half + (1 if state.next_restart == PENALTY else 0)


@compiled
def forget_turn(state: State) -> None:
    forget_roll(state)
    state.restart, state.runner, state.headers, state.retakes = OPEN_PLAY, NOBODY, 0, 0
    state.spent, state.carried, state.left_ball = False, False, False


@compiled
def end_half(state: State, tables: Tables) -> None:
    if state.half == 1:
        state.events |= events.HALF_TIME
        state.half, state.turn = 2, 0
        award(state, AWAY, KICK_OFF, NOWHERE)
        return
    state.events |= events.FULL_TIME
    state.phase, state.to_move = OVER, NOBODY
    if tables.shootout and state.score[HOME] == state.score[AWAY]:
        hold_shootout(state)


@compiled
def close_turn(state: State, tables: Tables) -> None:
    """The four steps of ending a turn."""
    state.events |= events.TURN_END
    forget_turn(state)
    if state.next_restart == OPEN_PLAY:
        keeper_collects(state, tables)
    state.turn += 1
    state.possession_count += 1
    if state.next_restart == DIRECT and in_zone(tables, state.next_side, state.next_spot, FAR_PENALTY_AREA):
        state.next_restart = PENALTY
    if is_half_over(state, tables):
        end_half(state, tables)
    elif state.next_restart == OPEN_PLAY and state.possession_count >= tables.possession_turns:
        state.events |= events.TIME_WASTING
        award(state, 1 - state.last_side, INDIRECT, state.ball)


@compiled
def open_turn(state: State, tables: Tables) -> None:
    state.turn_side = state.to_move = state.next_side
    state.phase = DECLARE
    if state.next_restart != OPEN_PLAY:
        begin_restart(state, tables, state.next_restart, state.next_spot)


@compiled
def outcome(state: State, side: int) -> int:
    """+1 if the side has won, -1 if it has lost, and 0 for a draw or an unfinished match."""
    lead = state.score[side] - state.score[1 - side] + state.shootout[side] - state.shootout[1 - side]
    return sign(lead) if state.phase == OVER else 0
