"""The entries about the whole position, group by group in the layout's order, and then the whole observation."""

import numpy as np

from soccero_gym.compiling import Array, compiled, count_bits, fetch_beyond, lowest_bit, on_stack
from soccero_gym.compiling.strips import add_up, least, load, magnitude, most
from soccero_gym.engine.board import distance, in_line
from soccero_gym.engine.free_moves import free_moves_left
from soccero_gym.engine.names import HOME, LIFT, NOBODY, NOWHERE, PLACE, RUN, WORD_BITS
from soccero_gym.engine.players import holds_ball, is_keeper
from soccero_gym.engine.possession import is_barred
from soccero_gym.engine.running import may_carry, runner_has_ball
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.targets import MAX_RETAKES
from soccero_gym.observations.grid import fill
from soccero_gym.observations.squares.features import write_buttons, write_move, write_square
from soccero_gym.observations.squares.layout import (
    ACTIVE_AT,
    BUTTON_COUNT,
    COLUMNS,
    CONTEXT_ROWS,
    FULL,
    MARK_COUNT,
    MATCH_AT,
    OPEN_LINE,
    OPENINGS_AT,
    PASSES_AT,
    RUNNER_AT,
    SHAPE_AT,
    SIDE_SIZE,
    SIDES_AT,
    STAGE_AT,
    TURN_AT,
    clipped,
    flag,
    two_dice,
)
from soccero_gym.observations.squares.scene import (
    ABSENT,
    OWN,
    SCENE,
    Scene,
    best_shot,
    is_positive,
    pass_worth,
    read_scene,
    rows_to_goal,
    shot_chance,
    write_marks,
)
from soccero_gym.observations.threats import ANY, MOST_POINTS, reach_of
from soccero_gym.observations.vector import active_player, write_stage

PARTS = 4


@compiled
def write_match(state: State, tables: Tables, side: int, out: Array) -> None:
    lead = state.score[side] - state.score[1 - side]
    turns_left = max(0, tables.turns_per_half - state.turn)
    out[0] = flag(state.to_move == side)
    out[1] = flag(state.turn_side == side)
    out[2] = flag(side == HOME and tables.referee)  # nothing else favours a side
    out[3] = clipped(25 * lead)
    out[4] = clipped(FULL * lead)
    out[5] = flag(state.half == 2)
    out[6] = FULL * 3 // (3 + turns_left)
    out[7] = flag(turns_left <= 1)
    out[8] = FULL * 10 // (10 + turns_left + (2 - state.half) * tables.turns_per_half)


@compiled
def write_turn(state: State, tables: Tables, out: Array) -> None:
    out[0] = FULL * state.points // MOST_POINTS
    out[1] = flag(state.spent)
    out[2] = flag(state.carried)
    out[3] = flag(may_carry(state, tables))
    out[4] = flag(state.may_bend)
    out[5] = flag(state.in_air)
    out[6] = flag(state.in_air and tables.headers and state.headers < tables.max_headers)
    out[7] = FULL * state.retakes // MAX_RETAKES
    if state.phase == LIFT or state.phase == PLACE:
        out[8] = min(FULL, 20 * free_moves_left(state, tables))
    out[9] = min(FULL, 20 * max(0, 6 - (tables.possession_turns - state.possession_count)))


@compiled
def write_active(state: State, tables: Tables, out: Array) -> None:
    player = active_player(state, tables)
    if player != NOBODY:
        out[0] = flag(is_keeper(player))
        out[1] = flag(is_barred(state, player))
        out[2] = flag(state.phase == RUN and runner_has_ball(state))
        out[3] = flag(state.left_ball)


@compiled
def write_possession(state: State, tables: Tables, side: int, out: Array) -> None:
    out[0] = flag(holds_ball(state, side))
    out[1] = flag(state.last_side == side)
    out[2] = flag(state.back_pass == side)
    if state.ball >= 0 and state.to_move != NOBODY and not holds_ball(state, side):
        out[3] = int(FULL * reach_of(state, tables, side))


@compiled
def write_shape(tables: Tables, scene: Scene, team: int, out: Array) -> None:
    """Where the team's players stand."""
    y = load(scene.y, team)
    listed = is_positive((y - ABSENT) * -1)
    rows = (y - (tables.height - 1)) * -1 if team == OWN else y
    steps = most(magnitude(load(scene.x, team) - scene.ball_x), magnitude(y - scene.ball_y))
    players = max(1, add_up(listed))
    out[0] = FULL * players // tables.players
    out[1] = FULL * add_up(listed * is_positive(rows - rows_to_goal(tables, team, scene.ball_y))) // players
    out[2] = min(FULL, -4 * add_up(least(steps - 6, 0)))
    out[3] = add_up(listed * rows) * scene.per_row // players >> 16
    out[4] = min(FULL, -4 * add_up(listed * least(rows - 12, 0)))
    if scene.y[team, 0] != ABSENT:
        out[5] = clipped(12 * scene.mirror * (2 * scene.x[team, 0] - (tables.width - 1)))
        out[6] = min(FULL, 20 * (tables.height - 2 - rows_to_goal(tables, team, scene.y[team, 0])))


