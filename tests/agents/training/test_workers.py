"""A run is the same on any number of workers, and survives them."""

import itertools
import pickle
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

from soccero_agents.training import learner as learning
from soccero_agents.training import train
from soccero_agents.training.checkpoints import checkpoints_in
from soccero_agents.training.config import even_parts
from soccero_agents.training.ppo import RolloutWorker, joined
from soccero_gym import InputError
from tests.agents.networks import Busy, Plain
from tests.agents.tiny import ROLLOUT, TINY, TINY_DUEL, TINY_OWN, digests, trained
from tests.processes import have_ended

DESIGNS = {
    "planner": (TINY.replace(shards=3), None),
    "scorer": (TINY.replace(policy="scorer", shards=3, epochs=2), None),
    "mlp": (TINY_DUEL.replace(policy="mlp", width=16, shards=3, opponent="easy"), None),
    "network": (TINY_OWN.replace(shards=3), Busy),
    "search": (TINY_OWN.replace(shards=3, policy="network", teacher="search", simulations=4, optimiser="soap"), Plain),
}


class Copies:
    """Workers in this process, which share nothing but what is pickled. Real ones take seconds to load torch."""

    here = True

    def __init__(self, job, count, ray):
        self.workers = [RolloutWorker(pickle.loads(pickle.dumps(job))) for _ in range(count)]

    def ready(self):
        return len(self.workers)

    def call(self, method, shared, own):
        asked = zip(self.workers, own, strict=True)
        return [getattr(worker, method)(*pickle.loads(pickle.dumps((shared, each)))) for worker, each in asked]

    def close(self):
        pass


@pytest.mark.parametrize("design", DESIGNS)
def test_the_weights_and_the_curve_do_not_depend_on_the_workers_even_across_a_resume(tmp_path, monkeypatch, design):
    config, network = DESIGNS[design]
    config = config.replace(check_steps=4 * ROLLOUT)
    whole = train(config, tmp_path / "one", steps=5 * ROLLOUT, network=network, workers=1)
    monkeypatch.setattr(learning, "_workers_for", Copies)
    train(config, tmp_path / "more", steps=3 * ROLLOUT, network=network, workers=3)
    last = train(None, tmp_path / "more", steps=2 * ROLLOUT, network=network, resume=True, workers=2)
    assert digests(tmp_path / "more") == digests(tmp_path / "one")
    assert last.strength._replace(seconds=0) == whole.strength._replace(seconds=0)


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


def test_a_worker_that_dies_in_the_update_costs_one_rollout_and_no_result(monkeypatch, caplog):
    config = TINY.replace(policy="mlp")
    learner = learning.Learner(config, 0, workers=2)
    update, calls, family = learner._descend, itertools.count(), []

    def update_or_kill(held):
        if next(calls) == 2 * config.rollout + 2:
            family.append(psutil.Process(learner.workers.workers[0].process.pid))
            family[0].kill()
        return update(held)

    monkeypatch.setattr(learner, "_descend", update_or_kill)
    try:
        learner.begin()
        for _ in range(3):
            learner.advance()
        family += psutil.Process().children()
    finally:
        learner.close()
    assert caplog.text.count("A worker was lost") == 1
    assert any(not each.is_running() for each in family[1:])  # its replacement
    assert all(np.array_equal(each, learner.average[name]) for name, each in trained(config, 3).average.items())


def test_a_kill_leaves_no_litter_and_a_run_that_goes_on(tmp_path):
    settings = {"rules": {"turns_per_half": 2}, "policy": "mlp", "width": 8, "matches": 32, "rollout": 4}
    program = "from soccero_agents.training import run; run.CHECKPOINT_SECONDS = 0; "
    process = subprocess.Popen([sys.executable, "-c", f"{program}run.train({settings}, {str(tmp_path)!r}, workers=1)"])
    while len(checkpoints_in(tmp_path)) < 2 and process.poll() is None:
        time.sleep(0.05)
    with pytest.raises(InputError, match="another process"):
        train(None, tmp_path, resume=True)
    family = [psutil.Process(process.pid)]
    process.kill()
    process.wait()
    assert have_ended(family)
    steps = int(checkpoints_in(tmp_path)[0].stem.partition("-")[2])
    assert train(None, tmp_path, steps=1, resume=True).steps == steps + ROLLOUT
    assert not list(tmp_path.rglob("*.part"))
    assert len(list(tmp_path.rglob("weights-*"))) == 2


class Locked:
    def __init__(self):
        self.lock = threading.Lock()

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)


def test_an_opponent_that_cannot_travel_keeps_the_run_in_one_process(tmp_path):
    with pytest.raises(InputError, match="cannot be sent to a process"):
        train(TINY_DUEL, tmp_path / "run", steps=1, opponent=Locked(), workers=2)
    assert train(TINY_DUEL, tmp_path / "run", steps=1, opponent=Locked()).steps == ROLLOUT
    assert train(None, tmp_path / "run", steps=1, opponent=Locked(), resume=True).steps == 2 * ROLLOUT


def test_workers_and_shards_are_checked(tmp_path):
    with pytest.raises(InputError, match="workers"):
        train(TINY, tmp_path / "run", steps=1, workers=0)
    with pytest.raises(InputError, match="17 shards need at least 34 matches"):
        TINY.replace(shards=17)
    with pytest.warns(UserWarning, match="room for 1 of the 8 workers"):
        train(TINY.replace(shards=1), tmp_path / "run", steps=1, workers=8)
    counts = [len(TINY.replace(matches=count).shard_rows()) for count in (2, 3, 4, 512, 1024, 4096)]
    assert counts == [1, 1, 2, 2, 4, 16]
