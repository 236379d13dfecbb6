import gymnasium
import numpy as np
import pytest

from soccero_gym import InputError, Rules
from soccero_gym.replay import Replay, record_replays

ID, SHORT = "Soccero/Extended-v0", Rules.extended(turns_per_half=6)


def lowest_legal(observation, mask):
    return int(mask.argmax())


def finish(env, seed, clumsy=False):
    _, info = env.reset(seed=seed)
    env.action_space.seed(seed)
    over = False
    while not over:
        _, _, over, _, info = env.step(env.action_space.sample(None if clumsy else info["action_mask"]))
    return env.unwrapped.game.position()


def replays(folder):
    return [Replay.load(path) for path in sorted(folder.iterdir())]


@pytest.mark.filterwarnings("ignore:An illegal action")
@pytest.mark.parametrize(("opponent", "name"), [("random", "random-v0"), (lowest_legal, "lowest_legal")])
def test_recorded_matches_are_the_ones_that_would_have_been_played(opponent, name, tmp_path):
    plain, env = (gymnasium.make(ID, rules=SHORT, opponent=opponent, side="away") for _ in range(2))
    record_replays(env, tmp_path)
    ends = [finish(env, seed, clumsy=seed == 2) for seed in range(3)]
    assert ends == [finish(plain, seed, clumsy=seed == 2) for seed in range(3)]
    assert [replay.game().position() for replay in replays(tmp_path)] == ends
    assert {(replay.names, replay.game(0).position()["turn"]) for replay in replays(tmp_path)} == {((name, "agent"), 0)}


def test_earlier_files_are_kept_and_matches_can_be_skipped(tmp_path):
    first = finish(record_replays(gymnasium.make(ID, rules=SHORT), tmp_path), 9)
    env = record_replays(gymnasium.make(ID, rules=SHORT), tmp_path, every=2)
    ends = [finish(env, seed) for seed in range(4)]
    assert [replay.game().position() for replay in replays(tmp_path)] == [first, ends[0], ends[2]]


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_a_vector_environment(mode, tmp_path):
    envs = record_replays(gymnasium.make_vec(ID, num_envs=5, rules=SHORT, autoreset_mode=mode), tmp_path, envs=3)
    (_, info), finished = envs.reset(seed=0), 0
    for _ in range(120):
        _, _, terminated, _, info = envs.step(info["action_mask"].argmax(axis=1))
        finished += int(terminated[:3].sum())
    assert finished > 3
    assert [replay.game().over for replay in replays(tmp_path)] == [True] * finished


def test_a_stable_baselines_environment(tmp_path):
    sb3 = pytest.importorskip("soccero_gym.sb3")
    envs, scores = record_replays(sb3.make_vec_env(ID, n_envs=1, seed=0, rules=SHORT, side="home"), tmp_path), []
    envs.reset()
    while len(scores) < 2:
        _, _, dones, infos = envs.step(np.argmax(envs.action_masks(), axis=1))
        scores += [infos[0]["score"]] if dones[0] else []
    assert [replay.score for replay in replays(tmp_path)] == scores


@pytest.mark.parametrize("skip_forced", [False, True])
def test_the_pettingzoo_environment(skip_forced, tmp_path):
    soccero_v0 = pytest.importorskip("soccero_gym.pettingzoo.soccero_v0")
    env, ends = record_replays(soccero_v0.env(rules=SHORT, skip_forced=skip_forced), tmp_path), []
    for seed in range(6):
        env.reset(seed=seed)
        env.action_space("home").seed(seed)
        for _ in env.agent_iter():
            observation, _, over, _, _ = env.last()
            env.step(None if over else env.action_space("home").sample(observation["action_mask"]))
        ends.append(env.unwrapped.game.position())
    assert [replay.game().position() for replay in replays(tmp_path)] == ends
    assert {replay.game(0).position()["restart"] for replay in replays(tmp_path)} == {"kick_off"}


def test_bad_arguments_are_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        record_replays(gymnasium.make(ID), tmp_path / "file")
    with pytest.raises(InputError, match="every must be"):
        record_replays(gymnasium.make(ID), tmp_path, every=0)
    with pytest.raises(InputError, match="needs a Soccero environment"):
        record_replays(gymnasium.make("CartPole-v1"), tmp_path)
