"""Sections 6 and 7: the routes to one target, and whether the keeper covers them."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.board import distance, in_zone, step_towards
from soccero_gym.engine.names import BORDER, OWN_PENALTY_AREA, PENALTY
from soccero_gym.engine.players import is_empty, is_keeper_at_home, keeper_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

# What a route to the goal is like, from worst to best for the shooter.
BLOCKED, COVERED, CLEAR = range(3)


@compiled
def keeper_reaches_out(state: State, tables: Tables) -> bool:
    """Whether he covers the squares beside him against a ball played now: under `intercept`, and at any penalty."""
    return tables.intercept or state.restart == PENALTY


@compiled
def keeper_covers(state: State, tables: Tables, defence: int, square: int, reaches_out: bool) -> bool:
    """His own square or, if he reaches out, an empty one of his penalty area directly left or right of him."""
    keeper = keeper_of(defence)
    gap = abs(square - state.square[keeper])
    if gap > 1 or not is_keeper_at_home(state, tables, keeper):
        return False
    return gap == 0 or (reaches_out and is_empty(state, square) and in_zone(tables, defence, square, OWN_PENALTY_AREA))


@compiled
def judge_route(
    state: State, tables: Tables, defence: int, start: int, end: int, in_air: bool, reaches_out: bool
) -> int:
    """The route with its diagonal steps next to `start`."""
    verdict, square = CLEAR, start
    for _ in range(distance(tables, start, end) - 1):
        square += step_towards(tables, square, end)
        if in_zone(tables, defence, square, BORDER) or not (in_air or is_empty(state, square)):
            return BLOCKED
        if keeper_covers(state, tables, defence, square, reaches_out):
            verdict = COVERED
    return verdict


@compiled
def judge_shot(
    state: State, tables: Tables, defence: int, ball: int, target: int, in_air: bool, reaches_out: bool
) -> int:
    """The better of the two routes. They are the same route if the target is in line with the ball."""
    diagonal_first = judge_route(state, tables, defence, ball, target, in_air, reaches_out)
    return max(diagonal_first, judge_route(state, tables, defence, target, ball, in_air, reaches_out))
