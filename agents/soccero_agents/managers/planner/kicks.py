"""Planning kicks, headers and throws."""

from soccero_agents.managers.planner.judge import worth
from soccero_agents.managers.planner.options import (
    AIMING,
    CLEARING,
    OUTCOME,
    PASSING,
    SCORING,
    WORST,
    copy_of,
    give_dice,
    jitter,
    key_below,
    offer,
)
from soccero_agents.managers.planner.records import SQUARES, Desk, Judge
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import (
    AIM,
    BORDER,
    CLEAR,
    FAR_GOAL,
    HEADED_BALL,
    PENALTY,
    SQUARE_MASK,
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
    next_legal,
    play_ball,
    reach_decision,
    x_of,
    y_of,
)


@compiled
def play_with_die(
    state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, target: int, die: int
) -> float:
    copy = copy_of(state, copies, OUTCOME)
    give_dice(copy, die, 1)
    play_ball(copy, tables, target)
    reach_decision(copy, tables)
    return worth(copy, tables, judge, desk)


@compiled
def outcome_number(state: State, tables: Tables, target: int) -> int:
    """Plays of the ball with one number end alike, whatever was rolled for them."""
    side = state.to_move
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = tables.intercept or state.restart == PENALTY
        is_clear = judge_shot(state, tables, 1 - side, state.ball, target, state.in_air, reaches_out) == CLEAR
        return SQUARE_MASK - (1 if is_clear else 0)
    if in_zone(tables, side, target, BORDER):
        return target + (SQUARES if is_deflection(state, tables, state.ball, target) else 0)
    may_head = (
        state.in_air and count_at(state, side, target) == 1 and distance(tables, state.ball, target) == state.points
    )
    return target + (SQUARES if may_head else 0)


@compiled
def target_worth(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, target: int) -> float:
    """On average over the keeper's die."""
    number = outcome_number(state, tables, target)
    if desk.known[number] != desk.stamp:
        total = play_with_die(state, tables, judge, desk, copies, target, 1)
        if copies[OUTCOME].events & events.KEEPER_BEATEN:
            goals = 4 if tables.more_goals else 3
            total = goals * total + (5 - goals) * play_with_die(state, tables, judge, desk, copies, target, 5)
            total = (total + play_with_die(state, tables, judge, desk, copies, target, 6)) / 6
        desk.known[number], desk.noted[number] = desk.stamp, total
    return desk.noted[number]


@compiled
def clearance_key(tables: Tables, desk: Desk, action: int) -> int:
    """Ranks the targets without a teammate: far from the opponents, near the own players, and forward."""
    x, y = x_of(tables, action), y_of(tables, action)
    ours = least_gap(desk.columns, desk.ranks, 0, x, y, False)
    theirs = least_gap(desk.columns, desk.ranks, 1, x, y, False)
    room = -1.0 if in_zone(tables, 0, action, BORDER) else min(theirs, 12) - 0.4 * min(ours, 12)
    return int(100 * (8 + room + 0.2 * y + 3 * jitter(desk, action))) * SQUARES + action


@compiled
def best_target(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, is_root: bool) -> float:
    """Tries all passes, goals and deflections, and the likeliest other targets. WORST if there is no target."""
    side, best, others, action = state.to_move, WORST, 0, next_legal(state, tables, 0)
    while action >= 0:
        target = in_frame(tables, side, action)
        is_goal, is_out = in_zone(tables, 0, action, FAR_GOAL), in_zone(tables, 0, action, BORDER)
        if is_goal or count_at(state, side, target) or (is_out and is_deflection(state, tables, state.ball, target)):
            found = target_worth(state, tables, judge, desk, copies, target)
            best = max(best, found)
            if is_root:
                offer(desk, action, found, SCORING if is_out else PASSING, 0)
        else:
            desk.keys[others] = clearance_key(tables, desk, action)
            others += 1
        action = next_legal(state, tables, action + 1)
    key, in_passing = 1 << 30, 2 + desk.effort // 2 if best == WORST else 1 + desk.effort // 6
    for _ in range(min(others, 2 * desk.effort if is_root else in_passing)):
        key = key_below(desk.keys, others, key)
        action = key & SQUARE_MASK
        found = target_worth(state, tables, judge, desk, copies, in_frame(tables, side, action))
        best = max(best, found)
        if is_root:
            offer(desk, action, found, CLEARING, 0)
    return best


@compiled
def aim_worth(copy: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> float:
    """Of a copy whose roll has been set."""
    copy.phase = AIM
    forbid_all(copy, tables)
    allow_targets(copy, tables)
    return best_target(copy, tables, judge, desk, copies, False)


@compiled
def kick_worth(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, retaken: float) -> float:
    """With the points rolled, on average over the kick die. A kick without a target is worth `retaken`."""
    total, copy = 0.0, copy_of(state, copies, AIMING)
    for bends in range(2):
        copy.may_bend = bends == 1
        found = aim_worth(copy, tables, judge, desk, copies)
        total += retaken if found == WORST else found
    return total / 2


@compiled
def header_worth(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> float:
    total, copy = 0.0, copy_of(state, copies, AIMING)
    copy.roll, copy.may_bend, copy.in_air, copy.headers = HEADED_BALL, False, True, state.headers + 1
    for die in range(1, 7):
        copy.points = die
        total += aim_worth(copy, tables, judge, desk, copies)
    return total / 6
