"""What seeded environments return, to the bit. The values are those of the first release: never change one."""

import hashlib

import gymnasium
import numpy as np
import pytest

from soccero_gym import Rules
from soccero_gym.envs.two_seats import TwoSeats

ID, SHORT = "Soccero/Extended-v0", Rules.extended(turns_per_half=6, shootout=True)
KEYS = ("action_mask", "illegal_action", "score", "outcome")
STEPS = 200


class Dicey:
    """Draws from the generator that it is given."""

    def act(self, observations, masks, rng):
        return (rng.random(masks.shape) * masks).argmax(axis=1)


def choose(masks, rng):
    """At random, and now and then an illegal action."""
    legal = (rng.random(masks.shape) * masks).argmax(axis=-1)
    return np.where(rng.random(legal.shape) < 0.03, 7, legal)


def single(rng, env_id=ID, **arguments):
    env = gymnasium.make(env_id, **arguments)
    observation, info = env.reset(seed=1)
    for _ in range(STEPS):
        yield from (observation, *(info[key] for key in KEYS))
        observation, reward, over, _, info = env.step(choose(info["action_mask"], rng))
        yield from (reward, over, info["outcome"])
        if over:
            observation, info = env.reset()


def vector(rng, env_id=ID, **arguments):
    envs = gymnasium.make_vec(env_id, 5, **arguments)
    observations, info = envs.reset(seed=2)
    for _ in range(STEPS):
        yield from (observations, *(info[key] for key in KEYS))
        observations, rewards, over, _, info = envs.step(choose(info["action_mask"], rng))
        yield from (rewards, over, *(last for last in info.get("final_obs", ()) if last is not None))


def two_seats(rng, **arguments):
    seats = TwoSeats(SHORT, 5, seed=3, illegal_action="foul", **arguments)
    for _ in range(STEPS):
        yield seats.observations()
        yield from seats.step(choose(seats.action_masks(), rng))


CASES = [
    (single, {"rules": SHORT, "reward": "shaped"}, "783c7b28d375"),
    (single, {"rules": SHORT, "opponent": Dicey(), "reward": "outcome"}, "95bedf4f5a9e"),
    (single, {"env_id": "Soccero/AcademyCorner-v0", "opponent": "random"}, "c4420d3dbe8b"),
    (vector, {"rules": SHORT, "observation": "grid"}, "f9fc2ca5c47e"),
    (
        vector,
        {"rules": SHORT, "opponent": "medium-v0", "autoreset_mode": "same_step", "reward": "shaped"},
        "efde649a7c68",
    ),
    (vector, {"env_id": "Soccero/AcademyThreeAgainstOne-v0"}, "8e054ce3a87f"),
    (two_seats, {"reward": "shaped"}, "0a4634c027f7"),
    (two_seats, {"reward": "outcome", "skip_forced": True}, "c39f06d3f0cc"),
]


def checksum(play, arguments):
    digest = hashlib.sha256()
    for value in map(np.asarray, play(np.random.default_rng(0), **arguments)):
        digest.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
    return digest.hexdigest()[:12]


@pytest.mark.filterwarnings("ignore:An illegal action")
@pytest.mark.parametrize(("play", "arguments", "expected"), CASES)
def test_a_seed_plays_as_it_always_has(play, arguments, expected):
    assert checksum(play, arguments) == expected
