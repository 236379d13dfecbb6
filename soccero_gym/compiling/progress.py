"""How far a long compilation has come, as a line on standard error every few seconds."""

import contextlib
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from numba.core import event
from numba.core.dispatcher import Dispatcher

SECONDS_BETWEEN_LINES = 3.0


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
            with contextlib.suppress(OSError, ValueError):  # a closed console
                print(f"  compiled {self._total - len(self._waiting)} of {self._total} functions", file=sys.stderr)


@contextlib.contextmanager
def reporting(functions: Iterable[Any]) -> Iterator[None]:
    """While those that have no code yet are compiled."""
    with event.install_listener("numba:compile", _Reporter(functions)):
        yield
