"""A planner's rollouts: the returns of its decisions are the value network's targets too."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from torch import Tensor

from soccero_agents.policies.common.rollouts import TwoSeatBuffer
from soccero_agents.policies.planner.env import PlannerEnv
from soccero_gym.compiling import Array


class PlannerBuffer(TwoSeatBuffer):
    """A minibatch has a return for each decision, and then one for each value target. So have the policy's values."""

    _env: PlannerEnv

    def add(self, *arguments: Any, **keywords: Any) -> None:
        super().add(arguments[0] | self._env.targets._asdict(), *arguments[1:], **keywords)

    def _lambdas(self) -> Array:
        """Bootstraps only after a value target. Within a turn, the planner sees too little of what is left of it."""
        lambdas = np.ones_like(self.rewards)
        for step, (observations, _, _) in enumerate(self._steps):
            lambdas[step, observations["matches"]] = self.gae_lambda
        return lambdas

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        if not self._env.setup.one_opponent:
            super().compute_returns_and_advantage(last_values, dones)
        else:
            self.returns = self._one_sided_returns(last_values.cpu().numpy().ravel())
            self.advantages = self.returns - self.values

    def _one_sided_returns(self, following: Array) -> Array:
        """Against one opponent, the value network never trains on a position that he leaves, so none is bootstrapped.

        It takes both sides to be equally strong, so the learner's average gain a turn is taken out.
        """
        turns = np.where(self._signed_discounts == 0, 0, 1 - self._signed_discounts)
        rewards = self.rewards - turns * self.rewards.sum() / max(turns.sum(), 1)
        returns = np.empty_like(self.rewards)
        for step in reversed(range(self.buffer_size)):
            returns[step] = rewards[step] + self._signed_discounts[step] * following
            following = returns[step]
            targets = self._steps[step][0]
            valued = targets["matches"]
            trust = 1 if step == self.buffer_size - 1 else 1 - self.gae_lambda
            following[valued] += trust * (targets["expected"] - following[valued])
        return returns

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        batch: Any
        for batch in super().get(batch_size):
            yield batch._replace(returns=torch.cat([batch.returns, batch.returns[batch.observations["matches"]]]))
