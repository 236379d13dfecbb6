"""Asking an evaluator, and checking its answer before compiled code reads it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_gym import Games, InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import shown
from soccero_gym.managers.asking import without_torch

# For the side to move in each unfinished match: logits by action, and the expected result from -1 to 1.
Evaluator = Callable[[Games], tuple[Any, Any]]

ROUNDING = 1e-3  # how far past 1 a value may be


def evaluated(evaluate: Evaluator, games: Games) -> tuple[Array, Array]:
    """The logits and the values, as float32."""
    answer = evaluate(games)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise InputError(f"the evaluator must return a pair (logits, values), not {shown(answer)}")
    logits = _numbers("logits", answer[0], (len(games), games.rules.board.actions))
    values = _numbers("values", answer[1], (len(games),))
    if not (largest := logits.max()) < np.inf:
        raise InputError(f"the evaluator returned {_named(largest)} in its logits; only -inf may stand for a number")
    if not (largest := np.abs(values).max()) <= 1 + ROUNDING:
        raise InputError(f"the evaluator's values must be from -1 to 1, but the size of one is {_named(largest)}")
    return logits, values


def _numbers(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    try:
        with np.errstate(over="ignore"):
            numbers = np.require(without_torch(given), np.float32, ["C", "W", "A"])
    except (TypeError, ValueError) as error:
        raise InputError(f"the evaluator's {name} cannot be read as an array of numbers: {error}") from None
    if numbers.shape != shape:
        raise InputError(f"the evaluator's {name} must have shape {shape}, not {numbers.shape}")
    return numbers


def _named(number: float) -> str:
    return "NaN" if np.isnan(number) else f"{number:g}"
