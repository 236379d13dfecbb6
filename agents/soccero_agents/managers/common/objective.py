"""What a network is paid for: goals, the chance of winning, and at first a little guidance."""

from typing import NamedTuple

import numpy as np

from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import HOME, State, Tables, potential

RESULT_IN_GOALS = 2.5  # at kick-off, a goal moves the likely result by about 0.4


@compiled
def standing(state: State, tables: Tables, side: int, more_goals: int, goal: float, result: float) -> float:
    """What the side's lead is worth, had it `more_goals` more: `goal` for each, and `result` for the likely result."""
    lead = state.score[side] - state.score[1 - side] + more_goals
    return goal * lead + result * likely_result(lead, turns_to_play(state, tables))


@kernel
def _standings(states: Array, tables_array: Array, goal: float, result: float, shaping: float, out: Array) -> None:
    tables = tables_array[0]
    for row in range(len(states)):
        state = states[row]
        out[row] = standing(state, tables, HOME, 0, goal, result) + shaping * potential(state, tables, HOME)


class Objective(NamedTuple):
    """A reward is the change in home's standing, which at full time is the goal difference and the result."""

    goal: float
    result: float
    shaping: float

    @classmethod
    def of(cls, winning: float, shaping: float = 0.0) -> "Objective":
        """`winning` is the share that the result takes from goals."""
        return cls(1 - winning, RESULT_IN_GOALS * winning, shaping)

    def standings(self, states: Array, tables: Array) -> Array:
        out = np.empty(len(states))
        _standings(states, tables, *self, out)
        return out

    def final(self, leads: Array) -> Array:
        return self.goal * leads + self.result * np.sign(leads)
