"""Section 6: where the ball may be played to."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.actions import allow_if, allow_square, forbid, forbid_zones, next_legal
from soccero_gym.engine.board import in_frame, in_zone
from soccero_gym.engine.names import (
    ANNOUNCED_SHOT,
    BORDER,
    DIRECT,
    FAR_GOAL,
    GOAL_KICK,
    HEADED_BALL,
    INDIRECT,
    OWN_GOAL,
    OWN_PENALTY_AREA,
    THROWN_BALL,
)
from soccero_gym.engine.players import is_empty
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

MAX_RETAKES = 2


@compiled
def may_score(state: State) -> bool:
    return state.roll == ANNOUNCED_SHOT or state.roll == HEADED_BALL or state.restart == DIRECT


@compiled
def allow_along(state: State, tables: Tables, start: int, direction: int, points: int) -> int:
    """Allow the targets on one straight leg of a route. Returns how many squares the ball can pass over."""
    side, square, step = state.to_move, start, tables.step[direction]
    for length in range(1, points + 1):
        square += step
        out, taken = in_zone(tables, side, square, BORDER), not is_empty(state, square)
        if out | taken:
            allow_square(state, tables, square)
            if out or not state.in_air:
                return length - 1
    allow_if(state, in_frame(tables, side, square), points > 0)
    return points - 1


@compiled
def allow_kicks(state: State, tables: Tables) -> None:
    """Every straight route and, if the ball may bend, every turn of 45 degrees off one."""
    for direction in range(8):
        passable = allow_along(state, tables, state.ball, direction, state.points)
        for length in range(1, passable + 1 if state.may_bend else 0):
            corner = state.ball + length * tables.step[direction]
            allow_along(state, tables, corner, (direction + 1) % 8, state.points - length)
            allow_along(state, tables, corner, (direction + 7) % 8, state.points - length)


@compiled
def allow_throws(state: State, tables: Tables) -> None:
    """The three inward directions. Direction 0 is towards greater x."""
    inward = 0 if tables.x[state.ball] == 0 else 4
    for turn in range(7, 10):
        allow_along(state, tables, state.ball, (inward + turn) % 8, state.points)


@compiled
def shot_error(tables: Tables, action: int) -> int:
    """Ranks the targets of an announced shot: 0 in the goal, and otherwise by nearness to its middle."""
    if in_zone(tables, 0, action, FAR_GOAL):
        return 0
    dx, dy = 2 * tables.x[action] - (tables.width - 1), 2 * (tables.height - 1 - tables.y[action])
    return dx * dx + dy * dy


@compiled
def keep_best_shots(state: State, tables: Tables) -> None:
    least, action = 1 << 30, next_legal(state, tables, 0)
    while action >= 0:
        least = min(least, shot_error(tables, action))
        action = next_legal(state, tables, action + 1)
    action = next_legal(state, tables, 0)
    while action >= 0:
        if shot_error(tables, action) > least:
            forbid(state, action)
        action = next_legal(state, tables, action + 1)


@compiled
def must_leave_penalty_area(state: State, tables: Tables) -> bool:
    """A goal kick or a free kick from the side's own penalty area, until it has been retaken twice."""
    is_kick = state.restart == GOAL_KICK or state.restart == DIRECT or state.restart == INDIRECT
    return is_kick and state.retakes < MAX_RETAKES and in_zone(tables, state.to_move, state.ball, OWN_PENALTY_AREA)


@compiled
def allow_targets(state: State, tables: Tables) -> None:
    """None are left if the kick must be taken again."""
    if state.roll == THROWN_BALL:
        allow_throws(state, tables)
    else:
        allow_kicks(state, tables)
    forbid_zones(state, tables, OWN_GOAL if may_score(state) else OWN_GOAL | FAR_GOAL)
    if state.roll == ANNOUNCED_SHOT:
        keep_best_shots(state, tables)
    if must_leave_penalty_area(state, tables):
        forbid_zones(state, tables, OWN_PENALTY_AREA)
        for own_goal_line in range(tables.width):
            forbid(state, own_goal_line)
