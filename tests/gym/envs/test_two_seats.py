import json

import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, InputError, Rules
from soccero_gym.envs.two_seats import TwoSeats
from tests.pitch import random_actions

SHORT = Rules.extended(turns_per_half=10)


def test_it_plays_the_game_of_the_same_seed_and_pays_the_mover():
    seats, game, rng = TwoSeats(SHORT, 1, seed=4, reward="shaped"), Game(SHORT, seed=4), np.random.default_rng(0)
    paid_home = turns = 0
    while not game.over:
        assert np.array_equal(seats.action_masks()[0], game.action_mask())
        mover, actions = game.to_move, random_actions(seats.action_masks(), rng)
        game.step(actions[0])
        step = seats.step(actions)
        assert (step.movers[0], step.terminated[0]) == (mover, game.over)
        paid_home, turns = paid_home + step.rewards[0] * (1 - 2 * mover), turns + step.turns[0]
    assert (paid_home, turns) == (pytest.approx(game.score[0] - game.score[1], abs=1e-5), 20)
    assert seats.states["half"][0] == 1


def test_forced_decisions_can_be_skipped():
    rng, fewest = np.random.default_rng(0), {}
    for skip in (False, True):
        seats = TwoSeats(SHORT.replace(carry_turns=0), 64, seed=0, skip_forced=skip)
        fewest[skip] = min(
            seats.step(random_actions(seats.action_masks(), rng)) and seats.action_masks().sum(1).min()
            for _ in range(60)
        )
    assert fewest == {False: 1, True: 2}


def test_only_the_named_rows_move():
    seats = TwoSeats(SHORT, 3, seed=0)
    seats.step(np.array([513]), np.array([1]))
    assert (seats.states["points"] > 0).tolist() == [False, True, False]
    with pytest.raises(InputError, match="rows"):
        seats.step(np.array([513, 513]), np.array([2, 2]))
    with pytest.raises(IllegalActionError):
        seats.step(np.array([513, 513, 513]))


def test_saved_matches_play_on_identically():
    seats, twin, rng = TwoSeats(SHORT, 8, seed=0), TwoSeats(SHORT, 8, seed=9), np.random.default_rng(0)
    for _ in range(30):
        seats.step(random_actions(seats.action_masks(), rng))
    twin.restore(json.loads(json.dumps(seats.state())))
    for _ in range(200):
        actions = random_actions(seats.action_masks(), rng)
        assert all(map(np.array_equal, seats.step(actions), twin.step(actions)))
