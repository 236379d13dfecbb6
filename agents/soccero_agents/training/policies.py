"""The two networks, for learning. Their twins for playing are in `networks.designs`, with the same tensor names."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from soccero_agents.networks.context import CONTEXT_FEATURES
from soccero_agents.networks.options import describe
from soccero_agents.networks.squares import ACTION_FEATURES
from soccero_agents.training.config import Config
from soccero_agents.training.self_play import SelfPlayEnv
from soccero_gym.compiling import Array

ABSENT = -1e9  # the logit of a place in the table that no option fills


def observe_options(env: SelfPlayEnv) -> dict[str, Array]:
    """The options of all matches in one list, with the cell of each in a table of matches by options."""
    options = describe(env.config.rules, env.fresh_copies(np.arange(env.num_envs)), env.config.sample)
    counts = np.diff(options.starts)
    owners, columns = np.repeat(np.arange(env.num_envs), counts), int(counts.max())
    cells = np.arange(len(owners)) + (np.arange(env.num_envs) * columns - options.starts[:-1])[owners]
    actions, offsets = np.full((env.num_envs, columns), -1), np.full((env.num_envs, columns), ABSENT, np.float32)
    actions.ravel()[cells], offsets.ravel()[cells] = options.actions, options.offsets
    return {
        "context": options.context,
        "features": options.features,
        "owners": owners,
        "cells": cells,
        "actions": actions,
        "offsets": offsets,
    }


class ScorerPolicy(MaskableActorCriticPolicy):
    """Scores only the options that it is shown, which are all legal, so it needs no mask."""

    def __init__(self, *arguments: Any, width: int, units: int, **keywords: Any) -> None:
        self._width, self._units = width, units
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Schedule) -> None:
        width, units = self._width, self._units
        self.context, self.option = nn.Linear(CONTEXT_FEATURES, width), nn.Linear(ACTION_FEATURES, units)
        self.shift, self.weigh = nn.Linear(width, units), nn.Linear(width, units)
        self.critic, self.value = nn.Linear(width, units), nn.Linear(units, 1)
        gains = {
            self.context: 1.4,
            self.option: 1.4,
            self.shift: 0.5,
            self.weigh: 0.02,
            self.critic: 1.4,
            self.value: 0.1,
        }
        for layer, gain in gains.items():
            self.init_weights(layer, gain)
        self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)

    def _values(self, hidden: Tensor) -> Tensor:
        return self.value(self.critic(hidden).relu_())  # type: ignore[no-any-return]

    def _score(self, batch: Any) -> tuple[Tensor, Tensor]:
        """The values, and the log-probabilities as a table of matches by options."""
        hidden, owners = self.context(batch["context"]).relu_(), batch["owners"]
        shift = (self.shift(hidden) + self.option.bias).index_select(0, owners)
        units = shift.addmm_(batch["features"], self.option.weight.T).relu_()
        scores = (units * self.weigh(hidden).index_select(0, owners)).sum(dim=1)
        logits = batch["offsets"].flatten().index_add(0, batch["cells"], scores).view_as(batch["offsets"])
        return self._values(hidden), logits.log_softmax(dim=1)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        noise = 0 if deterministic else -torch.rand_like(log_probs).clamp_(min=1e-20).log_().neg_().log_()
        chosen = (log_probs + noise).argmax(dim=1, keepdim=True)
        return obs["actions"].gather(1, chosen)[:, 0], values, log_probs.gather(1, chosen)[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        chosen = log_probs.where(obs["actions"] == actions[:, None], 0).sum(dim=1)
        return values, chosen, -(log_probs.exp() * (log_probs - obs["offsets"])).sum(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return self._values(self.context(obs["context"]).relu_())


def policy_for(config: Config) -> tuple[Any, dict[str, Any], Any]:
    """MaskablePPO's `policy` and `policy_kwargs`, and what makes its observations."""
    optimiser = {"optimizer_kwargs": {"eps": 1e-6, "betas": (0.9, 0.99), "fused": True}}
    if config.policy == "mlp":
        return (
            "MlpPolicy",
            {"net_arch": [config.width, config.units], **optimiser},
            lambda env: env.seats.observations(),
        )
    return ScorerPolicy, {"width": config.width, "units": config.units, **optimiser}, observe_options
