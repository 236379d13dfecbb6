"""Variants in one batch, rule sets by weight, and positions to start every match from."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.envs import TwoSeats
from soccero_gym.sb3 import make_vec_env
from soccero_gym.variants import held_out, sample
from tests.gym.envs.test_opponents import BOTH, ID, MAKERS, are_same, play_on

VARIANTS = [rules.replace(turns_per_half=3) for rules in sample(6, seed=0)]


def first_match(seed, **arguments):
    env = gymnasium.make(ID, observation="squares", opponent="medium", observe_rules=True, **arguments)
    (observation, info), over = env.reset(seed=seed), False
    seen = [observation]
    while not over:
        observation, _, over, _, info = env.step(info["action_mask"].argmax())
        seen.append(observation)
    return np.array(seen), info["rules"]


def test_a_variant_plays_and_looks_in_a_mixture_as_it_does_alone():
    for seed in range(5):
        seen, index = first_match(seed, rules=VARIANTS)
        assert np.array_equal(seen, first_match(seed, rules=VARIANTS[index])[0])


@pytest.mark.parametrize("kind", ["vector", "grid", "squares"])
def test_observed_rules_tell_boards_apart_after_what_one_board_gets(kind):
    line = Rules().board.home_formation
    boards = [{}, {"shot_range": 9}, {"goal_width": 3}, {"away_formation": [*line[:-1], (12, 12)]}]
    rule_sets = [Rules(board=board) for board in boards] + ([] if kind == "vector" else [*held_out(), *sample(20)])
    envs = gymnasium.make_vec(ID, 400, rules=rule_sets, observation=kind, observe_rules=True, side="home")
    observations, info = envs.reset(seed=0)
    assert observations in envs.observation_space
    plain, alone = (gymnasium.make(ID, observation=kind, observe_rules=each).reset()[0] for each in (False, True))
    assert len({each[len(plain) :].tobytes() for each in observations}) == len(rule_sets)
    assert np.array_equal(observations[info["rules"] == 0][0, len(plain) : len(alone)], alone[len(plain) :])


def test_rule_sets_are_drawn_by_weight_also_from_a_spec():
    envs = gymnasium.make_vec(ID, 2000, rules={"basic": 1, BOTH[0]: 0, BOTH[1]: 3})
    drawn = envs.reset(seed=0)[1]["rules"]
    assert np.bincount(drawn) / 2000 == pytest.approx([0.25, 0, 0.75], abs=0.03)
    assert np.array_equal(gymnasium.make_vec(EnvSpec.from_json(envs.spec.to_json())).reset(seed=0)[1]["rules"], drawn)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_new_rules_begin_with_each_match_s_next_reset(make):
    def in_force():
        return {game.rules for game in envs._batch.games(envs._batch.everyone)}

    envs = make(rules=VARIANTS[:2], observation="squares", opponent="easy")
    envs.reset()
    before = in_force()
    envs.rules = {VARIANTS[2]: 1, VARIANTS[0]: 0}
    assert in_force() == before
    play_on(envs, 150)
    assert in_force() == {VARIANTS[2]}


def test_two_seats_saves_matches_under_earlier_rules():
    seats, twin = TwoSeats(BOTH[0], 4, seed=0), TwoSeats(BOTH[1], 4)
    seats.rules = BOTH[1]
    twin.restore(json.loads(json.dumps(seats.state())))
    assert {game.rules for game in twin.games()} == {BOTH[0]}
    assert are_same(play_on(seats), play_on(twin))


@pytest.mark.parametrize(
    ("arguments", "rules", "cause"),
    [
        ({}, "five_a_side", "one board size"),
        ({}, held_out()[5], "do not fit observation_space"),
        ({}, ["basic", held_out()[5]], "one shape.*players"),
        ({"observe_rules": True}, ["basic", held_out()[0]], 'observe_rules="board"'),
        ({}, {"basic": -1}, "weight"),
        ({}, {"basic": 1, Rules(): 2}, "two weights"),
    ],
)
def test_rules_that_do_not_fit_change_nothing(arguments, rules, cause):
    envs = gymnasium.make_vec(ID, 2, **arguments)
    with pytest.raises(InputError, match=cause):
        envs.rules = rules
    assert envs.rules == Rules()


def late(rules, goals, to_move=0):
    position = {key: Game(rules).position()[key] for key in ("players", "ball")}
    return Game.from_position(rules, {**position, "half": 2, "turn": 1, "to_move": to_move, "score": [goals, 0]})


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_match_starts_from_one_of_the_starts(make):
    starts = {(BOTH[1], 30), (BOTH[0], 10), (BOTH[1], 20)}
    envs, seen, ended = make(rules=BOTH, starts=(late(*each) for each in starts)), set(), 0
    envs.reset()
    for _ in range(100):
        ((_, rewards, over),) = play_on(envs, 1)
        assert np.abs(rewards).max() <= 1
        seen |= {(game.rules, game.score[0] // 10 * 10) for game in envs._batch.games(envs._batch.everyone)}
        ended += over.sum()
    assert seen == starts and ended > 4
    envs.starts = None
    envs.reset()
    assert not envs._batch.states["score"].any()


def test_a_reset_gives_an_action_even_if_the_opponent_finishes_the_match():
    start = Game.from_position(BOTH[0], {**late(BOTH[0], 3, 1).position(), "turn": 2})
    env = make_vec_env(ID, 2, rules=BOTH[0], starts=start, side="home", reward="outcome")
    env.reset()
    for _ in range(3):
        assert env.action_masks().sum(axis=1).tolist() == [1, 1] and env.reset_infos[0]["action_mask"].any()
        _, rewards, dones, _ = env.step(env.action_masks().argmax(axis=1))
        assert dones.all() and (rewards == 1).all()


def test_bad_starts_are_refused():
    games = Games.new(BOTH[0], 2, seed=0)
    games.play_out("random", "random")
    for arguments, cause in (
        ({"starts": [late(BOTH[0], 0), games[0]]}, r"over, as starts\[1\]"),
        ({"starts": []}, "from 1 to"),
        ({"starts": "late.json"}, "list of Game"),
        ({"starts": Games.new("basic", 1)}, "game's rules are basic"),
        ({"starts": late(BOTH[0], 0), "rules": {BOTH[0]: 1}}, "without weights"),
    ):
        with pytest.raises(InputError, match=cause):
            gymnasium.make(ID, **{"rules": BOTH[0], **arguments})
    with pytest.raises(InputError, match="scenario"):
        gymnasium.make("Soccero/AcademyCorner-v0").unwrapped.set_starts(games)
