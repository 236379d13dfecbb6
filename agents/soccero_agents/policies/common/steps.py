"""A rollout buffer for large observations, and advantages under a discount that differs by step."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.utils import obs_as_tensor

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


class StepBuffer(MaskableRolloutBuffer):
    """Keeps each step's observations as they came, where the stock buffer copies them four times.

    It shuffles whole steps, so a minibatch as large as the batch of matches is one step of every match.
    """

    def reset(self) -> None:
        self._steps: list[tuple[Any, Array, Array | None]] = []
        shape = (self.buffer_size, self.n_envs)
        self.rewards, self.episode_starts, self.values, self.log_probs, self.advantages = np.zeros((5, *shape), "f4")
        self.pos = 0
        self.full = False

    def add(self, *arguments: Any, action_masks: Array | None = None, **keywords: Any) -> None:
        observations, actions, rewards, episode_starts, values, log_probs = arguments
        self._steps.append((observations, actions, action_masks))
        self.rewards[self.pos] = rewards
        self.episode_starts[self.pos] = episode_starts
        self.values[self.pos] = values.cpu().numpy().ravel()
        self.log_probs[self.pos] = log_probs.cpu().numpy()
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def _order(self) -> Array:
        return np.random.permutation(self.buffer_size)  # the generator that Stable-Baselines3 seeds

    def _columns(self, step: int) -> tuple[Any, ...]:
        observations, actions, masks = self._steps[step]
        numbers = (self.values, self.log_probs, self.advantages, self.returns)
        return observations, actions, *(each[step] for each in numbers), masks

    def _minibatches(self, size: int) -> Iterator[Sequence[Any]]:
        steps = [self._columns(step) for step in self._order()]
        if size == self.n_envs:
            yield from steps
            return
        columns = [None if parts[0] is None else np.concatenate(parts) for parts in zip(*steps, strict=True)]
        for first in range(0, self.buffer_size * self.n_envs, size):
            yield [None if column is None else column[first : first + size] for column in columns]

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        for observations, *numbers, masks in self._minibatches(batch_size or self.buffer_size * self.n_envs):
            tensors = [torch.as_tensor(each, device=self.device) for each in numbers]
            yield MaskableRolloutBufferSamples._make((obs_as_tensor(observations, self.device), *tensors, masks))
