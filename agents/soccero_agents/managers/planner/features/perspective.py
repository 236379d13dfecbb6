"""What every feature starts from: their numbers, the board's geometry, and the position as the attack sees it."""

import functools
from typing import Annotated

import numpy as np

from soccero_agents.managers.shared import blank, padded_dtype
from soccero_gym.compiling import Array, Flag, Int64, compiled, highest_bit, lowest_bit
from soccero_gym.compiling.vectors import unite_rows
from soccero_gym.rules import Board
from soccero_gym.toolkit import (
    AWAY,
    CORNER,
    GOAL_KICK,
    HOME,
    MAX_TEAM,
    OPEN_PLAY,
    SQUARE_MASK,
    THROW_IN,
    State,
    Tables,
    corner_flag,
    holds_ball,
    in_frame,
    keeper_of,
    offside_line,
    sign,
    square_at,
    x_of,
    y_of,
)

# The number of each feature, which is its row in the value network's first layer.

RANGE = 12  # of two dice
SPAN = 2 * RANGE + 1  # of the window around the ball
SQUARES = SQUARE_MASK + 1  # more than any board has
ATTACK, DEFENCE = 0, 1  # the two teams

# What the ball is doing. A mode is one of these situations, and whether the attack is to move.
MAY_CARRY, HELD, LOOSE, RESTART = range(4)
MODES = 8

# First come the facts about the whole position, once for every mode.
SHOT_AT = 1  # fact 0 is always 1
BLOCKS_AT = SHOT_AT + 6
MAPS_AT = BLOCKS_AT + 6
DANGER_AT = MAPS_AT + 13
PASSES_AT = DANGER_AT + 9
RECEIVERS_AT = PASSES_AT + 10
TACKLE_AT = RECEIVERS_AT + 7
NEAREST_AT = TACKLE_AT + 8
CLOCK_AT = NEAREST_AT + 2 * (RANGE + 2)
HALF_ENDS_AT = CLOCK_AT + 5
POSSESSION_ENDS_AT = HALF_ENDS_AT + 9
RESTART_AT = POSSESSION_ENDS_AT + 6
PHASE_AT = RESTART_AT + 9
FLAGS_AT = PHASE_AT + 10
COUNTER_AT = FLAGS_AT + 6
CUTS_AT = COUNTER_AT + 3
FACTS = CUTS_AT + 6

# Then a window around the ball for each team, and then planes with a feature for each square of the board.
AROUND_AT = MODES * FACTS
PLANES_AT = AROUND_AT + 2 * SPAN * SPAN

# Of the planes in pairs, the second is for the defence, or for when the attack is to move.
PLAYERS, KEEPERS, BALL, PASS = 0, 2, 4, 6
BALL_TO_CARRY, BALL_TO_WIN, MARKED_PASS, PLANES = range(8, 12)

MAX_ROWS = PLANES_AT + PLANES * SQUARES


# What depends on the board alone: the routes of the ball, and the goal areas.
#
# A set of columns is one word, with a bit for each. A player's shadow is the targets whose route passes over him.

DIAGONAL_FIRST, DIAGONAL_LAST = 0, 1  # the two routes to a target
OUT_OF_RANGE = RANGE + 1
MAX_HEIGHT = 128
ROW_MASK = MAX_HEIGHT - 1  # spares Numba its test for a negative index
SHADOW_WORDS = 64
LOW_BITS = (1 << 63) - 1


class Geometry:
    shadows: Annotated[Array, np.uint32, SPAN * SPAN, SHADOW_WORDS]  # by a player's place in the window around the ball
    goal_areas: Annotated[Array, np.int64, MAX_HEIGHT]  # by row, their columns


GEOMETRY = padded_dtype(Geometry)


@functools.lru_cache(maxsize=8)
def geometry_of(board: Board) -> Array:
    """As an array of one record. It is shared: do not write to it."""
    geometries = blank(GEOMETRY)
    geometries["shadows"] = _shadows()
    margin = (board.width - board.goal_area_width) // 2
    rows = np.arange(1, board.goal_area_depth + 1)
    geometries["goal_areas"][0, [rows, board.height - 1 - rows]] = ((1 << board.goal_area_width) - 1) << margin
    return geometries


