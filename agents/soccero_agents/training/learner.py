"""The weights, the matches and the league of a run: one rollout and one update at a time."""

import copy
import functools
import math
import pickle
from typing import Any

import numpy as np
import torch

from soccero_agents.managers.common.design import UNTRAINED, Weights
from soccero_agents.managers.common.objective import RESULT_IN_GOALS, Objective
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.common.self_play import ITSELF
from soccero_agents.policies.common.source import Source
from soccero_agents.training.config import Config
from soccero_agents.training.league import League
from soccero_agents.training.ppo import MAX_GRADIENT_NORM, TERMS
from soccero_agents.training.squad import Squad
from soccero_agents.training.trainee import Brief, Tensors, Trainee
from soccero_agents.training.worker import TARGET, Orders, Report
from soccero_gym import InputError, Manager, load_manager
from soccero_gym.compiling import Array
from soccero_gym.managers import manager_from
from soccero_gym.seeds import stream_from


class DivergedError(InputError):
    """The loss or the weights stopped being finite."""


def _target_of(config: Config, opponent: Any) -> Manager | None:
    if config.opponent is None and opponent is not None:
        raise InputError("give the opponent a name in the config too, for the run to record")
    if opponent is not None:
        return manager_from(opponent, config.rules)
    return None if config.opponent is None else load_manager(config.opponent, config.rules)


def _pulled(average: Array, latest: Array, share: float) -> Array:
    """A count, such as a batch norm's, is not averaged."""
    return np.asarray(average + share * (latest - average)) if latest.dtype.kind == "f" else latest


