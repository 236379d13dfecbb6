"""A worker's part of a run: it plays some shards of the matches, and finds their gradients.

What it does for a shard depends on the orders and the shard alone, and not on which others it holds.
"""

import itertools
import os
import pickle
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.utils import explained_variance, get_device

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.common.rollouts import TwoSeatBuffer
from soccero_agents.policies.common.self_play import ITSELF, SelfPlayEnv
from soccero_agents.training.friendlies import Friendly, Tally, play_friendly
from soccero_agents.training.league import frozen_manager
from soccero_agents.training.ppo import collect, loss_terms
from soccero_agents.training.sums import Branches, joined
from soccero_agents.training.trainee import Brief, Tensors, Trainee
from soccero_gym import InputError, Manager
from soccero_gym.compiling import Array
from soccero_gym.compiling.stopwatch import stopwatch

TARGET = -2  # the number of the config's `opponent`


class Orders(NamedTuple):
    """For one rollout."""

    steps: int
    seed: int
    weights: Weights
    average: Weights
    objective: Objective
    entropy: float
    odds: dict[int, float]  # of each opponent, for the matches that start


class Report(NamedTuple):
    """Of one shard's rollout."""

    fixtures: bytes  # pickled, so that the copy from before the rollout stays as it was
    scores: list[tuple[int, ...]]
    explained_variance: float
    seconds_compiling: float


class Shard(NamedTuple):
    env: SelfPlayEnv
    buffer: TwoSeatBuffer
    minibatches: Iterator[Any]


def _device_for(setting: str) -> torch.device:
    if setting == "cuda" and not torch.cuda.is_available():
        raise InputError('device is "cuda", but torch finds no GPU; choose from auto, cpu')
    device = get_device(setting)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    return device


class Worker:
    """Its public methods take what all workers are told, and then what this one is."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.device = _device_for(brief.config.device)
        self.trainee = Trainee(brief, self.device)
        self.shards: dict[int, Shard] = {}
        self._count = len(brief.config.shard_rows())
        self._opponents: dict[int, Manager] = {} if brief.target is None else {TARGET: brief.target}

    def lacking(self, pool: list[int], _: Any) -> list[int]:
        """Forgets the snapshots that have left the pool, and returns those that it has yet to be given."""
        self._opponents = {number: each for number, each in self._opponents.items() if number in (TARGET, *pool)}
        return [number for number in pool if number not in self._opponents]

    def meet(self, _: Any, snapshots: dict[int, Weights]) -> None:
        self._opponents |= {n: frozen_manager(self.brief.config, n, weights) for n, weights in snapshots.items()}

    def collect(self, orders: Orders, fixtures: dict[int, bytes]) -> list[Report]:
        self._entropy = orders.entropy
        self.shards = {}
        return [self._collect(orders, number, each) for number, each in fixtures.items()]

    def _collect(self, orders: Orders, number: int, pickled: bytes) -> Report:
        config, recipe, policy = self.brief.config, self.trainee.recipe, self.trainee.policy
        start = time.monotonic()
        with stopwatch() as clock:
            fixtures = pickle.loads(pickled)
            env = recipe.env(recipe.setup, fixtures, np.random.default_rng([orders.seed, number]))
            env.objective, env.odds, env.opponents = orders.objective, orders.odds, self._opponents
            env.opponent[~np.isin(env.opponent, list(env.opponents))] = TARGET if TARGET in env.opponents else ITSELF
            self.trainee.load(orders.weights)
            recipe.prepare_rollout(env, policy, orders.average, orders.steps)
            spaces = env.observation_space, env.action_space
            buffer = recipe.buffer(
                config.rollout, *spaces, self.device, config.gae_lambda, n_envs=env.num_envs, env=env
            )
            self._seed_torch(env.rng)
            collect(policy, env, buffer, recipe.uses_masks)
            compiling = time.monotonic() - start - clock()
        epochs = (buffer.get(env.num_envs) for _ in range(config.epochs))
        self.shards[number] = Shard(env, buffer, itertools.chain.from_iterable(epochs))
        explained = float(explained_variance(buffer.values.ravel(), buffer.returns.ravel()))
        return Report(pickle.dumps(fixtures), env.scores, explained, compiling)

    def _seed_torch(self, rng: np.random.Generator) -> None:
        """So that the run's one generator is all the random state there is."""
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(int(rng.integers(2**63)))

    def gradients(self, weights: Weights, _: Any) -> tuple[Branches, Tensors]:
        """Of the next minibatch, each followed by its `ppo.TERMS`. Also the buffers as its first shard left them."""
        trainee = self.trainee
        trainee.load(weights)
        trainee.policy.set_training_mode(True)
        branches: Branches = {}
        buffers: Tensors = {}
        for number, shard in self.shards.items():
            trainee.load({name: weights[name] for name in buffers})
            branches[range(number, number + 1)] = self._gradient(shard)
            branches = joined(branches, range(self._count))
            buffers = buffers or trainee.buffers()
        return branches, buffers

    def _gradient(self, shard: Shard) -> Array:
        """Weighted by the shard's share of the matches."""
        config = self.brief.config
        share = shard.env.num_envs / config.matches
        self._seed_torch(shard.env.rng)
        terms = loss_terms(self.trainee.policy, next(shard.minibatches), config.clip, self._entropy)
        found = torch.autograd.grad(share * terms[0], self.trainee.parameters, materialize_grads=True)
        return torch.cat([*(each.flatten() for each in found), share * torch.stack(terms).detach()]).cpu().numpy()

    def play(self, games: tuple[NetworkManager, Sequence[Friendly]], shards: range) -> list[list[Tally]]:
        """By shard and friendly."""
        manager, friendlies = games
        return [[play_friendly(manager, each.share(shard, self._count)) for each in friendlies] for shard in shards]
