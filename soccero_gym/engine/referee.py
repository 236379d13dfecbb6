"""Section 12: the referee's card, and the red-card and penalty reviews."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import in_zone
from soccero_gym.engine.dice import roll, roll_two
from soccero_gym.engine.names import (
    CORNER,
    DIRECT,
    DIRECT_ATTACK,
    DIRECT_DEFENCE,
    FAR_PENALTY_AREA,
    INDIRECT,
    INDIRECT_ATTACK,
    INDIRECT_DEFENCE,
    NO_CARD,
    NOWHERE,
    OFFSIDES,
    PENALTY_REVIEW,
    PLAY_ON,
    RED_HOLDER,
    RED_REVIEW,
    RED_TACKLER,
    YELLOW_HOLDER,
    YELLOW_TACKLER,
)
from soccero_gym.engine.players import show_card, side_of
from soccero_gym.engine.possession import gain_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award, give_turn

# Calls that only a review makes.
TACKLER_GAINS, CORNER_ATTACK = -1, -2


@compiled
def win_tackle(state: State, tackler: int) -> None:
    state.events |= events.TACKLE_WON
    gain_ball(state, tackler)
    give_turn(state, side_of(tackler))


@compiled
def call_foul(state: State, side: int, kick: int) -> None:
    """A free kick for the side at the holder's square, where the ball still is."""
    state.events |= events.FOUL
    award(state, side, kick, state.ball)


@compiled
def review_red_card(state: State) -> tuple[int, int]:
    state.events |= events.RED_REVIEW
    die = roll(state)
    if die == 3:
        state.events |= events.SCUFFLE
        holders_die = roll(state)
        return (TACKLER_GAINS, RED_HOLDER) if holders_die >= roll(state) else (PLAY_ON, YELLOW_TACKLER)
    if die == 5:
        return DIRECT_DEFENCE, RED_HOLDER
    return DIRECT_ATTACK, YELLOW_TACKLER if die == 4 else RED_TACKLER


@compiled
def review_penalty(state: State) -> tuple[int, int]:
    """The holder is in the penalty area, so a direct free kick for him is a penalty."""
    state.events |= events.PENALTY_REVIEW
    die = roll(state)
    if die == 3 or die == 6:
        return INDIRECT_DEFENCE, YELLOW_HOLDER if die == 3 else NO_CARD
    if die == 4:
        return CORNER_ATTACK, NO_CARD
    return DIRECT_ATTACK, NO_CARD if die == 5 else YELLOW_TACKLER


@compiled
def read_card(state: State, tables: Tables, attack: int) -> tuple[int, int]:
    """The call and the card that two dice give, after any review."""
    total = roll_two(state)
    call, card = tables.call[attack, total] + 0, tables.card[attack, total] + 0
    if call == RED_REVIEW:
        return review_red_card(state)
    if call == PENALTY_REVIEW:
        return review_penalty(state) if in_zone(tables, attack, state.ball, FAR_PENALTY_AREA) else (DIRECT_ATTACK, card)
    return call, card


@compiled
def make_call(state: State, call: int, tackler: int) -> None:
    attack = 1 - side_of(tackler)
    if call == PLAY_ON:
        state.events |= events.PLAY_ON
        give_turn(state, attack)
    elif call == TACKLER_GAINS:
        win_tackle(state, tackler)
    elif call == CORNER_ATTACK:
        award(state, attack, CORNER, NOWHERE)
    elif call == OFFSIDES:
        state.events |= events.OFFSIDE
        award(state, 1 - attack, INDIRECT, state.ball)
    else:
        side = attack if call == DIRECT_ATTACK or call == INDIRECT_ATTACK else 1 - attack
        call_foul(state, side, DIRECT if call == DIRECT_ATTACK or call == DIRECT_DEFENCE else INDIRECT)


@compiled
def consult_referee(state: State, tables: Tables, tackler: int, holder: int) -> None:
    """Decide a tackle that ended in equal dice. The card is shown first."""
    state.events |= events.REFEREE
    call, card = read_card(state, tables, side_of(holder))
    if card != NO_CARD:
        player = tackler if card == YELLOW_TACKLER or card == RED_TACKLER else holder
        show_card(state, tables, player, card == RED_TACKLER or card == RED_HOLDER)
    make_call(state, call, tackler)
