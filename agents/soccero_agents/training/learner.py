"""The learner: a run's weights, matches and league, and one iteration of PPO over its workers."""

import copy
import functools
import logging
import math
import pickle
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch

from soccero_agents.core.units import RESULT_IN_GOALS, Objective
from soccero_agents.managers.networks import UNTRAINED, Weights
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.network import Source
from soccero_agents.policies.searched import Search
from soccero_agents.policies.self_play import ITSELF, EnvState
from soccero_agents.training.checkpoints import Groups
from soccero_agents.training.config import Config, even_parts, is_self, spec_of
from soccero_agents.training.league import EvaluationGames, Frozen, League
from soccero_agents.training.ppo import (
    TERMS,
    Job,
    Report,
    RolloutRequest,
    RolloutWorker,
    as_array,
    joined,
    load_weights,
    weights_of,
)
from soccero_agents.training.soap import Soap
from soccero_agents.workers import Serialized, WorkerGroup, WorkerLostError, worker_count
from soccero_gym import InputError, Manager
from soccero_gym.compiling import Array
from soccero_gym.envs import TwoSeats
from soccero_gym.files import reading
from soccero_gym.managers import close, refuse_memory, remembers
from soccero_gym.references import is_ours
from soccero_gym.seeds import stream_from

ADAM: dict[str, Any] = {"eps": 1e-6, "betas": (0.9, 0.99), "fused": True}
OPTIMISERS = {"adam": torch.optim.Adam, "soap": Soap}
MAX_GRADIENT_NORM = 1.0
FIRST_OPPONENT = -2  # the config's opponents are numbered down from here, and snapshots by their steps
SECONDS_WORTH_SHARING = 3.0  # a shorter run is over before a worker has loaded torch
RETRIES = 3  # of one iteration whose worker is lost

Result = TypeVar("Result")


