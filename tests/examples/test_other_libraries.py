"""The tactics under libraries that have no masks, with tiny budgets."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from soccero_agents.arena import match

ZOO_SETTINGS = Path(__file__).parents[2] / "examples" / "zoo.yml"


def plays_a_match(manager, **options):
    return match(manager, "novice-v0", "basic", 2, workers=1, **options)["games"] == 2


def test_torchrl_trains_a_manager_that_plays(tmp_path):
    pytest.importorskip("torchrl")
    from examples import torchrl_ppo

    torchrl_ppo.main(["--steps", "1", "--out", str(tmp_path / "mine")])
    assert plays_a_match(tmp_path / "mine")


@pytest.mark.skipif(importlib.util.find_spec("rl_zoo3") is None, reason="needs rl_zoo3")
def test_the_zoo_trains_a_model_that_plays(tmp_path):
    command = [sys.executable, "-m", "rl_zoo3.train", "--algo", "ppo", "--env", "Soccero/BasicTactics-v0"]
    command += ["--gym-packages", "soccero_gym", "--conf-file", str(ZOO_SETTINGS)]
    subprocess.run([*command, "-n", "1", "--eval-freq", "-1", "-params", "n_steps:32"], cwd=tmp_path, check=True)
    (model,) = tmp_path.glob("logs/ppo/*/*.zip")
    assert plays_a_match(model, trust_zip=True)
