"""Planning the moves of players: the beam search over a turn's runs, tackles, and free moves."""

from typing import Annotated

import numpy as np

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.features.perspective import RANGE, SQUARES
from soccero_agents.managers.planner.features.shooting import BLOCKS, Blocks
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import (
    BUTTON,
    HOLDER,
    NO_CEILING,
    NO_KEY,
    OPTIONS,
    PLACING,
    REFUSED,
    TACKLING,
    WORST,
    Decision,
    OptionList,
    Room,
    copy_of,
    first_action,
    give_dice,
    item_in,
    key_below,
    offer,
    offer_all,
    player_of,
    reach_of,
    role_of,
    runners,
    start_of,
    worth,
    worth_if_ended,
)
from soccero_agents.managers.planner.lookahead.survey import (
    BIDS,
    NO_PROMISE,
    SURVEY,
    UNIT,
    Bids,
    Survey,
    bid_again,
    forget_survey,
    highest_bidder,
    load_for_survey,
    next_square_key,
    open_bids,
    survey_squares,
    untried_square_key,
)
from soccero_agents.managers.planner.lookahead.tries import (
    TRIES,
    Tries,
    enter_stage,
    find_own_blocks,
    forget_flood,
    is_promising,
    rank_good_runs,
    start_tries,
    try_run,
)
from soccero_agents.managers.planner.value_network import Valuer
from soccero_agents.managers.shared import padded_dtype
from soccero_gym.compiling import Array, compiled, lowest_bit
from soccero_gym.toolkit import (
    DONE,
    MAX_TEAM,
    ONE_DIE,
    RUN,
    SELECT,
    TAKEN_OFF,
    State,
    Tables,
    allow_places,
    can_reach_holder,
    distance,
    finish_free_moves,
    holds_ball,
    in_frame,
    is_empty,
    is_legal,
    move_player,
    next_to_place,
    place,
    reach_decision,
    tackle,
)

# Which runs to try in a position: blocks, those that gained in an earlier stage, and the most promising.

SQUARES_A_TRY = 3  # how many are looked at, at most: some have no path


@compiled
def try_blocks(
    state: State,
    tables: Tables,
    valuer: Valuer,
    decision: Decision,
    blocks: Blocks,
    shirt_mask: int,
    tries: Tries,
) -> None:
    for index in range(blocks.count):
        shirt = blocks.shirts[index]
        if (shirt_mask >> shirt) & 1:
            try_run(state, tables, valuer, decision, player_of(decision.side, shirt), blocks.squares[index], tries)


