"""How a contestant is timed: only its own calls count, on the processor's clock."""

import contextlib
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator

# Other programs do not disturb processor time, but Windows counts it in ticks longer than a step.
CPU_CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time


class Stopwatch:
    """Adds up the time spent inside `with` blocks, less that of reading the clock."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._overhead = 0.0
        self._overhead = statistics.median(self._time_nothing() for _ in range(101))
        self.seconds = 0.0

    def _time_nothing(self) -> float:
        self.seconds = 0.0
        with self:
            pass
        return self.seconds

    def __enter__(self) -> None:
        self._start = self._clock()

    def __exit__(self, *error: object) -> None:
        self.seconds += self._clock() - self._start - self._overhead


Step = Callable[[Stopwatch], int]  # does some work, timing the part that counts, and says how many steps it was


def rate_of(step: Step, seconds: float, clock: Callable[[], float] = CPU_CLOCK) -> float:
    """Steps a second, over about that long."""
    stopwatch = Stopwatch(clock)
    steps, end = 0, clock() + seconds
    while stopwatch.seconds <= 0 or clock() < end:
        steps += step(stopwatch)
    return steps / stopwatch.seconds


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


@contextlib.contextmanager
def pinned(count: int) -> Iterator[None]:
    """To that many cores. Threads and processes that start meanwhile stay pinned. Only Linux can pin."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = usable_cores()
    os.sched_setaffinity(0, cores[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
