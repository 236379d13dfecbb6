"""A model of Stable-Baselines3 as a manager. A model is its policy and the wrappers that it learnt behind."""

import copy
import functools
import inspect
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, Masks
from soccero_gym.engine.names import PHASES
from soccero_gym.errors import InputError, describe_error, shown
from soccero_gym.files import AnyPath
from soccero_gym.managers.modules import NetworkAdapter, Output, playing
from soccero_gym.managers.protocol import chooses_tactics, without_torch
from soccero_gym.observations import WithRules
from soccero_gym.observations.kinds import ALL_KINDS, observation_space, observe
from soccero_gym.rules import Rules
from soccero_gym.states import kick_offs
from soccero_gym.tactics import TACTICS

_PAIRED = {"observation", "action_mask"}  # the keys behind `MaskInObservation`
_LIBRARIES = ("gymnasium", "sb3_contrib", "soccero_gym", "stable_baselines3")  # their wrappers are known by type
_TRIAL_STEPS = 40
_OWN_WAY = (
    "if you can compute what it saw, give soccero_gym.managers.ModelManager(model, rules, observation=function), "
    "where function(games, sides) returns the observations"
)


class MissingStatisticsError(InputError):
    """The model learnt from normalised observations, and would play nonsense on raw ones."""


def is_model(source: Any) -> bool:
    return hasattr(source, "predict") and hasattr(getattr(source, "policy", source), "obs_to_tensor")


