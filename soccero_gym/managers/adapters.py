"""Other people's objects as managers. `as_manager` tells them apart by type, signature and what they declare."""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from soccero_gym.compiling import Array, Masks
from soccero_gym.errors import InputError, blaming, shown
from soccero_gym.managers.calling import MASK, by_match, given_a_mask, name_of_function, parameters_of, required, takes
from soccero_gym.managers.models import ModelManager, is_model
from soccero_gym.managers.modules import ModuleManager, forward_parameters, is_torch_module, playing, unwrapped
from soccero_gym.managers.protocol import (
    SHOWN,
    Matches,
    act_from,
    close,
    first_state,
    name_of,
    observed,
    remembers,
    without_torch,
)
from soccero_gym.observations import WithRules
from soccero_gym.rules import Rules
from soccero_gym.states import as_actions, as_array
from soccero_gym.tactics import LONGEST_PLAY, TACTICS, have_choice, plays_of

_SEEN = re.compile(r"_?(obs.*|ob|seen|state|game|features|position)")  # a policy's first parameter
_NOT_A_GENERATOR = re.compile(r"deterministic|greedy|explore|eps.*|temperature|training|state|hidden|memory")


def as_manager(source: Any, rules: Rules, observation: Any, may_make: bool = True) -> Any:
    """The object itself if it has the manager's `act`, or else its adapter, or what it makes."""
    keywords = source.keywords if isinstance(source, functools.partial) else {}
    method = source.func if isinstance(source, functools.partial) else source
    owner, called = getattr(method, "__self__", None), getattr(method, "__name__", None)
    if called == "act" and method is source and owner is not None and required(parameters_of(source)) >= 3:
        source = owner
    if called == "predict" and is_model(owner):
        return ModelManager(owner, rules, deterministic=keywords.get("deterministic", False), observation=observation)
    if called == "predict" and owner is not None:
        return Predictor(source, owner, observation)
    if not inspect.isclass(source):
        if hasattr(source, "act"):
            return _with_our_act(source)
        if is_model(source):
            return ModelManager(source, rules, observation=observation)
        if is_torch_module(source):
            return module_manager(source, rules, observation)
        if not callable(source) and callable(getattr(source, "predict", None)):
            return Predictor(source.predict, source, observation)
    if callable(source) and not _makes_a_manager(source):
        return FunctionManager(source, observation)
    if not (may_make and callable(source)):
        forms = "a name, a path, an object with act(observations, masks, rng), or a function (observation, action_mask)"
        raise InputError(f"{shown(source)} is not a manager; give {forms}")
    with blaming(f"making the manager {name_of_function(source)}"):
        made = source(rules) if required(parameters_of(source)) else source()
    return as_manager(made, rules, observation, may_make=False)


def module_manager(module: Any, rules: Rules, observation: Any = "vector") -> ModuleManager:
    """A module that says `observe_rules`, as an environment takes it, is shown the rules too."""
    manager, appended = ModuleManager(module, observation), getattr(unwrapped(module), "observe_rules", False)
    if appended and isinstance(manager.observation, str):
        manager.observation = WithRules(rules, manager.observation, board=appended == "board")
    return manager


def _with_our_act(source: Any) -> Any:
    """Many agents have a method `act`, and another's would take our generator for something else."""
    parameters = parameters_of(source.act)
    third = parameters[2] if len(parameters) > 2 else None
    is_other = third and (_NOT_A_GENERATOR.fullmatch(third.name) or isinstance(third.default, bool | int | float))
    if takes(parameters, 4 if remembers(source) else 3) and not is_other:
        return source
    its = f"the act({', '.join(each.name for each in parameters)}) of {name_of(source)}"
    if remembers(source) or required(parameters) > 3:
        ours = "initial_state(n) and act(observations, masks, rng, state)"
        raise InputError(f"{its} is not that of a manager that remembers, which has {ours}")
    module = ", or ModuleManager(module) to play its forward" if is_torch_module(source) else ""
    raise InputError(
        f"{its} is not a manager's act(observations, masks, rng); from soccero_gym.managers, "
        f"give FunctionManager(agent.act) if it chooses for one match{module}"
    )


def _makes_a_manager(function: Any) -> bool:
    """Whether it is a factory of the rules or of nothing, rather than a policy."""
    parameters = parameters_of(function)
    if inspect.isclass(function):
        if required([each for each in parameters if each.kind is not each.VAR_POSITIONAL]) > 1:
            wanted = ", ".join(each.name for each in parameters)
            raise InputError(f"{function.__name__}({wanted}) cannot be made from the rules alone; give an instance")
        return True
    if not parameters or required(parameters) > 1:
        return not parameters
    first, *others = parameters
    if "rule" in f"{first.name} {first.annotation}".lower():
        return True
    if _observation_of(function, None) is not None or any(MASK.fullmatch(each.name) for each in others):
        return False
    if _SEEN.fullmatch(first.name) and (first.default is first.empty or first.default is None):
        return False
    if not required(parameters):
        return True
    raise InputError(
        f"{name_of_function(function)}({', '.join(each.name for each in parameters)}) could be a policy or could make "
        "one; name its first parameter `observation` or `rules`, or give soccero_gym.managers.FunctionManager(policy)"
    )


