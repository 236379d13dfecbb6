"""The judge's saved tensors, put together into the table that the planner reads."""

from collections.abc import Mapping

import numpy as np

from soccero_agents.networks.layers import dense
from soccero_agents.planner.layout import (
    FACTS,
    FACTS_AT,
    FINE_GAIN,
    MODES,
    OUTPUTS,
    OUTPUTS_AT,
    PLANE_GAINS,
    PLANES,
    PLAYER_GAIN,
    SPAN,
    UPPER_AT,
    spread_knots,
)
from soccero_agents.planner.records import JUDGE, blank
from soccero_agents.planner.shadows import shadow_table
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.compiling.vectors import LANES
from soccero_gym.rules import Board


def judge_shapes(board: Board, width: int, units: int) -> dict[str, tuple[int, ...]]:
    """`objective` is what a goal and the result count, and the discount. The rest is learnt."""
    return {
        "facts": (FACTS, width),
        "facts_by_mover": (2, FACTS, width),
        "facts_by_mode": (MODES // 2, 2, FACTS, width),
        "around_knots": (2, spread_knots(SPAN, SPAN).shape[1], width),
        "around": (2, SPAN * SPAN, width),
        "plane_knots": (PLANES, spread_knots(board.width, board.height).shape[1], width),
        "planes": (PLANES, board.squares, width),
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
        tensors[name] = np.array(tensor, np.float32)
    if (tensors["objective"] < 0).any():
        raise InputError("the layer judge.objective has a negative weight")
    return tensors


def _spread(width: int, height: int, knots: Array, fine: Array) -> Array:
    spread = spread_knots(width, height)
    return np.stack([dense(spread, *each) for each in zip(knots, np.float32(FINE_GAIN) * fine, strict=True)])


def build_judge(weights: Mapping[str, Array], board: Board) -> Array:
    """As an array of one record. A judge narrower than the table is padded with zeros."""
    tensors, judges = _checked(weights, board), blank(JUDGE)
    width, units = tensors["facts"].shape[1], tensors["upper"].shape[2]
    parts = (
        tensors["facts"] + tensors["facts_by_mover"] + tensors["facts_by_mode"],
        _spread(SPAN, SPAN, tensors["around_knots"], tensors["around"]) * np.float32(PLAYER_GAIN),
        _spread(board.width, board.height, tensors["plane_knots"], tensors["planes"]) * PLANE_GAINS[:, None, None],
    )
    table, rows = judges["table"][0], np.concatenate([each.reshape(-1, width) for each in parts])
    table[FACTS_AT : FACTS_AT + len(rows), :width] = rows
    upper_rows = judges["upper_rows"][0] = UPPER_AT + np.arange(2 * (LANES + 1)).reshape(2, -1)
    table[upper_rows[:, [*range(width), LANES]], :units] = tensors["upper"]
    table[OUTPUTS_AT : OUTPUTS_AT + 2 * OUTPUTS, :units] = tensors["outputs"][:, :units].swapaxes(1, 2).reshape(-1, units)
    judges["output_bias"], judges["shadows"] = tensors["outputs"][:, units], shadow_table()
    judges["goal"], judges["result"], judges["discount"] = tensors["objective"]
    return judges
