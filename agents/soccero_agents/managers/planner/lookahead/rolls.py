"""What rolling is worth: the average, over the rolls, of the best that could be done with each."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import TWO_DICE_CASES
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import RANGE
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import WORST, Decision, Room, copy_of
from soccero_agents.managers.planner.lookahead.kicks import Kicks, kick_worth
from soccero_agents.managers.planner.lookahead.runs import Runs, find_first_runs, find_runs
from soccero_agents.managers.planner.lookahead.tackles import Tackles, find_tackles
from soccero_agents.managers.planner.value.evaluator import Evaluator
from soccero_gym.compiling import Array, Float, compiled
from soccero_gym.toolkit import (
    ANNOUNCED_SHOT,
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
)

# A row for each roll: its points, 1 for a double, its cases of 36, and the points that a narrow search kicks with.
POINTS, DOUBLE, CASES, STAND_IN = range(4)
ONE_DIE_ROLLS = np.array([(points, 0, 6, 2 if points <= 3 else 5) for points in range(1, 7)])
TWO_DICE_ROLLS = np.array(
    [
        (points, double, cases, 4 if points <= 5 else 7 if points <= 8 else 10)
        for points in range(2, 13)
        for double, cases in ((1, TWO_DICE_CASES[points] % 2), (0, TWO_DICE_CASES[points] // 2 * 2))
        if cases
    ]
)


class Rolls:
    rolled: Room
    retaken: Float  # the worth of a kick that has no target
    best_run: Annotated[Array, np.float64, RANGE + 1]  # by the points rolled
    best_tackle: Annotated[Array, np.float64, RANGE + 1]
    best: Annotated[Array, np.float64, 2, RANGE + 1]  # for the button last valued: by double and points


ROLLS = padded_dtype(Rolls)


@compiled
def best_run_with(best_by_cost: Array, stake: float, points: int) -> float:
    """Only the first run is planned. The points that it leaves count a little."""
    best = best_by_cost[0] + tuning.POINT * stake * points / 2
    for cost in range(1, points + 1):
        best = max(best, best_by_cost[cost] + tuning.POINT * stake * (points - cost))
    return best


@compiled
def roll_for_moves(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, points: int, tackles: Tackles, rolls: Rolls
) -> State:
    """Returns a copy with those points to spend, and notes the best tackle that each number would allow."""
    copy = copy_of(state, rolls.rolled)
    copy.phase = SELECT
    copy.roll = ONE_DIE  # which allows tackles
    copy.points = points
    find_tackles(copy, tables, evaluator, decision, tackles)
    for rolled in range(1, RANGE + 1):
        rolls.best_tackle[rolled] = max(rolls.best_tackle[rolled - 1], tackles.best_by_cost[rolled])
    return copy


@compiled
def forget_moves(rolls: Rolls) -> None:
    for points in range(RANGE + 1):
        rolls.best_run[points] = rolls.best_tackle[points] = WORST


@compiled
def find_moves_by_roll(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, runs: Runs, tackles: Tackles, rolls: Rolls
) -> None:
    """The best run and the best tackle that each number of points would allow."""
    forget_moves(rolls)
    if state.restart == OPEN_PLAY:
        copy = roll_for_moves(state, tables, evaluator, decision, tuning.LONGEST_RUN, tackles, rolls)
        find_first_runs(copy, tables, evaluator, decision, runs)
        for points in range(1, RANGE + 1):
            rolls.best_run[points] = best_run_with(runs.tries.best_by_cost, decision.stake, points)


@compiled
def find_turns_by_roll(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, runs: Runs, tackles: Tackles, rolls: Rolls
) -> None:
    """The same with all the runs of a turn, which one search finds for every number of points."""
    forget_moves(rolls)
    if state.restart == OPEN_PLAY:
        copy = roll_for_moves(state, tables, evaluator, decision, tuning.REPLY_POINTS, tackles, rolls)
        find_runs(copy, tables, evaluator, decision, runs)
        rolls.best_run[0] = runs.tries.found_by_cost[0]
        for points in range(1, RANGE + 1):
            rolls.best_run[points] = max(rolls.best_run[points - 1], runs.tries.found_by_cost[points])


@compiled
def best_without_kick(rolls: Rolls, button: int, points: int) -> float:
    if button == SHOOT:
        return WORST
    return max(rolls.best_run[points], rolls.best_tackle[points] if button == ONE else WORST)


@compiled
def roll_worth(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, button: int, kicks: Kicks, rolls: Rolls
) -> float:
    """Of ONE, TWO or SHOOT. It reads `rolls.retaken`, and for the first two what `find_moves_by_roll` found."""
    table = ONE_DIE_ROLLS if button == ONE else TWO_DICE_ROLLS
    every_roll = button == SHOOT or decision.width >= tuning.EVERY_ROLL_WIDTH
    copy = copy_of(state, rolls.rolled)
    copy.roll = ONE_DIE if button == ONE else TWO_DICE if button == TWO else ANNOUNCED_SHOT
    copy.points = 0
    kicked = WORST
    total = 0.0
    for index in range(len(table)):
        points = table[index, POINTS]
        kick_points = points if every_roll else table[index, STAND_IN]
        flies = every_roll and tables.air and table[index, DOUBLE] == 1
        if holds_ball(state, decision.side) and (kick_points != copy.points or flies != copy.in_air):
            copy.points = kick_points
            copy.in_air = flies
            kicked = kick_worth(copy, tables, evaluator, decision, rolls.retaken, kicks)
        best = max(kicked, best_without_kick(rolls, button, points))
        rolls.best[table[index, DOUBLE], points] = best
        total += best * table[index, CASES] / 36
    return total


@compiled
def best_roll_worth(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, kicks: Kicks, rolls: Rolls
) -> float:
    best = WORST
    for button in range(ONE, SHOOT + 1):
        if is_legal(state, tables.squares + button):
            best = max(best, roll_worth(state, tables, evaluator, decision, button, kicks, rolls))
    return best
