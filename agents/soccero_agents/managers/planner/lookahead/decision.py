"""One decision as it is planned: what stays the same, who may run, and the options found so far."""

from typing import Annotated

import numpy as np

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.features.perspective import RANGE, SQUARES, locate
from soccero_agents.managers.planner.value_network import Valuer, discount_of, standing_of, value
from soccero_agents.managers.shared import padded_dtype
from soccero_gym.compiling import Array, Float, Int64, Stream, compiled
from soccero_gym.toolkit import (
    MAX_TEAM,
    OVER,
    RUN,
    SQUARE_MASK,
    STATE,
    STREAM_STEP,
    TURN_OVER,
    State,
    Tables,
    end_turn,
    in_frame,
    is_keeper,
    keeper_of,
    may_carry,
    move,
    reach_decision,
    scramble,
)

# What stays the same while one decision is planned, and what a copy of the match is worth to the side that plans.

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
def read_decision(state: State, tables: Tables, valuer: Valuer, width: int, decision: Decision) -> None:
    side = state.to_move
    after_scoring = standing_of(state, tables, valuer, side, 1)
    after_conceding = standing_of(state, tables, valuer, side, -1)
    decision.side = side
    decision.standing = standing_of(state, tables, valuer, side, 0)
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
def gain_in_standing(after: State, tables: Tables, valuer: Valuer, decision: Decision) -> float:
    return standing_of(after, tables, valuer, decision.side, 0) - decision.standing


@compiled
def worth(after: State, tables: Tables, valuer: Valuer, decision: Decision) -> float:
    """The reward of the move that led to this state, plus the discounted value of the state."""
    gain = gain_in_standing(after, tables, valuer, decision)
    if after.phase == OVER:
        return gain
    return gain + discount_of(after, valuer) * value(after, tables, valuer, decision.side)


@compiled
def worth_if_ended(copy: State, tables: Tables, valuer: Valuer, decision: Decision) -> float:
    """Ends the turn on `copy`, in place, and returns the worth of that position."""
    if copy.phase != TURN_OVER:
        end_turn(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, valuer, decision)


# Who may run, and as what. A shirt mask is a set of one side's players, with a bit for each shirt.

FIELD_PLAYER, KEEPER, HOLDER, ROLES = range(4)
KEEPERS_REACH = 4  # the longest run that is tried for him


@compiled
def player_of(side: int, shirt: int) -> int:
    """His index in the state. The keeper wears shirt 0."""
    return keeper_of(side) + shirt


@compiled
def role_of(state: State, player: int) -> int:
    if state.square[player] == state.ball and not state.left_ball:
        return HOLDER
    return KEEPER if is_keeper(player) else FIELD_PLAYER


@compiled
def reach_of(role: int, points: int) -> int:
    return min(points, KEEPERS_REACH) if role == KEEPER else points


@compiled
def start_of(state: State, tables: Tables, player: int) -> int:
    """A player who is off the board starts from his goal."""
    return state.square[player] if state.square[player] >= 0 else in_frame(tables, state.to_move, tables.goal_mouth)


@compiled
def runners(state: State, tables: Tables) -> int:
    """The shirt mask of those who may run. The planner never leaves the ball, so a holder must be allowed to carry."""
    shirt_mask = 0
    for shirt in range(tables.players):
        player = player_of(state.to_move, shirt)
        may_run = state.square[player] >= 0 and (role_of(state, player) != HOLDER or may_carry(state, tables))
        shirt_mask |= (1 if may_run and (state.phase != RUN or player == state.runner) else 0) << shirt
    return shirt_mask


@compiled
def first_action(state: State, tables: Tables, player: int, square: int) -> int:
    """Of a run: the square if the player has been selected, and otherwise his own."""
    return in_frame(tables, state.to_move, square if state.phase == RUN else state.square[player])


# Taking items best first, without sorting.
#
# A key is `score * SQUARES + item`, so no two are equal. The next best is the greatest key below the last, the ceiling.

NO_KEY = 0
NO_CEILING = 1 << 31  # above every key


@compiled
def key_of(score: int, item: int) -> int:
    return score * SQUARES + item


