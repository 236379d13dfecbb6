"""The features of one action: what its square is like, or which button it is. Frozen with the saved format."""

from soccero_agents.managers.common.odds import one_die, reach
from soccero_agents.managers.common.writing import on, put
from soccero_agents.managers.scorer.scene import (
    OTHER,
    OWN,
    Scene,
    blocked_share,
    carry_threat,
    read_shot,
    rows_from_goal,
)
from soccero_gym.compiling import Array, compiled
from soccero_gym.toolkit import (
    AIM,
    BORDER,
    CLEAR,
    FAR_GOAL,
    FAR_GOAL_AREA,
    FAR_PENALTY_AREA,
    NOBODY,
    OWN_GOAL_AREA,
    OWN_PENALTY_AREA,
    PENALTY,
    SELECT,
    State,
    Tables,
    distance,
    in_frame,
    in_zone,
    is_deflection,
    is_empty,
    is_keeper,
    judge_shot,
    may_tackle,
    player_at,
    side_of,
    x_of,
    y_of,
)

PLACE_AT, BALL_AT, SHOTS_AT, COMPANY_AT, SQUARE_FEATURES = 0, 8, 16, 28, 41
OCCUPANT_AT, MOVE_AT, BUTTONS_AT, ACTION_FEATURES = 41, 47, 56, 64


@compiled
def write_place(tables: Tables, scene: Scene, square: int, out: Array) -> None:
    x = x_of(tables, square)
    y = y_of(tables, square)
    middle = (tables.width - 1) / 2
    areas = on(in_zone(tables, 0, square, FAR_PENALTY_AREA)), on(in_zone(tables, 0, square, OWN_PENALTY_AREA))
    goal_area = on(in_zone(tables, 0, square, OWN_GOAL_AREA | FAR_GOAL_AREA))
    lines = min(2.0, max(-2.0, (y - scene.offside[OWN]) / 4)) / 2, on(y > scene.offside[OWN])
    place = abs(x - middle) / middle, 2 * y / (tables.height - 1) - 1, reach(rows_from_goal(tables, OWN, y))
    put(out, PLACE_AT, (*place, *areas, goal_area, *lines))


@compiled
def write_from_ball(scene: Scene, x: int, y: int, out: Array) -> None:
    dx = x - scene.ball_x
    dy = y - scene.ball_y
    steps = max(abs(dx), abs(dy))
    in_line = on((dx == 0) | (dy == 0) | (abs(dx) == abs(dy)))
    offset = scene.mirror * dx / 8, dy / 8, steps / 8, 1 / (1 + steps)
    to_key = max(abs(x - scene.key_x), abs(y - scene.key_y))
    put(out, BALL_AT, (*offset, in_line * reach(steps), in_line * one_die(steps), reach(steps), reach(to_key + 2)))


@compiled
def write_shots(tables: Tables, scene: Scene, x: int, y: int, out: Array) -> None:
    """Both teams' shots from the square, and how much of the other team's shot a player on it blocks."""
    rows = rows_from_goal(tables, OWN, y)
    faces_goal = False
    for slant in range(-1, 2):
        faces_goal |= tables.goal_left <= x + slant * rows <= tables.goal_right
    threats = carry_threat(tables, scene, OWN, x, y), carry_threat(tables, scene, OTHER, x, y)
    shots = (*read_shot(tables, scene, OWN, x, y), *read_shot(tables, scene, OTHER, x, y))
    put(out, SHOTS_AT, (*shots, *threats, *blocked_share(scene, x, y), on(faces_goal) * one_die(rows), reach(y)))


