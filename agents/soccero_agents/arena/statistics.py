"""Playing moves in a block of games, and counting the football in them."""

from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.engine import events
from soccero_gym.engine.actions import is_legal
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import NOBODY
from soccero_gym.engine.players import keeper_of, side_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

# A manager's tally has the engine's events, and then these.
TALLIES = (*events.BY_NAME, "possession", "decisions", "illegal", "errors", "sandglass", "forfeits")
POSSESSION, DECISIONS, ILLEGAL, ERRORS, SANDGLASSES, FORFEITS = range(len(events.BY_NAME), len(TALLIES))
HEAT_MAPS = ("ball", "players")

RESTARTS = sum(events.KICK_OFF << index for index in range(8))
CARDS = events.YELLOW_CARD | events.RED_CARD | events.SENDING_OFF
WHISTLES = events.FOUL | events.OFFSIDE | events.SECOND_TOUCH | events.TIME_WASTING
SHOTS = events.SHOT | events.GOAL | events.PENALTY_MISSED | events.PENALTY_SAVED | events.REBOUND


@compiled
def side_of_event(state: State, event: int, mover: int, turn_side: int) -> int:
    """A restart counts for the side that gets it, a card or a whistle against the offender, the rest for the mover."""
    has_penalty = state.events & events.PENALTY != 0
    if event & CARDS:
        return side_of(state.booked)
    if event & RESTARTS:
        return state.penalty_side if event == events.PENALTY else state.turn_side
    if event & SHOTS:
        return state.penalty_side if has_penalty else turn_side
    if event & WHISTLES and not state.events & (events.HALF_TIME | events.FULL_TIME):
        return 1 - (state.penalty_side if has_penalty else state.turn_side)
    return mover


@compiled
def mark_turn(state: State, tables: Tables, swapped: int, tallies: Array, heat: Array) -> None:
    """Where everyone is as a turn begins, each side in its own frame."""
    tallies[state.last_side ^ swapped, POSSESSION] += 1
    if state.ball >= 0:
        heat[state.last_side ^ swapped, 0, in_frame(tables, state.last_side, state.ball)] += 1
    for side in range(2):
        for player in range(keeper_of(side) + 1, keeper_of(side) + tables.players):
            if state.square[player] >= 0:
                heat[side ^ swapped, 1, in_frame(tables, side, state.square[player])] += 1


@kernel
def play_and_count(
    states: Array, tables_array: Array, rows: Array, actions: Array, tallies: Array, heat: Array, clocks: Array
) -> None:
    """The first manager is at home in the even rows. A turn's end resets both sides' clocks."""
    tables = tables_array[0]
    for index in range(len(rows)):
        row, action = rows[index], actions[index]
        state, swapped = states[row], row % 2
        mover, turn_side = state.to_move, state.turn_side
        tallies[mover ^ swapped, DECISIONS] += 1
        tallies[mover ^ swapped, ILLEGAL] += 1 if action != SANDGLASS and not is_legal(state, action) else 0
        move(state, tables, action)
        happened = state.events
        while happened:
            event = lowest_bit(happened)
            happened &= happened - 1
            tallies[side_of_event(state, 1 << event, mover, turn_side) ^ swapped, event] += 1
        if state.events & events.TURN_END:
            clocks[row, 0] = clocks[row, 1] = 0
            if state.to_move != NOBODY:
                mark_turn(state, tables, swapped, tallies, heat)
