"""A second look at the best plans: what the opponent could do about each, with each roll.

The value only estimates that. Where a search of his reply finds otherwise, the plan's worth is corrected.
"""

from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import WORST, after_plan
from soccero_agents.managers.planner.lookahead.finalists import Finalists, admit
from soccero_agents.managers.planner.lookahead.kicks import lofted_worth
from soccero_agents.managers.planner.lookahead.options import (
    CLEARING,
    PASSING,
    PLACING,
    REFUSED,
    Options,
    best_option,
    copy_plan,
)
from soccero_agents.managers.planner.lookahead.rolls import best_roll_worth, find_turns_by_roll
from soccero_agents.managers.planner.lookahead.workspace import Workspace, begin_decision
from soccero_agents.managers.planner.value.evaluator import Evaluator, discount_of, value
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    DONE,
    LIFT,
    OPEN_PLAY,
    PLACE,
    RUN,
    SELECT,
    State,
    Tables,
    holds_ball,
    move,
)


@compiled
def faces_reply(state: State) -> bool:
    """With the ball, or when placing players against a restart. In defence a second look gains nothing."""
    if state.phase == PLACE:
        return state.to_move != state.turn_side
    return state.phase == AIM or (state.phase in (SELECT, RUN) and not holds_ball(state, 1 - state.to_move))


@compiled
def add_single_actions(tables: Tables, options: Options, finalists: Finalists) -> None:
    """Passes, clearances, places, and ending the turn."""
    for index in range(options.count):
        action = options.plans[index, 0]
        if options.kinds[index] in (PASSING, CLEARING, PLACING) or action == tables.squares + DONE:
            place = admit(-1 - action, options.worths[index], finalists)
            if place != REFUSED:
                copy_plan(options.plans[index], finalists.plans[place])


@compiled
def surprise(after: State, tables: Tables, evaluator: Evaluator, side: int, reply: Workspace) -> float:
    """What a search of the reply adds to the side's worth of the position. 0 where there is none to search."""
    is_open_to_him = after.restart == OPEN_PLAY and holds_ball(after, after.to_move)
    if after.to_move == side or is_open_to_him or (after.phase != DECLARE and after.phase != AIM):
        return 0.0
    state = begin_decision(after, tables, evaluator, tuning.REPLY_WIDTH, reply)
    decision = reply.decision
    expected = reply.rolls.retaken = value(state, tables, evaluator, decision.side)
    if state.phase == AIM:  # of a throw-in, whose die the value does not see
        found = lofted_worth(state, tables, evaluator, decision, state.roll, reply.kicks)
    else:
        find_turns_by_roll(state, tables, evaluator, decision, reply.runs, reply.tackles, reply.rolls)
        found = best_roll_worth(state, tables, evaluator, decision, reply.kicks, reply.rolls)
    return tuning.REPLY_TRUST * discount_of(after, evaluator) * (expected - found)


@compiled
def is_close(options: Options, margin: float) -> bool:
    """Whether another first action is within the margin of the best."""
    best = best_option(options)
    rivals = 0
    for index in range(options.count):
        rivals += 1 if options.worths[index] > options.worths[best] - margin else 0
    return rivals > 1


@compiled
def rerank(action: int, finalists: Finalists, options: Options) -> None:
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
def weigh_replies(
    state: State, tables: Tables, evaluator: Evaluator, most: int, work: Workspace, reply: Workspace
) -> None:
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
        finalists.worths[index] += surprise(after, tables, evaluator, work.decision.side, reply)
        rerank(finalists.plans[index, 0], finalists, options)
