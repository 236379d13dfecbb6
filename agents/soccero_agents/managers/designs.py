"""The three networks, for playing. Their twins for learning are in `training`, with the same tensor names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.managers.common.layers import dense
from soccero_agents.managers.planner.shortlist import DECISION_FEATURES, OPTION_FEATURES, shortlist
from soccero_agents.managers.planner.weights import build_judge
from soccero_agents.managers.scorer.context import CONTEXT_FEATURES
from soccero_agents.managers.scorer.options import describe
from soccero_agents.managers.scorer.squares import ACTION_FEATURES
from soccero_gym import InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.observations.kinds import observation_shape, observe
from soccero_gym.states import action_masks
from soccero_gym.toolkit import tables_of

Weights = Mapping[str, Array]

PLAYING_EFFORT = 16


class Scores(NamedTuple):
    """The options of decision `i` are the entries from `starts[i]` up to `starts[i + 1]`."""

    logits: Array
    plans: Array  # an option's actions up to the next roll or the end of the turn, padded with -1
    starts: Array
    values: Array

    @property
    def actions(self) -> Array:
        return self.plans[:, 0].astype(np.int64)


class Layers:
    """Dense layers by name, checked against the shapes that a design needs."""

    def __init__(self, weights: Weights) -> None:
        self._given = dict(weights)
        self._layers: dict[str, tuple[Array, Array]] = {}

    def has(self, name: str) -> bool:
        return f"{name}.weight" in self._given

    def add(self, name: str, inputs: int, outputs: int | None = None) -> int:
        """Returns the layer's number of outputs."""
        weight, bias = self._given.get(f"{name}.weight"), self._given.get(f"{name}.bias")
        if weight is None or bias is None:
            raise InputError(f"the layer {name} is missing")
        wanted = (outputs or bias.size, inputs)
        if weight.shape != wanted or bias.shape != wanted[:1] or not bias.size:
            raise InputError(f"the layer {name} has shape {weight.shape}, not {wanted}")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise InputError(f"the layer {name} has weights that are not finite")
        self._layers[name] = np.array(weight.T, np.float32, order="C"), np.array(bias, np.float32)
        return wanted[0]

    def __call__(self, name: str, inputs: Array, plus: Array | None = None) -> Array:
        weight, bias = self._layers[name]
        return dense(inputs, weight, bias if plus is None else plus + bias)


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)


class PlannerNetwork:
    """Picks from the planner's shortlist: its order is the prior, which a small network corrects."""

    sharpness = 3.0  # a factor on the logits: it explores only while it learns
    hasty_sample, trust = 4, 0.0005  # for `search`

    def __init__(self, weights: Weights, rules: Rules) -> None:
        self.rules, self.layers, self._weights = rules, Layers(weights), weights
        self.judges = build_judge(weights, rules.board)
        units = self.layers.add("option", OPTION_FEATURES)
        self.layers.add("shift", DECISION_FEATURES, units)
        self.layers.add("logit", units, 1)
        self.layers.add("value", self.layers.add("critic", DECISION_FEATURES), 1)

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers are sent the weights, which are smaller than the table."""
        return type(self), (self._weights, self.rules)

    def score(self, states: Array, sample: int, with_values: bool) -> Scores:
        found, layers = (
            shortlist(states, tables_of(self.rules).base, self.judges, sample or PLAYING_EFFORT),
            self.layers,
        )
        listed = found.plans[..., 0] >= 0
        counts = listed.sum(axis=1)
        units = _relu(layers("option", found.options[listed], layers("shift", found.decisions).repeat(counts, axis=0)))
        logits = self.sharpness * (found.priors[listed] + layers("logit", units)[:, 0])
        values = np.empty(0)
        if with_values:
            values = found.anchors + layers("value", _relu(layers("critic", found.decisions)))[:, 0]
        return Scores(logits, found.plans[listed], np.concatenate([[0], np.cumsum(counts)]), values)


class ScorerNetwork:
    """Scores each legal action from the features of its square, through units that the position shifts and weighs."""

    sharpness, hasty_sample, trust = 1.0, 24, 0.005

    def __init__(self, weights: Weights, rules: Rules) -> None:
        self.rules, self.layers = rules, Layers(weights)
        width = self.layers.add("context", CONTEXT_FEATURES)
        units = self.layers.add("option", ACTION_FEATURES)
        self.layers.add("shift", width, units)
        self.layers.add("weigh", width, units)
        self.layers.add("value", self.layers.add("critic", width), 1)

    def score(self, states: Array, sample: int, with_values: bool) -> Scores:
        options, layers = describe(self.rules, states, sample), self.layers
        hidden, counts = _relu(layers("context", options.context)), np.diff(options.starts)
        units = _relu(layers("option", options.features, layers("shift", hidden).repeat(counts, axis=0)))
        logits = np.einsum("ij,ij->i", units, layers("weigh", hidden).repeat(counts, axis=0)) + options.offsets
        values = layers("value", _relu(layers("critic", hidden)))[:, 0] if with_values else np.empty(0)
        return Scores(logits, options.actions[:, None], options.starts, values)


class MlpNetwork:
    """Stable-Baselines3's `MlpPolicy`, on the "vector" observation."""

    sharpness, hasty_sample, trust = 1.0, 0, 0.005

    def __init__(self, weights: Weights, rules: Rules) -> None:
        self.rules, self.layers = rules, Layers(weights)
        self._policy = self._stack("mlp_extractor.policy_net", "action_net", rules.board.actions)
        self._value = self._stack("mlp_extractor.value_net", "value_net", 1)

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

    def score(self, states: Array, sample: int, with_values: bool) -> Scores:
        observations, masks = observe(self.rules, states), action_masks(self.rules, states)
        starts = np.concatenate([[0], np.cumsum(masks.sum(axis=1))])
        values = self._through(self._value, observations)[:, 0] if with_values else np.empty(0)
        return Scores(self._through(self._policy, observations)[masks], masks.nonzero()[1][:, None], starts, values)


DESIGNS: dict[str, type[PlannerNetwork | ScorerNetwork | MlpNetwork]] = {
    "planner": PlannerNetwork,
    "scorer": ScorerNetwork,
    "mlp": MlpNetwork,
}
