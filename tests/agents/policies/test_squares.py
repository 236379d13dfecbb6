import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from sb3_contrib import MaskablePPO

from soccero_agents.policies import SquareNet, SquarePolicy, save_manager
from soccero_agents.policies.squares import TurnBuffer
from soccero_gym import Games, InputError, Rules, load_manager
from soccero_gym.sb3 import make_vec_env


@pytest.fixture(scope="module")
def model(no_preferences):
    torch.set_num_threads(1)
    env = make_vec_env("Soccero/AcademyEmptyGoal-v0", 128, seed=0, observation=SquarePolicy.observation)
    return MaskablePPO(SquarePolicy, env, seed=0, **SquarePolicy.ppo_arguments).learn(12_000)


def played(rules, moves=7):
    games, rng = Games.new(rules, 16, seed=0), np.random.default_rng(0)
    for _ in range(moves):
        masks = games.action_masks()
        games.step(np.argmax(rng.random(masks.shape) * masks, axis=1))
    return games


def test_unmodified_ppo_learns_to_shoot(model):
    assert np.mean(model.ep_success_buffer) > 0.7  # random play scores three in ten


@pytest.mark.parametrize("rules", ["extended", "five_a_side"])
def test_the_saved_manager_has_the_policy_on_any_board(model, rules, tmp_path):
    games = played(rules)
    masks = torch.from_numpy(games.action_masks())
    logits, _ = model.policy.net(torch.from_numpy(games.observations("squares")), masks)
    manager = load_manager(save_manager(model, tmp_path / "mine"), Rules.load(rules))
    expected = (SquareNet.sharpness * logits).masked_fill(~masks, -torch.inf).softmax(1).detach().numpy()
    assert np.allclose(manager.assess(games).probabilities, expected, atol=1e-3)


def test_the_stock_calls_agree_with_each_other_after_a_save_and_a_load(model, tmp_path):
    model.save(tmp_path / "model.zip")
    loaded, games = MaskablePPO.load(tmp_path / "model.zip"), played("extended")
    observations, masks = games.observations("squares"), games.action_masks()
    actions, values, log_probs = model.policy(torch.from_numpy(observations), True, masks)
    assert np.array_equal(loaded.predict(observations, deterministic=True, action_masks=masks)[0], actions)
    assert loaded.predict(observations[3], deterministic=True, action_masks=masks[3].astype(np.int8))[0] == actions[3]
    stock = loaded.policy.get_distribution(torch.from_numpy(observations), masks)
    assert torch.allclose(stock.log_prob(actions), log_probs, atol=1e-5)
    assert torch.allclose(loaded.policy.predict_values(torch.from_numpy(observations)), values)


def test_it_reads_the_settings_that_an_environment_appends():
    env = make_vec_env("Soccero/Basic-v0", 2, observation="squares", rules=["basic", "extended"], observe_rules=True)
    net = SquareNet(env.observation_space, env.action_space)
    logits, values = net(torch.from_numpy(env.reset()), torch.from_numpy(env.action_masks()))
    assert (logits.shape, values.shape, net.context_rows) == ((2, 521), (2,), 8)


@pytest.mark.parametrize("observation", ["vector", "grid"])
def test_another_observation_is_refused_by_name(observation):
    with pytest.raises(InputError, match='observation="squares"'):
        MaskablePPO(SquarePolicy, make_vec_env("Soccero/Basic-v0", 2, observation=observation))


def test_its_buffer_discounts_once_a_turn():
    """A match declares, selects, runs and declares again, and the last step pays 1."""
    env = make_vec_env("Soccero/Basic-v0", 1, observation="squares")
    buffer = TurnBuffer(5, env.observation_space, env.action_space, "cpu", gae_lambda=1, gamma=0.5)
    declaring, selecting = played("basic", 0)[:1], played("basic", 1)[:1]
    for step, games in enumerate([declaring, selecting, selecting, declaring, selecting]):
        buffer.add(games.observations("squares"), np.zeros(1), step == 4, step == 0, torch.zeros(1), torch.zeros(1))
    buffer.compute_returns_and_advantage(torch.tensor([9.0]), np.array([True]))
    assert buffer.returns.ravel().tolist() == [0.25, 0.5, 0.5, 0.5, 1]
