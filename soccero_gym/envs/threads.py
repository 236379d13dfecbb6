"""Threads that share a batch step.

A step of a thousand matches is too short for a thread to be woken for it, so a helper waits for
the next step in compiled code, and sleeps only after a few milliseconds without one. The caller takes
whatever work the helpers do not, so a sleeping helper, or one lost in a fork, costs only time.
Numba's own thread pool is never started: forking after that kills the child.
"""

import functools
import os
import queue
import threading
import weakref
from typing import Any

import numpy as np

from soccero_gym.compiling import JIT_ENABLED, Array, atomic_load, atomic_raise_to, compiled, kernel, pause

# Threads share a job through `control`: the number of the newest job, and then, for each chunk of
# the rows, the last job that claimed it and the last that finished it. Each has its own cache line.
LINE, CHUNK_ROWS = 8, 32
SPINS_BEFORE_SLEEP = 200_000  # a few milliseconds


def usable_cores() -> int:
    """Within a container's quota, which the affinity mask does not show."""
    import loky  # slow to import, and needed only for threads

    return int(loky.cpu_count())


@compiled
def claim(control: Array, chunk: int, job: int) -> bool:
    place = LINE * (1 + chunk)
    return atomic_load(control, place) < job and atomic_raise_to(control, place, job) < job


@compiled
def wait_for_chunks(control: Array, chunks: int, job: int) -> None:
    for chunk in range(chunks):
        while atomic_load(control, LINE * (1 + chunk) + 1) < job:
            pause()


@compiled
def wait_for_next_job(control: Array, job: int) -> None:
    for _ in range(SPINS_BEFORE_SLEEP):
        if atomic_load(control, 0) > job:
            return
        pause()


@functools.cache
def _sharing(advance: Any) -> Any:
    @kernel
    def advance_share(
        control: Array, job: int, worker: int, workers: int, rows: Array, actions: Array, *rest: Any
    ) -> None:
        """A worker's own share of the chunks, which stays in its cache, and then what others have not reached."""
        chunks = (len(rows) + CHUNK_ROWS - 1) // CHUNK_ROWS
        first, end = worker * chunks // workers, (worker + 1) * chunks // workers
        if worker == 0:
            atomic_raise_to(control, 0, job)
        for turn in range(chunks):
            chunk = first + turn if first + turn < end else (end - 1 - turn) % chunks
            if claim(control, chunk, job):
                start = chunk * CHUNK_ROWS
                advance(rows[start : start + CHUNK_ROWS], actions[start : start + CHUNK_ROWS], *rest)
                atomic_raise_to(control, LINE * (1 + chunk) + 1, job)
        if worker == 0:
            wait_for_chunks(control, chunks, job)
        else:
            wait_for_next_job(control, job)

    return advance_share


class _Noticeboard:
    """What the helpers hold, so that they do not keep their `WorkerThreads` alive."""

    def __init__(self, workers: int) -> None:
        self.job: tuple[int, Any, tuple[Array, ...]] = (0, None, ())
        self.closed = False
        self.asleep = [False] * workers
        self.bells: list[queue.SimpleQueue[None]] = [queue.SimpleQueue() for _ in range(workers)]

    def close(self) -> None:
        self.closed = True
        for bell in self.bells:
            bell.put(None)


def _help(board: _Noticeboard, control: Array, worker: int, workers: int) -> None:
    done = 0
    while not board.closed:
        job, share, arguments = board.job
        if job > done and arguments:
            share(control, job, worker, workers, *arguments)
            done = job
        else:
            board.asleep[worker] = True
            board.bells[worker].get()


class WorkerThreads:
    """The calling thread and its helpers. There are never more than cores, or than chunks of the batch."""

    def __init__(self, threads: int, matches: int) -> None:
        chunks = -(-matches // CHUNK_ROWS)
        self._asked = threads, matches
        self.workers = min(threads, usable_cores(), chunks) if JIT_ENABLED else 1
        self._control = np.zeros(LINE * (1 + chunks), np.int64)
        self._job = 0
        self._process = 0  # in which the helpers were started
        self._board = _Noticeboard(self.workers)

    def _start(self) -> None:
        self._process = os.getpid()
        self._board = _Noticeboard(self.workers)
        weakref.finalize(self, self._board.close)
        for worker in range(1, self.workers):
            arguments = (self._board, self._control, worker, self.workers)
            threading.Thread(target=_help, args=arguments, name="soccero-step", daemon=True).start()

    def share(self, advance: Any, *arguments: Array) -> None:
        """Call one of the `advance` kernels."""
        if self._process != os.getpid():
            self._start()
        board, share = self._board, _sharing(advance)
        self._job += 1
        board.job = self._job, share, arguments
        for worker in range(1, self.workers):
            if board.asleep[worker]:
                board.asleep[worker] = False
                board.bells[worker].put(None)
        share(self._control, self._job, 0, self.workers, *arguments)
        board.job = self._job, None, ()

    def close(self) -> None:
        self._board.close()
        self._process = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerThreads, self._asked
