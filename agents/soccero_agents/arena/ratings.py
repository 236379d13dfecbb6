"""Shares of the points and Bradley-Terry ratings, with their 95% intervals, and the sequential test.

A draw counts as half a win for each side. The unit of chance is a seed: its two games in every pairing share their
dice, so they are resampled together, by the Bayesian bootstrap. A bootstrap knows nothing of results that it has not
seen, so each resample also gets an imagined result, which either side wins outright. For plain wins and losses
that is the mid-p interval. scripts/measure_coverage.py tries every interval on a known truth.
"""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from soccero_agents.arena.records import NO_LIMIT, Interval
from soccero_gym.compiling import Array

__all__ = ["elo_difference", "expected_share", "mean_interval", "seed_points", "share_interval"]

ELO = 400 / math.log(10)
PRIOR = 0.5  # of a win for each side, which keeps the estimate from a perfect record finite
TRACE = 1e-6  # of a win, which does the same for a resample
OPEN_BEYOND = 1500  # Elo from the estimate: no game holds an interval's end that far out
SURPRISE = 0.25  # of the points: a few seeds can easily agree more closely than they should
RESAMPLES = 4000
ERROR_RATE = 0.05
STOPPED_ERROR_RATE = 0.01  # what it takes to hold the truth 95 times in 100 where a sequential test chose the end
_MOST_WEIGHTS = 2_000_000  # in memory at once

# For each pairing (a, b), the points from 0 to 2 that `a` took from each seed's two games. Without the luck they
# can fall outside that range, so totals are kept from going below 0.
Points = Mapping[tuple[int, int], Array]


def seed_points(results: Sequence[int] | Array) -> Array:
    """A pairing's points by seed, from its games' results of +1, 0 or -1."""
    return (np.reshape(results, (-1, 2)) + 1).sum(axis=1) / 2


def expected_share(lead: float | Array) -> Array:
    """Of the points, for a lead in Elo."""
    return np.asarray((1 + np.tanh(lead / ELO / 2)) / 2)


