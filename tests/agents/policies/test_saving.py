import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from soccero_agents.policies import save_manager
from soccero_agents.policies.own.checks import make_network, trial_games
from soccero_gym import InputError, Rules, load_manager
from soccero_gym.sb3 import make_vec_env
from soccero_gym.wrappers import MaskInObservation
from tests.agents.networks import Plain

BASIC = "Soccero/Basic-v0"
RULES = Rules.basic(turns_per_half=4)
GAMES = trial_games(RULES)
QUICK = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "learning_rate": 0.02, "seed": 0, "device": "cpu"}

pytestmark = pytest.mark.filterwarnings("ignore:An illegal")


def env_of(**arguments):
    return make_vec_env(BASIC, n_envs=2, seed=0, rules=RULES, **arguments)


def assert_plays_as(model, folder, observations):
    logits = model.policy.get_distribution(model.policy.obs_to_tensor(observations)[0]).distribution.logits
    expected = logits.masked_fill(~torch.from_numpy(GAMES.action_masks()), -torch.inf).softmax(dim=1).detach().numpy()
    assert load_manager(folder, RULES).assess(GAMES).probabilities == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("algorithm", "kind"), [(MaskablePPO, "vector"), (MaskablePPO, "grid"), (PPO, "vector")])
def test_a_stock_policy_plays_as_it_did(tmp_path, algorithm, kind):
    model = algorithm("MlpPolicy", env_of(observation=kind), **QUICK).learn(32)
    save_manager(model, tmp_path)
    assert_plays_as(model, tmp_path, GAMES.observations(kind))
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".onnx", ".safetensors"]
    with pytest.raises(InputError, match="another board"):
        load_manager(tmp_path, "five_a_side")


def test_the_statistics_of_vecnormalize_go_with_it(tmp_path):
    env = VecNormalize(env_of(), clip_obs=2)
    model = MaskablePPO("MlpPolicy", env, **QUICK).learn(64)
    save_manager(model, tmp_path / "mine")
    assert_plays_as(model, tmp_path / "mine", env.normalize_obs(GAMES.observations()))
    model.save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="trained under VecNormalize"):
        save_manager(MaskablePPO.load(tmp_path / "model.zip"), tmp_path / "bare", RULES)


def test_a_policy_that_observes_its_mask_is_saved_from_a_wrapped_environment(tmp_path):
    env = DummyVecEnv([lambda: MaskInObservation(gymnasium.make(BASIC, rules=RULES))])
    model = PPO("MultiInputPolicy", env, **QUICK).learn(16)
    save_manager(model, tmp_path)
    assert_plays_as(model, tmp_path, {"observation": GAMES.observations(), "action_mask": GAMES.action_masks()})


def test_a_bare_network_keeps_its_values_as_expected_results(tmp_path):
    network = make_network(Plain, RULES)
    with pytest.raises(InputError, match="rules="):
        save_manager(network, tmp_path)
    save_manager(network, tmp_path, RULES)
    values = network(torch.from_numpy(GAMES.observations()), None)[1].detach().numpy()
    assert load_manager(tmp_path, RULES).evaluate(GAMES)[1] == pytest.approx(np.clip(values, -1, 1), abs=1e-5)


def test_only_a_manager_is_replaced(tmp_path):
    for _ in range(2):
        save_manager(make_network(Plain, RULES), tmp_path / "mine", RULES)
    assert len(list((tmp_path / "mine").glob("*.onnx"))) == 1
    with pytest.raises(InputError, match="other than a manager"):
        save_manager(make_network(Plain, RULES), tmp_path, RULES)


def test_what_cannot_be_saved_is_named(tmp_path):
    with pytest.raises(InputError, match="DQNPolicy cannot be saved"):
        save_manager(DQN("MlpPolicy", env_of(), buffer_size=8), tmp_path)
    with pytest.raises(InputError, match="takes a Stable-Baselines3 model"):
        save_manager("model.zip", tmp_path)
    with pytest.raises(InputError, match="none of vector"):
        save_manager(MaskablePPO("MlpPolicy", env_of()), tmp_path, "five_a_side")
