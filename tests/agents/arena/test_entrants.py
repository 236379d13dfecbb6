"""Every form of a user's manager enters, or is refused with the cause."""

import sys

import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_agents.arena.schedule import enter
from soccero_gym import InputError, Rules

TINY = Rules.basic(turns_per_half=2)


def test_our_search_with_a_user_s_evaluator_is_the_user_s_manager():
    from soccero_agents.search import SearchManager

    def evaluate(games):
        raise RuntimeError("no weights")

    mine, rival = enter([SearchManager(TINY, evaluate, simulations=2), "easy"], TINY)
    assert (mine.needs_a_sandbox, mine.is_timed, rival.needs_a_sandbox, rival.is_timed) == (True, True, False, False)


def test_what_fails_to_load_gets_one_plain_error(tmp_path, monkeypatch):
    class Broken:
        def __init__(self):
            raise KeyError("weights")

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "fails_at_import.py").write_text("raise KeyError('weights')")
    (tmp_path / "exits_at_import.py").write_text("raise SystemExit('weights')")
    for given in (Broken, "fails_at_import:policy", "exits_at_import:policy"):
        with pytest.raises(InputError, match="weights"):
            match(given, "easy", TINY, 2, isolate=False)


def test_a_notebook_s_own_policy_enters_by_name(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "policy", lambda observation, mask: mask.argmax(), raising=False)
    assert match("__main__:policy", "easy", TINY, 2, isolate=False)["managers"][0]["name"] == "__main__:policy"


def test_a_zip_enters_when_trusted_and_with_its_statistics(tmp_path):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize

    from soccero_gym.managers import ModelManager
    from soccero_gym.sb3 import make_vec_env

    env = VecNormalize(make_vec_env("Soccero/Basic-v0", 2, seed=0))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=32, n_epochs=1, seed=0).learn(32)
    model.policy.action_net.weight.data *= 1000  # so that what it sees decides what it does
    path = tmp_path / "model_32_steps.zip"
    model.save(path)
    with pytest.raises(InputError, match="runs any code"):
        match(path, "random", TINY, 2)
    env.save(tmp_path / "vecnormalize.pkl")  # which could be any model's
    with pytest.raises(InputError, match=r"normalised observations.*model_32_steps_vecnormalize\.pkl"):
        match(path, "random", TINY, 2, trust_zip=True, isolate=False)
    before = enter([path, "easy"], TINY, trust_zip=True)[0].sha256
    env.save(tmp_path / "model_vecnormalize_32_steps.pkl")
    played = match(path, "random", TINY, 4, trust_zip=True, isolate=False)["managers"][0]
    expected = match(ModelManager(model, TINY, env), "random", TINY, 4, isolate=False)["managers"][0]
    assert (played["heat"], played["counts"]["errors"]) == (expected["heat"], 0)
    assert played["sha256"] != before
    env.obs_rms.mean = np.ones_like(env.obs_rms.mean)
    assert match(ModelManager(model, TINY, env), "random", TINY, 4, isolate=False)["managers"][0] != expected
