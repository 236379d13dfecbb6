"""Joining a Ray cluster that the user has started."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from typing import Any

from soccero_gym import InputError
from soccero_gym.errors import require_extra, shown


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
