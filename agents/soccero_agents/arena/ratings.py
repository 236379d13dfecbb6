"""Bradley-Terry ratings on the Elo scale, with intervals, and the sequential test.

A draw counts as half a win for each side. The unit of chance is a seed: its two games in every
pairing share their dice, so they are resampled together, by the Bayesian bootstrap. Each pairing
also gets half a win a side (Jeffreys' prior), which keeps a perfect record finite and uncertain.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from soccero_gym.compiling import Array

ELO = 400 / math.log(10)
PRIOR = 0.5
RESAMPLES = 1000
ERROR_RATE = 0.05

# For each pairing (a, b), the points from 0 to 2 that `a` took from each seed's two games. Without the luck they
# can fall outside that range, so totals are kept from going below 0.
Points = Mapping[tuple[int, int], Array]


def seed_points(results: Sequence[int]) -> Array:
    """A pairing's points by seed, from its games' results of +1, 0 or -1."""
    return (np.reshape(results, (-1, 2)) + 1).sum(axis=1) / 2


def win_matrix(points: Points, entrants: int) -> Array:
    """The points that each row's entrant took from each column's, with the prior."""
    wins = np.zeros((entrants, entrants))
    for (a, b), taken in points.items():
        wins[a, b] = max(taken.sum(), 0) + PRIOR
        wins[b, a] = max((2 - taken).sum(), 0) + PRIOR
    return wins


def resampled_win_matrices(points: Points, entrants: int, resamples: int = RESAMPLES) -> Iterator[Array]:
    rng = np.random.default_rng(0)
    seeds = max(map(len, points.values()))
    taken, played = np.zeros((2, len(points), seeds))
    for row, each in enumerate(points.values()):
        taken[row, : len(each)] = each
        played[row, : len(each)] = 2
    a, b = np.array(list(points)).T
    for _ in range(resamples):
        weights = rng.exponential(size=seeds)
        wins = np.zeros((entrants, entrants))
        priors = np.maximum(rng.gamma(PRIOR, size=(2, len(points))), 1e-6)
        wins[a, b] = np.maximum(taken @ weights, 0) + priors[0]
        wins[b, a] = np.maximum((played - taken) @ weights, 0) + priors[1]
        yield wins


def fit(wins: Array, start: Array | None = None) -> Array:
    """Ratings with mean zero."""
    if len(wins) == 2:  # the closed form, which spares a match the import of SciPy
        return ELO * math.log(wins[0, 1] / wins[1, 0]) * np.array([0.5, -0.5])
    import choix

    first = None if start is None else start / ELO
    return ELO * np.asarray(choix.ilsr_pairwise_dense(wins, initial_params=first, max_iter=10_000, tol=1e-4))


def interval(estimate: float, samples: Array) -> dict[str, float]:
    low, high = np.quantile(samples, [ERROR_RATE / 2, 1 - ERROR_RATE / 2]).tolist()
    return {"estimate": float(estimate), "low": min(low, float(estimate)), "high": max(high, float(estimate))}


def mean_interval(values: Array, bound: float) -> dict[str, float]:
    """Student's, for a mean that lies within `bound` of 0. One value says no more than that."""
    from scipy.special import stdtrit

    mean = float(values.mean())
    margin = math.inf
    if len(values) > 1:
        margin = stdtrit(len(values) - 1, 1 - ERROR_RATE / 2) * values.std(ddof=1) / math.sqrt(len(values))
    low, estimate, high = np.clip([mean - margin, mean, mean + margin], -bound, bound).tolist()
    return {"estimate": estimate, "low": low, "high": high}


def rate(points: Points, entrants: int, anchor: int | None, resamples: int = RESAMPLES) -> tuple[Array, Array, Array]:
    """The ratings, their resamples, and the resampled win matrices. The anchor, or else the mean, is at 1000."""
    ratings = fit(win_matrix(points, entrants))
    matrices = np.array(list(resampled_win_matrices(points, entrants, resamples)))
    table = np.array([ratings, *(fit(wins, ratings) for wins in matrices)])
    table += 1000 - (0 if anchor is None else table[:, [anchor]])
    return table[0], table[1:], matrices


_STAKES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])


def evidence(taken: Array) -> float:
    """The log of what gamblers who back either side, at a range of stakes, have on average multiplied their money by.

    Between equals this is a fair game, so by Ville's inequality it reaches 1 / ERROR_RATE with a
    chance of at most ERROR_RATE, however often one looks.
    """
    values, counts = np.unique(taken, return_counts=True)
    wealth = np.log1p(np.outer(np.concatenate([_STAKES, -_STAKES]), values - 1)) @ counts
    return float(np.logaddexp.reduce(wealth) - math.log(len(wealth)))


def tells_apart(taken: Array) -> bool:
    return evidence(taken) >= -math.log(ERROR_RATE)


_FEWEST_SEEDS = 50
_TIGHTEST_AT = 250  # seeds
_LEAST_DEVIATION = 0.01  # so that rounding cannot part two copies of one manager


def tells_apart_unbounded(taken: Array) -> bool:
    """The same for points without the luck, on which one cannot bet because they have no bounds.

    This is Robbins's normal-mixture boundary with the variance estimated, so its error rate holds
    only as the seeds grow many, and it says nothing before `_FEWEST_SEEDS`.
    """
    if len(taken) < _FEWEST_SEEDS:
        return False
    doubt = -2 * math.log(ERROR_RATE)
    mixing = _TIGHTEST_AT / (doubt + math.log1p(doubt))
    spread = len(taken) + mixing
    boundary = math.sqrt(spread * (doubt + math.log(spread / mixing)))
    return bool(abs((taken - 1).sum()) >= boundary * max(taken.std(ddof=1), _LEAST_DEVIATION))
