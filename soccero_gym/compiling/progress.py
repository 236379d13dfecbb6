"""The time that compiling takes: telling how far it has come, and leaving it out of a budget."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numba.core import event
from numba.core.dispatcher import Dispatcher

SECONDS_BETWEEN_LINES = 3.0

_log = logging.getLogger(__name__)


class _Reporter(event.Listener):
    def __init__(self, functions: Iterable[Any]) -> None:
        self._waiting = {each for each in functions if isinstance(each, Dispatcher) and not each.overloads}
        self._total = len(self._waiting)
        self._said = time.monotonic()

    def on_start(self, compilation: Any) -> None:
        """Only the ends count."""

    def on_end(self, compilation: Any) -> None:
        self._waiting.discard(compilation.data["dispatcher"])
        if self._waiting and time.monotonic() - self._said >= SECONDS_BETWEEN_LINES:
            self._said = time.monotonic()
            _log.warning("  compiled %d of %d functions", self._total - len(self._waiting), self._total)


@contextlib.contextmanager
def reporting(functions: Iterable[Any]) -> Iterator[None]:
    """While those that have no code yet are compiled."""
    with event.install_listener("numba:compile", _Reporter(functions)):
        yield


@contextlib.contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Yields a function that gives the seconds so far, less those spent compiling or loading compiled code."""
    start = time.monotonic()
    compiling = event.TimingListener()
    with event.install_listener("numba:compiler_lock", compiling):
        yield lambda: time.monotonic() - start - (compiling.duration if compiling.done else 0.0)
