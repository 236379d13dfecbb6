"""Workers on a Ray cluster that the user has started."""

import contextlib
import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from soccero_agents.workers.crews import Crew, WorkerLostError
from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.pools import Needs, Workers
from soccero_gym import InputError
from soccero_gym.errors import blame_for, require_extra, shown

SECONDS_KEPT = 5.0  # Ray's workers outlive us, so an idle one drops our function, and the processes that it holds
SECONDS_TO_JOIN = 60.0  # that a crew waits for its other actors, once one is ready
DIED = "a Ray worker died again and again, perhaps for lack of memory"


def _check_reachable(address: str) -> None:
    """Ray would retry a wrong address for minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"--ray takes HOST:PORT, ray://HOST:PORT or auto, not {shown(address)}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address} ({error}); start one with `ray start --head`") from None


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """The `ray` module, connected. No cluster is ever started, and no usage is reported."""
    if not isinstance(address, str):
        raise InputError(f"ray must be the address of a cluster, not {shown(address)}")
    require_extra("ray", "ray")
    if address != "auto":
        _check_reachable(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address.startswith(("127.", "localhost:")):
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray then takes loopback as its own address
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except ConnectionError as error:
        raise InputError(f"no Ray cluster answers at {address}: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()


_kept: dict[str, tuple[Callable[[Any], Any], threading.Timer]] = {}  # in a worker: our functions, by token


def _apply(token: str, parcel: Parcel, task: Any) -> Any:
    function, timer = _kept.pop(token, None) or (parcel.open(), None)
    if timer is not None:
        timer.cancel()
    result = function(task)
    timer = threading.Timer(SECONDS_KEPT, _kept.pop, (token, None))
    timer.daemon = True
    _kept[token] = function, timer
    timer.start()
    return result


def resources_for(needs: Needs, nodes: list[dict[str, float]]) -> dict[str, int]:
    """Ray's options for a task, given what each node has. Ray itself would wait for ever for what none has."""
    roomy = [node for node in nodes if node.get("CPU", 0) >= needs.cores]
    if not roomy and any(node.get("CPU") for node in nodes):
        raise InputError(f"threads is {needs.cores}, but no node of the cluster has so many cores")
    has_gpu = any(node.get("GPU", 0) >= 1 for node in roomy)
    if needs.device == "cuda" and not has_gpu:
        raise InputError('device is "cuda", but no node of the cluster has a GPU; choose from auto, cpu')
    return {"num_cpus": needs.cores, "num_gpus": int(has_gpu and needs.device != "cpu")}


def _living_nodes(ray: Any) -> list[dict[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def _plainest(error: Any) -> BaseException:
    """Of a task: its cause, if that says all."""
    is_plain = isinstance(error.cause, InputError | OSError | ImportError) or blame_for(error.cause)
    return error.cause if is_plain else error


@contextlib.contextmanager
def ray_workers(function: Callable[[Any], Any], address: str, most: int | None, retries: int) -> Iterator[Workers]:
    """Up to `most` tasks at once, or as many as fit. That of a lost node is run again, up to `retries` times."""
    with connected(address) as ray:
        remote = ray.remote(max_retries=retries)(_apply)
        token = uuid.uuid4().hex
        parcel = ray.put(Parcel(function))
        nodes = _living_nodes(ray)
        unfinished: dict[Future[Any], Any] = {}

        def submit(task: Any, needs: Needs) -> Future[Any]:
            reference = remote.options(**resources_for(needs, nodes)).remote(token, parcel, task)
            future: Future[Any] = reference.future()
            unfinished[future] = reference
            future.add_done_callback(unfinished.pop)
            return future

        try:
            yield Workers(submit, most or 2 * max(1, int(sum(node.get("CPU", 0) for node in nodes))))
        except ray.exceptions.RayTaskError as error:
            raise _plainest(error) from None
        except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
            raise OSError(DIED) from None
        finally:
            for reference in list(unfinished.values()):
                ray.cancel(reference, force=True)


class _Actor:
    def open(self, parcel: Parcel) -> None:
        self._member = parcel.open()()

    def call(self, method: str, shared: Any, own: Any) -> Any:
        return getattr(self._member, method)(shared, own)


class RayCrew(Crew):
    """Up to `size` actors, as the cluster has room, each made from the parcel. Ray ends them if this process dies."""

    def __init__(self, address: str, size: int, parcel: Parcel, needs: Needs) -> None:
        self._size = size
        self._actors: list[Any] = []
        with contextlib.ExitStack() as stack:
            self._ray = stack.enter_context(connected(address))
            self._resources = resources_for(needs, _living_nodes(self._ray))
            self._kind = self._ray.remote(**self._resources)(_Actor)
            self._parcel = self._ray.put(parcel)
            self._connection = stack.pop_all()

    def _room(self) -> int:
        wanted = {"CPU": self._resources["num_cpus"], "GPU": self._resources["num_gpus"]}
        fitting = (
            min(node.get(key, 0) // wanted[key] for key in wanted if wanted[key]) for node in _living_nodes(self._ray)
        )
        return max(1, min(self._size, int(sum(fitting))))

    def muster(self) -> int:
        """An actor may find no place: a node that has just died is still listed, and other jobs hold cores."""
        if not self._actors:
            self._actors = [self._kind.remote() for _ in range(self._room())]
            opening = [actor.open.remote(self._parcel) for actor in self._actors]
            ready = self._ray.wait(opening)[0]
            deadline = time.monotonic() + SECONDS_TO_JOIN
            while len(ready) < min(len(opening), self._room()) and time.monotonic() < deadline:
                ready = self._ray.wait(opening, num_returns=len(opening), timeout=1)[0]
            self._results(ready)
            self._keep([actor for actor, each in zip(self._actors, opening, strict=True) if each in ready])
        return len(self._actors)

    def call(self, method: str, shared: Any, own: Sequence[Any]) -> list[Any]:
        stored = self._ray.put(shared)
        return self._results([a.call.remote(method, stored, each) for a, each in zip(self._actors, own, strict=True)])

    def _results(self, references: list[Any]) -> list[Any]:
        errors = self._ray.exceptions
        try:
            return self._ray.get(references)
        except errors.RayTaskError as error:
            raise _plainest(error) from None
        except (errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError):
            self._keep([])
            raise WorkerLostError(DIED) from None

    def _keep(self, actors: list[Any]) -> None:
        for actor in self._actors:
            if not any(actor is kept for kept in actors):
                self._ray.kill(actor)
        self._actors = actors

    def close(self) -> None:
        with self._connection:
            self._keep([])
