"""How the rows of the first layer are mixed from learnt parts. Frozen with the saved format.

Rows that share a part learn from each other's positions. A fact has a part for all modes, one for each side to
move, and one for each mode. A square has those of the grid knots around it, and a small one of its own.
"""

import functools
from typing import NamedTuple

import numpy as np

from soccero_agents.managers.planner.features.layout import FACTS, MODES, PLANES, PLAYERS, SPAN
from soccero_gym.compiling import Array

KNOT_GAP = 3  # squares
OWN_GAIN = 0.3
PLAYER_GAIN = 0.3  # a position has many players
FACT_SPREAD = 0.04
KNOT_SPREAD = 0.02


class Recipe(NamedTuple):
    """Each row of the first layer as a weighted sum of parts."""

    starts: Array  # where each row's terms begin in the next two, and where the last ends
    rows: Array  # of the parts
    weights: Array
    spreads: Array  # by part: of its random values before training


class _Group(NamedTuple):
    """Some rows of the first layer, with parts of their own."""

    parts: Array  # by row and term
    weights: Array
    spreads: Array


def _knots_along(size: int) -> tuple[Array, Array, int]:
    """For each place, the two knots beside it and their weights; and the number of knots."""
    gaps = -(-(size - 1) // KNOT_GAP)
    places = np.arange(size) * gaps / (size - 1)
    knots = np.minimum(places.astype(int), gaps - 1)[:, None] + np.arange(2)
    return knots, 1 - abs(places[:, None] - knots), gaps + 1


def _plane(width: int, height: int, gain: float) -> _Group:
    columns, column_weights, across = _knots_along(width)
    rows, row_weights, down = _knots_along(height)
    knots = (rows[:, None, :, None] * across + columns[:, None]).reshape(-1, 4)
    weights = (row_weights[:, None, :, None] * column_weights[:, None]).reshape(-1, 4)
    return _Group(
        np.column_stack([knots, across * down + np.arange(len(knots))]),
        gain * np.column_stack([weights, np.full(len(knots), OWN_GAIN)]),
        np.repeat([KNOT_SPREAD, 0], [across * down, len(knots)]),
    )


def _facts() -> _Group:
    modes, facts = np.divmod(np.arange(MODES * FACTS), FACTS)
    parts = np.column_stack([0 * modes, 1 + modes % 2, 3 + modes]) * FACTS + facts[:, None]
    spreads = np.repeat([FACT_SPREAD, FACT_SPREAD / 2, 0], np.array([1, 2, MODES]) * FACTS)
    return _Group(parts, np.ones(parts.shape), spreads)


@functools.lru_cache(maxsize=8)
def recipe_for(width: int, height: int) -> Recipe:
    gains = [PLAYER_GAIN if plane in (PLAYERS, PLAYERS + 1) else 1.0 for plane in range(PLANES)]
    groups = [_facts(), *[_plane(SPAN, SPAN, PLAYER_GAIN)] * 2, *(_plane(width, height, gain) for gain in gains)]
    firsts = np.cumsum([0, *(len(group.spreads) for group in groups[:-1])])
    terms = [np.full(len(group.parts), group.parts.shape[1]) for group in groups]
    parts = [first + group.parts.ravel() for first, group in zip(firsts, groups, strict=True)]
    return Recipe(
        np.cumsum(np.concatenate([[0], *terms]), dtype=np.int32),
        np.concatenate(parts, dtype=np.int32),
        np.concatenate([group.weights.ravel() for group in groups], dtype=np.float32),
        np.concatenate([group.spreads for group in groups], dtype=np.float32),
    )
