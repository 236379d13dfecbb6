"""Stable-Baselines3's `MlpPolicy` on the "vector" observation, as a design."""

from typing import Any, ClassVar

import numpy as np

from soccero_agents.core.plans import Scores, legal_scores
from soccero_agents.managers.networks import Layers, Network, Settings, Units, Weights
from soccero_gym import Rules
from soccero_gym.compiling import Array
from soccero_gym.observations.kinds import observation_shape, observe
from soccero_gym.states import action_masks

POLICY_LAYERS, VALUE_LAYERS = "mlp_extractor.policy_net", "mlp_extractor.value_net"


class MlpSettings(Settings):
    shared_defaults: ClassVar[dict[str, Any]] = {
        "matches": 512,
        "learning_rate": 0.002,
        "entropy": 0.003,
        "decay_steps": 5_000_000,
        "discount": 0.96,
        "gae_lambda": 0.93,
        "averaging": 0.996,
        "shaping": 2.0,
        "winning": 0.0,
        "fade_steps": 1_000_000_000,
        "league": 0.0,
        "snapshot_steps": 3_000_000,
    }

    width: Units = 128
    units: Units = 128

    @classmethod
    def to_continue(cls, weights: Weights) -> dict[str, Any]:
        names = {"width": f"{POLICY_LAYERS}.0.bias", "units": f"{POLICY_LAYERS}.2.bias"}
        return {setting: len(weights[name]) for setting, name in names.items() if name in weights}


class MlpNetwork(Network):
    def __init__(self, weights: Weights, rules: Rules) -> None:
        super().__init__(weights, rules)
        self.layers = Layers(weights)
        self._policy = self._stack(POLICY_LAYERS, "action_net", rules.board.actions)
        self._value = self._stack(VALUE_LAYERS, "value_net", 1)

    def _stack(self, body: str, head: str, outputs: int) -> list[str]:
        names: list[str] = []
        width = observation_shape(self.rules.board, "vector")[0]
        while self.layers.has(name := f"{body}.{2 * len(names)}"):
            width = self.layers.add(name, width)
            names.append(name)
        self.layers.add(head, width, outputs)
        return [*names, head]

    def _through(self, names: list[str], values: Array) -> Array:
        for name in names[:-1]:
            values = np.tanh(self.layers(name, values))
        return self.layers(names[-1], values)

    def score(self, states: Array, width: int, with_values: bool) -> Scores:
        observations = observe(self.rules, states)
        values = self._through(self._value, observations)[:, 0] if with_values else np.empty(0)
        return legal_scores(self._through(self._policy, observations), action_masks(self.rules, states), values)
