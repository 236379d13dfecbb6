"""Parts that make sb3-contrib's own MaskablePPO quick on a wide action space: a policy's base, and a buffer."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.utils import obs_as_tensor
from torch import Tensor

from soccero_agents.policies.policy import LegalDistribution
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error

PROBED = 32  # decisions of each rollout, on which the values are shown not to read the mask
READS_MASK = (
    "the network's values depend on the action mask, which MaskablePPO leaves out when it asks for a rollout's last "
    "values; compute them from the observation alone, or train it in the league, which always gives the mask"
)


class LegalPolicy(MaskableActorCriticPolicy):
    """What MaskablePPO asks of a policy, from a `LegalDistribution` and values."""

    _is_probed = False  # since its weights last changed

    def _distribution_and_values(self, obs: Any, action_masks: Any) -> tuple[LegalDistribution, Tensor]:
        raise NotImplementedError

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        if action_masks is not None and not self._is_probed and not self.training:
            self._probe(obs[:PROBED], action_masks[:PROBED])
        actions = distribution.sample(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        self._is_probed = False
        return values, distribution.log_prob(actions), distribution.entropy()

    def _probe(self, obs: Any, masks: Any) -> None:
        wanted = self._distribution_and_values(obs, masks)[1]
        try:
            found = self.predict_values(obs)
        except Exception as error:  # the user's code, which has just worked with masks
            raise InputError(f"{READS_MASK} ({describe_error(error)})") from error
        if wanted.isfinite().all() and not torch.allclose(found, wanted, rtol=1e-4, atol=1e-5):
            raise InputError(READS_MASK)
        self._is_probed = True

    def predict_values(self, obs: Any) -> Tensor:
        """MaskablePPO gives no masks here. One action is taken for legal, which is next to no work."""
        masks = np.zeros((len(obs), int(self.action_space.n)), np.bool_)  # type: ignore[attr-defined]
        masks[:, -1] = True
        return self._distribution_and_values(obs, masks)[1]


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
