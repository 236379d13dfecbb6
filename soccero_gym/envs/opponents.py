"""The argument `opponent`: one manager, a list of them, or a mapping from managers to weights."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.envs.arguments import entries_of, is_several
from soccero_gym.envs.seats import MAX_OPPONENTS
from soccero_gym.errors import InputError, shown


class Lineup(NamedTuple):
    """The opponents that a match can draw."""

    as_given: Any  # but an iterator is a list
    sources: list[Any]
    chances: Array  # of drawing each or an earlier one; the last is exactly 1


def lineup_of(given: Any) -> Lineup:
    if isinstance(given, Mapping):
        weights = entries_of("opponent", given.items(), MAX_OPPONENTS)
        given = dict(weights)
    elif is_several(given):
        given = entries_of("opponent", given, MAX_OPPONENTS)
        weights = [(source, 1) for source in given]
    else:
        weights = [(given, 1)]
    sums = np.cumsum([_checked_weight(source, weight) for source, weight in weights])
    if not 0 < sums[-1] < math.inf:
        raise InputError(
            f"the weights of the opponents sum to {sums[-1] or 'zero'}; the sum must be above 0, and finite"
        )
    return Lineup(given, [source for source, _ in weights], sums / sums[-1])


def _checked_weight(source: Any, weight: Any) -> float:
    if not isinstance(weight, int | float | np.integer | np.floating) or not 0 <= weight < math.inf:
        wanted = "a finite number that is not negative"
        raise InputError(f"the weight of the opponent {shown(source)} must be {wanted}, not {shown(weight)}")
    return float(weight)
