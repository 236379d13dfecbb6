"""Shares the tries among the players without the ball, as in an auction.

A player's bid is the estimated gain of his best untried square, less a part of what his present square gives. The
highest bidder's run is tried next.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import Decision
from soccero_agents.managers.planner.lookahead.ranking import NO_CEILING, NO_KEY, score_in
from soccero_agents.managers.planner.lookahead.runners import HOLDER, player_of, reach_of, role_of
from soccero_agents.managers.planner.lookahead.survey import (
    SURVEY,
    UNIT,
    Survey,
    next_square_key,
    own_promise,
    survey_squares,
)
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import Array, Float, Int64, compiled
from soccero_gym.toolkit import MAX_TEAM, NOWHERE, RUN, State, Tables

NO_BID = -(1 << 40)


class Bids:
    survey: Annotated[Survey, SURVEY]
    surveyed_ball: Int64  # where the ball was then; NOWHERE if the survey will not serve again
    surveyed_worth: Float
    # By shirt:
    starts: Annotated[Array, np.int64, MAX_TEAM]
    last_keys: Annotated[Array, np.int64, MAX_TEAM]  # of the last square that he tried from his start
    next_keys: Annotated[Array, np.int64, MAX_TEAM]
    priorities: Annotated[Array, np.int64, MAX_TEAM]


BIDS = padded_dtype(Bids)


@compiled
def forget_survey(bids: Bids) -> None:
    bids.surveyed_ball = NOWHERE


@compiled
def untried_square_key(state: State, tables: Tables, bids: Bids, shirt: int) -> int:
    """The key of the best square that the player has not tried, or NO_KEY."""
    player = player_of(state.to_move, shirt)
    role = role_of(state, player)
    reach = reach_of(role, state.points)
    price = int((tuning.CARRY_PRICE if role == HOLDER else tuning.STEP_PRICE) / UNIT)
    return next_square_key(
        tables, bids.survey.promises[role], state.square[player], reach, price, bids.last_keys[shirt]
    )


@compiled
def open_bids(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, shirt_mask: int, worth: float, bids: Bids
) -> None:
    """Sets each bid for the position last valued. It surveys anew only if the ball has moved or the worth jumped."""
    is_stale = state.ball != bids.surveyed_ball or abs(worth - bids.surveyed_worth) > tuning.STALE * decision.stake
    if is_stale:
        survey_squares(state, tables, evaluator, decision, shirt_mask, state.points, bids.survey)
        bids.surveyed_ball = NOWHERE if state.phase == RUN else state.ball  # in that phase, it covers one player
        bids.surveyed_worth = worth
    for shirt in range(tables.players):
        player = player_of(decision.side, shirt)
        role = role_of(state, player)
        if is_stale or bids.starts[shirt] != state.square[player]:
            bids.starts[shirt] = state.square[player]
            bids.last_keys[shirt] = NO_CEILING
        key = untried_square_key(state, tables, bids, shirt) if (shirt_mask >> shirt) & 1 and role != HOLDER else NO_KEY
        bids.next_keys[shirt] = key
        bids.priorities[shirt] = NO_BID
        if key != NO_KEY:
            given_up = tuning.OWN_SQUARE * own_promise(tables, evaluator, decision, bids.survey, role, shirt)
            bids.priorities[shirt] = score_in(key) - int(given_up)


@compiled
def highest_bidder(tables: Tables, bids: Bids) -> int:
    best = 0
    for shirt in range(tables.players):
        best = shirt if bids.priorities[shirt] > bids.priorities[best] else best
    return best


@compiled
def bid_again(state: State, tables: Tables, shirt: int, bids: Bids) -> None:
    """Moves the player's bid on to his next best square."""
    last = bids.last_keys[shirt] = bids.next_keys[shirt]
    key = bids.next_keys[shirt] = untried_square_key(state, tables, bids, shirt)
    bids.priorities[shirt] += NO_BID if key == NO_KEY else score_in(key) - score_in(last)
