"""The best few options of each decision, after a look at the opponent's reply, described for the policy."""

import math
from typing import NamedTuple

import numpy as np

from soccero_agents.core.plans import END
from soccero_agents.managers.networks import ABSENT
from soccero_agents.managers.planner.features.perspective import ball_or_spot
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import (
    CLEARING,
    KINDS,
    MAX_PLAN,
    PASSING,
    PLACING,
    REFUSED,
    WORST,
    Decision,
    Finalists,
    OptionList,
    admit,
    after_plan,
    best_option,
    copy_plan,
)
from soccero_agents.managers.planner.lookahead.kicks import lofted_worth
from soccero_agents.managers.planner.lookahead.planning import (
    WORKSPACE,
    Workspace,
    begin_decision,
    best_roll_worth,
    find_options,
    find_turns_by_roll,
)
from soccero_agents.managers.planner.value_network import ValueFunction, Valuer, ValuerArrays, discount_of, value
from soccero_agents.managers.shared import blank, on, put
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    BUTTONS,
    DECLARE,
    DONE,
    LIFT,
    OPEN_PLAY,
    OVER,
    PLACE,
    RUN,
    SELECT,
    State,
    Tables,
    holds_ball,
    move,
    row_in_frame,
)

# A second look at the best plans: what the opponent could do about each, with each roll.
#
# The value only estimates that. Where a search of his reply finds otherwise, the plan's worth is corrected.


@compiled
def faces_reply(state: State) -> bool:
    """With the ball, or when placing players against a restart. In defence a second look gains nothing."""
    if state.phase == PLACE:
        return state.to_move != state.turn_side
    return state.phase == AIM or (state.phase in (SELECT, RUN) and not holds_ball(state, 1 - state.to_move))


@compiled
def add_single_actions(tables: Tables, options: OptionList, finalists: Finalists) -> None:
    """Passes, clearances, places, and ending the turn."""
    for index in range(options.count):
        action = options.plans[index, 0]
        if options.kinds[index] in (PASSING, CLEARING, PLACING) or action == tables.squares + DONE:
            place = admit(-1 - action, options.worths[index], finalists)
            if place != REFUSED:
                copy_plan(options.plans[index], finalists.plans[place])


@compiled
def surprise(after: State, tables: Tables, valuer: Valuer, side: int, reply: Workspace) -> float:
    """What a search of the reply adds to the side's worth of the position. 0 where there is none to search."""
    is_open_to_him = after.restart == OPEN_PLAY and holds_ball(after, after.to_move)
    if after.to_move == side or is_open_to_him or (after.phase != DECLARE and after.phase != AIM):
        return 0.0
    state = begin_decision(after, tables, valuer, tuning.REPLY_WIDTH, reply)
    decision = reply.decision
    expected = reply.rolls.retaken = value(state, tables, valuer, decision.side)
    if state.phase == AIM:  # of a throw-in, whose die the value does not see
        found = lofted_worth(state, tables, valuer, decision, state.roll, reply.kicks)
    else:
        find_turns_by_roll(state, tables, valuer, decision, reply.runs, reply.tackles, reply.rolls)
        found = best_roll_worth(state, tables, valuer, decision, reply.kicks, reply.rolls)
    return tuning.REPLY_TRUST * discount_of(after, valuer) * (expected - found)


@compiled
def is_close(options: OptionList, margin: float) -> bool:
    """Whether another first action is within the margin of the best."""
    best = best_option(options)
    rivals = 0
    for index in range(options.count):
        rivals += 1 if options.worths[index] > options.worths[best] - margin else 0
    return rivals > 1


@compiled
def rerank(action: int, finalists: Finalists, options: OptionList) -> None:
    """The option that begins with the action takes the worth and the plan of its best finalist."""
    for option in range(options.count):
        if options.plans[option, 0] == action:
            options.worths[option] = WORST
            for index in range(finalists.count):
                if finalists.plans[index, 0] == action and finalists.worths[index] > options.worths[option]:
                    options.worths[option] = finalists.worths[index]
                    copy_plan(finalists.plans[index], options.plans[option])


@compiled
def next_finalist(finalists: Finalists, seen: int, least: float) -> int:
    """The best that is not in the set `seen` and is worth more than `least`, or REFUSED."""
    best = REFUSED
    for index in range(finalists.count):
        if (seen >> index) & 1 == 0 and finalists.worths[index] > least:
            best, least = index, finalists.worths[index]
    return best


@compiled
def weigh_replies(state: State, tables: Tables, valuer: Valuer, most: int, work: Workspace, reply: Workspace) -> None:
    """Corrects the options that `find_options` left in `work`, best first, for as long as the choice is close."""
    options = work.options
    finalists = work.runs.tries.finalists
    margin = tuning.REPLY_MARGIN * work.decision.stake
    if state.phase == AIM or state.phase == PLACE:
        finalists.count = 0
    add_single_actions(tables, options, finalists)
    seen = 0
    for _ in range(most):
        index = next_finalist(finalists, seen, options.worths[best_option(options)] - margin)
        if index == REFUSED or not is_close(options, margin):
            return
        seen |= 1 << index
        after = after_plan(state, tables, finalists.plans[index], work.outcome)
        if state.phase == PLACE and after.phase == LIFT:  # a free move counts as the side's last
            move(after, tables, tables.squares + DONE)
        finalists.worths[index] += surprise(after, tables, valuer, work.decision.side, reply)
        rerank(finalists.plans[index, 0], finalists, options)


