"""The judge's saved tensors, put together into the table that the planner reads."""

from collections.abc import Mapping

import numpy as np

from soccero_agents.managers.planner.layout import FACTS_AT, OUTPUTS, OUTPUTS_AT, UPPER_AT
from soccero_agents.managers.planner.recipe import recipe_for
from soccero_agents.managers.planner.records import JUDGE, blank
from soccero_agents.managers.planner.shadows import shadow_table
from soccero_gym import InputError
from soccero_gym.compiling import Array, kernel
from soccero_gym.compiling.vectors import LANES, sum_rows
from soccero_gym.rules import Board


def judge_shapes(board: Board, width: int, units: int) -> dict[str, tuple[int, ...]]:
    """The last input of a layer is its bias. `objective` is what a goal and the result count, and the discount."""
    return {
        "parts": (len(recipe_for(board.width, board.height).spreads), width),
        "upper": (2, width + 1, units),
        "outputs": (2, units + 1, OUTPUTS),
        "objective": (3,),
    }


def _checked(weights: Mapping[str, Array], board: Board) -> dict[str, Array]:
    shape = weights["judge.upper"].shape if "judge.upper" in weights else ()
    if len(shape) != 3 or not (1 < shape[1] <= LANES + 1 and 0 < shape[2] <= LANES):
        raise InputError(f"the layer judge.upper is missing, or is not of 1 to {LANES} inputs and units")
    tensors = {}
    for name, wanted in judge_shapes(board, shape[1] - 1, shape[2]).items():
        tensor = weights.get(f"judge.{name}")
        if tensor is None:
            raise InputError(f"the layer judge.{name} is missing")
        if tensor.shape != wanted:
            raise InputError(f"the layer judge.{name} has shape {tensor.shape}, not {wanted}")
        if not np.isfinite(tensor).all():
            raise InputError(f"the layer judge.{name} has weights that are not finite")
        tensors[name] = np.array(tensor, np.float32, order="C")
    if (tensors["objective"] < 0).any():
        raise InputError("the layer judge.objective has a negative weight")
    return tensors


@kernel
def _mix_parts(parts: Array, starts: Array, rows: Array, weights: Array, table: Array) -> None:
    for row in range(len(starts) - 1):
        sum_rows(parts, rows[starts[row] :], weights[starts[row] :], starts[row + 1] - starts[row], table[row])


def build_judge(weights: Mapping[str, Array], board: Board) -> Array:
    """As an array of one record. A judge narrower than the table is padded with zeros."""
    tensors, judges = _checked(weights, board), blank(JUDGE)
    width, units, table = tensors["parts"].shape[1], tensors["upper"].shape[2], judges["table"][0]
    recipe, parts = recipe_for(board.width, board.height), np.pad(tensors["parts"], ((0, 0), (0, LANES - width)))
    _mix_parts(parts, recipe.starts, recipe.rows, recipe.weights, table[FACTS_AT:])
    upper_rows = UPPER_AT + np.arange(2 * (LANES + 1)).reshape(2, -1)
    table[upper_rows[:, [*range(width), LANES]], :units] = tensors["upper"]
    table[OUTPUTS_AT : OUTPUTS_AT + 2 * OUTPUTS, :units] = (
        tensors["outputs"][:, :units].swapaxes(1, 2).reshape(-1, units)
    )
    judges["output_bias"], judges["shadows"] = tensors["outputs"][:, units], shadow_table()
    margin = (board.width - board.goal_area_width) // 2
    rows = np.arange(1, board.goal_area_depth + 1)
    judges["goal_areas"][0, [rows, board.height - 1 - rows]] = ((1 << board.goal_area_width) - 1) << margin
    judges["goal"], judges["result"], judges["discount"] = tensors["objective"]
    return judges