@compiled
def open_squares(scene: Scene, team: int, first_row: int, last_row: int) -> int:
    """How many free squares of those rows have a shot. A straight one counts double."""
    count = 0
    for row in range(first_row, last_row + 1):
        count += count_bits(scene.openings[team, row])
        count += count_bits(scene.shots[team, row, ANY] & scene.free[team, row])
    return min(FULL, count)


@compiled
def write_openings(tables: Tables, scene: Scene, team: int, out: Array) -> None:
    out[0] = open_squares(scene, team, 2, 4)
    out[1] = open_squares(scene, team, 5, 8)
    out[2] = best_shot(tables, scene, team, scene.ball, 3)
    out[3] = best_shot(tables, scene, team, scene.ball, 6)
    out[4] = best_shot(tables, scene, team, scene.ball, 9)


@compiled
def write_passes(state: State, tables: Tables, scene: Scene, team: int, rows: Array, out: Array) -> None:
    """From the ball's square. A pass that needs a bend counts half, and is taken to be open."""
    best = total = in_points = shot = 0
    for shirt in range(tables.players):
        if scene.y[team, shirt] == ABSENT:
            continue
        square = tables.width * scene.y[team, shirt] + scene.x[team, shirt]
        steps = distance(tables, square, scene.ball)
        halves = 2 * (rows[square, OPEN_LINE] > 0) + (not in_line(tables, square, scene.ball))
        worth = halves * pass_worth(tables, scene, team, square)
        best = max(best, worth * two_dice(steps))
        total += worth * two_dice(steps)
        in_points = max(in_points, worth * (steps <= state.points))
        shot = max(shot, halves * shot_chance(tables, scene, team, square) * two_dice(steps))
    out[0] = best // (2 * FULL)
    out[1] = min(FULL, total // (4 * FULL))
    out[2] = in_points // 2
    out[3] = shot // (2 * FULL)


@compiled
def write_context(state: State, tables: Tables, scene: Scene, rows: Array, out: Array) -> None:
    """`out` is the context's rows as one, and `rows` has its marks already."""
    write_stage(state, out[STAGE_AT:])
    for entry in range(STAGE_AT, MATCH_AT):
        out[entry] *= FULL
    write_match(state, tables, scene.side, out[MATCH_AT:])
    write_turn(state, tables, out[TURN_AT:])
    write_active(state, tables, out[ACTIVE_AT:])
    for team in range(2):
        own = out[SIDES_AT + team * SIDE_SIZE :]
        write_possession(state, tables, scene.side ^ team, own)
        write_shape(tables, scene, team, own[SHAPE_AT:])
        write_openings(tables, scene, team, own[OPENINGS_AT:])
        if holds_ball(state, scene.side ^ team):
            write_passes(state, tables, scene, team, rows, own[PASSES_AT:])


@compiled
def fetch_part(cells: Array, part: int) -> None:
    """Of the next observation of a batch. Its memory then arrives during the work on this one, which saves a sixth."""
    fetch_beyond(cells, part * len(cells) // PARTS, (part + 1) * len(cells) // PARTS)


@compiled
def write_copy(state: State, tables: Tables, scene: Scene, square: int, rows: Array, out: Array) -> None:
    """What a square is like, legal or not, as entries of the context."""
    for column in range(MARK_COUNT):
        out[column] = rows[square, column]
    write_square(state, tables, scene, square, out)


@compiled
def write_legal(state: State, tables: Tables, scene: Scene, rows: Array) -> None:
    for word in range(tables.words):
        squares = np.int64(state.legal[word] & tables.all_squares[word])
        while squares:
            square = WORD_BITS * word + lowest_bit(squares)  # type: ignore[arg-type]
            squares &= squares - 1
            write_square(state, tables, scene, square, rows[square])
            if state.phase != PLACE:
                write_move(state, tables, scene, square, rows[square])


@compiled
def write_squares(state: State, tables: Tables, side: int, rows: Array) -> None:
    """`rows` starts with the observation's."""
    actions = tables.squares + BUTTON_COUNT
    cells = rows[: actions + CONTEXT_ROWS].reshape(-1)
    context = cells[actions * COLUMNS :]
    scene = on_stack(SCENE)
    fill(cells, 0)
    fetch_part(cells, 0)
    read_scene(state, tables, side, scene)
    fetch_part(cells, 1)
    write_marks(state, tables, scene, rows)
    fetch_part(cells, 2)
    write_copy(state, tables, scene, scene.ball, rows, context)
    if scene.runner != NOWHERE:
        write_copy(state, tables, scene, scene.runner, rows, context[RUNNER_AT:])
    write_context(state, tables, scene, rows, context)
    fetch_part(cells, 3)
    if state.to_move == side:
        write_legal(state, tables, scene, rows)
        write_buttons(state, tables, scene, context[SIDES_AT:], rows)
