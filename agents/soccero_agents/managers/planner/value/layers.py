"""The value network: two ReLU layers over sparse features, and three outputs."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.layout import MAX_ROWS
from soccero_agents.managers.planner.features.sparse import Features
from soccero_gym.compiling import Array, Float, Int64, compiled
from soccero_gym.compiling.vectors import LANES, dot_row, sum_rows

# The outputs, for the attack: the goal difference to come, the goals to come, and the drift of a lead towards a result.
DIFFERENCE, GOALS, DRIFT, OUTPUTS = range(4)
BIAS = LANES  # the upper layer's last input
ZERO = np.float32(0)


class Network:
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


NETWORK = padded_dtype(Network)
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
    network: Network, features: Features, moving: int, mix: tuple[float, float, float], activations: Activations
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
def backward(network: Network, scale: float, activations: Activations, gradient: Array) -> None:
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