def _shadows() -> Array:
    table = np.zeros((SPAN * SPAN, SHADOW_WORDS), np.uint32)
    dx, dy, steps = np.mgrid[-RANGE : RANGE + 1, -RANGE : RANGE + 1, 1:RANGE].reshape(3, -1)
    dx, dy, steps = (each[steps < np.maximum(abs(dx), abs(dy))] for each in (dx, dy, steps))
    x, y = (np.sign(each) * np.minimum(steps, abs(each)) for each in (dx, dy))
    # One route is the other walked backwards.
    for route, (column, row) in enumerate([(x, y), (dx - x, dy - y)]):
        places = SPAN * (row + RANGE) + column + RANGE
        words = 32 * route + dy + RANGE
        np.bitwise_or.at(table, (places, words), (1 << dx + RANGE).astype(np.uint32))
    return table


@compiled
def in_window(dx: int, dy: int) -> int:
    return SPAN * (dy + RANGE) + dx + RANGE


@compiled
def shadow_word(route: int, dy: int) -> int:
    """A shadow has a word for each route and row of targets, with a bit for each column of the window."""
    return (32 * route + dy + RANGE) & (SHADOW_WORDS - 1)


@compiled
def steps_of(dx: int, dy: int) -> int:
    return max(abs(dx), abs(dy))


@compiled
def is_straight(dx: int, dy: int) -> bool:
    return (dx == 0) | (dy == 0) | (abs(dx) == abs(dy))


@compiled
def along_route(route: int, dx: int, dy: int, steps: int) -> tuple[int, int]:
    """Where the ball is after that many steps towards the target."""
    if route == DIAGONAL_FIRST:
        return sign(dx) * min(steps, abs(dx)), sign(dy) * min(steps, abs(dy))
    left = steps_of(dx, dy) - steps
    return dx - sign(dx) * min(left, abs(dx)), dy - sign(dy) * min(left, abs(dy))


@compiled
def columns_between(first: int, last: int) -> int:
    """Both are included. There are none left of column 0."""
    return ((1 << max(0, last + 1)) - 1) & ~((1 << max(0, first)) - 1)


@compiled
def pitch_columns(tables: Tables) -> int:
    return columns_between(1, tables.width - 2)


@compiled
def goal_columns(tables: Tables) -> int:
    return columns_between(tables.goal_left, tables.goal_right)


@compiled
def nearest_column(columns: int, x: int) -> int:
    """How far the nearest of the set is from column x, or OUT_OF_RANGE."""
    right = lowest_bit((columns >> (x & 63)) | (1 << OUT_OF_RANGE))
    left = 62 - highest_bit((columns << ((62 - x) & 63)) & LOW_BITS | 1)
    return min(right, left)


# Sparse features: a list of those that are not zero, each as its row of the first layer and its weight.

MAX_FEATURES = 256  # of one position


class Features:
    rows: Annotated[Array, np.int32, MAX_FEATURES]
    weights: Annotated[Array, np.float32, MAX_FEATURES]
    count: Int64
    first_fact: Int64  # the row at which the facts of the position's mode begin


FEATURES = padded_dtype(Features)


@compiled
def plane_row(tables: Tables, plane: int, x: int, y: int) -> int:
    return PLANES_AT + plane * tables.squares + y * tables.width + x


@compiled
def around_row(team: int, dx: int, dy: int) -> int:
    return AROUND_AT + team * SPAN * SPAN + in_window(dx, dy)


@compiled
def start_features(mode: int, features: Features) -> None:
    features.count = 0
    features.first_fact = FACTS * mode


@compiled
def add_row(row: int, weight: float, features: Features) -> None:
    """A weight of zero adds nothing, whatever the row. That spares the callers a branch."""
    count = features.count & (MAX_FEATURES - 1)
    features.rows[count] = row
    features.weights[count] = weight
    features.count = count + (1 if weight != 0 else 0)


@compiled
def add_fact(fact: int, features: Features) -> None:
    add_row(features.first_fact + fact, 1.0, features)


@compiled
def add_facts(first: int, weights: tuple[float, ...], features: Features) -> None:
    row = features.first_fact + first
    for index in range(len(weights)):
        add_row(row + index, weights[index], features)


# A position as the attack sees it: the side that last had the ball, playing up, with the ball on the left.

AWAY_FROM_PLAY = -1000  # both coordinates of a player who is not on the board


class View:
    shadows: Annotated[Array, np.uint32, SHADOW_WORDS]  # of all players together
    x: Annotated[Array, np.int16, 2, MAX_TEAM]  # by team and shirt
    y: Annotated[Array, np.int16, 2, MAX_TEAM]
    attacker: Int64  # a side
    moving: Int64  # 1 if the attack is to move
    situation: Int64
    mirrored: Flag
    ball_x: Int64
    ball_y: Int64
    onside: Int64  # the last row on which an attacker is onside
    near_ball: Annotated[Array, np.int32, 2 * MAX_TEAM]  # the places in the window of those who cast a shadow
    taken: Annotated[Array, np.int64, MAX_HEIGHT]  # by row, the columns of all players but the holder


