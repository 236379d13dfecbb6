"""Arrays of `State` records: copying them, dealing them dice, checking actions for them, and moving them."""

from collections.abc import Iterator, KeysView, Sequence, ValuesView
from typing import Any, cast

import numpy as np

from soccero_gym.compiling import Array, Indices, Masks, States, compiled, kernel
from soccero_gym.engine.actions import is_legal, write_mask
from soccero_gym.engine.dice import STREAM_STEP, scramble, veiled
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER, PHASES
from soccero_gym.engine.state import STATE
from soccero_gym.errors import IllegalActionError, InputError, shown
from soccero_gym.game import Game
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import kick_off_of


def as_bytes(states: States) -> Array:
    """A view with a row of bytes a match. NumPy copies these far faster than records."""
    return states.view(np.uint8).reshape(len(states), STATE.itemsize)


def from_bytes(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(STATE).reshape(len(rows))


def take(states: States, rows: Indices) -> Array:
    """A copy of some of the matches."""
    return from_bytes(as_bytes(states).take(rows, axis=0))


def kick_offs(rules: Rules, count: int) -> Array:
    """New matches, whose streams are still to be set."""
    return np.frombuffer(bytearray(kick_off_of(rules)) * count, STATE)


def stack(games: Sequence[Game]) -> Array:
    """A copy of the games' states."""
    return np.frombuffer(bytearray().join(game.record.tobytes() for game in games), STATE)


def as_games(rules: Rules, states: States) -> list[Game]:
    """Games that live in the array."""
    return [Game.wrap(rules, row) for row in as_bytes(states)]


@kernel
def first_on_other_board(states: States, board: int) -> int:
    """A row, or -1. A state that bears no board's checksum passes."""
    for row in range(len(states)):
        if states[row].board != board and states[row].board != 0:
            return row
    return -1


@kernel
def _write_masks(states: States, masks: Array) -> None:
    for row in range(len(states)):
        write_mask(states[row], masks[row])


def action_masks(rules: Rules, states: States) -> Masks:
    """A new array of booleans, by match and action."""
    masks = np.empty((len(states), rules.board.actions), np.int8)
    _write_masks(states, masks)
    return masks.view(bool)


# Fresh dice. A counter names a series of unrelated streams, and a draw is a place in it


@compiled
def fresh_stream(counter: np.uint64, draw: int) -> np.uint64:
    """Never 0, which marks a game whose dice are a list."""
    word = scramble(counter + np.uint64(draw) * STREAM_STEP)
    return word if word != 0 else STREAM_STEP


@kernel
def deal_streams(states: States, counters: Array, draws: Array) -> None:
    for row in range(len(states)):
        states[row].stream = fresh_stream(counters[row], draws[row])


@kernel
def _draw_streams(copies: States, counters: Array, rows: Indices) -> None:
    for index in range(len(rows)):
        copies[index].stream = fresh_stream(counters[rows[index]], 1)
        counters[rows[index]] += STREAM_STEP


@kernel
def veil(copies: States) -> None:
    """Give copies dice that tell nothing of those that they had, or of the counters that those came from."""
    for row in range(len(copies)):
        copies[row].stream = veiled(copies[row].stream)


def fresh_copies(states: States, counters: Array, rows: Indices) -> Array:
    """Copies of `states[rows]` with other dice to come, from each match's counter, which advances."""
    copies = take(states, rows)
    _draw_streams(copies, counters, rows)
    return copies


# Moves. Match `rows[i]` plays `actions[i]`


@kernel
def ascend_within(rows: Indices, size: int) -> bool:
    """Whether the rows are distinct and in range, in the commonest way."""
    previous = -1
    for row in rows:
        if not previous < row < size:
            return False
        previous = row
    return True


@kernel
def mark_illegal(states: States, rows: Indices, actions: Array, illegal: Array) -> None:
    """The actions have passed `first_refused`. Neither the sandglass nor an action that is ignored is illegal."""
    for index in range(len(rows)):
        state, action = states[rows[index]], actions[index]
        illegal[index] = state.phase != OVER and action != SANDGLASS and not is_legal(state, action)


@kernel
def first_refused(states: States, rows: Indices, actions: Array, least: int, count: int, strict: bool) -> int:
    """The index of the first action that is out of range or, if `strict`, illegal; or -1 if all can be played."""
    for index in range(len(rows)):
        state, action = states[rows[index]], actions[index]
        inside = least <= action < count
        if (not inside or (strict and not is_legal(state, action))) and state.phase != OVER:
            return index
    return -1


@kernel
def play_moves(states: States, tables_array: Array, rows: Indices, actions: Array) -> None:
    """Play actions that have passed `first_refused`. A finished match stays as it is."""
    tables = tables_array[0]  # Numba unpacks an array of one record far faster than a record
    for index in range(len(rows)):
        if states[rows[index]].phase != OVER:
            move(states[rows[index]], tables, actions[index])


# Rows and actions as the compiled loops need them. Those check no bounds, so everything passes here first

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
    given: Any, states: States, rows: Indices, count: int, strict: bool, whose: str = "", least: int = 0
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
