import numpy as np
import pytest
import torch

from soccero_agents.policies import SquareNet
from soccero_agents.training import Config, train
from soccero_gym import Games, InputError, load_manager
from tests.agents.networks import Plain
from tests.agents.tiny import first_shard, trained
from tests.historian import Historian

SMALL = {"rules": "five_a_side", "matches": 64, "shards": 1, "rollout": 4}


def test_a_network_comes_to_choose_as_its_teacher_does_and_the_league_goes_on_from_it(tmp_path):
    def highest(observation, mask):
        return np.flatnonzero(mask)[-1]

    train(
        {**SMALL, "teacher": highest, "epochs": 8, "learning_rate": 0.05}, tmp_path / "clone", steps=1024, network=Plain
    )
    train(
        {**SMALL, "start_from": tmp_path / "clone", "learning_rate": 1e-6}, tmp_path / "league", steps=1, network=Plain
    )
    games = Games.new("five_a_side", 64, seed=0)
    games.play_out(highest, highest, turns=3)
    wanted = [highest(None, mask) for mask in games.action_masks()]
    for name in ("clone", "league"):
        chosen = load_manager(f"{tmp_path / name}+greedy", "five_a_side").decide(games.states)
        assert np.mean(chosen == wanted) > 0.9


def test_a_search_teaches_what_an_untrained_network_does_not_know():
    """With the potential as its only guess, it prefers the actions that gain at once."""
    config = Config.of({**SMALL, "teacher": "search", "full_searches": 1.0, "learning_rate": 1e-9}, {"shaping": 1.0})
    learner = trained(config.replace(shaping=1.0), 1, network=Plain)
    rollout, matches = first_shard(learner).rollout, first_shard(learner).matches
    for seen in rollout.observations:
        assert seen["choices"].sum(dim=1).numpy() == pytest.approx(1, abs=1e-5)
        assert not seen["choices"][~seen["masks"]].any()
    with torch.no_grad():
        seen = matches.observe()
    games = Games.wrap(config.rules, matches.seats.states)
    rows, actions = seen["masks"].nonzero()
    children, parents, chances = games[rows].outcomes(actions)
    standings = matches.objective.standings(children.states, children._tables) * (1 - 2 * games.to_move[rows[parents]])
    worths = np.bincount(parents, chances * standings)
    searched = (seen["choices"][rows, actions] * worths).sum()
    assert searched > (worths / seen["masks"].sum(axis=1)[rows]).sum()


def test_only_full_searches_teach_the_policy():
    config = Config.of({**SMALL, "matches": 4, "rollout": 24, "teacher": "search", "simulations": 4}, {})
    learner = trained(config, 1, network=SquareNet)
    steps = first_shard(learner).rollout.observations
    assert 4 < sum(float(seen["taught"]) for seen in steps) < 20
    for seen in steps:
        assert bool(learner.policy.evaluate(seen, None)[0].any()) == bool(seen["taught"])


def test_a_teacher_that_remembers_is_refused_by_name():
    with pytest.raises(InputError, match=r"teacher: .*Historian"):
        trained({**SMALL, "teacher": Historian()}, 0, network=Plain)
