"""Single processor instructions that Numba does not offer."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic

from soccero_gym.compiling.decorators import JIT_ENABLED, compiled


@intrinsic
def _ctpop(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _cttz(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


_count: Any = _ctpop if JIT_ENABLED else int.bit_count
_lowest: Any = _cttz if JIT_ENABLED else lambda word: (word & -word).bit_length() - 1


@compiled
def count_bits(word: int) -> int:
    return _count(word)


@compiled
def lowest_bit(word: int) -> int:
    """The index of the lowest set bit of a word that has one."""
    return _lowest(word)
