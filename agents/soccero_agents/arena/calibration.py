"""Measuring the rungs' ratings: a chain of matches between neighbours, outwards from `medium-v0`."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from soccero_agents.arena.events import match
from soccero_agents.arena.scale import can_play, measurements, nearest_rule_set
from soccero_gym import Rules

SEED = 2  # not the evaluation's


def measure(
    rules: Rules, workers: int | None = None, progress: Callable[[int, int], None] | None = None
) -> Iterator[dict[str, Any]]:
    """Plays the matches that the frozen scale lists, and yields its rows afresh. `margin` is half a 95% interval."""
    anchor, *links = measurements()[nearest_rule_set(rules)]
    found = {anchor["rung"]: anchor}
    yield anchor
    for link in (each for each in links if can_play(each["rung"], rules)):
        neighbour = found[link["against"]]
        results = match(
            link["rung"],
            link["against"],
            rules,
            link["games"],
            SEED,
            luck=link["luck"],
            workers=workers,
            progress=progress,
        )
        (pairing,) = results["pairings"]
        figures = pairing["adjusted"] if link["luck"] else pairing
        lead = figures["elo_difference"]
        found[link["rung"]] = link | {
            "points": round(figures["points"]["estimate"], 4),
            "rating": neighbour["rating"] + round(lead["estimate"]),
            "margin": round(math.hypot(neighbour["margin"], (lead["high"] - lead["low"]) / 2), 1),
        }
        yield found[link["rung"]]
