"""Starts two Ray nodes on loopback, and plays and trains on them. Run as a program, with a folder for its files."""

import json
import os
import sys
from pathlib import Path
from unittest import mock

os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

from ray.cluster_utils import Cluster

from soccero_agents.arena import tournament
from soccero_agents.training.experiments import experiment
from soccero_gym import Rules

MANAGERS, RULES, GAMES = ["hard", "medium", "tests.agents.arena.policies:Dice"], Rules.extended(turns_per_half=5), 400


def main(folder):
    options = {"num_cpus": 1, "num_gpus": 0, "resources": {"TPU": 0}, "node_ip_address": "127.0.0.1"}
    # Ray's API server asks the clouds' metadata hosts where it runs, even with the dashboard and the reports off.
    with mock.patch("ray._private.node.Node.start_api_server"):
        cluster = Cluster(initialize_head=True, head_node_args={**options, "include_dashboard": False})
    doomed, killed_at = [cluster.add_node(**options)], []

    def kill_a_node(settled, total):
        if doomed and settled >= total / 3:
            cluster.remove_node(doomed.pop(), allow_graceful=False)
            killed_at.append(settled)

    try:
        results = tournament(MANAGERS, RULES, GAMES, ray=cluster.address, progress=kill_a_node)
        experiment([folder / "tiny.toml"], [1], folder / "experiment", steps=1, ray=cluster.address)
    finally:
        cluster.shutdown()
    (folder / "found.json").write_text(json.dumps({"killed_at": killed_at, "results": results.data}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
