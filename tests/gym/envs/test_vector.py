import multiprocessing
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from soccero_gym import IllegalActionError, InputError, Rules
from tests.pitch import random_actions

ID, SHORT = "Soccero/Extended-v0", Rules.extended(turns_per_half=4)


def make(count=5, **arguments):
    return gymnasium.make_vec(ID, num_envs=count, rules=SHORT, **arguments)


def assert_same_info(ours, theirs):
    for key in ("action_mask", "illegal_action", "outcome", "score"):
        present = theirs[f"_{key}"]
        assert np.array_equal(ours[key][present], np.array(list(theirs[key][present])))


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("arguments", [{}, {"opponent": "medium", "reward": "shaped", "observation": "grid"}])
def test_it_plays_exactly_as_gymnasium_s_own_vector_of_single_environments(mode, arguments):
    ours = make(autoreset_mode=mode, **arguments)
    theirs = make(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **arguments)
    assert (ours.metadata["autoreset_mode"], ours.observation_space) == (mode, theirs.observation_space)
    rng, info, ended = np.random.default_rng(0), ours.reset(seed=7)[1], 0
    theirs.reset(seed=7)
    for _ in range(120):
        actions = random_actions(info["action_mask"], rng)
        (*mine, info), (*others, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, mine, others))
        assert_same_info(info, their_info)
        ended += (done := mine[2]).sum()
        if done.any() and mode is AutoresetMode.SAME_STEP:
            assert all(map(np.array_equal, info["final_obs"], their_info["final_obs"]))
            assert_same_info(info["final_info"], their_info["final_info"])
        if done.any() and mode is AutoresetMode.DISABLED:
            with pytest.raises(gymnasium.error.ResetNeeded):
                ours.step(actions)
            observations, info = ours.reset(options={"reset_mask": done})
            assert np.array_equal(observations, theirs.reset(options={"reset_mask": done})[0])
    assert ended > 5


def trace(env, steps=60):
    """Each match's actions depend on that match alone."""
    info, seen = env.reset(seed=3)[1], []
    for step in range(steps):
        counts = info["action_mask"].cumsum(axis=1)
        observations, rewards, _, _, info = env.step((counts > step * 7 % np.maximum(1, counts[:, -1:])).argmax(axis=1))
        seen.append(np.column_stack([observations, rewards]))
    return np.array(seen)


@pytest.mark.parametrize("opponent", ["random", "medium"])
def test_a_match_depends_on_neither_the_batch_nor_the_threads(opponent):
    alone = trace(make(200, opponent=opponent))
    assert np.array_equal(alone, trace(make(200, opponent=opponent, threads=2)))
    assert np.array_equal(alone[:, :3], trace(make(3, opponent=opponent)))


def _trace_into(queue, env):
    queue.put(trace(env, 10).tobytes())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forking_after_threads_have_run():
    env, context = make(200, threads=2), multiprocessing.get_context("fork")
    expected, queue = trace(env, 10).tobytes(), context.Queue()
    context.Process(target=_trace_into, args=(queue, env)).start()
    assert queue.get(timeout=60) == expected
    forked = make(2, vectorization_mode="async", vector_kwargs={"context": "fork"})
    assert np.array_equal(trace(forked, 10), trace(make(2), 10))
    forked.close()


def test_closing_ends_the_threads():
    before, env = set(threading.enumerate()), make(200, threads=2)
    trace(env, 2)
    helpers = set(threading.enumerate()) - before
    env.close()
    for helper in helpers:
        helper.join(30)
    assert not any(helper.is_alive() for helper in helpers)


@pytest.mark.parametrize("mode", ["foul", "raise"])
def test_the_action_after_full_time_is_ignored_whatever_it_is(mode):
    env, done = make(1, illegal_action=mode), [False]
    info = env.reset(seed=0)[1]
    while not done[0]:
        _, _, done, _, info = env.step(info["action_mask"].argmax(axis=1))
    _, reward, done, _, info = env.step(np.array([-99999]))
    assert (reward[0], done[0], info["illegal_action"][0], info["action_mask"].any()) == (0, False, False, True)


@pytest.mark.parametrize(
    "actions", [[513] * 4, [513.0] * 5, [513, 513, 513, 513, 521], [513, 513, 513, 513, -3], [513, 513, 513, 513, 0]]
)
def test_bad_actions_are_refused_before_any_is_played(actions):
    env = make(illegal_action="raise", side="home")
    env.reset(seed=0)
    before = [game.state() for game in env.games()]
    with pytest.raises(IllegalActionError):
        env.step(actions)
    assert [game.state() for game in env.games()] == before


@pytest.mark.parametrize("copies", [True, False])
def test_buffers_are_reused_only_when_asked(copies):
    env = make(copy=copies)
    first, info = env.reset(seed=0)
    second, *_, later = env.step(info["action_mask"].argmax(axis=1))
    assert (
        np.shares_memory(first, second) == np.shares_memory(info["action_mask"], later["action_mask"]) == (not copies)
    )


def test_a_new_opponent_takes_over_each_match_at_its_next_reset():
    env, asked = make(2, side="away"), []
    info = env.reset(seed=0)[1]
    env.set_opponent(lambda observation, mask: asked.append(1) or mask.argmax())
    while not (step := env.step(info["action_mask"].argmax(axis=1)))[2].any():
        info = step[4]
    assert not asked
    env.step(step[4]["action_mask"].argmax(axis=1))
    assert asked


def test_gymnasium_s_vector_wrappers_work():
    env = gymnasium.wrappers.vector.DictInfoToList(gymnasium.wrappers.vector.RecordEpisodeStatistics(make(2)))
    infos = env.reset(seed=0)[1]
    while "episode" not in infos[0]:
        infos = env.step(np.array([info["action_mask"].argmax() for info in infos]))[4]
    assert infos[0]["episode"]["r"] == infos[0]["score"][0] - infos[0]["score"][1]


@pytest.mark.parametrize(
    "arguments", [{"count": 0}, {"count": 10**9}, {"threads": 0}, {"autoreset_mode": "never"}, {"thread": 2}]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        make(**arguments)


def test_threads_heed_a_container_s_quota(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    assert gymnasium.make_vec("Soccero/Basic-v0", 256, threads=8)._batch._threads.workers == 1
