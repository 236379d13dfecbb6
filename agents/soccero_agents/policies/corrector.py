"""Training a corrector. It has no policy to improve: it learns each plan's return, as in SARSA, and plays the best."""

import functools
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from soccero_agents.managers.common.design import ABSENT, GUIDE, Weights
from soccero_agents.managers.corrector.ends import END_FEATURES
from soccero_agents.managers.corrector.network import list_options
from soccero_agents.managers.planner.network import PlannerNetwork
from soccero_agents.policies.common.lists import ListPolicy
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.planner.env import PlannerEnv
from soccero_gym import InputError, load_manager
from soccero_gym.compiling import Array

LUCK_WIDTH = 2  # of the search that judges the dice


class CorrectorEnv(PlannerEnv):
    """An action is the place of a plan among its match's options."""

    guide: PlannerNetwork  # the recipe sets it

    def observe(self) -> dict[str, Array]:
        options = list_options(self.guide, self.fresh_copies(np.arange(self.num_envs)), self.setup.settings.sample)
        self._listed = options
        return {"worths": options.worths, "features": options.features, "starts": options.starts}

    def _chosen_plans(self) -> Array:
        return self._listed.plans.actions[self._listed.starts[:-1] + self._actions]


class CorrectorPolicy(ListPolicy):
    def _build(self, lr_schedule: Schedule) -> None:
        self.end = nn.Linear(END_FEATURES, self._setup.settings.units)
        self.correction = nn.Linear(self._setup.settings.units, 1)
        self.init_weights(self.end, 0.5)
        self.init_weights(self.correction, 0.001)
        self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)

    def _worths(self, obs: Any, options: Any) -> Tensor:
        return obs["worths"][options] + self.correction(self.end(obs["features"][options]).relu_())[:, 0]

    def _table(self, obs: Any) -> Tensor:
        """By match and place."""
        counts = obs["starts"].diff()
        is_listed = torch.arange(int(counts.max()), device=counts.device) < counts[:, None]
        return obs["worths"].new_full(is_listed.shape, ABSENT).masked_scatter(is_listed, self._worths(obs, ...))

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        """The value is that of the best plan, so the returns of the plans before it do not pay for exploring."""
        values, best = self._table(obs).max(dim=1)
        explores = torch.rand_like(values) < (0 if deterministic else self._setup.settings.exploring)
        drawn = (torch.rand_like(values) * obs["starts"].diff()).long()
        return drawn.where(explores, best), values, torch.zeros_like(values)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values = self._worths(obs, obs["starts"][:-1] + actions)
        return values, torch.zeros_like(values), torch.zeros_like(values)

    def predict_values(self, obs: Any) -> Tensor:
        return self._table(obs).amax(dim=1)


class CorrectorRecipe(Recipe):
    env = CorrectorEnv
    policy = CorrectorPolicy

    @functools.cached_property
    def guide(self) -> PlannerNetwork:
        name = self.setup.settings.guide
        network = getattr(load_manager(name, self.setup.rules), "network", None)
        if not isinstance(network, PlannerNetwork):
            raise InputError(f"guide: {name} is not a trained planner")
        return network

    def prepare_rollout(self, env: CorrectorEnv, policy: CorrectorPolicy, average: Weights, steps: int) -> None:
        env.guide = self.guide
        env.value_function = self.guide.value_function
        env.search_width = LUCK_WIDTH

    def export(self, policy: CorrectorPolicy, weights: Weights) -> Weights:
        return {**weights, **{GUIDE + name: each for name, each in self.guide.weights.items()}}
