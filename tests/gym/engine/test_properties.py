"""What holds in every position, on the standard board and on random ones."""

import copy
import json
import pickle

import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, Rules
from tests.boards import random_rules
from tests.pitch import wander

RULES = [Rules.basic(), Rules.extended(), *(random_rules(seed, standard_board=seed % 4 == 0) for seed in range(40))]
each_rules = pytest.mark.parametrize("number", range(len(RULES)))


@each_rules
def test_a_match_ends_with_always_a_legal_action_and_one_player_a_square(number):
    rules, moves = RULES[number], 0
    for game in wander(Game(rules, seed=number), number):
        taken = [square for team in game.position()["players"] for square in team if square is not None]
        assert game.legal_actions()
        assert len(set(taken)) == len(taken)
        assert (moves := moves + 1) < 200 * (rules.turns_per_half + 1)
    assert (game.position()["half"], game.legal_actions()) == (2, [])


@pytest.mark.parametrize("number", range(10))
def test_the_mask_is_what_step_accepts(number):
    for move, game in enumerate(wander(Game(RULES[number], seed=number), number)):
        if move % 29 == 0:
            accepted, trial = [], game.clone()
            for action in range(game.rules.board.actions):
                try:
                    trial.step(action)
                except IllegalActionError:
                    continue
                accepted.append(action)
                trial = game.clone()
            assert accepted == game.legal_actions() == np.flatnonzero(game.action_mask()).tolist()
            assert trial.state() == game.state()


@each_rules
def test_every_position_survives_saving(number):
    for game in wander(Game(RULES[number], seed=number), number, offences=0.1):
        saved = Game.from_state(json.loads(json.dumps(game.state())))
        assert (saved.state(), saved.legal_actions()) == (game.state(), game.legal_actions())
    assert Game.from_state(game.state()).winner == game.winner


@pytest.mark.parametrize(
    "copier", [Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
@pytest.mark.parametrize("dice", [None, np.random.default_rng(0).integers(1, 7, 2000)])
def test_a_copy_plays_on_identically(copier, dice):
    game = Game(Rules.extended(), seed=3 if dice is None else None, dice=dice)
    for _ in zip(range(100), wander(game, 0), strict=False):
        pass
    twin = copier(game)
    assert [each.position() for each in wander(game, 1)] == [each.position() for each in wander(twin, 1)]
    assert game.state() == twin.state()


def test_the_dice_are_fair():
    faces = [face for seed in range(30) for game in wander(Game(Rules.basic(), seed), seed) for face in game.last_dice]
    counts = np.bincount(faces, minlength=7)[1:]
    assert ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 20.5  # chi-squared, 5 degrees, 99.9%
