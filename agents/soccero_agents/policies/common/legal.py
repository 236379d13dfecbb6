"""A softmax over the legal actions alone. Most decisions have about 15 of the 521, so it is far cheaper than a mask."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor


class LegalDistribution:
    """From logits and masks by match and action. Every match has a legal action, and other logits are never read."""

    def __init__(self, logits: Tensor, masks: Any) -> None:
        self._matches = len(logits)
        self._rows, self._actions = torch.as_tensor(masks, device=logits.device).nonzero(as_tuple=True)
        legal = logits.flatten().index_select(0, self._rows * logits.shape[1] + self._actions)
        shifted = legal - self._greatest(legal.detach()).index_select(0, self._rows)
        self._log_probs = shifted - self._sum(shifted.exp()).log().index_select(0, self._rows)

    def _sum(self, entries: Tensor) -> Tensor:
        return entries.new_zeros(self._matches).index_add(0, self._rows, entries)

    def _greatest(self, entries: Tensor) -> Tensor:
        return entries.new_zeros(self._matches).scatter_reduce(0, self._rows, entries, "amax", include_self=False)

    def sample(self, deterministic: bool = False) -> Tensor:
        keys = self._log_probs.detach() + (0 if deterministic else gumbel_like(self._log_probs))
        wins = keys == self._greatest(keys).index_select(0, self._rows)
        return self._greatest(self._actions * wins)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._sum(self._log_probs * (self._actions == actions.index_select(0, self._rows)))

    def entropy(self) -> Tensor:
        return -self._sum(self._log_probs.exp() * self._log_probs)


class LegalPolicy(MaskableActorCriticPolicy):
    """What MaskablePPO asks of a policy, from a `LegalDistribution` and values."""

    def _distribution_and_values(self, obs: Any, action_masks: Any) -> tuple[LegalDistribution, Tensor]:
        raise NotImplementedError

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        actions = distribution.sample(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()


def gumbel_like(log_probs: Tensor) -> Tensor:
    """Noise with which the greatest sum is a sample of the distribution."""
    return -torch.rand_like(log_probs).clamp_(min=1e-20).log_().neg_().log_()
