"""Scratch records for compiled code, which may not allocate, and whose callers should not have to."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable


def on_stack(dtype: np.dtype[Any]) -> Any:
    """An uninitialised record, which lasts until the calling function returns. Never return it."""
    return np.zeros(1, dtype)[0]


type_callable(on_stack)(lambda context: lambda dtype: dtype.dtype)


@lower_builtin(on_stack, types.DType)
def _reserve(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    record = signature.return_type
    words = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), -(-record.size // 8)))
    return builder.bitcast(words, context.get_value_type(record))
