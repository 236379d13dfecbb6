"""Reading the game: the questions that every scripted manager asks of a position."""

from soccero_gym.compiling import compiled
from soccero_gym.toolkit import (
    BLOCKED,
    CLEAR,
    NOBODY,
    OPEN_PLAY,
    SHOOTING_RANGE,
    State,
    Tables,
    distance,
    in_frame,
    in_line,
    in_zone,
    judge_route,
    keeper_of,
    offside_players,
    player_at,
    square_at,
    two_dice_reach,
    x_of,
    y_of,
)

FAR_AWAY = 1000


@compiled
def rows_to_goal(tables: Tables, side: int, square: int) -> int:
    return tables.height - 1 - y_of(tables, in_frame(tables, side, square))


@compiled
def off_centre(tables: Tables, square: int) -> float:
    return abs(x_of(tables, square) - (tables.width - 1) / 2)


@compiled
def way_to_goal(tables: Tables, side: int, square: int) -> float:
    """The squares that the ball still has to travel, with a surcharge for a narrow angle."""
    wide = off_centre(tables, square)
    return max(rows_to_goal(tables, side, square), wide - (tables.goal_right - tables.goal_left) / 2) + 0.3 * wide


@compiled
def towards_goal(tables: Tables, side: int, square: int, steps: int, short_by: int) -> int:
    """Where that many steps at the middle of the goal lead, stopping `short_by` rows before the goal line."""
    x, y = x_of(tables, in_frame(tables, side, square)), y_of(tables, in_frame(tables, side, square))
    column = x + min(steps, max(-steps, (tables.width - 1) // 2 - x))
    return square_at(tables, side, column, max(1, min(y + steps, tables.height - 1 - short_by)))


@compiled
def steps_to(state: State, tables: Tables, side: int, square: int, ignored: int) -> int:
    """From the side's closest player who is not among the `ignored` bits."""
    fewest = FAR_AWAY
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        counts = (state.square[player] >= 0) & ((ignored >> player) & 1 == 0)
        fewest = min(fewest, distance(tables, state.square[player], square) if counts else FAR_AWAY)
    return fewest


@compiled
def closest_player(state: State, tables: Tables, side: int, square: int, ignored: int) -> int:
    closest, fewest = NOBODY, FAR_AWAY
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        counts = (state.square[player] >= 0) & ((ignored >> player) & 1 == 0)
        steps = distance(tables, state.square[player], square) if counts else FAR_AWAY
        closest, fewest = (player, steps) if steps < fewest else (closest, fewest)
    return closest


@compiled
def barred_by_kick(state: State, tables: Tables) -> int:
    """Who may not touch the ball if the side to move plays it now, one bit each."""
    taker = 0 if state.restart == OPEN_PLAY else 1 << player_at(state, state.ball)
    return offside_players(state, tables, state.to_move) | taker


@compiled
def scoring_chance(tables: Tables, route: int) -> float:
    """Of a ball that reaches the goal by such a route."""
    return 0.0 if route == BLOCKED else 1.0 if route == CLEAR else 4 / 6 if tables.more_goals else 3 / 6


@compiled
def read_shot(state: State, tables: Tables, side: int, ball: int) -> tuple[float, float]:
    """The chance that an announced shot from the square scores, and the share of its routes that are open."""
    if not in_zone(tables, side, ball, SHOOTING_RANGE):
        return 0.0, 0.0
    straight, bent, open_routes = 0.0, 0.0, 0.0
    for column in range(tables.goal_left, tables.goal_right + 1):
        target = square_at(tables, side, column, tables.height - 1)
        first = last = scoring_chance(
            tables, judge_route(state, tables, 1 - side, ball, target, False, tables.intercept)
        )
        reaches = two_dice_reach(distance(tables, ball, target))
        if in_line(tables, ball, target):
            straight = max(straight, first * reaches)
        else:
            last = scoring_chance(tables, judge_route(state, tables, 1 - side, target, ball, False, tables.intercept))
        bent = max(bent, max(first, last) * reaches)
        open_routes += first + last
    chance = (straight + bent) / 2
    if tables.air:  # a double flies over everyone
        chance = (5 * chance + 0.7 * two_dice_reach(rows_to_goal(tables, side, ball))) / 6
    return chance, open_routes / (2 * (tables.goal_right - tables.goal_left + 1))


@compiled
def header_chance(state: State, tables: Tables, side: int, ball: int) -> float:
    """That a header from the square scores."""
    x, length, best = x_of(tables, in_frame(tables, side, ball)), rows_to_goal(tables, side, ball), 0.0
    for slant in range(-1, 2 if length <= 6 else -1):
        if tables.goal_left <= x + slant * length <= tables.goal_right:
            target = square_at(tables, side, x + slant * length, tables.height - 1)
            route = judge_route(state, tables, 1 - side, ball, target, True, tables.intercept)
            best = max(best, scoring_chance(tables, route) * (7 - length) / 6)
    return best


@compiled
def turns_left(state: State, tables: Tables) -> int:
    """In this half, this one included."""
    return tables.turns_per_half - state.turn
