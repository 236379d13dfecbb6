"""Where a plan leaves the ball, and what the guide takes that to be worth."""

import math

import numpy as np

from soccero_agents.managers.common.plans import Plans
from soccero_agents.managers.common.records import blank
from soccero_agents.managers.common.writing import on, put
from soccero_agents.managers.planner.features.view import ball_or_spot
from soccero_agents.managers.planner.lookahead.decision import DECISION, after_plan, read_decision, worth
from soccero_agents.managers.planner.value.evaluator import Evaluator, EvaluatorArrays, ValueFunction, value
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import OVER, STATE, State, Tables, in_frame, x_of, y_of

# The network's inputs, which are frozen with the saved format. Unlike a planner's, they tell left from right.
COLUMNS, ROWS = 5, 7  # of the knots between which the ball's place is shared
KNOTS = COLUMNS * ROWS
FACTS = 6
END_FEATURES = FACTS + 2 * KNOTS


@compiled
def write_end(state: State, tables: Tables, evaluator: Evaluator, side: int, out: Array) -> None:
    """For the position last valued. The ball's place is given twice: as it is, and times the chance of the shot."""
    description = evaluator.description
    attacks = description.attack_view.attacker == side
    shot = description.shot.chance
    put(out, 0, (on(state.to_move == side), on(attacks), shot, description.tackle_gap / 7, description.pass_threat))
    if attacks and state.to_move != side:
        ball = in_frame(tables, side, ball_or_spot(state, tables))
        x = x_of(tables, ball) * (COLUMNS - 1) / tables.width
        y = y_of(tables, ball) * (ROWS - 1) / tables.height
        for corner in range(4):
            column, row = math.floor(x) + corner % 2, math.floor(y) + corner // 2
            share = (1 - abs(x - column)) * (1 - abs(y - row))
            out[FACTS + row * COLUMNS + column] = share
            out[FACTS + KNOTS + row * COLUMNS + column] = 3 * share * shot


@kernel
def _describe_ends(
    states: Array,
    plans: Plans,
    tables_array: Array,
    arrays: EvaluatorArrays,
    decisions: Array,
    room: Array,
    worths: Array,
    features: Array,
) -> None:
    tables = tables_array[0]
    networks, geometries, descriptions, activations = arrays
    evaluator = Evaluator(networks[0], geometries[0], descriptions[0], activations[0])
    for index in range(len(worths)):
        state = states[plans.owners[index]]
        read_decision(state, tables, evaluator, 1, decisions[0])
        after = after_plan(state, tables, plans.actions[index], room)
        if after.stream == state.stream and after.phase != OVER:
            worths[index] = worth(after, tables, evaluator, decisions[0])
            write_end(after, tables, evaluator, state.to_move, features[index])
        else:
            value(state, tables, evaluator, state.to_move)
            write_end(state, tables, evaluator, state.to_move, features[index])
            features[index, FACTS - 1] = 1


def describe_ends(states: Array, plans: Plans, tables: Array, guide: ValueFunction) -> tuple[Array, Array]:
    """Worths and features. A plan that rolls a die or ends the match has the worth NaN, and its start's features."""
    worths = np.full(len(plans.owners), np.nan, np.float32)
    features = np.zeros((len(worths), END_FEATURES), np.float32)
    _describe_ends(states, plans, tables, guide.with_scratch(), blank(DECISION), np.zeros(1, STATE), worths, features)
    return worths, features
