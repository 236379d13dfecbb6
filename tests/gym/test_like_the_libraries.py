"""The same program gives the same results on a native batch and on the library's own batch of single environments."""

import dataclasses
import json

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as stock
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.callbacks import StopTrainingOnMaxEpisodes
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecCheckNan, VecFrameStack, VecMonitor, VecNormalize

from soccero_gym import Games, Rules
from soccero_gym.academy import Scenario
from soccero_gym.replay import record_replays
from soccero_gym.sb3 import make_vec_env
from soccero_gym.wrappers import VectorMaskInObservation
from tests.pitch import random_actions

pytestmark = pytest.mark.filterwarnings("ignore:An illegal action", "ignore:.*already wrapped with a `Monitor`")

ID, CORNER, SIZE = "Soccero/Extended-v0", "Soccero/AcademyCorner-v0", 3
SHORT = Rules.extended(turns_per_half=3)
OWN_SPACE = gymnasium.spaces.Dict(
    {"score": gymnasium.spaces.Box(0, 99, (2,), np.int64), "side": gymnasium.spaces.Discrete(2)}
)


def own_observation(games, sides):
    return {"score": games.score, "side": sides}


def own_reward(before, after, sides):
    return after.action_masks().sum(axis=1) - 0.5 * before.action_masks().sum(axis=1) + sides


ARGUMENTS = {
    "plain": {"rules": SHORT, "reward": "shaped"},
    "limited": {"rules": SHORT, "max_episode_steps": 9},
    "mixed": {"rules": [SHORT, Rules.basic(turns_per_half=2)], "opponent": ["random", "easy"], "observe_rules": True},
    "own": {"rules": [SHORT] * 2, "observation": own_observation, "observation_space": OWN_SPACE, "reward": own_reward},
    "scenario": {"max_episode_steps": 20},
}


def assert_same(ours, theirs, place="result"):
    """Clocks aside. Gymnasium keeps `score`, a tuple, in an array of objects, where we have one of numbers."""
    if isinstance(theirs, dict):
        assert set(ours) == set(theirs), place
        for key in set(theirs) - {"t"}:
            expected = theirs[key]
            if key == "score" and getattr(expected, "dtype", None) == np.dtype(object):
                expected = np.array([each or (0, 0) for each in expected])
            assert_same(ours[key], expected, f"{place}[{key!r}]")
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{place}[{index}]")
    else:
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype, place
        assert np.array_equal(ours, theirs), place


def sometimes_illegal(masks, rng):
    return np.where(rng.random(len(masks)) < 0.05, 7, random_actions(masks, rng))


# Gymnasium


def gymnasium_pair(case, mode=AutoresetMode.NEXT_STEP, **more):
    env_id, arguments = CORNER if case == "scenario" else ID, {**ARGUMENTS[case], **more}
    ours = gymnasium.make_vec(env_id, SIZE, autoreset_mode=mode, **arguments)
    return ours, gymnasium.make_vec(env_id, SIZE, "sync", {"autoreset_mode": mode}, **arguments)


def gymnasium_program(envs):
    rng, base = np.random.default_rng(0), envs.unwrapped
    yield envs.metadata, envs.render_mode, envs.num_envs
    yield envs.reset(seed=5)
    for _ in range(45):
        yield (step := envs.step(sometimes_illegal(np.array(base.call("action_masks")), rng)))
        yield base.get_attr("side"), [game.position() for game in base.get_attr("game")]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            observations, info = envs.reset(options={"reset_mask": ended})
            del info["_action_mask"]  # we give every mask, and Gymnasium only the new ones
            yield observations, {**info, "action_mask": info["action_mask"][ended]}


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("case", ARGUMENTS)
def test_gymnasium_s_batch_in_each_autoreset_mode(case, mode):
    ours, theirs = gymnasium_pair(case, mode)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    results = list(gymnasium_program(ours))
    assert_same(results, list(gymnasium_program(theirs)))
    assert any((step[2] | step[3]).any() for step in results if len(step) == 5)


