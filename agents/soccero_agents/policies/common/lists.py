"""What the policies that choose from a list of options have in common."""

from typing import Any

from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from soccero_agents.policies.common.legal import gumbel_like
from soccero_agents.policies.common.self_play import Setup


class ListPolicy(MaskableActorCriticPolicy):
    """The observation's "actions" are a table of matches by options. They are all legal, so it needs no mask."""

    def __init__(self, *arguments: Any, setup: Setup, **keywords: Any) -> None:
        self._setup = setup
        super().__init__(*arguments, **keywords)

    def _score(self, obs: Any) -> tuple[Tensor, Tensor]:
        """The values, and the table's log-probabilities."""
        raise NotImplementedError

    def _entropy(self, obs: Any, log_probs: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        noise = 0 if deterministic else gumbel_like(log_probs)
        chosen = (log_probs + noise).argmax(dim=1, keepdim=True)
        return obs["actions"].gather(1, chosen)[:, 0], values, log_probs.gather(1, chosen)[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        return values, log_probs.where(obs["actions"] == actions[:, None], 0).sum(dim=1), self._entropy(obs, log_probs)
