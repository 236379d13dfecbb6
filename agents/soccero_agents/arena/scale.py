"""The fixed Elo scale: each rung's frozen rating, and where an agent's results place it among them."""

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_gym import Board, Rules
from soccero_gym.compiling import Array

VERSION = "v0"  # a change to a rating or to `place` makes a new version


class Scale(NamedTuple):
    name: str
    ratings: dict[str, int]  # by rung, from the weakest up
    is_comparable: bool  # whether the rules are those that it was measured under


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


def scale_for(rules: Rules) -> Scale:
    """Rules of one's own borrow the ratings of the nearest rule set, for those rungs that can play them."""
    rule_set = nearest_rule_set(rules)
    rungs = sorted(measurements()[rule_set], key=lambda each: each["rating"])
    ratings = {each["rung"]: each["rating"] for each in rungs if can_play(each["rung"], rules)}
    return Scale(f"{rule_set}-{VERSION}", ratings, rules == Rules.load(rule_set))


def place(ratings: Array, leads: Array) -> Array:
    """The rating at which an agent would play level, from its lead in Elo over each rung. Rungs are the last axis.

    Between two rungs its lead is taken to change evenly, and beyond the ends point for point. If it
    crosses zero more than once, the stretches on which the agent is ahead are added up.
    """
    ahead = np.maximum(leads, 0)
    spans = np.abs(leads[..., :-1]) + np.abs(leads[..., 1:])
    shares = np.divide(ahead[..., :-1] + ahead[..., 1:], spans, out=np.full(spans.shape, 0.5), where=spans > 0)
    return np.asarray(ratings[0] + np.minimum(leads[..., 0], 0) + shares @ np.diff(ratings) + ahead[..., -1])


def nearness(ratings: Array, scores: Array) -> Array:
    """How much each rung counts towards scores like these. The shares sum to 1."""
    return np.array([np.interp(scores, ratings, only).mean() for only in np.eye(len(ratings))])
