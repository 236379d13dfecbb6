"""Plain callables as managers, and telling them from those that make a manager."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.managers.asking import SHOWN, without_torch
from soccero_gym.stepping.checks import as_array

_MASK = re.compile(r"((action|legal|valid|act)_?)*masks?|legal(_actions|_moves)?")
_BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.VAR_POSITIONAL)
_UNKNOWN = [Parameter("arguments", Parameter.VAR_POSITIONAL)]


class FunctionManager:
    """A function `(observation, action_mask) -> action`, called once a match, with the int8 mask of `info`."""

    def __init__(self, function: Callable[..., Any], observation: Any = "vector") -> None:
        self.function = function
        self.observation = _observation_of(function, observation)
        self.name = function_name(function)
        self._call = given_a_mask(function)

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> list[int]:
        pairs = zip(by_match(observations), as_array(masks).astype(np.int8), strict=True)
        return [without_torch(self._call(*pair)) for pair in pairs]


def by_match(observations: Any) -> Any:
    """A batch of a `Dict` space is a mapping of arrays. Any other is a row for each match already."""
    if not isinstance(observations, Mapping):
        return observations
    rows = zip(*map(by_match, observations.values()), strict=True)
    return [dict(zip(observations, row, strict=True)) for row in rows]


def function_name(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _observation_of(function: Any, default: Any) -> Any:
    """Its own attribute, or that of the function in a partial, or the kind that a method's object names."""
    if isinstance(function, functools.partial) and not hasattr(function, "observation"):
        return _observation_of(function.func, default)
    owners = getattr(getattr(function, "__self__", None), "observation", None)
    return getattr(function, "observation", owners if isinstance(owners, str) and owners in SHOWN else default)


def _parameters(function: Any) -> list[Parameter]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # many builtins have no signature
        return _UNKNOWN
    return [each for each in parameters if each.kind is not each.VAR_KEYWORD]


def required_arguments(function: Any) -> int:
    """`*arguments` counts as two."""
    return sum(2 if each.kind is each.VAR_POSITIONAL else each.default is each.empty for each in _parameters(function))


def may_be_factory(function: Any) -> bool:
    """Whether it can be called with the rules or with nothing, and its parameters are not named like a policy's."""
    if required_arguments(function) > 1:
        return False
    parameters = _parameters(function)
    if inspect.isclass(function) or not parameters or "rule" in parameters[0].name:
        return True
    observes = parameters[0].name.startswith("obs") and parameters[0].default is Parameter.empty
    return not observes and not any(_MASK.fullmatch(each.name) for each in parameters[1:])


def given_a_mask(function: Any, signed_like: Any = None) -> Callable[[Any, Any], Any]:
    """The function as one of an observation and a mask, which goes where its signature has room for it, if anywhere."""
    first, *others = _parameters(signed_like or function) or _UNKNOWN
    second = others[0] if others and others[0].kind in _BY_PLACE else None
    if first.kind is first.VAR_POSITIONAL or (second and second.default is second.empty):
        return function
    if keyword := next((each for each in others if _MASK.fullmatch(each.name)), None):
        return function if keyword is second else functools.partial(_mask_by_name, function, keyword.name)
    return function if second and second.default is None else functools.partial(_without_mask, function)


def _mask_by_name(function: Any, keyword: str, observation: Any, mask: Any) -> Any:
    return function(observation, **{keyword: mask})


def _without_mask(function: Any, observation: Any, mask: Any) -> Any:
    return function(observation)
