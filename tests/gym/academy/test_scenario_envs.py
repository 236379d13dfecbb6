import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from soccero_gym import Game, InputError
from soccero_gym.registration import ACADEMY_IDS
from soccero_gym.replay import Replay, record_replays

ONE, TWO, SHOOT, KICK, HEAD, DONE = 513, 514, 515, 517, 519, 520


def play(env, seed):
    """Random legal actions. Returns the rewards and the last info."""
    rng, (_, info), rewards, over = np.random.default_rng(seed), env.reset(seed=seed), [], False
    while not over:
        _, reward, over, truncated, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
        rewards.append(reward)
        assert not truncated
    return rewards, info


def drill(path, *moves, replies=()):
    """Play (action, dice) pairs, and return the verdict. The opponent plays `replies`, then wastes its turns."""
    replies = list(replies)

    def opponent(observation, mask):
        return replies.pop(0) if replies else DONE if mask[DONE] else mask.argmax()

    env = gymnasium.make("Soccero/Academy-v0", scenario=path, opponent=opponent, illegal_action="raise").unwrapped
    env.reset(seed=0)
    for action, *faces in moves:
        env.game.record["faces"][: len(faces)], env.game.record["given"] = faces, len(faces)
        _, reward, over, _, info = env.step(action)
    assert (reward, info["is_success"]) == (info["outcome"] == 1,) * 2
    return {1: "success", -1: "failure"}[info["outcome"]] if over else "goes on"


def at(x, y):
    return 19 * y + x


@pytest.mark.filterwarnings("ignore:.*illegal action")
@pytest.mark.parametrize("env_id", ACADEMY_IDS)
def test_each_scenario_keeps_the_contract(env_id):
    env = gymnasium.make(env_id).unwrapped
    check_env(env, skip_render_check=True)
    for seed in range(8):
        rewards, info = play(env, seed)
        assert rewards == [0] * (len(rewards) - 1) + [info["is_success"]]
        assert env.game.over and not info["action_mask"].any()
        assert Game.from_state(env.game.state()).position() == env.game.position()


def test_a_goal_is_success_and_a_shot_that_falls_short_is_not(write_scenario):
    path = write_scenario(end={"turns": 3})
    assert drill(path, (SHOOT, 5, 6, 6), (at(7, 26),)) == "success"
    assert drill(path, (SHOOT, 1, 2, 1), (at(9, 23),)) == "goes on"
    assert drill(write_scenario(), (SHOOT, 1, 2, 1), (at(9, 23),)) == "failure"


@pytest.mark.parametrize(
    ("keep_ball", "die", "verdict"), [(True, 6, "failure"), (False, 6, "goes on"), (True, 4, "goes on")]
)
def test_keep_ball_fails_when_the_keeper_holds_it_but_not_at_a_corner(write_scenario, keep_ball, die, verdict):
    path = write_scenario(end={"turns": 5, "keep_ball": keep_ball})
    assert drill(path, (SHOOT, 6, 6, 1), (at(9, 26), die)) == verdict


def test_keep_ball_fails_when_the_ball_goes_out_for_a_goal_kick(write_scenario):
    path = write_scenario(end={"turns": 5, "keep_ball": True})
    assert drill(path, (TWO, 5, 6), (KICK, 1), (at(15, 26),)) == "failure"


@pytest.mark.parametrize(("dice", "verdict"), [((6, 1), "success"), ((1, 6), "goes on")])
def test_winning_a_tackle_wins_the_ball(write_scenario, dice, verdict):
    path = write_scenario({"away": [[9, 25], [9, 21]], "ball": [9, 21]}, {"success": "ball", "turns": 5})
    assert drill(path, (ONE, 1), (at(9, 20),), (at(9, 21), *dice)) == verdict


def test_the_kick_off_after_conceding_is_not_winning_the_ball(write_scenario):
    position = {"home": [[1, 12], [9, 20]], "away": [[9, 25], [9, 2]], "ball": [9, 2]}
    path = write_scenario(position, {"success": "ball", "turns": 5})
    assert drill(path, (ONE, 1), (DONE,), replies=[SHOOT]) == "failure"


@pytest.mark.parametrize(
    ("success", "score", "verdict"),
    [
        ("win", [1, 0], "success"),
        ("win", [1, 1], "failure"),
        ("win_or_draw", [1, 1], "success"),
        ("win_or_draw", [0, 1], "failure"),
    ],
)
def test_a_result_is_judged_at_full_time(write_scenario, success, score, verdict):
    assert drill(write_scenario({"score": score}, {"success": success, "turns": 2}), (ONE, 1), (DONE,)) == verdict
    assert drill(write_scenario({"score": score}, {"success": success, "turns": 3}), (ONE, 1), (DONE,)) == "goes on"


def test_a_goal_counts_only_after_enough_headers(write_scenario):
    position = {"home": [[9, 1], [5, 20], [5, 22]], "away": [[13, 25], [2, 25]], "ball": [5, 20], "phase": "header"}
    path = write_scenario(position, {"headers": 2})
    assert drill(path, (HEAD, 2), (at(5, 22),), (HEAD, 4), (at(9, 26),)) == "success"
    assert drill(path, (HEAD, 6), (at(11, 26),)) == "failure"


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_a_vector_of_episodes_plays_as_single_ones(mode):
    env_id, size = "Soccero/AcademyPassAndShoot-v0", 6
    envs = gymnasium.make_vec(env_id, size, autoreset_mode=mode)
    kwargs = {"autoreset_mode": envs.metadata["autoreset_mode"]}
    singles = gymnasium.make_vec(env_id, size, "sync", kwargs)
    (_, info), _, rng, ended = envs.reset(seed=4), singles.reset(seed=4), np.random.default_rng(0), 0
    for _ in range(60):
        actions = np.argmax(info["action_mask"] * rng.random((size, 521)), axis=1)
        (*ours, info), (*theirs, their_info) = envs.step(actions), singles.step(actions)
        assert all(map(np.array_equal, ours, theirs))
        assert np.array_equal(info["is_success"], their_info["is_success"])
        ended += ours[2].sum()
    assert ended > size


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_and_recording_change_no_episode(mode, tmp_path):
    plain = gymnasium.make("Soccero/AcademyCorner-v0")
    watched = record_replays(gymnasium.make("Soccero/AcademyCorner-v0", render_mode=mode), tmp_path)
    watched.reset()
    first = watched.render()
    for seed in range(3):
        assert play(watched, seed)[0] == play(plain, seed)[0]
        assert watched.unwrapped.game.state() == plain.unwrapped.game.state()
        assert not np.array_equal(watched.render(), first)
    assert len([Replay.load(path) for path in tmp_path.iterdir()]) == 3


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_its_scenario(duplicate):
    env = gymnasium.make("Soccero/AcademyFreeKick-v0")
    env.reset(seed=0)
    twin = duplicate(env)
    assert play(twin, 1)[0] == play(env, 1)[0]
    assert twin.unwrapped.game.state() == env.unwrapped.game.state()


def test_arguments_that_a_scenario_fixes_are_refused():
    with pytest.raises(InputError, match="unknown argument of a scenario 'side'"):
        gymnasium.make("Soccero/AcademyPenalty-v0", side="away")
    with pytest.raises(InputError, match="did you mean 'corner'"):
        gymnasium.make("Soccero/Academy-v0", scenario="cornr")
