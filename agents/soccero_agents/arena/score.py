"""An evaluation's one figure: each agent's place on the scale, and the mean over the seeds of a method."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from soccero_agents.arena.ratings import (
    ELO,
    ERROR_RATE,
    RESAMPLES,
    interval,
    mean_interval,
    resampled_win_matrices,
    win_matrix,
)
from soccero_agents.arena.scale import Scale, place
from soccero_gym.compiling import Array

NORMAL_QUANTILE = NormalDist().inv_cdf(1 - ERROR_RATE / 2)
TOLERANCE = 0.05  # of the points: no real manager follows Elo's curve exactly
SURE = 0.005  # the chance, on each side, that the dice alone make a share look so far off

# By rung, the points from 0 to 2 that one agent took from each seed's two games.
Record = Mapping[str, Array]


class Placing(NamedTuple):
    estimate: float
    samples: Array  # of the estimate
    shares: dict[str, Array]  # samples of the points that it takes from each rung

    def interval(self) -> dict[str, float]:
        return interval(self.estimate, self.samples)


def placings(scale: Scale, records: Sequence[Record], resamples: int = RESAMPLES) -> list[Placing]:
    """All the agents are resampled together, because they all meet the same dice."""
    rungs = list(scale.ratings)
    entrants = len(rungs) + len(records)
    points = {
        (agent, rungs.index(rung)): taken
        for agent, record in enumerate(records, len(rungs))
        for rung, taken in record.items()
    }
    matrices = np.array([win_matrix(points, entrants), *resampled_win_matrices(points, entrants, resamples)])
    found = []
    for agent, record in enumerate(records, len(rungs)):
        met = [index for index, rung in enumerate(rungs) if rung in record]
        won = matrices[:, agent, met]
        lost = matrices[:, met, agent]
        scores = place(np.array([scale.ratings[rungs[index]] for index in met]), ELO * np.log(won / lost))
        shares = dict(zip((rungs[index] for index in met), (won / (won + lost))[1:].T, strict=True))
        found.append(Placing(float(scores[0]), scores[1:], shares))
    return found


def method_score(seeds: Sequence[Placing]) -> dict[str, float]:
    """The mean score, with an interval for the mean of all the seeds that could have been trained.

    Student's interval over the seeds covers their spread and each one's own luck. The luck that they share,
    from meeting the same dice, does not show in their spread, and is added to it.
    """
    estimates = np.array([each.estimate for each in seeds])
    samples = np.array([each.samples for each in seeds])
    over_games = interval(estimates.mean(), samples.mean(axis=0))
    if len(seeds) == 1:
        return over_games
    mean = over_games["estimate"]
    shared_variance = max(0.0, np.cov(samples)[np.triu_indices(len(seeds), 1)].mean())
    margin = math.hypot(mean_interval(estimates, math.inf)["high"] - mean, NORMAL_QUANTILE * shared_variance**0.5)
    return {
        "estimate": mean,
        "low": min(over_games["low"], mean - margin),
        "high": max(over_games["high"], mean + margin),
    }


def expected_share(lead: float | Array) -> Array:
    """Of the points, for a lead in Elo."""
    return np.asarray(1 / (1 + np.exp(-lead / ELO)))


def misfits(scale: Scale, placing: Placing) -> list[str]:
    """The rungs that contradict the agent's score, if no one rating agrees with its results against all of them."""
    allowed = {rung: scale.ratings[rung] + _possible_leads(shares) for rung, shares in placing.shares.items()}
    lows, highs = np.transpose(list(allowed.values()))
    if lows.max() <= highs.min():
        return []
    return [rung for rung, (low, high) in allowed.items() if not low <= placing.estimate <= high]


def _possible_leads(shares: Array) -> Array:
    """The least and the greatest lead in Elo that these samples of a share of the points leave open."""
    bounds = np.clip(np.quantile(shares, [SURE, 1 - SURE]) + np.array([-TOLERANCE, TOLERANCE]), 0, 1)
    with np.errstate(divide="ignore"):
        return np.asarray(ELO * np.log(bounds / (1 - bounds)))
