"""Geometry: frames, distances and zones."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.names import HOME, MAX_WORDS, SQUARE_MASK
from soccero_gym.engine.tables import Tables


@compiled
def word_of(member: int) -> int:
    """Where a set keeps a square or an action. The mask spares Numba its test for a negative index."""
    return (member >> 5) & (MAX_WORDS - 1)


@compiled
def x_of(tables: Tables, square: int) -> int:
    """A square's column."""
    return tables.x[square & SQUARE_MASK]


@compiled
def y_of(tables: Tables, square: int) -> int:
    """A square's row."""
    return tables.y[square & SQUARE_MASK]


@compiled
def in_frame(tables: Tables, side: int, square: int) -> int:
    """A board square in the side's frame, or the reverse."""
    return square if side == HOME else tables.squares - 1 - square


@compiled
def row_in_frame(tables: Tables, side: int, square: int) -> int:
    """A square's row, counted from that side's own goal."""
    return y_of(tables, in_frame(tables, side, square))


@compiled
def square_at(tables: Tables, side: int, x: int, y: int) -> int:
    """The board square at (x, y) of the side's frame."""
    return in_frame(tables, side, tables.width * y + x)


@compiled
def in_zone(tables: Tables, side: int, square: int, zones: int) -> bool:
    """Whether the square is in any of the zones, as the side sees them."""
    return tables.zone[side & 1, square & SQUARE_MASK] & zones != 0


@compiled
def distance(tables: Tables, a: int, b: int) -> int:
    """In steps, of which a diagonal one counts as one."""
    return max(abs(x_of(tables, a) - x_of(tables, b)), abs(y_of(tables, a) - y_of(tables, b)))


@compiled
def squared_distance(tables: Tables, a: int, b: int) -> int:
    """What "nearest" measures."""
    dx, dy = x_of(tables, a) - x_of(tables, b), y_of(tables, a) - y_of(tables, b)
    return dx * dx + dy * dy


@compiled
def in_line(tables: Tables, a: int, b: int) -> bool:
    """Whether two squares share a row, a column or a diagonal."""
    dx, dy = abs(x_of(tables, a) - x_of(tables, b)), abs(y_of(tables, a) - y_of(tables, b))
    return (dx == 0) | (dy == 0) | (dx == dy)


@compiled
def are_beside(tables: Tables, a: int, b: int) -> bool:
    return squared_distance(tables, a, b) == 1


@compiled
def sign(number: int) -> int:
    """-1, 0 or 1."""
    return (1 if number > 0 else 0) - (1 if number < 0 else 0)


@compiled
def step_towards(tables: Tables, start: int, end: int) -> int:
    """One step from `start` to `end`: diagonal for as long as both coordinates differ."""
    return sign(x_of(tables, end) - x_of(tables, start)) + tables.width * sign(y_of(tables, end) - y_of(tables, start))


@compiled
def is_on_goal_line(tables: Tables, square: int) -> bool:
    """In the border's first or last row, corners included."""
    return y_of(tables, square) == 0 or y_of(tables, square) == tables.height - 1


@compiled
def pitch_square_beside(tables: Tables, border_square: int) -> int:
    """The nearest square of the pitch."""
    x = min(max(x_of(tables, border_square), 1), tables.width - 2)
    y = min(max(y_of(tables, border_square), 1), tables.height - 2)
    return tables.width * y + x
