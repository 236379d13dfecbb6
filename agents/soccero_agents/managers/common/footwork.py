"""Getting a player to a square: in one run, or in a diagonal and a straight one."""

from soccero_gym.compiling import compiled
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
