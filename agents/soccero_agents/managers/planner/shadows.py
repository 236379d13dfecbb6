"""Which routes from the ball are open. Each player casts a shadow: the targets whose route passes over him."""

import functools

import numpy as np

from soccero_agents.managers.planner.layout import RANGE, SPAN
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.vectors import unite_rows
from soccero_gym.toolkit import Tables, sign

DIAGONAL_FIRST, DIAGONAL_LAST = 0, 1
OUT_OF_RANGE = RANGE + 1

_ROLLS = np.add.outer(np.arange(1, 7), np.arange(1, 7))
# By distance, the chance that two dice reach that far; and that they do so with a double.
REACHES = np.array([(gap <= _ROLLS).sum() / 36 for gap in range(OUT_OF_RANGE + 1)])
DOUBLE_REACHES = np.array([(gap <= _ROLLS.diagonal()).sum() / 36 for gap in range(OUT_OF_RANGE + 1)])
# By the way that is open (none, the air, the ground), whether it is straight, and the distance.
PASS_CHANCES = np.array([[each / 2, each] for each in (0 * REACHES, DOUBLE_REACHES, REACHES)])
PASS_CHANCES[..., 0] = 0


@compiled
def along_route(route: int, dx: int, dy: int, steps: int) -> tuple[int, int]:
    """Where the ball is after that many steps towards the target."""
    if route == DIAGONAL_FIRST:
        return sign(dx) * min(steps, abs(dx)), sign(dy) * min(steps, abs(dy))
    left = max(abs(dx), abs(dy)) - steps
    return dx - sign(dx) * min(left, abs(dx)), dy - sign(dy) * min(left, abs(dy))


@compiled
def in_window(dx: int, dy: int) -> int:
    return SPAN * (dy + RANGE) + dx + RANGE


@compiled
def shadow_word(route: int, dy: int) -> int:
    """A shadow has a word for each route and row of targets, with a bit for each column."""
    return (32 * route + dy + RANGE) & 63


@functools.cache
def shadow_table() -> Array:
    """By the player's place in the window around the ball."""
    table = np.zeros((SPAN * SPAN, 64), np.uint32)
    dx, dy, steps = np.mgrid[-RANGE : RANGE + 1, -RANGE : RANGE + 1, 1:RANGE].reshape(3, -1)
    dx, dy, steps = (each[steps < np.maximum(abs(dx), abs(dy))] for each in (dx, dy, steps))
    x, y = (np.sign(each) * np.minimum(steps, abs(each)) for each in (dx, dy))
    # One route is the other walked backwards.
    for route, (column, row) in enumerate([(x, y), (dx - x, dy - y)]):
        places = SPAN * (row + RANGE) + column + RANGE, 32 * route + dy + RANGE
        np.bitwise_or.at(table, places, (1 << dx + RANGE).astype(np.uint32))
    return table


@compiled
def cast_shadows(tables: Tables, judge: Judge, desk: Desk) -> None:
    count = 0
    for team in range(2):
        for shirt in range(tables.players):
            dx, dy = desk.x[team, shirt] - desk.ball_x, desk.y[team, shirt] - desk.ball_y
            desk.picked[count & 63] = in_window(dx, dy)
            count += 1 if max(abs(dx), abs(dy)) < RANGE else 0
    unite_rows(judge.shadows, desk.picked, count, desk.blocked)


@compiled
def is_open(desk: Desk, route: int, dx: int, dy: int) -> bool:
    return (desk.blocked[shadow_word(route, dy)] >> (dx + RANGE)) & 1 == 0


@compiled
def rolls_to(desk: Desk, dx: int, dy: int) -> bool:
    return is_open(desk, DIAGONAL_FIRST, dx, dy) | is_open(desk, DIAGONAL_LAST, dx, dy)


@compiled
def open_columns(desk: Desk, y: int) -> int:
    """Of a row within range, the squares that a route reaches, which is also the way of a carry."""
    dy = y - desk.ball_y
    closed = int(desk.blocked[shadow_word(DIAGONAL_FIRST, dy)] & desk.blocked[shadow_word(DIAGONAL_LAST, dy)])
    return ~(closed << desk.ball_x >> RANGE)


@compiled
def is_straight(dx: int, dy: int) -> bool:
    return (dx == 0) | (dy == 0) | (abs(dx) == abs(dy))


@compiled
def reaches(gap: int) -> float:
    return REACHES[min(gap, OUT_OF_RANGE) & 15]


@compiled
def reaches_by_air(tables: Tables, gap: int) -> float:
    return DOUBLE_REACHES[min(gap, OUT_OF_RANGE) & 15] if tables.air else 0.0


@compiled
def pass_chance(tables: Tables, desk: Desk, x: int, y: int) -> float:
    """That two dice and the kick die allow a pass to the square."""
    dx, dy = x - desk.ball_x, y - desk.ball_y
    gap = max(abs(dx), abs(dy))
    if gap > RANGE:
        return 0.0
    way = 2 if rolls_to(desk, dx, dy) else 1 if tables.air else 0
    return PASS_CHANCES[way, 1 if is_straight(dx, dy) else 0, gap & 15]
