"""Single processor instructions that Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from soccero_gym.compiling.decorators import JIT_ENABLED, compiled
from soccero_gym.compiling.records import Array


@intrinsic
def _ctpop(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _zero_counter(instruction: str) -> Any:
    def count(typing_context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(args[0], context.get_constant(types.boolean, False))

        return types.int64(types.int64), generate

    return intrinsic(count)


@intrinsic
def _store_bits(typing_context: Any, out: Any, start: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, lanes = (
            context.make_array(signature.args[0])(context, builder, args[0]).data,
            ir.VectorType(ir.IntType(8), 32),
        )
        bits = builder.bitcast(builder.trunc(args[2], ir.IntType(32)), ir.VectorType(ir.IntType(1), 32))
        builder.store(
            builder.zext(bits, lanes), builder.bitcast(builder.gep(data, [args[1]]), lanes.as_pointer()), align=1
        )
        return context.get_dummy_value()

    return types.none(out, types.int64, types.int64), generate


def _assign_bits(out: Array, start: int, word: int) -> None:
    out[start : start + 32] = [word >> bit & 1 for bit in range(32)]


_spread: Any = _store_bits if JIT_ENABLED else _assign_bits
_count: Any = _ctpop if JIT_ENABLED else int.bit_count
_leading: Any = _zero_counter("ctlz") if JIT_ENABLED else lambda word: 64 - word.bit_length()
_lowest: Any = _zero_counter("cttz") if JIT_ENABLED else lambda word: (word & -word).bit_length() - 1


@compiled
def count_bits(word: int) -> int:
    return _count(word)


@compiled
def lowest_bit(word: int) -> int:
    """The index of the lowest set bit of a word that has one."""
    return _lowest(word)


@compiled
def highest_bit(word: int) -> int:
    """The index of the highest set bit of a positive word."""
    return 63 - _leading(word)


@compiled
def spread_bits(out: Array, start: int, word: int) -> None:
    """Write the low 32 bits of a word to as many bytes of a contiguous array."""
    _spread(out, start, word)
