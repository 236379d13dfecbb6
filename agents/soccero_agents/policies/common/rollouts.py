"""A rollout buffer for two seats."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.utils import obs_as_tensor

from soccero_agents.policies.common.self_play import SelfPlayEnv
from soccero_gym.compiling import Array


def advantages_of(
    rewards: Array, values: Array, signed_discounts: Array, last_values: Array, gae_lambda: float | Array
) -> Array:
    """Generalised advantage estimates, by step and match. A discount is negative where the mover changes."""
    advantages = np.empty_like(rewards)
    following = np.zeros_like(last_values)
    next_values = last_values
    lambdas = np.broadcast_to(np.asarray(gae_lambda, rewards.dtype), rewards.shape)
    for step in reversed(range(len(rewards))):
        following = rewards[step] - values[step] + signed_discounts[step] * (next_values + lambdas[step] * following)
        advantages[step] = following
        next_values = values[step]
    return advantages


class TwoSeatBuffer(MaskableRolloutBuffer):
    """Keeps each step's observations as they came, features and all. A minibatch is one step of every match."""

    def __init__(self, *arguments: Any, env: SelfPlayEnv, **keywords: Any) -> None:
        self._env = env
        super().__init__(*arguments, **keywords)

    def reset(self) -> None:
        self._steps: list[tuple[Any, Array, Array | None]] = []
        self.rewards, self.values, self.log_probs, self._signed_discounts = np.zeros(
            (4, self.buffer_size, self.n_envs), np.float32
        )
        self.pos = 0
        self.full = False

    def add(self, *arguments: Any, action_masks: Array | None = None, **keywords: Any) -> None:
        observations, actions, rewards, _, values, log_probs = arguments
        self._steps.append((observations, actions, action_masks))
        self.rewards[self.pos] = rewards
        self._signed_discounts[self.pos] = self._env.signed_discounts
        self.values[self.pos] = values.cpu().numpy().ravel()
        self.log_probs[self.pos] = log_probs.cpu().numpy()
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def _lambdas(self) -> float | Array:
        return self.gae_lambda

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: Array) -> None:
        last = last_values.cpu().numpy().ravel()
        self.advantages = advantages_of(self.rewards, self.values, self._signed_discounts, last, self._lambdas())
        self.returns = self.advantages + self.values

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        for step in self._env.rng.permutation(self.buffer_size):
            observations, actions, masks = self._steps[step]
            numbers = (actions, self.values[step], self.log_probs[step], self.advantages[step], self.returns[step])
            tensors: Any = (
                obs_as_tensor(observations, self.device),
                *(self.to_torch(each, copy=False) for each in numbers),
            )
            yield MaskableRolloutBufferSamples._make((*tensors, masks))
