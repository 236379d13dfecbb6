"""The scorer's inputs: the features of one action, and of the whole position. Frozen with the saved format."""

from soccero_agents.core.units import likely_result, turns_to_play
from soccero_agents.managers.scorer.surroundings import (
    OTHER,
    OWN,
    Surroundings,
    blocked_share,
    carry_threat,
    open_squares,
    read_shot,
    rows_from_goal,
)
from soccero_agents.managers.shared import on, one_die, put, reach
from soccero_gym.compiling import Array, compiled
from soccero_gym.observations.threats import ANY, STRAIGHT
from soccero_gym.toolkit import (
    AIM,
    BLOCKED,
    BORDER,
    CLEAR,
    FAR_GOAL,
    FAR_GOAL_AREA,
    FAR_PENALTY_AREA,
    HOME,
    LIFT,
    MATCH_AT,
    NOBODY,
    OWN_GOAL_AREA,
    OWN_PENALTY_AREA,
    PLACE,
    SELECT,
    State,
    Tables,
    count_at,
    distance,
    free_moves_left,
    holds_ball,
    in_frame,
    in_line,
    in_zone,
    is_deflection,
    is_empty,
    is_keeper,
    judge_shot,
    keeper_reaches_out,
    may_carry,
    may_tackle,
    next_to_place,
    player_at,
    side_of,
    write_stage,
    x_of,
    y_of,
)

# The features of one action: what its square is like, or which button it is. Frozen with the saved format.

PLACE_AT, BALL_AT, SHOTS_AT, COMPANY_AT, SQUARE_FEATURES = 0, 8, 16, 28, 41
OCCUPANT_AT, MOVE_AT, BUTTONS_AT, ACTION_FEATURES = 41, 47, 56, 64


@compiled
def write_place(tables: Tables, scene: Surroundings, square: int, out: Array) -> None:
    x = x_of(tables, square)
    y = y_of(tables, square)
    middle = (tables.width - 1) / 2
    areas = on(in_zone(tables, 0, square, FAR_PENALTY_AREA)), on(in_zone(tables, 0, square, OWN_PENALTY_AREA))
    goal_area = on(in_zone(tables, 0, square, OWN_GOAL_AREA | FAR_GOAL_AREA))
    lines = min(2.0, max(-2.0, (y - scene.offside[OWN]) / 4)) / 2, on(y > scene.offside[OWN])
    place = abs(x - middle) / middle, 2 * y / (tables.height - 1) - 1, reach(rows_from_goal(tables, OWN, y))
    put(out, PLACE_AT, (*place, *areas, goal_area, *lines))


@compiled
def write_from_ball(scene: Surroundings, x: int, y: int, out: Array) -> None:
    dx = x - scene.ball_x
    dy = y - scene.ball_y
    steps = max(abs(dx), abs(dy))
    in_line = on((dx == 0) | (dy == 0) | (abs(dx) == abs(dy)))
    offset = scene.mirror * dx / 8, dy / 8, steps / 8, 1 / (1 + steps)
    to_key = max(abs(x - scene.key_x), abs(y - scene.key_y))
    put(out, BALL_AT, (*offset, in_line * reach(steps), in_line * one_die(steps), reach(steps), reach(to_key + 2)))


@compiled
def write_shots(tables: Tables, scene: Surroundings, x: int, y: int, out: Array) -> None:
    """Both teams' shots from the square, and how much of the other team's shot a player on it blocks."""
    rows = rows_from_goal(tables, OWN, y)
    faces_goal = False
    for slant in range(-1, 2):
        faces_goal |= tables.goal_left <= x + slant * rows <= tables.goal_right
    threats = carry_threat(tables, scene, OWN, x, y), carry_threat(tables, scene, OTHER, x, y)
    shots = (*read_shot(tables, scene, OWN, x, y), *read_shot(tables, scene, OTHER, x, y))
    put(out, SHOTS_AT, (*shots, *threats, *blocked_share(scene, x, y), on(faces_goal) * one_die(rows), reach(y)))


