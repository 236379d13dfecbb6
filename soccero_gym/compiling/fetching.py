"""Asking the processor for the memory after an array, which a loop over a large batch will write next."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from soccero_gym.compiling.prefetching import LINE_BYTES
from soccero_gym.compiling.records import Array


def fetch_beyond(array: Array, start: int, end: int) -> None:
    """Those bytes, counted from a contiguous array's end. Only a hint: it reads nothing, and any address is safe."""


type_callable(fetch_beyond)(lambda context: lambda array, start, end: types.none)


@lower_builtin(fetch_beyond, types.Array, types.int64, types.int64)
def _fetch_lines(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, number = context.make_array(signature.args[0])(context, builder, args[0]), ir.IntType(32)
    beyond = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [builder.mul(array.nitems, array.itemsize)])
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, args[1], args[2], args[2].type(LINE_BYTES)) as (offset, _):
        builder.call(hint, [builder.gep(beyond, [offset]), number(0), number(2), number(1)])  # data, to level two
    return context.get_dummy_value()
