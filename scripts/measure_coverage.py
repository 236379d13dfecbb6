"""How often each kind of 95% interval holds a known truth. docs/results.md has the figures.

The games are simulated, with draws and with dice that the managers share, and go through the code that real games
do. The figures without the luck draw their games from real matches, whose own mean is then the truth.
"""

import argparse
import functools
import itertools
import math
import sys
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from soccero_agents.arena import ratings
from soccero_agents.arena.evaluation import LADDER, climb, spend
from soccero_agents.arena.records import Interval
from soccero_agents.arena.scale import Taken, few_scores_of, scale_for, scores_of
from soccero_agents.arena.tables import markdown
from soccero_agents.arena.tournaments import Tournament, make_schedule
from soccero_agents.benchmark.comparing import Method, difference, probability
from soccero_agents.benchmark.held_out import mean_share
from soccero_agents.luck import without_luck
from soccero_gym import Rules
from soccero_gym.compiling import Array

SCALE = scale_for(Rules.basic())
SHARED = 0.3  # of the variance of a game's luck, which is the same for whoever plays it
RESAMPLES = 400  # where the real number would be slow

Rng = np.random.Generator
Trial = Callable[[Rng], list[tuple[Interval, float]]]  # some intervals, each with its truth


def points_at(rng: Rng, share: float | Array, dice: Array) -> Array:
    """By seed, for a side that takes this share. Equals draw a fifth of their games."""
    luck = ndtr(SHARED**0.5 * dice + (1 - SHARED) ** 0.5 * rng.normal(size=np.broadcast(share, dice).shape))
    half_draws = 0.4 * share * (1 - share)
    points = (luck < share - half_draws) / 2 + (luck < share + half_draws) / 2
    return np.asarray(points.reshape(*points.shape[:-1], -1, 2).sum(axis=-1))


def elo_of(share: float) -> float:
    return ratings.ELO * math.log(share / (1 - share))


def pairing(rng: Rng, games: int, least: float, most: float) -> list[tuple[Interval, float]]:
    """Its Elo difference, whose interval holds the truth exactly when that of its share of the points does."""
    truth = rng.uniform(least, most)
    share = ratings.share_of([points_at(rng, truth, rng.normal(size=games))])
    return [(ratings.elo_difference(share, games), elo_of(truth))]


def all_opponents(rng: Rng, games: int) -> list[tuple[Interval, float]]:
    truths = ratings.expected_share(rng.uniform(-300, 1800) - np.array([SCALE.ratings[each] for each in LADDER]))
    return [(ratings.share_of(list(points_at(rng, truths[:, None], rng.normal(size=games)))), truths.mean())]


def stopped(rng: Rng) -> list[tuple[Interval, float]]:
    truth = rng.uniform(0.5, 0.62)
    points = points_at(rng, truth, rng.normal(size=2000))
    seeds = next((seeds for seeds in range(50, 1000, 50) if ratings.tells_apart(points[:seeds])), 1000)
    return [(ratings.share_of([points[:seeds]], ratings.STOPPED_ERROR_RATE), truth)]


