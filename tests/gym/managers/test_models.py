"""Torch modules and models of Stable-Baselines3 as managers."""

import functools
import pickle

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import gymnasium
import torch
from gymnasium import spaces, wrappers
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper, VecNormalize

from soccero_gym import Games, InputError
from soccero_gym.managers import FunctionManager, ManagerSpec, ModelManager, ModuleManager, Seated, manager_from
from soccero_gym.sb3 import make_vec_env
from soccero_gym.wrappers import MaskInObservation
from tests.pitch import BASIC

GAMES = Games.new(BASIC, 32, seed=0)
GAMES.play_out("random", "random", turns=3)
GAMES.step(GAMES.action_masks().argmax(axis=1))  # so that there is a choice
SEEN, MASKS = GAMES.observations(), GAMES.action_masks()
HIGHEST = [int(np.flatnonzero(mask)[-1]) for mask in MASKS]
SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}


def answers(source):
    seated = Seated(manager_from(source, BASIC), 32)
    return np.asarray(seated.ask(GAMES, np.arange(32), np.random.default_rng(0))).tolist()


def module_with(forward, **members):
    module = type("Net", (torch.nn.Module,), {"forward": forward, **members})()
    module.layer = rising()
    return module


def rising():
    """Logits that all but rule out every legal action but the highest."""
    layer = torch.nn.Linear(SEEN.shape[1], MASKS.shape[1])
    layer.bias.data = 100.0 * torch.arange(MASKS.shape[1])
    return layer


@pytest.mark.parametrize(
    "forward",
    [
        lambda self, observations, masks: self.layer(observations).masked_fill(~masks, -1e9).argmax(dim=1),
        lambda self, observations, masks: (self.layer(observations), torch.zeros(len(masks))),
        lambda self, observations: self.layer(observations),
        lambda self, observations: torch.distributions.Categorical(logits=self.layer(observations)),
    ],
    ids=["actions", "a network", "logits", "a distribution"],
)
def test_a_module_plays(forward):
    assert answers(module_with(forward)) == HIGHEST


@pytest.mark.parametrize(
    ("forward", "declared"),
    [
        (lambda self, observation, mask: int(np.flatnonzero(mask.astype(bool))[-1]) + self.training, FunctionManager),
        (
            lambda self, observation, mask=None: self.layer(observation).masked_fill(~mask, -1e9).argmax(),
            functools.partial(ModuleManager, batched=False),
        ),
    ],
    ids=["arrays", "tensors"],
)
def test_a_module_that_takes_one_match_says_so(forward, declared):
    with pytest.raises(InputError, match="batched=False"):
        answers(module_with(forward))
    assert answers(declared(module_with(forward))) == HIGHEST


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "wrap",
    [
        torch.jit.script,
        lambda module: torch.jit.freeze(torch.jit.script(module.eval())),
        lambda module: torch.jit.trace(module, torch.tensor(SEEN)),
        lambda module: torch.export.export(
            module, (torch.tensor(SEEN),), dynamic_shapes=({0: torch.export.Dim("n")},)
        ).module(),
        functools.partial(torch.compile, backend="eager"),
        torch.nn.DataParallel,
        torch.nn.Module.double,
    ],
    ids=["scripted", "frozen", "traced", "exported", "compiled", "parallel", "double"],
)
def test_a_wrapped_module_plays_as_the_plain_one(wrap):
    assert answers(wrap(torch.nn.Sequential(rising()))) == HIGHEST


def test_a_module_in_bfloat16_plays_its_best_if_it_says_so():
    module = torch.nn.Linear(SEEN.shape[1], MASKS.shape[1]).bfloat16()
    module.greedy = True
    scores = module(torch.tensor(SEEN).bfloat16()).masked_fill(~torch.tensor(MASKS), -torch.inf)
    assert answers(module) == scores.argmax(dim=1).tolist()


def drifting(self, observations):
    self.calls = getattr(self, "calls", 0) + 1
    return self.layer(observations) * self.calls


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        (lambda self, observations: self.layer(observations).softmax(-1), "probabilities"),
        (lambda self, observations: self.layer(observations).softmax(0), "mixes a batch"),
        (drifting, "keeps a memory"),
        (lambda self, observations, hidden=None: self.layer(observations), "initial_state"),
    ],
)
def test_a_module_that_would_not_play_as_it_learnt_is_refused(forward, words):
    with pytest.raises(InputError, match=words):
        answers(module_with(forward))


def test_a_module_gets_its_own_state_back():
    def forward(self, observations, masks, state):
        return self.layer(observations), state[:, 0], state + 1

    module = module_with(forward, initial_state=lambda self, n: torch.zeros(n, 3))
    seated = Seated(manager_from(module, BASIC), 32)
    for rows in (np.arange(32), np.arange(4)):
        assert seated.ask(GAMES[rows], rows, np.random.default_rng(0)).tolist() == HIGHEST[: len(rows)]
    assert seated.state[2 * np.arange(32) + GAMES.to_move, 0].tolist() == [2] * 4 + [1] * 28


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


