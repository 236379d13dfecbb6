"""Rows and actions as the compiled loops need them. Those check no bounds, so everything passes here first."""

from collections.abc import Iterator, KeysView, ValuesView
from typing import Any, cast

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.engine.names import PHASES
from soccero_gym.errors import IllegalActionError, InputError, shown
from soccero_gym.stepping.moves import ascend_within, first_refused

_INT64 = np.dtype(np.int64)
_LARGEST = np.iinfo(np.int64).max


class RowError(InputError, IndexError):
    """The rows do not name matches of this batch."""


def as_array(given: Any) -> Array:
    """Any iterable as an array. One that is ragged becomes an array of one object, which every check refuses."""
    try:
        return np.asarray(list(given) if isinstance(given, Iterator | KeysView | ValuesView) else given)
    except ValueError:
        return np.array(None)


def _is_ready(given: Any) -> bool:
    """Whether it is a list of numbers in the one form that the kernels are compiled for."""
    return type(given) is np.ndarray and given.dtype == _INT64 and given.ndim == 1 and given.flags.carray


def _as_int64(numbers: Array) -> Array:
    if numbers.dtype == np.uint64:
        numbers = np.minimum(numbers, _LARGEST)  # or the largest would wrap round to small negative ones
    return np.array(numbers, np.int64)


def checked_rows(given: Any, size: int) -> Array:
    """Row numbers from 0, out of a slice, a boolean for each match, or numbers that may count from the end."""
    if _is_ready(given) and ascend_within(given, size):
        return cast(Array, given)
    if isinstance(given, slice):
        try:
            return np.arange(*given.indices(size))
        except (TypeError, ValueError):
            raise RowError(f"a slice of rows takes whole numbers, and a step other than 0, not {given}") from None
    rows = as_array(given)
    if rows.dtype == bool and rows.shape == (size,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise RowError(f"rows must be whole numbers, a slice or {size} booleans, not {shown(given)}")
    rows = _as_int64(rows)
    lowest, highest = (int(rows.min()), int(rows.max())) if len(rows) else (0, -1)
    if lowest < -size or highest >= size:
        raise RowError(f"row {highest if highest >= size else lowest} is out of range: there are {size} matches")
    return rows % size if lowest < 0 else rows


def distinct_rows(given: Any, size: int) -> Array:
    """`checked_rows`, for a change that each match may undergo once."""
    if _is_ready(given) and ascend_within(given, size):
        return cast(Array, given)
    rows = checked_rows(given, size)
    if (rows[1:] <= rows[:-1]).any() and (counts := np.bincount(rows)).max() > 1:
        raise RowError(f"rows must be distinct here, but row {counts.argmax()} is given more than once")
    return rows


def as_actions(given: Any, size: int, whose: str = "") -> Array:
    """One int64 a match, whatever its value."""
    if _is_ready(given) and len(given) == size:
        return cast(Array, given)
    written = as_array(given)
    if written.shape != (size,) or (size and written.dtype.kind not in "iu"):
        wanted = f"{size} whole numbers, one a match"
        raise IllegalActionError(f"{whose}actions must be {wanted}, not {written.dtype} of shape {written.shape}")
    return _as_int64(written)


def checked_actions(
    given: Any, states: Array, rows: Array, count: int, strict: bool, whose: str = "", least: int = 0
) -> Array:
    """The actions as int64, from `least` up to `count`, and legal if `strict`. A finished match's may be any number."""
    actions = as_actions(given, len(rows), whose)
    index = first_refused(states, rows, actions, least, count, strict)
    if index >= 0:
        action, row = int(actions[index]), int(rows[index])
        phase = PHASES[states["phase"][row]]
        cause = f"not legal in phase {phase}" if 0 <= action < count else f"not from 0 to {count - 1}"
        raise IllegalActionError(f"{whose}action {action} in match {row} is {cause}")
    return actions