@compiled
def company(state: State, tables: Tables, scene: Surroundings, team: int, x: int, y: int) -> tuple[float, ...]:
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
def write_square(state: State, tables: Tables, scene: Surroundings, square: int, out: Array) -> None:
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
def write_move(state: State, tables: Tables, scene: Surroundings, square: int, out: Array) -> None:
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
        reaches_out = keeper_reaches_out(state, tables)
        goal = 1.0 if judge_shot(state, tables, 1 - side, ball, square, state.in_air, reaches_out) == CLEAR else 0.5
    elif state.phase == AIM and out_of_play:
        deflects = is_deflection(state, tables, ball, square)
    heads = on(tables.headers and state.in_air and cost == state.points)
    ends = on(square == state.ball), on(out_of_play and goal == 0), goal, on(deflects), heads
    put(out, MOVE_AT, (max(0, state.points - cost) / 6, on(cost == state.points), *gets_there, *ends))


@compiled
def write_action(state: State, tables: Tables, scene: Surroundings, action: int, out: Array) -> None:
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


# The features of a whole position, which condition the policy and give the value. Frozen with the saved format.

STAGE_AT = SQUARE_FEATURES  # the ball's square comes first
CLOCK_AT = STAGE_AT + MATCH_AT
TURN_AT = CLOCK_AT + 9
ACTOR_AT = TURN_AT + 16
RAYS_AT = ACTOR_AT + 8
TEAMS_AT, TEAM_SIZE = RAYS_AT + 16, 24
CONTEXT_FEATURES = TEAMS_AT + 2 * TEAM_SIZE


@compiled
def write_clock(state: State, tables: Tables, out: Array) -> None:
    side = state.to_move
    turns = turns_to_play(state, tables)
    lead = state.score[side] - state.score[1 - side]
    in_half = max(0, tables.turns_per_half - state.turn)
    now = likely_result(lead, turns)
    stakes = now, likely_result(lead + 1, turns) - now, now - likely_result(lead - 1, turns)
    ends = 3 / (3 + in_half), on(in_half <= 1), on(in_half <= 3), 10 / (10 + turns)
    put(out, CLOCK_AT, (*stakes, *ends, min(3, max(-3, lead)) / 3, on((side == HOME) & tables.referee)))


@compiled
def write_turn(state: State, tables: Tables, out: Array) -> None:
    side = state.to_move
    ball = on(holds_ball(state, side)), on(holds_ball(state, 1 - side)), on(state.last_side == side)
    carries = on(may_carry(state, tables)), on(state.carry_count < tables.carry_turns), on(state.spent)
    dice = state.points / 6, on(state.may_bend), on(state.in_air), on(state.headers >= tables.max_headers)
    free_moves = min(6, free_moves_left(state, tables)) / 6 if state.phase == LIFT or state.phase == PLACE else 0.0
    whistle = max(0, 6 - (tables.possession_turns - state.possession_count)) / 5
    more = on(state.turn_side == side), on(state.back_pass == side), free_moves, whistle
    put(out, TURN_AT, (*ball, *carries, *dice, *more, on(tables.intercept), on(tables.fouls)))


@compiled
def write_actor(state: State, tables: Tables, scene: Surroundings, out: Array) -> None:
    """The runner, or the player who is being placed."""
    player = next_to_place(state, tables) if state.phase == PLACE else state.runner
    if player == NOBODY:
        return
    out[ACTOR_AT] = on(is_keeper(player))
    if state.square[player] >= 0:
        square = in_frame(tables, state.to_move, state.square[player])
        dx = x_of(tables, square) - scene.ball_x
        dy = y_of(tables, square) - scene.ball_y
        place = scene.mirror * dx / 8, dy / 8, y_of(tables, square) / tables.height
        flags = (
            on(player == scene.holder and not state.left_ball),
            on(state.left_ball),
            on(state.barred >> player & 1 != 0),
        )
        put(out, ACTOR_AT + 1, (*place, *flags, on(max(abs(dx), abs(dy)) <= state.points)))


