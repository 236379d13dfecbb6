"""Geometry: frames, distances and zones."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.names import HOME, MAX_WORDS, SQUARE_MASK
from soccero_gym.engine.tables import Tables


@compiled
def word_of(member: int) -> int:
    """Where a set keeps a square or an action. The mask spares Numba its test for a negative index."""
    return (member >> 5) & (MAX_WORDS - 1)


@compiled
def x_of(rules: Tables, square: int) -> int:
    return rules.x[square & SQUARE_MASK]


@compiled
def y_of(rules: Tables, square: int) -> int:
    return rules.y[square & SQUARE_MASK]


@compiled
def in_frame(rules: Tables, side: int, square: int) -> int:
    """A board square in the side's frame, or the reverse."""
    return square if side == HOME else rules.squares - 1 - square


@compiled
def row_in_frame(rules: Tables, side: int, square: int) -> int:
    return y_of(rules, in_frame(rules, side, square))


@compiled
def square_at(rules: Tables, side: int, x: int, y: int) -> int:
    """The board square at (x, y) of the side's frame."""
    return in_frame(rules, side, rules.width * y + x)


@compiled
def in_zone(rules: Tables, side: int, square: int, zones: int) -> bool:
    """Whether the square is in any of the zones, as the side sees them."""
    return rules.zone[side & 1, square & SQUARE_MASK] & zones != 0


@compiled
def distance(rules: Tables, a: int, b: int) -> int:
    return max(abs(x_of(rules, a) - x_of(rules, b)), abs(y_of(rules, a) - y_of(rules, b)))


@compiled
def squared_distance(rules: Tables, a: int, b: int) -> int:
    """What "nearest" measures."""
    dx, dy = x_of(rules, a) - x_of(rules, b), y_of(rules, a) - y_of(rules, b)
    return dx * dx + dy * dy


@compiled
def in_line(rules: Tables, a: int, b: int) -> bool:
    dx, dy = abs(x_of(rules, a) - x_of(rules, b)), abs(y_of(rules, a) - y_of(rules, b))
    return (dx == 0) | (dy == 0) | (dx == dy)


@compiled
def are_beside(rules: Tables, a: int, b: int) -> bool:
    return squared_distance(rules, a, b) == 1


@compiled
def sign(number: int) -> int:
    return (1 if number > 0 else 0) - (1 if number < 0 else 0)


@compiled
def step_towards(rules: Tables, start: int, end: int) -> int:
    """One step from `start` to `end`: diagonal for as long as both coordinates differ."""
    return sign(x_of(rules, end) - x_of(rules, start)) + rules.width * sign(y_of(rules, end) - y_of(rules, start))


@compiled
def is_on_goal_line(rules: Tables, square: int) -> bool:
    """In the border's first or last row, corners included."""
    return y_of(rules, square) == 0 or y_of(rules, square) == rules.height - 1


@compiled
def pitch_square_beside(rules: Tables, border_square: int) -> int:
    x = min(max(x_of(rules, border_square), 1), rules.width - 2)
    y = min(max(y_of(rules, border_square), 1), rules.height - 2)
    return rules.width * y + x
