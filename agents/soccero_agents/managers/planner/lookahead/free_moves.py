"""Planning the free moves before a restart. Each is valued as if it were the side's last."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import SQUARES
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision, Room, copy_of, worth
from soccero_agents.managers.planner.lookahead.options import BUTTON, OPTIONS, PLACING, Options, offer, offer_all
from soccero_agents.managers.planner.lookahead.ranking import NO_CEILING, NO_KEY, item_in
from soccero_agents.managers.planner.lookahead.runners import player_of, reach_of, role_of, start_of
from soccero_agents.managers.planner.lookahead.survey import (
    NO_PROMISE,
    SURVEY,
    Survey,
    load_for_survey,
    next_square_key,
    survey_squares,
)
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    DONE,
    MAX_TEAM,
    TAKEN_OFF,
    State,
    Tables,
    allow_places,
    finish_free_moves,
    in_frame,
    is_legal,
    move_player,
    next_to_place,
    place,
    reach_decision,
)

ANYWHERE = 128  # a reach


class FreeMoves:
    survey: Annotated[Survey, SURVEY]
    places: Annotated[Options, OPTIONS]  # those last tried
    legal_promises: Annotated[Array, np.int32, SQUARES]  # for the player to place
    lifted: Room
    outcome: Room


FREE_MOVES = padded_dtype(FreeMoves)


@compiled
def worth_if_finished(copy: State, tables: Tables, evaluator: Evaluator, decision: Decision) -> float:
    finish_free_moves(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, evaluator, decision)


@compiled
def try_places(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, start: int, wanted: int, free: FreeMoves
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
        found = worth_if_finished(copy, tables, evaluator, decision)
        offer(in_frame(tables, decision.side, item_in(key)), found, PLACING, 0, free.places)
        best = max(best, found)
    return best


@compiled
def plan_place(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, free: FreeMoves, options: Options
) -> None:
    player = next_to_place(state, tables)
    load_for_survey(state, tables, evaluator, decision.side, free.outcome)
    survey_squares(state, tables, evaluator, decision, 1 << (player % MAX_TEAM), ANYWHERE, free.survey)
    try_places(state, tables, evaluator, decision, start_of(state, tables, player), 2 * decision.width, free)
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
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, free: FreeMoves, options: Options
) -> None:
    shirt_mask = liftable(state, tables)
    load_for_survey(state, tables, evaluator, decision.side, free.outcome)
    survey_squares(state, tables, evaluator, decision, shirt_mask, ANYWHERE, free.survey)
    finished = worth_if_finished(copy_of(state, free.outcome), tables, evaluator, decision)
    offer(tables.squares + DONE, finished, BUTTON, 0, options)
    for shirt in range(tables.players):
        if (shirt_mask >> shirt) & 1:
            player = player_of(decision.side, shirt)
            square = state.square[player]
            lifted = copy_of(state, free.lifted)
            move_player(lifted, player, TAKEN_OFF)
            allow_places(lifted, tables)
            found = try_places(lifted, tables, evaluator, decision, square, max(1, decision.width // 4), free)
            if found > WORST:
                offer(in_frame(tables, decision.side, square), found, PLACING, 0, options)