def resampled(points: Sequence[Array], resamples: int = RESAMPLES) -> tuple[Array, Array]:
    """The points won and lost, each of shape (resamples, pairings). A seed has one weight in all the pairings."""
    table = np.zeros((max(map(len, points)), 2, len(points)))
    for column, taken in enumerate(points):
        table[: len(taken), :, column] = np.column_stack([taken, 2 - taken])
    kinds, counts = np.unique(table.reshape(len(table), -1), axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    parts = np.array_split(np.arange(resamples), 1 + resamples * len(kinds) // _MOST_WEIGHTS)
    totals = np.concatenate([rng.standard_gamma(counts, (len(part), len(kinds))) @ kinds for part in parts])
    return totals[:, : len(points)], totals[:, len(points) :]


@functools.lru_cache(8)
def imagined(resamples: int, pairings: int = 1) -> tuple[Array, Array]:
    """The points won and lost in one more seed, each of shape (resamples, pairings)."""
    rng = np.random.default_rng(1)
    weights = 2 * rng.exponential(size=(resamples, pairings))
    is_won = rng.permuted(np.tile(np.arange(resamples)[:, None] % 2, pairings), axis=0)
    return weights * is_won, weights * (1 - is_won)


def interval(estimate: float, samples: Array, error_rate: float = ERROR_RATE) -> Interval:
    return Interval.of(estimate, *np.quantile(samples, [error_rate / 2, 1 - error_rate / 2]))


def opened(found: Interval) -> Interval:
    """An interval in Elo, without the ends that no game has set."""
    low = found.low if found.estimate - found.low < OPEN_BEYOND else -NO_LIMIT
    return Interval.of(found.estimate, low, found.high if found.high - found.estimate < OPEN_BEYOND else NO_LIMIT)


def share_of(points: Sequence[Array], error_rate: float = ERROR_RATE, imagined_seeds: float = 0.5) -> Interval:
    """One manager's share of the points over these pairings.

    Each end is the further of two. The resamples allow for a lopsided share, and Student's interval for few seeds.
    """
    won, lost = (each.sum(axis=1) for each in resampled(points))
    more, less = (each[:, 0] * len(points) * imagined_seeds for each in imagined(RESAMPLES))
    share = np.concatenate(points).mean() / 2
    surprises = np.zeros(max(map(len, points)))
    for taken in points:
        surprises[: len(taken)] += taken / 2 - share
    margin = mean_interval(surprises * len(surprises) / sum(map(len, points)), SURPRISE, error_rate).high
    found = interval(share, (won + more) / (won + lost + more + less), error_rate)
    low, high = share - margin, share + margin
    if 0 < share < 1 and margin < NO_LIMIT and all(0 <= taken.min() <= taken.max() <= 2 for taken in points):
        odds = math.exp(min(margin / (share * (1 - share)), 100))  # a side that has taken points has some to expect
        low, high = max(low, share / (share + (1 - share) * odds)), min(high, share / (share + (1 - share) / odds))
    return Interval.of(*np.clip([share, min(found.low, low), max(found.high, high)], 0, 1))


def share_interval(values: Sequence[float] | Array) -> Interval:
    """The mean of independent values from 0 to 1, such as successes, with its 95% interval."""
    return share_of([2 * np.asarray(values, float)], imagined_seeds=1)


def elo_difference(share: Interval, games: int) -> Interval:
    """The same on Elo's curve. A perfect record counts as half a draw short, and leaves one end open."""
    least = PRIOR / (games + 1)
    shares = np.array([np.clip(share.estimate, least, 1 - least), share.low, share.high])
    with np.errstate(divide="ignore"):
        return opened(Interval.of(*ELO * np.log(shares / (1 - shares))))


def student(freedom: float, error_rate: float = ERROR_RATE) -> float:
    """The standard errors in half an interval."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - error_rate / 2)) if freedom > 0 else math.inf


def mean_interval(values: Sequence[float] | Array, surprise: float = 0.0, error_rate: float = ERROR_RATE) -> Interval:
    """Student's interval for the mean of independent values. One value leaves both ends open.

    Args:
        values: The sample.
        surprise: An imagined deviation, for values such as goals of which a few can easily be all the same.
        error_rate: How often it may miss.
    """
    mean = float(np.mean(values))
    squares = float(np.square(np.subtract(values, mean)).sum()) + surprise**2
    freedom = len(values) - 1
    margin = student(freedom, error_rate) * math.sqrt(squares / freedom / len(values)) if freedom else math.inf
    return Interval.of(mean, mean - margin, mean + margin)


def goals_interval(goals: Array, error_rate: float = ERROR_RATE) -> Interval:
    """For a mean number of goals, or a difference of them."""
    return mean_interval(goals, 1.0, error_rate)


def over_seeds(estimates: Sequence[float] | Array, over_games: Interval, samples: Array | None = None) -> Interval:
    """The mean figure of a method's training seeds, with an interval for all the seeds that could have been trained.

    Student's interval over the seeds covers their spread and each one's own luck. The luck that they share, from
    meeting the same dice, does not show in their spread, and is added to it.

    Args:
        estimates: Each seed's figure.
        over_games: Their mean, with the interval that the dice alone give it.
        samples: A row for each seed, which vary together as their luck does. Without them all of it counts as shared.
    """
    if len(estimates) == 1:
        return over_games
    shared = 1.0
    if samples is not None and samples.shape[1] > 1 and (covariance := np.cov(samples)).mean() > 0:
        shared = max(0.0, covariance[np.triu_indices(len(samples), 1)].mean() / covariance.mean())
    mean = over_games.estimate
    spread = mean_interval(np.subtract(estimates, np.mean(estimates))).high
    below, above = (
        math.inf if abs(end) >= NO_LIMIT else max(abs(end - mean), math.hypot(spread, shared**0.5 * (end - mean)))
        for end in (over_games.low, over_games.high)
    )
    return Interval.of(mean, mean - below, mean + above)


def win_matrix(points: Points, managers: int) -> Array:
    """The points that each row's manager took from each column's, with the prior."""
    wins = np.zeros((managers, managers))
    for (a, b), taken in points.items():
        wins[a, b] = max(taken.sum(), 0) + PRIOR
        wins[b, a] = max((2 - taken).sum(), 0) + PRIOR
    return wins


def fit(wins: Array, start: Array | None = None) -> Array:
    """Ratings with mean zero."""
    if len(wins) == 2:  # the closed form, which spares a match the import of SciPy
        return ELO * math.log(wins[0, 1] / wins[1, 0]) * np.array([0.5, -0.5])
    import choix

    first = None if start is None else start / ELO
    return ELO * np.asarray(choix.ilsr_pairwise_dense(wins, initial_params=first, max_iter=10_000, tol=1e-3))


def rate(
    points: Points, managers: int, anchor: int | None, error_rate: float = ERROR_RATE, resamples: int = 1000
) -> list[Interval]:
    """The ratings of a round robin. The anchor, or else the mean, is at 1000."""
    if managers == 2:
        (taken,) = points.values()
        lead = elo_difference(share_of([taken], error_rate), 2 * len(taken))
        return [_moved(lead, part) for part in {0: (0, -1), 1: (1, 0), None: (0.5, -0.5)}[anchor]]
    ratings = fit(win_matrix(points, managers))
    a, b = np.array(list(points)).T
    won, lost = resampled(list(points.values()), resamples)
    ranking = np.argsort(ratings)  # a seed is imagined between neighbours only, since more would draw all together
    more, less = imagined(resamples, managers - 1)
    table = [ratings]
    for row in range(resamples):
        wins = np.zeros((managers, managers))
        wins[a, b], wins[b, a] = np.maximum([won[row], lost[row]], 0)
        wins[ranking[1:], ranking[:-1]] += more[row] + TRACE
        wins[ranking[:-1], ranking[1:]] += less[row] + TRACE
        table.append(fit(wins, ratings))
    columns = 1000 + (np.transpose(table) - (0 if anchor is None else np.transpose(table)[anchor]))
    seeds = min(map(len, points.values()))
    stretch = student(seeds - 1, error_rate) / student(math.inf, error_rate)  # a bootstrap of few seeds is too narrow
    stretch = min(stretch * math.sqrt((seeds + 1) / max(1, seeds - 1)), NO_LIMIT)
    found = (interval(each[0], each[0] + stretch * (each[1:] - each[0]), error_rate) for each in columns)
    return [opened(each) for each in found]


def _moved(lead: Interval, part: float) -> Interval:
    """The rating that lies this part of a lead above 1000."""
    ends = [end * math.inf if abs(end) >= NO_LIMIT else end for end in (lead.low, lead.high)]
    return Interval.of(1000 + part * lead.estimate, *sorted(1000 + (part and part * end) for end in ends))


_STAKES = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])


def tells_apart(taken: Array) -> bool:
    """Whether gamblers who back either side, at a range of stakes, have on average won 1 / ERROR_RATE times over.

    Between equals this is a fair game, so by Ville's inequality that has a chance of at most ERROR_RATE, however
    often one looks.
    """
    values, counts = np.unique(taken, return_counts=True)
    wealth = np.log1p(np.outer(np.concatenate([_STAKES, -_STAKES]), values - 1)) @ counts
    return bool(np.logaddexp.reduce(wealth) - math.log(len(wealth)) >= -math.log(ERROR_RATE))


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
