"""Training a scorer. Its twin for playing is in `managers.scorer`, with the same tensor names."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.managers.networks import ABSENT
from soccero_agents.managers.scorer import describe
from soccero_agents.managers.scorer.scored_features import ACTION_FEATURES, CONTEXT_FEATURES
from soccero_agents.policies.policy import ListPolicy, Observations, initialise
from soccero_agents.policies.self_play import SelfPlay, Setup

ROWS = 256  # the list is padded to a multiple of this, because torch makes new code for each shape


class ScorerMatches(SelfPlay):
    takes_rule_sets = False

    @cached_property
    def precision(self) -> torch.dtype:
        """Half-width numbers where the processor multiplies them natively, which is several times faster."""
        native = self.setup.device == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
        return torch.bfloat16 if native and self.setup.settings.precision == "auto" else torch.float32

    def observe(self) -> dict[str, Any]:
        """The options of all matches in one list, with the cell of each in a table of matches by options."""
        options = describe(self.setup.rules, self.fresh_copies(self.everyone), self.setup.settings.sample)
        counts = np.diff(options.starts)
        owners = np.repeat(self.everyone, counts)
        columns = int(counts.max())
        cells = np.arange(len(owners)) + (self.everyone * columns - options.starts[:-1])[owners]
        actions = np.full((len(counts), columns), -1)
        offsets = np.full((len(counts), columns), ABSENT, np.float32)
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
    matches = ScorerMatches

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        width, units = setup.settings.width, setup.settings.units
        self.context = nn.Linear(CONTEXT_FEATURES, width)
        self.option = nn.Linear(ACTION_FEATURES, units)
        self.shift = nn.Linear(width, units)
        self.weigh = nn.Linear(width, units)
        self.critic = nn.Linear(width, units)
        self.value = nn.Linear(units, 1)
        initialise({self.context: 1.4, self.option: 1.4, self.shift: 0.5, self.weigh: 0.02})
        initialise({self.critic: 1.4, self.value: 0.1})

    def _hidden(self, observations: Observations) -> Tensor:
        return _dense(self.context, observations["context"]).relu_()

    def _values(self, hidden: Tensor) -> Tensor:
        return self.value(_dense(self.critic, hidden).relu_().float())[:, 0]

    def score(self, observations: Observations) -> tuple[Tensor, Tensor]:
        hidden = self._hidden(observations)
        owners, cells, offsets = observations["owners"], observations["cells"], observations["offsets"]
        units = _dense(self.option, observations["features"])
        units = units.add_(_dense(self.shift, hidden).index_select(0, owners)).relu_()
        scores = (units * _dense(self.weigh, hidden).index_select(0, owners)).sum(dim=1)[: len(cells)].float()
        return offsets.flatten().index_add(0, cells, scores).view_as(offsets).log_softmax(dim=1), self._values(hidden)

    def entropy(self, observations: Observations, log_probs: Tensor) -> Tensor:
        return -(log_probs.softmax(dim=1) * (log_probs - observations["offsets"])).sum(dim=1)

    def values(self, observations: Observations) -> Tensor:
        return self._values(self._hidden(observations))
