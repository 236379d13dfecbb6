"""Training a corrector. It has no policy to improve: it learns each plan's return, as in SARSA, and plays the best."""

from typing import Any

import torch
from torch import Tensor, nn

from soccero_agents.managers.corrector import END_FEATURES, list_options
from soccero_agents.managers.networks import ABSENT, GUIDE, Weights
from soccero_agents.managers.planner import PlannerNetwork
from soccero_agents.policies.planner import PlannerMatches
from soccero_agents.policies.policy import Observations, Policy, initialise
from soccero_agents.policies.self_play import Setup, Step
from soccero_gym import InputError
from soccero_gym.compiling import Array

LUCK_WIDTH = 2  # of the search that judges the dice


class CorrectorMatches(PlannerMatches):
    """An action is the place of a plan among its match's options."""

    takes_rule_sets = False

    def observe(self) -> dict[str, Array]:
        options = list_options(self.setup.guide.network, self.fresh_copies(self.everyone), self.setup.settings.sample)
        self._listed = options
        return {"worths": options.worths, "features": options.features, "starts": options.starts}

    def plans_of(self, actions: Array) -> Array:
        return self._listed.plans.actions[self._listed.starts[:-1] + actions]

    def step(self, actions: Array) -> Step:
        return super().step(actions)._replace(hindsight={})  # the guide's value network learns no more


class CorrectorPolicy(Policy):
    matches = CorrectorMatches

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        if not isinstance(getattr(setup.guide, "network", None), PlannerNetwork):
            raise InputError(f"guide: {setup.settings.guide} is not a trained planner")
        self.end = nn.Linear(END_FEATURES, setup.settings.units)
        self.correction = nn.Linear(setup.settings.units, 1)
        initialise({self.end: 0.5, self.correction: 0.001})

    def _worths(self, observations: Observations, options: Any) -> Tensor:
        corrections = self.correction(self.end(observations["features"][options]).relu_())[:, 0]
        return observations["worths"][options] + corrections

    def _table(self, observations: Observations) -> Tensor:
        """By match and place."""
        counts = observations["starts"].diff()
        is_listed = torch.arange(int(counts.max()), device=counts.device) < counts[:, None]
        empty = observations["worths"].new_full(is_listed.shape, ABSENT)
        return empty.masked_scatter(is_listed, self._worths(observations, ...))

    def act(self, observations: Observations) -> tuple[Tensor, Tensor, Tensor]:
        """The value is that of the best plan, so the returns of the plans before it do not pay for exploring."""
        values, best = self._table(observations).max(dim=1)
        explores = torch.rand_like(values) < self.setup.settings.exploring
        drawn = (torch.rand_like(values) * observations["starts"].diff()).long()
        return drawn.where(explores, best), torch.zeros_like(values), values

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        values = self._worths(observations, observations["starts"][:-1] + actions)
        return torch.zeros_like(values), torch.zeros_like(values), values

    def values(self, observations: Observations) -> Tensor:
        return self._table(observations).amax(dim=1)

    def seat_arguments(self) -> dict[str, Any]:
        return {"skip_forced": False}

    def prepare(self, matches: CorrectorMatches, average: Weights, steps: int) -> None:
        matches.value_function = lambda board: self.setup.guide.network.value_function
        matches.search_width = LUCK_WIDTH

    def export(self, weights: Weights) -> Weights:
        return {**weights, **{GUIDE + name: each for name, each in self.setup.guide.network.weights.items()}}
