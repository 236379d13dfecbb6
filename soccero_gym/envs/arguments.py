"""Checks of the arguments and options that several environments take."""

import itertools
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from soccero_gym.errors import InputError, one_of, shown, unknown
from soccero_gym.rules import Rules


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
