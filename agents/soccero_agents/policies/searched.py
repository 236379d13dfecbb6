"""Gumbel AlphaZero: a user's network whose teacher is a tree search over itself."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from soccero_agents.core import Evaluation, Evaluator, Objective, expectation, rollout
from soccero_agents.core.units import forecast
from soccero_agents.managers.networks import Weights
from soccero_agents.policies.network import observer_of
from soccero_agents.policies.policy import LegalDistribution, Observations, Rollout
from soccero_agents.policies.self_play import SelfPlay, Step
from soccero_agents.policies.taught import TaughtPolicy
from soccero_agents.search import SearchManager
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import blaming
from soccero_gym.observations.squares.layout import CONTEXT, FULL, SIDE

TEMPERATURE = 1.15  # flattens the logits that guide the search, so that no action is given up for good
LEAST_WIDTH = 4
SIDE_TARGETS = [CONTEXT.index(f"{side}_{name}") for side in ("own", "opponent") for name in SIDE]
SIDE_DECAY = 0.8  # for each decision, so a side target looks about a turn ahead
SIDE_WEIGHT = 1.0  # of their mean squared error, beside the cross-entropy

Outputs = Callable[[Games], tuple[Array, Array]]  # logits and returns


class Search(NamedTuple):
    """The teacher that is a search. As in KataGo, only some moves get one, and the others teach only the value."""

    simulations: int
    share: float


class _Judge(Evaluator):
    """The learner's opinion. Its returns are read as its saved manager's will be."""

    def __init__(self, rules: Rules, outputs: Outputs, objective: Objective) -> None:
        super().__init__(rules, "the learner")
        self._outputs, self.objective = outputs, objective

    def _evaluate(self, games: Games, logits: bool) -> Evaluation:
        found, returns = self._outputs(games)
        return Evaluation(found / TEMPERATURE, *forecast(self.rules, games.states, returns, self.objective))

    def _returns(self, games: Games) -> Array:
        return self._outputs(games)[1]


class SearchedMatches(SelfPlay):
    """The luck of the learner's dice, which averages zero, is taken from the rewards."""

    outputs: Outputs  # the network's, which the policy sets before each rollout

    def step(self, actions: Array) -> Step:
        simulations, share = self.setup.teacher
        is_searched, width = self.rng.random() < share, max(LEAST_WIDTH, simulations // 2)
        actions, luck, sides = actions.copy(), np.zeros(len(actions), np.float32), self.seats.to_move
        choices = np.zeros((len(actions), self.setup.rules.board.actions), np.float32)
        for rules, rows, states, _ in self.by_rule_set(self.everyone):
            games, judge = Games.wrap(rules, states), _Judge(rules, self.outputs, self.objective)
            if is_searched:
                search = SearchManager(rules, judge, simulations, width=width, noise=1.0)
                choices[rows] = search.analyse(games, self.rng)[0]
                actions[rows] = _drawn(choices[rows], self.rng)
            luck[rows] = luck_of(games, actions[rows], judge.worths)
        rewards, discounts, _ = super().step(actions)
        hindsight = {"sides": sides, "side_targets": self._prospects()} | ({"choices": choices} if is_searched else {})
        return Step((rewards - luck * (1 - 2 * sides)).astype(np.float32), discounts, hindsight)

    def _prospects(self) -> Array:
        """By match and side, that side's entries in the context of "squares"."""
        prospects = np.empty((len(self.everyone), 2, len(SIDE)), np.float32)
        for rules, rows, states, _ in self.by_rule_set(self.everyone):
            seen = Games.wrap(rules, states).observations("squares", sides=np.zeros(len(rows), np.int64))
            context = seen[:, rules.board.actions :].reshape(len(rows), -1)
            prospects[rows] = context[:, SIDE_TARGETS].reshape(len(rows), 2, -1) / FULL
        return prospects


def luck_of(games: Games, actions: Array, worths: Callable[[Games], Array]) -> Array:
    """What the dice to come give home beyond their average, up to the next decision that has a choice."""

    def has_choice(each: Games) -> Array:
        return np.asarray(np.count_nonzero(each.action_masks(), axis=1) > 1)

    def forced(each: Games) -> Array:
        return np.asarray(each.action_masks().argmax(axis=1))

    ends = rollout(games, forced, first=actions, turns=None, stop=has_choice)
    luck = np.zeros(len(games))
    if len(rows := np.flatnonzero(ends.states["stream"] != games.states["stream"])):
        luck[rows] = worths(ends[rows]) - expectation(
            games[rows],
            forced,
            lambda branches: worths(branches.games),
            first=actions[rows],
            turns=None,
            stop=lambda branches: has_choice(branches.games),
        )
    return luck


def _drawn(probabilities: Array, rng: np.random.Generator) -> Array:
    totals = probabilities.cumsum(axis=1, dtype=np.float64)
    return np.asarray((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1))


class SearchedPolicy(TaughtPolicy):
    """It plays and searches with the running average of its weights."""

    matches = SearchedMatches

    def prepare(self, matches: SearchedMatches, average: Weights, steps: int) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in average.items()})
        observer = functools.cache(lambda rules: observer_of(self.net, rules)[1])

        def outputs(games: Games) -> tuple[Array, Array]:
            inputs = observer(games.rules)(games), games.action_masks()
            logits, returns = self(*(torch.as_tensor(each, device=self.setup.device) for each in inputs))
            return logits.float().cpu().numpy(), returns.float().cpu().numpy()

        matches.outputs = outputs

    def advantages(self, rollout: Rollout, last_values: Array, gae_lambda: float) -> Array:
        """Also makes each step's side targets a fading mean of what followed, with the mover's first."""
        mean = rollout.observations[-1]["side_targets"]
        for seen, discounts in zip(rollout.observations[::-1], rollout.discounts[::-1], strict=True):
            kept = torch.as_tensor(SIDE_DECAY * (discounts != 0), dtype=mean.dtype, device=mean.device)
            mean = torch.lerp(seen["side_targets"], mean, kept[:, None, None])
            seen["side_targets"] = torch.where(seen["sides"][:, None, None] == 0, mean, mean.flip(1)).flatten(1)
        return super().advantages(rollout, last_values, gae_lambda)

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The error of a network's side outputs, if it has any, counts against its likelihood."""
        if (with_side_outputs := getattr(self.net, "with_side_outputs", None)) is None:
            return super().evaluate(observations, actions)
        masks, targets = observations["masks"], observations["side_targets"]
        with blaming(f"the network {self.setup.network.name}"):
            logits, values, guesses = with_side_outputs(observations["observations"], masks)
        if guesses.shape != targets.shape:
            raise InputError(f"its side outputs have shape {tuple(guesses.shape)}, not {tuple(targets.shape)}")
        likelihoods, entropies, values = self.fit(observations, LegalDistribution(logits, masks), values.float())
        return likelihoods - SIDE_WEIGHT * (guesses - targets).square().mean(dim=1), entropies, values
