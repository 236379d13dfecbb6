"""Taking the luck out of a pairing's results.

Each column of a game's luck has a mean of 0. So has any mix of them that was chosen without looking at that game,
and the mix that is subtracted is the one that best explains the goal differences of other games.
"""

from collections.abc import Sequence

import numpy as np

from soccero_agents.analysis.luck import folds
from soccero_gym import InputError
from soccero_gym.compiling import Array

RIDGE = 2.0  # in goals squared: holds the weights down and together while the games are few
STAGE = 100  # games


def without_luck(
    results: Sequence[int] | Array, goal_differences: Sequence[int] | Array, totals: Array, in_order: bool = False
) -> tuple[Array, Array]:
    """Each game's points and goal difference, less its luck. One game's points may lie outside 0 to 1.

    `results` has 1, 0 or -1 for each game, and `totals` comes from `LuckMeter.totals`, in one piece or stacked.
    `in_order` fits each hundred games on the earlier ones alone, for a test that may stop at any time.
    """
    points = (np.asarray(results, float) + 1) / 2
    goals = np.asarray(goal_differences, float)
    luck = np.asarray(totals, float)
    if luck.ndim != 2 or luck.shape[1] % 2 or not points.shape == goals.shape == luck.shape[:1]:
        raise InputError(f"results, goal differences and totals need a row for each game; totals is {luck.shape}")
    in_goals, in_points = np.hsplit(luck, 2)
    groups = np.arange(len(goals)) // STAGE if in_order else folds(len(goals))
    moments = _moments(in_goals, goals, groups)
    others = (moments.cumsum(axis=0) if in_order else moments.sum(axis=0)) - moments
    weights = _weights(others)[groups]
    return points - (weights * in_points).sum(axis=1), goals - (weights * in_goals).sum(axis=1)


def _moments(luck: Array, goals: Array, groups: Array) -> Array:
    """By group, the sums of the products of every two of: 1, the columns of luck, and the goal difference."""
    columns = np.column_stack([np.ones(len(goals)), luck, goals])
    order = np.argsort(groups, kind="stable")
    parts = np.split(columns[order], np.cumsum(np.bincount(groups))[:-1])
    return np.array([part.T @ part for part in parts])


def _weights(moments: Array) -> Array:
    """By group, the ridge regression of the goal difference on the luck. Its constant is left free, and dropped."""
    penalty = np.diag([1e-6] + [RIDGE] * (moments.shape[1] - 2))
    return np.linalg.solve(moments[:, :-1, :-1] + penalty, moments[:, :-1, -1:])[:, 1:, 0]
