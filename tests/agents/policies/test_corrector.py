import numpy as np
import pytest
import torch
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.core.plans import END, ball_plans, play_plans
from soccero_agents.managers.corrector import COLUMNS, END_FEATURES, FACTS, KNOTS
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.training.ppo import weights_of
from soccero_agents.training.run import train
from soccero_gym import Game, Games, InputError, load_manager
from soccero_gym.states import stack
from tests.agents.tiny import ROLLOUT, TINY_DUEL, digests, first_shard, trained
from tests.pitch import BASIC, DONE, EXTENDED, TWO, at, ball, play, setup, wander

CONFIG = TINY_DUEL.replace(policy="corrector", guide="champion-v0", opponent="easy", units=8)


def test_plain_plans_are_legal_and_leave_nothing_of_the_turn_to_decide():
    games = Games(game.clone() for seed in range(2) for game in wander(Game(EXTENDED, seed=seed), seed))
    owners, plans = ball_plans(games)
    ends = games[owners]
    play_plans(ends, np.arange(len(ends)), plans)
    assert {1, 2, 3} == set((plans != END).sum(axis=1).tolist())
    assert all(end.phase not in ("select", "run") for end in ends)


def test_plain_plans_hold_every_straight_carry():
    game = play(setup(BASIC, {1: (9, 10)}, {1: (9, 11)}, 1, (1, 1)), TWO)
    plans = ball_plans(Games([game])).actions.tolist()
    assert len(plans) == 7 * 2 + 1
    assert [at(9, 10), at(8, 9), DONE] in plans
    assert [at(9, 10), at(11, 12), END] in plans


@pytest.mark.parametrize("side", [0, COLUMNS - 1])
def test_a_correction_draws_the_ball_to_one_wing(side):
    weights = dict(trained(CONFIG.replace(rules=BASIC), 0).export())
    weights["end.weight"] = np.zeros((8, END_FEATURES), np.float32)
    weights["end.weight"][0, FACTS + side : FACTS + KNOTS : COLUMNS] = 1
    weights["correction.weight"] = np.ones((1, 8), np.float32)
    manager = NetworkManager(BASIC, "corrector", weights, "winger")
    game = play(setup(BASIC, {1: (9, 10)}, {}, 1, (3, 4)), TWO)
    while game.to_move == 0:
        game.step(manager.decide(stack([game]))[0])
    assert ball(game)[0] == (16 if side else 2)


def test_the_playing_corrector_equals_the_learning_one():
    learner = trained(CONFIG.replace(learning_rate=0.05), 3)
    env = first_shard(learner).matches
    with torch.no_grad():
        observations = obs_as_tensor(env.observe(), "cpu")
        values = learner.policy.values(observations).numpy()
    network = learner.manager(learner.policy.export(weights_of(learner.policy))).network
    assert network.score(env.seats.states, CONFIG.own.sample, True).values == pytest.approx(values, abs=1e-5)
    assert abs(values - np.maximum.reduceat(observations["worths"].numpy(), observations["starts"][:-1])).max() > 1e-4


def test_a_run_resumes_and_its_manager_holds_its_guide(tmp_path):
    train(CONFIG, tmp_path / "whole", steps=2 * ROLLOUT)
    train(CONFIG, tmp_path / "broken", steps=ROLLOUT)
    train(None, tmp_path / "broken", steps=ROLLOUT, resume=True)
    assert digests(tmp_path / "broken") == digests(tmp_path / "whole")
    saved, guide = (load_manager(name, EXTENDED).weights for name in (tmp_path / "whole", "champion-v0"))
    assert np.array_equal(saved["guide.judge.parts"], guide["judge.parts"])


def test_a_guide_must_be_a_planner_and_idle_settings_are_refused():
    with pytest.raises(InputError, match="guide: hard is not a trained planner"):
        trained(CONFIG.replace(guide="hard"), 0)
    with pytest.raises(InputError, match='entropy has no effect on the policy "corrector"'):
        CONFIG.replace(entropy=0.5)
