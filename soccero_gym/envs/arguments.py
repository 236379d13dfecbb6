"""Checking what several environments are given: lists of opponents and of rule sets, and positions to start from."""

import functools
import inspect
import itertools
import json
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from soccero_gym.compiling import Array, Indices, States
from soccero_gym.engine.names import OVER
from soccero_gym.envs.kernels import MAX_LISTED
from soccero_gym.errors import InputError, listed, one_of, shown, unknown
from soccero_gym.game import Game
from soccero_gym.games import MAX_MATCHES, Games
from soccero_gym.rules import Rules
from soccero_gym.states import stack, take

OPTIONS = ("game", "games")  # of a reset

Function = TypeVar("Function", bound=Callable[..., Any])


def refusing_unknown(kind: str = "argument") -> Callable[[Function], Function]:
    """For a constructor: a keyword that is not in its signature gets an `InputError`, which suggests the right one."""

    def decorate(function: Function) -> Function:
        known = list(inspect.signature(function).parameters)[1:]

        @functools.wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            refuse_unknown(keywords, known, kind)
            return function(*arguments, **keywords)

        return cast(Function, checked)

    return decorate


def refuse_unknown(arguments: Iterable[str], known: Sequence[str], kind: str = "argument") -> None:
    for name in arguments:
        if name not in known:
            raise InputError(unknown(kind, name, known))


def true_or_false(name: str, given: Any) -> bool:
    if not isinstance(given, int | np.integer | np.bool_) or given not in (0, 1):
        raise InputError(f"{name} must be True or False, not {shown(given)}")
    return bool(given)


def is_strict(illegal_action: str) -> bool:
    return one_of("illegal_action", illegal_action, ("foul", "raise")) == "raise"


def is_several(given: Any) -> bool:
    """Whether it lists rule sets or managers. One of either may itself be iterable, as a `Sequential` is."""
    is_one = isinstance(given, str | bytes | os.PathLike | Rules) or callable(given) or hasattr(given, "act")
    return isinstance(given, Iterable) and not is_one


def entries_of(name: str, given: Iterable[Any], most: int) -> list[Any]:
    """A set has another order in every process, so it is sorted."""
    entries = sorted(given, key=str) if isinstance(given, set | frozenset) else list(itertools.islice(given, most + 1))
    if not 1 <= len(entries) <= most:
        raise InputError(f"{name} must list from 1 to {most}, but it {'has more' if entries else 'is empty'}")
    return entries


def reset_options(options: Any, known: Sequence[str]) -> Mapping[str, Any]:
    """An unknown option gets a warning and no error, since the libraries' own checkers pass some."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {shown(options)}")
    for name in options:
        if name not in known:
            warnings.warn(f"Ignored an {unknown('reset option', name, known)}.", stacklevel=3)
    return options


def checked_generator(given: Any) -> np.random.Generator:
    if not isinstance(given, np.random.Generator):
        raise InputError(f"np_random must be a NumPy Generator, such as np.random.default_rng(0), not {shown(given)}")
    return given


# Opponents and rule sets


class Lottery(NamedTuple):
    """The opponents, or the rule sets, from which each match draws one."""

    as_given: Any  # but an iterator is a list
    entries: list[Any]
    chances: Array  # of drawing each or an earlier one; the last is exactly 1


def lottery_of(name: str, given: Any) -> Lottery:
    """From one, a list of them, or a mapping from them to weights."""
    if isinstance(given, Mapping):
        weights = entries_of(name, given.items(), MAX_LISTED)
        given = dict(weights)
    elif is_several(given):
        given = entries_of(name, given, MAX_LISTED)
        weights = [(entry, 1) for entry in given]
    else:
        weights = [(given, 1)]
    for entry, weight in weights:
        if not isinstance(weight, int | float | np.integer | np.floating) or not 0 <= weight < math.inf:
            wanted = "a finite number that is not negative"
            raise InputError(f"the weight of the {name} {shown(entry)} must be {wanted}, not {shown(weight)}")
    sums = np.cumsum([float(weight) for _, weight in weights])
    if not 0 < sums[-1] < math.inf:
        raise InputError(f"the weights in {name} sum to {sums[-1] or 'zero'}; the sum must be above 0, and finite")
    return Lottery(given, [entry for entry, _ in weights], sums / sums[-1])


def rule_sets_of(given: Any) -> Lottery:
    """The argument `rules`, with each loaded."""
    if isinstance(given, Mapping) and _is_settings(given):
        given = _loaded(given)
    lottery = lottery_of("rules", given)
    entries = list(map(_loaded, lottery.entries))
    if isinstance(given, Mapping):
        if len(set(entries)) < len(entries):
            raise InputError("rules gives two weights to one rule set")
        return Lottery(dict(zip(entries, lottery.as_given.values(), strict=True)), entries, lottery.chances)
    return Lottery(tuple(entries) if is_several(given) else entries[0], entries, lottery.chances)


def _is_settings(given: Mapping[Any, Any]) -> bool:
    """Whether it is what `Rules.to_data` gives, which is how an environment's spec holds rules, and not weights."""
    return any(key in Rules.model_fields or isinstance(value, bool) for key, value in given.items())


