"""Planning a declaration: the average, over the rolls, of the best that could be done with each."""

import numpy as np

from soccero_agents.managers.planner.judge import worth
from soccero_agents.managers.planner.kicks import kick_worth
from soccero_agents.managers.planner.layout import LOOSE
from soccero_agents.managers.planner.options import BUTTON, DECLARED, OUTCOME, WORST, copy_of, offer
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.runs import POINT, plan_first_runs
from soccero_agents.managers.planner.tackles import plan_tackles
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    ANNOUNCED_SHOT,
    HANDS,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    SELECT,
    SHOOT,
    TWO,
    TWO_DICE,
    State,
    Tables,
    holds_ball,
    is_legal,
    move,
    x_of,
    y_of,
)

# Rolls as points, whether they are a double, and in how many of 36 cases. Below FULL_EFFORT, a kick is tried only
# with the points that come last, which stand in for their neighbours.
ONE_DIE_ROLLS = np.array([(points, 0, 6, 2 if points <= 3 else 5) for points in range(1, 7)])
TWO_DICE_ROLLS = np.array(
    [
        (points, double, cases, 4 if points <= 5 else 7 if points <= 8 else 10)
        for points in range(2, 13)
        for double, cases in ((1, 1 - points % 2), (0, (6 - abs(points - 7)) // 2 * 2))
        if cases
    ]
)
FULL_EFFORT = 12
LONGEST_RUN = 10
LEAST_SHOT = 0.06  # a lesser chance of scoring is not looked into
UNPLANNED = 0.04  # what ONE is taken to lose against TWO if it is not looked into, in stakes


@compiled
def best_without_kick(desk: Desk, points: int, with_tackles: bool) -> float:
    best = desk.best_run[0] + POINT * desk.stake * points / 2
    for cost in range(1, points + 1):
        best = max(best, desk.best_run[cost] + POINT * desk.stake * (points - cost))
        best = max(best, desk.best_tackle[cost] if with_tackles else WORST)
    return best


@compiled
def roll_worth(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, button: int, now: float) -> float:
    """Of ONE, TWO or SHOOT, in a position whose value is `now`. It follows `plan_before_rolling`."""
    may_kick, may_run = holds_ball(state, state.to_move), state.restart == OPEN_PLAY and button != SHOOT
    in_full = button == SHOOT or desk.effort >= FULL_EFFORT
    copy, rolls = copy_of(state, copies, DECLARED), ONE_DIE_ROLLS if button == ONE else TWO_DICE_ROLLS
    copy.roll, copy.points = ONE_DIE if button == ONE else TWO_DICE if button == TWO else ANNOUNCED_SHOT, 0
    total, kicked = 0.0, WORST
    for index in range(len(rolls)):
        points, flies = rolls[index, 0 if in_full else 3], in_full and tables.air and rolls[index, 1] == 1
        if may_kick and (points != copy.points or flies != copy.in_air):
            copy.points, copy.in_air = points, flies
            kicked = kick_worth(copy, tables, judge, desk, copies, now)
        best = max(kicked, best_without_kick(desk, rolls[index, 0], button == ONE) if may_run else WORST)
        desk.by_roll[rolls[index, 1], rolls[index, 0]] = best
        total += best * rolls[index, 2] / 36
    return total


@compiled
def plan_before_rolling(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array) -> None:
    """Notes the best run and tackle of each cost, and offers none."""
    if state.restart == OPEN_PLAY:
        copy = copy_of(state, copies, DECLARED)
        copy.phase, copy.roll, copy.points = SELECT, ONE_DIE, LONGEST_RUN
        plan_first_runs(copy, tables, judge, desk, copies)
        plan_tackles(copy, tables, judge, desk, copies)
        desk.options = 0


@compiled
def is_on_edge(tables: Tables, square: int) -> bool:
    x, y = x_of(tables, square), y_of(tables, square)
    return x == 1 or y == 1 or x == tables.width - 2 or y == tables.height - 2


@compiled
def is_contested(state: State, tables: Tables, desk: Desk) -> bool:
    """With the position described: whether anything but TWO comes into question."""
    if state.restart != OPEN_PLAY or is_legal(state, tables.squares + HANDS):
        return True
    if desk.situation == LOOSE:
        return False
    if not desk.moving:
        return desk.tackle_gap <= 6
    return desk.shot >= LEAST_SHOT or (tables.deflection and desk.tackle_gap == 1 and is_on_edge(tables, state.ball))


@compiled
def plan_declaration(state: State, tables: Tables, judge: Judge, desk: Desk, copies: Array, now: float) -> None:
    """With the position described, and its value `now`."""
    if not is_contested(state, tables, desk):
        offer(desk, tables.squares + TWO, now, BUTTON, 0)
        offer(desk, tables.squares + ONE, now - UNPLANNED * desk.stake, BUTTON, 0)
        return
    plan_before_rolling(state, tables, judge, desk, copies)
    for button in range(ONE, SHOOT + 1):
        if is_legal(state, tables.squares + button):
            offer(desk, tables.squares + button, roll_worth(state, tables, judge, desk, copies, button, now), BUTTON, 0)
    if is_legal(state, tables.squares + HANDS):
        copy = copy_of(state, copies, OUTCOME)
        move(copy, tables, tables.squares + HANDS)
        offer(desk, tables.squares + HANDS, worth(copy, tables, judge, desk), BUTTON, 0)
