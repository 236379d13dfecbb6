"""Two things that follow from the positions, but that a network is slow to work out from them."""

from soccero_gym.compiling import compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.engine.board import distance, in_frame, in_line, in_zone, square_at
from soccero_gym.engine.names import SHOOTING_RANGE
from soccero_gym.engine.players import keeper_of
from soccero_gym.engine.routes import judge_route
from soccero_gym.engine.running import can_reach_holder
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

MOST_POINTS = 12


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
