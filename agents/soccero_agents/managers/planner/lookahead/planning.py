"""Finding the options of one decision, by its phase, and what a roll is worth before it falls."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.describing import NO_TACKLE, Description
from soccero_agents.managers.planner.features.perspective import LOOSE, RANGE
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.beam import (
    FREE_MOVES,
    RUNS,
    TACKLES,
    FreeMoves,
    Runs,
    Tackles,
    find_first_runs,
    find_runs,
    find_tackles,
    plan_lift,
    plan_place,
)
from soccero_agents.managers.planner.lookahead.decision import (
    BUTTON,
    DECISION,
    OPTIONS,
    WORST,
    Decision,
    OptionList,
    Room,
    best_option,
    copy_of,
    offer,
    offer_all,
    read_decision,
    worth,
    worth_if_ended,
)
from soccero_agents.managers.planner.lookahead.kicks import (
    KICKS,
    Kicks,
    find_targets,
    forget_outcomes,
    kick_worth,
    lofted_worth,
)
from soccero_agents.managers.planner.value_network import Valuer, value
from soccero_agents.managers.shared import TWO_DICE_CASES, padded_dtype
from soccero_gym.compiling import Array, Float, compiled
from soccero_gym.toolkit import (
    AIM,
    ANNOUNCED_SHOT,
    DECLARE,
    DONE,
    HANDS,
    HEAD,
    HEADED_BALL,
    HEADER,
    KICK,
    LIFT,
    ONE,
    ONE_DIE,
    OPEN_PLAY,
    PLACE,
    RUN,
    SELECT,
    SHOOT,
    TWO,
    TWO_DICE,
    State,
    Tables,
    holds_ball,
    is_legal,
    move,
    next_legal,
    x_of,
    y_of,
)

# What rolling is worth: the average, over the rolls, of the best that could be done with each.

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


class RollWorths:
    rolled: Room
    retaken: Float  # the worth of a kick that has no target
    best_run: Annotated[Array, np.float64, RANGE + 1]  # by the points rolled
    best_tackle: Annotated[Array, np.float64, RANGE + 1]
    best: Annotated[Array, np.float64, 2, RANGE + 1]  # for the button last valued: by double and points


ROLLS = padded_dtype(RollWorths)


@compiled
def best_run_with(best_by_cost: Array, stake: float, points: int) -> float:
    """Only the first run is planned. The points that it leaves count a little."""
    best = best_by_cost[0] + tuning.POINT * stake * points / 2
    for cost in range(1, points + 1):
        best = max(best, best_by_cost[cost] + tuning.POINT * stake * (points - cost))
    return best


@compiled
def roll_for_moves(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, points: int, tackles: Tackles, rolls: RollWorths
) -> State:
    """Returns a copy with those points to spend, and notes the best tackle that each number would allow."""
    copy = copy_of(state, rolls.rolled)
    copy.phase = SELECT
    copy.roll = ONE_DIE  # which allows tackles
    copy.points = points
    find_tackles(copy, tables, valuer, decision, tackles)
    for rolled in range(1, RANGE + 1):
        rolls.best_tackle[rolled] = max(rolls.best_tackle[rolled - 1], tackles.best_by_cost[rolled])
    return copy


@compiled
def forget_moves(rolls: RollWorths) -> None:
    for points in range(RANGE + 1):
        rolls.best_run[points] = rolls.best_tackle[points] = WORST


@compiled
def find_moves_by_roll(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, runs: Runs, tackles: Tackles, rolls: RollWorths
) -> None:
    """The best run and the best tackle that each number of points would allow."""
    forget_moves(rolls)
    if state.restart == OPEN_PLAY:
        copy = roll_for_moves(state, tables, valuer, decision, tuning.LONGEST_RUN, tackles, rolls)
        find_first_runs(copy, tables, valuer, decision, runs)
        for points in range(1, RANGE + 1):
            rolls.best_run[points] = best_run_with(runs.tries.best_by_cost, decision.stake, points)


@compiled
def find_turns_by_roll(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, runs: Runs, tackles: Tackles, rolls: RollWorths
) -> None:
    """The same with all the runs of a turn, which one search finds for every number of points."""
    forget_moves(rolls)
    if state.restart == OPEN_PLAY:
        copy = roll_for_moves(state, tables, valuer, decision, tuning.REPLY_POINTS, tackles, rolls)
        find_runs(copy, tables, valuer, decision, runs)
        rolls.best_run[0] = runs.tries.found_by_cost[0]
        for points in range(1, RANGE + 1):
            rolls.best_run[points] = max(rolls.best_run[points - 1], runs.tries.found_by_cost[points])


@compiled
def best_without_kick(rolls: RollWorths, button: int, points: int) -> float:
    if button == SHOOT:
        return WORST
    return max(rolls.best_run[points], rolls.best_tackle[points] if button == ONE else WORST)


@compiled
def roll_worth(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, button: int, kicks: Kicks, rolls: RollWorths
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
            kicked = kick_worth(copy, tables, valuer, decision, rolls.retaken, kicks)
        best = max(kicked, best_without_kick(rolls, button, points))
        rolls.best[table[index, DOUBLE], points] = best
        total += best * table[index, CASES] / 36
    return total


@compiled
def best_roll_worth(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, kicks: Kicks, rolls: RollWorths
) -> float:
    best = WORST
    for button in range(ONE, SHOOT + 1):
        if is_legal(state, tables.squares + button):
            best = max(best, roll_worth(state, tables, valuer, decision, button, kicks, rolls))
    return best


# The look-ahead's records, in one block of memory. Only the functions that share out the work take all of it.


class Workspace:
    decision: Annotated[Decision, DECISION]
    options: Annotated[OptionList, OPTIONS]  # of the decision
    runs: Annotated[Runs, RUNS]
    tackles: Annotated[Tackles, TACKLES]
    kicks: Annotated[Kicks, KICKS]
    rolls: Annotated[RollWorths, ROLLS]
    free_moves: Annotated[FreeMoves, FREE_MOVES]
    position: Room
    outcome: Room  # of a single action


WORKSPACE = padded_dtype(Workspace)


@compiled
def begin_decision(state: State, tables: Tables, valuer: Valuer, width: int, work: Workspace) -> State:
    """Returns the copy to plan on. It has dice of its own, so the planner never sees the real ones."""
    read_decision(state, tables, valuer, width, work.decision)
    forget_outcomes(work.kicks)
    work.options.count = 0
    copy = copy_of(state, work.position)
    copy.stream = work.decision.seed
    return copy


# Finding the options of one decision, by its phase.

MAX_TRIED = 16  # when the legal actions are simply played out


@compiled
def action_worth(state: State, tables: Tables, valuer: Valuer, decision: Decision, action: int, room: Room) -> float:
    """By playing it once. A run counts as the turn's last."""
    copy = copy_of(state, room)
    move(copy, tables, action)
    if state.phase == RUN and copy.phase <= RUN and copy.turn == state.turn:
        return worth_if_ended(copy, tables, valuer, decision)
    return worth(copy, tables, valuer, decision)


