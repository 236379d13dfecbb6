"""The chances of the dice."""

import numpy as np

from soccero_gym.compiling import compiled
from soccero_gym.toolkit import two_dice_reach

REACH = np.array([two_dice_reach(length) for length in range(16)], np.float32)


@compiled
def reach(steps: int) -> float:
    """The chance that two dice give that many points."""
    return REACH[min(steps, 15) & 15]


@compiled
def one_die(steps: int) -> float:
    return max(0, 7 - steps) / 6
