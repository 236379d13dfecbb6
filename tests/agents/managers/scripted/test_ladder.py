import hashlib
import json

import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_gym import Game, Rules, load_manager
from soccero_gym.states import action_masks, stack
from tests.boards import random_rules
from tests.pitch import BASIC, HEAD, KICK, SHOOT, TWO, play, setup, wander

NAMES = ["easy", "medium", "hard", "staller"]


def decision(name, game):
    return load_manager(name, game.rules).act([game], game.action_mask()[None], np.random.default_rng(0))[0]


@pytest.mark.parametrize("rules", ["basic", "extended"])
@pytest.mark.parametrize(
    ("better", "worse", "games", "share"),
    [("easy", "random", 200, 0.9), ("medium", "easy", 1000, 0.7), ("hard", "medium", 60, 0.7)],
)
def test_each_rung_beats_the_one_below(rules, better, worse, games, share):
    assert match(better, worse, rules, games, workers=1)["pairings"][0]["points"]["estimate"] >= share


@pytest.mark.parametrize("seed", range(16))
def test_they_answer_legally_in_any_position_on_any_board(seed):
    rules = random_rules(seed, standard_board=seed < 3)
    states = stack([game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.08)])
    for name in NAMES:
        assert action_masks(rules, states)[
            np.arange(len(states)), load_manager(name, rules).decide(states.copy())
        ].all()


def test_they_play_football_on_the_small_board():
    assert match("hard", "medium", "five_a_side", 100, workers=1)["pairings"][0]["points"]["low"] > 0.5
    assert match("easy", "random", "five_a_side", 100, workers=1)["pairings"][0]["points"]["low"] > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_they_take_an_open_goal_by_foot_or_by_head(name):
    assert decision(name, setup(BASIC, {1: (8, 23)}, {}, 1)) == SHOOT
    air = Rules.basic(air=True, headers=True, offside=False)
    assert (
        decision(name, play(setup(air, {1: (8, 20), 2: (8, 24)}, {1: (7, 23)}, 1, [2, 2, 1]), TWO, KICK, (8, 24)))
        == HEAD
    )


def test_the_staller_is_hard_until_it_leads():
    assert decision("staller", setup(BASIC, {1: (8, 19)}, {}, 1, carry_count=1, score=[0, 0])) == SHOOT
    assert decision("staller", setup(BASIC, {1: (8, 19)}, {}, 1, carry_count=1, score=[1, 0])) != SHOOT


def test_the_frozen_managers_play_as_they_always_did():
    found = {}
    for name in ["random", *NAMES, "champion"]:
        played = [
            match(f"{name}-v0", "medium-v0", rules, 6, workers=1)
            for rules in ("basic", Rules.extended(referee="strict"))
        ]
        found[name] = hashlib.sha256(json.dumps([each["managers"][0]["heat"] for each in played]).encode()).hexdigest()[
            :12
        ]
    assert found == {
        "champion": "6c974979faea",
        "random": "2c1fedf721c0",
        "easy": "d9f1924dfd3d",
        "medium": "fafc15d0f631",
        "hard": "3ce6fccbea61",
        "staller": "10968246ee66",
    }
