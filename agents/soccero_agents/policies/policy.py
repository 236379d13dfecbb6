"""What the league needs of a design: a `Policy`, which acts, is evaluated, and says what its returns are.

A new design is a subclass and a row in `registry.py`. Its tensors are the weights that are trained.
"""

import contextlib
import random
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from soccero_agents.core.units import Objective
from soccero_agents.managers.networks import Weights
from soccero_agents.policies.self_play import SelfPlay, Setup
from soccero_gym.compiling import Array

Observations = dict[str, Tensor]  # as the design's `SelfPlay.observe` gives them


class Rollout(NamedTuple):
    """Some steps of some matches. The arrays are by step and match, and seen by the side that moved."""

    observations: list[Observations]
    actions: Array
    log_probs: Array
    values: Array
    rewards: Array
    discounts: Array  # of the next step's value: negative where the mover changes, and zero at full time


def advantages_of(rewards: Array, values: Array, discounts: Array, last: Array, gae_lambda: float | Array) -> Array:
    """Generalised advantage estimates, by step and match. `last` has the values that follow the last step."""
    advantages = np.empty_like(rewards)
    following = np.zeros_like(last)
    next_values = last
    lambdas = np.broadcast_to(np.asarray(gae_lambda, rewards.dtype), rewards.shape)
    for step in reversed(range(len(rewards))):
        following = rewards[step] - values[step] + discounts[step] * (next_values + lambdas[step] * following)
        advantages[step] = following
        next_values = values[step]
    return advantages


class Policy(nn.Module):
    """An actor and its critic. Every tensor that goes in or out has a row a match."""

    matches: ClassVar[type[SelfPlay]] = SelfPlay  # what it learns from
    imitates: ClassVar[bool] = False  # `evaluate` then gives the log-likelihood of a teacher's choices, to be raised

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    def act(self, observations: Observations) -> tuple[Tensor, Tensor, Tensor]:
        """Sampled actions, their log-probabilities, and the values."""
        raise NotImplementedError

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probabilities of those actions, the entropies, and the values."""
        raise NotImplementedError

    def values(self, observations: Observations) -> Tensor:
        raise NotImplementedError

    def advantages(self, rollout: Rollout, last_values: Array, gae_lambda: float) -> Array:
        return advantages_of(rollout.rewards, rollout.values, rollout.discounts, last_values, gae_lambda)

    def value_loss(self, observations: Observations, values: Tensor, returns: Tensor) -> Tensor:
        return nn.functional.mse_loss(values, returns)

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimiser, each with its `rate`, a factor on the learning rate."""
        return [{"params": list(self.parameters()), "rate": 1.0}]

    def seat_arguments(self) -> dict[str, Any]:
        """For the `TwoSeats` that it plays in."""
        return {"skip_forced": True}

    def fixed_tensors(self, objective: Objective) -> Weights:
        """Those of its tensors that are not learnt, but follow from the objective."""
        return {}

    def prepare(self, matches: Any, average: Weights, steps: int) -> None:
        """Before each rollout, given the running average of the weights."""

    def export(self, weights: Weights) -> Weights:
        """What the design's manager is made from, given values for its tensors."""
        return weights


class ListPolicy(Policy):
    """Chooses among the observation's "actions", a table of matches by options, which are all legal."""

    def score(self, observations: Observations) -> tuple[Tensor, Tensor]:
        """The table's log-probabilities, and the values."""
        raise NotImplementedError

    def entropy(self, observations: Observations, log_probs: Tensor) -> Tensor:
        raise NotImplementedError

    def act(self, observations: Observations) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.score(observations)
        chosen = (log_probs + _gumbel_like(log_probs)).argmax(dim=1, keepdim=True)
        return observations["actions"].gather(1, chosen)[:, 0], log_probs.gather(1, chosen)[:, 0], values

    def evaluate(self, observations: Observations, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.score(observations)
        chosen = log_probs.where(observations["actions"] == actions[:, None], 0).sum(dim=1)
        return chosen, self.entropy(observations, log_probs), values


class LegalDistribution:
    """A softmax over the legal actions alone: about 15 of the 521, so it is far cheaper than a mask.

    Logits and masks are by match and action. Every match has a legal action, and other logits are never read.
    """

    def __init__(self, logits: Tensor, masks: Any) -> None:
        self._matches = len(logits)
        self._rows, self._actions = torch.as_tensor(masks, device=logits.device).nonzero(as_tuple=True)
        legal = logits.flatten().index_select(0, self._rows * logits.shape[1] + self._actions).float()
        shifted = legal - self._greatest(legal.detach()).index_select(0, self._rows)
        self._log_probs = shifted - self._sum(shifted.exp()).log().index_select(0, self._rows)

    def _sum(self, entries: Tensor) -> Tensor:
        return entries.new_zeros(self._matches).index_add(0, self._rows, entries)

    def _greatest(self, entries: Tensor) -> Tensor:
        return entries.new_zeros(self._matches).scatter_reduce(0, self._rows, entries, "amax", include_self=False)

    def sample(self, deterministic: bool = False) -> Tensor:
        keys = self._log_probs.detach() + (0 if deterministic else _gumbel_like(self._log_probs))
        wins = keys == self._greatest(keys).index_select(0, self._rows)
        return self._greatest(self._actions * wins)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._sum(self._log_probs * (self._actions == actions.index_select(0, self._rows)))

    def mean_log_prob(self, probabilities: Tensor) -> Tensor:
        """Of actions drawn from another distribution, which is by match and action."""
        return self._sum(self._log_probs * probabilities[self._rows, self._actions])

    def entropy(self) -> Tensor:
        return -self._sum(self._log_probs.exp() * self._log_probs)


def _gumbel_like(log_probs: Tensor) -> Tensor:
    """Noise with which the greatest sum is a sample of the distribution."""
    return -torch.rand_like(log_probs).clamp_(min=1e-20).log_().neg_().log_()


def initialise(gains: dict[nn.Linear, float]) -> None:
    """Orthogonal weights and no biases, as is usual for PPO."""
    for layer, gain in gains.items():
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)


@contextlib.contextmanager
def globals_borrowed(threads: int) -> Iterator[None]:
    """Run torch on that many threads. Afterwards its settings, and every global random generator, are as they were."""
    python, numpy, own_threads = random.getstate(), np.random.get_state(), torch.get_num_threads()
    strict, warns = torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled()
    with torch.random.fork_rng(range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
        try:
            torch.set_num_threads(threads)
            with torch.enable_grad():
                yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)
            torch.set_num_threads(own_threads)
            if torch.are_deterministic_algorithms_enabled() != strict:
                torch.use_deterministic_algorithms(strict, warn_only=warns)