@compiled
def score_in(key: int) -> int:
    return key // SQUARES


@compiled
def item_in(key: int) -> int:
    return key & (SQUARES - 1)


@compiled
def key_below(keys: Array, count: int, ceiling: int) -> int:
    """The greatest of the first `count` that is below the ceiling, or NO_KEY."""
    best = NO_KEY
    for index in range(count):
        best = max(best, keys[index] if keys[index] < ceiling else NO_KEY)
    return best


# A list of options. An option is a first action, with the best plan found that begins with it.

MAX_OPTIONS = 256
MAX_PLAN = 2 * RANGE + 2  # actions, with END
REFUSED = -1  # in place of an option's number
BUTTON, RUNNING, KEEPING, CARRYING, FETCHING, TACKLING, PASSING, CLEARING, SCORING, PLACING, KINDS = range(11)


class OptionList:
    count: Int64
    worths: Annotated[Array, np.float64, MAX_OPTIONS]
    kinds: Annotated[Array, np.int16, MAX_OPTIONS]
    costs: Annotated[Array, np.int16, MAX_OPTIONS]  # in points
    plans: Annotated[Array, np.int16, MAX_OPTIONS, MAX_PLAN]


OPTIONS = padded_dtype(OptionList)


@compiled
def offer(action: int, worth: float, kind: int, cost: int, options: OptionList) -> int:
    """Lists a plan of one action, unless a better plan begins with it. Returns the option's number, or REFUSED."""
    index = 0
    while index < options.count and options.plans[index, 0] != action:
        index += 1
    if index == MAX_OPTIONS or (index < options.count and options.worths[index] >= worth):
        return REFUSED
    options.plans[index, 0] = action
    options.plans[index, 1] = END
    options.worths[index] = worth
    options.kinds[index] = kind
    options.costs[index] = cost
    options.count = max(options.count, index + 1)
    return index


@compiled
def copy_plan(plan: Array, out: Array) -> int:
    """Returns its length."""
    length = 0
    while plan[length] != END:
        out[length] = plan[length]
        length += 1
    out[length] = END
    return length


@compiled
def offer_all(found: OptionList, options: OptionList) -> None:
    for each in range(found.count):
        index = offer(found.plans[each, 0], found.worths[each], found.kinds[each], found.costs[each], options)
        if index != REFUSED:
            copy_plan(found.plans[each], options.plans[index])


@compiled
def best_option(options: OptionList) -> int:
    best = 0
    for index in range(1, options.count):
        best = index if options.worths[index] > options.worths[best] else best
    return best


# The best few plans that open differently: those worth a second look, at the opponent's reply.
#
# Options keep one plan for each first action, so all the carries of a turn are one option. Here each is a finalist.

MAX_FINALISTS = 16
SAME = 1e-7  # plans whose worths are this close lead to one position, in another order


class Finalists:
    count: Int64
    floor: Float  # the least of their worths
    openings: Annotated[Array, np.int64, MAX_FINALISTS]  # a number for each one's first run, or its only action
    worths: Annotated[Array, np.float64, MAX_FINALISTS]
    plans: Annotated[Array, np.int16, MAX_FINALISTS, MAX_PLAN]


FINALISTS = padded_dtype(Finalists)


@compiled
def admit(opening: int, worth: float, finalists: Finalists) -> int:
    """Returns the place at which to write the plan, or REFUSED."""
    if finalists.count == MAX_FINALISTS and worth <= finalists.floor:
        return REFUSED
    place = finalists.count
    worst = 0
    for index in range(finalists.count):
        if abs(finalists.worths[index] - worth) < SAME:
            return REFUSED
        place = index if finalists.openings[index] == opening else place
        worst = index if finalists.worths[index] < finalists.worths[worst] else worst
    if place == MAX_FINALISTS:
        place = worst
    elif place < finalists.count and finalists.worths[place] > worth:
        return REFUSED
    finalists.count = max(finalists.count, place + 1)
    finalists.openings[place] = opening
    finalists.worths[place] = finalists.floor = worth
    for index in range(finalists.count):
        finalists.floor = min(finalists.floor, finalists.worths[index])
    return place
