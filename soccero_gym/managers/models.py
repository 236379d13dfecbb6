"""A model of Stable-Baselines3 as a manager, with the statistics that it was trained under."""

import functools
import inspect
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.errors import InputError, shown
from soccero_gym.files.text import AnyPath
from soccero_gym.managers.asking import without_torch
from soccero_gym.managers.functions import FunctionManager
from soccero_gym.managers.modules import playing, sample
from soccero_gym.observations.kinds import OBSERVATIONS, observation_space
from soccero_gym.rules import Rules


class MissingStatisticsError(InputError):
    """The model learnt from normalised observations, and would play nonsense on raw ones."""


class ModelManager:
    """Samples among the legal actions with the caller's generator, so that results repeat.

    `statistics` is the `VecNormalize` that the model was trained under; by default, the one that it is attached to.
    `observation` is preferred if several kinds have the model's shape. A Q-network always plays its best action.
    """

    def __init__(
        self,
        model: Any,
        rules: Rules | AnyPath,
        statistics: Any = None,
        *,
        deterministic: bool = False,
        observation: Any = "vector",
    ) -> None:
        rules = Rules.load(rules)
        if not _is_model(model):
            raise InputError(f"{shown(model)} is not a model of Stable-Baselines3")
        self.name = type(model).__name__
        self.policy = getattr(model, "policy", model)
        self.deterministic = deterministic or not hasattr(self.policy, "get_distribution")
        self.observation = _observation(self.policy, rules, observation)
        if statistics is None and hasattr(model, "get_vec_normalize_env"):
            statistics = model.get_vec_normalize_env()
        if statistics is None and _saw_other_observations(model, rules, self.observation):
            raise MissingStatisticsError(
                "the model was trained on normalised observations, and is meaningless without their statistics; give "
                "soccero_gym.managers.ModelManager(model, rules, statistics=VecNormalize.load(file, env))"
            )
        self._normalise = None if statistics is None else _normaliser(statistics, model)

    def act(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        masks = np.asarray(masks, bool)
        if self._normalise is not None:
            observations = self._normalise(observations)
        with playing(self.policy):
            scores = without_torch(self._scores(self.policy.obs_to_tensor(observations)[0], masks))
        return np.where(masks, scores, -np.inf).argmax(axis=1) if self.deterministic else sample(scores, masks, rng)

    def _scores(self, observations: Any, masks: Array) -> Any:
        """Logits, or the values of the actions."""
        if hasattr(self.policy, "q_net"):
            return self.policy.q_net(observations)
        if hasattr(self.policy, "quantile_net"):
            return self.policy.quantile_net(observations).mean(dim=1)
        takes_masks = "action_masks" in inspect.signature(self.policy.get_distribution).parameters
        return self.policy.get_distribution(observations, *[masks] * takes_masks).distribution.logits


def model_manager(source: Any, rules: Rules, observation: Any) -> Any:
    """The manager for a model, for its `predict`, or for anything else that predicts. Otherwise None."""
    keywords = source.keywords if isinstance(source, functools.partial) else {}
    method = source.func if isinstance(source, functools.partial) else source
    model = getattr(method, "__self__", None) if getattr(method, "__name__", None) == "predict" else source
    if _is_model(model):
        return ModelManager(model, rules, deterministic=keywords.get("deterministic", False), observation=observation)
    if not callable(source) and callable(getattr(source, "predict", None)):
        return _Predictor(source, observation)
    return None


class _Predictor(FunctionManager):
    """Any other object with `predict`, which may return `(action, state)`."""

    def __init__(self, model: Any, observation: Any) -> None:
        super().__init__(model.predict, observation)
        self.name = type(model).__name__

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> list[int]:
        return [each[0] if isinstance(each, tuple) else each for each in super().act(observations, masks, rng)]


def _is_model(source: Any) -> bool:
    return hasattr(source, "predict") and hasattr(getattr(source, "policy", source), "obs_to_tensor")


def _observation(policy: Any, rules: Rules, preferred: Any) -> Any:
    """What to show the policy. It is refused if it does not fit the rules."""
    if hasattr(policy, "lstm_actor"):
        raise InputError("a recurrent model needs a memory for each match, and a manager is not told which is which")
    shape = _shape(policy.observation_space)
    if getattr(policy.action_space, "n", None) == rules.board.actions:
        for kind in (getattr(policy, "observation", None), preferred, *OBSERVATIONS):
            space = observation_space(rules.board, kind) if kind in OBSERVATIONS else getattr(kind, "space", None)
            if _shape(space) == shape:
                return kind
        if callable(preferred) and not hasattr(preferred, "space"):
            return preferred
    raise InputError(f"it is for another board or a wrapped environment: it observes {shape}")


def _shape(space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _shape(each) for key, each in space.items()}
    return getattr(space, "shape", None)


def _saw_other_observations(model: Any, rules: Rules, kind: Any) -> bool:
    """A saved model does not say that it was normalised, but it keeps the last observations that it learnt from."""
    last = getattr(model, "_last_obs", None)
    if last is None:  # loading with an environment clears them; only `VecNormalize` leaves originals on policy
        return getattr(model, "_last_original_obs", None) is not None and not hasattr(model, "replay_buffer")
    if callable(kind):
        return getattr(model, "_last_original_obs", None) is not None
    space = observation_space(rules.board, kind)
    return bool(((last < space.low) | (last > space.high)).any())


def _normaliser(statistics: Any, model: Any) -> Any:
    """It holds the running moments, and not the environment, so it follows training and can be pickled."""
    if not hasattr(statistics, "norm_obs"):
        raise InputError(f"statistics must be a VecNormalize, not {shown(statistics)}")
    if not statistics.norm_obs:
        return None
    moments = statistics.obs_rms
    shapes = _shape(model.observation_space)
    for key, each in moments.items() if isinstance(moments, dict) else [(None, moments)]:
        if each.mean.shape != (shapes.get(key) if isinstance(shapes, dict) else shapes):
            raise InputError(f"the statistics have the shape {each.mean.shape}, and the model observes {shapes}")
        if each.count < 1 and getattr(model, "num_timesteps", 0):
            raise MissingStatisticsError(
                "the VecNormalize is new; use VecNormalize.load for the one that trained the model"
            )
    return functools.partial(_normalised, moments, statistics.epsilon, statistics.clip_obs)


def _normalised(moments: Any, epsilon: float, clip: float, observations: Any) -> Any:
    if isinstance(moments, dict):
        return observations | {
            key: _normalised(each, epsilon, clip, observations[key]) for key, each in moments.items()
        }
    return np.clip((observations - moments.mean) / np.sqrt(moments.var + epsilon), -clip, clip).astype(np.float32)