def test_a_recurrent_model_plays_as_its_predict_does():
    small = {**SMALL, "policy_kwargs": {"net_arch": [8], "lstm_hidden_size": 4, "n_lstm_layers": 2}}
    model = RecurrentPPO("MlpLstmPolicy", environment(), n_steps=4, batch_size=16, **small)
    manager, own = manager_from(model, BASIC), None
    state = manager.initial_state(32)
    for seen in (SEEN, SEEN[::-1].copy(), SEEN):
        action, own = model.predict(seen, own, np.full(32, own is None), deterministic=True)
        logits, _, state = manager.scores(seen, MASKS, state)
        assert np.array_equal(logits.argmax(axis=1), action)
        assert np.allclose(state[:, 1].swapaxes(0, 1), own[1])
    assert MASKS[np.arange(32), answers(model)].all()


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_zip_plays_as_its_model_once_it_is_trusted(algorithm, tmp_path):
    model = algorithm("MlpPolicy", environment(), **SMALL, **({"buffer_size": 8} if algorithm is DQN else {}))
    model.save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="--trust-zip"):
        answers(tmp_path / "model.zip")
    before = torch.get_rng_state()
    assert answers(ManagerSpec.of(tmp_path / "model.zip", BASIC, trust_zip=True)) == answers(model)
    assert torch.equal(before, torch.get_rng_state())


def test_a_model_whose_predict_is_its_own_is_refused():
    class Contrary(PPO):
        def predict(self, observation, *arguments, **keywords):
            return (super().predict(observation, *arguments, **keywords)[0] + 1) % MASKS.shape[1], None

    model = Contrary("MlpPolicy", environment(), **SMALL)
    model.policy.action_net.weight.data *= 300
    with pytest.raises(InputError, match="overrides"):
        answers(model)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: wrappers.TransformObservation(env, lambda seen: seen / 2, env.observation_space),
        lambda env: wrappers.TransformAction(env, lambda action: 520 - action, env.action_space),
        wrappers.NormalizeObservation,
        lambda env: wrappers.FrameStackObservation(env, 2),
    ],
    ids=["halved", "mirrored", "normalised", "stacked"],
)
def test_a_model_from_behind_a_wrapper_is_refused(wrap):
    with pytest.raises(InputError, match="wrappe"):
        answers(PPO("MlpPolicy", wrap(gymnasium.make("Soccero/Basic-v0")), **SMALL))


class Blinkered(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() * (np.arange(SEEN.shape[1]) < 200)

    def step_wait(self):
        seen, *others = self.venv.step_wait()
        return seen * (np.arange(SEEN.shape[1]) < 200), *others


class Halving(gymnasium.Wrapper):
    def step(self, action):
        seen, *others = self.env.step(action)
        return np.append(seen[:100], seen[100:] / 2), *others


@pytest.mark.parametrize(
    "make",
    [
        lambda: Blinkered(environment()),
        lambda: Blinkered(VecNormalize(environment())),
        lambda: VecNormalize(Blinkered(environment())),
        lambda: VecNormalize(VecNormalize(environment())),
        lambda: Halving(gymnasium.make("Soccero/Basic-v0")),
    ],
    ids=range(5),
)
def test_a_wrapper_that_keeps_the_space_is_found_by_what_the_model_saw(make):
    with pytest.raises(InputError, match=r"changes what the model observes|a wrapper changed them"):
        answers(PPO("MlpPolicy", make(), n_steps=4, batch_size=4, n_epochs=1, **SMALL).learn(4))


def test_a_wrapper_of_rewards_is_no_obstacle_after_its_environment_has_been_used(tmp_path):
    class Doubling(gymnasium.RewardWrapper):
        def reward(self, reward):
            return 2 * reward

    class Passing(VecEnvWrapper):
        def reset(self):
            return self.venv.reset()

        def step_wait(self):
            return self.venv.step_wait()

    assert answers(PPO("MlpPolicy", Passing(environment()), **SMALL))
    inner = Monitor(Doubling(gymnasium.make("Soccero/Basic-v0")), str(tmp_path / "log"))
    model = PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: inner])), n_steps=4, batch_size=4, **SMALL).learn(4)
    inner.unwrapped.reset(seed=5)
    before = inner.unwrapped.game.state()
    assert MASKS[np.arange(32), answers(model)].all()
    assert inner.unwrapped.game.state() == before


def test_a_model_is_shown_its_environments_own_observation():
    def mirrored(games, sides):
        return games.observations("vector", sides)[:, ::-1]

    env = make_vec_env("Soccero/Basic-v0", 2, observation=mirrored, observation_space=spaces.Box(-1, 1, SEEN.shape[1:]))
    assert manager_from(PPO("MlpPolicy", env, **SMALL), BASIC).observation is mirrored


def test_a_loaded_model_is_known_by_its_last_observations(tmp_path):
    env = gymnasium.make("Soccero/Basic-v0")
    env = wrappers.TransformObservation(env, lambda seen: seen / 2, env.observation_space)
    PPO("MlpPolicy", env, n_steps=4, batch_size=4, n_epochs=1, **SMALL).learn(4).save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="a wrapper changed them"):
        answers(PPO.load(tmp_path / "model.zip"))


@pytest.mark.parametrize(
    ("wrap", "policy"), [(wrappers.FlattenObservation, "MlpPolicy"), (MaskInObservation, "MultiInputPolicy")]
)
def test_wrappers_that_lose_nothing_are_no_obstacle(wrap, policy):
    model = PPO(policy, wrap(gymnasium.make("Soccero/Basic-v0")), n_steps=4, batch_size=4, n_epochs=1, **SMALL).learn(4)
    assert MASKS[np.arange(32), answers(model)].all()


def test_a_model_for_another_board_is_refused():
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
    reset = VecNormalize(environment())
    reset.reset()
    for attached in (None, environment(), VecNormalize(environment()), reset):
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
