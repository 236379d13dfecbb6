"""Planning kicks, headers and throws."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.perspective import SQUARES
from soccero_agents.managers.planner.lookahead.decision import (
    CLEARING,
    NO_CEILING,
    OPTIONS,
    PASSING,
    SCORING,
    WORST,
    Decision,
    OptionList,
    Room,
    copy_of,
    give_dice,
    item_in,
    jitter,
    key_below,
    key_of,
    offer,
    worth,
)
from soccero_agents.managers.planner.value_network import Valuer
from soccero_agents.managers.shared import padded_dtype
from soccero_gym.compiling import Array, Int64, compiled
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import (
    AIM,
    BORDER,
    CLEAR,
    FAR_GOAL,
    HEADED_BALL,
    HOME,
    State,
    Tables,
    allow_targets,
    count_at,
    distance,
    events,
    forbid_all,
    in_frame,
    in_zone,
    is_deflection,
    judge_shot,
    keeper_reaches_out,
    next_legal,
    play_ball,
    reach_decision,
    x_of,
    y_of,
)

# Plays of the ball that end alike are valued once in a decision, whatever was rolled for them. Such an outcome is
# numbered by its square, or else is one of these.
CLEAR_SHOT, COVERED_SHOT = SQUARES - 2, SQUARES - 1
WITH_MORE = SQUARES  # added to a square for a deflection, or for a ball that may be headed on
OUTCOMES = 2 * SQUARES


class Kicks:
    options: Annotated[OptionList, OPTIONS]  # the targets of the last aim that were tried
    aiming: Room
    outcome: Room
    clearances: Int64  # the targets of the last aim that are neither a pass nor a shot
    clearance_keys: Annotated[Array, np.int32, SQUARES]
    decisions: Int64  # counted
    valued_in: Annotated[Array, np.int32, OUTCOMES]  # the number of the decision
    worths: Annotated[Array, np.float32, OUTCOMES]


KICKS = padded_dtype(Kicks)


@compiled
def forget_outcomes(kicks: Kicks) -> None:
    """For a new decision."""
    kicks.decisions += 1


@compiled
def outcome_number(state: State, tables: Tables, target: int) -> int:
    side = state.to_move
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = keeper_reaches_out(state, tables)
        is_clear = judge_shot(state, tables, 1 - side, state.ball, target, state.in_air, reaches_out) == CLEAR
        return CLEAR_SHOT if is_clear else COVERED_SHOT
    if in_zone(tables, side, target, BORDER):
        return target + (WITH_MORE if is_deflection(state, tables, state.ball, target) else 0)
    lands_on_teammate = count_at(state, side, target) == 1 and distance(tables, state.ball, target) == state.points
    return target + (WITH_MORE if state.in_air and lands_on_teammate else 0)


@compiled
def after_play(state: State, tables: Tables, target: int, keepers_die: int, room: Room) -> State:
    copy = copy_of(state, room)
    give_dice(copy, keepers_die, 1)
    play_ball(copy, tables, target)
    reach_decision(copy, tables)
    return copy


@compiled
def worth_over_saves(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, target: int, room: Room
) -> float:
    """On average over the keeper's die, if he rolls one."""
    after = after_play(state, tables, target, 1, room)
    beaten = worth(after, tables, valuer, decision)
    if not after.events & events.KEEPER_BEATEN:
        return beaten
    goals = 4 if tables.more_goals else 3
    tipped = worth(after_play(state, tables, target, 5, room), tables, valuer, decision)
    held = worth(after_play(state, tables, target, 6, room), tables, valuer, decision)
    return (goals * beaten + (5 - goals) * tipped + held) / 6


@compiled
def target_worth(state: State, tables: Tables, valuer: Valuer, decision: Decision, action: int, kicks: Kicks) -> float:
    target = in_frame(tables, state.to_move, action)
    number = outcome_number(state, tables, target)
    if kicks.valued_in[number] != kicks.decisions:
        kicks.valued_in[number] = kicks.decisions
        kicks.worths[number] = worth_over_saves(state, tables, valuer, decision, target, kicks.outcome)
    return kicks.worths[number]