VIEW = padded_dtype(View)


@compiled
def ball_or_spot(state: State, tables: Tables) -> int:
    """While the spot of a restart is being chosen, a likely one."""
    if state.ball >= 0:
        return state.ball
    if state.restart == CORNER:
        return corner_flag(tables, state.turn_side, False)
    return in_frame(tables, state.turn_side, tables.goal_mouth)


@compiled
def flip(tables: Tables, view: View, x: int) -> int:
    """From a column of the attack's frame to one of the view, or the reverse."""
    return tables.width - 1 - x if view.mirrored else x


@compiled
def board_square(tables: Tables, view: View, x: int, y: int) -> int:
    return square_at(tables, view.attacker, flip(tables, view, x), y)


@compiled
def rows_from_target(tables: Tables, team: int, y: int) -> int:
    """From a row of the view to the goal that the team attacks, or the reverse."""
    return tables.height - 1 - y if team == ATTACK else y


@compiled
def rows_to_goal(tables: Tables, view: View) -> int:
    return rows_from_target(tables, ATTACK, view.ball_y)


@compiled
def locate(state: State, tables: Tables, frame: int, mirrored: bool, xs: Array, ys: Array) -> None:
    """Writes the coordinates of the frame's own players, and then of their opponents."""
    turned = frame == AWAY
    x_from, x_step = (tables.width - 1, -1) if turned != mirrored else (0, 1)
    y_from, y_step = (tables.height - 1, -1) if turned else (0, 1)
    for team in range(2):
        first = keeper_of(frame ^ team) & MAX_TEAM
        for shirt in range(MAX_TEAM):
            square = state.square[first + shirt]
            xs[team, shirt] = x_from + x_step * x_of(tables, square) if square >= 0 else AWAY_FROM_PLAY
            ys[team, shirt] = y_from + y_step * y_of(tables, square) if square >= 0 else AWAY_FROM_PLAY


@compiled
def find_attacker(state: State, tables: Tables, view: View) -> None:
    if state.restart != OPEN_PLAY:
        view.attacker = state.turn_side
        view.situation = RESTART
    elif holds_ball(state, HOME) or holds_ball(state, AWAY):
        view.attacker = HOME if holds_ball(state, HOME) else AWAY
        view.situation = MAY_CARRY if state.carry_count < tables.carry_turns else HELD
    else:
        view.attacker = state.last_side & 1
        view.situation = LOOSE
    view.moving = 1 if state.to_move == view.attacker else 0


@compiled
def last_onside_row(state: State, tables: Tables, view: View) -> int:
    if not tables.offside or state.restart == THROW_IN or state.restart == GOAL_KICK:
        return tables.height
    return max(offside_line(state, tables, view.attacker), view.ball_y)  # the ball may be yet to place


@compiled
def mark_players(tables: Tables, geometry: Geometry, view: View) -> None:
    """The squares that they take, and the shadows that they cast. The holder will have moved or passed."""
    for y in range(tables.height):
        view.taken[y] = 0
    ball_x, ball_y = view.ball_x, view.ball_y
    count = 0
    for team in range(2):
        for shirt in range(tables.players):
            x, y = view.x[team, shirt], view.y[team, shirt]
            if x >= 0:
                view.taken[y & ROW_MASK] |= 1 << int(x)
            view.near_ball[count & (2 * MAX_TEAM - 1)] = in_window(x - ball_x, y - ball_y)
            count += 1 if steps_of(x - ball_x, y - ball_y) < RANGE else 0
    view.taken[ball_y] &= ~(1 << ball_x)
    unite_rows(geometry.shadows, view.near_ball, count, view.shadows)


@compiled
def take_view(state: State, tables: Tables, geometry: Geometry, view: View) -> None:
    find_attacker(state, tables, view)
    ball = in_frame(tables, view.attacker, ball_or_spot(state, tables))
    view.mirrored = 2 * x_of(tables, ball) >= tables.width
    view.ball_x = flip(tables, view, x_of(tables, ball))
    view.ball_y = y_of(tables, ball)
    view.onside = last_onside_row(state, tables, view)
    locate(state, tables, view.attacker, view.mirrored, view.x, view.y)
    mark_players(tables, geometry, view)
