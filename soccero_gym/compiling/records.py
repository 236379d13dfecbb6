"""Annotated classes as NumPy records.

Compiled code passes a record as one pointer, with no reference counting, and reads its fields by
name. The class is never instantiated: it gives the layout to NumPy and the field types to mypy.
"""

from typing import Annotated, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
States = NDArray[np.void]  # a `State` record a match
Masks = NDArray[np.bool_]  # true where an action is legal, with a row a match if there are many
Indices = NDArray[np.int64]  # rows of a batch, counted from 0
Flag = Annotated[bool, np.bool_]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float = Annotated[float, np.float64]
Stream = Annotated[np.uint64, np.uint64]


def record_dtype(layout: type) -> np.dtype[Any]:
    """The dtype of a class whose fields are `Annotated[python_type, numpy_type, *shape]`."""
    fields = []
    for name, hint in get_type_hints(layout, include_extras=True).items():
        _, element, *shape = get_args(hint)
        fields.append((name, element, tuple(shape)))
    return np.dtype((np.record, np.dtype(fields, align=True)))
