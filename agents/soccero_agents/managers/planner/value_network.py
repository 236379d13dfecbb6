"""From features to a value and its gradient: the network's layers, its saved weights, and the `Valuer`."""

import functools
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np

from soccero_agents.core.units import standing
from soccero_agents.managers.planner.features.describing import DESCRIPTION, Description, describe
from soccero_agents.managers.planner.features.perspective import (
    FACTS,
    MAX_ROWS,
    MODES,
    PLANES,
    PLAYERS,
    SPAN,
    Features,
    Geometry,
    View,
    geometry_of,
)
from soccero_agents.managers.shared import blank, padded_dtype
from soccero_gym import InputError
from soccero_gym.compiling import Array, Float, Int64, compiled, kernel
from soccero_gym.compiling.vectors import LANES, dot_row, sum_rows
from soccero_gym.rules import Board
from soccero_gym.toolkit import State, Tables, events

# How the rows of the first layer are mixed from learnt parts. Frozen with the saved format.
#
# Rows that share a part learn from each other's positions. A fact has a part for all modes, one for each side to move,
# and one for each mode. A square has those of the grid knots around it, and a small one of its own.

KNOT_GAP = 3  # squares
OWN_GAIN = 0.3
PLAYER_GAIN = 0.3  # a position has many players
FACT_SPREAD = 0.04
KNOT_SPREAD = 0.02


class Mixture(NamedTuple):
    """Each row of the first layer as a weighted sum of parts."""

    starts: Array  # where each row's terms begin in the next two, and where the last ends
    rows: Array  # of the parts
    weights: Array
    spreads: Array  # by part: of its random values before training


class _Group(NamedTuple):
    """Some rows of the first layer, with parts of their own."""

    parts: Array  # by row and term
    weights: Array
    spreads: Array


