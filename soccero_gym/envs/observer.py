"""The arguments `observation`, `observation_space` and `observe_rules`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.envs.observed_rules import settings_of, space_with_settings
from soccero_gym.envs.rule_sets import RuleSets
from soccero_gym.errors import InputError, shown
from soccero_gym.games import Games
from soccero_gym.observations.kinds import NO_OBSERVATION, kind_number, observation_space, observe
from soccero_gym.states import as_array

_OF_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete)


class NamedObserver:
    """An observation of `observations/kinds.py`, which compiled code writes, and perhaps the settings after it."""

    def __init__(self, rule_sets: RuleSets, kind: str, observe_rules: bool) -> None:
        plain = observation_space(rule_sets.board, kind)
        self.kind = kind
        self.number = kind_number(kind)
        self.space = space_with_settings(plain) if observe_rules else plain
        self.is_compiled = not observe_rules  # compiled code writes all of it
        self._rule_sets = rule_sets
        self._settings = np.array([settings_of(rules, plain) for rules in rule_sets.all])

    def __call__(self, games: Games, sides: Array) -> Array:
        plain = observe(games.rules, games.states, self.kind, sides)
        if self.is_compiled:
            return plain
        settings = self._settings[self._rule_sets.index(games.rules)]
        return np.concatenate([plain, np.broadcast_to(settings, (len(plain), *settings.shape))], axis=1)

    def write_settings(self, observations: Array, rule_indices: Array) -> None:
        """Complete observations that compiled code has written."""
        observations[:, -self._settings.shape[1] :] = self._settings[rule_indices]


class OwnObserver:
    """A user's `function(games, sides)`, with its answers checked against the space."""

    number = NO_OBSERVATION
    is_compiled = False

    def __init__(self, function: Callable[[Games, Array], Any], space: Any) -> None:
        if space is None:
            raise InputError("an observation function needs observation_space=, the space of one match's observation")
        _check_space(space)
        self.space: spaces.Space[Any] = space
        self._function = function

    def __call__(self, games: Games, sides: Array) -> Any:
        return _checked(self._function(games, sides), self.space, len(games))


def observer_of(rule_sets: RuleSets, observation: Any, space: Any, observe_rules: bool) -> NamedObserver | OwnObserver:
    if callable(observation) and observe_rules:
        raise InputError("observe_rules is for the named observations; an observation function can read games.rules")
    if callable(observation):
        return OwnObserver(observation, space)
    observer = NamedObserver(rule_sets, observation, observe_rules)
    if space is not None and space != observer.space:
        raise InputError(f"observation_space is for an observation function; {shown(observation)} has its own")
    return observer


def map_arrays(function: Callable[..., Any], *observations: Any) -> Any:
    """Apply a function to observations that are arrays, or to each of their keys if they are dicts."""
    if isinstance(observations[0], dict):
        return {key: map_arrays(function, *(each[key] for each in observations)) for key in observations[0]}
    return function(*observations)


def one_by_one(observations: Any, count: int) -> list[Any]:
    """The observation of each match, as a copy."""
    return [map_arrays(lambda array, row=row: array[row].copy(), observations) for row in range(count)]


def _check_space(space: Any) -> None:
    if isinstance(space, spaces.Dict):
        for part in space.values():
            _check_space(part)
    elif not isinstance(space, _OF_ARRAYS):
        kinds = ", ".join(kind.__name__ for kind in _OF_ARRAYS)
        raise InputError(f"observation_space must be a {kinds} or a Dict of those, not {shown(space)}")


def _checked(answer: Any, space: Any, count: int, key: str = "") -> Any:
    """A new array of the space's dtype, or a dict of them."""
    returned = f"the observation function returned{key and ', under ' + key + ','}"
    if isinstance(space, spaces.Dict):
        if not isinstance(answer, Mapping) or set(answer) != set(space):
            raise InputError(f"{returned} {shown(answer)}; observation_space needs a dict of {', '.join(space)}")
        return {name: _checked(answer[name], part, count, repr(name)) for name, part in space.items()}
    given = as_array(answer)
    shape = (count, *space.shape)
    if given.shape != shape or given.dtype.kind not in "biuf":
        wanted = f"observation_space needs numbers of shape {shape}, with a row a match"
        raise InputError(f"{returned} {given.dtype} of shape {given.shape}; {wanted}")
    if given.dtype.kind == "f" and np.isnan(given).any():
        raise InputError(f"{returned} a NaN")
    with np.errstate(invalid="ignore"):
        converted = given.astype(space.dtype)
    if converted.dtype.kind != "f" and converted.dtype != given.dtype and (converted != given).any():
        raise InputError(
            f"{returned} {given[converted != given][0]}, which observation_space's {space.dtype} cannot hold"
        )
    return converted
