"""The three rewards. Each is the change in a side's standing, which starts at zero."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.board import row_in_frame
from soccero_gym.engine.names import OVER
from soccero_gym.engine.players import holds_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.turns import outcome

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
