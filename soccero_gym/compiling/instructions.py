"""Single processor instructions that Numba does not offer. All but the atomic ones are plain Python too."""

import platform
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, type_callable

from soccero_gym.compiling.records import Array

# Bits

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _instruction(generate: Callable[[Any, Any], Any]) -> Callable[[_Function], _Function]:
    """In compiled code, `generate(builder, word)` stands for a function from a 64-bit word to a number."""

    def register(function: _Function) -> _Function:
        type_callable(function)(lambda context: lambda word: types.int64)
        lower_builtin(function, types.Integer)(
            lambda context, builder, signature, args: generate(
                builder, context.cast(builder, args[0], signature.args[0], types.int64)
            )
        )
        return function

    return register


@_instruction(lambda builder, word: builder.ctpop(word))
def count_bits(word: int) -> int:
    return int(word).bit_count()


@_instruction(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
def lowest_bit(word: int) -> int:
    """The index of the lowest set bit of a word that has one."""
    return (int(word) & -int(word)).bit_length() - 1


@_instruction(lambda builder, word: builder.sub(word.type(63), builder.ctlz(word, ir.IntType(1)(0))))
def highest_bit(word: int) -> int:
    """The index of the highest set bit of a positive word."""
    return int(word).bit_length() - 1


def spread_bits(out: Array, start: int, word: int) -> None:
    """Write the bits of a uint32 to 32 bytes of a contiguous array."""
    out[start : start + 32] = [int(word) >> bit & 1 for bit in range(32)]


type_callable(spread_bits)(lambda context: lambda out, start, word: types.none)


@lower_builtin(spread_bits, types.Array, types.intp, types.uint32)
def _store_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    bits, lanes = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), 32)), ir.VectorType(ir.IntType(8), 32)
    builder.store(builder.zext(bits, lanes), builder.bitcast(builder.gep(data, [args[1]]), lanes.as_pointer()), align=1)
    return context.get_dummy_value()


# Asking for memory before it is needed: a large batch does not fit in the processor's caches

_LINE_BYTES = 64


def prefetch(record: Any) -> None:
    """Only a hint, so interpreted code does nothing."""


type_callable(prefetch)(lambda context: lambda record: types.none)


@lower_builtin(prefetch, types.Record)
def _prefetch_lines(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    number, start = ir.IntType(32), builder.bitcast(args[0], cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for offset in range(0, signature.args[0].size, _LINE_BYTES):
        builder.call(hint, [builder.gep(start, [number(offset)]), number(1), number(3), number(1)])  # data, to write
    return context.get_dummy_value()


def fetch_beyond(array: Array, start: int, end: int) -> None:
    """Those bytes, counted from a contiguous array's end. Only a hint: it reads nothing, and any address is safe."""


type_callable(fetch_beyond)(lambda context: lambda array, start, end: types.none)


@lower_builtin(fetch_beyond, types.Array, types.int64, types.int64)
def _fetch_lines(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, number = context.make_array(signature.args[0])(context, builder, args[0]), ir.IntType(32)
    beyond = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [builder.mul(array.nitems, array.itemsize)])
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, args[1], args[2], args[2].type(_LINE_BYTES)) as (offset, _):
        builder.call(hint, [builder.gep(beyond, [offset]), number(0), number(2), number(1)])  # data, to level two
    return context.get_dummy_value()


# Scratch records for compiled code, which may not allocate


def on_stack(dtype: np.dtype[Any]) -> Any:
    """An uninitialised record, which lasts until the calling function returns. Never return it."""
    return np.zeros(1, dtype)[0]


type_callable(on_stack)(lambda context: lambda dtype: dtype.dtype)


@lower_builtin(on_stack, types.DType)
def _reserve(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    record = signature.return_type
    words = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), -(-record.size // 8)))
    return builder.bitcast(words, context.get_value_type(record))


# Atomic access to int64 arrays, for threads that hand over work without the GIL


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


@intrinsic
def _load(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_pointer(context, builder, signature, args), "acquire", 8)

    return types.int64(array, types.int64), generate


@intrinsic
def _raise_to(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("max", _pointer(context, builder, signature, args), args[2], "acq_rel")

    return types.int64(array, types.int64, types.int64), generate


@intrinsic
def _pause(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        void = ir.FunctionType(ir.VoidType(), [])
        if platform.machine().lower() in ("x86_64", "amd64"):
            builder.call(cgutils.get_or_insert_function(builder.module, void, "llvm.x86.sse2.pause"), [])
        return context.get_dummy_value()

    return types.none(), generate


atomic_load: Any = _load  # (array, index) -> value
atomic_raise_to: Any = _raise_to  # (array, index, value) -> the old value; the entry becomes the greater of the two
pause: Any = _pause  # tells the processor that this loop only waits