@compiled
def company(state: State, tables: Tables, scene: Scene, team: int, x: int, y: int) -> tuple[float, ...]:
    """One team's other players, as seen from the square."""
    nearest = 15
    lined_up = 15
    around = 0
    ahead = 0
    behind = 0
    support = 0.0
    for index in range(scene.count[team]):
        dx = abs(scene.x[team, index] - x)
        dy = scene.y[team, index] - y
        steps = max(dx, abs(dy))
        counts = (steps > 0) & (state.barred >> scene.player[team, index] & 1 == 0)
        steps = steps if counts else 15
        in_line = (dx == 0) | (dy == 0) | (dx == abs(dy))
        nearest = min(nearest, steps)
        lined_up = min(lined_up, steps if in_line else 15)
        around += max(0, 4 - steps)
        ahead += max(0, 10 - steps) if dx <= dy else 0
        behind += max(0, 10 - steps) if dx <= -dy else 0
        is_forward = (dy >= 0) & (scene.y[team, index] <= scene.offside[OWN]) if team == OWN else dy <= 0
        support += reach(steps) * (1.0 if in_line else 0.5) * on(is_forward)
    return reach(nearest), 1 / nearest, one_die(lined_up), around / 6, ahead / 16, behind / 16, support / 2


@compiled
def write_square(state: State, tables: Tables, scene: Scene, square: int, out: Array) -> None:
    """`square` is in the mover's frame. Fills the first SQUARE_FEATURES entries."""
    x = x_of(tables, square)
    y = y_of(tables, square)
    write_place(tables, scene, square, out)
    write_from_ball(scene, x, y, out)
    write_shots(tables, scene, x, y, out)
    put(out, COMPANY_AT, company(state, tables, scene, OTHER, x, y))
    mates = company(state, tables, scene, OWN, x, y)
    put(out, COMPANY_AT + 7, (mates[0], mates[1], mates[3], mates[4], mates[5], mates[6]))


@compiled
def write_occupant(state: State, tables: Tables, square: int, out: Array) -> None:
    player = player_at(state, square)
    is_own = side_of(player) == state.to_move
    tackles = state.phase == SELECT and is_own and may_tackle(state, tables, player)
    marks = on(is_keeper(player)), on(state.barred >> player & 1 != 0), on(state.yellow[player] > 0), on(tackles)
    put(out, OCCUPANT_AT, (on(is_own), on(not is_own), *marks))


@compiled
def write_move(state: State, tables: Tables, scene: Scene, square: int, out: Array) -> None:
    """What getting there takes or does: the points of a run, or the end of a kick. `square` is the board's."""
    side = state.to_move
    ball = max(0, state.ball)
    cost = distance(tables, square, ball if state.runner == NOBODY else state.square[state.runner])
    key = in_frame(tables, side, tables.width * scene.key_y + scene.key_x)
    gets_there = on(cost <= state.points), on(distance(tables, square, key) <= state.points)
    out_of_play = in_zone(tables, side, square, BORDER)
    goal = 0.0
    deflects = False
    if state.phase == AIM and in_zone(tables, side, square, FAR_GOAL):
        reaches_out = tables.intercept or state.restart == PENALTY
        goal = 1.0 if judge_shot(state, tables, 1 - side, ball, square, state.in_air, reaches_out) == CLEAR else 0.5
    elif state.phase == AIM and out_of_play:
        deflects = is_deflection(state, tables, ball, square)
    heads = on(tables.headers and state.in_air and cost == state.points)
    ends = on(square == state.ball), on(out_of_play and goal == 0), goal, on(deflects), heads
    put(out, MOVE_AT, (max(0, state.points - cost) / 6, on(cost == state.points), *gets_there, *ends))


@compiled
def write_action(state: State, tables: Tables, scene: Scene, action: int, out: Array) -> None:
    for feature in range(ACTION_FEATURES):
        out[feature] = 0
    if action >= tables.squares:
        out[BUTTONS_AT + action - tables.squares] = 1
        return
    square = in_frame(tables, state.to_move, action)
    write_square(state, tables, scene, action, out)
    write_move(state, tables, scene, square, out)
    if not is_empty(state, square):
        write_occupant(state, tables, square, out)
