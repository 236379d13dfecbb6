"""The fixed Elo scale: each rung's frozen rating, and where an agent's results place it among them."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from soccero_agents.arena.ratings import (
    ELO,
    PRIOR,
    RESAMPLES,
    TRACE,
    elo_difference,
    expected_share,
    imagined,
    interval,
    opened,
    over_seeds,
    resampled,
    share_of,
)
from soccero_agents.arena.records import NO_LIMIT, Interval
from soccero_gym import Board, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import one_of
from soccero_gym.files import AnyPath, Model, check_format, read_json, reading, user_path

__all__ = ["Scale", "scale_for"]

VERSION = "v0"  # a change to a rating or to `place` makes a new version
FORMAT = "soccero-scale"  # of a file with the rungs' ratings under rules of one's own
TOLERANCE = 0.05  # of the points: no real manager follows Elo's curve exactly
MISFIT_ERROR_RATE = 0.01  # the chance that the dice alone make a share look so far off

# By rung, from the weakest up: the points from 0 to 2 that one agent took from each seed's two games.
Taken = Mapping[str, Array]


class Scale(NamedTuple):
    """The rungs' ratings, from the weakest up. Unless `is_measured`, they are borrowed from the nearest rule set."""

    name: str
    ratings: dict[str, int]
    is_measured: bool


class _Measured(Model):
    rung: str
    rating: Annotated[int, Field(strict=True, ge=-10_000, le=10_000)]
    margin: float
    against: str | None = None
    games: int | None = None
    luck: bool | None = None
    points: float | None = None


class _ScaleFile(Model):
    format: str
    version: int
    rules: dict[str, Any]
    rungs: Annotated[list[_Measured], Field(min_length=2)]


@functools.cache
def measurements() -> dict[str, list[dict[str, Any]]]:
    """By shipped rule set: each rung's rating, and the match that it came from."""
    data = json.loads(Path(__file__).with_name(f"scale-{VERSION}.json").read_bytes())
    return dict(data["rule_sets"])


def nearest_rule_set(rules: Rules) -> str:
    small = Rules.load("five_a_side")
    return rules.changes()[0] if small.board.differences(rules.board) else "five_a_side"


def can_play(rung: str, rules: Rules) -> bool:
    return not (rung.startswith("champion") and Board().differences(rules.board))


def scale_for(rules: Rules, file: AnyPath | None = None) -> Scale:
    """The frozen scale of these rules, or the one that `soccero scale --measure --out FILE` measured for them."""
    rule_set = nearest_rule_set(rules)
    rungs = measurements()[rule_set] if file is None else _read_scale(user_path(file), rules)
    ratings = {each["rung"]: each["rating"] for each in sorted(rungs, key=lambda each: each["rating"])}
    ratings = {rung: rating for rung, rating in ratings.items() if can_play(rung, rules)}
    if file is None:
        return Scale(f"{rule_set}-{VERSION}", ratings, rules == Rules.load(rule_set))
    checksum = hashlib.sha256(json.dumps([rules.to_data(), ratings], sort_keys=True).encode()).hexdigest()
    return Scale(f"own-{checksum[:8]}", ratings, True)


def _read_scale(path: Path, rules: Rules) -> list[dict[str, Any]]:
    data = read_json(path)
    with reading(path):
        check_format(data, FORMAT, 1)
        stored = _ScaleFile.checked(data)
        if (own := Rules.from_data(stored.rules)) != rules:
            raise InputError(f"this scale was measured under other rules, {own}; give them with --rules {path}")
        wanted = [each["rung"] for each in measurements()[nearest_rule_set(rules)] if can_play(each["rung"], rules)]
        if missing := set(wanted) - {one_of("rung", each.rung, wanted) for each in stored.rungs}:
            raise InputError(f"rungs: {min(missing)} is missing")
    return [each.model_dump() for each in stored.rungs]


def place(ratings: Array, leads: Array) -> Array:
    """The rating at which an agent would play level, from its lead in Elo over each rung. Rungs are the last axis.

    Between two rungs its lead is taken to change evenly, and beyond the ends point for point. If it
    crosses zero more than once, the stretches on which the agent is ahead are added up.
    """
    ahead = np.maximum(leads, 0)
    spans = np.abs(leads[..., :-1]) + np.abs(leads[..., 1:])
    shares = np.divide(ahead[..., :-1] + ahead[..., 1:], spans, out=np.full(spans.shape, 0.5), where=spans > 0)
    return np.asarray(ratings[0] + np.minimum(leads[..., 0], 0) + shares @ np.diff(ratings) + ahead[..., -1])


