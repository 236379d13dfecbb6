import numpy as np
import pytest
import torch
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.arena import match
from soccero_agents.managers.scorer.options import describe
from soccero_agents.policies.common.steps import advantages_of
from soccero_agents.training.config import Config
from soccero_gym import Game, InputError, Rules
from soccero_gym.files.shipped import shipped
from soccero_gym.states import action_masks, as_games, stack
from tests.agents.tiny import TINY, first_shard, trained
from tests.boards import random_rules
from tests.pitch import EXTENDED, HANDS, play, setup, wander


def test_self_play_learns_to_beat_random_from_both_seats():
    config = Config.load("five_a_side").replace(device="cpu", matches=256)
    played = match(trained(config, 40_000 // (256 * config.rollout)).manager(), "random", config.rules, 40, workers=1)
    results = np.array(played["pairings"][0]["results"])
    assert min(results[::2].mean(), results[1::2].mean()) > 0.6


def test_against_one_opponent_returns_lean_only_on_the_learner_s_own_moves():
    buffer = first_shard(trained(TINY.replace(rules=EXTENDED, opponent="medium"), 1)).buffer
    returns, judged = buffer.returns.copy(), buffer._steps[-1][0]["matches"]
    buffer.values += 1  # among them are the positions that the opponent leaves, which the judge does not learn
    buffer.rewards -= np.where(
        buffer._signed_discounts == 0, 0, 1 - buffer._signed_discounts
    )  # as if the opponent were far stronger
    buffer.compute_returns_and_advantage(torch.full((buffer.n_envs,), 9.0), None)
    assert len(judged)
    assert buffer.returns[:, judged] == pytest.approx(returns[:, judged], abs=1e-5)


def test_the_advantage_changes_sign_with_the_mover_and_stops_at_full_time():
    rewards, signed_discounts = np.array([[0.0], [1.0], [0.0]]), np.array([[-0.5], [0.0], [1.0]])
    assert advantages_of(rewards, np.zeros((3, 1)), signed_discounts, np.array([7.0]), 1.0).ravel().tolist() == [
        -0.5,
        1,
        7,
    ]


def test_the_signed_discounts_go_by_the_turn():
    env = first_shard(trained(TINY.replace(league=0.0, snapshot_steps=10**9), 1)).env
    for _ in range(30):
        movers, turns = env.seats.to_move, env.seats.states["turn"].copy()
        dones = env.step(env.action_masks().argmax(axis=1))[2]
        same_half = ~dones & (env.seats.states["turn"] >= turns)
        expected = np.where(env.seats.to_move == movers, 1, -1) * TINY.discount ** (env.seats.states["turn"] - turns)
        assert env.signed_discounts[same_half] == pytest.approx(expected[same_half])
        assert not env.signed_discounts[dones].any()


@pytest.mark.parametrize("settings", [{"policy": "scorer", "sample": 0, "precision": "float32"}, {"policy": "mlp"}])
def test_the_playing_network_equals_the_learning_one(settings):
    learner = trained(TINY.replace(**settings, learning_rate=0.02), 4)
    manager, env = learner.manager(learner.trainee.weights()), first_shard(learner).env
    observations, masks = obs_as_tensor(env.reset(), "cpu"), env.action_masks()
    actions = 520 - masks[:, ::-1].argmax(axis=1)
    with torch.no_grad():
        values, log_probs, _ = learner.trainee.policy.evaluate_actions(observations, torch.tensor(actions), masks)
    probabilities = manager.assess(as_games(TINY.rules, env.seats.states)).probabilities
    assert np.log(probabilities[np.arange(env.num_envs), actions]) == pytest.approx(log_probs.numpy(), abs=1e-4)
    assert manager.network.score(env.seats.states, 0, True).values == pytest.approx(values.numpy().ravel(), abs=1e-4)


def test_a_sample_of_the_squares_stands_for_them_all():
    game = play(setup(EXTENDED, {1: (9, 9)}, {}, 0), HANDS, (9, 9))
    options = describe(EXTENDED, stack([game.clone(seed=seed) for seed in range(3000)]), 12)
    assert np.diff(options.starts).max() <= 16
    weights = np.bincount(options.actions, np.exp(options.offsets), 521) / 3000
    assert np.flatnonzero(weights).tolist() == game.legal_actions()
    assert weights.sum() == pytest.approx(len(game.legal_actions()), rel=0.02)


@pytest.mark.parametrize("policy", ["planner", "scorer"])
@pytest.mark.parametrize("seed", range(8))
def test_training_works_on_any_board(seed, policy):
    rules = random_rules(seed)
    manager = trained(TINY.replace(rules=rules, policy=policy), 1).manager()
    states = stack([game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.08)])
    assert all(np.isfinite(array).all() for array in describe(rules, states))
    assert action_masks(rules, states)[np.arange(len(states)), manager.decide(states)].all()


def test_the_league_meets_hard_snapshots_most_and_keeps_the_best():
    from soccero_gym import load_manager

    config, strong = (
        TINY.replace(rules=Rules.extended(turns_per_half=20), rating_games=10, sample=2),
        load_manager("champion", EXTENDED).weights,
    )
    league = trained(config, 0).league
    for number, weights in enumerate([trained(config, 0).average, strong, trained(config, 0, 1).average]):
        league.admit(number, weights)
    assert (list(league.pool), league.best()[0], league.best(3, trained(config, 0).average)[0]) == ([1, 2], 1, 1)
    for _ in range(300):
        league.note_result(1, 0.0)
        league.note_result(2, 1.0)
    assert league.odds()[1] > 0.9


@pytest.mark.parametrize(("ratings", "best"), [((30, 25, 0), 1), ((30, 0, 0), 0), ((30, 25, 20), 2)])
def test_the_newest_snapshot_wins_a_tie_within_the_noise(ratings, best):
    league, weights = trained(TINY.replace(rating_games=100), 0).league, trained(TINY, 0).average
    league.restore({"points": [], "pool": [[*each, 0.5] for each in enumerate(ratings)]}, [weights] * 3)
    assert league.best()[0] == best


@pytest.mark.parametrize(("setting", "words"), [({"width": 65}, "equal to 64, not 65"), ({"shaping": 1}, "no shaping")])
def test_a_planner_refuses_what_it_cannot_use(setting, words):
    with pytest.raises(InputError, match=words):
        TINY.replace(**setting)
    assert TINY.replace(policy="scorer", **setting).policy == "scorer"


def test_a_config_takes_the_name_of_a_rule_set():
    assert TINY.replace(rules="five_a_side").rules == Config(rules="five_a_side").rules == Rules.load("five_a_side")


def test_another_design_s_setting_draws_a_warning():
    with pytest.warns(UserWarning, match='sample has no effect on the policy "mlp"'):
        assert "sample" not in TINY.replace(policy="mlp", sample=7).to_data()


def test_the_presets_load():
    assert {name: Config.load(name).policy for name in shipped("training")}["basic_mlp"] == "mlp"
    with pytest.raises(InputError, match="did you mean 'basic'"):
        Config.load("baisc")
