"""The best few options of each decision, described for the policy that picks one."""

import math
from typing import NamedTuple

import numpy as np

from soccero_agents.managers.common.design import ABSENT, END
from soccero_agents.managers.common.records import blank
from soccero_agents.managers.common.writing import on, put
from soccero_agents.managers.planner.features.view import ball_or_spot
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision
from soccero_agents.managers.planner.lookahead.options import KINDS, MAX_PLAN, Options, best_option, copy_plan
from soccero_agents.managers.planner.lookahead.planning import find_options
from soccero_agents.managers.planner.lookahead.replies import faces_reply, weigh_replies
from soccero_agents.managers.planner.lookahead.workspace import WORKSPACE, begin_decision
from soccero_agents.managers.planner.value.evaluator import Evaluator, EvaluatorArrays, ValueFunction
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import BUTTONS, DECLARE, OPEN_PLAY, OVER, State, Tables, holds_ball, row_in_frame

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
def write_option(state: State, tables: Tables, options: Options, index: int, log_gap: float, out: Array) -> None:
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
    state: State, tables: Tables, decision: Decision, row: int, options: Options, out: Shortlist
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
    arrays: EvaluatorArrays,
    width: int,
    replies: int,
    workspaces: tuple[Array, Array],
    out: Shortlist,
) -> None:
    tables = tables_array[0]
    networks, geometries, descriptions, activations = arrays
    evaluator = Evaluator(networks[0], geometries[0], descriptions[0], activations[0])
    work = workspaces[0][0]
    for row in range(len(states)):
        state = begin_decision(states[row], tables, evaluator, width, work)
        out.estimates[row] = find_options(state, tables, evaluator, work)
        if replies and faces_reply(state):
            weigh_replies(state, tables, evaluator, replies, work, workspaces[1][0])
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
