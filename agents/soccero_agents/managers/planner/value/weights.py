"""The value network's saved tensors, checked and put together for playing."""

from collections.abc import Mapping

import numpy as np

from soccero_agents.managers.common.records import blank
from soccero_agents.managers.planner.value.layers import BIAS, NETWORK, OUTPUTS
from soccero_agents.managers.planner.value.recipe import recipe_for
from soccero_gym import InputError
from soccero_gym.compiling import Array, kernel
from soccero_gym.compiling.vectors import LANES, sum_rows
from soccero_gym.rules import Board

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
