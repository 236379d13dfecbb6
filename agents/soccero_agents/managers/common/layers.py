"""A dense layer whose result for a row does not depend on the other rows, as a BLAS library's may."""

import numpy as np

from soccero_agents.managers.common.design import Weights
from soccero_gym import InputError
from soccero_gym.compiling import Array, compiled, kernel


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
