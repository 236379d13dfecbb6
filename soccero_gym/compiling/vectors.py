"""Vector instructions, which Numba does not find for short loops. Each is plain Python too, and rounds alike there."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from soccero_gym.compiling.records import Array

LANES = 64  # in a row
POINTS = 16  # in a group
FAR = 10_000
_INDEX = ir.IntType(32)
_SHORT = ir.IntType(16)
_ROW = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(_INDEX, LANES)
_GROUP = ir.VectorType(_SHORT, POINTS)


def sum_rows(table: Array, rows: Array, weights: Array, count: int, out: Array) -> None:
    """Write the weighted sum of `count` rows of the table. The arrays are contiguous: int32 rows, the rest float32."""
    out[:LANES] = np.add.reduce(table[rows[:count]] * weights[:count, None], axis=0)


def dot_row(table: Array, row: int, vector: Array) -> float:
    """Of one row of the table with the vector, added up by halves."""
    terms = table[row] * vector[:LANES]
    while len(terms) > 1:
        terms = terms[: len(terms) // 2] + terms[len(terms) // 2 :]
    return float(terms[0])


def unite_rows(table: Array, rows: Array, count: int, out: Array) -> None:
    """Write the bits that are set in any of `count` rows of a table of uint32."""
    out[:] = np.bitwise_or.reduce(table[rows[:count]], axis=0)


def least_gap(xs: Array, ys: Array, group: int, x: int, y: int, in_line: bool) -> int:
    """The Chebyshev distance from (x, y) to the nearest point of a group. The coordinates are int16, a row a group.

    With `in_line`, only points in the same row, column or diagonal count, and the distance is FAR if there is none.
    """
    dx, dy = abs(xs[group] - x), abs(ys[group] - y)
    return int(np.where((dx == 0) | (dy == 0) | (dx == dy) | (not in_line), np.maximum(dx, dy), FAR).min())


type_callable(unite_rows)(lambda context: lambda table, rows, count, out: types.none)
type_callable(least_gap)(lambda context: lambda xs, ys, group, x, y, in_line: types.int64)
type_callable(sum_rows)(lambda context: lambda table, rows, weights, count, out: types.none)
type_callable(dot_row)(lambda context: lambda table, row, vector: types.float64)


def operands(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """A pointer for each array, and 64 bits for each integer."""
    return [
        context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else context.cast(builder, value, kind, types.int64 if isinstance(kind, types.Integer) else kind)
        for kind, value in zip(signature.args, args, strict=True)
    ]


def load_row(builder: Any, data: Any, row: Any, kind: Any = _ROW) -> Any:
    return builder.load(builder.gep(builder.bitcast(data, kind.as_pointer()), [row]), align=2)


def store_row(builder: Any, row: Any, data: Any) -> None:
    builder.store(row, builder.bitcast(data, row.type.as_pointer()), align=2)


def _lanes(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes))


def spread_number(builder: Any, number: Any, kind: Any) -> Any:
    return _lanes(builder, builder.insert_element(kind(None), number, _INDEX(0)), [0] * kind.count)


def pick(builder: Any, test: str, a: Any, b: Any) -> Any:
    """The lesser for "<", and the greater for ">"."""
    return builder.select(builder.icmp_signed(test, a, b), a, b)


def fold_lanes(builder: Any, vector: Any, combine: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        vector = combine(*(_lanes(builder, vector, list(range(first, first + half))) for first in (0, half)))
    return builder.extract_element(vector, _INDEX(0))


@lower_builtin(sum_rows, types.Array, types.Array, types.Array, types.Integer, types.Array)
def _sum_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, rows, weights, count, out = operands(context, builder, signature, args)
    total = cgutils.alloca_once_value(builder, _ROW(None))
    with cgutils.for_range(builder, count) as loop:
        row, weight = (builder.load(builder.gep(each, [loop.index])) for each in (rows, weights))
        term = builder.fmul(load_row(builder, table, row), spread_number(builder, weight, _ROW))
        builder.store(builder.fadd(builder.load(total), term), total)
    store_row(builder, builder.load(total), out)
    return context.get_dummy_value()


@lower_builtin(dot_row, types.Array, types.Integer, types.Array)
def _dot_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row, vector = operands(context, builder, signature, args)
    terms = builder.fmul(load_row(builder, table, row), load_row(builder, vector, _INDEX(0)))
    return builder.fpext(fold_lanes(builder, terms, builder.fadd), ir.DoubleType())


@lower_builtin(unite_rows, types.Array, types.Array, types.Integer, types.Array)
def _unite_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, rows, count, out = operands(context, builder, signature, args)
    union = cgutils.alloca_once_value(builder, _BITS(None))
    with cgutils.for_range(builder, count) as loop:
        bits = load_row(builder, table, builder.load(builder.gep(rows, [loop.index])), _BITS)
        builder.store(builder.or_(builder.load(union), bits), union)
    store_row(builder, builder.load(union), out)
    return context.get_dummy_value()


@lower_builtin(least_gap, types.Array, types.Array, types.Integer, types.Integer, types.Integer, types.Boolean)
def _least_gap(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    xs, ys, group, x, y, in_line = operands(context, builder, signature, args)

    def apart(coordinates: Any, own: Any) -> Any:
        own = spread_number(builder, builder.trunc(own, _SHORT), _GROUP)
        difference = builder.sub(load_row(builder, coordinates, group, _GROUP), own)
        return pick(builder, ">", difference, builder.sub(_GROUP(None), difference))

    dx, dy = apart(xs, x), apart(ys, y)
    lined = builder.or_(
        builder.icmp_signed("==", pick(builder, "<", dx, dy), _GROUP(None)), builder.icmp_signed("==", dx, dy)
    )
    lined_gaps = builder.select(lined, pick(builder, ">", dx, dy), _GROUP([FAR] * POINTS))
    gaps = builder.select(in_line, lined_gaps, pick(builder, ">", dx, dy))
    return builder.sext(fold_lanes(builder, gaps, lambda a, b: pick(builder, "<", a, b)), group.type)
