"""Training a scorer. Its twin for playing is in `managers.scorer`, with the same tensor names."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import get_device
from torch import Tensor, nn

from soccero_agents.managers.common.design import ABSENT
from soccero_agents.managers.scorer.context import CONTEXT_FEATURES
from soccero_agents.managers.scorer.options import describe
from soccero_agents.managers.scorer.squares import ACTION_FEATURES
from soccero_agents.policies.common.lists import ListPolicy
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.common.self_play import SelfPlayEnv

ROWS = 256  # the list is padded to a multiple of this, because torch makes new code for each shape


class ScorerEnv(SelfPlayEnv):
    @cached_property
    def precision(self) -> torch.dtype:
        """Half-width numbers where the processor multiplies them natively, which is several times faster."""
        on_cpu = get_device(self.setup.device).type == "cpu"
        native = on_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
        return torch.bfloat16 if native and self.setup.settings.precision == "auto" else torch.float32

    def observe(self) -> dict[str, Any]:
        """The options of all matches in one list, with the cell of each in a table of matches by options."""
        options = describe(self.setup.rules, self.fresh_copies(np.arange(self.num_envs)), self.setup.settings.sample)
        counts = np.diff(options.starts)
        owners = np.repeat(np.arange(self.num_envs), counts)
        columns = int(counts.max())
        cells = np.arange(len(owners)) + (np.arange(self.num_envs) * columns - options.starts[:-1])[owners]
        actions = np.full((self.num_envs, columns), -1)
        offsets = np.full((self.num_envs, columns), ABSENT, np.float32)
        actions.ravel()[cells] = options.actions
        offsets.ravel()[cells] = options.offsets
        features = torch.empty(-(-len(owners) // ROWS) * ROWS, ACTION_FEATURES, dtype=self.precision)
        features[: len(owners)] = torch.from_numpy(options.features)
        features[len(owners) :] = 0
        return {
            "context": torch.from_numpy(options.context).to(self.precision),
            "features": features,
            "owners": np.pad(owners, (0, len(features) - len(owners))),
            "cells": cells,
            "actions": actions,
            "offsets": offsets,
        }


def _dense(layer: nn.Linear, inputs: Tensor) -> Tensor:
    return nn.functional.linear(inputs, layer.weight.to(inputs.dtype), layer.bias.to(inputs.dtype))


class ScorerPolicy(ListPolicy):
    def _build(self, lr_schedule: Schedule) -> None:
        width = self._setup.settings.width
        units = self._setup.settings.units
        self.context = nn.Linear(CONTEXT_FEATURES, width)
        self.option = nn.Linear(ACTION_FEATURES, units)
        self.shift = nn.Linear(width, units)
        self.weigh = nn.Linear(width, units)
        self.critic = nn.Linear(width, units)
        self.value = nn.Linear(units, 1)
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
        hidden = self._hidden(batch)
        owners = batch["owners"]
        cells = batch["cells"]
        units = _dense(self.option, batch["features"]).add_(_dense(self.shift, hidden).index_select(0, owners)).relu_()
        scores = (units * _dense(self.weigh, hidden).index_select(0, owners)).sum(dim=1)[: len(cells)].float()
        logits = batch["offsets"].flatten().index_add(0, cells, scores).view_as(batch["offsets"])
        return self._values(hidden), logits.log_softmax(dim=1)

    def _entropy(self, obs: Any, log_probs: Tensor) -> Tensor:
        return -(log_probs.softmax(dim=1) * (log_probs - obs["offsets"])).sum(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return self._values(self._hidden(obs))


class ScorerRecipe(Recipe):
    env = ScorerEnv
    policy = ScorerPolicy
