"""A rollout buffer for two seats."""

from typing import Any

import numpy as np
import torch

from soccero_agents.policies.common.self_play import SelfPlayEnv
from soccero_agents.policies.common.steps import StepBuffer, advantages_of
from soccero_gym.compiling import Array


class TwoSeatBuffer(StepBuffer):
    """Its advantages change sign where the mover does."""

    def __init__(self, *arguments: Any, env: SelfPlayEnv, **keywords: Any) -> None:
        self._env = env
        super().__init__(*arguments, **keywords)

    def reset(self) -> None:
        super().reset()
        self._signed_discounts = np.zeros_like(self.rewards)

    def add(self, *arguments: Any, **keywords: Any) -> None:
        self._signed_discounts[self.pos] = self._env.signed_discounts
        super().add(*arguments, **keywords)

    def _order(self) -> Array:
        return self._env.rng.permutation(self.buffer_size)

    def _lambdas(self) -> float | Array:
        return self.gae_lambda

    def compute_returns_and_advantage(self, last_values: torch.Tensor, dones: Array) -> None:
        last = last_values.cpu().numpy().ravel()
        self.advantages = advantages_of(self.rewards, self.values, self._signed_discounts, last, self._lambdas())
        self.returns = self.advantages + self.values
