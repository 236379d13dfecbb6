"""PPO on some shards of the matches: the rollout, its advantages, and the gradient of each minibatch.

This is what a worker holds. What it does for a shard depends on the request and the shard alone, and the gradients are
added in one order whoever holds which, so the number of workers changes no result.
"""

import functools
import os
import pickle
import random
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from soccero_agents.core.units import Objective
from soccero_agents.managers.networks import Weights
from soccero_agents.policies.network import Source
from soccero_agents.policies.policy import Observations, Policy, Rollout
from soccero_agents.policies.registry import policy_for
from soccero_agents.policies.self_play import Opponent, SelfPlay, Setup
from soccero_agents.training.config import Config
from soccero_agents.training.league import EvaluationGames, Frozen
from soccero_gym import InputError, Manager
from soccero_gym.compiling import Array
from soccero_gym.compiling.progress import stopwatch
from soccero_gym.errors import describe_error
from soccero_gym.seeds import stream_from

VALUE_WEIGHT = 2.0
TERMS = ("loss", "policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")

Sums = dict[range, Array]  # of the gradients of runs of shards


class Job(NamedTuple):
    """What stays the same throughout a run."""

    config: Config
    seed: int
    network: Source | None  # the user's own
    guide: Manager | None
    teacher: Any  # as `Setup` has it
    opponents: dict[int, list[Manager]]  # the config's, by their numbers, each under every rule set

    def policy(self, device: str = "cpu") -> Policy:
        """With the run's first weights. It seeds the global generators, which a network's `__init__` may draw on."""
        config, seed = self.config, stream_from(self.seed, "weights") >> 32
        random.seed(seed)
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        setup = Setup(
            config.rule_sets,
            config.discount,
            config.plays_itself,
            device,
            config.own,
            self.network,
            self.guide,
            self.teacher,
        )
        return policy_for(config.policy, setup).to(device)


class RolloutRequest(NamedTuple):
    steps: int
    seed: int
    weights: Weights
    average: Weights
    objective: Objective
    entropy: float
    odds: dict[int, float]  # of each opponent, for the matches that start


class Report(NamedTuple):
    """Of one shard's rollout."""

    state: bytes  # its `EnvState`, pickled so that the copy from before the rollout stays as it was
    scores: list[tuple[int, ...]]
    explained_variance: float
    seconds_compiling: float


class Minibatch(NamedTuple):
    """One step of each of a shard's matches."""

    observations: Observations
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor


class Shard(NamedTuple):
    matches: SelfPlay
    rollout: Rollout
    minibatches: Iterator[Minibatch]


