"""What `observe_rules=True` appends to an observation: more entries of a vector, planes of a grid, or rows."""

import math

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.rules import Rules

# Frozen, like the observations.
SWITCHES = (
    *("intercept", "more_goals", "air", "headers", "deflection", "fouls", "set_pieces", "start_kick", "offside"),
    *("referee", "goal_review", "penalty_chart", "shootout"),
)
COUNTS = {"turns_per_half": 45, "possession_turns": 16, "carry_turns": 1, "max_headers": 4, "max_free_moves": 10}
DIGITS, BASE = 3, 32  # of a count, where the observation holds whole numbers


def settings_of(rules: Rules, space: spaces.Box) -> Array:
    """Each switch as 0 or 1. Then each count `n`, as `n / (n + its default)`, or as digits with the lowest first."""
    switches = [bool(getattr(rules, name)) for name in SWITCHES]
    if _holds_fractions(space):
        counts = [getattr(rules, name) / (getattr(rules, name) + default) for name, default in COUNTS.items()]
    else:
        counts = [getattr(rules, name) // BASE**digit % BASE for name in COUNTS for digit in range(DIGITS)]
    return _shaped_to_follow(space, [*switches, *counts], padding=0)


def space_with_settings(space: spaces.Box) -> spaces.Box:
    counts = [1] * len(COUNTS) if _holds_fractions(space) else [BASE - 1] * DIGITS * len(COUNTS)
    high = _shaped_to_follow(space, [*[1] * len(SWITCHES), *counts], padding=1)
    low = np.zeros_like(high)
    return spaces.Box(np.concatenate([space.low, low]), np.concatenate([space.high, high]), dtype=high.dtype.type)


def _holds_fractions(space: spaces.Box) -> bool:
    return bool(np.issubdtype(space.low.dtype, np.floating))


def _shaped_to_follow(space: spaces.Box, values: list[float], padding: int) -> Array:
    """As few slices along the space's first axis as hold the values."""
    slices = math.ceil(len(values) / math.prod(space.shape[1:]))
    shaped = np.full((slices, *space.shape[1:]), padding, space.dtype)
    shaped.flat[: len(values)] = values
    return shaped