@compiled
def clearance_key(tables: Tables, decision: Decision, action: int) -> int:
    """Best far from the opponents, near the own players, and forward."""
    x, y = x_of(tables, action), y_of(tables, action)
    ours = least_gap(decision.x, decision.y, 0, x, y, False)
    theirs = least_gap(decision.x, decision.y, 1, x, y, False)
    room = -1.0 if in_zone(tables, HOME, action, BORDER) else min(theirs, 12) - 0.4 * min(ours, 12)
    return key_of(int(100 * (8 + room + 0.2 * y + 3 * jitter(decision, action))), action)


@compiled
def try_passes_and_shots(state: State, tables: Tables, valuer: Valuer, decision: Decision, kicks: Kicks) -> float:
    """And deflections. The other targets are ranked as clearances. Returns the best worth, or WORST."""
    kicks.options.count = kicks.clearances = 0
    best = WORST
    action = next_legal(state, tables, 0)
    while action >= 0:
        target = in_frame(tables, state.to_move, action)
        is_out = in_zone(tables, HOME, action, BORDER)
        is_goal = in_zone(tables, HOME, action, FAR_GOAL)
        is_pass = count_at(state, state.to_move, target) == 1
        if is_goal or is_pass or (is_out and is_deflection(state, tables, state.ball, target)):
            found = target_worth(state, tables, valuer, decision, action, kicks)
            offer(action, found, SCORING if is_out else PASSING, 0, kicks.options)
            best = max(best, found)
        else:
            kicks.clearance_keys[kicks.clearances] = clearance_key(tables, decision, action)
            kicks.clearances += 1
        action = next_legal(state, tables, action + 1)
    return best


@compiled
def try_clearances(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, wanted: int, kicks: Kicks
) -> float:
    """The best ranked. Returns the best worth, or WORST."""
    best = WORST
    key = NO_CEILING
    for _ in range(min(kicks.clearances, wanted)):
        key = key_below(kicks.clearance_keys, kicks.clearances, key)
        found = target_worth(state, tables, valuer, decision, item_in(key), kicks)
        offer(item_in(key), found, CLEARING, 0, kicks.options)
        best = max(best, found)
    return best


@compiled
def find_targets(state: State, tables: Tables, valuer: Valuer, decision: Decision, kicks: Kicks) -> None:
    """For the aim that is being decided."""
    try_passes_and_shots(state, tables, valuer, decision, kicks)
    try_clearances(state, tables, valuer, decision, 2 * decision.width, kicks)


@compiled
def aim_worth(state: State, tables: Tables, valuer: Valuer, decision: Decision, kicks: Kicks) -> float:
    """Of an aim that may follow the decision, for which fewer clearances are tried. WORST if it has no target."""
    best = try_passes_and_shots(state, tables, valuer, decision, kicks)
    wanted = 2 + decision.width // 2 if best == WORST else 1 + decision.width // 6
    return max(best, try_clearances(state, tables, valuer, decision, wanted, kicks))


@compiled
def take_aim(copy: State, tables: Tables) -> None:
    """With the roll that has been set on it."""
    copy.phase = AIM
    forbid_all(copy, tables)
    allow_targets(copy, tables)


@compiled
def kick_worth(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, no_target: float, kicks: Kicks
) -> float:
    """With the points rolled, on average over the kick die. A kick without a target is worth `no_target`."""
    copy = copy_of(state, kicks.aiming)
    total = 0.0
    for bends in range(2):  # the kick die only says whether the ball may bend, on half of its faces
        copy.may_bend = bends == 1
        take_aim(copy, tables)
        found = aim_worth(copy, tables, valuer, decision, kicks)
        total += no_target if found == WORST else found
    return total / 2


@compiled
def lofted_worth(state: State, tables: Tables, valuer: Valuer, decision: Decision, roll: int, kicks: Kicks) -> float:
    """Of a header or a throw, on average over its die."""
    copy = copy_of(state, kicks.aiming)
    copy.roll = roll
    copy.may_bend = False
    copy.in_air = True
    copy.headers += 1 if roll == HEADED_BALL else 0
    total = 0.0
    for die in range(1, 7):
        copy.points = die
        take_aim(copy, tables)
        total += aim_worth(copy, tables, valuer, decision, kicks)
    return total / 6
