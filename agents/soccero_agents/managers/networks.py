"""What a design of trained manager provides: a network that plays without torch, and its training settings."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from soccero_agents.core.plans import Scores
from soccero_gym import InputError, Rules
from soccero_gym.compiling import Array, compiled, kernel
from soccero_gym.files import Model, Whole

# What a design of trained manager provides: a network that plays, and the settings that it is trained with.

Weights = Mapping[str, Array]
Units = Annotated[Whole, Field(ge=4, le=1024)]
SearchWidth = Annotated[Whole, Field(ge=0, le=2048)]
Steps = Annotated[Whole, Field(ge=1, le=10**15)]

GRAPH = "onnx"  # among weights: the bytes of an ONNX graph, if they have one
REPLIES = "replies"  # among weights: how many plans a planner looks at the replies to, if any
GUIDE = "guide."  # among weights: how the names of a frozen network's begin, if the design builds on one
UNTRAINED = (GRAPH, REPLIES, GUIDE)
ABSENT = -1e9  # the logit of a place in a list that no option fills
FULL_WIDTH = 0  # stands for the search width with which the design's saved managers play
NARROWEST = 1


class Network(ABC):
    """A design's weights, ready to play without torch."""

    sharpness = 1.0  # the factor by which its logits exceed those that it was trained with
    has_values = True  # without them, it expects no more goals either way
    playout_width = FULL_WIDTH  # its search width inside the playouts of `+search`
    trust = 0.005  # the goals that those playouts must gain to overrule a policy that is e times as sure

    def __init__(self, weights: Weights, rules: Rules) -> None:
        self.weights = weights
        self.rules = rules

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers are sent the weights, which are smaller than what is built from them."""
        return type(self), (self.weights, self.rules)

    @classmethod
    def fits_any_board(cls, weights: Weights) -> bool:
        """Whether those weights make sense on a board that they were not trained on."""
        return False

    @abstractmethod
    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        """The options of each unfinished match. A `width` other than FULL_WIDTH may look at fewer."""


class Settings(Model):
    """The settings of a config that only this design has."""

    shared_defaults: ClassVar[dict[str, Any]] = {}  # where the other settings' defaults do not suit it
    takes_shaping: ClassVar[bool] = True
    unused: ClassVar[tuple[str, ...]] = ()  # of the other settings

    @property
    def snapshot_width(self) -> int:
        """The search width of the league's frozen snapshots."""
        return FULL_WIDTH

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        """The settings for training on from those weights."""
        return {}


# A dense layer whose result for a row does not depend on the other rows, as a BLAS library's may.


@compiled
def add_product(inputs: Array, weights: Array, out: Array) -> None:
    """out += inputs @ weights, four inputs a pass."""
    whole = len(inputs) // 4 * 4
    for first in range(0, whole, 4):
        a, b, c, d = inputs[first], inputs[first + 1], inputs[first + 2], inputs[first + 3]
        if a != 0 or b != 0 or c != 0 or d != 0:
            wa, wb, wc, wd = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
            for unit in range(len(out)):
                out[unit] += (a * wa[unit] + b * wb[unit]) + (c * wc[unit] + d * wd[unit])
    for index in range(whole, len(inputs)):
        for unit in range(len(out)):
            out[unit] += inputs[index] * weights[index, unit]


@kernel
def _add_products(inputs: Array, weights: Array, out: Array) -> None:
    for row in range(len(inputs)):
        add_product(inputs[row], weights, out[row])


def dense(inputs: Array, weights: Array, bias: Array) -> Array:
    """inputs @ weights + bias. The bias is one row, or a row an input."""
    out = np.empty((len(inputs), weights.shape[1]), np.float32)
    out[:] = bias
    _add_products(inputs, weights, out)
    return out


class Layers:
    """Dense layers by name, checked against the shapes that a design needs."""

    def __init__(self, weights: Weights) -> None:
        self._given = dict(weights)
        self._layers: dict[str, tuple[Array, Array]] = {}

    def has(self, name: str) -> bool:
        return f"{name}.weight" in self._given

    def add(self, name: str, inputs: int, outputs: int | None = None) -> int:
        """Returns the layer's number of outputs."""
        weight, bias = self._given.get(f"{name}.weight"), self._given.get(f"{name}.bias")
        if weight is None or bias is None:
            raise InputError(f"the layer {name} is missing")
        wanted = (outputs or bias.size, inputs)
        if weight.shape != wanted or bias.shape != wanted[:1] or not bias.size:
            raise InputError(f"the layer {name} has shape {weight.shape}, not {wanted}")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise InputError(f"the layer {name} has weights that are not finite")
        self._layers[name] = np.array(weight.T, np.float32, order="C"), np.array(bias, np.float32)
        return wanted[0]

    def __call__(self, name: str, inputs: Array, plus: Array | None = None) -> Array:
        weight, bias = self._layers[name]
        return dense(inputs, weight, bias if plus is None else plus + bias)


def relu(values: Array) -> Array:
    """In place."""
    return np.maximum(values, 0, out=values)
