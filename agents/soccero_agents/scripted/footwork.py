"""Getting a player to a square: in one run, or in a diagonal and a straight one."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.board import distance, in_line, squared_distance, step_towards, x_of, y_of
from soccero_gym.engine.names import NOWHERE
from soccero_gym.engine.players import is_beside_teammate
from soccero_gym.engine.possession import is_barred
from soccero_gym.engine.running import can_pass_over
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables


@compiled
def can_stand(state: State, rules: Tables, player: int, square: int) -> bool:
    """He may end a run there, and would not be whistled for it."""
    if not can_pass_over(state, rules, player, square) or is_beside_teammate(state, rules, player, square):
        return False
    return square != state.ball or not is_barred(state, player)


@compiled
def can_run(state: State, rules: Tables, player: int, start: int, end: int) -> bool:
    """Along a line, to a square where he can stand."""
    step = step_towards(rules, start, end)
    square = start + step
    while square != end and can_pass_over(state, rules, player, square):
        square += step
    return square == end and can_stand(state, rules, player, end)


@compiled
def first_run(state: State, rules: Tables, player: int, target: int) -> int:
    """Where to run first, so as to reach the target in as many points as it is distant; or NOWHERE."""
    start = state.square[player]
    if start == target or in_line(rules, start, target):
        return target if start != target and can_run(state, rules, player, start, target) else NOWHERE
    diagonal = min(abs(x_of(rules, start) - x_of(rules, target)), abs(y_of(rules, start) - y_of(rules, target)))
    offset = diagonal * step_towards(rules, start, target)
    for order in range(2):
        corner = target - offset if order else start + offset
        if can_run(state, rules, player, start, corner) and can_run(state, rules, player, corner, target):
            return corner
    return NOWHERE


@compiled
def run_towards(state: State, rules: Tables, player: int, target: int) -> int:
    """The first run of a way to the target, or else the one that ends closest to it. NOWHERE if none gains ground."""
    start = state.square[player]
    first = first_run(state, rules, player, target) if distance(rules, start, target) <= state.points else NOWHERE
    if first != NOWHERE:
        return first
    best, least = NOWHERE, squared_distance(rules, start, target)
    for direction in range(8):
        square, gap = start, squared_distance(rules, start, target)
        for _ in range(state.points):
            square += rules.step[direction]
            if not can_pass_over(state, rules, player, square) or squared_distance(rules, square, target) >= gap:
                break
            gap = squared_distance(rules, square, target)
            if gap < least and can_stand(state, rules, player, square):
                best, least = square, gap
    return best