class ModelManager(NetworkAdapter):
    """A model of Stable-Baselines3 as a manager. It samples among the legal actions, with the caller's generator.

    Its choices are checked against the model's own `predict`. One that learnt behind a wrapper that changes
    observations or actions is refused, unless that is `VecNormalize` or `MaskInObservation`.

    Args:
        model: An algorithm or its policy. A recurrent one remembers, and a Q-network always plays its best action.
        rules: A name, a path or a `Rules`.
        statistics: The `VecNormalize` that it was trained under. By default, the one that it is attached to.
        deterministic: Always play the likeliest legal action.
        observation: A function `(games, sides)`, for a model of one's own observations. Ours are known by their space.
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
        if not is_model(model):
            raise InputError(f"{shown(model)} is not a model of Stable-Baselines3")
        self.name = type(model).__name__
        self.policy = policy = getattr(model, "policy", model)
        if not any(hasattr(policy, part) for part in ("get_distribution", "q_net", "quantile_net")):
            raise InputError(f"{type(policy).__name__} has neither a distribution nor Q-values to choose an action by")
        self.deterministic = deterministic or not hasattr(policy, "get_distribution")
        env = model.get_env() if hasattr(model, "get_env") else None
        is_given = callable(observation) and not hasattr(observation, "kind")
        if not is_given and callable(learnt := _setting(env, "observation")) and not hasattr(learnt, "__self__"):
            observation = learnt  # its environment's own function; a method is that of a wrapper
        self.observation, self.is_paired = _observation(policy, rules, observation)
        if statistics is None and hasattr(model, "get_vec_normalize_env"):
            statistics = model.get_vec_normalize_env()
        self.normalise = None if statistics is None else _normaliser(statistics, model)
        if statistics is None or not statistics.norm_obs:
            _require_plain_observations(model, rules, self.observation, self.is_paired)
        if env is not None:
            _require_plain_wrappers(self, env, rules)
        # An algorithm of one's own may change the choice. Theirs only pass it on, and hold what cannot be pickled.
        is_stock = model.predict.__module__.partition(".")[0] in ("stable_baselines3", "sb3_contrib")
        self._predict = policy.predict if is_stock else model.predict
        if hasattr(policy, "lstm_actor"):
            self.initial_state = self._initial_state
        reward = _setting(env, "reward")
        self.reward = reward if isinstance(reward, str) else None
        self._returns = (statistics.ret_rms, statistics.epsilon) if statistics and statistics.norm_reward else None

    def value_scale(self) -> float:
        """What `VecNormalize` divided its rewards by."""
        return 1.0 if self._returns is None else float(np.sqrt(self._returns[0].var + self._returns[1]))

    def _initial_state(self, count: int) -> Array:
        lstm = self.policy.lstm_actor
        return np.zeros((count, 2, lstm.num_layers, lstm.hidden_size), np.float32)

    def prepare(self, observations: Any, masks: Masks) -> Any:
        """What the policy is shown, behind its wrappers."""
        seen = {"observation": observations, "action_mask": masks.astype(np.int8)} if self.is_paired else observations
        return seen if self.normalise is None else self.normalise(seen)

    def _output(self, observations: Any, masks: Array, state: Array | None, with_values: bool = False) -> Output:
        policy, torch = self.policy, sys.modules["torch"]
        with playing(policy):
            seen = policy.obs_to_tensor(self.prepare(observations, masks))[0]
            if not hasattr(policy, "get_distribution"):
                scores = policy.q_net(seen) if hasattr(policy, "q_net") else policy.quantile_net(seen).mean(dim=1)
                return Output(without_torch(scores))
            if state is not None:
                memory = tuple(torch.tensor(each, device=policy.device) for each in _as_lstm(state))
                distribution, memory = policy.get_distribution(seen, memory, torch.zeros_like(memory[0][0, :, 0]))
                after = np.stack([without_torch(each) for each in memory]).transpose(2, 0, 1, 3)
                return Output(without_torch(distribution.distribution.logits), None, after)
            logits = policy.get_distribution(seen, **_masks_for(policy.get_distribution, masks)).distribution.logits
            if not with_values:
                return Output(without_torch(logits))
            values = policy.predict_values(seen, **_masks_for(policy.predict_values, masks))
            return Output(without_torch(logits), self.value_scale() * without_torch(values).reshape(-1))

    def _check(self, observations: Any, masks: Array, state: Array | None, output: Output) -> None:
        """What `predict` chooses must be the best of our scores, since a subclass may replace any part beneath it."""
        keywords = _masks_for(self._predict, masks)
        if state is not None:
            keywords |= {"state": _as_lstm(state), "episode_start": np.zeros(len(masks), bool)}
        scores = np.where(masks, output.first, -np.inf) if "action_masks" in keywords else output.first
        with playing(self.policy), sys.modules["torch"].random.fork_rng(devices=[]):
            own = self._predict(self.prepare(observations, masks), deterministic=True, **keywords)[0]
        chosen, best = scores[np.arange(len(masks)), np.reshape(own, -1)], scores.max(axis=1)
        if (chosen < best - 1e-3 * np.maximum(1, np.abs(best))).any():
            raise InputError(
                f"the predict of {self.name} chooses otherwise than its distribution or Q-values, so a subclass "
                "overrides one of them; to play by predict, give a function (observation, action_mask) that calls it"
            )


def _as_lstm(state: Array) -> tuple[Array, ...]:
    """From a row a match to the hidden and cell states, by layer and match."""
    return tuple(np.ascontiguousarray(state.transpose(1, 2, 0, 3)))


def _masks_for(method: Any, masks: Array) -> dict[str, Any]:
    return {"action_masks": masks} if "action_masks" in inspect.signature(method).parameters else {}


def _observation(policy: Any, rules: Rules, preferred: Any) -> tuple[Any, bool]:
    """What to show the policy, and whether the mask goes with it. Bounds and dtype must fit, as well as the shape."""
    whole = policy.observation_space
    is_paired = isinstance(whole, spaces.Dict) and set(whole) == _PAIRED
    actions = getattr(policy.action_space, "n", None)
    is_own = callable(preferred) and not hasattr(preferred, "kind")
    if is_own and actions == rules.board.actions and getattr(preferred, "space", whole) == whole:
        return preferred, False
    for kind, space in _observations(rules):
        wanted = len(TACTICS) if chooses_tactics(kind) else rules.board.actions
        if actions == wanted and space == (whole["observation"] if is_paired else whole):
            return kind, is_paired
    raise InputError(
        f"it is for another board or a wrapped environment: it observes {shown(whole)} and has {actions} actions; "
        + _OWN_WAY
    )


def _observations(rules: Rules) -> Iterator[tuple[Any, spaces.Box]]:
    """Each that an environment can give, with its space."""
    yield from ((kind, observation_space(rules.board, kind)) for kind in ALL_KINDS)
    for kind, board in itertools.product(ALL_KINDS, (False, True)):
        yield (observer := WithRules(rules, kind, board)), observer.space


def _require_plain_observations(model: Any, rules: Rules, kind: Any, is_paired: bool) -> None:
    """A saved model does not say what it learnt behind, but it keeps the last observations that it saw."""
    last = getattr(model, "_last_obs", None)
    has_originals = getattr(model, "_last_original_obs", None) is not None  # on policy, only under `VecNormalize`
    if last is None or callable(kind):  # loading with an environment clears them
        attached = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
        if not has_originals or hasattr(model, "replay_buffer") or attached is not None:
            return
    else:
        last, space = last["observation"] if is_paired else last, observation_space(rules.board, kind)
        phases = last[:, : len(PHASES)] if kind == "vector" else None
        is_one_phase = phases is None or (np.isin(phases, (0, 1)).all() and (phases.sum(axis=1) == 1).all())
        if is_one_phase and not ((last < space.low) | (last > space.high)).any():
            return
        if not has_originals:
            raise InputError(f'its last observations are not "{kind}" ones, so a wrapper changed them; {_OWN_WAY}')
    raise MissingStatisticsError(
        "the model was trained on normalised observations, and is meaningless without their statistics; give "
        "soccero_gym.managers.ModelManager(model, rules, statistics=VecNormalize.load(file, env))"
    )


def _require_plain_wrappers(manager: ModelManager, env: Any, rules: Rules) -> None:
    """While it has its environment, the wrappers there must leave observations and legal actions as they are."""
    kind = manager.observation
    legal = np.flatnonzero(_masks(env)[0]) if env.env_is_wrapped(gymnasium.ActionWrapper, 0)[0] else ()
    for action in legal:
        if env.env_method("action", action, indices=0)[0] != action:
            raise InputError("it learnt behind a wrapper that changes the actions; give a function that does the same")
    if callable(kind):
        return
    layers = _layers(env)
    strangers = [each for each in layers if type(each).__module__.partition(".")[0] not in _LIBRARIES]
    strangers += [each for each in layers if vars(each).get("norm_obs")][1:]
    if env.env_is_wrapped(gymnasium.ObservationWrapper, 0)[0]:  # which may be in another process
        plain = observe(rules, kick_offs(rules, 1), kind)[0]
        if not np.array_equal(env.env_method("observation", plain.copy(), indices=0)[0], plain):
            raise InputError(f"it learnt behind a wrapper that changes the observations; {_OWN_WAY}")
        strangers += [each for each in layers if isinstance(each, gymnasium.ObservationWrapper)][1:]
    if strangers and env.has_attr("game") and not _passes_observations_on(manager, env):
        raise InputError(f"the wrapper {type(strangers[0]).__name__} changes what the model observes; {_OWN_WAY}")


def _layers(env: Any) -> list[Any]:
    """A `VecEnv` and all that is inside it, down to its first match."""
    parts = vars(env)
    inner = parts.get("venv", parts.get("env", parts.get("envs", [None])[0]))
    return [env, *([] if inner is None else _layers(inner))]


def _passes_observations_on(manager: ModelManager, env: Any) -> bool:
    """Whether a copy of the environment gives, for some steps, just what we would show the model."""
    try:
        env = _copy_of(env)
    except Exception as error:
        cause = f"its wrappers cannot be copied, to check them ({describe_error(error)})"
        raise InputError(f"{cause}; {_OWN_WAY}") from None
    seen, rng = env.reset(), np.random.default_rng(0)
    for _ in range(_TRIAL_STEPS):
        masks, game = _masks(env), _setting(env, "game")
        ours = [manager.prepare(game.observation(manager.observation, side)[None], masks[:1]) for side in (0, 1)]
        part: Any = "observation" if manager.is_paired else slice(None)
        if not any(np.allclose(seen[part][:1], each[part], atol=1e-4) for each in ours):
            return False
        seen = env.step((rng.random(masks.shape) * masks).argmax(axis=1))[0]
    return True


def _copy_of(env: Any) -> Any:
    """One that writes to no monitor's file and updates no statistics. `deepcopy` alone fails on a `VecEnvWrapper`."""
    parts = vars(env)
    if "venv" not in parts:
        inside = [layer for each in parts.get("envs", ()) for layer in _layers(each)]
        return copy.deepcopy(env, {id(vars(each).get("results_writer")): None for each in inside})
    twin, kept = object.__new__(type(env)), {"venv": _copy_of(env.venv), "class_attributes": env.class_attributes}
    kept |= {name: off for name, off in (("results_writer", None), ("training", False)) if name in parts}
    vars(twin).update({name: kept[name] if name in kept else copy.deepcopy(each) for name, each in parts.items()})
    return twin


