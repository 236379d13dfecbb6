"""Trying one run on a copy, and noting what it is worth: as an option, as a stage, and for trying it again."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.blocks import BLOCKS, SMALL_SHOT, Blocks, find_blocks
from soccero_agents.managers.planner.features.layout import LOOSE, RANGE
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision, Room, copy_of, worth_if_ended
from soccero_agents.managers.planner.lookahead.finalists import FINALISTS, Finalists, admit
from soccero_agents.managers.planner.lookahead.good_runs import GOOD_RUNS, GoodRuns, remember
from soccero_agents.managers.planner.lookahead.options import (
    CARRYING,
    FETCHING,
    KEEPING,
    OPTIONS,
    REFUSED,
    RUNNING,
    Options,
    copy_plan,
    offer,
)
from soccero_agents.managers.planner.lookahead.paths import NO_WAY, PATH, Path, find_path
from soccero_agents.managers.planner.lookahead.runners import HOLDER, KEEPER, first_action, role_of
from soccero_agents.managers.planner.lookahead.stages import STAGES, Stages, opening_of, run_at_cost, start_stages
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import DECLARE, DONE, RUN, State, Tables, in_frame


class Tries:
    """All that trying a run writes."""

    options: Annotated[Options, OPTIONS]
    finalists: Annotated[Finalists, FINALISTS]
    stages: Annotated[Stages, STAGES]
    good_runs: Annotated[GoodRuns, GOOD_RUNS]
    path: Annotated[Path, PATH]
    blocks: Annotated[Blocks, BLOCKS]  # that could follow the run
    outcome: Room
    best_by_cost: Annotated[Array, np.float64, RANGE + 1]  # a run's worth with any blocks after it, for rolls.py
    found_by_cost: Annotated[Array, np.float64, RANGE + 1]  # the same without blocks that are yet to be tried


TRIES = padded_dtype(Tries)


@compiled
def start_tries(state: State, tables: Tables, evaluator: Evaluator, decision: Decision, tries: Tries) -> None:
    without_run = worth_if_ended(copy_of(state, tries.outcome), tables, evaluator, decision)
    start_stages(state, without_run, tries.stages)
    tries.options.count = tries.finalists.count = tries.good_runs.count = 0
    for cost in range(RANGE + 1):
        tries.best_by_cost[cost] = tries.found_by_cost[cost] = WORST if cost else without_run


@compiled
def find_own_blocks(tables: Tables, evaluator: Evaluator, side: int, points: int, blocks: Blocks) -> bool:
    """Finds the runs that would block the shot in the position last valued. False if the side faces none."""
    view = evaluator.description.attack_view
    shot = evaluator.description.shot
    faces_shot = view.attacker != side and view.situation < LOOSE and shot.ground_chance > SMALL_SHOT
    if faces_shot:
        find_blocks(tables, evaluator.geometry, view, shot, points, blocks)
    return faces_shot


@compiled
def write_plan(state: State, tables: Tables, stages: Stages, path: Path, player: int, out: Array) -> int:
    """The actions that led to the current stage, and then those of the path. Returns how many they are."""
    count = copy_plan(stages.plans[stages.current], out)
    square = int(state.square[player])
    for leg in range(path.legs - 1, -1, -1):
        if count or state.phase != RUN:  # he has to be selected
            out[count] = in_frame(tables, state.to_move, square)
            count += 1
        square = path.leg_ends[leg]
        out[count] = in_frame(tables, state.to_move, square)
        count += 1
    out[count] = END
    return count


@compiled
def write_turn(state: State, tables: Tables, tries: Tries, player: int, left: int, out: Array) -> None:
    """With the path last found as its last run."""
    count = write_plan(state, tables, tries.stages, tries.path, player, out)
    out[count] = tables.squares + DONE if left else END
    out[count + 1] = END


@compiled
def kind_of_run(state: State, player: int, target: int) -> int:
    if target == state.ball:
        return FETCHING
    role = role_of(state, player)
    return CARRYING if role == HOLDER else KEEPING if role == KEEPER else RUNNING


@compiled
def offer_turn(state: State, tables: Tables, player: int, spent: int, left: int, worth: float, tries: Tries) -> None:
    """Offers the current stage's plan, plus the path last found, as an option and as a finalist."""
    path = tries.path
    if tries.stages.current:
        first = int(tries.stages.plans[tries.stages.current, 0])
    else:
        first = first_action(state, tables, player, path.leg_ends[path.legs - 1])
    index = offer(first, worth, kind_of_run(state, player, path.leg_ends[0]), spent, tries.options)
    if index != REFUSED:
        write_turn(state, tables, tries, player, left, tries.options.plans[index])
    index = admit(opening_of(tries.stages, player, path.leg_ends[0]), worth, tries.finalists)
    if index != REFUSED:
        write_turn(state, tables, tries, player, left, tries.finalists.plans[index])


@compiled
def note_blocks(stake: float, spent: int, left: int, worth: float, tries: Tries) -> float:
    """Credits `best_by_cost` with the blocks that unspent points could buy. Returns the scoring chance they remove."""
    shot_left = tries.blocks.shot_left
    for more in range(1, left + 1):
        with_blocks = worth + tuning.ROLL_BLOCK_BONUS * stake * (shot_left[0] - shot_left[more])
        tries.best_by_cost[spent + more] = max(tries.best_by_cost[spent + more], with_blocks)
    return shot_left[0] - shot_left[left]


@compiled
def try_run(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, player: int, target: int, tries: Tries
) -> bool:
    """Values a run from the current stage, as the turn's last. False if the player cannot get there."""
    cost = find_path(state, tables, evaluator.geometry, player, target, tries.path)
    if cost == NO_WAY:
        return False
    stages = tries.stages
    copy = copy_of(state, tries.outcome)
    run_at_cost(copy, tables, player, target, cost)
    spent, left = stages.current + cost, copy.points
    worth = worth_if_ended(copy, tables, evaluator, decision)

    offer_turn(state, tables, player, spent, left, worth, tries)
    remember(state, player, target, cost, worth - stages.worths[stages.current], tries.good_runs)
    tries.best_by_cost[spent] = max(tries.best_by_cost[spent], worth)
    tries.found_by_cost[spent] = max(tries.found_by_cost[spent], worth)
    with_blocks = worth
    if left and copy.phase == DECLARE and find_own_blocks(tables, evaluator, decision.side, left, tries.blocks):
        with_blocks += (
            tuning.STAGE_BLOCK_BONUS * decision.stake * note_blocks(decision.stake, spent, left, worth, tries)
        )
    if with_blocks > stages.worths_with_blocks[spent]:
        stages.worths_with_blocks[spent] = with_blocks
        stages.worths[spent] = worth
        stages.parents[spent] = stages.current
        stages.runners[spent] = player
        stages.targets[spent] = target
        write_plan(state, tables, stages, tries.path, player, stages.plans[spent])
    return True
