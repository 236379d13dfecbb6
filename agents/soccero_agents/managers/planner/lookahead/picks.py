"""Which runs to try in a position: blocks, those that gained in an earlier stage, and the most promising."""

from soccero_agents.managers.planner.features.blocks import Blocks
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.bids import Bids, bid_again, highest_bidder, untried_square_key
from soccero_agents.managers.planner.lookahead.decision import Decision
from soccero_agents.managers.planner.lookahead.good_runs import rank_good_runs
from soccero_agents.managers.planner.lookahead.ranking import NO_CEILING, NO_KEY, item_in, key_below
from soccero_agents.managers.planner.lookahead.runners import player_of
from soccero_agents.managers.planner.lookahead.survey import UNIT
from soccero_agents.managers.planner.lookahead.tries import Tries, try_run
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import State, Tables, holds_ball

SQUARES_A_TRY = 3  # how many are looked at, at most: some have no path


@compiled
def try_blocks(
    state: State,
    tables: Tables,
    evaluator: Evaluator,
    decision: Decision,
    blocks: Blocks,
    shirt_mask: int,
    tries: Tries,
) -> None:
    for index in range(blocks.count):
        shirt = blocks.shirts[index]
        if (shirt_mask >> shirt) & 1:
            try_run(state, tables, evaluator, decision, player_of(decision.side, shirt), blocks.squares[index], tries)


@compiled
def try_good_runs(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, shirt_mask: int, tries: Tries
) -> None:
    good = tries.good_runs
    count = rank_good_runs(state, shirt_mask, decision.stake, good)
    key = NO_CEILING
    for _ in range(min(count, 2 + decision.width // 2)):
        key = key_below(good.keys, count, key)
        run = good.runs[item_in(key)]
        try_run(state, tables, evaluator, decision, run.player, run.target, tries)


@compiled
def carries_wanted(state: State, decision: Decision, stage: int) -> int:
    if stage == 0:
        return int(decision.width * tuning.FIRST_CARRIES)
    return int(decision.width * (tuning.FURTHER_CARRIES if state.carried else tuning.LATER_CARRIES))


@compiled
def runs_wanted(state: State, decision: Decision, stage: int) -> int:
    runs = tuning.LATER_RUNS if stage else tuning.FIRST_RUNS
    runs *= tuning.DEFENDING if holds_ball(state, 1 - decision.side) else 1.0
    return max(1, int(decision.width * runs))


@compiled
def try_carries(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, shirt: int, bids: Bids, tries: Tries
) -> None:
    wanted = carries_wanted(state, decision, tries.stages.current)
    for _ in range(SQUARES_A_TRY * wanted):
        key = untried_square_key(state, tables, bids, shirt) if wanted else NO_KEY
        if key == NO_KEY:
            return
        bids.last_keys[shirt] = key
        if try_run(state, tables, evaluator, decision, player_of(decision.side, shirt), item_in(key), tries):
            wanted -= 1


@compiled
def try_best_bids(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, bids: Bids, tries: Tries
) -> None:
    """Each try goes to the highest bidder, and lowers his later bids."""
    wanted = runs_wanted(state, decision, tries.stages.current)
    for _ in range(SQUARES_A_TRY * wanted):
        shirt = highest_bidder(tables, bids)
        if bids.next_keys[shirt] == NO_KEY or wanted == 0:
            return
        player = player_of(decision.side, shirt)
        target = item_in(bids.next_keys[shirt])
        if target != state.ball and try_run(state, tables, evaluator, decision, player, target, tries):
            wanted -= 1
            bids.priorities[shirt] -= int(tuning.CROWDING / UNIT / decision.width)
        bid_again(state, tables, shirt, bids)
