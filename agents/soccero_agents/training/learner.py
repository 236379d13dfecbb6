"""MaskablePPO, its matches and its league: one rollout and one update at a time."""

import math
import os
import pkgutil
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger

from soccero_agents.managers.common.design import GRAPH, Weights
from soccero_agents.managers.common.objective import RESULT_IN_GOALS, Objective
from soccero_agents.managers.designs import DESIGNS, OWN_DESIGN
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.policies.common.recipe import Recipe
from soccero_agents.policies.common.self_play import ITSELF, Setup
from soccero_agents.policies.common.source import Source
from soccero_agents.training.config import Config
from soccero_agents.training.league import League
from soccero_gym import InputError, Manager, load_manager
from soccero_gym.compiling import Array
from soccero_gym.managers import manager_from
from soccero_gym.seeds import stream_from

TARGET = -2  # the number of the config's `opponent`
ADAM = {"eps": 1e-6, "betas": (0.9, 0.99), "fused": True}

Tensors = dict[str, Array]


class DivergedError(InputError):
    """The loss or the weights stopped being finite."""


def _prepare_torch(config: Config) -> None:
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError('device is "cuda", but torch finds no GPU; choose from auto, cpu')
    torch.set_num_threads(config.threads)
    # A wide masked softmax can fail torch's check that it sums to 1, through rounding alone.
    torch.distributions.Distribution.set_default_validate_args(False)
    if config.device != "cpu" and torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)


