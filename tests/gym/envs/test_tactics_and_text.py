"""The environments whose actions are tactics, and those that speak."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from soccero_gym import Games, IllegalActionError, InputError, Rules
from soccero_gym.envs import TwoSeats
from soccero_gym.replay import Replay, record_replays
from soccero_gym.sb3 import make_vec_env
from soccero_gym.tactics import TACTICS, have_choice, plays_of
from soccero_gym.text import describe, spell
from tests.historian import Historian

ID, SHORT = "Soccero/ExtendedTactics-v0", Rules.extended(turns_per_half=6)


def match(env, seed=0):
    rng, over = np.random.default_rng(seed), False
    steps = [env.reset(seed=seed)[0]]
    while not over:
        observation, reward, over, _, info = env.step(rng.integers(len(TACTICS)))
        steps += [observation, reward]
    return steps, info


@pytest.mark.parametrize("env_id", ["Soccero/BasicTactics-v0", ID])
def test_the_ids_pass_gymnasium_s_checks(env_id):
    env = gymnasium.make(env_id)
    assert (env.action_space.n, env.unwrapped.reward, len(env.unwrapped.opponent)) == (len(TACTICS), "shaped", 3)
    check_env(env.unwrapped, skip_render_check=True)


def test_the_agent_is_asked_where_it_has_a_choice_and_its_tactic_is_played():
    env = gymnasium.make(ID, rules=SHORT, opponent="easy").unwrapped
    moves = []
    env._batch.watch(type("Noting", (), {"matches": 1, "see": lambda *seen: moves.append(seen[3])})())
    (observation, info), over, total, tactic = env.reset(seed=0), False, 0, 0
    while not over:
        games = Games([env.game])
        assert info["action_mask"].all() and have_choice(SHORT, games.states)[0] and env.game.to_move == env.side
        assert np.array_equal(observation, env.game.observation("tactics"))
        tactic = (tactic + 5) % len(TACTICS)
        (play,) = plays_of(SHORT, games.states, tactic)
        moves.clear()
        observation, reward, over, _, info = env.step(tactic)
        assert moves[: (play >= 0).sum()] == play[play >= 0].tolist()
        total += reward
    assert total == pytest.approx(info["goals_for"] - info["goals_against"])


@pytest.mark.parametrize("opponent", ["random", "medium", Historian()])
def test_a_match_has_an_ordinary_replay_and_goes_no_differently_for_it(opponent, tmp_path):
    plain, recorded = (gymnasium.make(ID, rules=SHORT, opponent=opponent) for _ in range(2))
    steps, _ = match(record_replays(recorded, tmp_path))
    assert all(map(np.array_equal, steps, match(plain)[0]))
    replay = Replay.load(tmp_path / "match-000001.json")
    assert replay.game(len(replay)).position() == plain.unwrapped.game.position()


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (ID, {"rules": [SHORT, Rules.load("five_a_side").replace(turns_per_half=3)], "observe_rules": True}),
        (ID, {"rules": SHORT, "observation": "vector"}),
        ("Soccero/AcademyCorner-v0", {"observation": "tactics"}),
        ("Soccero/AcademyPenalty-v0", {"observation": "tactics"}),
    ],
)
def test_both_batches_play_as_single_environments(env_id, arguments):
    ours = gymnasium.make_vec(env_id, 3, autoreset_mode="same_step", **arguments)
    theirs = gymnasium.make_vec(env_id, 3, "sync", {"autoreset_mode": "SameStep"}, **arguments)
    sb3, ended = make_vec_env(env_id, 3, seed=0, **arguments), 0
    assert np.array_equal(ours.reset(seed=0)[0], first := theirs.reset(seed=0)[0]) and np.array_equal(
        sb3.reset(), first
    )
    for tactics in np.random.default_rng(0).integers(len(TACTICS), size=(50, 3)):
        step = theirs.step(tactics)[:3]
        assert step[0] in ours.observation_space
        assert all(map(np.array_equal, ours.step(tactics), step)) and all(map(np.allclose, sb3.step(tactics), step))
        ended += step[2].sum()
    assert ended
    assert np.array_equal(copy.deepcopy(ours).step(tactics)[0], ours.step(tactics)[0])


def test_a_function_as_opponent_answers_with_tactics():
    shapes = set()
    env = gymnasium.make(ID, rules=SHORT, opponent=lambda observation, mask: shapes.add(mask.shape) or 3)
    match(env)
    assert shapes == {(len(TACTICS),)}


def test_what_is_no_tactic_is_refused():
    env, envs = gymnasium.make(ID), gymnasium.make_vec(ID, 2)
    for each, action in ((env, len(TACTICS)), (envs, [0, -1]), (envs, [len(TACTICS), 0])):
        each.reset(seed=0)
        with pytest.raises(IllegalActionError, match=f"0 to {len(TACTICS) - 1}"):
            each.step(action)
    with pytest.raises(InputError, match="goes with"):
        gymnasium.make(ID, actions="moves")
    with pytest.raises(InputError, match="not tactics"):
        TwoSeats("basic", 2, observation="tactics")


def test_text_is_the_description_and_answers_may_be_text_too():
    env = gymnasium.make("Soccero/Extended-v0", rules=SHORT, observation="text")
    twin = gymnasium.make("Soccero/Extended-v0", rules=SHORT)
    (text, _), _ = env.reset(seed=0), twin.reset(seed=0)
    for _ in range(6):
        game = env.unwrapped.game
        assert text == describe(game) and text in env.observation_space
        action = game.legal_actions()[-1]
        text, *_, info = env.step(spell(game, [action]))
        twin.step(action)
        assert not info["error"] and env.unwrapped.game.state() == twin.unwrapped.game.state()
    with pytest.warns(UserWarning, match="illegal"):
        info = env.step("nonsense")[4]
    assert info["illegal_action"] and info["error"]


def test_a_batch_of_text():
    envs = gymnasium.make_vec("Soccero/Basic-v0", 2, observation="text", side="home", illegal_action="raise")
    envs.reset(seed=0)
    with pytest.raises(IllegalActionError):
        envs.step(["two", "nonsense"])
    texts = envs.step(["two dice", 513])[0]
    assert texts == tuple(map(describe, envs.games())) and texts in envs.observation_space
    assert [len(game.last_dice) > 0 for game in envs.games()] == [True, True]
    with pytest.raises(InputError, match="text"):
        make_vec_env("Soccero/Basic-v0", observation="text")