class FunctionManager:
    """A function as a manager. It is called once a match, with NumPy arrays, and returns one action.

    Args:
        function: `(observation, action_mask) -> action`, where the mask is int8. A torch module plays without dropout.
        observation: What it is shown, unless it has an attribute of that name.
    """

    def __init__(self, function: Callable[..., Any], observation: Any = "vector") -> None:
        self.function = function
        self.observation = _observation_of(function, observation)
        self.name = name_of_function(function)
        self._module = _module_of(function)
        parameters = forward_parameters(function) if is_torch_module(function) else parameters_of(function)
        self._call = given_a_mask(function, self.name, parameters)

    def act(self, observations: Any, masks: Masks, rng: np.random.Generator) -> list[int]:
        """Call the function once for each match."""
        with _as_in_play(self._module):
            return [without_torch(self._call(*pair)) for pair in _one_by_one(observations, masks)]


class Predictor:
    """Any object's `predict`, called once a match. If that takes `state`, it gets back the one that it returned."""

    def __init__(self, predict: Callable[..., Any], owner: Any, observation: Any) -> None:
        self.name = type(owner).__name__
        self.observation = _observation_of(predict, observation)
        self._predict, self._module = predict, _module_of(predict)
        parameters = parameters_of(predict)
        self._names = {each.name for each in parameters[1:]}
        self._others = parameters[:1] + [each for each in parameters[1:] if MASK.fullmatch(each.name)]
        if "state" in self._names:
            self.initial_state = _not_started
        else:
            self._others = parameters

    def act(self, observations: Any, masks: Array, rng: np.random.Generator, state: Array | None = None) -> Any:
        actions = []
        with _as_in_play(self._module):
            for row, (observation, mask) in enumerate(_one_by_one(observations, masks)):
                answer = self._ask(observation, mask, None if state is None else state[row])
                action, *more = answer if isinstance(answer, tuple) else (answer,)
                actions.append(np.asarray(without_torch(action)).squeeze())
                if state is not None:
                    state[row] = [more[0] if more else None]
        return actions if state is None else (actions, state)

    def _ask(self, observation: Any, mask: Array, kept: list[Any] | None) -> Any:
        """`kept` holds the last state, and is None before the seat's first decision."""
        if "state" not in self._names:
            return given_a_mask(self._predict, self.name, self._others)(observation, mask)
        keywords = {"state": kept and kept[0], "episode_start": np.array([kept is None])}
        keywords |= {each.name: mask for each in self._others[1:]}
        return self._predict(observation, **{key: each for key, each in keywords.items() if key in self._names})


class TacticsManager:
    """One who chooses tactics, as a manager of ordinary actions. It remembers the rest of the tactic in hand.

    As in the environment, the chooser is asked only when a tactic has been played out, and there is a choice.
    """

    observation = "games"

    def __init__(self, chooser: Any) -> None:
        self.chooser = chooser
        self.name = name_of(chooser)
        self.fingerprint, self.files = getattr(chooser, "fingerprint", None), getattr(chooser, "files", ())

    def close(self) -> None:
        close(self.chooser)

    def initial_state(self, n: int) -> Array:
        inner = first_state(self.chooser, n) if remembers(self.chooser) else np.zeros(n, bool)
        state = np.zeros(n, [("play", int, LONGEST_PLAY), ("turn", int), ("inner", inner.dtype, inner.shape[1:])])
        state["play"], state["inner"] = -1, inner
        return state

    def act(self, games: Matches, masks: Array, rng: np.random.Generator, state: Array) -> tuple[Array, Array]:
        plays, turns = state["play"], 2 * games.states["turn"] + games.states["half"]
        goes_on = (plays[:, 0] >= 0) & masks[np.arange(len(masks)), plays[:, 0]] & (state["turn"] == turns)
        if len(rows := np.flatnonzero(~goes_on)):
            tactics, states = np.zeros(len(rows), np.int64), games[rows].states
            if (asked := have_choice(games.rules, states)).any():
                tactics[asked] = self._choose(games, rows[asked], rng, state)
            plays[rows] = plays_of(games.rules, states, tactics)
        actions = plays[:, 0].copy()
        plays[:, :-1], plays[:, -1], state["turn"] = plays[:, 1:].copy(), -1, turns
        return actions, state

    def _choose(self, games: Matches, rows: Array, rng: np.random.Generator, state: Array) -> Array:
        question = (observed(self.chooser, games[rows]), np.ones((len(rows), len(TACTICS)), bool), rng)
        if remembers(self.chooser):
            answer, state["inner"][rows] = act_from(state["inner"][rows], self.chooser, *question)
        else:
            answer = self.chooser.act(*question)
        return as_actions(without_torch(answer), len(rows), f"{self.name}'s ")


def _not_started(count: int) -> Array:
    return np.full(count, None, object)


def _one_by_one(observations: Any, masks: Array) -> Any:
    return zip(by_match(observations), as_array(masks).astype(np.int8), strict=True)


def _module_of(function: Any) -> Any:
    """The torch module that it is, or is a method of."""
    plain = function.func if isinstance(function, functools.partial) else function
    return next((each for each in (plain, getattr(plain, "__self__", None)) if is_torch_module(each)), None)


def _as_in_play(module: Any) -> Any:
    return contextlib.nullcontext() if module is None else playing(module)


def _observation_of(function: Any, default: Any) -> Any:
    """Its own attribute, or that of the function in a partial, or the kind that a method's object names."""
    if isinstance(function, functools.partial) and not hasattr(function, "observation"):
        return _observation_of(function.func, default)
    owners = getattr(getattr(function, "__self__", None), "observation", None)
    return getattr(function, "observation", owners if isinstance(owners, str) and owners in SHOWN else default)