@compiled
def try_good_runs(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, shirt_mask: int, tries: Tries
) -> None:
    good = tries.good_runs
    count = rank_good_runs(state, shirt_mask, decision.stake, good)
    key = NO_CEILING
    for _ in range(min(count, 2 + decision.width // 2)):
        key = key_below(good.keys, count, key)
        run = good.runs[item_in(key)]
        try_run(state, tables, valuer, decision, run.player, run.target, tries)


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
    state: State, tables: Tables, valuer: Valuer, decision: Decision, shirt: int, bids: Bids, tries: Tries
) -> None:
    wanted = carries_wanted(state, decision, tries.stages.current)
    for _ in range(SQUARES_A_TRY * wanted):
        key = untried_square_key(state, tables, bids, shirt) if wanted else NO_KEY
        if key == NO_KEY:
            return
        bids.last_keys[shirt] = key
        if try_run(state, tables, valuer, decision, player_of(decision.side, shirt), item_in(key), tries):
            wanted -= 1


@compiled
def try_best_bids(state: State, tables: Tables, valuer: Valuer, decision: Decision, bids: Bids, tries: Tries) -> None:
    """Each try goes to the highest bidder, and lowers his later bids."""
    wanted = runs_wanted(state, decision, tries.stages.current)
    for _ in range(SQUARES_A_TRY * wanted):
        shirt = highest_bidder(tables, bids)
        if bids.next_keys[shirt] == NO_KEY or wanted == 0:
            return
        player = player_of(decision.side, shirt)
        target = item_in(bids.next_keys[shirt])
        if target != state.ball and try_run(state, tables, valuer, decision, player, target, tries):
            wanted -= 1
            bids.priorities[shirt] -= int(tuning.CROWDING / UNIT / decision.width)
        bid_again(state, tables, shirt, bids)


# Planning the runs of a turn: a beam search that keeps one position, a stage, for each number of points spent.


class Runs:
    tries: Annotated[Tries, TRIES]  # what has been found
    bids: Annotated[Bids, BIDS]  # what is still to try
    blocks: Annotated[Blocks, BLOCKS]  # of the shot that the side faces in the current stage


RUNS = padded_dtype(Runs)


@compiled
def search_stage(state: State, tables: Tables, valuer: Valuer, decision: Decision, runs: Runs) -> None:
    """Tries runs from the position of the current stage."""
    tries = runs.tries
    stage = tries.stages.current
    shirt_mask = runners(state, tables)
    forget_flood(tries.path)
    # The next two calls read what this leaves in the evaluator, and any `try_run` overwrites it.
    load_for_survey(state, tables, valuer, decision.side, tries.outcome)
    open_bids(state, tables, valuer, decision, shirt_mask, tries.stages.worths[stage], runs.bids)
    if find_own_blocks(tables, valuer, decision.side, state.points, runs.blocks):
        try_blocks(state, tables, valuer, decision, runs.blocks, shirt_mask, tries)
    if stage:
        try_good_runs(state, tables, valuer, decision, shirt_mask, tries)
    while shirt_mask:
        shirt = lowest_bit(shirt_mask)
        shirt_mask &= shirt_mask - 1
        player = player_of(decision.side, shirt)
        if is_empty(state, state.ball) and distance(tables, state.square[player], state.ball) <= state.points:
            try_run(state, tables, valuer, decision, player, state.ball, tries)
        if role_of(state, player) == HOLDER:
            try_carries(state, tables, valuer, decision, shirt, runs.bids, tries)
    try_best_bids(state, tables, valuer, decision, runs.bids, tries)


@compiled
def find_first_runs(state: State, tables: Tables, valuer: Valuer, decision: Decision, runs: Runs) -> None:
    start_tries(state, tables, valuer, decision, runs.tries)
    forget_survey(runs.bids)
    search_stage(state, tables, valuer, decision, runs)


@compiled
def find_runs(state: State, tables: Tables, valuer: Valuer, decision: Decision, runs: Runs) -> None:
    """Lists whole turns in `runs.tries.options`."""
    find_first_runs(state, tables, valuer, decision, runs)
    for stage in range(1, state.points):
        if is_promising(decision, runs.tries.stages, stage):
            position = enter_stage(tables, stage, runs.tries.stages)
            if position.phase == SELECT:
                search_stage(position, tables, valuer, decision, runs)


# Planning tackles, on average over their dice.


class Tackles:
    options: Annotated[OptionList, OPTIONS]
    outcome: Room
    best_by_cost: Annotated[Array, np.float64, RANGE + 1]


TACKLES = padded_dtype(Tackles)


@compiled
def after_tackle(state: State, tables: Tables, player: int, tacklers_die: int, holders_die: int, room: Room) -> State:
    copy = copy_of(state, room)
    copy.runner = player
    give_dice(copy, tacklers_die, holders_die)
    tackle(copy, tables)
    return copy


@compiled
def tackle_worth(state: State, tables: Tables, valuer: Valuer, decision: Decision, player: int, room: Room) -> float:
    won = worth_if_ended(after_tackle(state, tables, player, 2, 1, room), tables, valuer, decision)
    lost = tied = worth_if_ended(after_tackle(state, tables, player, 1, 2, room), tables, valuer, decision)
    if tables.fouls:
        tied = worth_if_ended(after_tackle(state, tables, player, 1, 1, room), tables, valuer, decision)
    return (15 * won + 15 * lost + 6 * tied) / 36


@compiled
def find_tackles(state: State, tables: Tables, valuer: Valuer, decision: Decision, tackles: Tackles) -> None:
    tackles.options.count = 0
    for cost in range(RANGE + 1):
        tackles.best_by_cost[cost] = WORST
    if state.roll != ONE_DIE or state.spent or not holds_ball(state, 1 - decision.side):
        return
    shirts = runners(state, tables)
    while shirts:
        player = player_of(decision.side, lowest_bit(shirts))
        shirts &= shirts - 1
        if can_reach_holder(state, tables, player, min(6, state.points)):
            worth = tackle_worth(state, tables, valuer, decision, player, tackles.outcome)
            cost = distance(tables, state.square[player], state.ball)
            tackles.best_by_cost[cost] = max(tackles.best_by_cost[cost], worth)
            action = first_action(state, tables, player, state.ball)
            index = offer(action, worth, TACKLING, state.points, tackles.options)
            if index != REFUSED and state.phase != RUN:
                tackles.options.plans[index, 1] = in_frame(tables, decision.side, state.ball)
                tackles.options.plans[index, 2] = END


# Planning the free moves before a restart. Each is valued as if it were the side's last.

ANYWHERE = 128  # a reach


class FreeMoves:
    survey: Annotated[Survey, SURVEY]
    places: Annotated[OptionList, OPTIONS]  # those last tried
    legal_promises: Annotated[Array, np.int32, SQUARES]  # for the player to place
    lifted: Room
    outcome: Room


FREE_MOVES = padded_dtype(FreeMoves)


@compiled
def worth_if_finished(copy: State, tables: Tables, valuer: Valuer, decision: Decision) -> float:
    finish_free_moves(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, valuer, decision)


@compiled
def try_places(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, start: int, wanted: int, free: FreeMoves
) -> float:
    """The most promising, for the player who is to be placed. Returns the best worth, or WORST."""
    role = role_of(state, next_to_place(state, tables))
    for square in range(tables.squares):
        legal = is_legal(state, in_frame(tables, decision.side, square))
        free.legal_promises[square] = free.survey.promises[role, square] if legal else NO_PROMISE
    free.places.count = 0
    best = WORST
    key = NO_CEILING
    for _ in range(wanted):
        key = next_square_key(tables, free.legal_promises, start, reach_of(role, ANYWHERE), 0, key)
        if key == NO_KEY:
            break
        copy = copy_of(state, free.outcome)
        place(copy, tables, item_in(key))
        found = worth_if_finished(copy, tables, valuer, decision)
        offer(in_frame(tables, decision.side, item_in(key)), found, PLACING, 0, free.places)
        best = max(best, found)
    return best


@compiled
def plan_place(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, free: FreeMoves, options: OptionList
) -> None:
    player = next_to_place(state, tables)
    load_for_survey(state, tables, valuer, decision.side, free.outcome)
    survey_squares(state, tables, valuer, decision, 1 << (player % MAX_TEAM), ANYWHERE, free.survey)
    try_places(state, tables, valuer, decision, start_of(state, tables, player), 2 * decision.width, free)
    offer_all(free.places, options)


@compiled
def liftable(state: State, tables: Tables) -> int:
    shirt_mask = 0
    for shirt in range(tables.players):
        square = state.square[player_of(state.to_move, shirt)]
        shirt_mask |= (1 if square >= 0 and is_legal(state, in_frame(tables, state.to_move, square)) else 0) << shirt
    return shirt_mask


@compiled
def plan_lift(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, free: FreeMoves, options: OptionList
) -> None:
    shirt_mask = liftable(state, tables)
    load_for_survey(state, tables, valuer, decision.side, free.outcome)
    survey_squares(state, tables, valuer, decision, shirt_mask, ANYWHERE, free.survey)
    finished = worth_if_finished(copy_of(state, free.outcome), tables, valuer, decision)
    offer(tables.squares + DONE, finished, BUTTON, 0, options)
    for shirt in range(tables.players):
        if (shirt_mask >> shirt) & 1:
            player = player_of(decision.side, shirt)
            square = state.square[player]
            lifted = copy_of(state, free.lifted)
            move_player(lifted, player, TAKEN_OFF)
            allow_places(lifted, tables)
            found = try_places(lifted, tables, valuer, decision, square, max(1, decision.width // 4), free)
            if found > WORST:
                offer(in_frame(tables, decision.side, square), found, PLACING, 0, options)
