"""The options found for one decision, and the copies of the match on which they are tried."""

import numpy as np

from soccero_agents.managers.planner.judge import standing
from soccero_agents.managers.planner.layout import RANGE
from soccero_agents.managers.planner.records import MAX_OPTIONS, Desk, Judge
from soccero_agents.managers.planner.view import locate
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import SQUARE_MASK, STREAM_STEP, State, Tables, keeper_of, scramble

WORST = -1e9
END = -1  # of a plan
BUTTON, RUNNING, KEEPING, CARRYING, FETCHING, TACKLING, PASSING, CLEARING, SCORING, PLACING, KINDS = range(11)
# Each depth of the look-ahead has its own copy.
OUTCOME, AIMING, DECLARED, PLAYED, GIVEN, STAGES = range(6)
COPIES = STAGES + RANGE


@compiled
def copy_of(state: State, copies: Array, depth: int) -> State:
    copies[depth] = state
    copy = copies[depth]
    copy.events, copy.rolled, copy.given = 0, 0, 0
    return copy


@compiled
def begin_decision(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, effort: int) -> State:
    """Returns the copy to plan on. Its dice, like the squares tried, follow from the turn and the opponents' places.

    So the planner never sees the real dice, and finds its plan again at each decision of a turn.
    """
    side = desk.side = state.to_move
    desk.standing = standing(state, tables, judge, side, 0)
    desk.stake = 0.01 + (standing(state, tables, judge, side, 1) - standing(state, tables, judge, side, -1)) / 2
    desk.effort, desk.noise, desk.options = effort, np.uint64(state.turn), 0
    for player in range(keeper_of(1 - side), keeper_of(1 - side) + tables.players):
        desk.noise = scramble(desk.noise + np.uint64(state.square[player] & SQUARE_MASK))
    desk.stamp += 1
    locate(state, tables, side, False, desk.columns, desk.ranks)
    copy = copy_of(state, copies, GIVEN)
    copy.stream = desk.noise
    return copy


@compiled
def give_dice(copy: State, first: int, second: int) -> None:
    copy.faces[0], copy.faces[1], copy.given = first, second, 2


@compiled
def jitter(desk: Desk, square: int) -> float:
    """From 0 to 1, and the same throughout a turn. It varies which squares are tried."""
    return int(scramble(desk.noise + np.uint64(square) * STREAM_STEP) >> np.uint64(54)) * (1 / 1024)


@compiled
def key_below(keys: Array, count: int, ceiling: int) -> int:
    """The greatest of the first `count` that is below the ceiling, or 0."""
    best = 0
    for index in range(count):
        best = max(best, keys[index] if keys[index] < ceiling else 0)
    return best


@compiled
def offer(desk: Desk, action: int, worth: float, kind: int, cost: int) -> int:
    """Of several plans that begin with one action, the best counts. Returns its number, or -1 if it does not count."""
    index = 0
    while index < desk.options and desk.plans[index, 0] != action:
        index += 1
    if index == MAX_OPTIONS or (index < desk.options and desk.worths[index] >= worth):
        return -1
    desk.plans[index, 0], desk.plans[index, 1] = action, END
    desk.worths[index], desk.kinds[index], desk.costs[index] = worth, kind, cost
    desk.options = max(desk.options, index + 1)
    return index
