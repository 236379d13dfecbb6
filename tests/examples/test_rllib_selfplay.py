"""RLlib pins Gymnasium, so this runs in an environment of its own, with the extra `rllib`."""

import os
import re
import subprocess
import sys

import pytest

pytest.importorskip("torch")
pytest.importorskip("tree", reason="needs the extra rllib")  # plain Ray has RLlib's code, but not its dependencies
pytest.importorskip("ray")

from examples import rllib_selfplay
from soccero_gym import Rules
from soccero_gym.compiling.cache import cache_root

# Runs the example and, while Ray is still up, lists the command of every process and the addresses of its sockets.
WATCHED_RUN = """
import runpy, sys
example = runpy.run_path(sys.argv[1], run_name="example")
example["main"](sys.argv[2:])
import ray, psutil
for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
    try:
        print("process", *process.cmdline()[:3])
        for socket in process.net_connections("inet"):
            print("address", socket.laddr.ip, *socket.raddr[:1])
    except psutil.NoSuchProcess:
        pass
"""


def test_remote_runners_train_on_loopback_and_the_result_plays(tmp_path, goal_difference):
    weights = tmp_path / "weights.safetensors"
    command = [sys.executable, "-c", WATCHED_RUN, rllib_selfplay.__file__, "--iterations", "3", "--out", str(weights)]
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(cache_root().parent)}  # Ray writes to the home folder
    run = subprocess.run(command, env={**os.environ, **home}, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert re.search(r"iteration 3: [\d,]+ steps, 2 remote runners", run.stdout)
    addresses = {word for line in re.findall("^address (.*)", run.stdout, re.M) for word in line.split()}
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "raylet" in run.stdout and "dashboard.py" not in run.stdout  # the server that looks up cloud metadata
    trained = rllib_selfplay.Trained(Rules.load("five_a_side"), weights)
    assert goal_difference(trained, "random", "five_a_side", 200) > 0
