"""A user's network that learns from a teacher's choices by cross-entropy, in place of PPO.

Here the teacher is a manager, and in `searched` a search. The value learns the league's returns, so a run can go on.
"""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from soccero_agents.policies.network import NetworkPolicy
from soccero_agents.policies.policy import LegalDistribution, Observations
from soccero_agents.policies.self_play import SelfPlay, Step
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.managers import Seated, legal_answer
from soccero_gym.states import take


class TaughtMatches(SelfPlay):
    """A step plays the teacher's "choices" in place of the learner's, and tells them in hindsight."""

    def step(self, actions: Array) -> Step:
        copies = self.fresh_copies(self.everyone)
        choices = np.zeros((len(copies), self.setup.rules.board.actions), np.float32)
        for rules, rows, _, _ in self.by_rule_set(self.everyone):
            seated = Seated(self.setup.teacher[self.setup.rule_sets.index(rules)], len(copies))
            answer = seated.ask(Games.wrap(rules, take(copies, rows)), rows, self.rng)
            choices[rows, legal_answer(answer, self.seats.states, rows, rules.board.actions, "the teacher's ")] = 1
        return super().step(choices.argmax(axis=1))._replace(hindsight={"choices": choices})


class TaughtPolicy(NetworkPolicy):
    matches: ClassVar[type[SelfPlay]] = TaughtMatches
    imitates = True

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.fit(observations, *self.distribution(observations))

    def fit(
        self, observations: Observations, distribution: LegalDistribution, values: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A step without choices teaches only the value."""
        choices = observations.get("choices")
        likelihoods = torch.zeros_like(values) if choices is None else distribution.mean_log_prob(choices)
        return likelihoods, distribution.entropy(), values
