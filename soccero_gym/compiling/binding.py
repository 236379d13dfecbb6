"""Calling a kernel again and again with the same arrays."""

import functools
from collections.abc import Callable
from typing import Any

import numba

from soccero_gym.compiling.decorators import JIT_ENABLED


def bound(kernel: Any, *arguments: Any) -> Callable[[], Any]:
    """Like `functools.partial`, but Numba looks up the arguments' types now, and not at every call."""
    entry = kernel.compile(tuple(map(numba.typeof, arguments))) if JIT_ENABLED else kernel
    return functools.partial(entry, *arguments)
