"""From the return that a network expects to the result and the goal difference that it implies."""

from typing import NamedTuple

import numpy as np

from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_agents.managers.common.objective import Objective
from soccero_gym import Rules
from soccero_gym.compiling import Array, kernel
from soccero_gym.toolkit import potential, tables_of

LEAST_STAKE = 0.05  # a match that is decided makes no difference between one goal and none


class Forecast(NamedTuple):
    """For the side to move in each match."""

    result: Array  # from -1 to 1
    goal_difference: Array


@kernel
def _forecast(
    states: Array, tables_array: Array, returns: Array, goal: float, result: float, shaping: float, out: Array
) -> None:
    tables = tables_array[0]
    for row in range(len(states)):
        state = states[row]
        lead = state.score[state.to_move] - state.score[1 - state.to_move]
        turns = turns_to_play(state, tables)
        gain = returns[row] + shaping * potential(state, tables, state.to_move)
        now = likely_result(lead, turns)
        swing = abs(likely_result(lead + (1 if gain > 0 else -1), turns) - now)
        goals = gain / max(goal + result * swing, LEAST_STAKE)
        out[0, row] = min(1.0, max(-1.0, now + goals * swing))
        out[1, row] = lead + goals


def forecast(rules: Rules, states: Array, returns: Array, objective: Objective) -> Forecast:
    """A return is read as a share of what the next goal would pay, and moves the likely result by that share."""
    out = np.empty((2, len(states)))
    _forecast(states, tables_of(rules).base, returns.astype(np.float64), *objective, out)
    return Forecast(*out)
