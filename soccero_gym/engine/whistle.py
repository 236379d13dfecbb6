"""Ending a turn: a rule says who has the next one, and `turns` carries that out after the move."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.names import NOWHERE, OPEN_PLAY, TURN_OVER
from soccero_gym.engine.state import State


@compiled
def award(state: State, side: int, restart: int, spot: int) -> None:
    """End the turn with a restart for the side. Only free kicks and throw-ins have a spot yet."""
    state.phase = TURN_OVER
    state.next_side = side
    state.next_restart = restart
    state.next_spot = spot


@compiled
def give_turn(state: State, side: int) -> None:
    """End the turn. The side has the next, in open play."""
    award(state, side, OPEN_PLAY, NOWHERE)


@compiled
def end_turn(state: State) -> None:
    """Give the next turn to the other side, in open play."""
    give_turn(state, 1 - state.turn_side)
