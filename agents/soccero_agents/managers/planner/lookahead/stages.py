"""The stages of a turn: for each number of points spent, the best position found, and how to get there."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import RANGE, SQUARES
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision, copy_of
from soccero_agents.managers.planner.lookahead.options import MAX_PLAN
from soccero_gym.compiling import Array, Int64, compiled
from soccero_gym.toolkit import STATE, State, Tables, distance, run_to


class Stages:
    current: Int64  # the one from which runs are being tried
    worths: Annotated[Array, np.float64, RANGE + 1]  # if the turn ended there
    worths_with_blocks: Annotated[Array, np.float64, RANGE + 1]  # plus a bonus for what the points left could block
    # The last run that leads to each: from which stage, by whom, and to where.
    parents: Annotated[Array, np.int64, RANGE + 1]
    runners: Annotated[Array, np.int64, RANGE + 1]
    targets: Annotated[Array, np.int64, RANGE + 1]
    plans: Annotated[Array, np.int16, RANGE + 1, MAX_PLAN]
    rooms: Annotated[Array, STATE, RANGE, 1]  # for the positions of those that were entered


STAGES = padded_dtype(Stages)


@compiled
def start_stages(state: State, worth: float, stages: Stages) -> None:
    for stage in range(RANGE + 1):
        stages.worths_with_blocks[stage] = WORST
    stages.current = 0
    stages.worths[0] = stages.worths_with_blocks[0] = worth
    stages.plans[0, 0] = END
    copy_of(state, stages.rooms[0])


@compiled
def is_promising(decision: Decision, stages: Stages, stage: int) -> bool:
    """Whether to search on from the stage. A wider search relaxes both tests.

    It must beat each cheaper stage by LEAST_GAIN for each extra point, and trail no dearer one by more than MOST_GAIN.
    """
    worths = stages.worths_with_blocks
    for other in range(RANGE + 1):
        per_point = tuning.LEAST_GAIN / decision.width if other < stage else tuning.MOST_GAIN * decision.width
        if worths[stage] < worths[other] + decision.stake * per_point * (stage - other):
            return False
    return True


@compiled
def opening_of(stages: Stages, player: int, target: int) -> int:
    """A number for the first run of the turn that goes on from the current stage with this one."""
    stage = stages.current
    while stage:
        player, target = stages.runners[stage], stages.targets[stage]
        stage = stages.parents[stage]
    return player * SQUARES + target


@compiled
def run_at_cost(copy: State, tables: Tables, player: int, target: int, cost: int) -> None:
    """A path of several legs, as one run."""
    copy.runner = player
    copy.points -= cost - distance(tables, copy.square[player], target)  # the detour; `run_to` charges the rest
    run_to(copy, tables, target)


@compiled
def enter_stage(tables: Tables, stage: int, stages: Stages) -> State:
    """Returns its position."""
    parent = stages.parents[stage]
    copy = copy_of(stages.rooms[parent, 0], stages.rooms[stage])
    run_at_cost(copy, tables, stages.runners[stage], stages.targets[stage], stage - parent)
    stages.current = stage
    return copy
