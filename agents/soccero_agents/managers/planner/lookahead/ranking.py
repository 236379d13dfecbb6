"""Taking items best first, without sorting.

A key is `score * SQUARES + item`, so no two are equal. The next best is the greatest key below the last, the ceiling.
"""

from soccero_agents.managers.planner.features.layout import SQUARES
from soccero_gym.compiling import Array, compiled

NO_KEY = 0
NO_CEILING = 1 << 31  # above every key


@compiled
def key_of(score: int, item: int) -> int:
    return score * SQUARES + item


@compiled
def score_in(key: int) -> int:
    return key // SQUARES


@compiled
def item_in(key: int) -> int:
    return key & (SQUARES - 1)


@compiled
def key_below(keys: Array, count: int, ceiling: int) -> int:
    """The greatest of the first `count` that is below the ceiling, or NO_KEY."""
    best = NO_KEY
    for index in range(count):
        best = max(best, keys[index] if keys[index] < ceiling else NO_KEY)
    return best
