"""The judge's value of a position, and how it would change with the description."""

import numpy as np

from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_agents.managers.planner.features import describe_position
from soccero_agents.managers.planner.layout import OUTPUTS, OUTPUTS_AT, UPPER_AT
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_gym.compiling import compiled
from soccero_gym.compiling.vectors import LANES, dot_row, sum_rows
from soccero_gym.toolkit import OVER, TURN_OVER, State, Tables, end_turn, events, reach_decision

ZERO = np.float32(0)


@compiled
def standing(state: State, tables: Tables, judge: Judge, side: int, more_goals: int) -> float:
    """The side's, by the judge's objective."""
    lead = state.score[side] - state.score[1 - side] + more_goals
    return judge.goal * lead + judge.result * likely_result(lead, turns_to_play(state, tables))


@compiled
def weigh_outputs(state: State, tables: Tables, judge: Judge, desk: Desk) -> None:
    """The judge learns goals to come, and the score and the clock say what they are worth to the attack."""
    now = standing(state, tables, judge, desk.attacker, 0)
    up, down = standing(state, tables, judge, desk.attacker, 1), standing(state, tables, judge, desk.attacker, -1)
    lead = state.score[desk.attacker] - state.score[1 - desk.attacker]
    desk.mix[0], desk.mix[1], desk.mix[2] = (up - down) / 2, (up + down) / 2 - now, 0.2 * (now - judge.goal * lead)


@compiled
def favour(desk: Desk) -> float:
    """Turns a value to the attack into one to the planning side."""
    return 1.0 if desk.attacker == desk.side else -1.0


@compiled
def upper_row(desk: Desk, unit: int) -> int:
    return UPPER_AT + (LANES + 1) * desk.moving + unit


@compiled
def value(state: State, tables: Tables, judge: Judge, desk: Desk) -> float:
    """What the planning side can expect to add to its standing."""
    describe_position(state, tables, judge, desk)
    weigh_outputs(state, tables, judge, desk)
    sum_rows(judge.table, desk.rows, desk.weights, desk.count, desk.hidden)
    desk.picked[0], desk.active[0], count = upper_row(desk, LANES), 1, 1
    first = upper_row(desk, 0)
    for unit in range(LANES):
        desk.picked[count & 127], desk.active[count & 127] = first + unit, desk.hidden[unit]
        count += 1 if desk.hidden[unit] > 0 else 0
    sum_rows(judge.table, desk.picked, desk.active, count, desk.upper)
    for unit in range(LANES):
        desk.upper[unit] = max(desk.upper[unit], ZERO)
    total = 0.0
    for output in range(OUTPUTS):
        row = OUTPUTS_AT + OUTPUTS * desk.moving + output
        total += desk.mix[output] * (dot_row(judge.table, row, desk.upper) + judge.output_bias[desk.moving, output])
    return favour(desk) * total


@compiled
def gain_in_standing(state: State, tables: Tables, judge: Judge, desk: Desk) -> float:
    return standing(state, tables, judge, desk.side, 0) - desk.standing


@compiled
def delay(state: State, judge: Judge) -> float:
    return judge.discount if state.events & events.TURN_END else 1.0


@compiled
def worth(state: State, tables: Tables, judge: Judge, desk: Desk) -> float:
    """Of a move that led to this state, to the planning side."""
    gain = gain_in_standing(state, tables, judge, desk)
    return gain if state.phase == OVER else gain + delay(state, judge) * value(state, tables, judge, desk)


@compiled
def worth_if_ended(copy: State, tables: Tables, judge: Judge, desk: Desk) -> float:
    if copy.phase != TURN_OVER:
        end_turn(copy)
    reach_decision(copy, tables)
    return worth(copy, tables, judge, desk)


@compiled
def find_slope(judge: Judge, desk: Desk) -> None:
    """After `value`: a row's product with the slope is about what one more of it would add."""
    first = OUTPUTS_AT + OUTPUTS * desk.moving
    for unit in range(LANES):
        total = 0.0
        for output in range(OUTPUTS):
            total += desk.mix[output] * judge.table[first + output, unit]
        desk.upper[unit] = favour(desk) * total if desk.upper[unit] > 0 else 0.0
    for unit in range(LANES):
        through = dot_row(judge.table, upper_row(desk, unit), desk.upper)
        desk.slope[unit] = through if desk.hidden[unit] > 0 else 0.0