def placed(scale: Scale, agents: Sequence[Taken], resamples: int = RESAMPLES) -> tuple[Array, Array]:
    """Each agent's score, and a row of resamples of it. They are resampled together, as all meet the same dice.

    The rungs on either side of a score get the imagined seed. Further ones get half a win a side, since a whole
    seed against each would outweigh their few games.
    """
    won, lost = resampled([points for taken in agents for points in taken.values()], resamples)
    unseen = np.array(imagined(resamples))
    rng = np.random.default_rng(2)
    scores, samples, first = [], [], 0
    for taken in agents:
        ratings = np.array([scale.ratings[rung] for rung in taken])
        totals = np.maximum([(points.sum(), (2 - points).sum()) for points in taken.values()], 0) + PRIOR
        scores.append(float(place(ratings, ELO * np.log(totals[:, 0] / totals[:, 1]))))
        above = int(np.searchsorted(ratings, scores[-1]))
        extra = rng.gamma(PRIOR, size=(2, resamples, len(taken)))
        extra[..., max(0, above - 1) : above + 1] = unseen
        own = slice(first, first := first + len(taken))
        ours, theirs = np.maximum([won[:, own], lost[:, own]], 0) + extra + TRACE
        samples.append(place(ratings, ELO * np.log(ours / theirs)))
    return np.array(scores), np.array(samples)


def scores_of(scale: Scale, agents: Sequence[Taken], resamples: int = RESAMPLES) -> tuple[Interval, list[Interval]]:
    """The mean score of a method's seeds, and each one's own."""
    scores, samples = placed(scale, agents, resamples)
    own = [opened(interval(score, row)) for score, row in zip(scores, samples, strict=True)]
    found = interval(scores.mean(), samples.mean(axis=0))
    low = found.low if min(each.low for each in own) > -NO_LIMIT else -NO_LIMIT
    high = found.high if max(each.high for each in own) < NO_LIMIT else NO_LIMIT
    return over_seeds(scores, Interval.of(found.estimate, low, high), samples), own


def performance(scale: Scale, taken: Taken) -> Interval:
    """A score from few games: the rating at which Elo's curve predicts the points that all of them gave."""
    opponents = np.concatenate([np.full(len(points), scale.ratings[rung]) for rung, points in taken.items()])
    points = np.concatenate(list(taken.values()))
    ratings = np.arange(opponents.min() - 3000, opponents.max() + 3001, 5.0)
    rungs, counts = np.unique(opponents, return_counts=True)
    predicted = expected_share(ratings[:, None] - rungs) @ counts / len(points)
    least = PRIOR / (2 * len(points) + 1)
    estimate = np.interp(np.clip(points.mean() / 2, least, 1 - least), predicted, ratings)
    expected = 2 * expected_share(estimate - opponents)
    share = share_of([points - expected + expected.mean()])  # as if every game had been against an average opponent
    low, high = np.interp([share.low, share.high], predicted, ratings, -np.inf, np.inf)
    return Interval.of(estimate, low, high)


def few_scores_of(scale: Scale, agents: Sequence[Taken]) -> tuple[Interval, list[Interval]]:
    """As `scores_of`, by `performance`."""
    own = [performance(scale, taken) for taken in agents]
    ends = np.array([(each.estimate, each.low, each.high) for each in own])
    ends = np.where(np.abs(ends) < NO_LIMIT, ends, np.copysign(np.inf, ends))
    return over_seeds(ends[:, 0], Interval.of(*ends.mean(axis=0))), own


def nearness(ratings: Array, scores: Array) -> Array:
    """How much each rung counts towards scores like these. The shares sum to 1."""
    return np.array([np.interp(scores, ratings, only).mean() for only in np.eye(len(ratings))])


def most_telling(scale: Scale, taken: Taken) -> str:
    """The rung against which the next game is likeliest to be even, after these results.

    It is never `staller`, which is close to `hard`, and drops more points to weaker sides than Elo's curve says.
    """
    names = [rung for rung in scale.ratings if rung != "staller-v0"]
    rungs = np.array([scale.ratings[rung] for rung in names])
    ratings = np.linspace(rungs[0] - 300, rungs[-1] + 300, 200)
    shares = np.clip(expected_share(ratings[:, None] - rungs), TRACE, 1 - TRACE)
    totals = np.array([[np.sum(taken.get(rung, 0)), 2 * len(taken.get(rung, ()))] for rung in names], float)
    won = np.clip(totals[:, 0], 0, totals[:, 1])
    likelihoods = np.log(shares) @ won + np.log1p(-shares) @ (totals[:, 1] - won)
    return names[int(np.argmax(np.exp(likelihoods - likelihoods.max()) @ (shares * (1 - shares))))]


def misfits(scale: Scale, taken: Taken, score: float) -> list[str]:
    """The rungs that contradict the agent's score, if no one rating agrees with its results against all of them."""
    allowed = {}
    for rung, points in taken.items():
        share = share_of([points], MISFIT_ERROR_RATE)
        loose = Interval.of(share.estimate, max(0, share.low - TOLERANCE), min(1, share.high + TOLERANCE))
        lead = elo_difference(loose, 2 * len(points))
        allowed[rung] = (scale.ratings[rung] + lead.low, scale.ratings[rung] + lead.high)
    lows, highs = np.transpose(list(allowed.values()))
    if lows.max() <= highs.min():
        return []
    return [rung for rung, (low, high) in allowed.items() if not low <= score <= high]
