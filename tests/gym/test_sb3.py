import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from soccero_gym import InputError, Rules
from soccero_gym.sb3 import make_vec_env
from tests.pitch import random_actions

ID, SHORT = "Soccero/Extended-v0", Rules.extended(turns_per_half=4)


def single():
    return gymnasium.make(ID, rules=SHORT)


def test_it_plays_exactly_as_a_dummy_vec_env_of_single_environments():
    ours, theirs, rng, ended = (
        make_vec_env(ID, n_envs=3, seed=5, rules=SHORT),
        DummyVecEnv([single] * 3),
        np.random.default_rng(0),
        0,
    )
    theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    for _ in range(120):
        assert np.array_equal(get_action_masks(ours), get_action_masks(theirs))
        actions = random_actions(get_action_masks(ours), rng)
        (*mine, infos), (*others, their_infos) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, mine, others))
        for done, info, other in zip(mine[2], infos, their_infos, strict=True):
            assert (info["TimeLimit.truncated"], "terminal_observation" in info) == (False, done)
            assert np.array_equal(info.get("terminal_observation"), other.get("terminal_observation"))
            ended += done and info["episode"]["r"] == other["score"][0] - other["score"][1]
    assert ended >= 3


@pytest.mark.filterwarnings("error:An illegal action")
@pytest.mark.parametrize("observation", ["vector", "grid"])
def test_maskable_ppo_finds_the_masks_through_wrappers(observation):
    env = VecNormalize(
        VecMonitor(make_vec_env(ID, 4, seed=0, rules=SHORT, observation=observation, illegal_action="raise"))
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=64, n_epochs=1, seed=0).learn(256)
    assert is_masking_supported(env)
    assert len(evaluate_policy(model, env, n_eval_episodes=4, return_episode_rewards=True)[0]) == 4


def test_attributes_and_methods_by_index():
    env = make_vec_env(ID, 3, seed=0, side="away")
    first = env.reset()
    assert (env.get_attr("side", [0, 2]), len(env.env_method("action_masks", indices=1))) == ([1, 1], 1)
    assert env.env_method("set_opponent", "easy") == [None] * 3
    assert not env.has_attr("nothing")
    observations, _, _, infos = env.step(get_action_masks(env).argmax(axis=1))
    assert not np.shares_memory(first, observations)
    assert infos[0] is not infos[1]
    with pytest.raises(InputError, match="indices"):
        env.env_method("set_opponent", "easy", indices=[0])


def test_every_render_mode_without_a_window():
    for mode, kind in (("rgb_array", np.ndarray), ("ansi", str)):
        env = make_vec_env(ID, 2, render_mode=mode)
        env.reset()
        assert isinstance(env.render(), kind)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_subprocesses_fork_after_threads_have_run():
    threaded = make_vec_env(ID, 200, seed=0, threads=2, rules=SHORT)
    first = threaded.reset()
    forked = SubprocVecEnv([single] * 2, start_method="fork")
    forked.seed(0)
    assert np.array_equal(forked.reset(), first[:2])
    forked.close()


def test_an_academy_id_gives_its_scenario():
    env = make_vec_env("Soccero/AcademyPenalty-v0", 2, seed=0)
    env.reset()
    assert [game.position()["restart"] for game in env.get_attr("game")] == ["penalty"] * 2


def test_an_unknown_id_names_the_known_ones():
    with pytest.raises(InputError, match="Soccero/Basic-v0"):
        make_vec_env("Soccero/Basic-v9")


def test_an_info_that_is_kept_never_changes():
    env = make_vec_env("Soccero/Basic-v0", 3, seed=0)
    env.reset()
    kept = []
    for step in range(30):
        infos = env.step(env.action_masks().argmax(axis=1))[3]
        assert np.array_equal([info["action_mask"] for info in infos], env.action_masks()) and "mine" not in infos[0]
        infos[0]["mine"] = True
        if step % 4 == 0:
            held = infos[1]["action_mask"][500:] if step % 8 else infos[1]["action_mask"]
            kept.append((held, held.copy()))
    assert all(np.array_equal(*pair) for pair in kept)