class Learner:
    """The workers hold nothing from one iteration to the next that is not here too. `close` ends them.

    Example:
        >>> learner = Learner(Config.of("five_a_side"), seed=0)
        >>> learner.begin()
        >>> metrics = learner.advance()
    """

    def __init__(
        self, config: Config, seed: int, network: Source | None = None, workers: int | None = 1, ray: str | None = None
    ) -> None:
        self.config = config
        self.seed = seed
        self.steps = 0
        self.seconds_compiling = 0.0  # on a cluster, where this process's stopwatch cannot see it
        self.rng = np.random.default_rng(stream_from(seed, "training"))
        self.objective = Objective.of(0.0)
        self._started: list[Manager] = []
        job = Job(
            config.model_copy(update={"start_from": None}),
            seed,
            network,
            self._guide(),
            self._teacher(),
            self._opponents(),
        )
        self._opponent_remembers = any(remembers(each[0]) for each in job.opponents.values())
        self.policy = job.policy()
        self._parameters = [each for each in self.policy.parameters() if each.requires_grad]
        self.optimiser = OPTIMISERS[config.optimiser](self.policy.parameter_groups(), **ADAM)
        self.average = weights_of(self.policy)
        self._exported: tuple[Weights, Weights] | None = None
        self.export()  # a network that cannot be saved is refused now, and not after an hour
        self.states = self._kick_off(stream_from(seed, "matches") >> 16)
        self.workers = _workers_for(job, workers, ray)
        self.league = League(config, stream_from(seed, "rating") >> 16, self.evaluate)

    # One iteration

    def advance(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Returns its metrics."""
        config = self.config
        decay = 1 / math.sqrt(1 + self.steps / config.decay_steps)  # by the steps, so a resumed run is an unbroken one
        self._set_objective()
        weights, moments = weights_of(self.policy), self.optimiser.state_dict()
        seed, entropy = int(self.rng.integers(2**63)), config.entropy * decay
        request = RolloutRequest(self.steps, seed, weights, self.average, self.objective, entropy, self._odds())

        def iterate(held: list[range]) -> tuple[list[Report], Array]:
            load_weights(self.policy, weights)
            self.optimiser.load_state_dict(copy.deepcopy(moments))
            for group in self.optimiser.param_groups:
                group["lr"] = group["rate"] * (config.learning_rate * decay)
            reports = self._collect(request, held)
            return reports, np.mean([self._descend(held) for _ in range(config.epochs * config.rollout)], axis=0)

        reports, terms = self._on_workers(iterate)
        latest = weights_of(self.policy)
        if not all(np.isfinite(each).all() for each in (terms[0], *(latest[name] for name in _finite(weights)))):
            raise InputError(f"the loss stopped being finite after {self.steps:,} steps; try a lower learning_rate")
        self.states = [each.state for each in reports]
        self.steps += config.matches * config.rollout
        rollouts = self.steps // (config.matches * config.rollout)
        pull = max(1 - config.averaging, 10 / (rollouts + 9))  # never further back than a tenth of the run
        self.average = {name: _pulled(self.average[name], each, pull) for name, each in latest.items()}

        metrics = dict(zip(TERMS, terms.tolist(), strict=True))
        metrics["explained_variance"] = float(np.mean([each.explained_variance for each in reports]))
        metrics |= {"learning_rate": config.learning_rate * decay, "clip_range": config.clip}
        metrics["n_updates"] = rollouts * config.epochs
        played = self._note_scores([score for each in reports for score in each.scores])
        return {f"train/{name}": value for name, value in metrics.items()} | played

    def _collect(self, request: RolloutRequest, held: list[range]) -> list[Report]:
        """A rollout of every shard, by `RolloutWorker.collect`, once each worker has met the league's snapshots."""
        pool = self.league.pool
        if any(lacking := self.workers.call("lacking", list(pool), held)):
            self.workers.call("meet", None, [{number: pool[number].frozen for number in each} for each in lacking])
        reports = self.workers.call("collect", request, [{at: self.states[at] for at in each} for each in held])
        if self.workers.here is None:
            self.seconds_compiling += max(sum(report.seconds_compiling for report in each) for each in reports)
        return [report for each in reports for report in each]

    def _descend(self, held: list[range]) -> Array:
        """One step on the `RolloutWorker.gradients` of every shard's minibatch. Returns the loss's terms."""
        answers = self.workers.call("gradients", weights_of(self.policy), held)
        (total,) = joined({at: each for sums, _ in answers for at, each in sums.items()}, range(held[-1].stop)).values()
        *gradients, terms = torch.tensor(total).split([*(each.numel() for each in self._parameters), len(TERMS)])
        for parameter, gradient in zip(self._parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient.view(parameter.shape))
        torch.nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM)
        self.optimiser.step()
        load_weights(self.policy, answers[0][1])  # buffers, such as a batch norm's statistics
        return terms.numpy().copy()

    def _on_workers(self, job: Callable[[list[range]], Result], retries: int = RETRIES) -> Result:
        """`job(the shards of each worker)`. If one is lost it starts again, so it must keep nothing until it ends."""
        try:
            return job(even_parts(len(self.states), self.workers.ready()))
        except WorkerLostError:
            if not retries:
                raise
        logging.getLogger(__name__).warning("A worker was lost, and its work is being done again.")
        return self._on_workers(job, retries - 1)

    def _set_objective(self) -> None:
        config = self.config
        is_from_scratch = config.start_from is None and config.teacher is None
        faded = min(1.0, self.steps / config.fade_steps) if is_from_scratch else 1.0
        self.objective = Objective.of(faded * config.winning, (1 - faded) * config.shaping)
        if config.searches:  # the potential is a first guess at the values, and cancels out of a search
            self.objective = Objective.of(config.winning, config.shaping)
        if fixed := self.policy.fixed_tensors(self.objective):
            load_weights(self.policy, fixed)
            self.average = {**self.average, **fixed}

    def _odds(self) -> dict[int, float]:
        """Of each opponent's number."""
        total = sum(weight for _, weight in self.config.opponents)
        shares = [weight / total for source, weight in self.config.opponents if not is_self(source)]
        odds = {FIRST_OPPONENT - index: share for index, share in enumerate(shares)}
        if self.config.plays_itself:
            own, league = max(0.0, 1 - sum(shares)), self.config.league if self.league.pool else 0.0
            odds[ITSELF] = own * (1 - league)
            odds |= {number: own * league * share for number, share in self.league.odds().items()}
        return odds

    def _note_scores(self, finished: list[tuple[int, ...]]) -> dict[str, float]:
        scores = np.array(finished).reshape(-1, 3)
        points = (1 + np.sign(scores[:, 1] - scores[:, 2])) / 2
        frozen = scores[:, 0] != ITSELF
        for number, taken in zip(scores[:, 0].tolist(), points.tolist(), strict=True):
            self.league.note_result(number, taken)
        metrics = {"play/goals": float(scores[:, 1:].sum(axis=1).mean())} if len(scores) else {}
        return metrics | ({"play/points": float(points[frozen].mean())} if frozen.any() else {})

    # Its manager

    def export(self) -> Weights:
        """The running average of the weights, which plays better than the latest, as a manager takes it."""
        if self._exported is None or self._exported[0] is not self.average:
            self._exported = self.average, self.policy.export(self.average)
        return self._exported[1]

    def manager(self, weights: Weights | None = None) -> NetworkManager:
        manager = NetworkManager(self.config.rules, self.config.policy, weights or self.export(), "learner")
        manager.winning = self.objective.result / RESULT_IN_GOALS
        manager.shaping = self.objective.shaping
        return manager

    def evaluate(self, ours: Frozen, wanted: Sequence[EvaluationGames]) -> list[Array]:
        """For each, our result and our goal difference by game."""
        answers = self._on_workers(lambda held: self.workers.call("evaluate", (ours, wanted), held))
        return [np.concatenate(parts) for parts in zip(*(shard for each in answers for shard in each), strict=True)]

    # Beginning and ending

    def _guide(self) -> Manager | None:
        if self.config.guide is None:
            return None
        with reading("guide"):
            return _plain(self.config.guide, self.config).load()

    def _teacher(self) -> Search | list[Manager] | None:
        config = self.config
        if config.teacher is None or config.searches:
            return Search(config.simulations, config.full_searches) if config.searches else None
        with reading("teacher"):
            managers = self._under_every_rule_set(config.teacher)
            refuse_memory(managers[0], "teaching")
        return managers

    def _under_every_rule_set(self, source: Any) -> list[Manager]:
        specs = [spec_of(source, rules) for rules in self.config.rule_sets]
        managers = [spec.load() for spec in specs]
        self._started += managers if specs[0].form != "object" else []
        return managers

    def _opponents(self) -> dict[int, list[Manager]]:
        sources = [each for each, _ in self.config.opponents if not is_self(each)]
        with reading("opponent"):
            return {FIRST_OPPONENT - index: self._under_every_rule_set(each) for index, each in enumerate(sources)}

    def _kick_off(self, first: int) -> list[bytes]:
        """Each shard's matches. An opponent that remembers is asked at its forced decisions too."""
        config = self.config
        if config.variants and not self.policy.matches.takes_rule_sets:
            raise InputError(f'the policy "{config.policy}" learns under one rule set; choose one, or another policy')
        arguments: dict[str, Any] = self.policy.seat_arguments() | {"illegal_action": "foul"}
        arguments |= {"skip_forced": False} if self._opponent_remembers else {}
        arguments |= {} if config.starts is None else {"starts": config.starts}
        rules = (dict(config.variants) if config.starts is None else list(config.rule_sets)) or config.rules
        shards = (TwoSeats(rules, len(rows), seed=first + rows.start, **arguments) for rows in config.shard_rows())
        return [pickle.dumps(EnvState.of(seats)) for seats in shards]

    def begin(self) -> None:
        """Set up a new run, as `restore` does a resumed one."""
        if self.config.start_from is not None:
            with reading("start_from"):
                self.average = self._starting_weights()
            load_weights(self.policy, self.average)
        self._set_objective()
        self._seat_opponents()

    def _seat_opponents(self) -> None:
        for shard, state in enumerate(map(pickle.loads, self.states)):
            matches = self.policy.matches(self.policy.setup, state, self.rng, self.objective, self._odds(), {})
            if self.config.starts is None and not self._opponent_remembers:
                matches.stagger()
            matches.draw_opponents(matches.everyone)
            self.states[shard] = pickle.dumps(state)

    def _starting_weights(self) -> dict[str, Array]:
        spec = _plain(self.config.start_from, self.config)
        if isinstance(spec.target, torch.nn.Module):
            weights: Weights = {f"net.{name}": each for name, each in weights_of(spec.target).items()}
        else:
            weights = getattr(spec.load(), "weights", {})
        if not (found := _shapes(weights)):
            raise InputError(f"{spec.name} holds no weights that training can go on from")
        if changed := sorted({name for name, _ in found.items() ^ _shapes(self.average).items()}):
            raise InputError(f"{spec.name} has another policy, width or units than this run's network, in {changed[0]}")
        return {name: np.array(weights[name], own.dtype) for name, own in self.average.items()}

    def close(self) -> None:
        self.workers.close()
        for manager in self._started:
            close(manager)

    # Checkpoints

    def state(self) -> tuple[dict[str, Any], Groups]:
        """JSON data, and groups of tensors."""
        moments = {
            f"{name}.{key}": as_array(value)
            for name, parameter in self.policy.named_parameters()
            for key, value in self.optimiser.state.get(parameter, {}).items()
        }
        pool = {f"pool-{number}": dict(each.frozen.weights) for number, each in self.league.pool.items()}
        shards = [pickle.loads(each).state() for each in self.states]
        matches = {key: [each for shard in shards for each in shard[key]] for key in shards[0]}
        data = {"steps": self.steps, "rng": self.rng.bit_generator.state, "league": self.league.state()}
        groups = {"policy": weights_of(self.policy), "average": self.average, "optimiser": moments, **pool}
        return {**data, "matches": matches}, groups

    def restore(self, data: dict[str, Any], groups: Groups) -> None:
        if _shapes(groups["policy"]) != _shapes(self.average):
            raise InputError("its weights are of other shapes than this run's network: has the network been changed?")
        if len(data["matches"]["opponent"]) != self.config.matches:
            raise InputError(f"it holds {len(data['matches']['opponent'])} matches, not {self.config.matches}")
        self.steps = data["steps"]
        self.rng.bit_generator.state = data["rng"]
        self.average = groups["average"]
        load_weights(self.policy, groups["policy"])
        parameters = dict(self.policy.named_parameters())
        for stored, array in groups.get("optimiser", {}).items():
            (name, _, key), moment = stored.rpartition("."), torch.tensor(array)
            if key.startswith("exp_avg"):  # with the parameter's strides
                moment = torch.empty_like(parameters[name]).copy_(moment)
            self.optimiser.state[parameters[name]][key] = moment
        self.league.restore(data["league"], {number: groups[f"pool-{number}"] for number, *_ in data["league"]["pool"]})
        if self._opponent_remembers:  # no checkpoint holds its memories, so the matches start anew
            self.states = self._kick_off(int(self.rng.integers(2**48)))
            self._seat_opponents()
            return
        for shard, rows in enumerate(self.config.shard_rows()):
            state = pickle.loads(self.states[shard])
            state.restore({key: each[rows.start : rows.stop] for key, each in data["matches"].items()})
            self.states[shard] = pickle.dumps(state)