class RolloutWorker:
    """Its public methods take what all workers are told, and then what this one is."""

    def __init__(self, job: Job) -> None:
        torch.set_num_threads(job.config.threads)
        self.config = job.config
        self.device = _usable(job.config.device)
        self.policy = job.policy(self.device)
        self.shards: dict[int, Shard] = {}
        self._all = range(len(job.config.shard_rows()))
        self._opponents: dict[int, Opponent] = {number: each.__getitem__ for number, each in job.opponents.items()}

    def lacking(self, pool: list[int], _: Any) -> list[int]:
        """Forgets the snapshots that have left the pool, and returns those that it has yet to be given."""
        self._opponents = {number: each for number, each in self._opponents.items() if number < 0 or number in pool}
        return [number for number in pool if number not in self._opponents]

    def meet(self, _: Any, snapshots: dict[int, Frozen]) -> None:
        for number, frozen in snapshots.items():
            self._opponents[number] = functools.cache(lambda at, it=frozen: it.under(self.config.rule_sets[at]))

    def collect(self, request: RolloutRequest, states: dict[int, bytes]) -> list[Report]:
        """One rollout of each of those shards, which it keeps for the gradients."""
        self._entropy = request.entropy
        self.shards = {}
        if self.device == "cuda":
            torch.use_deterministic_algorithms(True, warn_only=True)
        return [self._collect(request, number, each) for number, each in states.items()]

    @torch.no_grad()
    def _collect(self, request: RolloutRequest, number: int, pickled: bytes) -> Report:
        config, policy = self.config, self.policy.eval()
        load_weights(policy, request.weights)
        start = time.monotonic()
        with stopwatch() as clock:
            state, rng = pickle.loads(pickled), np.random.default_rng([request.seed, number])
            matches = policy.matches(policy.setup, state, rng, request.objective, request.odds, self._opponents)
            policy.prepare(matches, request.average, request.steps)
            self._seed_torch(rng)

            # The rollout.
            matches.let_opponents_play()
            seen, steps = [], []
            for _ in range(config.rollout):
                observations = self._tensors(matches.observe())
                actions, log_probs, values = (each.cpu().numpy() for each in policy.act(observations))
                rewards, discounts, hindsight = matches.step(actions)
                seen.append(observations | self._tensors(hindsight))
                steps.append((actions, log_probs, values, rewards, discounts))
            rollout = Rollout(seen, *map(np.array, zip(*steps, strict=True)))

            # Its advantages.
            last_values = policy.values(self._tensors(matches.observe())).cpu().numpy()
            advantages = policy.advantages(rollout, last_values, config.gae_lambda)
            returns = advantages + rollout.values
            compiling = time.monotonic() - start - clock()

        # Its minibatches: each epoch shuffles whole steps.
        columns = [torch.as_tensor(each, device=self.device) for each in (*rollout[1:3], advantages, returns)]
        order = (step for _ in range(config.epochs) for step in rng.permutation(config.rollout))
        minibatches = (Minibatch(seen[step], *(each[step] for each in columns)) for step in order)
        self.shards[number] = Shard(matches, rollout, minibatches)
        explained = float(1 - advantages.var() / returns.var()) if returns.var() else 0.0
        return Report(pickle.dumps(state), matches.scores, explained, compiling)

    def _loss(self, batch: Minibatch) -> list[Tensor]:
        """PPO's clipped objective. Returns the TERMS, of which the first is the one to minimise."""
        clip = self.config.clip
        log_probs, entropy, values = self.policy.evaluate(batch.observations, batch.actions)
        value_loss = self.policy.value_loss(batch.observations, values, batch.returns)
        entropy_loss = -entropy.mean()
        if self.policy.imitates:
            policy_loss, zero = -log_probs.mean(), value_loss.new_zeros(())
            return [policy_loss + VALUE_WEIGHT * value_loss, policy_loss, value_loss, entropy_loss, zero, zero]
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        log_ratios = log_probs - batch.log_probs
        ratios = log_ratios.exp()
        policy_loss = -torch.minimum(advantages * ratios, advantages * ratios.clamp(1 - clip, 1 + clip)).mean()
        loss = policy_loss + self._entropy * entropy_loss + VALUE_WEIGHT * value_loss
        with torch.no_grad():
            approx_kl, clipped = (ratios - 1 - log_ratios).mean(), ((ratios - 1).abs() > clip).float().mean()
        return [loss, policy_loss, value_loss, entropy_loss, approx_kl, clipped]

    def gradients(self, weights: Weights, _: Any) -> tuple[Sums, Weights]:
        """Of the next minibatch, each followed by its TERMS. Also the buffers, as its first shard left them."""
        policy = self.policy.train()
        parameters = [each for each in policy.parameters() if each.requires_grad]
        load_weights(policy, weights)
        sums: Sums = {}
        buffers: Weights = {}
        for number, shard in self.shards.items():
            load_weights(policy, {name: weights[name] for name in buffers})
            self._seed_torch(shard.matches.rng)
            share = len(shard.matches.everyone) / self.config.matches
            terms = self._loss(next(shard.minibatches))
            found = torch.autograd.grad(share * terms[0], parameters, materialize_grads=True)
            flat = torch.cat([*(each.flatten().float() for each in found), share * torch.stack(terms).detach()])
            sums = joined(sums | {range(number, number + 1): flat.cpu().numpy()}, self._all)
            buffers = buffers or weights_of(policy, {name for name, _ in policy.named_buffers()})
        return sums, buffers

    def evaluate(self, games: tuple[Frozen, Sequence[EvaluationGames]], shards: range) -> list[list[Array]]:
        """By shard, and then as they were asked for."""
        ours, wanted = games
        return [[each.play_share(self.config, ours, shard, len(self._all)) for each in wanted] for shard in shards]

    def _tensors(self, arrays: dict[str, Any]) -> Observations:
        return {name: torch.as_tensor(each, device=self.device) for name, each in arrays.items()}

    def _seed_torch(self, rng: np.random.Generator) -> None:
        """So that the run's one generator is all the random state there is."""
        (torch.default_generator if self.device == "cpu" else torch.cuda).manual_seed(int(rng.integers(2**63)))


def joined(sums: Sums, shards: range) -> Sums:
    """The same, with each branch of a binary tree over `shards` added up if all its parts are there."""
    if shards in sums:
        return {shards: sums[shards]}
    if len(shards) == 1:
        return {}
    left, right = shards[: len(shards) // 2], shards[len(shards) // 2 :]
    parts = joined(sums, left) | joined(sums, right)
    return {shards: parts[left] + parts[right]} if left in parts and right in parts else parts


def as_array(tensor: Tensor) -> Array:
    """A copy, in C's order whatever the tensor's strides. NumPy has no bfloat16."""
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().cpu().numpy().copy()


def weights_of(module: torch.nn.Module, names: set[str] | None = None) -> dict[str, Array]:
    """Those of that name, or all."""
    tensors = {} if names == set() else module.state_dict()
    return {name: as_array(tensor) for name, tensor in tensors.items() if names is None or name in names}


def load_weights(module: torch.nn.Module, weights: Weights) -> None:
    """All of them, or some."""
    tensors = module.state_dict() if weights else {}
    for name, array in weights.items():
        tensors[name].copy_(torch.from_numpy(array if array.flags.writeable else array.copy()))


def _usable(device: str) -> str:
    """torch calls a card available that its build cannot compute on, so this tries it."""
    if device == "cpu":
        return device
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        torch.ones(2, device="cuda").sum().item()
    except (AssertionError, RuntimeError) as error:
        if device == "auto":
            return "cpu"
        cause = f'device is "cuda", but torch can use no GPU here ({describe_error(error)})'
        raise InputError(f"{cause}; train with --device cpu") from None
    return "cuda"
