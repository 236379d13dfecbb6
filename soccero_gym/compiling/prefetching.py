"""Asking the processor for a record before it is needed: a large batch does not fit in its caches."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

LINE_BYTES = 64


def prefetch(record: Any) -> None:
    """Only a hint, so interpreted code does nothing."""


type_callable(prefetch)(lambda context: lambda record: types.none)


@lower_builtin(prefetch, types.Record)
def _prefetch_lines(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    number, start = ir.IntType(32), builder.bitcast(args[0], cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for offset in range(0, signature.args[0].size, LINE_BYTES):
        builder.call(hint, [builder.gep(start, [number(offset)]), number(1), number(3), number(1)])  # data, to write
    return context.get_dummy_value()
