"""A network for the "squares" observation, and the policy that gives it to an unmodified MaskablePPO."""

from typing import Any, ClassVar

import numpy as np
import torch
from gymnasium.spaces import flatdim
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import LinearSchedule
from torch import Tensor, nn

from soccero_agents.policies.maskable import LegalPolicy, StepBuffer
from soccero_agents.policies.policy import LegalDistribution, advantages_of
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.observations.squares import CONTEXT, FEATURES

BUTTONS = 8  # the last actions; the others are squares
SCALE = 50  # the observation is in hundredths
# What it likes at the start. With less, its first kicks go anywhere, and some seeds learn never to kick again.
PREFERENCES = {"gain": 5.0, "prospect": 2.0}


class SquareNet(nn.Module):
    """Scores each legal action from its own features, with one hidden layer that all the actions share.

    A second network reads the whole position, and sets that layer's biases and output weights.
    """

    observation = "squares"
    any_board = True  # no weight's shape depends on the board
    sharpness = 10.0  # its saved manager explores less than it does
    defaults: ClassVar[dict[str, Any]] = {  # for the league
        "learning_rate": 0.006,
        "entropy": 0.15,
        "decay_steps": 1_000_000,
        "gae_lambda": 0.7,
        "averaging": 0.97,
        "shaping": 1.0,
        "winning": 0.6,
        "fade_steps": 3_000_000,
    }

    def __init__(self, observation_space: Any, action_space: Any, width: int = 64, units: int = 64) -> None:
        super().__init__()
        if len(observation_space.shape) != 2:
            raise InputError(f'SquareNet needs observation="squares", not one of shape {observation_space.shape}')
        rows, features = observation_space.shape
        self.context_rows = rows - int(action_space.n)
        context = self.context_rows * features
        self.position = nn.Sequential(nn.Linear(context, width), nn.ReLU())
        self.action = nn.Linear(features, units, bias=False)
        self.shift = nn.Linear(width, units)
        self.weigh = nn.Linear(width, units)
        self.direct = nn.Linear(features, 1, bias=False)
        self.buttons = nn.Linear(width, BUTTONS)
        self.value = nn.Sequential(nn.Linear(context, 128), nn.ReLU(), nn.Linear(128, 32), nn.ReLU(), nn.Linear(32, 1))
        start_with_preferences(self)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, of which only the legal actions' are worked out, and values."""
        context = observations[:, -self.context_rows :].flatten(1).float() / SCALE
        position = self.position(context)
        legal, matches, features = legal_rows(observations, masks, self.context_rows)
        features = features / SCALE
        units = self.action(features).add_(self.shift(position).index_select(0, matches)).relu_()
        scores = (units * self.weigh(position).index_select(0, matches)).sum(1) + self.direct(features)[:, 0]
        logits = nn.functional.pad(self.buttons(position), (masks.shape[1] - BUTTONS, 0))
        return logits.flatten().scatter_add(0, legal, scores).view_as(masks), self.value(context)[:, 0]


def start_with_preferences(net: Any) -> None:
    """Its outputs start at zero, but for the PREFERENCES."""
    nn.init.normal_(net.action.weight, std=0.4)
    for output in (net.weigh, net.direct, net.buttons, net.value[-1]):
        for weights in output.parameters():
            nn.init.zeros_(weights)
    for feature, weight in PREFERENCES.items():
        nn.init.constant_(net.direct.weight[:, FEATURES.index(feature)], weight)


def legal_rows(observations: Tensor, masks: Tensor, context_rows: int) -> tuple[Tensor, Tensor, Tensor]:
    """Each legal action's place in the flattened masks, its match, and its features."""
    legal = masks.flatten().nonzero()[:, 0]
    matches = legal.div(masks.shape[1], rounding_mode="trunc")
    return legal, matches, observations.flatten(0, 1).index_select(0, legal + matches * context_rows).float()


class TurnBuffer(StepBuffer):
    """Applies `gamma` once a turn. A discount for each decision would punish a turn for having several runs."""

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        row, column = divmod(CONTEXT.index("phase_declare"), len(FEATURES))
        row += flatdim(self.action_space)
        declares = np.array([observations[:, row, column] > 0 for observations, _, _ in self._steps])
        goes_on = 1 - np.vstack([self.episode_starts[1:], dones])
        discounts = (np.where(declares, self.gamma, 1) * goes_on).astype(np.float32)
        last = last_values.cpu().numpy().ravel()
        self.advantages = advantages_of(self.rewards, self.values, discounts, last, self.gae_lambda)
        self.returns = self.advantages + self.values


class SquarePolicy(LegalPolicy):
    """`MaskablePPO(SquarePolicy, env, **SquarePolicy.ppo_arguments)`, where `env` shows `SquarePolicy.observation`."""

    observation = SquareNet.observation
    net_class: ClassVar[Any] = SquareNet  # a subclass may name another network
    ppo_arguments: ClassVar[dict[str, Any]] = {
        "n_steps": 8,
        "batch_size": 512,
        "n_epochs": 1,
        "learning_rate": LinearSchedule(8e-3, 2e-4, 1.0),
        "gamma": 0.92,
        "gae_lambda": 0.6,
        "ent_coef": 0.08,
        "max_grad_norm": 1.0,
        "rollout_buffer_class": TurnBuffer,
        "policy_kwargs": {"optimizer_kwargs": {"betas": (0.9, 0.99), "eps": 1e-6, "fused": True}},
    }

    def _build(self, lr_schedule: Schedule) -> None:
        self.net = self.net_class(self.observation_space, self.action_space)
        arguments: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _masks(self, obs: Any, action_masks: Any) -> Tensor:
        """Without masks, every action counts as legal."""
        if action_masks is None:
            return torch.ones(len(obs), flatdim(self.action_space), dtype=torch.bool, device=self.device)
        return torch.as_tensor(action_masks, dtype=torch.bool, device=self.device).reshape(len(obs), -1)

    def _distribution_and_values(self, obs: Any, action_masks: Any) -> tuple[LegalDistribution, Tensor]:
        masks = self._masks(obs, action_masks)
        logits, values = self.net(obs, masks)
        return LegalDistribution(logits, masks), values[:, None]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        masks = self._masks(obs, action_masks)
        distribution = self.action_dist.proba_distribution(self.net(obs, masks)[0])
        distribution.apply_masking(masks)
        return distribution
