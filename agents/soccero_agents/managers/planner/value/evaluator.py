"""The value of a position and its gradient, which is all that the look-ahead asks of the network."""

from collections.abc import Mapping
from typing import NamedTuple

from soccero_agents.managers.common.objective import standing
from soccero_agents.managers.common.records import blank
from soccero_agents.managers.planner.features.description import DESCRIPTION, Description, describe
from soccero_agents.managers.planner.features.geometry import Geometry, geometry_of
from soccero_agents.managers.planner.features.view import View
from soccero_agents.managers.planner.value.layers import ACTIVATIONS, Activations, Network, backward, forward
from soccero_agents.managers.planner.value.weights import build_network
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.vectors import dot_row
from soccero_gym.rules import Board
from soccero_gym.toolkit import State, Tables, events


class Evaluator(NamedTuple):
    """A network at work. `value` overwrites the last two, so they belong to the position that was valued last."""

    network: Network
    geometry: Geometry
    description: Description
    activations: Activations


EvaluatorArrays = tuple[Array, Array, Array, Array]  # its four records, each in an array, for passing to a kernel


class ValueFunction(NamedTuple):
    """A network on a board, as Python holds it: each is an array of one record. Threads may share it."""

    networks: Array
    geometries: Array

    def with_scratch(self) -> EvaluatorArrays:
        """For one call of a kernel."""
        return self.networks, self.geometries, blank(DESCRIPTION), blank(ACTIVATIONS)


def build_value(weights: Mapping[str, Array], board: Board) -> ValueFunction:
    return ValueFunction(build_network(weights, board), geometry_of(board))


@compiled
def standing_of(state: State, tables: Tables, evaluator: Evaluator, side: int, more_goals: int) -> float:
    """By the objective that the values are in."""
    return standing(state, tables, side, more_goals, evaluator.network.goal, evaluator.network.result)


@compiled
def discount_of(state: State, evaluator: Evaluator) -> float:
    """For the move that led to the state."""
    return evaluator.network.discount if state.events & events.TURN_END else 1.0


@compiled
def output_mix(state: State, tables: Tables, evaluator: Evaluator, attacker: int) -> tuple[float, float, float]:
    """The network learns goals to come, and the score and the clock say what they are worth to the attack."""
    now = standing_of(state, tables, evaluator, attacker, 0)
    up = standing_of(state, tables, evaluator, attacker, 1)
    down = standing_of(state, tables, evaluator, attacker, -1)
    lead = state.score[attacker] - state.score[1 - attacker]
    return (up - down) / 2, (up + down) / 2 - now, 0.2 * (now - evaluator.network.goal * lead)


@compiled
def sign_for(view: View, side: int) -> float:
    """Turns a value to the attack into one to the side."""
    return 1.0 if view.attacker == side else -1.0


@compiled
def value(state: State, tables: Tables, evaluator: Evaluator, side: int) -> float:
    """What the side can expect to add to its standing, in an unfinished match."""
    describe(state, tables, evaluator.geometry, evaluator.description)
    view = evaluator.description.attack_view
    mix = output_mix(state, tables, evaluator, view.attacker)
    to_attack = forward(evaluator.network, evaluator.description.features, view.moving, mix, evaluator.activations)
    return sign_for(view, side) * to_attack


@compiled
def find_gradient(evaluator: Evaluator, side: int, gradient: Array) -> None:
    """Of the side's value of the position that was valued last. `feature_gain` reads it."""
    backward(evaluator.network, sign_for(evaluator.description.attack_view, side), evaluator.activations, gradient)


@compiled
def feature_gain(evaluator: Evaluator, gradient: Array, row: int) -> float:
    """About what one more of a feature would add to the value."""
    return dot_row(evaluator.network.first, row, gradient)
