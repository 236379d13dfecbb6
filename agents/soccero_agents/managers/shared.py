"""What the compiled managers share: the chances of the dice, footwork, and records to work in."""

from typing import Any

import numpy as np

from soccero_gym.compiling import Array, compiled, record_dtype
from soccero_gym.toolkit import (
    NOWHERE,
    State,
    Tables,
    can_pass_over,
    distance,
    in_line,
    is_barred,
    is_beside_teammate,
    squared_distance,
    step_towards,
    x_of,
    y_of,
)

# The chances of the dice.

_SUMS = np.add.outer(np.arange(1, 7), np.arange(1, 7))
# By points, from 0 to 15.
TWO_DICE_CASES = np.bincount(_SUMS.ravel(), minlength=16)  # of 36, those that give exactly so many
TWO_DICE_CHANCES = np.array([(points <= _SUMS).sum() / 36 for points in range(16)])  # of at least so many
DOUBLE_CHANCES = np.array([(points <= _SUMS.diagonal()).sum() / 36 for points in range(16)])  # and of a double too


@compiled
def one_die(points: int) -> float:
    """The chance that one die gives at least that many points."""
    return max(0, 7 - points) / 6


@compiled
def two_dice(points: int) -> float:
    """The chance that two dice give at least that many points."""
    return TWO_DICE_CHANCES[min(points, 15) & 15]


@compiled
def a_double(points: int) -> float:
    """The chance that two dice show a double of at least that many points."""
    return DOUBLE_CHANCES[min(points, 15) & 15]


@compiled
def reach(points: int) -> float:
    """`two_dice` in single precision, which is how saved scorers were trained to read it."""
    return np.float32(two_dice(points))  # type: ignore[return-value]


# Getting a player to a square: in one run, or in a diagonal and a straight one.


@compiled
def can_stand(state: State, tables: Tables, player: int, square: int) -> bool:
    """He may end a run there, and would not be whistled for it."""
    if not can_pass_over(state, tables, player, square) or is_beside_teammate(state, tables, player, square):
        return False
    return square != state.ball or not is_barred(state, player)


@compiled
def can_run(state: State, tables: Tables, player: int, start: int, end: int) -> bool:
    """Along a line, to a square where he can stand."""
    step = step_towards(tables, start, end)
    square = start + step
    while square != end and can_pass_over(state, tables, player, square):
        square += step
    return square == end and can_stand(state, tables, player, end)


@compiled
def first_run(state: State, tables: Tables, player: int, target: int) -> int:
    """Where to run first, so as to reach the target in as many points as it is distant; or NOWHERE."""
    start = state.square[player]
    if start == target or in_line(tables, start, target):
        return target if start != target and can_run(state, tables, player, start, target) else NOWHERE
    diagonal = min(abs(x_of(tables, start) - x_of(tables, target)), abs(y_of(tables, start) - y_of(tables, target)))
    offset = diagonal * step_towards(tables, start, target)
    for order in range(2):
        corner = target - offset if order else start + offset
        if can_run(state, tables, player, start, corner) and can_run(state, tables, player, corner, target):
            return corner
    return NOWHERE


@compiled
def run_towards(state: State, tables: Tables, player: int, target: int) -> int:
    """The first run of a way to the target, or else the one that ends closest to it. NOWHERE if none gains ground."""
    start = state.square[player]
    first = first_run(state, tables, player, target) if distance(tables, start, target) <= state.points else NOWHERE
    if first != NOWHERE:
        return first
    best, least = NOWHERE, squared_distance(tables, start, target)
    for direction in range(8):
        square, gap = start, squared_distance(tables, start, target)
        for _ in range(state.points):
            square += tables.step[direction]
            if not can_pass_over(state, tables, player, square) or squared_distance(tables, square, target) >= gap:
                break
            gap = squared_distance(tables, square, target)
            if gap < least and can_stand(state, tables, player, square):
                best, least = square, gap
    return best


# Records that start on a cache line, so that their vectors load quickly. They may be nested.

CACHE_LINE = 64


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def padded_dtype(layout: type) -> np.dtype:
    """`record_dtype`, in whole cache lines. Each record within it starts on one, which NumPy would not see to."""
    packed = record_dtype(layout)
    fields: dict[str, Any] = {}
    size = 0
    for name in packed.names or ():
        field = packed[name]
        offset = _round_up(size, CACHE_LINE if field.base.names else field.alignment)
        fields[name] = field, offset
        size = offset + field.itemsize
    formats, offsets = zip(*fields.values(), strict=True)
    spec: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": _round_up(size, CACHE_LINE)}
    return np.dtype((np.record, np.dtype(spec, align=True)))


def blank(dtype: np.dtype) -> Array:
    """An array of one record of zeros, which is how a kernel is given a record."""
    memory = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(1, dtype, memory, -memory.ctypes.data % CACHE_LINE)


# Writing features into an array.


@compiled
def on(flag: bool) -> float:
    return 1.0 if flag else 0.0


@compiled
def put(out: Array, start: int, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        out[start + index] = values[index]
