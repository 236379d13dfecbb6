"""Counting the football in a block of games."""

import numpy as np

from soccero_gym import Games
from soccero_gym.compiling import Array, compiled, kernel, lowest_bit
from soccero_gym.toolkit import NOBODY, State, Tables, events, in_frame, keeper_of, side_of, tables_of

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
def _count(
    states: Array, tables_array: Array, rows: Array, seat: int, turn_sides: Array, tallies: Array, heat: Array
) -> None:
    for row in rows:
        state = states[row]
        swapped = row % 2
        happened = state.events
        while happened:
            event = lowest_bit(happened)
            happened &= happened - 1
            tallies[side_of_event(state, 1 << event, seat ^ swapped, turn_sides[row]) ^ swapped, event] += 1
        turn_sides[row] = state.turn_side
        if state.events & events.TURN_END and state.to_move != NOBODY:
            mark_turn(state, tables_array[0], swapped, tallies, heat)


class Statistics:
    """Of games that are watched from their kick-offs. Seat 0 is at home in the even rows."""

    def __init__(self, games: Games) -> None:
        self.tallies = np.zeros((2, len(TALLIES)), np.int64)
        self.heat = np.zeros((2, len(HEAT_MAPS), games.rules.board.squares), np.int64)
        self._games = games
        self._tables = tables_of(games.rules).base
        self._turn_sides = games.to_move  # whose turn it was before the move

    def count(self, seat: int, rows: Array, illegal: Array) -> None:
        """The move that this seat has just played in each of these games."""
        self.tallies[seat, DECISIONS] += len(rows)
        self.tallies[seat, ILLEGAL] += np.count_nonzero(illegal)
        _count(self._games.states, self._tables, rows, seat, self._turn_sides, self.tallies, self.heat)
