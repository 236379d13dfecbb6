"""How Python functions and classes become compiled code and records. Knows nothing of football."""

from soccero_gym.compiling.decorators import JIT_ENABLED, compiled, kernel
from soccero_gym.compiling.records import Array, Flag, Float, Int8, Int32, Int64, Stream, record_dtype

__all__ = [
    "JIT_ENABLED",
    "Array",
    "Flag",
    "Float",
    "Int8",
    "Int32",
    "Int64",
    "Stream",
    "compiled",
    "kernel",
    "record_dtype",
]
