"""Sums over rows of 64 floats, kept in registers. Each is plain Python too, which rounds in the same order."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from soccero_gym.compiling.records import Array

LANES = 64
_ROW, _INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)


def sum_rows(table: Array, rows: Array, weights: Array, count: int, out: Array) -> None:
    """Write the weighted sum of `count` rows of the table. The arrays are contiguous: int32 rows, the rest float32."""
    out[:LANES] = np.add.reduce(table[rows[:count]] * weights[:count, None], axis=0)


def dot_row(table: Array, row: int, vector: Array) -> float:
    """Of one row of the table with the vector, added up by halves."""
    terms = table[row] * vector[:LANES]
    while len(terms) > 1:
        terms = terms[: len(terms) // 2] + terms[len(terms) // 2 :]
    return float(terms[0])


type_callable(sum_rows)(lambda context: lambda table, rows, weights, count, out: types.none)
type_callable(dot_row)(lambda context: lambda table, row, vector: types.float64)


def _operands(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """A pointer for each array, and 64 bits for each integer."""
    return [
        context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else context.cast(builder, value, kind, types.int64)
        for kind, value in zip(signature.args, args, strict=True)
    ]


def _load_row(builder: Any, floats: Any, row: Any) -> Any:
    return builder.load(builder.gep(builder.bitcast(floats, _ROW.as_pointer()), [row]), align=4)


def _lanes(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes))


@lower_builtin(sum_rows, types.Array, types.Array, types.Array, types.Integer, types.Array)
def _sum_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, rows, weights, count, out = _operands(context, builder, signature, args)
    total = cgutils.alloca_once_value(builder, _ROW(None))
    with cgutils.for_range(builder, count) as loop:
        row, weight = (builder.load(builder.gep(each, [loop.index])) for each in (rows, weights))
        spread = _lanes(builder, builder.insert_element(_ROW(None), weight, _INDEX(0)), [0] * LANES)
        builder.store(builder.fadd(builder.load(total), builder.fmul(_load_row(builder, table, row), spread)), total)
    builder.store(builder.load(total), builder.bitcast(out, _ROW.as_pointer()), align=4)
    return context.get_dummy_value()


@lower_builtin(dot_row, types.Array, types.Integer, types.Array)
def _dot_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row, vector = _operands(context, builder, signature, args)
    terms, half = builder.fmul(_load_row(builder, table, row), _load_row(builder, vector, _INDEX(0))), LANES // 2
    while half:
        low, high = (_lanes(builder, terms, list(range(first, first + half))) for first in (0, half))
        terms, half = builder.fadd(low, high), half // 2
    return builder.fpext(builder.extract_element(terms, _INDEX(0)), ir.DoubleType())
