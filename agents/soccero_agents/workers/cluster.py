"""Workers on a Ray cluster that the user has started. No cluster is ever started here, and no usage is reported."""

import logging
import os
import socket
from collections.abc import Sequence
from typing import Any

import psutil

from soccero_agents.workers.serializing import Serialized
from soccero_agents.workers.worker import Holder, WorkerLostError, unwrapped
from soccero_gym import InputError
from soccero_gym.errors import require_extra, shown

_CLIENT = "ray://"


def _check_address(address: str) -> None:
    """Ray would retry for minutes, and then not say why it failed."""
    host, _, port = address.removeprefix(_CLIENT).rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"--ray takes HOST:PORT, ray://HOST:PORT or auto, not {shown(address)}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address} ({error}); start one with `ray start --head`") from None


def _runs_a_node() -> bool:
    return any("raylet" in (each.info["name"] or "") for each in psutil.process_iter(["name"]))


def _not_joined(address: str, cause: object) -> InputError:
    if address.startswith(_CLIENT):
        advice = "ray:// needs the port of the cluster's client server, 10001 by default, and its Python and Ray"
    else:
        host = "HOST" if address == "auto" else address.rpartition(":")[0]
        advice = (
            f"this address works only from a node of the cluster; from elsewhere use --ray {_CLIENT}{host}:10001, "
            "or make this machine a node with `ray start --address`"
        )
    return InputError(f"the Ray cluster at {address} cannot be joined ({cause}): {advice}")


def resources_for(cores: int, device: str, nodes: list[dict[str, float]]) -> dict[str, int]:
    """Ray's options for a worker, given what each node has. Ray itself would wait for ever for what none has."""
    roomy = [node for node in nodes if node.get("CPU", 0) >= cores]
    if not roomy and any(node.get("CPU") for node in nodes):
        raise InputError(f"threads is {cores}, but no node of the cluster has so many cores")
    has_gpu = any(node.get("GPU", 0) >= 1 for node in roomy)
    if device == "cuda" and not has_gpu:
        raise InputError('device is "cuda", but no node of the cluster has a GPU; choose from auto, cpu')
    return {"num_cpus": cores, "num_gpus": int(has_gpu and device != "cpu")}


class Cluster:
    """A connection, and what each worker asks for. A worker sees no GPU unless it asks for one."""

    def __init__(self, address: str, cores: int, device: str) -> None:
        if not isinstance(address, str):
            raise InputError(f"ray must be the address of a cluster, not {shown(address)}")
        require_extra("ray", "ray", *(["grpc"] if address.startswith(_CLIENT) else []))
        if address != "auto":
            _check_address(address)
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        os.environ.setdefault("RAY_COLOR_PREFIX", "0")
        if address.removeprefix(_CLIENT).startswith(("127.", "localhost:")):
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray then takes loopback as its address
        import ray

        self.ray: Any = ray
        self._is_the_users = ray.is_initialized()
        if not self._is_the_users:
            if not address.startswith(_CLIENT) and not _runs_a_node():
                raise _not_joined(address, "no node of Ray runs on this machine")
            try:
                ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, RuntimeError) as error:
                raise _not_joined(address, " ".join(str(error).split())[:300]) from None
        try:
            self._resources = resources_for(cores, device, self._nodes())
            self._kind = self.ray.remote(**self._resources)(Holder)
        except BaseException:
            self.close()
            raise

    def _nodes(self) -> list[dict[str, float]]:
        return [node["Resources"] for node in self.ray.nodes() if node["Alive"]]

    def room(self) -> int:
        """How many workers the living nodes could hold, and at least one."""
        wanted = {"CPU": self._resources["num_cpus"], "GPU": self._resources["num_gpus"]}
        fitting = (min(node.get(key, 0) // wanted[key] for key in wanted if wanted[key]) for node in self._nodes())
        return max(1, int(sum(fitting)))

    def start(self) -> "RayWorker":
        return RayWorker(self.ray, self._kind.remote())

    def wait(self, workers: Sequence["RayWorker"], seconds: float | None = None) -> list["RayWorker"]:
        """As `Worker.wait`."""
        done = self.ray.wait([each.reply for each in workers], timeout=seconds)[0]
        return [each for each in workers if each.reply in done]

    def close(self) -> None:
        if not self._is_the_users:
            self.ray.shutdown()


class RayWorker:
    """A `Worker` that is an actor. Ray ends it if this process dies."""

    def __init__(self, ray: Any, actor: Any) -> None:
        self._ray = ray
        self._actor = actor

    def make(self, make: Serialized) -> None:
        self.send(None, make)

    def send(self, method: str | None, *arguments: Any) -> None:
        self.reply = self._actor.run.remote(method, *arguments)

    def receive(self) -> Any:
        errors = self._ray.exceptions
        try:
            reply = self._ray.get(self.reply)
        except (errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError) as error:
            if "ModuleNotFoundError" in str(error):
                raise InputError("a node of the cluster lacks Soccero Gym or its libraries; install them") from None
            raise WorkerLostError("a Ray worker died again and again, perhaps for lack of memory") from None
        return unwrapped(reply)

    def close(self) -> None:
        self._ray.kill(self._actor)