@compiled
def write_rays(state: State, tables: Tables, scene: Surroundings, out: Array) -> None:
    """In each direction from the ball, how close the first player is, under his team."""
    side = state.to_move
    for direction in range(8 if state.ball >= 0 and not in_zone(tables, side, state.ball, BORDER) else 0):
        step = tables.step[direction if scene.mirror > 0 else (12 - direction) % 8] * (1 - 2 * side)
        square = state.ball + step
        steps = 1
        while steps < 10 and is_empty(state, square) and not in_zone(tables, side, square, BORDER):
            square = square + step
            steps = steps + 1
        out[RAYS_AT + 2 * direction] = count_at(state, side, square) * (1 - steps / 11)
        out[RAYS_AT + 2 * direction + 1] = count_at(state, 1 - side, square) * (1 - steps / 11)


@compiled
def passes(state: State, tables: Tables, scene: Surroundings, team: int) -> tuple[float, ...]:
    """Of the team's open passes: the best, their sum, the best shot after one, and the best within the points."""
    best = 0.0
    total = 0.0
    shot = 0.0
    within = 0.0
    for index in range(scene.count[team] if state.ball >= 0 and holds_ball(state, state.to_move ^ team) else 0):
        square = state.square[scene.player[team, index]]
        x = scene.x[team, index]
        y = scene.y[team, index]
        steps = distance(tables, square, state.ball)
        is_offside = y > scene.offside[OWN] if team == OWN else y < scene.offside[OTHER]
        if (
            0 < steps <= 11
            and not is_offside
            and judge_shot(state, tables, team, state.ball, square, False, False) != BLOCKED
        ):
            odds = 1.0 if in_line(tables, square, state.ball) else 0.5
            worth = (
                0.6 - 0.5 * rows_from_goal(tables, team, y) / tables.height + carry_threat(tables, scene, team, x, y)
            )
            best = max(best, odds * reach(steps) * worth)
            total = total + odds * reach(steps) * worth
            shot = max(shot, odds * reach(steps) * read_shot(tables, scene, team, x, y)[0])
            within = max(within, odds * worth if steps <= state.points else 0.0)
    return best, total / 2, shot, within


@compiled
def write_team(state: State, tables: Tables, scene: Surroundings, team: int, out: Array) -> None:
    """Its passes, how open the goal before it is, its keeper, and how many it has in each part of the pitch."""
    near = open_squares(scene, team, STRAIGHT, 2, 4), open_squares(scene, team, ANY, 2, 4)
    far = open_squares(scene, team, STRAIGHT, 5, 8), open_squares(scene, team, ANY, 5, 8)
    put(out, 0, (*passes(state, tables, scene, team), *near, *far))
    middle = (tables.width - 1) / 2
    for index in range(scene.count[team]):
        x = scene.x[team, index]
        y = scene.y[team, index]
        if is_keeper(scene.player[team, index]):
            put(out, 8, (scene.mirror * (x - middle) / 4, (tables.height - 2 - rows_from_goal(tables, team, y)) / 4))
        else:
            out[10 + 2 * (6 * y // tables.height) + (1 if abs(x - middle) > middle / 2 else 0)] += 1 / 3
            out[22] += on(y < scene.ball_y) / 5
            out[23] += max(0, 6 - max(abs(x - scene.ball_x), abs(y - scene.ball_y))) / 10


@compiled
def write_context(state: State, tables: Tables, scene: Surroundings, out: Array) -> None:
    for feature in range(CONTEXT_FEATURES):
        out[feature] = 0
    write_square(state, tables, scene, tables.width * scene.ball_y + scene.ball_x, out)
    write_stage(state, out[STAGE_AT:])
    write_clock(state, tables, out)
    write_turn(state, tables, out)
    write_actor(state, tables, scene, out)
    write_rays(state, tables, scene, out)
    for team in range(2):
        write_team(state, tables, scene, team, out[TEAMS_AT + team * TEAM_SIZE :])
