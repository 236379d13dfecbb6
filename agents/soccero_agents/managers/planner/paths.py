"""The runs that bring a player to a square, around whoever stands in the way."""

from soccero_agents.managers.common.footwork import can_stand, first_run
from soccero_agents.managers.planner.layout import RANGE
from soccero_agents.managers.planner.records import MAX_HEIGHT, Desk, Judge
from soccero_agents.managers.planner.shots import columns_between
from soccero_gym.compiling import compiled
from soccero_gym.toolkit import HOME, NOWHERE, State, Tables, distance, is_keeper, keeper_of, side_of, x_of, y_of

NO_WAY = RANGE + 1


@compiled
def mark_stops(state: State, tables: Tables, judge: Judge, desk: Desk, player: int) -> None:
    """Where the player may end a run without gaining the ball. The rows are the board's."""
    side = side_of(player)
    for y in range(tables.height):
        at_home = is_keeper(player) and (2 * y < tables.height) == (side == HOME)
        desk.stops[y] = columns_between(1, tables.width - 2) & ~(0 if at_home else judge.goal_areas[y])
    desk.stops[0], desk.stops[tables.height - 1] = 0, 0
    desk.stops[y_of(tables, state.ball)] &= ~(1 << x_of(tables, state.ball))
    for team in range(2):
        for other in range(keeper_of(team), keeper_of(team) + tables.players):
            x, y = x_of(tables, state.square[other]), y_of(tables, state.square[other])
            if state.square[other] >= 0 and other != player:
                own = 1 if team == side else 0
                desk.stops[y] &= ~((2 + 5 * own) << x >> 1)
                desk.stops[(y - 1) & (MAX_HEIGHT - 1)] &= ~(own << x)
                desk.stops[(y + 1) & (MAX_HEIGHT - 1)] &= ~(own << x)


@compiled
def flood(state: State, tables: Tables, judge: Judge, desk: Desk, player: int) -> None:
    """For each number of steps, the squares that he reaches with a stop on every one. Row RANGE + 1 is his own."""
    mark_stops(state, tables, judge, desk, player)
    start, reached = state.square[player], desk.reached
    reached[0, RANGE + 1], desk.flooded = 1 << x_of(tables, start), player
    for steps in range(1, state.points):
        for dy in range(-steps, steps + 1):
            row, y = RANGE + 1 + dy, y_of(tables, start) + dy
            near = reached[steps - 1, row - 1] | reached[steps - 1, row] | reached[steps - 1, row + 1]
            reached[steps, row] = (near | near << 1 | near >> 1) & desk.stops[y] if 0 < y < tables.height else 0


@compiled
def step_back(tables: Tables, desk: Desk, start: int, square: int, steps: int, direction: int) -> int:
    """The direction of a neighbour that so many steps reach, or -1. The given direction is tried first."""
    for turn in range(8):
        before = square + tables.step[(direction + turn) & 7]
        dy = y_of(tables, before) - y_of(tables, start)
        if abs(dy) <= steps and (desk.reached[steps, RANGE + 1 + dy] >> x_of(tables, before)) & 1:
            return (direction + turn) & 7
    return -1


@compiled
def trace_back(tables: Tables, desk: Desk, start: int, target: int, cost: int) -> None:
    square, heading, desk.legs = target, -1, 0
    for steps in range(cost - 1, -1, -1):
        direction = step_back(tables, desk, start, square, steps, max(0, heading))
        if direction != heading:
            desk.leg_ends[desk.legs], desk.legs, heading = square, desk.legs + 1, direction
        square += tables.step[direction]


@compiled
def find_path(state: State, tables: Tables, judge: Judge, desk: Desk, player: int, target: int) -> int:
    """Returns the cost, or NO_WAY, and notes where each run ends, the last first.

    One flood serves all of a player's targets, so `desk.flooded` must be cleared when the position changes.
    """
    start = state.square[player]
    if target == start or not can_stand(state, tables, player, target):
        return NO_WAY
    corner, gap = first_run(state, tables, player, target), distance(tables, start, target)
    if gap <= state.points and corner != NOWHERE and (corner != state.ball or corner == target):
        desk.leg_ends[0], desk.leg_ends[1], desk.legs = target, corner, 1 if corner == target else 2
        return gap
    if desk.flooded != player:
        flood(state, tables, judge, desk, player)
    for cost in range(gap, state.points + 1):
        if step_back(tables, desk, start, target, cost - 1, 0) >= 0:
            trace_back(tables, desk, start, target, cost)
            return cost
    return NO_WAY
