"""The units of an opinion: what a lead is worth in the time left, what a network is paid for, and what that implies."""

import math
from typing import NamedTuple

import numpy as np

from soccero_gym import Rules
from soccero_gym.compiling import Array, States, compiled, kernel
from soccero_gym.toolkit import HOME, State, Tables, potential, tables_of

# What a lead is worth, given the time left.

GOALS_A_TURN = 0.05  # about what good managers score between them


@compiled
def turns_to_play(state: State, tables: Tables) -> int:
    """The turns left to full time, of both sides."""
    return max(0, tables.turns_per_half - state.turn) + (2 - state.half) * tables.turns_per_half


@compiled
def likely_result(lead: float, turns: int) -> float:
    """From -1 to 1: roughly the expected result of that lead between equal sides, with that many turns to play."""
    scaled = 0.9 * lead / math.sqrt(GOALS_A_TURN * turns + 0.05)
    return scaled / math.sqrt(math.sqrt(1 + scaled * scaled * scaled * scaled))


# What a network is paid for: goals, the chance of winning, and at first a little guidance.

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

    def standings(self, states: States, tables: Array) -> Array:
        """Home's standing in each match."""
        out = np.empty(len(states))
        _standings(states, tables, *self, out)
        return out

    def final(self, leads: Array) -> Array:
        """The standing at full time, for each goal difference."""
        return self.goal * leads + self.result * np.sign(leads)


FOR_THE_RESULT = Objective.of(winning=1)


# From the return that a network expects to the result and the goals that it implies.

LEAST_STAKE = 0.05  # a match that is decided makes no difference between one goal and none


class Forecast(NamedTuple):
    """For the side to move in each match."""

    result: Array  # from -1 to 1
    goals: Array  # to come, less those to be conceded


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
        out[0, row] = min(1.0, max(-1.0, now + (goals * swing if goal > 0 else gain / result)))
        out[1, row] = goals


def forecast(rules: Rules, states: Array, returns: Array, objective: Objective) -> Forecast:
    """A return is read as a share of what the next goal would pay, and moves the likely result by that share."""
    out = np.empty((2, len(states)))
    _forecast(states, tables_of(rules).base, returns.astype(np.float64), *objective, out)
    return Forecast(*out)