def _masks(env: Any) -> Array:
    if env.has_attr("action_masks"):
        return np.array(env.env_method("action_masks"), bool)
    return np.ones((env.num_envs, env.action_space.n), bool)


def _setting(env: Any, name: str) -> Any:
    return env.get_attr(name, 0)[0] if env is not None and env.has_attr(name) else None


def _normaliser(statistics: Any, model: Any) -> Any:
    """It holds the running moments, and not the environment, so it follows training and can be pickled."""
    if not hasattr(statistics, "norm_obs"):
        raise InputError(f"statistics must be a VecNormalize, not {shown(statistics)}")
    if not statistics.norm_obs:
        return None
    moments, space, steps = statistics.obs_rms, model.observation_space, getattr(model, "num_timesteps", 0)
    for key, each in moments.items() if isinstance(moments, dict) else [("", moments)]:
        shape = getattr(space.spaces.get(key) if isinstance(space, spaces.Dict) else space, "shape", None)
        if each.mean.shape != shape:
            raise InputError(f"the statistics have the shape {each.mean.shape}, and the model observes {shape}")
        if steps and each.count < (steps / 2 if statistics.training else 1):
            raise MissingStatisticsError(
                f"the VecNormalize has seen {each.count:,.0f} observations and the model {steps:,}, so these are not "
                "the statistics that it learnt under; use VecNormalize.load for the one that trained it"
            )
    return functools.partial(_normalised, moments, statistics.epsilon, statistics.clip_obs)


def _normalised(moments: Any, epsilon: float, clip: float, observations: Any) -> Any:
    if isinstance(moments, dict):
        return observations | {
            key: _normalised(each, epsilon, clip, observations[key]) for key, each in moments.items()
        }
    return np.clip((observations - moments.mean) / np.sqrt(moments.var + epsilon), -clip, clip).astype(np.float32)
