"""The features of a whole position, which condition the policy and give the value. Frozen with the saved format."""

from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_agents.managers.common.odds import reach
from soccero_agents.managers.common.writing import on, put
from soccero_agents.managers.scorer.scene import (
    OTHER,
    OWN,
    Scene,
    carry_threat,
    open_squares,
    read_shot,
    rows_from_goal,
)
from soccero_agents.managers.scorer.squares import SQUARE_FEATURES, write_square
from soccero_gym.compiling import Array, compiled
from soccero_gym.observations.squares.shots import ANY, STRAIGHT
from soccero_gym.toolkit import (
    BLOCKED,
    BORDER,
    HOME,
    LIFT,
    MATCH_AT,
    NOBODY,
    PLACE,
    State,
    Tables,
    count_at,
    distance,
    free_moves_left,
    holds_ball,
    in_frame,
    in_line,
    in_zone,
    is_empty,
    is_keeper,
    judge_shot,
    may_carry,
    next_to_place,
    write_stage,
    x_of,
    y_of,
)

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
def write_actor(state: State, tables: Tables, scene: Scene, out: Array) -> None:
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
def write_rays(state: State, tables: Tables, scene: Scene, out: Array) -> None:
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
def passes(state: State, tables: Tables, scene: Scene, team: int) -> tuple[float, ...]:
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
def write_team(state: State, tables: Tables, scene: Scene, team: int, out: Array) -> None:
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
def write_context(state: State, tables: Tables, scene: Scene, out: Array) -> None:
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
