"""The arguments `observation`, `observation_space` and `observe_rules`."""

import copy
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.envs.arguments import true_or_false
from soccero_gym.errors import InputError, one_of, shown
from soccero_gym.games import Games
from soccero_gym.observations import WithRules, observation_space
from soccero_gym.observations.kinds import ALL_KINDS, observe
from soccero_gym.rules import Rules
from soccero_gym.states import as_array
from soccero_gym.variants import is_variant_board

LONGEST_TEXT = 20_000

_OF_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete)


class NamedObserver:
    """An observation of `observations/kinds.py`, which compiled code writes, and perhaps the rules after it."""

    def __init__(self, rule_sets: Sequence[Rules], kind: str, observe_rules: bool | str) -> None:
        self.kind = kind
        self.appends = bool(observe_rules)
        self._with_board = observe_rules == "board" or (self.appends and _boards_vary(rule_sets))
        self._with_rules: dict[Rules, WithRules] = {}
        each = self._spaces(rule_sets)
        low, high = np.min([one.low for one in each], axis=0), np.max([one.high for one in each], axis=0)
        self.space = spaces.Box(low, high, dtype=low.dtype.type)

    def _spaces(self, rule_sets: Sequence[Rules]) -> list[spaces.Box]:
        one_a_board = {rules.board: rules for rules in rule_sets}.values()
        each = [
            self._own(one).space if self.appends else observation_space(one.board, self.kind) for one in one_a_board
        ]
        for rules, space in zip(one_a_board, each, strict=True):
            if space.shape != each[0].shape:
                differ = ", ".join(rules.board.differences(rule_sets[0].board))
                raise InputError(
                    f'the rule sets must give "{self.kind}" one shape, but rules[{rule_sets.index(rules)}] differs '
                    f'from rules[0] in {differ}; "squares" and "grid" have one shape on a pitch, and "tactics" on all'
                )
        return each

    def _own(self, rules: Rules) -> WithRules:
        return self._with_rules.get(rules) or WithRules(rules, self.kind, self._with_board)

    def check(self, rule_sets: Sequence[Rules]) -> None:
        """That these can be shown in the space, which never changes."""
        for space in self._spaces(rule_sets):
            if space.shape != self.space.shape or space.low not in self.space or space.high not in self.space:
                raise InputError("those rules do not fit observation_space; list them when the environment is made")
        if self.appends and not self._with_board and _boards_vary(rule_sets):
            raise InputError('to tell those boards apart, make the environment with observe_rules="board"')

    def prepare(self, rule_sets: Sequence[Rules]) -> None:
        """For matches under these, known by their indices."""
        if self.appends:
            self._with_rules = {rules: self._own(rules) for rules in rule_sets}
            self._appended = np.array([self._with_rules[rules].appended for rules in rule_sets])

    def for_opponent(self, rules: Rules) -> Any:
        return self._own(rules) if self.appends else self.kind

    def __call__(self, games: Games, sides: Array) -> Array:
        if self.appends:
            return self._own(games.rules)(games, sides)
        return observe(games.rules, games.states, self.kind, sides)

    def complete(self, observations: Array, rule_sets: Array) -> Array:
        """Those that compiled code has written."""
        if self.appends:
            observations[:, -self._appended.shape[1] :] = self._appended[rule_sets]
        return observations


def _boards_vary(rule_sets: Sequence[Rules]) -> bool:
    """One variant counts too, so that it is shown alone as it is among others."""
    return len({rules.board for rules in rule_sets}) > 1 or is_variant_board(rule_sets[0].board)


class FunctionObserver:
    """A `function(games, sides)`, with its answers checked against the space."""

    def __init__(self, function: Callable[[Games, Array], Any], space: spaces.Space[Any]) -> None:
        self.space = space
        self._function = function

    def for_opponent(self, rules: Rules) -> Any:
        return self

    def __call__(self, games: Games, sides: Array) -> Any:
        answer = self._function(games, sides)
        return answer if self._function is _described else _checked(answer, self.space, len(games))


def _described(games: Games, sides: Array) -> Array:
    from soccero_gym.text import describe

    return np.array(list(map(describe, games)), object)


def observer_of(
    rule_sets: Sequence[Rules], observation: Any, space: Any, observe_rules: Any
) -> NamedObserver | FunctionObserver:
    if isinstance(observe_rules, str):
        if observe_rules != "board":
            raise InputError(f'observe_rules must be True or False, or "board", not {shown(observe_rules)}')
    else:
        observe_rules = true_or_false("observe_rules", observe_rules)
    if callable(observation):
        if observe_rules:
            raise InputError(
                "observe_rules is for the named observations; an observation function can read games.rules"
            )
        if space is None:
            raise InputError("an observation function needs observation_space=, the space of one match's observation")
        _check_space(space)
        return FunctionObserver(observation, space)
    observer: NamedObserver | FunctionObserver
    if one_of("observation", observation, (*ALL_KINDS, "text")) != "text":
        observer = NamedObserver(rule_sets, observation, observe_rules)
    elif observe_rules:
        raise InputError('observe_rules is not for "text"; soccero_gym.text.explain_rules puts the rules in words')
    else:
        observer = FunctionObserver(_described, spaces.Text(LONGEST_TEXT, charset=string.printable))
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
    return [map_arrays(lambda array, row=row: copy.copy(array[row]), observations) for row in range(count)]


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
    low, high = _bounds(space)
    if (outside := (converted < low) | (converted > high)).any():
        _, *entry = place = tuple(np.argwhere(outside)[0].tolist())
        low, high = (np.broadcast_to(bound, shape)[place] for bound in (low, high))
        at = f" at {entry}" if entry else ""
        raise InputError(f"{returned} {given[place]}{at}, outside observation_space, which has {low} to {high} there")
    return converted


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return 0, 1
    return space.start, space.start + ((space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1)
