import json

import gymnasium
import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, InputError, OutOfDiceError, Rules
from tests.pitch import BASIC, EXTENDED, ONE, TWO, play, setup, wander
from tests.places import FIXTURES

FIXTURE = FIXTURES / "game-v1.json"


@pytest.mark.parametrize("action", [0, -1, 521, 10**30, 513.0, "513", None, True, [513]])
def test_step_refuses_anything_but_a_legal_action(action):
    game = Game(BASIC, seed=0)
    before = game.state()
    with pytest.raises(IllegalActionError):
        game.step(action)
    assert game.state() == before


@pytest.mark.parametrize("action", [ONE, -1, 521, None])
def test_infringe_takes_only_an_illegal_action_in_range(action):
    with pytest.raises(IllegalActionError):
        Game(BASIC, seed=0).infringe(action)


@pytest.mark.parametrize("action", [np.int16(ONE), np.uint64(ONE), np.array(ONE)])
def test_numpy_integers_are_actions(action):
    game = Game(BASIC, seed=0)
    game.step(action)
    assert game.phase == "aim"


@pytest.mark.parametrize("move", [lambda game: game.step(ONE), lambda game: game.infringe(0), Game.timeout])
def test_nothing_is_played_after_full_time(move):
    *_, game = wander(Game(Rules.basic(turns_per_half=2), seed=0), 0)
    with pytest.raises(IllegalActionError, match="over"):
        move(game)


def test_running_out_of_dice_changes_nothing():
    game = Game(BASIC, dice=[3, 2])
    before = game.state()
    with pytest.raises(OutOfDiceError, match="dice ran out"):
        game.step(TWO)
    assert game.state() == before
    assert play(game, ONE).last_dice == [3, 2]


@pytest.mark.parametrize(
    "arguments",
    [{"dice": [0]}, {"dice": [7]}, {"dice": [1.5]}, {"dice": 3}, {"seed": -1}, {"seed": "a"}, {"seed": 1, "dice": [1]}],
)
def test_bad_dice_and_seeds_are_refused(arguments):
    with pytest.raises(InputError):
        Game(BASIC, **arguments)


def test_faces_given_to_a_move_come_first_and_leave_the_games_own_dice_for_later():
    listed = Game(BASIC, dice=[2, 6, 1])
    listed.step(TWO, dice=[5])
    assert (listed.last_dice, listed.state()["dice"]) == ([5, 2, 6], [1])
    seeded = Game(BASIC, seed=0)
    seeded.step(TWO, dice=np.array([5]))
    assert seeded.last_dice == [5, *play(Game(BASIC, seed=0), ONE).last_dice]


@pytest.mark.parametrize("game", [Game(BASIC, seed=0), Game(BASIC, dice=[2, 6])])
def test_faces_that_a_move_does_not_need_are_dropped(game):
    dice = game.state()["dice"]
    game.step(ONE, dice=[3, 4, 5] * 100)
    assert (game.last_dice, game.state()["dice"]) == ([3, 4], dice)


@pytest.mark.parametrize("dice", [[0], [3, 7], [1.5], 3, "35", [6]])
def test_a_move_with_bad_or_too_few_faces_changes_nothing(dice):
    game = Game(BASIC, dice=[2])
    before = game.state()
    with pytest.raises(InputError, match="dice"):
        game.step(TWO, dice=dice)
    assert game.state() == before


@pytest.mark.parametrize("kind", ["vector", "grid"])
def test_an_observation_is_the_environments(kind):
    env = gymnasium.make("Soccero/Basic-v0", observation=kind)
    for seed in range(4):
        observation, _ = env.reset(seed=seed)
        game = env.unwrapped.game
        assert np.array_equal(game.observation(kind), observation)
        assert np.array_equal(game.observation(kind, side=game.to_move), observation)
        assert not np.array_equal(game.observation(kind, side=1 - game.to_move), observation)
    for arguments in ({"kind": "pixels"}, {"side": 2}, {"side": -1}):
        with pytest.raises(InputError):
            game.observation(**arguments)


def test_rules_are_a_name_a_path_or_themselves(tmp_path):
    (tmp_path / "mine.toml").write_text('base = "extended"')
    game = Game(EXTENDED, seed=0)
    for rules in ("extended", tmp_path / "mine.toml"):
        assert Game(rules, seed=0).state() == game.state()
        assert Game.wrap(rules, bytearray(game.record.tobytes())).state() == game.state()
        assert Game.from_position(rules, game.position() | game.memory(), seed=0).state() == game.state()
    with pytest.raises(InputError, match="rules must be"):
        Game(3)


def test_a_clone_with_a_seed_has_fresh_dice_and_knows_nothing_of_the_old():
    clones = [play(Game(BASIC, dice=[1, 1, *rest]), ONE).clone(seed=5) for rest in ([6] * 9, [2] * 9)]
    assert clones[0].record.tobytes() == clones[1].record.tobytes()
    assert len({tuple(play(Game(BASIC, seed=0).clone(seed=seed), TWO).last_dice) for seed in range(20)}) > 10


def test_a_game_saved_in_format_1_opens_and_plays_on():
    stored = json.loads(FIXTURE.read_text())
    game = Game.from_state(stored["game"])
    assert game.position() == stored["position"]
    while not game.over:
        game.step(game.legal_actions()[-1] if game.phase == "lift" else game.legal_actions()[0])
    assert game.position() == stored["final_position"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not a soccero-game"),
        ({"dice": "zz"}, "dice"),
        ({"rules": {"referee": "strict", "fouls": True}}, "written out"),
        ({"position": {}}, "missing"),
    ],
)
def test_damaged_saves_are_refused(change, words):
    with pytest.raises(InputError, match=words):
        Game.from_state({**Game(BASIC, seed=0).state(), **change})


@pytest.mark.parametrize(
    ("home", "ball", "more", "words"),
    [
        ({1: (9, 25)}, (3, 3), {}, "share a square"),
        ({1: (0, 5)}, (3, 3), {}, "off the pitch"),
        ({1: (7, 1)}, (3, 3), {}, "goal area"),
        ({}, (0, 3), {}, "ball is off the pitch"),
        ({}, (3, 3), {"phase": "aim", "points": 3, "roll": "one_die"}, "must hold the ball"),
        ({}, (3, 3), {"phase": "run", "points": 3, "roll": "one_die"}, "runner"),
        ({}, (3, 3), {"turn": 45}, "45 turns"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(home, ball, more, words):
    with pytest.raises(InputError, match=words):
        setup(EXTENDED, home, {}, ball, **more)


def test_a_tampered_save_is_refused_or_plays_to_the_end():
    rng, accepted = np.random.default_rng(0), 0
    saves = [game.state() for game in wander(Game(Rules.extended(turns_per_half=12), seed=1), 1, offences=0.1)]
    for trial in range(400):
        save, donor = (saves[index] for index in rng.integers(len(saves), size=2))
        keys = rng.choice(list(save["position"]), 2)
        try:
            game = Game.from_state(
                {**save, "position": save["position"] | {key: donor["position"][key] for key in keys}}
            )
        except InputError:
            continue
        accepted += 1
        assert all(each.legal_actions() for _, each in zip(range(25), wander(game, trial), strict=False))
    assert 50 < accepted < 400
