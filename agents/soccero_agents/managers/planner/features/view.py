"""A position as the attack sees it: the side that last had the ball, playing up, with the ball on the left."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import (
    MAX_HEIGHT,
    ROW_MASK,
    SHADOW_WORDS,
    Geometry,
    in_window,
    steps_of,
)
from soccero_agents.managers.planner.features.layout import ATTACK, HELD, LOOSE, MAY_CARRY, RANGE, RESTART
from soccero_gym.compiling import Array, Flag, Int64, compiled
from soccero_gym.compiling.vectors import unite_rows
from soccero_gym.toolkit import (
    AWAY,
    CORNER,
    GOAL_KICK,
    HOME,
    MAX_TEAM,
    OPEN_PLAY,
    THROW_IN,
    State,
    Tables,
    corner_flag,
    holds_ball,
    in_frame,
    keeper_of,
    offside_line,
    square_at,
    x_of,
    y_of,
)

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
