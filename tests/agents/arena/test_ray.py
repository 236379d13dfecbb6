import json
import socket
import subprocess
import sys

import pytest

from soccero_agents.arena import match, tournament
from soccero_agents.training import train
from soccero_gym import InputError
from tests.agents.tiny import digests
from tests.places import ROOT


def test_a_cluster_that_loses_a_node_and_has_none_of_the_user_s_files_gives_the_same_results(tmp_path, monkeypatch):
    from tests.agents.arena.ray_nodes import GAMES, MANAGERS, NETWORK, ONLY_HERE, RULES, STEPS

    (tmp_path / "tiny.toml").write_text('rules = "five_a_side"\nmatches = 32\nrollout = 8\ndevice = "cpu"')
    (tmp_path / "only_here.py").write_text(ONLY_HERE)
    (tmp_path / "own.py").write_text(NETWORK)
    command = [sys.executable, "-m", "tests.agents.arena.ray_nodes", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    found = json.loads((tmp_path / "found.json").read_text())
    assert 0 < found["killed_at"][0] < 3 * GAMES
    assert (found["client"], found["strangers"]) == ([1, [111], [[5, -5]]], [])
    monkeypatch.syspath_prepend(tmp_path)
    assert found["results"] == tournament(MANAGERS, RULES, GAMES, isolate=False).data
    train(tmp_path / "tiny.toml", tmp_path / "here", steps=STEPS, seed=1, network="own:Net", workers=1)
    assert digests(tmp_path / "here") == digests(tmp_path / "spread") == digests(tmp_path / "runs" / "tiny" / "seed-1")


def test_an_address_where_nothing_listens_is_refused_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Ray cluster answers"):
            match("easy", "easy", "basic", 2, ray=f"127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(InputError, match="HOST:PORT"):
        match("easy", "easy", "basic", 2, ray="local")


def test_a_machine_outside_the_cluster_is_told_why_and_what_to_use(monkeypatch):
    monkeypatch.setattr("psutil.process_iter", lambda names: [])
    with socket.create_server(("127.0.0.1", 0)) as head, pytest.raises(InputError) as caught:
        match("easy", "easy", "basic", 2, ray=f"127.0.0.1:{head.getsockname()[1]}")
    assert "only from a node" in str(caught.value) and "--ray ray://127.0.0.1:10001" in str(caught.value)
