import copy
from typing import ClassVar

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from soccero_agents.arena import match
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.scorer import describe
from soccero_agents.policies import SquareNet
from soccero_agents.policies.policy import advantages_of
from soccero_agents.policies.review import review
from soccero_agents.training import train
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint
from soccero_agents.training.config import Config
from soccero_agents.training.learner import ADAM, MAX_GRADIENT_NORM
from soccero_agents.training.ppo import VALUE_WEIGHT, weights_of
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.sb3 import make_vec_env
from soccero_gym.states import action_masks, as_games, stack, take
from soccero_gym.toolkit import tables_of
from soccero_gym.variants import sample
from tests.agents.tiny import ROLLOUT, TINY, TINY_DUEL, TINY_OWN, digests, first_shard, trained
from tests.boards import random_rules
from tests.historian import Historian
from tests.pitch import EXTENDED, HANDS, play, setup, wander


def test_self_play_learns_to_beat_random_from_both_seats():
    config = Config.of("five_a_side").replace(device="cpu", matches=256)
    played = match(trained(config, 40_000 // (256 * config.rollout)).manager(), "random", config.rules, 40, workers=1)
    results = np.array(played["pairings"][0]["results"])
    assert min(results[::2].mean(), results[1::2].mean()) > 0.6


def test_the_advantage_changes_sign_with_the_mover_and_stops_at_full_time():
    rewards, signed_discounts = np.array([[0.0], [1.0], [0.0]]), np.array([[-0.5], [0.0], [1.0]])
    assert advantages_of(rewards, np.zeros((3, 1)), signed_discounts, np.array([7.0]), 1.0).ravel().tolist() == [
        -0.5,
        1,
        7,
    ]


def test_the_signed_discounts_go_by_the_turn():
    matches = first_shard(trained(TINY_DUEL.replace(policy="mlp", width=8, units=8), 1)).matches
    seats, ended = matches.seats, 0
    for _ in range(30):
        movers, turns, before = seats.to_move, seats.states["turn"].copy(), len(matches.scores)
        discounts = matches.step(seats.action_masks().argmax(axis=1)).discounts
        same_half = (discounts != 0) & (seats.states["turn"] >= turns)
        expected = np.where(seats.to_move == movers, 1, -1) * matches.setup.discount ** (seats.states["turn"] - turns)
        assert discounts[same_half] == pytest.approx(expected[same_half])
        assert np.count_nonzero(discounts == 0) == len(matches.scores) - before
        ended += len(matches.scores) - before
    assert ended


@pytest.mark.parametrize("settings", [{"policy": "scorer", "sample": 0, "precision": "float32"}, {"policy": "mlp"}])
def test_the_playing_network_equals_the_learning_one(settings):
    learner = trained(TINY.replace(**settings, learning_rate=0.02), 2)
    manager, matches = learner.manager(weights_of(learner.policy)), first_shard(learner).matches
    observations = {name: torch.as_tensor(each) for name, each in matches.observe().items()}
    states, actions = matches.seats.states, 520 - matches.seats.action_masks()[:, ::-1].argmax(axis=1)
    with torch.no_grad():
        log_probs, _, values = learner.policy.evaluate(observations, torch.tensor(actions))
    probabilities = manager.assess(as_games(TINY.rules, states)).probabilities
    assert np.log(probabilities[matches.everyone, actions]) == pytest.approx(log_probs.numpy(), abs=1e-4)
    assert manager.network.score(states, 0, True).values == pytest.approx(values.numpy(), abs=1e-4)


def test_the_update_of_one_shard_is_maskable_ppo_s():
    config = TINY_DUEL.replace(policy="mlp", width=16, units=8, shards=1, rollout=1, epochs=3, learning_rate=0.05)
    learner = trained(config, 0)
    env = make_vec_env("Soccero/Extended-v0", config.matches, rules=config.rules)
    settings = {"n_steps": 1, "batch_size": config.matches, "n_epochs": 3, "learning_rate": 0.05, "device": "cpu"}
    weights = {"ent_coef": config.entropy, "vf_coef": VALUE_WEIGHT, "max_grad_norm": MAX_GRADIENT_NORM}
    own = {"net_arch": [16, 8], "optimizer_kwargs": dict(ADAM)}
    model = MaskablePPO("MlpPolicy", env, clip_range=config.clip, policy_kwargs=own, **settings, **weights)
    model.set_logger(Logger(None, []))
    model.policy.load_state_dict(learner.policy.state_dict())
    before = copy.deepcopy(learner.policy)
    learner.advance()
    shard, buffer = first_shard(learner), model.rollout_buffer
    rollout, seen = shard.rollout, shard.rollout.observations[0]
    with torch.no_grad():
        lasts = before.values({name: torch.as_tensor(each) for name, each in shard.matches.observe().items()})
    numbers = (torch.tensor(rollout.values[0]), torch.tensor(rollout.log_probs[0]))
    observations, masks = seen["observations"].numpy(), seen["masks"].numpy()
    buffer.add(observations, rollout.actions[0], rollout.rewards[0], 0, *numbers, action_masks=masks)
    buffer.advantages[:] = rollout.rewards + rollout.discounts * lasts.numpy() - rollout.values
    buffer.returns = buffer.advantages + buffer.values
    model.train()
    assert model.logger.name_to_value["train/clip_fraction"] > 0
    for name, tensor in model.policy.state_dict().items():
        assert weights_of(learner.policy)[name] == pytest.approx(tensor.numpy(), abs=1e-3)


def test_a_sample_of_the_squares_stands_for_them_all():
    game = play(setup(EXTENDED, {1: (9, 9)}, {}, 0), HANDS, (9, 9))
    options = describe(EXTENDED, stack([game.clone(seed=seed) for seed in range(3000)]), 12)
    assert np.diff(options.starts).max() <= 16
    weights = np.bincount(options.actions, np.exp(options.offsets), 521) / 3000
    assert np.flatnonzero(weights).tolist() == game.legal_actions()
    assert weights.sum() == pytest.approx(len(game.legal_actions()), rel=0.02)


@pytest.mark.parametrize("policy", ["planner", "scorer"])
@pytest.mark.parametrize("seed", range(4))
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


def test_opponents_are_met_by_their_weights_and_the_learner_never_moves_for_them():
    learner = trained(TINY.replace(matches=600, shards=1, opponent={"easy": 1, "champion+greedy": 2, "self": 1}), 1)
    matches = first_shard(learner).matches
    met = np.concatenate([matches.opponent, [number for number, _, _ in matches.scores]])
    shares = [np.mean(met == number) for number in (-2, -3, -1)]
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.07)
    assert (matches.seats.to_move != matches.opponents_side)[matches.opponent != -1].all()
    assert {number for number, _, _ in matches.scores} == {-1, -2, -3}


@pytest.mark.parametrize("policy", ["planner", "mlp"])
def test_an_opponent_that_remembers_is_handed_its_own_history_across_rollouts_and_a_resume(tmp_path, policy):
    historian = Historian()
    config = TINY_DUEL.replace(rules=Rules.basic(turns_per_half=4), policy=policy, matches=8, opponent=historian)
    train(config, tmp_path, steps=12 * 32)
    assert train(config, tmp_path, steps=12 * 32, resume=True).steps == 24 * 32
    assert historian.longest > config.rollout


class Versatile(SquareNet):
    observe_rules = "board"
    any_board = False
    defaults: ClassVar = {}


VARIANTS = [each.replace(turns_per_half=2) for each in sample(3, seed=0)]


@pytest.mark.parametrize("network", [None, Versatile])
def test_a_league_of_several_rule_sets_resumes_exactly_and_its_manager_plays_them_all(tmp_path, network):
    config = TINY_OWN.replace(rules=dict(zip(VARIANTS, (2, 1, 1), strict=True)), opponent=["easy", "self"])
    train(config, tmp_path / "whole", steps=3 * ROLLOUT, network=network)
    train(config, tmp_path / "cut", steps=2 * ROLLOUT, network=network)
    train(None, tmp_path / "cut", steps=ROLLOUT, network=network, resume=True)
    assert digests(tmp_path / "cut") == digests(tmp_path / "whole")
    assert {draw[0] for draw in load_checkpoint(checkpoints_in(tmp_path / "cut")[0])[0]["matches"]["draws"]} == {
        0,
        1,
        2,
    }
    for rules in VARIANTS:
        Games.new(rules, 1, seed=0).play_out(tmp_path / "cut", "random")


def test_among_several_rule_sets_a_planner_sees_and_is_paid_for_each_match_under_its_own():
    rule_sets = sample(3, seed=0)
    matches = first_shard(trained(TINY.replace(rules=rule_sets, shards=1), 2)).matches
    observations, states, indices = (
        matches.observe(),
        take(matches.seats.states, matches.everyone),
        matches.seats.info["rules"],
    )
    actions = observations["actions"][:, 0].copy()
    targets = matches._review(actions, matches.everyone)
    assert len(set(indices.tolist())) == 3 and len(targets.matches)
    for row, index in enumerate(indices):
        rules, one = rule_sets[index], take(states, np.array([row]))
        judging = tables_of(rules).base, matches.value_function(rules.board), matches.search_width
        assert observations["estimates"][row] == shortlist(one, *judging).estimates[0]
        alone = review(one, actions[row : row + 1], *judging)[1]
        for at in np.flatnonzero(targets.matches == row):
            assert np.array_equal(targets.rows[targets.starts[at] : targets.starts[at + 1]], alone.rows)


def test_what_cannot_share_a_batch_is_refused():
    with pytest.raises(InputError, match='"scorer" learns under one rule set'):
        trained(TINY.replace(rules=["basic", "extended"], policy="scorer"), 0)
    with pytest.raises(InputError, match=r"rules\[1\]|pitch|shape"):
        trained(TINY.replace(rules=["basic", "five_a_side"]), 0)


def test_every_match_starts_from_the_starts_also_after_a_resume(tmp_path):
    rules = Rules.basic(turns_per_half=1)
    start = Game.from_position(rules, {**Game(rules, seed=0).position(), "score": (7, 7)})
    goals = []
    watch = {
        "steps": 2 * ROLLOUT,
        "callback": lambda steps, metrics, manager: goals.append(metrics.get("play/goals", 14)),
    }
    train(TINY_DUEL.replace(rules=rules, policy="mlp", rollout=8), tmp_path, starts=[start], **watch)
    train(None, tmp_path, resume=True, **watch)
    positions = load_checkpoint(checkpoints_in(tmp_path)[0])[0]["matches"]["positions"]
    assert min(goals) >= 14 and all(min(each["score"]) >= 7 for each in positions)


class Silent:
    def act(self, observations, masks, rng):
        return np.full(len(masks), Games.SANDGLASS)


@pytest.mark.parametrize("policy", ["planner", "mlp"])
def test_an_opponent_may_let_the_sandglass_run_out(policy):
    matches = first_shard(trained(TINY_DUEL.replace(policy=policy, rollout=16, opponent=Silent()), 1)).matches
    assert matches.scores and not any(conceded for _, _, conceded in matches.scores)
