"""Starts two Ray nodes on loopback, and plays and trains on them. Run as a program, with a folder for its files.

The folder has the user's modules. It joins this process's path only, and is not on the nodes'.
"""

import json
import os
import sys
from pathlib import Path
from unittest import mock

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

from ray.cluster_utils import Cluster

from soccero_agents.arena import tournament
from soccero_agents.training.experiments import experiment
from soccero_agents.training.run import train
from soccero_agents.workers import Needs, ray_workers
from soccero_gym import Rules

MANAGERS = ["hard", "medium", "only_here:Dice"]
RULES = Rules.extended(turns_per_half=5)
GAMES = 400
STEPS = 4 * 256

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


def gpus_given(device):
    import ray

    return len(ray.get_gpu_ids())


def main(folder):
    sys.addaudithook(keep_to_loopback)
    options = {"num_cpus": 1, "resources": {"TPU": 0}, "node_ip_address": "127.0.0.1"}
    # Ray's API server asks the clouds' metadata hosts where it runs, even with the dashboard and the reports off.
    with mock.patch("ray._private.node.Node.start_api_server"):
        cluster = Cluster(initialize_head=True, head_node_args={**options, "num_gpus": 1, "include_dashboard": False})
    doomed = [cluster.add_node(**options, num_gpus=0)]
    killed_at = []

    def kill_a_node(settled, total):
        if doomed and settled >= total / 3:
            cluster.remove_node(doomed.pop(), allow_graceful=False)
            killed_at.append(settled)

    rollouts = []

    def kill_a_trainer(progress):
        """After the second rollout, and so that the third finds it dead."""
        rollouts.append(progress.steps)
        if len(rollouts) == 2:
            cluster.remove_node(doomed.pop(), allow_graceful=False)

    sys.path.append(str(folder))
    try:
        results = tournament(MANAGERS, RULES, GAMES, ray=cluster.address, progress=kill_a_node)
        experiment([folder / "tiny.toml"], [1], folder / "runs", steps=1, network="own:Net", ray=cluster.address)
        doomed.append(cluster.add_node(**options, num_gpus=0))
        train(
            folder / "tiny.toml",
            folder / "spread",
            steps=STEPS,
            network="own:Net",
            ray=cluster.address,
            progress=kill_a_trainer,
        )
        with ray_workers(gpus_given, cluster.address, None, 0) as workers:
            gpus = dict(workers.finish(["cpu", "auto"], lambda device: Needs(1, device)))
    finally:
        cluster.shutdown()
    found = {"killed_at": killed_at, "results": results.data, "gpus": gpus, "strangers": strangers}
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
