"""New arrays for every step, without new memory from the system for every step."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_gym.compiling import Array

LARGE_BYTES = 16_000_000  # smaller blocks are recycled by the C library
MOST_BLOCKS = 4


class Recycler:
    """Hands out a block again once no array refers to it. Touching fresh pages would cost more than the step."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self._shape, self._dtype = shape, dtype
        self._lent: list[tuple[Array, weakref.ref[Array]]] = []

    def __call__(self) -> Array:
        free = [block for block, lease in self._lent if lease() is None]
        self._lent = [pair for pair in self._lent if pair[1]() is not None]
        block = free[0] if free else np.empty(self._shape, self._dtype)
        lease = np.frombuffer(block.data, self._dtype)  # NumPy makes this, and not the block, the base of every view
        self._lent = [*self._lent[1 - MOST_BLOCKS :], (block, weakref.ref(lease))]
        return lease.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, (self._shape, self._dtype)


def array_maker(shape: tuple[int, ...], dtype: Any) -> Callable[[], Array]:
    """A function that gives an uninitialised array which shares memory with no live one."""
    is_large = np.prod(shape) * np.dtype(dtype).itemsize >= LARGE_BYTES
    return Recycler(shape, dtype) if is_large else functools.partial(np.empty, shape, dtype)
