"""The environments in other people's workers."""

import multiprocessing

import gymnasium
import pytest

from soccero_gym import Games


def play(envs=None):
    envs = envs or gymnasium.make_vec("Soccero/Basic-v0", num_envs=1024, threads=2, opponent="easy")
    _, info = envs.reset(seed=0)
    for _ in range(5):
        observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    games = Games.new("basic", 2, seed=0)
    games.play_out("easy", "random", turns=2)
    return observations.tobytes() + games.observations().tobytes()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("inherited", [False, True])
def test_a_daemonic_worker_that_was_forked_after_our_threads_started_plays_the_same(inherited):
    envs = gymnasium.make_vec("Soccero/Basic-v0", num_envs=1024, threads=2, opponent="easy")
    expected = play(envs)
    context = multiprocessing.get_context("fork")
    same = context.Value("b", False)

    def work():
        same.value = play(envs if inherited else None) == expected

    worker = context.Process(target=work, daemon=True)
    worker.start()
    worker.join(60)
    worker.kill()
    envs.close()
    assert same.value