# The best few options of each decision, described for the policy that picks one.

LISTED = 6
# The policy's inputs, which are frozen with the saved format.
KIND_AT = 4
BUTTON_AT = KIND_AT + KINDS
OPTION_FEATURES = BUTTON_AT + len(BUTTONS)
PHASE_COUNT = OVER  # the phases in which there is a decision; their one-hot comes first
DECISION_FEATURES = PHASE_COUNT + 11


class Shortlist(NamedTuple):
    """By decision, and then by option, best first."""

    plans: Array  # padded with END, which is all that a place without an option has
    worths: Array
    priors: Array  # as logits
    options: Array  # the features of each
    decisions: Array  # the features of the decision
    estimates: Array  # the best option's worth, or the position's value before a declaration; the critic corrects it


@compiled
def write_option(state: State, tables: Tables, options: OptionList, index: int, log_gap: float, out: Array) -> None:
    cost = options.costs[index]
    action = options.plans[index, 0]
    put(out, 0, (log_gap / 2, on(log_gap == 0), cost / 6, on(cost == state.points)))
    out[KIND_AT + options.kinds[index]] = 1
    if action >= tables.squares:
        out[BUTTON_AT + action - tables.squares] = 1


@compiled
def write_decision(state: State, tables: Tables, decision: Decision, best: float, estimate: float, out: Array) -> None:
    side = decision.side
    ball = on(holds_ball(state, side)), on(holds_ball(state, 1 - side))
    height = 2 * row_in_frame(tables, side, ball_or_spot(state, tables)) / tables.height - 1
    turn = state.points / 6, on(state.spent), on(state.restart != OPEN_PLAY), on(state.turn_side == side)
    worths = 2 * estimate / decision.stake, 10 * (best - estimate) / decision.stake, decision.stake / 2
    standing = max(-1.0, min(1.0, decision.standing / 2))
    out[state.phase] = 1
    put(out, PHASE_COUNT, (*ball, height, *turn, *worths, standing))


@compiled
def write_shortlist(
    state: State, tables: Tables, decision: Decision, row: int, options: OptionList, out: Shortlist
) -> None:
    """Writes the best LISTED options with their priors and features. It overwrites their worths in `options`."""
    best = options.worths[best_option(options)]
    tolerance = (tuning.DECLARING_TOLERANCE if state.phase == DECLARE else tuning.TOLERANCE) * decision.stake
    for place in range(min(LISTED, options.count)):
        index = best_option(options)
        log_gap = math.log1p((best - options.worths[index]) / tolerance)
        copy_plan(options.plans[index], out.plans[row, place])
        write_option(state, tables, options, index, log_gap, out.options[row, place])
        out.worths[row, place] = options.worths[index]
        out.priors[row, place] = -tuning.PRIOR_SLOPE * log_gap
        options.worths[index] = WORST
    write_decision(state, tables, decision, best, out.estimates[row], out.decisions[row])


@kernel
def _list_options(
    states: Array,
    tables_array: Array,
    arrays: ValuerArrays,
    width: int,
    replies: int,
    workspaces: tuple[Array, Array],
    out: Shortlist,
) -> None:
    tables = tables_array[0]
    networks, geometries, descriptions, activations = arrays
    valuer = Valuer(networks[0], geometries[0], descriptions[0], activations[0])
    work = workspaces[0][0]
    for row in range(len(states)):
        state = begin_decision(states[row], tables, valuer, width, work)
        out.estimates[row] = find_options(state, tables, valuer, work)
        if replies and faces_reply(state):
            weigh_replies(state, tables, valuer, replies, work, workspaces[1][0])
            out.estimates[row] = work.options.worths[best_option(work.options)]
        write_shortlist(state, tables, work.decision, row, work.options, out)


def shortlist(states: Array, tables: Array, value: ValueFunction, width: int, replies: int = 0) -> Shortlist:
    """For unfinished matches, with that search width, and a look at the replies to up to so many plans."""
    count = len(states)
    out = Shortlist(
        np.full((count, LISTED, MAX_PLAN), END, np.int16),
        np.zeros((count, LISTED), np.float32),
        np.full((count, LISTED), ABSENT, np.float32),
        np.zeros((count, LISTED, OPTION_FEATURES), np.float32),
        np.zeros((count, DECISION_FEATURES), np.float32),
        np.zeros(count, np.float32),
    )
    work = blank(WORKSPACE)
    workspaces = work, blank(WORKSPACE) if replies else work
    _list_options(states, tables, value.with_scratch(), width, replies, workspaces, out)
    return out
