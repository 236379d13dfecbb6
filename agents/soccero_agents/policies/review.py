"""Looking back on the learner's moves: how lucky the dice were, and which positions the value network learns from."""

from typing import NamedTuple

import numpy as np

from soccero_agents.managers.planner.features.perspective import MAX_FEATURES
from soccero_agents.managers.planner.lookahead.beam import tackle_worth
from soccero_agents.managers.planner.lookahead.decision import copy_of, gain_in_standing, worth
from soccero_agents.managers.planner.lookahead.kicks import aim_worth, kick_worth, lofted_worth, target_worth
from soccero_agents.managers.planner.lookahead.planning import (
    WORKSPACE,
    Workspace,
    begin_decision,
    find_moves_by_roll,
    roll_worth,
)
from soccero_agents.managers.planner.value_network import OUTPUTS, ValueFunction, discount_of, sign_for
from soccero_agents.managers.planner.value_network import Valuer as Evaluator
from soccero_agents.managers.planner.value_network import ValuerArrays as EvaluatorArrays
from soccero_agents.managers.shared import blank
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.toolkit import (
    AIM,
    DECLARE,
    HEAD,
    HEADED_BALL,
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
    is_legal,
    move,
)

SAVES = events.KEEPER_BEATEN | events.KEEPER_TIPS | events.KEEPER_HOLDS


class ValueTargets(NamedTuple):
    """The positions that the value network is trained on, each of which a move led to.

    The target is that move's return. The prediction is its base, plus the network's outputs weighted by the mix.
    """

    matches: Array  # in which the moves were made
    bases: Array  # a move's reward, less its luck
    expected: Array  # the prediction of the network that planned
    mixes: Array
    moving: Array  # 1 if the attack is to move
    starts: Array  # where each position's sparse features begin in the next two, and where the last end
    rows: Array
    weights: Array


@compiled
def luck_of_roll(
    state: State, after: State, tables: Tables, evaluator: Evaluator, button: int, work: Workspace
) -> float:
    find_moves_by_roll(state, tables, evaluator, work.decision, work.runs, work.tackles, work.rolls)
    expected = roll_worth(state, tables, evaluator, work.decision, button, work.kicks, work.rolls)
    points = after.faces[0] + (after.faces[1] if button == TWO else 0)
    double = 1 if button == TWO and after.faces[0] == after.faces[1] else 0
    return work.rolls.best[double, points] - expected


@compiled
def luck_of(state: State, after: State, tables: Tables, evaluator: Evaluator, action: int, work: Workspace) -> float:
    """What the dice of the move gave the mover beyond their average. A kick without a target counts as 0."""
    decision = work.decision
    button = action - tables.squares
    work.rolls.retaken = 0.0
    if after.events & events.TACKLE:
        expected = tackle_worth(state, tables, evaluator, decision, state.runner, work.tackles.outcome)
        return worth(after, tables, evaluator, decision) - expected
    if after.events & SAVES and state.phase == AIM:
        expected = target_worth(state, tables, evaluator, decision, action, work.kicks)
        return worth(after, tables, evaluator, decision) - expected
    if button == ONE or button == TWO:
        return luck_of_roll(state, after, tables, evaluator, button, work)
    if button == KICK:
        expected = kick_worth(state, tables, evaluator, decision, 0.0, work.kicks)
    elif button == HEAD:
        expected = lofted_worth(state, tables, evaluator, decision, HEADED_BALL, work.kicks)
    elif button == SHOOT:
        expected = roll_worth(state, tables, evaluator, decision, SHOOT, work.kicks, work.rolls)
    else:
        return 0.0
    return (aim_worth(after, tables, evaluator, decision, work.kicks) if after.phase == AIM else 0.0) - expected


@compiled
def is_valued(state: State, after: State) -> bool:
    """Whether the look-ahead asks the value network about such positions."""
    if after.events & (events.TURN_END | events.START_KICK) or after.to_move != state.to_move:
        return after.phase != OVER
    return after.phase == DECLARE or after.phase == HEADER or state.phase == SPOT or state.phase == TAKER


@compiled
def write_position(after: State, evaluator: Evaluator, side: int, index: int, out: ValueTargets) -> None:
    """For the position last valued."""
    view = evaluator.description.attack_view
    features = evaluator.description.features
    for output in range(OUTPUTS):
        out.mixes[index, output] = (
            sign_for(view, side) * discount_of(after, evaluator) * evaluator.activations.mix[output]
        )
    out.moving[index] = view.moving
    start = out.starts[index]
    for entry in range(features.count):
        out.rows[start + entry] = features.rows[entry]
        out.weights[start + entry] = features.weights[entry]
    out.starts[index + 1] = start + features.count


@kernel
def _review(
    states: Array,
    actions: Array,
    tables_array: Array,
    arrays: EvaluatorArrays,
    width: int,
    workspaces: Array,
    luck: Array,
    out: ValueTargets,
) -> int:
    tables = tables_array[0]
    networks, geometries, descriptions, activations = arrays
    evaluator = Evaluator(networks[0], geometries[0], descriptions[0], activations[0])
    work = workspaces[0]
    count = 0
    for row in range(len(states)):
        action = actions[row]
        state = begin_decision(states[row], tables, evaluator, width, work)
        after = copy_of(states[row], work.outcome)  # with the real dice
        move(after, tables, action)
        after.stream = state.stream
        luck[row] = luck_of(state, after, tables, evaluator, action, work) if is_legal(state, action) else 0
        if is_valued(state, after):
            out.matches[count] = row
            out.bases[count] = gain_in_standing(after, tables, evaluator, work.decision) - luck[row]
            out.expected[count] = worth(after, tables, evaluator, work.decision) - luck[row]
            write_position(after, evaluator, work.decision.side, count, out)
            count += 1
    return count


def _room_for(size: int) -> ValueTargets:
    return ValueTargets(
        matches=np.empty(size, np.int64),
        bases=np.empty(size, np.float32),
        expected=np.empty(size, np.float32),
        mixes=np.empty((size, OUTPUTS), np.float32),
        moving=np.empty(size, np.int64),
        starts=np.zeros(size + 1, np.int32),
        rows=np.empty(size * MAX_FEATURES, np.int32),
        weights=np.empty(size * MAX_FEATURES, np.float32),
    )


def review(
    states: Array, actions: Array, tables: Array, value: ValueFunction, width: int
) -> tuple[Array, ValueTargets]:
    """Of the real matches, just before the actions are played. Returns each move's luck, which averages zero."""
    luck = np.empty(len(states), np.float32)
    out = _room_for(len(states))
    count = _review(states, actions, tables, value.with_scratch(), width, blank(WORKSPACE), luck, out)
    by_position = (each[:count] for each in (out.matches, out.bases, out.expected, out.mixes, out.moving))
    features = (each[: out.starts[count]].copy() for each in (out.rows, out.weights))
    return luck, ValueTargets._make((*by_position, out.starts[: count + 1], *features))