@pytest.mark.parametrize(
    "wrap",
    [
        stock.RecordEpisodeStatistics,
        stock.NormalizeObservation,
        stock.NormalizeReward,
        stock.FlattenObservation,
        stock.DictInfoToList,
        lambda envs: stock.DtypeObservation(envs, np.float64),
        lambda envs: stock.RescaleObservation(envs, 0.0, 1.0),
        lambda envs: stock.ClipReward(envs, -0.1, 0.1),
        lambda envs: stock.TransformAction(envs, lambda actions: actions.astype(np.int32)),
        VectorMaskInObservation,
    ],
)
def test_gymnasium_s_batch_under_each_wrapper(wrap):
    ours, theirs = map(wrap, gymnasium_pair("limited", reward="shaped"))
    assert_same(list(gymnasium_program(ours)), list(gymnasium_program(theirs)))


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.DISABLED])
def test_our_wrapper_keeps_every_mask_through_partial_resets(mode):
    ours, theirs = map(VectorMaskInObservation, gymnasium_pair("mixed", mode))
    assert_same(list(gymnasium_program(ours)), list(gymnasium_program(theirs)))
    observations, _ = theirs.reset(options={"reset_mask": np.array([False, True, False])})
    assert observations["action_mask"].any(axis=1).all()


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_gymnasium_s_attributes_and_pictures(render_mode):
    def program(envs):
        envs.set_attr("np_random", [np.random.default_rng(seed) for seed in range(SIZE)])
        envs.set_attr("opponent", "easy")
        envs.set_attr("label", ["a", "b", "c"])
        yield envs.reset(options={"game": Games.new(SHORT, 1, seed=0)[0]})
        for _ in range(8):
            yield envs.render(), envs.step(np.argmax(envs.call("action_masks"), axis=1))
        yield [envs.get_attr(name) for name in ("opponent", "label", "reward", "render_mode")]

    assert_same(*(list(program(envs)) for envs in gymnasium_pair("plain", render_mode=render_mode)))


@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
def test_nothing_shares_memory_with_an_earlier_step(mode):
    def arrays_in(result):
        if isinstance(result, dict | list | tuple) or getattr(result, "dtype", None) == np.dtype(object):
            return [
                each for part in (result.values() if isinstance(result, dict) else result) for each in arrays_in(part)
            ]
        return [result] if isinstance(result, np.ndarray) else []

    for program in (gymnasium_program(gymnasium_pair("limited", mode)[0]), sb3_program(sb3_pair("limited")[0])):
        steps = [arrays_in(result) for result in program if len(result) >= 4][:12]
        for index, later in enumerate(steps):
            assert not any(np.may_share_memory(a, b) for earlier in steps[:index] for a in earlier for b in later)


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        (
            ID,
            lambda: {"rules": Rules.extended(referee="strict", turns_per_half=2), "opponent": iter(["easy", "random"])},
        ),
        (ID, lambda: {"rules": iter([SHORT, "basic"]), "opponent": {"easy": np.float32(2), "random": 1}}),
        (CORNER, lambda: {"scenario": Scenario.load("penalty"), "max_episode_steps": 4}),
    ],
)
def test_a_spec_survives_json(env_id, arguments):
    def again(env):
        return EnvSpec.from_json(env.spec.to_json())

    env = gymnasium.make(env_id, **arguments())
    envs = gymnasium.make_vec(env_id, 2, autoreset_mode=AutoresetMode.SAME_STEP, **arguments())
    twins = [gymnasium.make(again(env)), gymnasium.make(again(make_vec_env(env_id, 2, **arguments())))]
    for twin in twins:
        assert (twin.unwrapped.rules, twin.spec.max_episode_steps) == (env.unwrapped.rules, env.spec.max_episode_steps)
        assert_same(twin.reset(seed=1), env.reset(seed=1))
    assert_same(gymnasium.make_vec(again(envs)).reset(seed=1), envs.reset(seed=1))


def test_an_id_may_name_its_module_or_have_a_limit_of_its_own(monkeypatch):
    spec = dataclasses.replace(gymnasium.spec(ID), id="Mine-v0", max_episode_steps=1)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    env, envs = make_vec_env("soccero_gym:Mine-v0", 2), gymnasium.make_vec("soccero_gym:Mine-v0", 2)
    env.reset()
    envs.reset()
    assert env.step(env.action_masks().argmax(axis=1))[2].all()
    assert envs.step(envs.action_masks().argmax(axis=1))[3].all()


# Stable-Baselines3


def sb3_pair(case, **more):
    env_id, arguments = CORNER if case == "scenario" else ID, {**ARGUMENTS[case], **more}
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **arguments))] * SIZE)
    theirs.seed(5)
    return make_vec_env(env_id, SIZE, seed=5, **arguments), theirs