class Learner:
    """The workers hold nothing from one rollout to the next that is not here too. Close `squad` to end them."""

    def __init__(
        self,
        config: Config,
        seed: int,
        network: Source | None = None,
        opponent: Any = None,
        workers: int | None = 1,
        ray: str | None = None,
    ) -> None:
        brief = Brief(config, seed, network, _target_of(config, opponent))
        self.config = config
        self.seed = seed
        self.steps = 0
        self.rng = np.random.default_rng(stream_from(seed, "training"))
        self.objective = Objective.of(0.0)
        self.trainee = Trainee(brief, torch.device("cpu"))
        self.average = self.trainee.weights()
        self.export()  # a network that cannot be saved is refused now, and not after an hour
        first = stream_from(seed, "matches") >> 16
        kick_off = functools.partial(self.trainee.recipe.env.kick_off, config.rules)
        self.fixtures = [pickle.dumps(kick_off(len(rows), first + rows.start)) for rows in config.shard_rows()]
        self.squad = Squad(brief, workers, ray)
        self.league = League(config, stream_from(seed, "rating") >> 16, self.squad.play)

    @property
    def _decay(self) -> float:
        """Schedules follow the steps taken, not the budget, so a resumed run is the same as an unbroken one."""
        return 1 / math.sqrt(1 + self.steps / self.config.decay_steps)

    def begin(self) -> None:
        """Set up a new run, as `restore` does a resumed one."""
        if self.config.start_from is not None:
            self.average = self._starting_weights(self.config.start_from)
            self.trainee.load(self.average)
        self._set_objective()
        recipe = self.trainee.recipe
        for shard, fixtures in enumerate(map(pickle.loads, self.fixtures)):
            env = recipe.env(recipe.setup, fixtures, self.rng)
            env.odds = self._odds()
            env.stagger()
            self.fixtures[shard] = pickle.dumps(fixtures)

    def _starting_weights(self, name: str) -> Tensors:
        manager = load_manager(name, self.config.rules)
        if not isinstance(manager, NetworkManager):
            raise InputError(f"start_from: {name} is not a trained manager, so it has no weights")
        if not self._fits(manager.weights):
            raise InputError(f"start_from: {name} has another policy, width or units than this run's network")
        return {key: np.array(manager.weights[key], own.dtype) for key, own in self.average.items()}

    def _fits(self, weights: Weights) -> bool:
        shapes = {name: array.shape for name, array in weights.items() if not name.startswith(UNTRAINED)}
        return shapes == {name: array.shape for name, array in self.average.items()}

    def export(self) -> Weights:
        """The running average of the weights, which plays better than the latest, as a manager takes it."""
        return self.trainee.recipe.export(self.trainee.policy, self.average)

    def manager(self, weights: Weights | None = None) -> NetworkManager:
        manager = NetworkManager(self.config.rules, self.config.policy, weights or self.export(), "learner")
        manager.winning = self.objective.result / RESULT_IN_GOALS
        manager.shaping = self.objective.shaping
        return manager

    def _odds(self) -> dict[int, float]:
        if self.config.opponent is not None:
            return {TARGET: 1.0}
        odds = {number: self.config.league * share for number, share in self.league.odds().items()}
        return {ITSELF: 1 - self.config.league if odds else 1.0, **odds}

    def _set_objective(self) -> None:
        faded = 1.0 if self.config.start_from else min(1.0, self.steps / self.config.fade_steps)
        self.objective = Objective.of(faded * self.config.winning, (1 - faded) * self.config.shaping)
        fixed = self.trainee.recipe.fixed_tensors(self.objective)
        self.trainee.load(fixed)
        self.average = {**self.average, **fixed}

    def advance(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Returns its metrics."""
        config = self.config
        self._set_objective()
        seed = int(self.rng.integers(2**63))
        entropy = config.entropy * self._decay
        orders = Orders(self.steps, seed, self.trainee.weights(), self.average, self.objective, entropy, self._odds())
        moments = self.trainee.policy.optimizer.state_dict()
        reports, terms = self.squad.carry_out(functools.partial(self._learn, orders, moments))
        weights = self.trainee.weights()
        if not all(np.isfinite(each).all() for each in (terms[0], *weights.values())):
            raise DivergedError(f"the loss stopped being finite after {self.steps:,} steps; try a lower learning_rate")
        metrics = {f"train/{name}": float(value) for name, value in zip(TERMS, terms, strict=True)}
        metrics["train/learning_rate"] = config.learning_rate * self._decay
        metrics["train/explained_variance"] = float(np.mean([each.explained_variance for each in reports]))
        self.fixtures = [each.fixtures for each in reports]
        self.steps += config.matches * config.rollout
        rollouts = self.steps // (config.matches * config.rollout)
        metrics |= {"train/clip_range": config.clip, "train/n_updates": rollouts * config.epochs}
        pull = max(1 - config.averaging, 10 / (rollouts + 9))  # never further back than a tenth of the run
        self.average = {name: _pulled(self.average[name], each, pull) for name, each in weights.items()}
        return metrics | self._note_scores([score for each in reports for score in each.scores])

    def _learn(self, orders: Orders, moments: dict[str, Any]) -> tuple[list[Report], Array]:
        """From those weights and that state of the optimiser. Returns the means of the loss's terms too."""
        optimiser = self.trainee.policy.optimizer
        self.trainee.load(orders.weights)
        optimiser.load_state_dict(copy.deepcopy(moments))
        for group in optimiser.param_groups:
            group["lr"] = self.config.learning_rate * self._decay
        pool = {number: each.manager.weights for number, each in self.league.pool.items()}
        reports = self.squad.collect(orders, pool, self.fixtures)
        return reports, np.mean([self._update() for _ in range(self.config.epochs * self.config.rollout)], axis=0)

    def _update(self) -> Array:
        """On one minibatch. Returns the loss's terms."""
        parameters = self.trainee.parameters
        total, buffers = self.squad.gradient(self.trainee.weights())
        *gradients, terms = torch.tensor(total).split([*(each.numel() for each in parameters), len(TERMS)])
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient.view(parameter.shape))
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
        self.trainee.policy.optimizer.step()
        self.trainee.load(buffers)
        return terms.numpy().copy()

    def _note_scores(self, finished: list[tuple[int, ...]]) -> dict[str, float]:
        scores = np.array(finished).reshape(-1, 3)
        points = (1 + np.sign(scores[:, 1] - scores[:, 2])) / 2
        frozen = scores[:, 0] != ITSELF
        for number, taken in zip(scores[:, 0].tolist(), points.tolist(), strict=True):
            self.league.note_result(number, taken)
        metrics = {"play/goals": float(scores[:, 1:].sum(axis=1).mean())} if len(scores) else {}
        return metrics | ({"play/points": float(points[frozen].mean())} if frozen.any() else {})

    def state(self) -> tuple[dict[str, Any], dict[str, Tensors]]:
        """JSON data, and groups of tensors."""
        policy = self.trainee.policy
        optimiser = {
            f"{name}.{key}": value.numpy()
            for name, parameter in policy.named_parameters()
            for key, value in policy.optimizer.state.get(parameter, {}).items()
        }
        pool = {f"pool-{number}": each.manager.weights for number, each in self.league.pool.items()}
        data = {"steps": self.steps, "rng": self.rng.bit_generator.state, "league": self.league.state()}
        groups = {"policy": self.trainee.weights(), "average": self.average, "optimiser": optimiser, **pool}
        shards = [pickle.loads(each).state() for each in self.fixtures]
        return {
            **data,
            "matches": {key: [each for shard in shards for each in shard[key]] for key in shards[0]},
        }, groups

    def restore(self, data: dict[str, Any], groups: dict[str, Tensors]) -> None:
        if not self._fits(groups["policy"]):
            raise InputError("its weights are of other shapes than this run's network: has the network been changed?")
        if len(data["matches"]["opponent"]) != self.config.matches:
            raise InputError(f"it holds {len(data['matches']['opponent'])} matches, not {self.config.matches}")
        self.steps = data["steps"]
        self.rng.bit_generator.state = data["rng"]
        self.average = groups["average"]
        self.trainee.load(groups["policy"])
        moments = groups.get("optimiser", {})
        for name, parameter in self.trainee.policy.named_parameters():
            if f"{name}.step" in moments:  # it has had a gradient
                self.trainee.policy.optimizer.state[parameter] = {
                    key: torch.empty_like(parameter).copy_(torch.tensor(moments[f"{name}.{key}"]))
                    for key in ("exp_avg", "exp_avg_sq")
                } | {"step": torch.tensor(moments[f"{name}.step"])}
        self.league.restore(data["league"], {number: groups[f"pool-{number}"] for number, *_ in data["league"]["pool"]})
        for shard, rows in enumerate(self.config.shard_rows()):
            fixtures = pickle.loads(self.fixtures[shard])
            fixtures.restore({key: each[rows.start : rows.stop] for key, each in data["matches"].items()})
            self.fixtures[shard] = pickle.dumps(fixtures)
