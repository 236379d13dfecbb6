"""Training a planner: PPO picks from its shortlist, and its value network is a part of the critic.

`managers.planner` plays with the same tensors.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.core import EvaluatingManager
from soccero_agents.core.plans import END
from soccero_agents.core.units import Objective
from soccero_agents.managers.networks import REPLIES, Weights
from soccero_agents.managers.planner.lookahead.shortlist import DECISION_FEATURES, OPTION_FEATURES, shortlist
from soccero_agents.managers.planner.value_network import (
    STORED_AS,
    ValueFunction,
    build_value,
    recipe_for,
    tensor_shapes,
)
from soccero_agents.policies.policy import ListPolicy, Observations, Rollout, advantages_of, initialise
from soccero_agents.policies.review import ValueTargets, review
from soccero_agents.policies.self_play import SelfPlay, Setup, Step
from soccero_gym import Board, Games
from soccero_gym.compiling import Array
from soccero_gym.managers import Seated
from soccero_gym.toolkit import tables_of

UNITS = 32  # of the policy and of the critic's correction
UPPER_RATE = 0.2  # a factor on the learning rate of the value network's later layers, which every position moves
UPPER_SPREAD = 0.15  # of the random weights before training
OUTPUT_SPREAD = 0.005
CENTRING = 1e-5  # how hard each unit's mean is pulled to zero


class PlannerMatches(SelfPlay):
    """A step plays the chosen option's whole plan. The dice's luck, which averages zero, is taken from the rewards."""

    value_function: Callable[[Board], ValueFunction]  # the policy sets this and the search width before each rollout
    search_width: int

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._luck = np.zeros(len(self.everyone), np.float32)  # home's, in the step in progress

    def observe(self) -> dict[str, Array]:
        parts, order = [], []
        for rules, rows, states, _ in self.by_rule_set(self.everyone):
            parts.append(shortlist(states, tables_of(rules).base, self.value_function(rules.board), self.search_width))
            order.append(rows)
        found = parts[0]._asdict()
        if len(parts) > 1:
            places = np.argsort(np.concatenate(order))
            found = {name: np.concatenate([getattr(part, name) for part in parts])[places] for name in found}
        self._plans = found.pop("plans")
        return found | {"actions": self._plans[..., 0].astype(np.int64)}

    def plans_of(self, actions: Array) -> Array:
        return self._plans[self.everyone, (self._plans[..., 0] == actions[:, None]).argmax(axis=1)]

    def step(self, actions: Array) -> Step:
        self._luck[:] = 0
        signs = 1 - 2 * self.seats.to_move
        actions = self._lead_up(self.plans_of(actions), self.everyone)
        targets = self._review(actions, self.everyone)
        rewards, discounts, _ = super().step(actions)
        return Step((rewards - signs * self._luck).astype(np.float32), discounts, targets._asdict())

    def _lead_up(self, plans: Array, rows: Array) -> Array:
        """Plays all but the last action of each plan, which roll no dice and end no turn. Returns the last."""
        lasts = (plans != END).sum(axis=1) - 1
        for step in range(lasts.max()):
            self.seats.step(plans[lasts > step, step].astype(np.int64), rows[lasts > step])
        return plans[np.arange(len(plans)), lasts].astype(np.int64)

    def _review(self, actions: Array, rows: Array) -> ValueTargets:
        """Of moves that are about to be played. Adds their luck to home's."""
        parts = []
        for rules, own, states, where in self.by_rule_set(rows):
            value = self.value_function(rules.board)
            luck, targets = review(states, actions[where], tables_of(rules).base, value, self.search_width)
            self._luck[own] += luck * (1 - 2 * states["to_move"])
            parts.append(targets._replace(matches=own[targets.matches]))
        if len(parts) == 1:
            return parts[0]
        sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        joined = ValueTargets._make(map(np.concatenate, zip(*parts, strict=True)))
        return joined._replace(starts=np.cumsum(sizes, dtype=np.int32))

    def ask(self, seated: Seated, copies: Games, rows: Array) -> Array:
        """One that plans is asked once for its whole plan."""
        if isinstance(seated.manager, EvaluatingManager):
            return self._lead_up(seated.manager.plan(copies.states), rows)
        return super().ask(seated, copies, rows)

    def move_opponent(self, actions: Array, rows: Array) -> None:
        if (moved := actions != Games.SANDGLASS).any():
            self._review(actions[moved], rows[moved])
        self.move(actions, rows)


