"""What follows from the positions, but is slow for a network to work out: who reaches the ball, and who can shoot.

In a map of shots, a row of the board is one integer with a bit a column, so the routes from all its squares are found
together. Rows are counted from the goal.
"""

from soccero_gym.compiling import Array, compiled, lowest_bit
from soccero_gym.engine.board import distance, in_frame, in_line, in_zone, square_at
from soccero_gym.engine.names import SHOOTING_RANGE
from soccero_gym.engine.players import keeper_of
from soccero_gym.engine.routes import judge_route
from soccero_gym.engine.running import can_reach_holder
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

MOST_POINTS = 12

SHOT_ROWS = 13  # a shot travels 12 rows at most

# The kinds of square that a shot map marks: with a straight route or any, past the keeper or at
# least to him; and with a route past him that starts to the left, straight on, or to the right.
STRAIGHT, ANY, STRAIGHT_TO_KEEPER, ANY_TO_KEEPER, LEFT, AHEAD, RIGHT, KINDS = range(8)


@compiled
def two_dice_reach(length: int) -> float:
    """The chance that two dice sum to `length` or more."""
    if length <= 7:
        return 1.0 - max(0, length - 2) * (length - 1) / 72
    return max(0, 13 - length) * (14 - length) / 72


@compiled
def reach_of(state: State, tables: Tables, side: int) -> float:
    """The chance that one die takes a player of a side without the ball to it, along an open line."""
    lined_up, fewest = 0, 7
    for player in range(keeper_of(side), keeper_of(side) + tables.players):  # a first pass without branches
        square = max(0, state.square[player])
        is_close = (square > 0) & in_line(tables, square, state.ball) & (distance(tables, square, state.ball) <= 6)
        lined_up |= (1 if is_close else 0) << player
    while lined_up:
        player = lowest_bit(lined_up)
        lined_up &= lined_up - 1
        if can_reach_holder(state, tables, player, fewest):
            fewest = distance(tables, state.square[player], state.ball)
    return (7 - fewest) / 6


@compiled
def straight_shot(state: State, tables: Tables, side: int) -> float:
    """The chance that the side's shot from the ball's square has an open straight route and the length.

    It is halved if the keeper covers that route.
    """
    if not in_zone(tables, side, state.ball, SHOOTING_RANGE):
        return 0.0
    ball, best = in_frame(tables, side, state.ball), 0
    length = tables.height - 1 - tables.y[ball]
    for slant in range(-1, 2):
        column = tables.x[ball] + slant * length
        if tables.goal_left <= column <= tables.goal_right:
            target = square_at(tables, side, column, tables.height - 1)
            best = max(best, judge_route(state, tables, 1 - side, state.ball, target, False, tables.intercept))
    return 0.5 * best * two_dice_reach(length)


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
    if covered:
        trace_shots(tables, free, keeper_row, covered, STRAIGHT, shots)
    else:
        for row in range(1, SHOT_ROWS):
            shots[row, STRAIGHT], shots[row, ANY] = shots[row, STRAIGHT_TO_KEEPER], shots[row, ANY_TO_KEEPER]


@compiled
def route_column(start_x: int, start_row: int, dx: int, diagonal_first: bool, row: int) -> int:
    """Where a route that ends in the goal, `dx` columns from its start, crosses a row."""
    moved = min(abs(dx), start_row - row) if diagonal_first else max(0, abs(dx) - row)
    return start_x + (moved if dx > 0 else -moved)
