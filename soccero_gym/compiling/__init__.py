"""How Python functions and classes become compiled code and records. Knows nothing of football."""

from soccero_gym.compiling.decorators import JIT_ENABLED, bound, compiled, kernel
from soccero_gym.compiling.instructions import (
    atomic_load,
    atomic_raise_to,
    count_bits,
    fetch_beyond,
    highest_bit,
    lowest_bit,
    on_stack,
    pause,
    prefetch,
    spread_bits,
)
from soccero_gym.compiling.records import Array, Flag, Float, Int8, Int16, Int32, Int64, Stream, record_dtype

__all__ = [
    "JIT_ENABLED",
    "Array",
    "Flag",
    "Float",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Stream",
    "atomic_load",
    "atomic_raise_to",
    "bound",
    "compiled",
    "count_bits",
    "fetch_beyond",
    "highest_bit",
    "kernel",
    "lowest_bit",
    "on_stack",
    "pause",
    "prefetch",
    "record_dtype",
    "spread_bits",
]
