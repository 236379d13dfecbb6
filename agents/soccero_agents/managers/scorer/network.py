"""The scorer as a design. Its twin for learning is in `policies.scorer`, with the same tensor names."""

from typing import Annotated, Any, Literal

import numpy as np

from soccero_agents.managers.common.design import Network, Scores, SearchWidth, Settings, Units, Weights
from soccero_agents.managers.common.layers import Layers, relu
from soccero_agents.managers.scorer.context import CONTEXT_FEATURES
from soccero_agents.managers.scorer.options import describe
from soccero_agents.managers.scorer.squares import ACTION_FEATURES
from soccero_gym import Rules
from soccero_gym.compiling import Array
from soccero_gym.files.models import AnyCase


class ScorerSettings(Settings):
    width: Units = 64
    units: Units = 64
    sample: SearchWidth = 3
    precision: Annotated[Literal["auto", "float32"], AnyCase] = "auto"

    @property
    def snapshot_width(self) -> int:
        return 2 * self.sample

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        return {"width": len(weights["context.bias"]), "units": len(weights["option.bias"])}


class ScorerNetwork(Network):
    """One hidden layer, shared by all actions. The whole position sets its biases and its output weights."""

    playout_width = 24

    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        self.layers = Layers(weights)
        width = self.layers.add("context", CONTEXT_FEATURES)
        units = self.layers.add("option", ACTION_FEATURES)
        self.layers.add("shift", width, units)
        self.layers.add("weigh", width, units)
        self.layers.add("value", self.layers.add("critic", width), 1)

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        options = describe(self.rules, states, width)
        counts = np.diff(options.starts)
        layers = self.layers
        hidden = relu(layers("context", options.context))
        units = relu(layers("option", options.features, layers("shift", hidden).repeat(counts, axis=0)))
        logits = np.einsum("ij,ij->i", units, layers("weigh", hidden).repeat(counts, axis=0)) + options.offsets
        values = layers("value", relu(layers("critic", hidden)))[:, 0] if with_values else np.empty(0)
        return Scores(logits, options.actions[:, None], options.starts, values)
