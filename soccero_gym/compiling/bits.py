"""Single processor instructions that Numba does not offer. Each is plain Python too, for when it is interpreted."""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

from soccero_gym.compiling.records import Array

Function = TypeVar("Function", bound=Callable[..., Any])


def _instruction(generate: Callable[[Any, Any], Any]) -> Callable[[Function], Function]:
    """In compiled code, `generate(builder, word)` stands for a function from a 64-bit word to a number."""

    def register(function: Function) -> Function:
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
