"""Looking back on the learner's moves: how lucky the dice were, and which positions the judge should learn from."""

from typing import NamedTuple

import numpy as np

from soccero_agents.managers.planner.declarations import plan_before_rolling, roll_worth
from soccero_agents.managers.planner.judge import delay, favour, gain_in_standing, worth
from soccero_agents.managers.planner.kicks import best_target, header_worth, kick_worth, target_worth
from soccero_agents.managers.planner.layout import FACTS_AT, OUTPUTS
from soccero_agents.managers.planner.options import PLAYED, begin_decision, copy_of
from soccero_agents.managers.planner.records import MAX_BAG, Desk, Judge
from soccero_agents.managers.planner.shortlist import workplace
from soccero_agents.managers.planner.tackles import tackle_worth
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    HEAD,
    HEADER,
    KICK,
    ONE,
    OVER,
    SHOOT,
    SPOT,
    TAKER,
    TWO,
    State,
    Tables,
    events,
    in_frame,
    is_legal,
    move,
)

SAVES = events.KEEPER_BEATEN | events.KEEPER_TIPS | events.KEEPER_HOLDS


class Lesson(NamedTuple):
    """By position. A move's return should be its base, plus the judge's outputs weighted by the mix."""

    matches: Array
    bases: Array
    expected: Array  # that return, by the judge that planned
    mixes: Array
    moving: Array
    starts: Array  # where each position's bag begins in the next two, and where the last ends
    rows: Array  # counted from the first fact
    weights: Array


@compiled
def luck_of(state: State, after: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, action: int) -> float:
    """What the dice of the move gave the mover beyond their average."""
    button = action - tables.squares
    if after.events & events.TACKLE:
        return worth(after, tables, judge, desk) - tackle_worth(state, tables, judge, desk, copies, state.runner)
    if after.events & SAVES and state.phase == AIM:
        target = in_frame(tables, state.to_move, action)
        return worth(after, tables, judge, desk) - target_worth(state, tables, judge, desk, copies, target)
    if button == ONE or button == TWO:
        plan_before_rolling(state, tables, judge, desk, copies)
        expected = roll_worth(state, tables, judge, desk, copies, button, 0.0)
        double = button == TWO and after.faces[0] == after.faces[1]
        return desk.by_roll[1 if double else 0, after.faces[0] + (after.faces[1] if button == TWO else 0)] - expected
    if button == KICK:
        expected = kick_worth(state, tables, judge, desk, copies, 0.0)
    elif button == HEAD:
        expected = header_worth(state, tables, judge, desk, copies)
    elif button == SHOOT:
        expected = roll_worth(state, tables, judge, desk, copies, SHOOT, 0.0)
    else:
        return 0.0
    return (best_target(after, tables, judge, desk, copies, False) if after.phase == AIM else 0.0) - expected


@compiled
def is_judged(state: State, after: State) -> bool:
    """Whether the planner asks the judge about such positions."""
    if after.events & (events.TURN_END | events.START_KICK) or after.to_move != state.to_move:
        return after.phase != OVER
    return after.phase == DECLARE or after.phase == HEADER or state.phase == SPOT or state.phase == TAKER


@compiled
def write_position(after: State, judge: Judge, desk: Desk, out: Lesson, index: int) -> None:
    """After its `worth`, which leaves it described on the desk."""
    for output in range(OUTPUTS):
        out.mixes[index, output] = favour(desk) * delay(after, judge) * desk.mix[output]
    start = out.starts[index]
    for entry in range(desk.count):
        out.rows[start + entry], out.weights[start + entry] = desk.rows[entry] - FACTS_AT, desk.weights[entry]
    out.moving[index], out.starts[index + 1] = desk.moving, start + desk.count


@kernel
def _review(
    states: Array,
    actions: Array,
    tables_array: Array,
    judges: Array,
    desks: Array,
    copies: Array,
    effort: int,
    luck: Array,
    out: Lesson,
) -> int:
    tables, judge, desk, count = tables_array[0], judges[0], desks[0], 0
    for row in range(len(states)):
        state = begin_decision(states[row], tables, judge, desk, copies, effort)
        after = copy_of(states[row], copies, PLAYED)
        move(after, tables, actions[row])
        after.stream = state.stream
        luck[row] = (
            luck_of(state, after, tables, judge, desk, copies, actions[row]) if is_legal(state, actions[row]) else 0
        )
        if is_judged(state, after):
            out.expected[count] = worth(after, tables, judge, desk) - luck[row]
            write_position(after, judge, desk, out, count)
            out.matches[count], out.bases[count] = row, gain_in_standing(after, tables, judge, desk) - luck[row]
            count += 1
    return count


def review(states: Array, actions: Array, tables: Array, judges: Array, effort: int) -> tuple[Array, Lesson]:
    """Of the real matches, just before the actions are played. The luck averages zero."""
    size = len(states)
    luck, matches, moving = np.empty(size, np.float32), np.empty(size, np.int64), np.empty(size, np.int64)
    (bases, expected), mixes = np.empty((2, size), np.float32), np.empty((size, OUTPUTS), np.float32)
    starts, rows, weights = (
        np.zeros(size + 1, np.int32),
        np.empty(size * MAX_BAG, np.int32),
        np.empty(size * MAX_BAG, np.float32),
    )
    out = Lesson(matches, bases, expected, mixes, moving, starts, rows, weights)
    count = _review(states, actions, tables, judges, *workplace(), effort, luck, out)
    bags = rows[: starts[count]].copy(), weights[: starts[count]].copy()
    by_position = (each[:count] for each in (matches, bases, expected, mixes, moving))
    return luck, Lesson._make((*by_position, starts[: count + 1], *bags))
