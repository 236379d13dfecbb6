"""Planning the runs of a turn: a beam search that keeps one position, a stage, for each number of points spent."""

from typing import Annotated

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.blocks import BLOCKS, Blocks
from soccero_agents.managers.planner.lookahead.bids import BIDS, Bids, forget_survey, open_bids
from soccero_agents.managers.planner.lookahead.decision import Decision
from soccero_agents.managers.planner.lookahead.paths import forget_flood
from soccero_agents.managers.planner.lookahead.picks import try_best_bids, try_blocks, try_carries, try_good_runs
from soccero_agents.managers.planner.lookahead.runners import HOLDER, player_of, role_of, runners
from soccero_agents.managers.planner.lookahead.stages import enter_stage, is_promising
from soccero_agents.managers.planner.lookahead.survey import load_for_survey
from soccero_agents.managers.planner.lookahead.tries import TRIES, Tries, find_own_blocks, start_tries, try_run
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.toolkit import SELECT, State, Tables, distance, is_empty


class Runs:
    tries: Annotated[Tries, TRIES]  # what has been found
    bids: Annotated[Bids, BIDS]  # what is still to try
    blocks: Annotated[Blocks, BLOCKS]  # of the shot that the side faces in the current stage


RUNS = padded_dtype(Runs)


@compiled
def search_stage(state: State, tables: Tables, evaluator: Evaluator, decision: Decision, runs: Runs) -> None:
    """Tries runs from the position of the current stage."""
    tries = runs.tries
    stage = tries.stages.current
    shirt_mask = runners(state, tables)
    forget_flood(tries.path)
    # The next two calls read what this leaves in the evaluator, and any `try_run` overwrites it.
    load_for_survey(state, tables, evaluator, decision.side, tries.outcome)
    open_bids(state, tables, evaluator, decision, shirt_mask, tries.stages.worths[stage], runs.bids)
    if find_own_blocks(tables, evaluator, decision.side, state.points, runs.blocks):
        try_blocks(state, tables, evaluator, decision, runs.blocks, shirt_mask, tries)
    if stage:
        try_good_runs(state, tables, evaluator, decision, shirt_mask, tries)
    while shirt_mask:
        shirt = lowest_bit(shirt_mask)
        shirt_mask &= shirt_mask - 1
        player = player_of(decision.side, shirt)
        if is_empty(state, state.ball) and distance(tables, state.square[player], state.ball) <= state.points:
            try_run(state, tables, evaluator, decision, player, state.ball, tries)
        if role_of(state, player) == HOLDER:
            try_carries(state, tables, evaluator, decision, shirt, runs.bids, tries)
    try_best_bids(state, tables, evaluator, decision, runs.bids, tries)


@compiled
def find_first_runs(state: State, tables: Tables, evaluator: Evaluator, decision: Decision, runs: Runs) -> None:
    start_tries(state, tables, evaluator, decision, runs.tries)
    forget_survey(runs.bids)
    search_stage(state, tables, evaluator, decision, runs)


@compiled
def find_runs(state: State, tables: Tables, evaluator: Evaluator, decision: Decision, runs: Runs) -> None:
    """Lists whole turns in `runs.tries.options`."""
    find_first_runs(state, tables, evaluator, decision, runs)
    for stage in range(1, state.points):
        if is_promising(decision, runs.tries.stages, stage):
            position = enter_stage(tables, stage, runs.tries.stages)
            if position.phase == SELECT:
                search_stage(position, tables, evaluator, decision, runs)