def _plain(source: Any, config: Config) -> Any:
    """The spec of a manager of which only the weights count."""
    spec = spec_of(source, config.rules)
    if spec.variant is not None:
        raise InputError(f"only its weights are used, so +{spec.variant} has no effect; leave it out")
    return spec


def _shapes(weights: Weights) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items() if not name.startswith(UNTRAINED)}


def _finite(weights: Weights) -> list[str]:
    """A buffer, such as attention's mask, may hold infinities from the start."""
    return [name for name, array in weights.items() if np.isfinite(array).all()]


def _pulled(average: Array, latest: Array, share: float) -> Array:
    """A count, such as a batch norm's, is not averaged, and nor is a mask of infinities."""
    is_averaged = latest.dtype.kind == "f" and np.isfinite(latest).all()
    return np.asarray(average + share * (latest - average)) if is_averaged else latest


def _workers_for(job: Job, asked: int | None, ray: str | None) -> WorkerGroup:
    """By default one a core, unless an opponent is a user's code, of which copies might not play alike."""
    config, shards = job.config, len(job.config.shard_rows())
    count = worker_count(asked)
    if asked is not None and count > shards:
        advice = "a worker needs a shard, so set shards in the config of a new run"
        warnings.warn(f"this run has room for {shards} of the {count} workers; {advice}", stacklevel=4)
    is_default = asked is None and ray is None
    if asked is None:
        others = [*job.opponents.values(), *([job.teacher] if isinstance(job.teacher, list) else [])]
        is_users = any(not is_ours(each[0]) or remembers(each[0]) for each in others)
        count = shards if ray is not None else 1 if is_users else max(1, count // config.threads)
    make: Any = functools.partial(RolloutWorker, job)
    here = make() if ray is None else None
    if min(count, shards) > 1 or ray is not None:
        try:
            make = Serialized(make, "the network or the opponent", "train with one worker")
        except InputError:
            if not is_default:
                raise
            count = 1
    needs: dict[str, Any] = {"ray": ray, "cores": config.threads, "device": config.device}
    return WorkerGroup(make, min(count, shards), here=here, patience=SECONDS_WORTH_SHARING * is_default, **needs)
