import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from soccero_gym import InputError
from soccero_gym.wrappers import MaskInObservation, SkipForced, VectorMaskInObservation

ID, SMALL = "Soccero/Basic-v0", {"rules": "five_a_side", "reward": "shaped"}


def play(env, seed):
    """The same choices whether or not forced decisions are asked for."""
    rng, (_, info), over, total, choices, skipped = np.random.default_rng(seed), env.reset(seed=seed), False, 0, [], 0
    while not over:
        legal = np.flatnonzero(info["action_mask"])
        choices.append(len(legal))
        _, reward, over, _, info = env.step(rng.choice(legal) if len(legal) > 1 else legal[0])
        total, skipped = total + reward, skipped + info.get("skipped", 0)
    return env.unwrapped.game.position(), total, choices, skipped


@pytest.mark.parametrize("seed", range(3))
def test_skipping_plays_the_same_match_for_the_same_reward(seed):
    position, total, choices, _ = play(gymnasium.make(ID, reward="shaped"), seed)
    expected = (position, pytest.approx(total), [count for count in choices if count > 1], choices.count(1))
    assert play(SkipForced(gymnasium.make(ID, reward="shaped")), seed) == expected
    assert 1 in choices


@pytest.mark.filterwarnings("ignore:.*(illegal action|different from the unwrapped)")
def test_the_wrapped_environment_passes_check_env_and_is_remade_from_its_spec():
    env = MaskInObservation(SkipForced(gymnasium.make(ID, **SMALL)))
    check_env(env, skip_render_check=True)
    assert gymnasium.make(env.spec).observation_space == env.observation_space


def test_the_observation_holds_a_copy_of_the_mask():
    env = MaskInObservation(gymnasium.make(ID))
    observation, info = env.reset(seed=0)
    for _ in range(20):
        assert observation in env.observation_space
        assert np.array_equal(observation["action_mask"], env.unwrapped.action_masks())
        assert not np.shares_memory(observation["action_mask"], info["action_mask"])
        observation, _, _, _, info = env.step(observation["action_mask"].argmax())


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_vector_observations_hold_their_masks_through_resets(mode):
    envs = VectorMaskInObservation(gymnasium.make_vec(ID, 3, autoreset_mode=mode, **SMALL))
    (observations, _), ended = envs.reset(seed=0), 0
    while ended < 4:
        observations, _, terminated, _, info = envs.step(observations["action_mask"].argmax(axis=1))
        assert observations in envs.observation_space
        assert np.array_equal(observations["action_mask"], envs.unwrapped.action_masks())
        for last in info.get("final_obs", np.empty(3))[terminated & (mode == "same_step")]:
            assert last in envs.single_observation_space and not last["action_mask"].any()
        ended += terminated.sum()


def test_the_wrong_kind_of_environment_is_told_what_to_use():
    with pytest.raises(InputError, match="use VectorMaskInObservation"):
        MaskInObservation(gymnasium.make_vec(ID, 2))
    with pytest.raises(InputError, match="skip_forced=True"):
        SkipForced(gymnasium.make_vec(ID, 2))
    with pytest.raises(InputError, match="use MaskInObservation"):
        VectorMaskInObservation(gymnasium.make(ID))
