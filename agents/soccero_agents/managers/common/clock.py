"""What a lead is worth, given the time left."""

import math

from soccero_gym.compiling import compiled
from soccero_gym.toolkit import State, Tables

GOALS_A_TURN = 0.05  # about what good managers score between them


@compiled
def turns_to_play(state: State, tables: Tables) -> int:
    return max(0, tables.turns_per_half - state.turn) + (2 - state.half) * tables.turns_per_half


@compiled
def likely_result(lead: float, turns: int) -> float:
    """From -1 to 1: roughly the expected result of that lead between equal sides, with that many turns to play."""
    scaled = 0.9 * lead / math.sqrt(GOALS_A_TURN * turns + 0.05)
    return scaled / math.sqrt(math.sqrt(1 + scaled * scaled * scaled * scaled))
