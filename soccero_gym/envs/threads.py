"""Threads that share a batch step.

A step of a thousand matches is too short for a thread to be woken for it, so a helper waits for
the next step in compiled code, and sleeps only after a few milliseconds without one. The caller takes
whatever work the helpers do not, so a sleeping helper, or one lost in a fork, costs only time.
Numba's own thread pool is never started: forking after that kills the child.
"""

import os
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_gym.compiling import JIT_ENABLED
from soccero_gym.envs.stepping import CHUNK_ROWS, LINE, advance

_advance: Callable[..., None] = advance


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Noticeboard:
    """What the helpers hold, so that they do not keep the crew alive."""

    def __init__(self, workers: int) -> None:
        self.job: tuple[int, tuple[Any, ...]] = (0, ())
        self.closed = False
        self.asleep = [False] * workers
        self.bells: list[queue.SimpleQueue[None]] = [queue.SimpleQueue() for _ in range(workers)]

    def close(self) -> None:
        self.closed = True
        for bell in self.bells:
            bell.put(None)


def _help(board: _Noticeboard, worker: int, workers: int) -> None:
    done = 0
    while not board.closed:
        number, arguments = board.job
        if number > done and arguments:
            _advance(*arguments, number, worker, workers)
            done = number
        else:
            board.asleep[worker] = True
            board.bells[worker].get()


class Crew:
    """The calling thread and its helpers. There are never more than cores, or than chunks of the batch."""

    def __init__(self, threads: int, matches: int) -> None:
        chunks = -(-matches // CHUNK_ROWS)
        self._asked = threads, matches
        self.workers = min(threads, usable_cores(), chunks) if JIT_ENABLED else 1
        self._control = np.zeros(LINE * (1 + chunks), np.int64)
        self._number, self._process = 0, 0
        self._board = _Noticeboard(self.workers)

    def _start(self) -> None:
        self._process, self._board = os.getpid(), _Noticeboard(self.workers)
        weakref.finalize(self, self._board.close)
        for worker in range(1, self.workers):
            arguments = (self._board, worker, self.workers)
            threading.Thread(target=_help, args=arguments, name="soccero-step", daemon=True).start()

    def advance(self, *arguments: Any) -> None:
        if self._process != os.getpid():
            self._start()
        board, arguments = self._board, (*arguments, self._control)
        self._number += 1
        board.job = self._number, arguments
        for worker in range(1, self.workers):
            if board.asleep[worker]:
                board.asleep[worker] = False
                board.bells[worker].put(None)
        _advance(*arguments, self._number, 0, self.workers)
        board.job = self._number, ()

    def close(self) -> None:
        self._board.close()
        self._process = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, self._asked
