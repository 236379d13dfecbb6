"""What stays the same while one decision is planned, and what a copy of the match is worth to the side that plans."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.view import locate
from soccero_agents.managers.planner.value.evaluator import Evaluator, discount_of, standing_of, value
from soccero_gym.compiling import Array, Float, Int64, Stream, compiled
from soccero_gym.toolkit import (
    MAX_TEAM,
    OVER,
    SQUARE_MASK,
    STATE,
    STREAM_STEP,
    TURN_OVER,
    State,
    Tables,
    end_turn,
    keeper_of,
    move,
    reach_decision,
    scramble,
)

WORST = -1e9  # below every worth
LEAST_STAKE = 0.01  # added to each, so that a decided match still has one

Room = Annotated[Array, STATE, 1]  # for one copy of the match


class Decision:
    x: Annotated[Array, np.int16, 2, MAX_TEAM]  # of the side's players and its opponents, in its frame
    y: Annotated[Array, np.int16, 2, MAX_TEAM]
    side: Int64
    standing: Float
    stake: Float  # what a goal is worth now
    width: Int64  # of the search: the number of tries is in proportion to it
    seed: Stream  # of the copies' dice, and of the jitter


DECISION = padded_dtype(Decision)


@compiled
def turn_seed(state: State, tables: Tables) -> np.uint64:
    """From the turn and the opponents' places, so that a turn's later decisions usually find the same plan."""
    seed = np.uint64(state.turn)
    for player in range(keeper_of(1 - state.to_move), keeper_of(1 - state.to_move) + tables.players):
        seed = scramble(seed + np.uint64(state.square[player] & SQUARE_MASK))
    return seed


@compiled
def read_decision(state: State, tables: Tables, evaluator: Evaluator, width: int, decision: Decision) -> None:
    side = state.to_move
    after_scoring = standing_of(state, tables, evaluator, side, 1)
    after_conceding = standing_of(state, tables, evaluator, side, -1)
    decision.side = side
    decision.standing = standing_of(state, tables, evaluator, side, 0)
    decision.stake = LEAST_STAKE + (after_scoring - after_conceding) / 2
    decision.width = width
    decision.seed = turn_seed(state, tables)
    locate(state, tables, side, False, decision.x, decision.y)


@compiled
def jitter(decision: Decision, square: int) -> float:
    """From 0 to 1, and the same throughout a turn. It varies which squares are tried."""
    return int(scramble(decision.seed + np.uint64(square) * STREAM_STEP) >> np.uint64(54)) * (1 / 1024)


@compiled
def copy_of(state: State, room: Room) -> State:
    """Copies the state into `room`, and clears its events and preset dice."""
    room[0] = state
    copy = room[0]
    copy.events = copy.rolled = copy.given = 0
    return copy


@compiled
def after_plan(state: State, tables: Tables, plan: Array, room: Room) -> State:
    copy = copy_of(state, room)
    for action in plan:
        if action == END:
            break
        move(copy, tables, action)
    return copy


@compiled
def give_dice(copy: State, first: int, second: int) -> None:
    copy.faces[0], copy.faces[1] = first, second
    copy.given = 2


@compiled
def gain_in_standing(after: State, tables: Tables, evaluator: Evaluator, decision: Decision) -> float:
    return standing_of(after, tables, evaluator, decision.side, 0) - decision.standing


@compiled
def worth(after: State, tables: Tables, evaluator: Evaluator, decision: Decision) -> float:
    """The reward of the move that led to this state, plus the discounted value of the state."""
    gain = gain_in_standing(after, tables, evaluator, decision)
    if after.phase == OVER:
        return gain
    return gain + discount_of(after, evaluator) * value(after, tables, evaluator, decision.side)


@compiled
def worth_if_ended(copy: State, tables: Tables, evaluator: Evaluator, decision: Decision) -> float:
    """Ends the turn on `copy`, in place, and returns the worth of that position."""
    if copy.phase != TURN_OVER:
        end_turn(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, evaluator, decision)
