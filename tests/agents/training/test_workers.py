"""A run is the same on any number of workers, and survives them."""

import contextlib
import copy
import itertools
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from soccero_agents.training import ppo
from soccero_agents.training.checkpoints import checkpoints_in
from soccero_agents.training.config import even_parts
from soccero_agents.training.learner import Learner
from soccero_agents.training.run import train
from soccero_agents.training.sums import joined
from soccero_agents.training.trainee import ADAM
from soccero_gym import InputError
from tests.agents.networks import Busy
from tests.agents.tiny import ROLLOUT, TINY, TINY_OWN, TINY_TOML, digests, first_shard, trained
from tests.processes import have_ended

DESIGNS = {
    "planner": (TINY.replace(shards=3), None),
    "scorer": (TINY.replace(policy="scorer", shards=3, epochs=2), None),
    "mlp": (TINY.replace(policy="mlp", shards=3, opponent="easy"), None),
    "network": (TINY_OWN.replace(shards=3), Busy),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_the_weights_and_the_curve_do_not_depend_on_the_workers_even_across_a_resume(tmp_path, design):
    config, network = DESIGNS[design]
    train(config, tmp_path / "one", steps=7 * ROLLOUT, network=network, workers=1)
    train(config, tmp_path / "more", steps=ROLLOUT, network=network, workers=1)
    helpers = set()
    note = lambda _: helpers.update(psutil.Process().children())  # noqa: E731
    last = train(None, tmp_path / "more", steps=6 * ROLLOUT, network=network, resume=True, workers=2, progress=note)
    assert digests(tmp_path / "more") == digests(tmp_path / "one")
    assert f",{last.strength.margin_over_random}," in (tmp_path / "one" / "curve.csv").read_text()
    assert any(not each.is_running() for each in helpers)


@pytest.mark.parametrize("shards", range(1, 12))
def test_gradients_round_alike_whoever_adds_them(shards):
    gradients = np.random.default_rng(shards).normal(size=(shards, 500)).astype(np.float32)
    totals = set()
    for workers in range(1, shards + 1):
        held = [{range(each, each + 1): gradients[each] for each in part} for part in even_parts(shards, workers)]
        sent = [joined(each, range(shards)) for each in held]
        (total,) = joined(dict(itertools.chain(*(each.items() for each in sent))), range(shards)).values()
        totals.add(total.tobytes())
        assert total == pytest.approx(gradients.sum(axis=0), abs=1e-5)
    assert len(totals) == 1


def test_the_update_of_one_shard_is_maskable_ppo_s():
    config = TINY.replace(policy="mlp", shards=1, rollout=1, epochs=3, learning_rate=0.05)
    learner = trained(config, 0)
    policy = copy.deepcopy(learner.trainee.policy)
    learner.advance()
    shard = first_shard(learner)
    settings = {"n_steps": 1, "batch_size": config.matches, "n_epochs": 3, "learning_rate": 0.05, "device": "cpu"}
    weights = {"ent_coef": config.entropy, "vf_coef": ppo.VALUE_WEIGHT, "max_grad_norm": ppo.MAX_GRADIENT_NORM}
    model = MaskablePPO("MlpPolicy", shard.env, clip_range=config.clip, **settings, **weights)
    model.set_logger(Logger(None, []))
    policy.optimizer = torch.optim.Adam(policy.parameters(), **ADAM)
    model.policy, model.rollout_buffer = policy, shard.buffer
    model.train()
    assert model.logger.name_to_value["train/clip_fraction"] > 0
    for name, tensor in policy.state_dict().items():
        assert learner.trainee.weights()[name] == pytest.approx(tensor.numpy(), abs=1e-4)


def test_a_worker_that_dies_in_the_update_costs_one_rollout_and_is_replaced(monkeypatch, capsys):
    learner = Learner(TINY, 0, workers=2)
    update, calls = learner._update, itertools.count()

    def update_or_kill():
        if next(calls) == TINY.rollout + 3:
            psutil.Process(learner.squad.crew._helpers[0].process.pid).kill()
        return update()

    monkeypatch.setattr(learner, "_update", update_or_kill)
    with contextlib.closing(learner.squad):
        learner.begin()
        for _ in range(3):
            learner.advance()
        assert len(learner.squad.crew.first.shards) == 1
    assert capsys.readouterr().err.count("A worker was lost") == 1
    assert all(np.array_equal(each, learner.average[name]) for name, each in trained(TINY, 3).average.items())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_process_behind_and_a_run_that_goes_on(tmp_path, stop):
    (tmp_path / "tiny.toml").write_text(TINY_TOML)
    program = "import sys; from soccero_agents.training import loop; loop.CHECKPOINT_SECONDS = 0.1; "
    program += "from soccero_agents.cli.main import main; sys.exit(main())"
    words = ["train", tmp_path / "tiny.toml", "--out", tmp_path / "run", "--minutes", "2", "--workers", "2"]
    process = subprocess.Popen([sys.executable, "-c", program, *words], stderr=subprocess.PIPE, text=True)
    while len(checkpoints_in(tmp_path / "run")) < 2 and process.poll() is None:
        time.sleep(0.05)
    with pytest.raises(InputError, match="another process"):
        train(None, tmp_path / "run", resume=True)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    errors = process.communicate(timeout=100)[1]
    assert ("--resume" in errors, "Traceback" in errors) == (stop == signal.SIGINT, False)
    assert family
    assert have_ended(family)
    steps = int(checkpoints_in(tmp_path / "run")[0].stem.partition("-")[2])
    assert train(None, tmp_path / "run", steps=1, resume=True).steps == steps + ROLLOUT


class Homesick:
    """It plays only in the process that made it."""

    def __init__(self):
        self.home = psutil.Process().pid

    def act(self, observations, masks, rng):
        if psutil.Process().pid != self.home:
            raise FileNotFoundError("not at home")
        return masks.argmax(axis=1)


def test_an_error_in_a_worker_is_raised_as_it_is_and_not_taken_for_a_lost_worker(tmp_path):
    with pytest.raises(FileNotFoundError, match="not at home"):
        train(TINY.replace(opponent="mine"), tmp_path, steps=2 * ROLLOUT, opponent=Homesick(), workers=2)


def test_an_opponent_that_cannot_travel_keeps_the_run_in_one_process(tmp_path):
    opponent, config = Homesick(), TINY.replace(opponent="mine")
    opponent.lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        train(config, tmp_path / "run", steps=1, opponent=opponent, workers=2)
    assert train(config, tmp_path / "run", steps=1, opponent=opponent).steps == ROLLOUT


def test_workers_and_shards_are_checked(tmp_path):
    with pytest.raises(InputError, match="workers"):
        train(TINY, tmp_path / "run", steps=1, workers=0)
    with pytest.raises(InputError, match="17 shards need at least 34 matches"):
        TINY.replace(shards=17)
    with pytest.warns(UserWarning, match="room for 1 of the 8 workers"):
        train(TINY.replace(shards=1), tmp_path / "run", steps=1, workers=8)
    assert [len(TINY.replace(matches=count).shard_rows()) for count in (2, 3, 4, 512, 1024, 4096)] == [
        1,
        1,
        2,
        2,
        4,
        16,
    ]