class PlannerPolicy(ListPolicy):
    """The returns of its decisions are the value network's targets too. Its entropy is relative to the prior."""

    matches = PlannerMatches

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.add_module(STORED_AS, ValueNetwork(setup.rules.board, setup.settings.width, setup.settings.units))
        self.option = nn.Linear(OPTION_FEATURES, UNITS)
        self.shift = nn.Linear(DECISION_FEATURES, UNITS)
        self.critic = nn.Linear(DECISION_FEATURES, UNITS)
        self.logit = nn.Linear(UNITS, 1)
        self.value = nn.Linear(UNITS, 1)
        initialise({self.option: 1, self.shift: 1, self.critic: 0.5, self.logit: 0.01, self.value: 0.01})

    @property
    def value_network(self) -> "ValueNetwork":
        return getattr(self, STORED_AS)

    def score(self, observations: Observations) -> tuple[Tensor, Tensor]:
        units = self.option(observations["options"]).add_(self.shift(observations["decisions"])[:, None]).relu_()
        values = self.values(observations)
        return (observations["priors"] + self.logit(units)[..., 0]).log_softmax(dim=1), values

    def values(self, observations: Observations) -> Tensor:
        return observations["estimates"] + self.value(self.critic(observations["decisions"]).relu_())[:, 0]

    def entropy(self, observations: Observations, log_probs: Tensor) -> Tensor:
        return -(log_probs.exp() * (log_probs - observations["priors"].log_softmax(dim=1))).sum(dim=1)

    def value_loss(self, observations: Observations, values: Tensor, returns: Tensor) -> Tensor:
        predicted = torch.cat([values, self.value_network(observations)])
        return nn.functional.mse_loss(predicted, torch.cat([returns, returns[observations["matches"]]]))

    def advantages(self, rollout: Rollout, last_values: Array, gae_lambda: float) -> Array:
        """Bootstraps only after a value target. Within a turn, the planner sees too little of what is left of it."""
        if not self.setup.plays_itself:
            return _one_sided_returns(rollout, last_values, gae_lambda) - rollout.values
        lambdas = np.ones_like(rollout.rewards)
        for step, observations in enumerate(rollout.observations):
            lambdas[step, observations["matches"].cpu().numpy()] = gae_lambda
        return advantages_of(rollout.rewards, rollout.values, rollout.discounts, last_values, lambdas)

    def parameter_groups(self) -> list[dict[str, Any]]:
        slow = [self.value_network.upper, self.value_network.outputs]
        rest = [each for each in self.parameters() if not any(each is other for other in slow)]
        return [{"params": rest, "rate": 1.0}, {"params": slow, "rate": UPPER_RATE}]

    def seat_arguments(self) -> dict[str, Any]:
        """Plans name every action. It reads no observation, so it names one that fits any variants of a pitch."""
        return {"skip_forced": False, "observation": "grid"}

    def fixed_tensors(self, objective: Objective) -> Weights:
        return {f"{STORED_AS}.objective": np.array([objective.goal, objective.result, self.setup.discount], np.float32)}

    def prepare(self, matches: PlannerMatches, average: Weights, steps: int) -> None:
        """The matches look ahead with the averaged value network."""
        matches.value_function = cache(lambda board: build_value(average, board))
        matches.search_width = self.setup.settings.search_width_after(steps)

    def export(self, weights: Weights) -> Weights:
        replies = self.setup.settings.replies
        return {**weights, REPLIES: np.array([replies], np.int64)} if replies else weights


