"""Every kind of manager that has an opinion gives it in the same units."""

import pickle

import numpy as np
import pytest
import torch

from soccero_agents.core import Objective, evaluator, policy_of
from soccero_agents.exploiting import ResponseSearch
from soccero_agents.policies import save_manager
from soccero_agents.search import SearchManager
from soccero_gym import Game, Games, InputError, Rules, load_manager
from soccero_gym.observations.kinds import observation_shape
from soccero_gym.toolkit import tables_of
from tests.pitch import BASIC, setup, wander
from tests.places import FIXTURES

SMALL = Rules.load("five_a_side")


def positions(rules):
    return Games([game.clone() for game in wander(Game(rules, seed=0), 0)][::9])


class Sharp(torch.nn.Module):
    sharpness = 10.0

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Linear(observation_shape(SMALL.board, "vector")[0], SMALL.board.actions + 1)

    def forward(self, observations, masks):
        out = self.layer(observations)
        return out[:, 1:], out[:, 0].tanh()


class Remembering:
    name = "elephant"

    def initial_state(self, n):
        return np.zeros(n)

    def act(self, observations, masks, rng, state):
        return masks.argmax(axis=1), state


def policy(logits, masks):
    return torch.tensor(logits).masked_fill(~torch.tensor(masks), -torch.inf).softmax(1).numpy()


def test_a_network_has_one_opinion_as_a_module_as_a_function_and_saved(tmp_path):
    network, games = Sharp(), positions(SMALL)
    games.states["score"][::4, 0] += 4  # where the result is all but settled, its values still count as they are
    masks = games.action_masks()

    def function(games):
        return network(torch.tensor(games.observations()), None)

    logits, values = (each.detach().numpy() for each in function(games))
    opinions = [evaluator(each, SMALL)(games) for each in (network, function, save_manager(network, tmp_path, SMALL))]
    for opinion in opinions:
        assert policy(opinion.logits, masks) == pytest.approx(policy(logits, masks), abs=1e-4)
        assert opinion.result == pytest.approx(values, abs=1e-4)
        assert opinion.goals == pytest.approx(opinions[0].goals, abs=1e-2)


def test_a_planner_gives_the_logits_that_it_learnt_and_plays_three_times_as_sharply():
    champion, games = load_manager("champion-v0", BASIC), positions(BASIC)
    logits, result = found = champion.evaluate(games)
    assert policy(3 * logits, games.action_masks()) == pytest.approx(champion.assess(games).probabilities, abs=1e-4)
    assert found[0] is found.logits and result is found.result
    assert np.array_equal(pickle.loads(pickle.dumps(found)).goals, found.goals)
    assert np.array_equal(evaluator("champion-v0+search", BASIC)(games).logits, logits)


def test_home_s_figures_count_the_lead_the_side_to_move_and_full_time():
    judge = evaluator("champion-v0", BASIC)
    shots = [setup(BASIC, {1: (8, 23)}, {}, 1, score=[2, 0]), setup(BASIC, {}, {1: (8, 3)}, (8, 3), to_move=1)]
    finished = Games.new(BASIC, 1, seed=0)
    finished.play_out("random", "medium")
    games = Games([*shots, *finished])
    assert (judge(games[:2]).goals > 0.4).all()
    leads, results = judge.leads(games), judge.results(games)
    assert leads[0] > 2.4 and leads[1] < -0.4 and leads[2] == np.subtract(*finished.score[0])
    assert results[0] > 0.5 and results[1] < -0.1 and results[2] == -1
    with pytest.raises(InputError, match="match 2 is over"):
        judge(games)


def test_playouts_add_back_the_shaping_that_a_value_leaves_out():
    manager, games = load_manager(FIXTURES / "manager-v2-mlp", SMALL), positions(SMALL)
    values = manager.network.score(games.states, 1, True).values * (1 - 2 * games.to_move)
    shaped, plain = (
        Objective.of(manager.winning, each).standings(games.states, tables_of(SMALL).base)
        for each in (manager.shaping, 0)
    )
    assert manager.search().evaluator().worths(games) == pytest.approx(shaped + values)
    assert np.abs(shaped - plain).max() > 0.3


def test_a_model_s_values_are_read_in_the_unit_of_its_reward():
    from sb3_contrib import MaskablePPO

    from soccero_gym.sb3 import make_vec_env

    games, found = positions(SMALL), {}
    for reward in ("goals", "outcome"):
        model = MaskablePPO("MlpPolicy", make_vec_env("Soccero/Basic-v0", 1, rules=SMALL, reward=reward), seed=0)
        values = model.policy.predict_values(torch.tensor(games.observations())).detach().numpy()[:, 0]
        found[reward] = evaluator(model, SMALL)(games), values
    assert found["goals"][0].goals == pytest.approx(found["goals"][1], abs=1e-5)
    assert found["outcome"][0].result == pytest.approx(found["outcome"][1].clip(-1, 1), abs=1e-5)


def test_a_user_s_network_guides_both_searches():
    games = positions(SMALL)[:6]
    for manager in (ResponseSearch(SMALL, "easy", Sharp(), 2), SearchManager(SMALL, Sharp(), 4)):
        actions = manager.act(games, games.action_masks(), np.random.default_rng(0))
        assert games.action_masks()[np.arange(6), actions].all()


def test_a_manager_without_an_opinion_is_named():
    assert evaluator("hard", BASIC, required=False) is evaluator(Remembering(), BASIC, required=False) is None
    with pytest.raises(InputError, match="hard-v0 is not a trained manager"):
        evaluator("hard", BASIC)


@pytest.mark.parametrize(
    "use",
    [
        lambda manager: policy_of(manager, BASIC),
        lambda manager: SearchManager(BASIC, manager),
        lambda manager: ResponseSearch(BASIC, manager, "champion-v0"),
        lambda manager: ResponseSearch(BASIC, "easy", manager),
    ],
)
def test_searches_refuse_a_manager_that_remembers(use):
    with pytest.raises(InputError, match="elephant remembers"):
        use(Remembering())
