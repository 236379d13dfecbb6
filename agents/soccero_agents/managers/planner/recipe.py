"""How the rows of the judge's table are mixed from learnt parts. Frozen with the saved format.

Rows that share a part learn from each other's positions. A fact has a part for all modes, one for each side to
move, and one for each mode. A square has those of the grid knots around it, and a small one of its own.
"""

import functools
from typing import NamedTuple

import numpy as np

from soccero_agents.managers.planner.layout import FACTS, MODES, PLANES, PLAYERS, SPAN
from soccero_gym.compiling import Array

KNOT_GAP = 3  # squares
OWN_GAIN = 0.3
PLAYER_GAIN = 0.3  # a bag has many players
FACT_SPREAD, KNOT_SPREAD = 0.04, 0.02


class Recipe(NamedTuple):
    """A bag of parts for each row of the table, from the first fact on."""

    starts: Array
    rows: Array
    weights: Array
    spreads: Array  # by part: of its random values before training


def _knots_along(size: int) -> tuple[Array, Array, int]:
    """For each place, the two knots beside it and their weights; and the number of knots."""
    gaps = -(-(size - 1) // KNOT_GAP)
    places = np.arange(size) * gaps / (size - 1)
    knots = np.minimum(places.astype(int), gaps - 1)[:, None] + np.arange(2)
    return knots, 1 - abs(places[:, None] - knots), gaps + 1


def _plane(width: int, height: int, gain: float) -> tuple[Array, Array, Array]:
    (columns, column_weights, across), (rows, row_weights, down) = _knots_along(width), _knots_along(height)
    knots = (rows[:, None, :, None] * across + columns[:, None]).reshape(-1, 4)
    weights = (row_weights[:, None, :, None] * column_weights[:, None]).reshape(-1, 4)
    return (
        np.column_stack([knots, across * down + np.arange(len(knots))]),
        gain * np.column_stack([weights, np.full(len(knots), OWN_GAIN)]),
        np.repeat([KNOT_SPREAD, 0], [across * down, len(knots)]),
    )


def _facts() -> tuple[Array, Array, Array]:
    modes, facts = np.divmod(np.arange(MODES * FACTS), FACTS)
    parts = np.column_stack([0 * modes, 1 + modes % 2, 3 + modes]) * FACTS + facts[:, None]
    return parts, np.ones(parts.shape), np.repeat([FACT_SPREAD, FACT_SPREAD / 2, 0], np.array([1, 2, MODES]) * FACTS)


@functools.lru_cache(maxsize=8)
def recipe_for(width: int, height: int) -> Recipe:
    gains = [PLAYER_GAIN if plane in (PLAYERS, PLAYERS + 1) else 1.0 for plane in range(PLANES)]
    blocks = [_facts(), *[_plane(SPAN, SPAN, PLAYER_GAIN)] * 2, *(_plane(width, height, gain) for gain in gains)]
    firsts = np.cumsum([0, *(len(spreads) for _, _, spreads in blocks[:-1])])
    return Recipe(
        np.cumsum(np.concatenate([[0], *([parts.shape[1]] * len(parts) for parts, _, _ in blocks)]), dtype=np.int32),
        np.concatenate([first + block[0].ravel() for first, block in zip(firsts, blocks, strict=True)], dtype=np.int32),
        np.concatenate([weights.ravel() for _, weights, _ in blocks], dtype=np.float32),
        np.concatenate([spreads for _, _, spreads in blocks], dtype=np.float32),
    )
