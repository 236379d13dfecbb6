import numpy as np
import pytest

from soccero_agents.training import train
from soccero_gym import Games, InputError, load_manager
from tests.agents.networks import Plain
from tests.agents.tiny import trained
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


def test_a_teacher_that_remembers_is_refused_by_name():
    with pytest.raises(InputError, match=r"teacher: .*Historian"):
        trained({**SMALL, "teacher": Historian()}, 0, network=Plain)