def _loaded(given: Any) -> Rules:
    if isinstance(given, str) and given.startswith('{"intercept":'):  # a key of weights in a spec
        given = json.loads(given)
    return Rules.from_data(dict(given)) if isinstance(given, Mapping) else Rules.load(given)


# Positions to start from


class Positions(NamedTuple):
    """One for each match that is reset."""

    states: States
    rules: Array  # indices of rule sets


def positions_in(options: Mapping[str, Any], rule_sets: Sequence[Rules], rows: Indices, size: int) -> Positions | None:
    """Those for `rows` of a batch of `size`. "games" has one for each match of the batch, or for each of the rows."""
    game, games = options.get("game"), options.get("games")
    if game is None and games is None:
        return None
    if game is not None and games is not None:
        raise InputError('give the reset option "game" or "games", not both')
    if game is not None:
        if not isinstance(game, Game):
            raise InputError(f'the reset option "game" must be a Game, not {shown(game)}')
        given = _positions([game], rule_sets, "game")
        chosen = np.zeros(len(rows), np.int64)
    else:
        given = _positions(games, rule_sets, 'the reset option "games"')
        if len(given.states) not in (size, len(rows)):
            raise InputError(f'the reset option "games" must hold {size}, one a match, not {len(given.states)}')
        chosen = rows if len(given.states) == size else np.arange(len(rows))
    if (over := given.states["phase"][chosen] == OVER).any():
        raise InputError(f"a match cannot start from a game that is over, as the one for match {rows[over][0]} is")
    return Positions(take(given.states, chosen), given.rules[chosen])


def starts_of(given: Any, rule_sets: Sequence[Rules]) -> Positions:
    """The argument `starts`, copied in the order of the rule sets."""
    states, rules = _positions([given] if isinstance(given, Game) else given, rule_sets, "starts")
    if not 1 <= len(states) <= MAX_MATCHES:
        raise InputError(f"starts must hold from 1 to {MAX_MATCHES:,} games; for the kick-off, give None")
    if (over := states["phase"] == OVER).any():
        raise InputError(f"a match cannot start from a game that is over, as starts[{over.argmax()}] is")
    order = np.argsort(rules, kind="stable")
    return Positions(take(states, order), rules[order])


def _positions(games: Any, rule_sets: Sequence[Rules], name: str) -> Positions:
    places = {rules: index for index, rules in reversed(list(enumerate(rule_sets)))}

    def place_of(rules: Rules) -> int:
        if rules not in places:
            ours = " or ".join(map(str, rule_sets[:3])) + (" or others" if len(rule_sets) > 3 else "")
            raise InputError(f"the game's rules are {rules}, and the environment's {ours}")
        return places[rules]

    if isinstance(games, Games):
        return Positions(games.states, np.full(len(games), place_of(games.rules)))
    each = listed(games, MAX_MATCHES + 1)
    if not isinstance(each, list) or not all(isinstance(game, Game) for game in each):
        raise InputError(f"{name} must be a Games or a list of Game, not {shown(games)}")
    return Positions(stack(each), np.array([place_of(game.rules) for game in each], np.int64))
