"""The argument `reward`. Each named one is the change in a side's standing, which starts at zero."""

from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.board import row_in_frame
from soccero_gym.engine.names import OVER
from soccero_gym.engine.players import holds_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import outcome
from soccero_gym.errors import InputError
from soccero_gym.games import Games
from soccero_gym.states import as_array

REWARDS = ("goals", "outcome", "shaped")
GOALS, OUTCOME, SHAPED = range(3)

POSSESSION_WORTH, GROUND_WORTH = 0.125, 0.25


@compiled
def potential(state: State, tables: Tables, side: int) -> float:
    """For holding the ball and for its row. The other side's is the negative, and at full time it is zero."""
    if state.phase == OVER:
        return 0.0
    if state.ball < 0:  # a spot is being chosen: count the restart as possession, and no ground
        return POSSESSION_WORTH if state.turn_side == side else -POSSESSION_WORTH
    possession = (1 if holds_ball(state, side) else 0) - (1 if holds_ball(state, 1 - side) else 0)
    ground = 2 * row_in_frame(tables, side, state.ball) / (tables.height - 1) - 1
    return POSSESSION_WORTH * possession + GROUND_WORTH * ground


@compiled
def standing(state: State, tables: Tables, side: int, reward: int) -> float:
    if reward == OUTCOME:
        return outcome(state, side)
    lead = state.score[side] - state.score[1 - side]
    return lead + (potential(state, tables, side) if reward == SHAPED else 0.0)


def own_rewards(function: Callable[[Games, Games, Array], Any], before: Games, after: Games, sides: Array) -> Array:
    """What a user's `function(before, after, sides)` pays, checked."""
    rewards = as_array(function(before, after, sides))
    if rewards.shape != (len(before),) or rewards.dtype.kind not in "biuf":
        wanted = f"it must return a number a match, of shape ({len(before)},)"
        raise InputError(f"the reward function returned {rewards.dtype} of shape {rewards.shape}; {wanted}")
    if not np.isfinite(rewards).all():
        raise InputError(f"the reward function returned {'a NaN' if np.isnan(rewards).any() else 'an infinity'}")
    return rewards
