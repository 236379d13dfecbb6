"""The networks, for learning. Their twins for playing are in `networks.designs`, with the same tensor names."""

import functools
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import get_device
from torch import Tensor, nn

from soccero_agents.networks.context import CONTEXT_FEATURES
from soccero_agents.networks.options import describe
from soccero_agents.networks.squares import ACTION_FEATURES
from soccero_agents.training.config import Config
from soccero_agents.training.planning import PlannerPolicy, observe_shortlists
from soccero_agents.training.self_play import SelfPlayEnv

ABSENT = -1e9  # the logit of a place in the table that no option fills
ROWS = 256  # the list is padded to a multiple of this, because torch makes new code for each shape


def precision_for(config: Config) -> torch.dtype:
    """Half-width numbers where the processor multiplies them natively, which is several times faster."""
    on_cpu = get_device(config.device).type == "cpu"
    native = on_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if native and config.precision == "auto" else torch.float32


def observe_options(env: SelfPlayEnv, precision: torch.dtype) -> dict[str, Any]:
    """The options of all matches in one list, with the cell of each in a table of matches by options."""
    options = describe(env.config.rules, env.fresh_copies(np.arange(env.num_envs)), env.config.sample)
    counts = np.diff(options.starts)
    owners, columns = np.repeat(np.arange(env.num_envs), counts), int(counts.max())
    cells = np.arange(len(owners)) + (np.arange(env.num_envs) * columns - options.starts[:-1])[owners]
    actions, offsets = np.full((env.num_envs, columns), -1), np.full((env.num_envs, columns), ABSENT, np.float32)
    actions.ravel()[cells], offsets.ravel()[cells] = options.actions, options.offsets
    features = torch.empty(-(-len(owners) // ROWS) * ROWS, ACTION_FEATURES, dtype=precision)
    features[: len(owners)], features[len(owners) :] = torch.from_numpy(options.features), 0
    return {
        "context": torch.from_numpy(options.context).to(precision),
        "features": features,
        "owners": np.pad(owners, (0, len(features) - len(owners))),
        "cells": cells,
        "actions": actions,
        "offsets": offsets,
    }


def _dense(layer: nn.Linear, inputs: Tensor) -> Tensor:
    return nn.functional.linear(inputs, layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype))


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

    def _hidden(self, batch: Any) -> Tensor:
        return _dense(self.context, batch["context"]).relu_()

    def _values(self, hidden: Tensor) -> Tensor:
        return self.value(_dense(self.critic, hidden).relu_().float())

    def _score(self, batch: Any) -> tuple[Tensor, Tensor]:
        """The values, and the log-probabilities as a table of matches by options."""
        hidden, owners, cells = self._hidden(batch), batch["owners"], batch["cells"]
        units = _dense(self.option, batch["features"]).add_(_dense(self.shift, hidden).index_select(0, owners)).relu_()
        scores = (units * _dense(self.weigh, hidden).index_select(0, owners)).sum(dim=1)[: len(cells)].float()
        logits = batch["offsets"].flatten().index_add(0, cells, scores).view_as(batch["offsets"])
        return self._values(hidden), logits.log_softmax(dim=1)

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        noise = 0 if deterministic else -torch.rand_like(log_probs).clamp_(min=1e-20).log_().neg_().log_()
        chosen = (log_probs + noise).argmax(dim=1, keepdim=True)
        return obs["actions"].gather(1, chosen)[:, 0], values, log_probs.gather(1, chosen)[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, log_probs = self._score(obs)
        chosen = log_probs.where(obs["actions"] == actions[:, None], 0).sum(dim=1)
        return values, chosen, -(log_probs.softmax(dim=1) * (log_probs - obs["offsets"])).sum(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return self._values(self._hidden(obs))


def policy_for(config: Config) -> tuple[Any, dict[str, Any], Any]:
    """MaskablePPO's `policy` and `policy_kwargs`, and what makes its observations."""
    optimiser = {"optimizer_kwargs": {"eps": 1e-6, "betas": (0.9, 0.99), "fused": True}}
    if config.policy == "mlp":
        return (
            "MlpPolicy",
            {"net_arch": [config.width, config.units], **optimiser},
            lambda env: env.seats.observations(),
        )
    if config.policy == "planner":
        return PlannerPolicy, {"config": config, **optimiser}, observe_shortlists
    return (
        ScorerPolicy,
        {"width": config.width, "units": config.units, **optimiser},
        functools.partial(observe_options, precision=precision_for(config)),
    )
