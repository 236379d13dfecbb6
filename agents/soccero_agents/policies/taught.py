"""A user's network that learns from a teacher, in place of PPO: a manager to imitate, or a search over itself.

The teacher chooses the learner's moves, and the policy is fitted to its choices by cross-entropy. The value learns
the league's returns, so a run can go on from it. With a search, this is Gumbel AlphaZero.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from soccero_agents.core import Objective
from soccero_agents.managers.networks import Weights
from soccero_agents.policies.network import NetworkPolicy, observer_of
from soccero_agents.policies.policy import Observations, Rollout
from soccero_agents.policies.self_play import SelfPlay
from soccero_agents.search import SearchManager
from soccero_gym import Games, Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import Seated, legal_answer
from soccero_gym.states import take
from soccero_gym.toolkit import tables_of

TEMPERATURE = 1.15  # flattens the logits that guide the search, so that no action is given up for good
QUICK = 4  # a quick search has so many times fewer simulations
LEAST_WIDTH = 4


class Search(NamedTuple):
    """The teacher that is a search. As in KataGo, most moves get a quick one, and teach only the value."""

    simulations: int
    full_share: float


class TaughtMatches(SelfPlay):
    """The observations hold the teacher's "choices", whether they are "taught", and a search's "returns"."""

    evaluate: Callable[[Rules], Callable[[Games], Any]]  # the policy sets it before each rollout

    def observe(self) -> dict[str, Any]:
        teacher, seen = self.setup.teacher, super().observe()
        copies = self.fresh_copies(self.everyone)
        choices, returns = np.zeros(seen["masks"].shape, np.float32), np.zeros(len(copies), np.float32)
        is_full = not isinstance(teacher, Search) or self.rng.random() < teacher.full_share
        for rules, rows, _, _ in self.by_rule_set(self.everyone):
            games = Games.wrap(rules, take(copies, rows))
            if isinstance(teacher, Search):
                simulations = teacher.simulations if is_full else max(2, teacher.simulations // QUICK)
                width = max(LEAST_WIDTH, simulations // 4)
                search = SearchManager(rules, self.evaluate(rules), simulations, width=width, noise=1.0)
                choices[rows], results = search.analyse(games, self.rng)
                returns[rows] = self.objective.result * results - _standings(self.objective, games)
            else:
                seated = Seated(teacher[self.setup.rule_sets.index(rules)], len(copies))
                answer = seated.ask(games, rows, self.rng)
                choices[rows, legal_answer(answer, self.seats.states, rows, rules.board.actions, "the teacher's ")] = 1
        searched = {"returns": returns} if isinstance(teacher, Search) else {}
        return seen | {"choices": choices, "taught": np.float32(is_full)} | searched


class TaughtPolicy(NetworkPolicy):
    matches = TaughtMatches
    imitates = True

    def prepare(self, matches: TaughtMatches, average: Weights, steps: int) -> None:
        def under(rules: Rules) -> Callable[[Games], Any]:
            observe = observer_of(self.net, rules)[1]

            def evaluate(games: Games) -> tuple[Array, Array]:
                """Under a search the objective is the result alone, so a return tells the result to expect."""
                inputs = (
                    torch.as_tensor(each, device=self.setup.device) for each in (observe(games), games.action_masks())
                )
                logits, returns = (each.float().cpu().numpy() for each in self(*inputs))
                results = (_standings(matches.objective, games) + returns) / matches.objective.result
                return logits / TEMPERATURE, np.clip(results, -1, 1)

            return evaluate

        matches.evaluate = under

    def act(self, observations: Observations) -> tuple[Tensor, Tensor, Tensor]:
        values = self.values(observations)
        return torch.multinomial(observations["choices"], 1)[:, 0], torch.zeros_like(values), values

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self.distribution(observations)
        return (
            observations["taught"] * distribution.mean_log_prob(observations["choices"]),
            distribution.entropy(),
            values,
        )

    def values(self, observations: Observations) -> Tensor:
        """A search's are better than the network's own: they look ahead, and average over the dice."""
        return observations["returns"] if "returns" in observations else super().values(observations)

    def advantages(self, rollout: Rollout, last_values: Array, gae_lambda: float) -> Array:
        """Only the value learns from these. Its target leans on a search's own value too."""
        advantages = super().advantages(rollout, last_values, gae_lambda)
        return gae_lambda * advantages if isinstance(self.setup.teacher, Search) else advantages


def _standings(objective: Objective, games: Games) -> Array:
    """Of the side to move."""
    return objective.standings(games.states, tables_of(games.rules).base) * (1 - 2 * games.to_move)