def _one_sided_returns(rollout: Rollout, following: Array, gae_lambda: float) -> Array:
    """Against fixed opponents, the value network trains on no position that they leave, so none is bootstrapped.

    It takes both sides to be equally strong, so the learner's average gain a turn is taken out.
    """
    turns = np.where(rollout.discounts == 0, 0, 1 - rollout.discounts)
    rewards = rollout.rewards - turns * rollout.rewards.sum() / max(turns.sum(), 1)
    returns = np.empty_like(rollout.rewards)
    for step in reversed(range(len(returns))):
        returns[step] = rewards[step] + rollout.discounts[step] * following
        following = returns[step]
        valued, expected = (rollout.observations[step][name].cpu().numpy() for name in ("matches", "expected"))
        trust = 1 if step == len(returns) - 1 else 1 - gae_lambda
        following[valued] += trust * (expected - following[valued])
    return returns


# The value network


class SparseRows(NamedTuple):
    """A sparse matrix, row by row."""

    starts: Tensor  # where each row's entries begin in the next two, and where the last end
    columns: Tensor
    weights: Tensor

    def times(self, dense: Tensor) -> Tensor:
        starts, columns, weights = (each.to(dense.device) for each in self)
        return nn.functional.embedding_bag(
            columns, dense.detach(), starts, mode="sum", per_sample_weights=weights, include_last_offset=True
        )

    def transposed(self, width: int) -> "SparseRows":
        starts, columns, weights = (each.cpu().numpy() for each in self)
        order = np.argsort(columns.astype(np.uint16), kind="stable")  # a radix sort; none of ours is wider than that
        rows = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        firsts = np.cumsum(np.bincount(columns + 1, minlength=width + 1), dtype=np.int32)
        return SparseRows(*map(torch.from_numpy, (firsts, rows[order], weights[order])))


class _FirstLayer(torch.autograd.Function):
    """features @ recipe @ parts. Its gradient is two more such products, several times faster than torch's own."""

    @staticmethod
    def forward(context: Any, parts: Tensor, recipe: SparseRows, uses: SparseRows, features: SparseRows) -> Tensor:
        """`uses` is the recipe, transposed."""
        context.uses = uses
        context.features = features
        context.width = len(recipe.starts) - 1
        return features.times(recipe.times(parts))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        by_feature = context.features.transposed(context.width).times(gradients[0].contiguous())
        return context.uses.times(by_feature), None, None, None


def _centred(sums: Tensor, moving: Tensor) -> Tensor:
    """The same sums, with a gradient that also pulls each unit's mean to zero. Without it, most units die."""
    if sums.requires_grad:
        groups = nn.functional.one_hot(moving, 2).float()
        pull = CENTRING * groups @ (groups.T @ sums.detach() / groups.sum(dim=0).clamp(min=1)[:, None] ** 2)
        sums.register_hook(lambda gradient: gradient + pull)
    return sums


class ValueNetwork(nn.Module):
    objective: Tensor

    def __init__(self, board: Board, width: int, units: int) -> None:
        super().__init__()
        shapes = tensor_shapes(board, width, units)
        recipe = recipe_for(board.width, board.height)
        self.register_buffer("objective", torch.zeros(shapes["objective"]))
        self.parts = nn.Parameter(torch.from_numpy(recipe.spreads)[:, None] * torch.randn(shapes["parts"]))
        self.upper = nn.Parameter(UPPER_SPREAD * torch.randn(shapes["upper"]))
        self.outputs = nn.Parameter(OUTPUT_SPREAD * torch.randn(shapes["outputs"]))
        self._recipe = SparseRows(*map(torch.from_numpy, (recipe.starts, recipe.rows, recipe.weights)))
        self._uses = self._recipe.transposed(len(self.parts))

    def forward(self, targets: Any) -> Tensor:
        """The return that it predicts for each move of a `review.ValueTargets`, given as a dict of tensors."""
        features = SparseRows(targets["starts"], targets["rows"], targets["weights"])
        values = _FirstLayer.apply(self.parts, self._recipe, self._uses, features)
        for layer in (self.upper, self.outputs):
            by_mover = _centred(values, targets["moving"]).relu() @ layer[:, :-1] + layer[:, -1:]
            values = by_mover[1].where(targets["moving"][:, None] == 1, by_mover[0])
        return targets["bases"] + (values * targets["mixes"]).sum(dim=1)
