import hashlib

import numpy as np
import pytest

from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.engine import events
from soccero_gym.tactics import ENTRIES, TACTICS, have_choice, observe_tactics, plays_of, tactics_space
from tests.boards import random_rules
from tests.pitch import BASIC, DONE, EXTENDED, HEAD, KICK, ONE, SHOOT, TWO, at, ball, play, setup, wander, where


def positions(rules, seed):
    """Of a random match with a few offences: every phase, and runs that are half made."""
    game = Game(rules, seed=seed)
    return Games([*(each.clone() for each in wander(game, seed)), game])


def follow(games, plays):
    """Step through the plays, and yield the matches that have just moved with more to come."""
    for column in range((plays >= 0).sum(axis=1).max()):
        rows = np.flatnonzero(plays[:, column] >= 0)
        games.step(plays[rows, column], rows)
        yield rows[plays[rows, column + 1] >= 0]


def use(game, tactic):
    actions = plays_of(game.rules, Games([game]).states, TACTICS.index(tactic))[0]
    play(game, *actions[actions >= 0].tolist())
    return actions[actions >= 0].tolist()


def seen(game):
    return dict(zip(ENTRIES, observe_tactics(game.rules, Games([game]).states)[0], strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_every_tactic_is_legal_and_ends_with_the_next_roll_or_the_turn(seed):
    rules = random_rules(seed, standard_board=seed % 3 == 0)
    start = positions(rules, seed)
    choices = have_choice(rules, start.states)
    for tactic in range(len(TACTICS)):
        games, plays = Games(start), plays_of(rules, start.states, tactic)
        assert np.array_equal(plays[:, 0] < 0, start.over)
        assert np.array_equal(plays[~choices], plays_of(rules, start.states, 0)[~choices])
        for rows in follow(games, plays):
            assert np.array_equal(games.to_move[rows], start.to_move[rows])
            assert not games.states["rolled"][rows].any() and not (games.states["events"][rows] & events.TURN_END).any()
        ended = (games.states["rolled"] > 0) | (games.states["events"] & events.TURN_END > 0)
        is_over = ended | (games.to_move != start.to_move) | (games.states["phase"] != start.states["phase"])
        assert is_over[choices].all()


@pytest.mark.parametrize("seed", range(12))
def test_the_observation_keeps_its_size_and_bounds_on_any_board(seed):
    rules = random_rules(seed)
    states = positions(rules, seed).states
    for side in (0, 1):
        assert all(each in tactics_space(rules.board) for each in observe_tactics(rules, states, side))


def test_the_dice_to_come_change_nothing_and_nothing_is_changed():
    games = positions(EXTENDED, 0)
    other, before = Games(games), games.states.tobytes()
    other.reseed(1)
    tactics = np.arange(len(games)) % len(TACTICS)
    assert np.array_equal(plays_of(EXTENDED, games.states, tactics), plays_of(EXTENDED, other.states, tactics))
    assert np.array_equal(observe_tactics(EXTENDED, games.states), observe_tactics(EXTENDED, other.states))
    assert games.states.tobytes() == before


def test_shoot_announces_a_shot_whose_chance_is_shown():
    game = setup(BASIC, {9: (7, 20)}, {}, 9, [3, 3, 1])
    assert seen(game)["shot"] == pytest.approx(26 / 36) and seen(game)["shoot: applies"] == 1
    assert use(game.clone(), "dribble") == [TWO]
    assert use(game, "shoot") == [SHOOT] and not have_choice(BASIC, Games([game]).states)
    use(game, "keep shape")
    assert tuple(game.score) == (1, 0)


def test_a_dribble_collects_a_loose_ball_and_goes_on():
    game = play(setup(BASIC, {9: (9, 10)}, {}, (9, 12), [4, 5]), TWO)
    assert seen(game)["dribble: ground"] > 0 and seen(game)["pass forward: applies"] == 0
    use(game, "dribble")
    assert ball(game) == where(game, 0, 9) and ball(game)[1] > 15 and game.to_move == 1


@pytest.mark.parametrize(("tactic", "receiver"), [("pass forward", (9, 18)), ("pass back", (12, 16))])
def test_a_pass_is_chosen_before_the_kick_die_and_aimed_after_it(tactic, receiver):
    game = play(setup(BASIC, {7: (9, 16), 8: (12, 16), 9: (9, 18), 6: (5, 20)}, {}, 7, [2, 3, 1]), TWO)
    assert use(game, tactic) == [KICK]
    assert use(game, tactic) == [at(*receiver)]  # shirt 6 is further forward, but offside


def test_a_tackle_declares_one_die_and_then_goes_for_the_holder():
    game = setup(BASIC, {4: (9, 9)}, {9: (9, 12)}, (9, 12), [3, 6, 1])
    assert use(game, "tackle") == [ONE]
    assert use(game, "tackle") == [at(9, 9), at(9, 12)]
    assert ball(game) == where(game, 0, 4)


def test_a_block_takes_away_from_the_shot_and_a_mark_from_the_passes():
    game = play(setup(BASIC, {4: (5, 5), 5: (14, 9)}, {8: (12, 7), 9: (7, 7)}, (7, 7), [1, 2]), TWO)
    shown = seen(game)
    assert shown["shot"] < 0 < shown["block: shot"] and shown["passes"] < 0 < shown["mark: passes"]
    use(game, "block")
    assert where(game, 0, 4)[0] == 7


def test_shoot_heads_the_ball_and_the_others_keep_it():
    game = play(setup(EXTENDED, {8: (8, 19), 9: (8, 23)}, {1: (2, 24)}, 8, [2, 2, 1, 4]), TWO, KICK, (8, 23))
    assert use(game.clone(), "shield") == [DONE] and use(game, "shoot") == [HEAD]


@pytest.mark.parametrize("tactics", [-1, 16, 1.0, "dribble", [0, 1, 2], None])
def test_what_is_no_tactic_is_refused(tactics):
    with pytest.raises(InputError, match="tactic"):
        plays_of(BASIC, Games.new(BASIC, 2, seed=0).states, tactics)


FROZEN = {
    "basic": "ed9a7bff5a506e84",
    "extended": "8387c74c325687a7",
    "five_a_side": "efcd3a7a36e26583",
    1: "061599841073c41a",
    2: "c52c5e1cfdfc3376",
}


@pytest.mark.parametrize("name", FROZEN)
def test_the_plays_and_the_observation_are_frozen(name):
    rules = Rules.load(name) if isinstance(name, str) else random_rules(name)
    games, digest, gains = Games.new(rules, 12, seed=0), hashlib.sha256(), [": gain" in entry for entry in ENTRIES]
    for step in range(200):
        observations = observe_tactics(rules, games.states)
        every = np.stack([plays_of(rules, games.states, tactic) for tactic in range(len(TACTICS))])
        digest.update(observations.tobytes() + every.tobytes())
        rows = np.arange(len(games))
        tactics = np.where((rows + step) % 3, observations[:, gains].argmax(axis=1), (rows + step // 3) % len(TACTICS))
        list(follow(games, every[tactics, rows]))
    assert digest.hexdigest()[:16] == FROZEN[name]
