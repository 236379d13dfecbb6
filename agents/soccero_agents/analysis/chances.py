"""From a goal difference that is expected to the points that go with it, between two given managers."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chndtr

from soccero_gym.compiling import Array

FORESIGHT = 3  # an evaluator's goals stand for those of about this many turns
USUAL_VARIANCE = 3.0  # of a goal difference, which counts as one more game
LEAST_RATE = 0.02
GREATEST_LEAD = 1000


class ScoringRates(NamedTuple):
    """The goals a match of two Poisson scorers, whose difference has the mean and variance of a pairing's."""

    ours: float
    theirs: float

    @classmethod
    def of(cls, goal_differences: Array) -> Self:
        games = len(goal_differences) + 1
        mean = goal_differences.sum() / games
        variance = max(abs(mean), (((goal_differences - mean) ** 2).sum() + USUAL_VARIANCE) / games)
        return cls(max(LEAST_RATE, (variance + mean) / 2), max(LEAST_RATE, (variance - mean) / 2))

    def expected_points(self, leads: Array, turns_left: Array, match_turns: int) -> Array:
        """From 0 to 1. A lead of 1.3 is a lead of 2 in three cases of ten, and otherwise of 1."""
        leads = np.clip(leads, -GREATEST_LEAD, GREATEST_LEAD)
        below = np.floor(leads)
        cases, index = np.unique(below + 1j * turns_left, return_inverse=True)  # the few distinct pairs of the two
        share = (np.maximum(cases.imag - FORESIGHT, 0) + 1e-6) / match_turns
        lower, upper = (self._points(cases.real + more, share)[index] for more in (0, 1))
        return np.asarray(lower + (leads - below) * (upper - lower))

    def _points(self, leads: Array, share: Array) -> Array:
        return (self._leads_at_the_end(leads, share) + self._leads_at_the_end(leads + 1, share)) / 2

    def _leads_at_the_end(self, leads: Array, share: Array) -> Array:
        """The chance, with that share of the match left. Skellam's distribution is a non-central chi-squared one."""
        ours, theirs = 2 * self.ours * share, 2 * self.theirs * share
        stays_ahead = 1 - chndtr(theirs, 2 * np.maximum(leads, 1), ours)
        gets_ahead = chndtr(ours, 2 * np.maximum(1 - leads, 1), theirs)
        return np.where(leads > 0, stays_ahead, gets_ahead)
