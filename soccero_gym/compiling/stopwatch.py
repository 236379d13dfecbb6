"""Time for a budget, which a first run should not spend on compiling."""

import contextlib
import time
from collections.abc import Callable, Iterator

from numba.core import event


@contextlib.contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Yields a function that gives the seconds so far, less those spent compiling or loading compiled code."""
    start = time.monotonic()
    compiling = event.TimingListener()
    with event.install_listener("numba:compiler_lock", compiling):
        yield lambda: time.monotonic() - start - (compiling.duration if compiling.done else 0.0)
