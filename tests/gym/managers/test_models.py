"""Torch modules and models of Stable-Baselines3 as managers."""

import functools
import pickle

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from soccero_gym import Games, InputError
from soccero_gym.managers import ModelManager, manager_from
from soccero_gym.sb3 import make_vec_env
from tests.pitch import BASIC

GAMES = Games.new(BASIC, 32, seed=0)
GAMES.play_out("random", "random", turns=3)
GAMES.step(GAMES.action_masks().argmax(axis=1))  # so that there is a choice
SEEN, MASKS = GAMES.observations(), GAMES.action_masks()
HIGHEST = [int(np.flatnonzero(mask)[-1]) for mask in MASKS]
SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}


def answers(source):
    return manager_from(source, BASIC).act(SEEN, MASKS, np.random.default_rng(0)).tolist()


def rising():
    """Logits that all but rule out every legal action but the highest."""
    layer = torch.nn.Linear(SEEN.shape[1], MASKS.shape[1])
    layer.bias.data = 100.0 * torch.arange(MASKS.shape[1])
    return layer


@pytest.mark.parametrize(
    "forward",
    [
        lambda self, observation, mask: int(np.flatnonzero(mask.astype(bool))[-1]),
        lambda self, observation, mask=None: self.layer(observation).masked_fill(~mask, -1e9).argmax(),
        lambda self, observations, masks: self.layer(observations).masked_fill(~masks, -1e9).argmax(dim=1),
        lambda self, observations, masks: (self.layer(observations), torch.zeros(len(masks))),
        lambda self, observations: self.layer(observations),
    ],
    ids=["arrays", "one match", "a batch", "a network", "logits"],
)
def test_a_module_plays(forward):
    module = type("Net", (torch.nn.Module,), {"forward": forward})()
    module.layer = rising()
    assert answers(module) == HIGHEST


def test_a_module_plays_without_dropout_and_is_left_in_training():
    module = torch.nn.Sequential(rising(), torch.nn.Dropout(0.9))
    assert answers(module) == HIGHEST
    assert module[1].training


def test_a_module_that_gives_nonsense_is_refused():
    with pytest.raises(InputError, match=r"must return logits of shape \(32, 521\)"):
        answers(torch.nn.Linear(SEEN.shape[1], 3))


def environment():
    return make_vec_env("Soccero/Basic-v0", n_envs=4, seed=0)


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN])
def test_a_model_plays_legal_actions_that_repeat(algorithm):
    model = algorithm("MlpPolicy", environment(), **SMALL, **({"buffer_size": 8} if algorithm is DQN else {}))
    assert MASKS[np.arange(32), answers(model)].all()
    assert answers(model) == answers(model.predict) == answers(model.policy)


def test_a_model_that_cannot_play_here_is_refused():
    with pytest.raises(InputError, match="recurrent"):
        answers(RecurrentPPO("MlpLstmPolicy", environment(), n_steps=4, batch_size=16, **SMALL))
    with pytest.raises(InputError, match="another board"):
        manager_from(MaskablePPO("MlpPolicy", environment(), **SMALL), "five_a_side")


def trained(path, **normalising):
    env = VecNormalize(environment(), **normalising)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=128, n_epochs=1, **SMALL).learn(128)
    model.save(path / "model.zip")
    return model, env


def test_a_normalised_model_plays_with_its_statistics_or_not_at_all(tmp_path):
    model, env = trained(tmp_path)
    right = model.predict(env.normalize_obs(SEEN), action_masks=MASKS, deterministic=True)[0].tolist()
    assert right != model.predict(SEEN, action_masks=MASKS, deterministic=True)[0].tolist()
    assert answers(functools.partial(model.predict, deterministic=True)) == right
    for attached in (None, environment(), VecNormalize(environment())):
        with pytest.raises(InputError, match="VecNormalize"):
            answers(MaskablePPO.load(tmp_path / "model.zip", attached))
    manager = ModelManager(MaskablePPO.load(tmp_path / "model.zip"), "basic", env, deterministic=True)
    assert answers(pickle.loads(pickle.dumps(manager))) == right


def test_normalised_rewards_need_no_statistics(tmp_path):
    model, _ = trained(tmp_path, norm_obs=False)
    assert answers(MaskablePPO.load(tmp_path / "model.zip")) == answers(model)


def test_a_model_of_ones_own_observations_plays_as_an_opponent_on_those():
    def observe(games, sides):
        return {"seen": games.observations("vector", sides), "lead": games.score[:, :1].astype(np.float32)}

    space = spaces.Dict(seen=spaces.Box(-1, 1, SEEN.shape[1:]), lead=spaces.Box(0, 99, (1,)))
    own = {"n_envs": 2, "seed": 0, "observation": observe, "observation_space": space, "illegal_action": "raise"}
    env = VecNormalize(make_vec_env("Soccero/Basic-v0", **own), norm_obs_keys=["seen"])
    model = MaskablePPO("MultiInputPolicy", env, **SMALL)
    keys = []

    def policy(observation, mask):
        keys.append(sorted(observation))
        return mask.argmax()

    for opponent in (model, policy):
        assert make_vec_env("Soccero/Basic-v0", opponent=opponent, side="away", **own).reset()["lead"].shape == (2, 1)
    assert keys[0] == ["lead", "seen"]
