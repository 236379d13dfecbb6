"""What a roll could have given, and what it gave."""

from typing import NamedTuple, Self

import numpy as np

from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.outcomes import position_key
from soccero_gym.states import as_bytes


def positions(games: Games) -> Array:
    """The bytes of each match that tell one outcome from another."""
    return as_bytes(games.states)[:, : len(position_key(np.zeros(1, games.states.dtype)))]


class Rolls(NamedTuple):
    """Every outcome of some moves, in the order of the moves."""

    outcomes: Games
    moves: Array  # the move that each outcome belongs to
    probabilities: Array
    fell: Array  # whether it is the one that happened

    @classmethod
    def of(cls, before: Games, actions: Array, after: Games) -> Self:
        """The legal `actions` turned `before` into `after`.

        What fell is found among the outcomes and valued as one of them, so no evaluator sees the real dice.
        """
        outcomes, moves, probabilities = before.outcomes(actions)
        fell = (positions(outcomes) == positions(after)[moves]).all(axis=1)
        if np.count_nonzero(fell) != len(before):
            raise InputError("each match of `after` must be the same one of `before`, one action later")
        return cls(outcomes, moves, probabilities, fell)

    @classmethod
    def none(cls, rules: Rules) -> Self:
        return cls(Games.new(rules, 0), np.empty(0, int), np.empty(0), np.empty(0, bool))

    @property
    def surprises(self) -> Array:
        """A move's luck is the sum of these times the values of its outcomes. Whatever those are, its mean is 0."""
        return self.fell - self.probabilities

    def means(self, values: Array) -> Array:
        """By move, from a value for each outcome."""
        return np.bincount(self.moves, self.probabilities * values)

    def luck(self, values: Array) -> Array:
        """By move: the value of what fell, less the mean over what could have fallen."""
        return np.asarray(values[self.fell] - self.means(values))