def _knots_along(size: int) -> tuple[Array, Array, int]:
    """For each place, the two knots beside it and their weights; and the number of knots."""
    gaps = -(-(size - 1) // KNOT_GAP)
    places = np.arange(size) * gaps / (size - 1)
    knots = np.minimum(places.astype(int), gaps - 1)[:, None] + np.arange(2)
    return knots, 1 - abs(places[:, None] - knots), gaps + 1


def _plane(width: int, height: int, gain: float) -> _Group:
    columns, column_weights, across = _knots_along(width)
    rows, row_weights, down = _knots_along(height)
    knots = (rows[:, None, :, None] * across + columns[:, None]).reshape(-1, 4)
    weights = (row_weights[:, None, :, None] * column_weights[:, None]).reshape(-1, 4)
    return _Group(
        np.column_stack([knots, across * down + np.arange(len(knots))]),
        gain * np.column_stack([weights, np.full(len(knots), OWN_GAIN)]),
        np.repeat([KNOT_SPREAD, 0], [across * down, len(knots)]),
    )


def _facts() -> _Group:
    modes, facts = np.divmod(np.arange(MODES * FACTS), FACTS)
    parts = np.column_stack([0 * modes, 1 + modes % 2, 3 + modes]) * FACTS + facts[:, None]
    spreads = np.repeat([FACT_SPREAD, FACT_SPREAD / 2, 0], np.array([1, 2, MODES]) * FACTS)
    return _Group(parts, np.ones(parts.shape), spreads)


@functools.lru_cache(maxsize=8)
def recipe_for(width: int, height: int) -> Mixture:
    gains = [PLAYER_GAIN if plane in (PLAYERS, PLAYERS + 1) else 1.0 for plane in range(PLANES)]
    groups = [_facts(), *[_plane(SPAN, SPAN, PLAYER_GAIN)] * 2, *(_plane(width, height, gain) for gain in gains)]
    firsts = np.cumsum([0, *(len(group.spreads) for group in groups[:-1])])
    terms = [np.full(len(group.parts), group.parts.shape[1]) for group in groups]
    parts = [first + group.parts.ravel() for first, group in zip(firsts, groups, strict=True)]
    return Mixture(
        np.cumsum(np.concatenate([[0], *terms]), dtype=np.int32),
        np.concatenate(parts, dtype=np.int32),
        np.concatenate([group.weights.ravel() for group in groups], dtype=np.float32),
        np.concatenate([group.spreads for group in groups], dtype=np.float32),
    )


# The value network: two ReLU layers over sparse features, and three outputs.

# The outputs, for the attack: the goal difference to come, the goals to come, and the drift of a lead towards a result.
DIFFERENCE, GOALS, DRIFT, OUTPUTS = range(4)
BIAS = LANES  # the upper layer's last input
ZERO = np.float32(0)


class ValueNetwork:
    """The weights, which play only reads. The layers after the first are by whether the attack is to move."""

    first: Annotated[Array, np.float32, MAX_ROWS, LANES]  # a row a feature
    upper: Annotated[Array, np.float32, 2, LANES + 1, LANES]  # a row an input
    outputs: Annotated[Array, np.float32, 2, OUTPUTS, LANES]  # a row an output
    output_bias: Annotated[Array, np.float32, 2, OUTPUTS]
    # The objective that it was trained for: what a goal and the result count, and the discount for a turn.
    goal: Float
    result: Float
    discount: Float


class Activations:
    """Of the last forward pass."""

    first: Annotated[Array, np.float32, LANES]  # before the ReLU
    upper: Annotated[Array, np.float32, LANES]  # after it
    upper_gradient: Annotated[Array, np.float32, LANES]
    # The upper layer's inputs that are not zero, as sparse features.
    inputs: Annotated[Array, np.int32, 2 * LANES]
    input_weights: Annotated[Array, np.float32, 2 * LANES]
    mix: Annotated[Array, np.float64, OUTPUTS]  # what each output counts towards the value
    moving: Int64


NETWORK = padded_dtype(ValueNetwork)
ACTIVATIONS = padded_dtype(Activations)


@compiled
def list_active_units(activations: Activations) -> int:
    """Returns how many they are, the bias included."""
    activations.inputs[0] = BIAS
    activations.input_weights[0] = 1
    count = 1
    for unit in range(LANES):
        activations.inputs[count & (2 * LANES - 1)] = unit
        activations.input_weights[count & (2 * LANES - 1)] = activations.first[unit]
        count += 1 if activations.first[unit] > 0 else 0
    return count


@compiled
def forward(
    network: ValueNetwork, features: Features, moving: int, mix: tuple[float, float, float], activations: Activations
) -> float:
    """The sum of the outputs, weighted by the mix."""
    activations.moving = moving
    sum_rows(network.first, features.rows, features.weights, features.count, activations.first)
    count = list_active_units(activations)
    sum_rows(network.upper[moving], activations.inputs, activations.input_weights, count, activations.upper)
    for unit in range(LANES):
        activations.upper[unit] = max(activations.upper[unit], ZERO)
    total = 0.0
    for output in range(OUTPUTS):
        activations.mix[output] = mix[output]
        product = dot_row(network.outputs[moving], output, activations.upper)
        total += mix[output] * (product + network.output_bias[moving, output])
    return total


@compiled
def backward(network: ValueNetwork, scale: float, activations: Activations, gradient: Array) -> None:
    """Writes the gradient of `scale` times the last forward pass, by unit of the first layer."""
    moving = activations.moving
    for unit in range(LANES):
        total = 0.0
        for output in range(OUTPUTS):
            total += activations.mix[output] * network.outputs[moving, output, unit]
        activations.upper_gradient[unit] = scale * total if activations.upper[unit] > 0 else 0.0
    for unit in range(LANES):
        through = dot_row(network.upper[moving], unit, activations.upper_gradient)
        gradient[unit] = through if activations.first[unit] > 0 else 0.0


# The value network's saved tensors, checked and put together for playing.

STORED_AS = "judge"  # in saved managers and checkpoints, the names of its tensors begin with this


def tensor_shapes(board: Board, width: int, units: int) -> dict[str, tuple[int, ...]]:
    """The last input of a layer is its bias. `objective` is what a goal and the result count, and the discount."""
    return {
        "parts": (len(recipe_for(board.width, board.height).spreads), width),
        "upper": (2, width + 1, units),
        "outputs": (2, units + 1, OUTPUTS),
        "objective": (3,),
    }


def _checked(weights: Mapping[str, Array], board: Board) -> dict[str, Array]:
    upper = f"{STORED_AS}.upper"
    shape = weights[upper].shape if upper in weights else ()
    if len(shape) != 3 or not (1 < shape[1] <= LANES + 1 and 0 < shape[2] <= LANES):
        raise InputError(f"the layer {upper} is missing, or is not of 1 to {LANES} inputs and units")
    tensors = {}
    for name, wanted in tensor_shapes(board, shape[1] - 1, shape[2]).items():
        stored = f"{STORED_AS}.{name}"
        tensor = weights.get(stored)
        if tensor is None:
            raise InputError(f"the layer {stored} is missing")
        if tensor.shape != wanted:
            raise InputError(f"the layer {stored} has shape {tensor.shape}, not {wanted}")
        if not np.isfinite(tensor).all():
            raise InputError(f"the layer {stored} has weights that are not finite")
        tensors[name] = np.array(tensor, np.float32, order="C")
    if (tensors["objective"] < 0).any():
        raise InputError(f"the layer {STORED_AS}.objective has a negative weight")
    return tensors


@kernel
def _mix_parts(parts: Array, starts: Array, rows: Array, weights: Array, layer: Array) -> None:
    for row in range(len(starts) - 1):
        sum_rows(parts, rows[starts[row] :], weights[starts[row] :], starts[row + 1] - starts[row], layer[row])


def build_network(weights: Mapping[str, Array], board: Board) -> Array:
    """As an array of one record. Layers of fewer than LANES units are padded with zeros."""
    tensors = _checked(weights, board)
    width = tensors["parts"].shape[1]
    units = tensors["upper"].shape[2]
    recipe = recipe_for(board.width, board.height)
    networks = blank(NETWORK)
    network = networks[0]
    parts = np.pad(tensors["parts"], ((0, 0), (0, LANES - width)))
    _mix_parts(parts, recipe.starts, recipe.rows, recipe.weights, network.first)
    network.upper[:, [*range(width), BIAS], :units] = tensors["upper"]
    network.outputs[..., :units] = tensors["outputs"][:, :units].swapaxes(1, 2)
    network.output_bias = tensors["outputs"][:, units]
    network.goal, network.result, network.discount = tensors["objective"]
    return networks


# The value of a position and its gradient, which is all that the look-ahead asks of the network.


class Valuer(NamedTuple):
    """A network at work. `value` overwrites the last two, so they belong to the position that was valued last."""

    network: ValueNetwork
    geometry: Geometry
    description: Description
    activations: Activations


ValuerArrays = tuple[Array, Array, Array, Array]  # its four records, each in an array, for passing to a kernel


class ValueFunction(NamedTuple):
    """A network on a board, as Python holds it: each is an array of one record. Threads may share it."""

    networks: Array
    geometries: Array

    def with_scratch(self) -> ValuerArrays:
        """For one call of a kernel."""
        return self.networks, self.geometries, blank(DESCRIPTION), blank(ACTIVATIONS)


def build_value(weights: Mapping[str, Array], board: Board) -> ValueFunction:
    return ValueFunction(build_network(weights, board), geometry_of(board))


@compiled
def standing_of(state: State, tables: Tables, valuer: Valuer, side: int, more_goals: int) -> float:
    """By the objective that the values are in."""
    return standing(state, tables, side, more_goals, valuer.network.goal, valuer.network.result)


@compiled
def discount_of(state: State, valuer: Valuer) -> float:
    """For the move that led to the state."""
    return valuer.network.discount if state.events & events.TURN_END else 1.0


@compiled
def output_mix(state: State, tables: Tables, valuer: Valuer, attacker: int) -> tuple[float, float, float]:
    """The network learns goals to come, and the score and the clock say what they are worth to the attack."""
    now = standing_of(state, tables, valuer, attacker, 0)
    up = standing_of(state, tables, valuer, attacker, 1)
    down = standing_of(state, tables, valuer, attacker, -1)
    lead = state.score[attacker] - state.score[1 - attacker]
    return (up - down) / 2, (up + down) / 2 - now, 0.2 * (now - valuer.network.goal * lead)


@compiled
def sign_for(view: View, side: int) -> float:
    """Turns a value to the attack into one to the side."""
    return 1.0 if view.attacker == side else -1.0


@compiled
def value(state: State, tables: Tables, valuer: Valuer, side: int) -> float:
    """What the side can expect to add to its standing, in an unfinished match."""
    describe(state, tables, valuer.geometry, valuer.description)
    view = valuer.description.attack_view
    mix = output_mix(state, tables, valuer, view.attacker)
    to_attack = forward(valuer.network, valuer.description.features, view.moving, mix, valuer.activations)
    return sign_for(view, side) * to_attack


@compiled
def find_gradient(valuer: Valuer, side: int, gradient: Array) -> None:
    """Of the side's value of the position that was valued last. `feature_gain` reads it."""
    backward(valuer.network, sign_for(valuer.description.attack_view, side), valuer.activations, gradient)


@compiled
def feature_gain(valuer: Valuer, gradient: Array, row: int) -> float:
    """About what one more of a feature would add to the value."""
    return dot_row(valuer.network.first, row, gradient)
