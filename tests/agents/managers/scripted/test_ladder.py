import hashlib
import itertools
import json

import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_gym import Game, Games, Rules, load_manager
from soccero_gym.states import action_masks, stack
from tests.boards import random_rules
from tests.pitch import BASIC, HEAD, KICK, ONE, SHOOT, TWO, play, setup, wander

LEARNERS = ["beginner", "novice", "amateur"]
NAMES = ["easy", "medium", "hard", "staller"]


def decision(name, game):
    return load_manager(name, game.rules).act([game], game.action_mask()[None], np.random.default_rng(0))[0]


def share(better, worse, rules, games):
    """Few games will do, since their play is pinned."""
    home, away = (Games.new(rules, games // 2, seed=0) for _ in range(2))
    home.play_out(better, worse)
    away.play_out(worse, better)
    return 0.5 + (home.result.mean() - away.result.mean()) / 4


@pytest.mark.parametrize("rules", ["basic", "extended"])
@pytest.mark.parametrize(("worse", "better"), list(itertools.pairwise(["random", *LEARNERS, "easy", "medium", "hard"])))
def test_each_rung_beats_the_one_below_and_there_is_no_cliff(rules, worse, better):
    games, most = (20, 1) if better == "hard" else (100, 0.93)
    assert 0.62 < share(better, worse, rules, games) <= most


def test_the_learners_have_the_faults_that_they_are_known_by():
    free = setup(BASIC, {1: (9, 10)}, {}, 1, [3, 3, 1])
    assert [decision(name, free) for name in LEARNERS] == [ONE, TWO, TWO]
    assert [decision(name, play(free.clone(), TWO)) == KICK for name in LEARNERS] == [True, True, False]
    askew = setup(BASIC, {1: (8, 23)}, {}, 1)
    assert [decision(name, askew) == SHOOT for name in LEARNERS] == [False, True, True]


@pytest.mark.parametrize("seed", range(16))
def test_they_answer_legally_in_any_position_on_any_board(seed):
    rules = random_rules(seed, standard_board=seed < 3)
    states = stack([game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.08)])
    for name in LEARNERS + NAMES:
        assert action_masks(rules, states)[
            np.arange(len(states)), load_manager(name, rules).decide(states.copy())
        ].all()


def test_they_play_football_on_the_small_board():
    assert share("hard", "medium", "five_a_side", 60) > 0.6
    assert share("easy", "random", "five_a_side", 60) > 0.9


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


CHECKSUMS = {
    "random-v0": "2c1fedf721c0",
    "beginner-v0": "e038801d874d",
    "novice-v0": "ef10e89b29ba",
    "amateur-v0": "8fc55e67e14c",
    "easy-v0": "d9f1924dfd3d",
    "medium-v0": "fafc15d0f631",
    "hard-v0": "3ce6fccbea61",
    "staller-v0": "10968246ee66",
    "champion-v0": "6c974979faea",
    "champion-v1": "1e87a8ddf905",
}


@pytest.mark.parametrize("name", CHECKSUMS)
def test_the_frozen_managers_play_as_they_always_did(name):
    rule_sets = ("basic", Rules.extended(referee="strict"))
    heat = [match(name, "medium-v0", rules, 6, workers=1)["managers"][0]["heat"] for rules in rule_sets]
    assert hashlib.sha256(json.dumps(heat).encode()).hexdigest()[:12] == CHECKSUMS[name]
