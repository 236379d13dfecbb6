from importlib.metadata import EntryPoint

import numpy as np
import pytest

from soccero_gym import InputError, load_manager
from soccero_gym.managers import finding, manager_from
from tests.pitch import BASIC, EXTENDED


class Lowest:
    def __init__(self, rules):
        self.rules = rules

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)


def test_random_is_uniform_over_the_legal_actions():
    masks = np.zeros((3000, 521), bool)
    masks[:, [0, 7, 520]] = True
    actions, counts = np.unique(
        load_manager("random", BASIC).act(None, masks, np.random.default_rng(0)), return_counts=True
    )
    assert (actions.tolist(), counts.min() > 900) == ([0, 7, 520], True)


def test_a_bare_name_is_the_newest_frozen_one_and_wins_over_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hard").mkdir()
    assert load_manager("hard", "basic").name == load_manager("hard-v0", BASIC).name == "hard-v0"


def test_another_package_adds_a_name(monkeypatch):
    point = EntryPoint("lowest", f"{__name__}:Lowest", "soccero.managers")
    monkeypatch.setattr(finding, "_named", lambda: {"lowest": point})
    assert load_manager("lowest", EXTENDED).rules == EXTENDED


@pytest.mark.parametrize(
    ("name", "words"),
    [("hrad", "did you mean 'hard'"), ("easy+greedy", "not a trained"), ("x" * 5000, "unknown")],
    ids=range(3),
)
def test_an_unknown_name_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        load_manager(name, BASIC)


def test_a_manager_for_other_rules_is_refused():
    with pytest.raises(InputError, match="loaded for the rules basic"):
        manager_from(load_manager("hard", BASIC), EXTENDED)
