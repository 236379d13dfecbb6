"""Training a user's network in the league."""

import copy
from typing import Any

import torch
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.exported.graph import RETURNS
from soccero_agents.policies.common.legal import LegalDistribution, LegalPolicy
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.common.self_play import SelfPlayEnv, Setup
from soccero_agents.policies.own.checks import make_network, observation_of
from soccero_agents.policies.own.export import export
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.errors import blaming
from soccero_gym.files.models import reading


class OwnEnv(SelfPlayEnv):
    """The masks go with the observations, since a network needs them for its values too."""

    observation: str  # the recipe sets it

    def observe(self) -> dict[str, Array]:
        games = Games.wrap(self.setup.rules, self.seats.states)
        return {"observations": games.observations(self.observation), "masks": games.action_masks()}


class OwnPolicy(LegalPolicy):
    def __init__(self, *arguments: Any, setup: Setup, **keywords: Any) -> None:
        self._setup = setup
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Schedule) -> None:
        with reading(self._setup.network.name):
            self.net = make_network(self._setup.network.maker, self._setup.rules)
        self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)

    def _distribution_and_values(self, obs: Any, action_masks: Any) -> tuple[LegalDistribution, Tensor]:
        with blaming(f"the network {self._setup.network.name}"):
            logits, values = self.net(obs["observations"], obs["masks"])
        return LegalDistribution(logits, obs["masks"]), values

    def predict_values(self, obs: Any) -> Tensor:
        return self._distribution_and_values(obs, None)[1]


class OwnRecipe(Recipe):
    env = OwnEnv
    policy = OwnPolicy

    def prepare_rollout(self, env: OwnEnv, policy: OwnPolicy, average: Weights, steps: int) -> None:
        env.observation = observation_of(policy.net)

    def export(self, policy: OwnPolicy, weights: Weights) -> Weights:
        latest = copy.deepcopy(policy.state_dict())
        policy.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        try:
            with reading(self.setup.network.name):
                return {**weights, **export(policy.net, self.setup.rules, RETURNS)}
        finally:
            policy.load_state_dict(latest)