def sb3_program(env):
    rng = np.random.default_rng(0)
    yield [env.env_is_wrapped(kind) for kind in (Monitor, gymnasium.wrappers.TimeLimit, gymnasium.wrappers.Autoreset)]
    yield env.unwrapped.metadata, env.render_mode
    yield env.reset(), list(env.unwrapped.reset_infos)
    for step in range(45):
        yield env.step(sometimes_illegal(get_action_masks(env), rng))
        yield list(env.unwrapped.reset_infos), env.get_attr("side", [2, 0])
        if step == 5:
            yield env.env_method("reset", seed=9, indices=[1])
    yield [env.env_method(name) for name in ("get_episode_lengths", "get_total_steps")]
    yield [[round(each, 6) for each in own] for own in env.env_method("get_episode_rewards")]


@pytest.mark.parametrize("case", ARGUMENTS)
def test_sb3_s_batch(case):
    ours, theirs = sb3_pair(case)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    results = list(sb3_program(ours))
    assert_same(results, list(sb3_program(theirs)))
    assert any(results[-1])


@pytest.mark.parametrize(
    "wrap",
    [
        VecNormalize,
        VecCheckNan,
        lambda env: VecFrameStack(env, 2),
        lambda env: VecMonitor(env, info_keywords=("illegal_action", "goals_for", "opponent")),
    ],
)
def test_sb3_s_batch_under_each_wrapper(wrap):
    assert_same(*(list(sb3_program(wrap(env))) for env in sb3_pair("limited", reward="shaped")))


def test_sb3_s_attributes_options_and_pictures():
    def program(env):
        env.reset()
        env.set_attr("np_random", np.random.default_rng(3))
        env.set_attr("label", "all")
        env.set_attr("label", "one", indices=1)
        env.env_method("set_wrapper_attr", "opponent", "easy")
        env.set_options([{}, {"game": Games.new(SHORT, 1, seed=0)[0]}, {}])
        yield env.reset(), env.get_attr("label"), env.env_method("get_wrapper_attr", "opponent", indices=[0])
        yield env.has_attr("action_masks"), env.has_attr("nothing"), env.get_attr("spec")[0].id
        yield [method() for method in env.get_attr("action_masks")]
        yield env.render(), env.env_method("render", indices=[2])

    assert_same(*(list(program(env)) for env in sb3_pair("plain", render_mode="rgb_array")))


def test_sb3_learns_and_evaluates_alike_and_reports_unscaled_rewards():
    def program(env, judged_on):
        env, judged_on = VecNormalize(env), VecNormalize(judged_on, training=False)
        judge = MaskableEvalCallback(judged_on, eval_freq=20, n_eval_episodes=3, verbose=0)
        arguments = {"n_steps": 16, "batch_size": 48, "n_epochs": 1, "policy_kwargs": {"net_arch": []}}
        model = MaskablePPO("MlpPolicy", env, seed=0, **arguments)
        model.learn(1000, callback=[judge, StopTrainingOnMaxEpisodes(2)])
        returns, lengths = evaluate_policy(model, env, 3, return_episode_rewards=True)
        assert all(each == round(each) for each in returns)
        return returns, lengths, judge.last_mean_reward, list(model.ep_info_buffer), model.policy.parameters_to_vector()

    assert_same(*map(program, sb3_pair("plain"), sb3_pair("plain")))


def test_a_wide_masked_distribution_passes_torch_s_simplex_check():
    """Before 2.9.2, sb3-contrib checked the probabilities that it had cached, whose sum can be out by a rounding."""
    masks = Games.new("extended", 4, seed=0).action_masks()
    distribution = MaskableCategorical(logits=torch.zeros(masks.shape), validate_args=True)
    distribution.probs = distribution.probs * (1 + 1e-5)
    distribution.apply_masking(masks)
    assert np.array_equal(distribution.probs.numpy() > 0, masks)


def test_replays_are_recorded_from_either_kind_of_batch(tmp_path):
    batches = [*gymnasium_pair("mixed"), *sb3_pair("mixed")]
    saved = []
    for index, (env, program) in enumerate(zip(batches, [gymnasium_program] * 2 + [sb3_program] * 2, strict=True)):
        list(program(record_replays(env, tmp_path / str(index), envs=2)))
        saved.append(sorted(json.dumps(json.loads(path.read_text())) for path in (tmp_path / str(index)).iterdir()))
    assert saved[0] == saved[1] != []
    assert saved[2] == saved[3] != []
