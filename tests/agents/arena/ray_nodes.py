"""Starts two Ray nodes and a client server on loopback, and plays and trains on them.

Run as a program, with a folder that has the user's modules. That joins this process's path only, and not the nodes'.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

from soccero_agents.arena import tournament
from soccero_agents.workers import WorkerGroup, WorkerLostError
from soccero_gym import Rules

MANAGERS = ["medium", "easy", "only_here:Dice"]
RULES = Rules.basic(turns_per_half=2)
GAMES = 200
STEPS = 256
# Ray otherwise takes half a minute to decide that a node is dead.
SETTINGS = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 200,
    "health_check_failure_threshold": 3,
    "enable_worker_prestart": False,
    "enable_metrics_collection": False,
}

ONLY_HERE = """
import os, pathlib
import numpy as np

assert "RAY_RAYLET_PID" not in os.environ, "only the first node has this file"

class Dice:
    observation = "grid"

    def __init__(self):
        assert "RAY_RAYLET_PID" not in os.environ, "only the first node has the weights"

    def act(self, observations, masks, rng):
        return np.argmax(rng.random(masks.shape) * masks, axis=1)
"""
NETWORK = """
import os, torch

assert "RAY_RAYLET_PID" not in os.environ, "only the first node has this file"

class Net(torch.nn.Module):
    def __init__(self, observation_space, action_space):
        super().__init__()
        self.layer = torch.nn.Linear(observation_space.shape[0], int(action_space.n) + 1)

    def forward(self, observations, masks):
        outputs = self.layer(observations)
        return outputs[:, 1:], outputs[:, 0]
"""

strangers = []


def keep_to_loopback(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "localhost", "::1", None):
            strangers.append(repr(address))
            raise OSError(f"{address} is not on loopback")


class Probe:
    def gpus(self, shared, own):
        import ray

        return shared + own + len(ray.get_gpu_ids())

    def die(self, shared, own):
        os._exit(1)

    def __call__(self, task):
        return -task


def through_the_client(cluster):
    """As from a laptop. The worker asks for the head's GPU."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--host=127.0.0.1", f"--port={port}", "--mode=legacy", f"--address={cluster.address}"]
    server = subprocess.Popen([sys.executable, "-m", "ray.util.client.server", *options])
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        with WorkerGroup(Probe, ray=f"ray://127.0.0.1:{port}", device="auto") as workers:
            with contextlib.suppress(WorkerLostError):
                workers.call("die", None, [None] * workers.ready())
            return workers.ready(), workers.call("gpus", 10, [100]), list(workers.map([5]))
    finally:
        server.kill()


def main(folder):
    from ray.cluster_utils import Cluster

    from soccero_agents.training import experiment, train

    sys.addaudithook(keep_to_loopback)
    options = {"num_cpus": 1, "resources": {"TPU": 0}, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
    options["include_log_monitor"] = False
    head = {**options, "num_gpus": 1, "include_dashboard": False, "_system_config": SETTINGS, "no_monitor": True}
    # Ray's API server asks the clouds' metadata hosts where it runs, even with the dashboard and the reports off.
    with mock.patch("ray._private.node.Node.start_api_server"):
        cluster = Cluster(initialize_head=True, head_node_args=head)
    doomed = [cluster.add_node(**options, num_gpus=0)]
    killed_at = []

    def kill_a_node(settled, total):
        if doomed and settled >= total / 3:
            cluster.remove_node(doomed.pop(), allow_graceful=False)
            killed_at.append(settled)

    sys.path.append(str(folder))
    try:
        results = tournament(MANAGERS, RULES, GAMES, ray=cluster.address, progress=kill_a_node, isolate=False)
        run = {"steps": STEPS, "network": "own:Net", "ray": cluster.address}
        experiment([folder / "tiny.toml"], [1], folder / "runs", **run)
        train(folder / "tiny.toml", folder / "spread", seed=1, **run)
        client = through_the_client(cluster)
    finally:
        cluster.shutdown()
    found = {"killed_at": killed_at, "results": results.data, "client": client, "strangers": strangers}
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
