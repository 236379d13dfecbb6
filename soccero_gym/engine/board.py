"""Geometry: frames, distances and zones."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.names import HOME
from soccero_gym.engine.tables import Tables


@compiled
def in_frame(rules: Tables, side: int, square: int) -> int:
    """A board square in the side's frame, or the reverse."""
    return square if side == HOME else rules.squares - 1 - square


@compiled
def row_in_frame(rules: Tables, side: int, square: int) -> int:
    return rules.y[in_frame(rules, side, square)]


@compiled
def square_at(rules: Tables, side: int, x: int, y: int) -> int:
    """The board square at (x, y) of the side's frame."""
    return in_frame(rules, side, rules.width * y + x)


@compiled
def in_zone(rules: Tables, side: int, square: int, zones: int) -> bool:
    """Whether the square is in any of the zones, as the side sees them."""
    return rules.zone[side, square] & zones != 0


@compiled
def distance(rules: Tables, a: int, b: int) -> int:
    return max(abs(rules.x[a] - rules.x[b]), abs(rules.y[a] - rules.y[b]))


@compiled
def squared_distance(rules: Tables, a: int, b: int) -> int:
    """What "nearest" measures."""
    dx, dy = rules.x[a] - rules.x[b], rules.y[a] - rules.y[b]
    return dx * dx + dy * dy


@compiled
def in_line(rules: Tables, a: int, b: int) -> bool:
    dx, dy = abs(rules.x[a] - rules.x[b]), abs(rules.y[a] - rules.y[b])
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
    return sign(rules.x[end] - rules.x[start]) + rules.width * sign(rules.y[end] - rules.y[start])


@compiled
def is_on_goal_line(rules: Tables, square: int) -> bool:
    """In the border's first or last row, corners included."""
    return rules.y[square] == 0 or rules.y[square] == rules.height - 1


@compiled
def pitch_square_beside(rules: Tables, border_square: int) -> int:
    x = min(max(rules.x[border_square], 1), rules.width - 2)
    y = min(max(rules.y[border_square], 1), rules.height - 2)
    return rules.width * y + x