@compiled
def plan_plainly(state: State, tables: Tables, valuer: Valuer, work: Workspace) -> None:
    """For a restart's spot and taker, and wherever nothing else was found."""
    action = next_legal(state, tables, 0)
    while action >= 0 and work.options.count < MAX_TRIED:
        found = action_worth(state, tables, valuer, work.decision, action, work.outcome)
        offer(action, found, BUTTON, 0, work.options)
        action = next_legal(state, tables, action + 1)


@compiled
def plan_buttons(state: State, tables: Tables, valuer: Valuer, work: Workspace) -> None:
    """Ending the turn, kicking and heading."""
    ended = worth_if_ended(copy_of(state, work.outcome), tables, valuer, work.decision)
    offer(tables.squares + DONE, ended, BUTTON, 0, work.options)
    if is_legal(state, tables.squares + KICK):
        kicked = kick_worth(state, tables, valuer, work.decision, ended, work.kicks)
        offer(tables.squares + KICK, kicked, BUTTON, state.points, work.options)
    if is_legal(state, tables.squares + HEAD):
        headed = lofted_worth(state, tables, valuer, work.decision, HEADED_BALL, work.kicks)
        offer(tables.squares + HEAD, headed, BUTTON, 0, work.options)


@compiled
def is_on_edge(tables: Tables, square: int) -> bool:
    x, y = x_of(tables, square), y_of(tables, square)
    return x == 1 or y == 1 or x == tables.width - 2 or y == tables.height - 2


@compiled
def is_contested(state: State, tables: Tables, description: Description) -> bool:
    """Whether any declaration but TWO could be the best."""
    if state.restart != OPEN_PLAY or is_legal(state, tables.squares + HANDS):
        return True
    if description.attack_view.situation == LOOSE:
        return False
    if not description.attack_view.moving:
        return description.tackle_gap < NO_TACKLE
    may_deflect = tables.deflection and description.tackle_gap == 1 and is_on_edge(tables, state.ball)
    return description.shot.chance >= tuning.LEAST_SHOT or may_deflect


@compiled
def plan_declaration(state: State, tables: Tables, valuer: Valuer, work: Workspace) -> float:
    """Returns the position's value."""
    decision = work.decision
    now = value(state, tables, valuer, decision.side)
    if not is_contested(state, tables, valuer.description):
        offer(tables.squares + TWO, now, BUTTON, 0, work.options)
        offer(tables.squares + ONE, now - tuning.UNPLANNED * decision.stake, BUTTON, 0, work.options)
        return now
    work.rolls.retaken = now
    find_moves_by_roll(state, tables, valuer, decision, work.runs, work.tackles, work.rolls)
    for button in range(ONE, SHOOT + 1):
        if is_legal(state, tables.squares + button):
            rolled = roll_worth(state, tables, valuer, decision, button, work.kicks, work.rolls)
            offer(tables.squares + button, rolled, BUTTON, 0, work.options)
    if is_legal(state, tables.squares + HANDS):
        in_hands = action_worth(state, tables, valuer, decision, tables.squares + HANDS, work.outcome)
        offer(tables.squares + HANDS, in_hands, BUTTON, 0, work.options)
    return now


@compiled
def find_options(state: State, tables: Tables, valuer: Valuer, work: Workspace) -> float:
    """Lists at least one option. Returns the position's value before a declaration, and otherwise the best worth."""
    if state.phase == DECLARE:
        return plan_declaration(state, tables, valuer, work)
    if state.phase == SELECT or state.phase == RUN:
        find_runs(state, tables, valuer, work.decision, work.runs)
        offer_all(work.runs.tries.options, work.options)
        find_tackles(state, tables, valuer, work.decision, work.tackles)
        offer_all(work.tackles.options, work.options)
    if state.phase == SELECT or state.phase == HEADER:
        plan_buttons(state, tables, valuer, work)
    elif state.phase == AIM:
        find_targets(state, tables, valuer, work.decision, work.kicks)
        offer_all(work.kicks.options, work.options)
    elif state.phase == LIFT:
        plan_lift(state, tables, valuer, work.decision, work.free_moves, work.options)
    elif state.phase == PLACE:
        plan_place(state, tables, valuer, work.decision, work.free_moves, work.options)
    if work.options.count == 0:
        plan_plainly(state, tables, valuer, work)
    return work.options.worths[best_option(work.options)]