def _recipe_for(config: Config, network: Source | None) -> Recipe:
    if config.policy == OWN_DESIGN and network is None:
        raise InputError("name the network to train with --network module:Class; a file cannot, since none runs code")
    one_opponent = config.opponent is not None
    setup = Setup(config.rules, config.matches, config.discount, one_opponent, config.device, config.own, network)
    kind: type[Recipe] = pkgutil.resolve_name(f"soccero_agents.policies.{DESIGNS[config.policy].recipe}")
    return kind(setup)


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
    def __init__(self, config: Config, seed: int, network: Source | None = None, opponent: Any = None) -> None:
        _prepare_torch(config)
        self.config = config
        self.seed = seed
        self.steps = 0
        self.rng = np.random.default_rng(stream_from(seed, "training"))
        self.league = League(config, stream_from(seed, "rating") >> 16)
        self.target = _target_of(config, opponent)
        self.recipe = _recipe_for(config, network)
        self.env = self.recipe.env(self.recipe.setup, stream_from(seed, "matches") >> 16, self.rng)
        self.model = MaskablePPO(
            self.recipe.policy,
            self.env,
            learning_rate=lambda _: config.learning_rate * self._decay,
            n_steps=config.rollout,
            batch_size=config.matches,
            n_epochs=config.epochs,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip,
            vf_coef=2.0,
            max_grad_norm=1.0,
            rollout_buffer_class=self.recipe.buffer,
            rollout_buffer_kwargs={"env": self.env},
            policy_kwargs={**self.recipe.policy_arguments(), "optimizer_kwargs": dict(ADAM)},
            seed=stream_from(seed, "weights") >> 32,
            device=config.device,
        )
        self.model.set_logger(Logger(None, []))
        self.model._update_info_buffer = lambda infos, dones: None  # type: ignore[method-assign, assignment, misc]  # slow, and unused
        self.average = self._weights()
        self.export()  # a network that cannot be saved is refused now, and not after an hour

    @property
    def _decay(self) -> float:
        """Schedules follow the steps taken, not the budget, so a resumed run is the same as an unbroken one."""
        return 1 / math.sqrt(1 + self.steps / self.config.decay_steps)

    def _weights(self) -> Tensors:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.model.policy.state_dict().items()}

    def _load_weights(self, weights: Weights) -> None:
        self.model.policy.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def begin(self) -> None:
        """Set up a new run, as `restore` does a resumed one."""
        if self.config.start_from is not None:
            self.average = self._starting_weights(self.config.start_from)
            self._load_weights(self.average)
        self._prepare_matches()
        self.env.stagger()

    def _starting_weights(self, name: str) -> Tensors:
        manager = load_manager(name, self.config.rules)
        if not isinstance(manager, NetworkManager):
            raise InputError(f"start_from: {name} is not a trained manager, so it has no weights")
        if not self._fits(manager.weights):
            raise InputError(f"start_from: {name} has another policy, width or units than this run's network")
        return {key: np.array(manager.weights[key], own.dtype) for key, own in self.average.items()}

    def _fits(self, weights: Weights) -> bool:
        shapes = {name: array.shape for name, array in weights.items() if name != GRAPH}
        return shapes == {name: array.shape for name, array in self.average.items()}

    def export(self) -> Weights:
        """The running average of the weights, which plays better than the latest, as a manager takes it."""
        return self.recipe.export(self.model.policy, self.average)

    def manager(self, weights: Weights | None = None) -> NetworkManager:
        manager = NetworkManager(self.config.rules, self.config.policy, weights or self.export(), "learner")
        manager.winning = self.env.objective.result / RESULT_IN_GOALS
        manager.shaping = self.env.objective.shaping
        return manager

    def _prepare_matches(self) -> None:
        opponents: dict[int, Manager] = {number: each.manager for number, each in self.league.pool.items()}
        odds = {number: self.config.league * share for number, share in self.league.odds().items()}
        self.env.odds = {ITSELF: 1 - self.config.league if odds else 1.0, **odds}
        if self.target is not None:
            opponents = {TARGET: self.target}
            self.env.odds = {TARGET: 1.0}
        self.env.opponents = opponents
        self.env.opponent[~np.isin(self.env.opponent, list(opponents))] = ITSELF if self.target is None else TARGET
        faded = 1.0 if self.config.start_from else min(1.0, self.steps / self.config.fade_steps)
        self.env.objective = Objective.of(faded * self.config.winning, (1 - faded) * self.config.shaping)
        self.average = dict(self.recipe.prepare_rollout(self.env, self.model.policy, self.average, self.steps))

    def advance(self) -> dict[str, float]:
        """Collect a rollout and learn from it. Returns its metrics."""
        model = self.model
        callback = ConvertCallback(None)
        self._prepare_matches()
        torch.manual_seed(int(self.rng.integers(2**63)))  # so the one generator is all the random state there is
        model.ent_coef = self.config.entropy * self._decay
        model._setup_learn(0, None)  # observes the matches, which go on from where they are
        callback.init_callback(model)
        model.collect_rollouts(self.env, callback, model.rollout_buffer, self.config.rollout, self.recipe.uses_masks)
        model.train()
        metrics = {name: float(value) for name, value in model.logger.name_to_value.items()}
        weights = self._weights()
        if not math.isfinite(metrics["train/loss"]) or not all(np.isfinite(each).all() for each in weights.values()):
            raise DivergedError(f"the loss stopped being finite after {self.steps:,} steps; try a lower learning_rate")
        self.steps += self.config.matches * self.config.rollout
        rollouts = self.steps // (self.config.matches * self.config.rollout)
        pull = max(1 - self.config.averaging, 10 / (rollouts + 9))  # never further back than a tenth of the run
        self.average = {name: _pulled(self.average[name], each, pull) for name, each in weights.items()}
        return metrics | self._note_scores()

    def _note_scores(self) -> dict[str, float]:
        scores = np.array(self.env.scores).reshape(-1, 3)
        self.env.scores = []
        points = (1 + np.sign(scores[:, 1] - scores[:, 2])) / 2
        frozen = scores[:, 0] != ITSELF
        for number, taken in zip(scores[:, 0].tolist(), points.tolist(), strict=True):
            self.league.note_result(number, taken)
        metrics = {"play/goals": float(scores[:, 1:].sum(axis=1).mean())} if len(scores) else {}
        return metrics | ({"play/points": float(points[frozen].mean())} if frozen.any() else {})

    def state(self) -> tuple[dict[str, Any], dict[str, Tensors]]:
        """JSON data, and groups of tensors."""
        moments = self.model.policy.optimizer.state
        optimiser = {
            f"{name}.{key}": value.cpu().numpy()
            for name, parameter in self.model.policy.named_parameters()
            for key, value in moments.get(parameter, {}).items()
        }
        pool = {f"pool-{number}": each.manager.weights for number, each in self.league.pool.items()}
        data = {"steps": self.steps, "rng": self.rng.bit_generator.state, "league": self.league.state()}
        groups = {"policy": self._weights(), "average": self.average, "optimiser": optimiser, **pool}
        return {**data, "matches": self.env.state()}, groups

    def restore(self, data: dict[str, Any], groups: dict[str, Tensors]) -> None:
        if not self._fits(groups["policy"]):
            raise InputError("its weights are of other shapes than this run's network: has the network been changed?")
        self.steps = data["steps"]
        self.rng.bit_generator.state = data["rng"]
        self.average = groups["average"]
        self._load_weights(groups["policy"])
        moments = groups.get("optimiser", {})
        for name, parameter in self.model.policy.named_parameters():
            if f"{name}.step" in moments:  # it has had a gradient
                self.model.policy.optimizer.state[parameter] = {
                    key: torch.tensor(moments[f"{name}.{key}"], device=parameter.device)
                    for key in ("step", "exp_avg", "exp_avg_sq")
                }
        self.league.restore(data["league"], {number: groups[f"pool-{number}"] for number, *_ in data["league"]["pool"]})
        self.env.restore(data["matches"])
