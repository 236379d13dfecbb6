"""Training a planner with PPO: the policy picks from its shortlist, and the value network is a part of the critic."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from soccero_agents.managers.common.design import REPLIES, Weights
from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.planner.lookahead.shortlist import DECISION_FEATURES, OPTION_FEATURES
from soccero_agents.managers.planner.value.evaluator import build_value
from soccero_agents.managers.planner.value.weights import STORED_AS
from soccero_agents.policies.common.lists import ListPolicy
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.planner.buffer import PlannerBuffer
from soccero_agents.policies.planner.env import PlannerEnv
from soccero_agents.policies.planner.value import ValueNetwork

UNITS = 32  # of the policy and of the critic's correction
UPPER_RATE = 0.2  # a factor on the learning rate of the value network's later layers, which every position moves


def _slow_down(optimiser: torch.optim.Optimizer, *_: Any) -> None:
    """Stable-Baselines3 gives all groups of weights one learning rate."""
    optimiser.param_groups[1]["lr"] = UPPER_RATE * optimiser.param_groups[0]["lr"]


class PlannerPolicy(ListPolicy):
    """Its entropy is relative to the prior."""

    @property
    def value_network(self) -> ValueNetwork:
        return getattr(self, STORED_AS)

    def _build(self, lr_schedule: Schedule) -> None:
        settings = self._setup.settings
        self.add_module(STORED_AS, ValueNetwork(self._setup.rules.board, settings.width, settings.units))
        self.option = nn.Linear(OPTION_FEATURES, UNITS)
        self.shift = nn.Linear(DECISION_FEATURES, UNITS)
        self.critic = nn.Linear(DECISION_FEATURES, UNITS)
        self.logit = nn.Linear(UNITS, 1)
        self.value = nn.Linear(UNITS, 1)
        gains = {self.option: 1, self.shift: 1, self.critic: 0.5, self.logit: 0.01, self.value: 0.01}
        for layer, gain in gains.items():
            self.init_weights(layer, gain)
        slow = [self.value_network.upper, self.value_network.outputs]
        rest = [each for each in self.parameters() if not any(each is other for other in slow)]
        groups: Any = [{"params": rest}, {"params": slow}]
        self.optimizer = self.optimizer_class(groups, **self.optimizer_kwargs)
        self.optimizer.register_step_pre_hook(_slow_down)

    def _score(self, obs: Any) -> tuple[Tensor, Tensor]:
        units = self.option(obs["options"]).add_(self.shift(obs["decisions"])[:, None]).relu_()
        return self.predict_values(obs), (obs["priors"] + self.logit(units)[..., 0]).log_softmax(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return obs["estimates"] + self.value(self.critic(obs["decisions"]).relu_())[:, 0]

    def _entropy(self, obs: Any, log_probs: Tensor) -> Tensor:
        return -(log_probs.exp() * (log_probs - obs["priors"].log_softmax(dim=1))).sum(dim=1)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        values, chosen, entropy = super().evaluate_actions(obs, actions)
        return torch.cat([values, self.value_network(obs)]), chosen, entropy


class PlannerRecipe(Recipe):
    env = PlannerEnv
    buffer = PlannerBuffer
    policy = PlannerPolicy

    def fixed_tensors(self, objective: Objective) -> Weights:
        return {f"{STORED_AS}.objective": np.array([objective.goal, objective.result, self.setup.discount], np.float32)}

    def prepare_rollout(self, env: PlannerEnv, policy: PlannerPolicy, average: Weights, steps: int) -> None:
        """The matches look ahead with the averaged value network."""
        env.value_function = build_value(average, self.setup.rules.board)
        env.search_width = self.setup.settings.search_width_after(steps)

    def export(self, policy: PlannerPolicy, weights: Weights) -> Weights:
        replies = self.setup.settings.replies
        return {**weights, REPLIES: np.array([replies], np.int64)} if replies else weights
