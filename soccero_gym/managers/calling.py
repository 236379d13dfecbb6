"""What a callable's signature says about how to call it. Nothing here calls it."""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from soccero_gym.errors import InputError

MASK = re.compile(r"((action|legal|valid|act)_?)*masks?|(legal|valid|allowed|available)(_actions|_moves)?")
MEMORY = re.compile(r"((lstm|rnn|hidden|prev|previous)_)?(states?|hidden|memory|carry|history|h|hx)")
_BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.VAR_POSITIONAL)
_UNKNOWN = [Parameter("arguments", Parameter.VAR_POSITIONAL)]


def name_of_function(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def parameters_of(function: Any) -> list[Parameter]:
    """All but `**keywords`. A TorchScript method has a schema in place of a signature."""
    if schema := getattr(function, "schema", None):
        arguments = getattr(schema, "arguments", ())[1:]
        defaults = [each.default_value if each.has_default_value() else Parameter.empty for each in arguments]
        pairs = zip(arguments, defaults, strict=True)
        return [Parameter(each.name.split(".")[0], _BY_PLACE[1], default=default) for each, default in pairs]
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # many builtins have no signature
        return _UNKNOWN
    return [each for each in parameters if each.kind is not each.VAR_KEYWORD]


def required(parameters: list[Parameter]) -> int:
    """How many must be given. `*arguments` counts as two."""
    return sum(2 if each.kind is each.VAR_POSITIONAL else each.default is each.empty for each in parameters)


def takes(parameters: list[Parameter], count: int) -> bool:
    """Whether it can be called with just that many arguments by place."""
    places = [each for each in parameters if each.kind in _BY_PLACE]
    named = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    return required(named) <= count and (len(places) >= count or len(named) < len(parameters))


def given_a_mask(function: Any, name: str, parameters: list[Parameter]) -> Callable[[Any, Any], Any]:
    """The function as one of an observation and a mask, which goes where its signature has room for it, if anywhere."""
    first, *others = parameters or _UNKNOWN
    second = others[0] if others and others[0].kind in _BY_PLACE else None
    if memory := next((each.name for each in others if MEMORY.fullmatch(each.name)), None):
        raise InputError(
            f"{name} takes `{memory}`, so it remembers, and would play without its memory; give it initial_state(n), "
            "and act(observations, masks, rng, state) or, as a network, forward(observations, masks, state)"
        )
    if first.kind is first.VAR_POSITIONAL or (second and second.default is second.empty):
        return function
    if keyword := next((each for each in others if MASK.fullmatch(each.name)), None):
        return function if keyword is second else functools.partial(_mask_by_name, function, keyword.name)
    return function if second and second.default is None else functools.partial(_without_mask, function)


def _mask_by_name(function: Any, keyword: str, observation: Any, mask: Any) -> Any:
    return function(observation, **{keyword: mask})


def _without_mask(function: Any, observation: Any, mask: Any) -> Any:
    return function(observation)


def by_match(observations: Any) -> Any:
    """A batch of a `Dict` space is a mapping of arrays. Any other is a row for each match already."""
    if not isinstance(observations, Mapping):
        return observations
    rows = zip(*map(by_match, observations.values()), strict=True)
    return [dict(zip(observations, row, strict=True)) for row in rows]
