"""Every form of a user's manager plays, and is timed by its own moves."""

import sys
import time

import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_agents.arena.answers import RAISED, Forfeit
from soccero_agents.arena.entrants import Entrant, enter, load_any
from soccero_agents.arena.host import Hosted
from soccero_gym import Games, InputError, Rules
from soccero_gym.managers import FunctionManager
from soccero_gym.observations.kinds import OBSERVATIONS, observation_shape

TINY = Rules.basic(turns_per_half=2)


def hosted(manager, forfeit_after):
    return Hosted("it", Entrant("it", manager).load, TINY, forfeit_after)


def test_a_slow_function_is_timed_by_the_move_and_a_hang_still_forfeits():
    calls = []

    def policy(observation, mask):
        calls.append(1)
        time.sleep(0.05 if len(calls) <= 30 else 600)
        return mask.argmax()

    host = hosted(FunctionManager(policy), forfeit_after=1)
    assert host(Games.new(TINY, 30)).seconds > 1.4
    with pytest.raises(Forfeit, match="no answer in 1 seconds"):
        host(Games.new(TINY, 30))


def test_a_manager_that_is_too_slow_for_a_batch_is_asked_a_match_at_a_time():
    class Slow:
        def act(self, observations, masks, rng):
            time.sleep(0.05 * len(masks))
            return masks.argmax(axis=1)

    games = Games.new(TINY, 30)
    assert hosted(Slow(), forfeit_after=1)(games).actions.tolist() == games.action_masks().argmax(axis=1).tolist()


def test_a_host_shows_every_kind_of_observation():
    class Curious:
        """Asks for another kind at each call, and answers only if it got it."""

        def __init__(self):
            self.kinds = ["games", "game", *OBSERVATIONS]
            self.observation = self.kinds[0]

        def act(self, observations, masks, rng):
            kind = self.kinds.pop(0)
            self.observation = (self.kinds or [kind])[0]
            if kind == "games":
                assert observations.outcomes(masks.argmax(axis=1))[2].sum() == pytest.approx(len(masks))
            elif kind == "game":
                assert [game.to_move for game in observations] == [0, 0]
            else:
                assert observations.shape == (2, *observation_shape(TINY.board, kind))
            return masks.argmax(axis=1)

    host = hosted(Curious(), forfeit_after=60)
    for _ in range(2 + len(OBSERVATIONS)):
        actions, _, error = host(Games.new(TINY, 2))
        assert (error, RAISED in actions) == (None, False)


def test_our_search_with_a_user_s_evaluator_is_the_user_s_manager():
    from soccero_agents.search import SearchManager

    def evaluate(games):
        raise RuntimeError("no weights")

    mine, rival = enter([SearchManager(TINY, evaluate, simulations=2), "easy"], TINY)
    assert (mine.is_ours, mine.is_known, rival.is_ours, rival.is_known) == (False, False, True, True)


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
        with pytest.raises(InputError, match="weights"):
            load_any(given, "basic")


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
    before = enter([path, "easy"], TINY, trust_zip=True)[0].fingerprint
    env.save(tmp_path / "model_vecnormalize_32_steps.pkl")
    played = match(path, "random", TINY, 4, trust_zip=True)["managers"][0]
    expected = match(ModelManager(model, TINY, env), "random", TINY, 4, isolate=False)["managers"][0]
    assert (played["heat"], played["counts"]["errors"]) == (expected["heat"], 0)
    assert played["sha256"] != before
    env.obs_rms.mean = np.ones_like(env.obs_rms.mean)
    assert match(ModelManager(model, TINY, env), "random", TINY, 4, isolate=False)["managers"][0] != expected
