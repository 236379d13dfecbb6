"""Wrappers for the Gymnasium environments, the academy's included."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from soccero_gym.compiling import Array
from soccero_gym.errors import InputError

__all__ = ["MaskInObservation", "SkipForced", "VectorMaskInObservation"]

Info = dict[str, Any]


def with_mask(space: spaces.Space[Any], actions: int) -> spaces.Dict:
    """The space of `{"observation", "action_mask"}`."""
    return spaces.Dict({"observation": space, "action_mask": spaces.Box(0, 1, (actions,), np.int8)})


def _paired(observation: Any, info: Info) -> dict[str, Array]:
    return {"observation": observation, "action_mask": info["action_mask"].copy()}


def _require_single(env: Any, advice: str) -> None:
    if not isinstance(env, gymnasium.Env):
        raise InputError(f"this wrapper takes one Gymnasium environment, not a {type(env).__name__}; {advice}")


class SkipForced(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """After each step, plays the decisions that have one legal action, and adds up their rewards.

    `info["skipped"]` counts them. A reset skips nothing, since it must not end the episode.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        _require_single(env, "TwoSeats and the PettingZoo environment take skip_forced=True")
        RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, {**info, "skipped": 0}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        total, illegal, skipped = float(reward), info["illegal_action"], 0
        while not (terminated or truncated) and np.count_nonzero(info["action_mask"]) == 1:
            observation, reward, terminated, truncated, info = self.env.step(int(info["action_mask"].argmax()))
            total, skipped = total + float(reward), skipped + 1
        return observation, total, terminated, truncated, {**info, "illegal_action": illegal, "skipped": skipped}


class MaskInObservation(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Observations become `{"observation", "action_mask"}`, for trainers that do not read `info`."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        _require_single(env, "for a vector environment, use VectorMaskInObservation")
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.observation_space = with_mask(env.observation_space, spaces.flatdim(env.action_space))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[dict[str, Array], Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _paired(observation, info), info

    def step(self, action: Any) -> tuple[dict[str, Array], SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _paired(observation, info), reward, terminated, truncated, info


class VectorMaskInObservation(VectorWrapper):
    """`MaskInObservation` for a vector environment, in any autoreset mode."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(env, VectorEnv):
            raise InputError(f"{type(env).__name__} is not a Gymnasium vector environment; use MaskInObservation")
        super().__init__(env)
        single = with_mask(env.single_observation_space, spaces.flatdim(env.single_action_space))
        masks = batch_space(single["action_mask"], env.num_envs)
        self.single_observation_space = single
        self.observation_space = spaces.Dict({"observation": env.observation_space, "action_mask": masks})

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        paired = _paired(observations, info)
        if not (present := info["_action_mask"]).all():  # Gymnasium's batches tell only of the matches that were reset
            batch: Any = self.env.unwrapped
            paired["action_mask"][~present] = np.array(batch.call("action_masks"))[~present]
        return paired, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for row in np.flatnonzero(info.get("_final_obs", ())):
            last_mask = info["final_info"]["action_mask"][row]
            info["final_obs"][row] = _paired(info["final_obs"][row], {"action_mask": last_mask})
        return _paired(observations, info), rewards, terminated, truncated, info
