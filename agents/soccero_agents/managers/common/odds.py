"""The chances of the dice."""

import numpy as np

from soccero_gym.compiling import compiled

_SUMS = np.add.outer(np.arange(1, 7), np.arange(1, 7))
# By points, from 0 to 15.
TWO_DICE_CASES = np.bincount(_SUMS.ravel(), minlength=16)  # of 36, those that give exactly so many
TWO_DICE_CHANCES = np.array([(points <= _SUMS).sum() / 36 for points in range(16)])  # of at least so many
DOUBLE_CHANCES = np.array([(points <= _SUMS.diagonal()).sum() / 36 for points in range(16)])  # and of a double too


@compiled
def one_die(points: int) -> float:
    """The chance that one die gives at least that many points."""
    return max(0, 7 - points) / 6


@compiled
def two_dice(points: int) -> float:
    """The chance that two dice give at least that many points."""
    return TWO_DICE_CHANCES[min(points, 15) & 15]


@compiled
def a_double(points: int) -> float:
    """The chance that two dice show a double of at least that many points."""
    return DOUBLE_CHANCES[min(points, 15) & 15]


@compiled
def reach(points: int) -> float:
    """`two_dice` in single precision, which is how saved scorers were trained to read it."""
    return np.float32(two_dice(points))  # type: ignore[return-value]