def round_robin(rng: Rng, games: int, spread: float) -> list[tuple[Interval, float]]:
    truths, dice = [1000, *rng.normal(1000, spread, 3)], rng.normal(size=games)
    pairs = itertools.combinations(range(4), 2)
    points = {(a, b): points_at(rng, ratings.expected_share(truths[a] - truths[b]), dice) for a, b in pairs}
    return list(zip(ratings.rate(points, 4, 0, resamples=RESAMPLES // 2), truths, strict=True))[1:]


def successes(rng: Rng, count: int) -> list[tuple[Interval, float]]:
    truth = rng.uniform()
    return [(ratings.share_interval(rng.random(count) < truth), truth)]


def goals(rng: Rng, games: int, rate: float) -> list[tuple[Interval, float]]:
    leads = rng.poisson(rate, games) - rng.poisson(rate / 4, games)
    return [(ratings.goals_interval(leads.reshape(-1, 2).mean(axis=1)), 0.75 * rate)]


@functools.cache
def real_games(a: str, b: str, count: int) -> tuple[Array, Array, Array]:
    """Their results, goal differences and luck, which is centred so that it has a mean of 0 here too."""
    with Tournament(make_schedule("match", [a, b], "five_a_side", count, 0, {"luck": True}), {"workers": 1}) as played:
        played.play({(0, 1): count})
    series = played.sheet.series[0, 1]
    return np.array(series.results), np.array(series.goals) @ [1, -1], series.luck - np.mean(series.luck, axis=0)


def luckless(rng: Rng, games: int, b: str, figure: str, pool: int = 600) -> list[tuple[Interval, float]]:
    """For `medium` against b."""
    results, leads, luck = real_games("medium-v0", b, pool)
    rows = (2 * rng.integers(pool // 2, size=(games // 2, 1)) + np.arange(2)).ravel()
    points, gains = (each.reshape(-1, 2) for each in without_luck(results[rows], leads[rows], luck[rows]))
    if figure == "goals":
        return [(ratings.goals_interval(gains.mean(axis=1)), leads.mean())]
    return [(ratings.share_of([points.sum(axis=1)]), (results.mean() + 1) / 2)]


class Agents:
    """Of known ratings, who follow Elo's curve against the rungs."""

    def __init__(self, rng: Rng, truths: Sequence[float] | Array, most_games: int, dice: Array | None = None) -> None:
        shares = ratings.expected_share(np.subtract.outer(truths, list(SCALE.ratings.values())))
        self.points = points_at(rng, shares[..., None], rng.normal(size=most_games) if dice is None else dice)
        self.games: dict[tuple[int, str], int] = {}

    def play(self, wanted: Mapping[tuple[int, str], int]) -> list[Taken]:
        self.games |= wanted
        return [
            {
                rung: own[: count // 2]
                for rung, own in zip(SCALE.ratings, rows, strict=True)
                if (count := self.games.get((agent, rung)))
            }
            for agent, rows in enumerate(self.points)
        ]

    def table(self, games: int) -> list[Taken]:
        return self.play(dict.fromkeys(itertools.product(range(len(self.points)), LADDER), games))

    def climbed(self, games: int) -> list[Taken]:
        self.table(games)
        climb(games, SCALE, self.play)
        return self.play({})


def score(rng: Rng, games: int, least: float = -315, most: float = 1574) -> list[tuple[Interval, float]]:
    truth = rng.uniform(least, most)
    return [(scores_of(SCALE, Agents(rng, [truth], 4 * games).climbed(games), RESAMPLES)[0], truth)]


def budget(rng: Rng, games: int, count: int = 1) -> list[tuple[Interval, float]]:
    """With the luck left in, which can only widen it."""
    truth = rng.uniform(-500, 1700)
    agents = Agents(rng, rng.normal(truth, 50 * (count > 1), count), games)
    spend(games, SCALE, agents.play)
    return [(few_scores_of(SCALE, agents.play({}))[0], truth)]


def method(rng: Rng, count: int, mean: float, spread: float, dice: Array) -> Method:
    """Near `medium`, the table's games are enough for a score."""
    found, own = scores_of(
        SCALE, Agents(rng, rng.normal(mean, spread, count), len(dice), dice).table(len(dice)), RESAMPLES
    )
    seeds = {str(number): each.estimate for number, each in enumerate(own)}
    return Method(name="", score=found, seeds=seeds, games=0, warnings=[])


def seeds(rng: Rng, count: int, spread: float, games: int) -> list[tuple[Interval, float]]:
    return [(method(rng, count, 1100, spread, rng.normal(size=games)).score, 1100)]


def two_methods(rng: Rng, counts: tuple[int, int], spreads: tuple[float, float]) -> list[tuple[Interval, float]]:
    dice = rng.normal(size=200)
    a, b = (method(rng, *each, dice) for each in zip(counts, (1100, 1050), spreads, strict=True))
    return [(difference(a, b), 50)]


def run_ahead(rng: Rng, count: int, ratio: float) -> list[tuple[Interval, float]]:
    lead = rng.uniform(0, 2.5) * math.hypot(1, ratio)
    found = probability(rng.normal(lead, 1, count).tolist(), rng.normal(0, ratio, count).tolist())
    return [(found, float(ndtr(lead / math.hypot(1, ratio))))]


def held_out(rng: Rng, count: int, games: int, variants: int = 16) -> list[tuple[Interval, float]]:
    shares = rng.uniform(0.06, 0.8) + rng.uniform(-0.04, 0.15, (1, variants, 2, 1))
    spread = 0.05 * (count > 1)
    own = shares * rng.uniform(1 - spread, 1 + spread, (count, 1, 1, 1))
    points = points_at(rng, own, rng.normal(size=(variants, 1, games))).mean(axis=2)
    return [(mean_share(points), shares.mean())]


def chain(rng: Rng, games: int) -> list[tuple[Interval, float]]:
    """A rung three matches from the anchor, by the margins of `soccero scale`. Other pairs share no luck."""
    truths, dice = rng.uniform(0.15, 0.4, (3, 1)), rng.normal(size=(3, games))
    leads = [ratings.elo_difference(ratings.share_of([each]), games) for each in points_at(rng, truths, dice)]
    rating, margin = sum(each.estimate for each in leads), math.hypot(*(each.margin for each in leads))
    return [(Interval.of(rating, rating - margin, rating + margin), sum(map(elo_of, truths[:, 0])))]


def finalists(rng: Rng, trials: int) -> list[tuple[Interval, float]]:
    """The best of five offences that gain nothing."""
    gains = rng.poisson(0.3, (5, trials)) - rng.poisson(0.3, (5, trials))
    found = [ratings.goals_interval(each, ratings.ERROR_RATE / 5) for each in gains]
    return [(max(found, key=lambda each: each.estimate), 0)]


def cases() -> dict[str, dict[str, Trial]]:
    """By figure, a trial for each of some conditions."""

    def over(
        function: Callable[..., list[tuple[Interval, float]]], sizes: Sequence[int], *more: object
    ) -> dict[str, Trial]:
        return {str(size): functools.partial(lambda size, rng: function(rng, size, *more), size) for size in sizes}

    few = (10, 20, 100)
    return {
        "Points and Elo difference, at 50% to 70%, by games": over(pairing, few, 0.5, 0.7),
        "The same at 70% to 90%": over(pairing, few, 0.7, 0.9),
        "The same at 90% to 99.5%": over(pairing, few, 0.9, 0.995),
        "Points against five rungs, by games against each": over(all_opponents, few),
        "Points without the luck, `medium` against `easy`": over(luckless, few, "easy-v0", "points"),
        "The same against `novice`, at 96%": over(luckless, few, "novice-v0", "points"),
        "Goal difference without the luck, against `novice`": over(luckless, few, "novice-v0", "goals"),
        "Goal difference, at 2.5 goals a match": over(goals, few, 2.0),
        "The same at 0.25": over(goals, few, 0.2),
        "Points where `--until` stopped, by its cap": {"2000": stopped},
        "Ratings of four, 50 apart, by games a pair": over(round_robin, few, 50),
        "The same, 400 apart": over(round_robin, few, 400),
        "The score, by `--games`": over(score, (10, 20, 400)),
        "The same below the bottom rung": over(score, (10, 20, 400), -900, -315),
        "The score, by `--budget`": over(budget, (10, 30, 100)),
        "The same for three seeds": over(budget, (10, 30), 3),
        "A method's score, by seeds, which are all alike": over(seeds, (2, 3, 10), 0, 20),
        "The same with a deviation of 60": over(seeds, (2, 3, 10), 60, 200),
        "Two methods' difference, by seeds, at deviations of 60": {
            f"{a}+{b}": functools.partial(two_methods, counts=(a, b), spreads=(60, 60))
            for a, b in ((2, 2), (3, 3), (5, 5))
        },
        "The same at 90 and 10": {
            f"{a}+{b}": functools.partial(two_methods, counts=(a, b), spreads=(90, 10))
            for a, b in ((2, 5), (3, 3), (3, 8))
        },
        "The chance that a run is ahead, by seeds": over(run_ahead, (2, 3, 10), 1),
        "The same at deviations of 4 to 1": over(run_ahead, (2, 3, 10), 4),
        "The held-out figure, by seeds, at 2 games": over(held_out, (1, 3), 2),
        "The same at 20 games": over(held_out, (1, 3, 5), 20),
        "One variant's row, at 20 games": over(held_out, (1, 3, 5), 20, 1),
        "Home's points, or any share of successes, by games": over(successes, few),
        "A rung's margin, by games a match": over(chain, (100, 1000)),
        "The best of five offences, by trials": over(finalists, (60, 1920)),
    }


def coverage(trial: Trial, intervals: int, seed: int = 0) -> float:
    found = itertools.chain.from_iterable(map(trial, itertools.repeat(np.random.default_rng(seed))))
    return float(np.mean([each.holds(truth) for each, truth in itertools.islice(found, intervals)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--only", default="", help="the rows from the first whose name has this, up to the next figure")
    arguments = parser.parse_args()
    rows, is_wanted = [], False
    for seed, (name, trials) in enumerate(cases().items()):
        is_wanted = arguments.only in name or (is_wanted and name.startswith("The same"))
        if is_wanted:
            cells = [f"{size}: {coverage(trial, arguments.trials, seed):.1%}" for size, trial in trials.items()]
            print(name, *cells, file=sys.stderr)
            rows.append([name, *cells, *[""] * (3 - len(cells))])
    print(markdown(["interval", "holds the truth", "", ""], rows))


if __name__ == "__main__":
    main()
