"""The best few options of each decision, described for the policy that picks one."""

import math
from typing import NamedTuple

import numpy as np

from soccero_agents.managers.common.writing import on, put
from soccero_agents.managers.planner.declarations import plan_declaration
from soccero_agents.managers.planner.judge import value, worth, worth_if_ended
from soccero_agents.managers.planner.kicks import best_target, header_worth, kick_worth
from soccero_agents.managers.planner.options import (
    BUTTON,
    COPIES,
    END,
    KINDS,
    OUTCOME,
    WORST,
    begin_decision,
    copy_of,
    offer,
)
from soccero_agents.managers.planner.records import DESK, MAX_PLAN, Desk, Judge, blank
from soccero_agents.managers.planner.runs import plan_runs
from soccero_agents.managers.planner.set_pieces import plan_lift, plan_place
from soccero_agents.managers.planner.tackles import plan_tackles
from soccero_agents.managers.planner.view import ball_or_spot
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    BUTTONS,
    DECLARE,
    DONE,
    HEAD,
    HEADER,
    KICK,
    LIFT,
    OPEN_PLAY,
    OVER,
    PLACE,
    RUN,
    SELECT,
    STATE,
    State,
    Tables,
    holds_ball,
    is_legal,
    move,
    next_legal,
    row_in_frame,
)

LISTED = 6
ABSENT = -1e9  # the logit of a place in the list that no option fills
KIND_AT = 4
BUTTON_AT = KIND_AT + KINDS
OPTION_FEATURES = BUTTON_AT + len(BUTTONS)
DECISION_FEATURES = OVER + 11
# An option that is this many stakes behind the best starts with an eighth of its odds.
TOLERANCE, DECLARING_TOLERANCE = 0.002, 0.02
MAX_TRIED = 16  # when every legal action is played out


class Shortlist(NamedTuple):
    """By decision, and then by option, best first."""

    plans: Array  # the actions up to the next roll or the end of the turn, and then END; no action if no option
    priors: Array  # as logits
    options: Array
    decisions: Array
    anchors: Array  # the planner's own estimate of the decision's value


@compiled
def plan_plainly(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    action = next_legal(state, tables, 0)
    while action >= 0 and desk.options < MAX_TRIED:
        copy = copy_of(state, copies, OUTCOME)
        move(copy, tables, action)
        ends = state.phase == RUN and copy.phase <= RUN and copy.turn == state.turn
        offer(
            desk,
            action,
            worth_if_ended(copy, tables, judge, desk) if ends else worth(copy, tables, judge, desk),
            BUTTON,
            0,
        )
        action = next_legal(state, tables, action + 1)


@compiled
def plan_buttons(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """In the phases select and header."""
    ended = worth_if_ended(copy_of(state, copies, OUTCOME), tables, judge, desk)
    offer(desk, tables.squares + DONE, ended, BUTTON, 0)
    if is_legal(state, tables.squares + KICK):
        offer(desk, tables.squares + KICK, kick_worth(state, tables, judge, desk, copies, ended), BUTTON, state.points)
    if is_legal(state, tables.squares + HEAD):
        offer(desk, tables.squares + HEAD, header_worth(state, tables, judge, desk, copies), BUTTON, 0)


@compiled
def plan(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> float:
    """Offers at least one option. Returns the judge's value before a declaration, and otherwise WORST."""
    now = value(state, tables, judge, desk) if state.phase == DECLARE else WORST
    if state.phase == DECLARE:
        plan_declaration(state, tables, judge, desk, copies, now)
    if state.phase == SELECT or state.phase == RUN:
        plan_runs(state, tables, judge, desk, copies)
        plan_tackles(state, tables, judge, desk, copies)
    if state.phase == SELECT or state.phase == HEADER:
        plan_buttons(state, tables, judge, desk, copies)
    elif state.phase == AIM:
        best_target(state, tables, judge, desk, copies, True)
    elif state.phase == LIFT:
        plan_lift(state, tables, judge, desk, copies)
    elif state.phase == PLACE:
        plan_place(state, tables, judge, desk, copies)
    if desk.options == 0:
        plan_plainly(state, tables, judge, desk, copies)
    return now


@compiled
def best_option(desk: Desk) -> int:
    best = 0
    for index in range(1, desk.options):
        best = index if desk.worths[index] > desk.worths[best] else best
    return best


@compiled
def write_option(state: State, tables: Tables, desk: Desk, index: int, best: float, out: Array) -> float:
    """Returns its prior."""
    tolerance = (DECLARING_TOLERANCE if state.phase == DECLARE else TOLERANCE) * desk.stake
    behind, cost = math.log1p((best - desk.worths[index]) / tolerance), desk.costs[index]
    put(out, 0, (behind / 2, on(behind == 0), cost / 6, on(cost == state.points)))
    out[KIND_AT + desk.kinds[index]] = 1
    if desk.plans[index, 0] >= tables.squares:
        out[BUTTON_AT + desk.plans[index, 0] - tables.squares] = 1
    return -3 * behind


@compiled
def write_decision(state: State, tables: Tables, desk: Desk, best: float, anchor: float, out: Array) -> None:
    side = state.to_move
    ball = on(holds_ball(state, side)), on(holds_ball(state, 1 - side))
    height = 2 * row_in_frame(tables, side, ball_or_spot(state, tables)) / tables.height - 1
    turn = state.points / 6, on(state.spent), on(state.restart != OPEN_PLAY), on(state.turn_side == side)
    worths = 2 * anchor / desk.stake, 10 * (best - anchor) / desk.stake, desk.stake / 2
    facts = (*ball, height, *turn, *worths, max(-1.0, min(1.0, desk.standing / 2)))
    out[state.phase] = 1
    put(out, OVER, facts)


@kernel
def _list_options(
    states: Array, tables_array: Array, judges: Array, desks: Array, copies: Array, effort: int, out: Shortlist
) -> None:
    tables, judge, desk = tables_array[0], judges[0], desks[0]
    for row in range(len(states)):
        state = begin_decision(states[row], tables, judge, desk, copies, effort)
        now = plan(state, tables, judge, desk, copies)
        best = desk.worths[best_option(desk)]
        for place in range(min(LISTED, desk.options)):
            index, step = best_option(desk), 0
            while desk.plans[index, step] != END:
                out.plans[row, place, step], step = desk.plans[index, step], step + 1
            out.priors[row, place] = write_option(state, tables, desk, index, best, out.options[row, place])
            desk.worths[index] = WORST
        out.anchors[row] = best if now == WORST else now
        write_decision(state, tables, desk, best, out.anchors[row], out.decisions[row])


def workplace() -> tuple[Array, Array]:
    """A desk, and room for the copies."""
    return blank(DESK), np.zeros(COPIES, STATE)


def shortlist(states: Array, tables: Array, judges: Array, effort: int) -> Shortlist:
    """For unfinished matches."""
    count = len(states)
    out = Shortlist(
        np.full((count, LISTED, MAX_PLAN), END, np.int16),
        np.full((count, LISTED), ABSENT, np.float32),
        np.zeros((count, LISTED, OPTION_FEATURES), np.float32),
        np.zeros((count, DECISION_FEATURES), np.float32),
        np.zeros(count, np.float32),
    )
    _list_options(states, tables, judges, *workplace(), effort, out)
    return out
