"""Workers on a Ray cluster that the user has started."""

import contextlib
import logging
import os
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.pools import Needs, Workers
from soccero_gym import InputError
from soccero_gym.errors import blame_for, require_extra, shown

SECONDS_KEPT = 5.0  # Ray's workers outlive us, so an idle one drops our function, and the processes that it holds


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


@contextlib.contextmanager
def ray_workers(function: Callable[[Any], Any], address: str, most: int | None, retries: int) -> Iterator[Workers]:
    """Up to `most` tasks at once, or as many as fit. That of a lost node is run again, up to `retries` times."""
    with connected(address) as ray:
        remote = ray.remote(max_retries=retries)(_apply)
        token = uuid.uuid4().hex
        parcel = ray.put(Parcel(function))
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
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
            is_plain = isinstance(error.cause, InputError | OSError | ImportError) or blame_for(error.cause)
            raise error.cause if is_plain else error from None
        except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
            raise OSError("a Ray worker died again and again, perhaps for lack of memory") from None
        finally:
            for reference in list(unfinished.values()):
                ray.cancel(reference, force=True)
