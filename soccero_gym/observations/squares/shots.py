"""Which squares have an open route to a goal.

A row of the board is one integer, with a bit a column, so the routes from all its squares are found together.
Rows are counted from that goal.
"""

from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.tables import Tables

SHOT_ROWS = 13  # a shot travels 12 rows at most

# The kinds of square that a shot map marks: with a straight route or any, past the keeper or at
# least to him; and with a route past him that starts to the left, straight on, or to the right.
STRAIGHT, ANY, STRAIGHT_TO_KEEPER, ANY_TO_KEEPER, LEFT, AHEAD, RIGHT, KINDS = range(8)


@compiled
def clear_pitch(tables: Tables, free: Array) -> None:
    for row in range(SHOT_ROWS):
        free[row] = (1 << (tables.width - 1)) - 2 if 0 < row < tables.height - 1 else 0


@compiled
def trace_shots(tables: Tables, free: Array, keeper_row: int, covered: int, straight: int, shots: Array) -> None:
    """From the goal outwards, a row at a time. Routes that start sideways are left out."""
    up = left = right = (2 << tables.goal_right) - (1 << tables.goal_left)  # where a straight route may be entered
    bent_up = bent_left = bent_right = 0
    for row in range(1, SHOT_ROWS):
        left, bent_left = left << 1, bent_left << 1
        right, bent_right = right >> 1, bent_right >> 1
        shots[row, LEFT] = left | bent_left
        shots[row, AHEAD] = up | bent_up
        shots[row, RIGHT] = right | bent_right
        shots[row, straight] = left | up | right
        shots[row, straight + 1] = left | up | right | bent_left | bent_up | bent_right
        passable = free[row] & ~(covered if row == keeper_row else 0)
        bent_up = (bent_up | left | right) & passable
        bent_left = (bent_left | up) & passable
        bent_right = (bent_right | up) & passable
        up, left, right = up & passable, left & passable, right & passable


@compiled
def map_shots(tables: Tables, free: Array, keeper_row: int, covered: int, shots: Array) -> None:
    """Fill `shots`, by row and kind. `free` has each row's empty squares, and `covered` those beside the keeper."""
    trace_shots(tables, free, keeper_row, 0, STRAIGHT_TO_KEEPER, shots)
    trace_shots(tables, free, keeper_row, covered, STRAIGHT, shots)


@compiled
def route_column(start_x: int, start_row: int, dx: int, diagonal_first: bool, row: int) -> int:
    """Where a route that ends in the goal, `dx` columns from its start, crosses a row."""
    moved = min(abs(dx), start_row - row) if diagonal_first else max(0, abs(dx) - row)
    return start_x + (moved if dx > 0 else -moved)
