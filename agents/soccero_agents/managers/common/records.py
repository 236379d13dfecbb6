"""Records that start on a cache line, so that their vectors load quickly. They may be nested."""

from typing import Any

import numpy as np

from soccero_gym.compiling import Array, record_dtype

CACHE_LINE = 64


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def padded_dtype(layout: type) -> np.dtype:
    """`record_dtype`, in whole cache lines. Each record within it starts on one, which NumPy would not see to."""
    packed = record_dtype(layout)
    fields: dict[str, Any] = {}
    size = 0
    for name in packed.names or ():
        field = packed[name]
        offset = _round_up(size, CACHE_LINE if field.base.names else field.alignment)
        fields[name] = field, offset
        size = offset + field.itemsize
    formats, offsets = zip(*fields.values(), strict=True)
    spec: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": _round_up(size, CACHE_LINE)}
    return np.dtype((np.record, np.dtype(spec, align=True)))


def blank(dtype: np.dtype) -> Array:
    """An array of one record of zeros, which is how a kernel is given a record."""
    memory = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(1, dtype, memory, -memory.ctypes.data % CACHE_LINE)
