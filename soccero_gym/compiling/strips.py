"""Strips of sixteen small integers, which compiled code keeps in one register. Interpreted, they are int16 arrays.

Strips add, subtract, multiply and shift right, with each other or with an integer on the right.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from soccero_gym.compiling.records import Array
from soccero_gym.compiling.vectors import fold_lanes, load_row, operands, pick, spread_number, store_row

STRIP = 16
Strip = Array
_SHORT = ir.IntType(16)
_VECTOR = ir.VectorType(_SHORT, STRIP)


class _StripType(types.Type):
    """Numba's name for a strip."""


_STRIP = _StripType("strip")
register_model(_StripType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def load(strips: Array, index: int) -> Strip:
    return strips[index].copy()


def store(strips: Array, index: int, strip: Strip) -> None:
    strips[index] = strip


def count_from(first: int) -> Strip:
    return np.arange(first, first + STRIP, dtype=np.int16)


def from_bits(word: int) -> Strip:
    """The word's lowest bits, each as 0 or 1."""
    return (word >> np.arange(STRIP) & 1).astype(np.int16)


def from_left(strip: Strip) -> Strip:
    """In each place, the number on its left, or 0."""
    return np.pad(strip[:-1], (1, 0))


def from_right(strip: Strip) -> Strip:
    return np.pad(strip[1:], (0, 1))


def least(strip: Strip, other: Strip | int) -> Strip:
    return np.minimum(strip, other).astype(np.int16)


def most(strip: Strip, other: Strip | int) -> Strip:
    return np.maximum(strip, other).astype(np.int16)


def magnitude(strip: Strip) -> Strip:
    return abs(strip)


def add_up(strip: Strip) -> int:
    return int(strip.sum(dtype=np.int16))


def _define(function: Any, kinds: tuple[Any, ...], result: Any, generate: Callable[..., Any]) -> None:
    """`generate` is given the builder, a pointer for each array, and 64 bits for each integer."""

    class Template(AbstractTemplate):
        key = function

        def generic(self, given: Any, keywords: Any) -> Any:
            return result(*given) if len(given) == len(kinds) and all(map(isinstance, given, kinds)) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = generate(builder, *operands(context, builder, signature, args))
        return context.get_dummy_value() if result is types.none else value

    infer_global(function, types.Function(Template))
    lower_builtin(function, *kinds)(lower)


def _spread(builder: Any, number: Any) -> Any:
    return spread_number(builder, builder.trunc(number, _SHORT), _VECTOR)


def _define_pairwise(function: Any, combine: Callable[[Any, Any, Any], Any]) -> None:
    _define(function, (_StripType, _StripType), _STRIP, combine)
    _define(function, (_StripType, types.Integer), _STRIP, lambda b, strip, n: combine(b, strip, _spread(b, n)))


def _moved(first: int) -> Callable[[Any, Any], Any]:
    places = [place if 0 <= place < STRIP else STRIP for place in range(first, first + STRIP)]
    return lambda b, strip: b.shuffle_vector(strip, _VECTOR(None), ir.VectorType(ir.IntType(32), STRIP)(places))


def _bits(builder: Any, word: Any) -> Any:
    return builder.zext(builder.bitcast(builder.trunc(word, _SHORT), ir.VectorType(ir.IntType(1), STRIP)), _VECTOR)


_define_pairwise(operator.add, ir.IRBuilder.add)
_define_pairwise(operator.sub, ir.IRBuilder.sub)
_define_pairwise(operator.mul, ir.IRBuilder.mul)
_define_pairwise(operator.rshift, ir.IRBuilder.ashr)
_define_pairwise(least, lambda b, strip, other: pick(b, "<", strip, other))
_define_pairwise(most, lambda b, strip, other: pick(b, ">", strip, other))
_define(load, (types.Array, types.Integer), _STRIP, lambda b, data, index: load_row(b, data, index, _VECTOR))
_define(
    store,
    (types.Array, types.Integer, _StripType),
    types.none,
    lambda b, data, index, strip: store_row(b, strip, b.gep(b.bitcast(data, _VECTOR.as_pointer()), [index])),
)
_define(count_from, (types.Integer,), _STRIP, lambda b, first: b.add(_spread(b, first), _VECTOR(list(range(STRIP)))))
_define(from_bits, (types.Integer,), _STRIP, _bits)
_define(from_left, (_StripType,), _STRIP, _moved(-1))
_define(from_right, (_StripType,), _STRIP, _moved(1))
_define(magnitude, (_StripType,), _STRIP, lambda b, strip: pick(b, ">", strip, b.sub(_VECTOR(None), strip)))
_define(add_up, (_StripType,), types.int64, lambda b, strip: b.sext(fold_lanes(b, strip, b.add), ir.IntType(64)))
