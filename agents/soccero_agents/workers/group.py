"""Workers that each hold a copy of one object, on this machine or on a cluster."""

import collections
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, TypeVar

import loky

from soccero_agents.workers.cluster import Cluster
from soccero_agents.workers.serializing import Serialized
from soccero_agents.workers.worker import Worker, WorkerLostError
from soccero_gym.errors import whole_number

MAX_WORKERS = 1024
SECONDS_TO_JOIN = 60.0  # that a group waits for its other workers on a cluster, once one is ready

Task = TypeVar("Task")


def worker_count(asked: int | None) -> int:
    """The number that the user asked for, or else one for each core that we may use, within a container's quota."""
    return min(int(loky.cpu_count()), MAX_WORKERS) if asked is None else whole_number("workers", asked, 1, MAX_WORKERS)


class WorkerGroup:
    """Workers that each hold what `make()` returns, and keep it from one call to the next.

    They start when they are first needed. If a call raises, they all end, and others start for the next.

    Args:
        make: Travels to each worker with the user's code, as `Serialized` does, unless it is one already.
        count: The most workers. None is one a core, or all that a cluster has room for.
        ray: The address of a Ray cluster. Without it, the workers are processes on this machine.
        cores: What each worker asks of a cluster.
        device: "cuda" asks the cluster for a GPU each, and "auto" does if it has any.
        here: An object that works in this process as the first of `count`, for `call`. It is not used on a cluster.
        patience: With `here`, the seconds that pass before the others are started.

    Example:
        >>> with WorkerGroup(lambda: abs, 2) as workers:
        ...     sorted(workers.map([-1, -2]))
        [(-2, 2), (-1, 1)]
    """

    def __init__(
        self,
        make: Callable[[], Any] | Serialized,
        count: int | None = None,
        *,
        ray: str | None = None,
        cores: int = 1,
        device: str = "cpu",
        here: Any = None,
        patience: float = 0.0,
    ) -> None:
        self.here = here if ray is None else None
        self.workers: list[Any] = []  # that hold their objects
        self._starting: list[Any] = []
        self._most = MAX_WORKERS if count is None and ray is not None else worker_count(count)
        self._most -= self.here is not None
        self._make = make if isinstance(make, Serialized) or not self._most else Serialized(make)
        self._patience = patience
        self._due = time.monotonic() + patience
        self._cluster = None if ray is None else Cluster(ray, cores, device)
        self._wait: Callable[..., list[Any]] = Worker.wait if self._cluster is None else self._cluster.wait

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    def _room(self) -> int:
        return self._most if self._cluster is None else min(self._most, self._cluster.room())

    def _start(self, most: int = MAX_WORKERS) -> None:
        """Those that are missing."""
        had = len(self._starting)
        for _ in range(min(most, self._room()) - len(self.workers) - had):
            self._starting.append(Worker() if self._cluster is None else self._cluster.start())
        for worker in self._starting[had:]:
            worker.make(self._make)

    def _admit(self, worker: Any) -> None:
        worker.receive()
        self._starting.remove(worker)
        self.workers.append(worker)

    def ready(self) -> int:
        """Start the workers that are missing, between jobs. Returns how many will answer `call`, `here` included.

        Beside `here`, the others join at a later call: by then they have loaded, and what they need is compiled.
        """
        try:
            if self.here is not None:
                for worker in list(self._starting):
                    if not self._patience or self._wait([worker], 0):
                        self._admit(worker)
                if time.monotonic() >= self._due:
                    self._start()
            elif not self.workers:
                self._start_and_wait()
        except BaseException:
            self._dismiss()
            raise
        return len(self.workers) + (self.here is not None)

    def _start_and_wait(self) -> None:
        """On a cluster one may find no place: a node that has just died is still listed, and other jobs hold cores."""
        self._start()
        deadline = float("inf")
        while self._starting and len(self.workers) < self._room() and time.monotonic() < deadline:
            for worker in self._wait(self._starting, 1):
                self._admit(worker)
                if self._cluster is not None:
                    deadline = min(deadline, time.monotonic() + SECONDS_TO_JOIN)
        while self._starting:
            self._starting.pop().close()

    def call(self, method: str, shared: Any, own: Sequence[Any]) -> list[Any]:
        """`method(shared, own[i])` of every worker's object at once, for as many as `ready` gave.

        Raises:
            WorkerLostError: One died. Call `ready`, and begin the job again.
        """
        first = int(self.here is not None)
        try:
            if self._cluster is not None:
                shared = self._cluster.ray.put(shared)
            for worker, each in zip(self.workers, own[first:], strict=True):
                worker.send(method, shared, each)
            results = [getattr(self.here, method)(shared, own[0])] if first else []
            return results + [worker.receive() for worker in self.workers]
        except BaseException:
            self._dismiss()
            raise

    def map(self, tasks: Iterable[Task], retries: int = 0) -> Iterator[tuple[Task, Any]]:
        """Each task with `object(task)`, as they end. A task is drawn only when a worker is about to be free.

        Args:
            tasks: Any number. No more workers start than there are tasks.
            retries: How often the task of a worker that dies is given to another, before `WorkerLostError`.
        """
        fresh = ((task, 0) for task in tasks)
        waiting: collections.deque[tuple[Task, int]] = collections.deque()  # each with the workers that it has lost
        running: dict[Any, tuple[Task, int]] = {}
        finished: list[tuple[Task, Any]] = []
        room, lost_at_start = self._room(), 0
        try:
            while True:
                while len(running) + len(waiting) < room and (drawn := next(fresh, None)):
                    waiting.append(drawn)
                if len(self.workers) + len(self._starting) < min(room, len(running) + len(waiting)):
                    self._start(len(running) + len(waiting))
                for worker in [each for each in self.workers if each not in running][: len(waiting)]:
                    running[worker] = waiting.popleft()
                    worker.send("__call__", running[worker][0])
                yield from finished
                finished = []
                if not (running or waiting):
                    return
                for worker in self._wait([*running, *self._starting])[:1]:
                    try:
                        if worker in running:
                            finished.append((running[worker][0], worker.receive()))
                        else:
                            self._admit(worker)
                    except WorkerLostError:
                        (self.workers if worker in running else self._starting).remove(worker)
                        worker.close()
                        if worker in running:
                            waiting.appendleft((running[worker][0], losses := running[worker][1] + 1))
                        else:
                            lost_at_start = losses = lost_at_start + 1
                        if losses > retries:
                            raise
                    running.pop(worker, None)
        except BaseException:
            self._dismiss()
            raise

    def _dismiss(self) -> None:
        for workers in (self.workers, self._starting):
            while workers:
                workers.pop().close()

    def close(self) -> None:
        """End the workers, and leave the cluster."""
        try:
            self._dismiss()
        finally:
            if self._cluster is not None:
                self._cluster.close()
