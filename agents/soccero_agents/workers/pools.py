"""A function that each worker is sent once, and then applies to one task after another."""

import concurrent.futures
import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import loky

from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.processes import children_allowed, follow

MAX_WORKERS = 1024

Task = TypeVar("Task")


class Needs(NamedTuple):
    """What a task asks of a cluster. It sees no GPU unless it asks for one."""

    cores: int = 1
    device: str = "cpu"  # "cuda" for a GPU, or "auto" for one if the cluster has any


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Any, Needs], Future[Any]]
    at_once: int  # tasks that are running or queued

    def finish(
        self, tasks: Iterable[Task], needs: Callable[[Task], Needs] = lambda task: Needs()
    ) -> Iterator[tuple[Task, Any]]:
        """Each task with its result, as they end. A task is drawn from `tasks` only when there is room for it."""
        waiting = iter(tasks)
        running: dict[Future[Any], Task] = {}
        while True:
            for task in itertools.islice(waiting, self.at_once - len(running)):
                running[self.submit(task, needs(task))] = task
            if not running:
                return
            for future in concurrent.futures.wait(running, return_when=concurrent.futures.FIRST_COMPLETED).done:
                yield running.pop(future), future.result()


_kept: dict[str, Any] = {}  # in a worker: its parcel, and the function that was in it


def _start_worker(parent: int, parcel: Parcel) -> None:
    follow(parent)
    _kept["parcel"] = parcel


def _apply(task: Any) -> Any:
    if "function" not in _kept:  # here and not at the start, so that a failure is reported as the task's
        _kept["function"] = _kept["parcel"].open()
    return _kept["function"](task)


@contextlib.contextmanager
def local_workers(function: Callable[[Any], Any], count: int) -> Iterator[Workers]:
    """`count` processes on this machine, which are killed at the end."""
    with children_allowed():
        pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(), Parcel(function)))
        try:
            yield Workers(lambda task, needs: pool.submit(_apply, task), 2 * count)
        except concurrent.futures.BrokenExecutor:
            raise OSError("a worker process died, perhaps for lack of memory; try fewer --workers") from None
        finally:
            pool.shutdown(kill_workers=True)
