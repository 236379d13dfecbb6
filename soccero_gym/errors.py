"""The errors that bad input raises. Each message is one line that names the cause."""

import difflib
import importlib.util
import itertools
import numbers
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

__all__ = ["IllegalActionError", "InputError", "MissingExtraError", "OutOfDiceError", "require_extra"]

_BLAME = "_soccero_blame"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "soccero_gym", "soccero_agents", "lib", "Lib"}


class InputError(ValueError):
    """An argument, setting or file that cannot be used. The command prints these without a traceback."""


class IllegalActionError(InputError):
    """The action cannot be played here. The game is unchanged."""


class OutOfDiceError(InputError):
    """The move needs more faces than are left in `dice`. The game is unchanged."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def shown(value: Any) -> str:
    """A user's value, short enough for a one-line message."""
    text = " ".join(repr(value).splitlines())
    return text if len(text) <= 80 else text[:77] + "..."


def printable(text: str, stand_in: str = " ") -> str:
    """A user's text without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else stand_in for letter in text)


def unknown(kind: str, given: Any, choices: Iterable[str]) -> str:
    """A message that names the value, the likeliest intended one, and every valid one."""
    choices = list(choices)
    close = difflib.get_close_matches(str(given)[:80].lower(), choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {kind} {shown(given)}{hint}; choose from {', '.join(choices)}"


def one_of(kind: str, given: Any, choices: Iterable[str]) -> str:
    """`given`, if it is one of the choices."""
    choices = list(choices)
    if not isinstance(given, str) or given not in choices:
        raise InputError(unknown(kind, given, choices))
    return given


def listed(given: Any, most: int) -> Any:
    """The first items of any iterable that has an order, as a list. Anything else, and text, stays as it is."""
    is_ordered = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | set | frozenset)
    return list(itertools.islice(given, most)) if is_ordered and getattr(given, "shape", None) != () else given


def whole_number(name: str, given: Any, least: int, most: int | None = None) -> int:
    """`given` as an int, if it is a Python or NumPy integer in range."""
    is_whole = hasattr(given, "__index__") and not isinstance(given, bool) and getattr(given, "ndim", 0) == 0
    if not is_whole or given < least or (most is not None and given > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {shown(given)}")
    return int(given)


def positive_number(name: str, given: Any) -> None:
    """For a length of time."""
    if isinstance(given, bool) or not isinstance(given, numbers.Real) or given <= 0 or not given <= 1e6:
        raise InputError(f"{name} must be a number above 0 and up to a million, not {shown(given)}")


def require_extra(extra: str, *modules: str) -> None:
    """Say what to install if any of the modules is missing."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f'{module} is not installed; in the Soccero Gym folder, run: pip install ".[{extra}]"'
            )


def describe_error(error: BaseException) -> str:
    """Its kind and its message, on one short line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Around a user's own code. What it raises passes on as it is, marked so that a command can say it in one line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if not isinstance(error, InputError | MissingExtraError):
            frames = traceback.extract_tb(error.__traceback__)
            own = [each for each in frames if not _LIBRARY_FOLDERS & set(Path(each.filename).parts)]
            place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
            vars(error).setdefault(_BLAME, f"{culprit} raised {describe_error(error)}{place}")
        raise


def blame_for(error: BaseException) -> str | None:
    """One line, if the error came out of `blaming`, in this process or in a worker."""
    return vars(error).get(_BLAME)
