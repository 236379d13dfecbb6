"""The tactics of players without the ball: each tries a few squares, by a run or by a free move."""

from soccero_gym.compiling import compiled
from soccero_gym.engine.actions import is_legal, nearest_legal
from soccero_gym.engine.board import (
    distance,
    in_frame,
    in_line,
    in_zone,
    row_in_frame,
    square_at,
    step_towards,
    x_of,
    y_of,
)
from soccero_gym.engine.names import BORDER, NOBODY, NOWHERE, OWN_GOAL_AREA, OWN_PENALTY_AREA
from soccero_gym.engine.players import (
    holds_ball,
    is_beside_teammate,
    is_empty,
    is_keeper,
    keeper_of,
    player_at,
    side_of,
)
from soccero_gym.engine.possession import is_barred, offside_line
from soccero_gym.engine.running import can_pass_over
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.tactics.judging import (
    SHOT,
    USUAL_RUN,
    WORTH,
    Sketch,
    applies,
    judge,
    keep_outlook,
    leave_out,
    pass_reach,
    propose,
    receiver_worth,
    shift,
    steps_from,
    towards_goal,
)
from soccero_gym.tactics.names import BLOCK, COVER, GET_OPEN, GO_FOR_THE_BALL, KEEP_SHAPE, MAKE_A_RUN, MARK, Weights

FURTHEST_PASS = 9  # that a player gets open for
FAR = 1 << 20


@compiled
def can_stop(state: State, tables: Tables, player: int, square: int) -> bool:
    """On a square that he can pass over, and without being whistled."""
    return not is_beside_teammate(state, tables, player, square) and not (
        square == state.ball and is_barred(state, player)
    )


@compiled
def is_run(state: State, tables: Tables, player: int, start: int, end: int) -> bool:
    step, square = step_towards(tables, start, end), start
    while square != end:
        square += step
        if not can_pass_over(state, tables, player, square):
            return False
    return can_stop(state, tables, player, end)


@compiled
def find_way(tables: Tables, sketch: Sketch, player: int, end: int) -> bool:
    """Whether one run, or a diagonal and a straight one, take him there. `via` is then where the first ends."""
    state = sketch.state
    start = state.square[player]
    if start == end or not can_pass_over(state, tables, player, end) or not can_stop(state, tables, player, end):
        return False
    if in_line(tables, start, end):
        sketch.via = end
        return is_run(state, tables, player, start, end)
    slant = min(abs(x_of(tables, start) - x_of(tables, end)), abs(y_of(tables, start) - y_of(tables, end)))
    diagonal = slant * step_towards(tables, start, end)
    for order in range(2):
        sketch.via = end - diagonal if order else start + diagonal
        if sketch.via == state.ball:
            continue
        if is_run(state, tables, player, start, sketch.via) and is_run(state, tables, player, sketch.via, end):
            return True
    return False


@compiled
def closest(tables: Tables, sketch: Sketch, square: int, busy: int) -> int:
    """Of the side to move, or NOBODY. The keeper leaves his goal area only for the ball, in his penalty area."""
    state = sketch.state
    side, found, fewest = state.to_move, NOBODY, FAR
    keeper_may = in_zone(tables, side, square, OWN_PENALTY_AREA if square == state.ball else OWN_GOAL_AREA)
    for player in range(keeper_of(side) + (0 if keeper_may else 1), keeper_of(side) + tables.players):
        counts = (state.square[player] >= 0) & (state.square[player] != state.ball) & (busy >> player & 1 == 0)
        steps = distance(tables, state.square[player], square) if counts else FAR
        found, fewest = (player, steps) if steps < fewest else (found, fewest)
    return found


@compiled
def send(tables: Tables, sketch: Sketch, square: int) -> int:
    """Who can get to the square: the closest player or the next, or the one who has a free move. Else NOBODY."""
    state, busy = sketch.state, sketch.busy
    if sketch.placing != NOBODY:
        return sketch.placing if is_legal(state, in_frame(tables, state.to_move, square)) else NOBODY
    if not is_empty(state, square) or steps_from(tables, sketch, state.to_move, square) > sketch.points:
        return NOBODY
    for _ in range(4 if square == state.ball else 2):
        player = closest(tables, sketch, square, busy)
        if player == NOBODY or distance(tables, state.square[player], square) > sketch.points:
            break
        if find_way(tables, sketch, player, square):
            return player
        busy |= 1 << player
    return NOBODY


@compiled
def approach(tables: Tables, sketch: Sketch, player: int, target: int) -> int:
    """The square on the way to the target, or as near as he can get, that the points take him to. Else NOWHERE."""
    state = sketch.state
    if sketch.placing != NOBODY:
        return in_frame(tables, state.to_move, nearest_legal(state, tables, target))
    start = state.square[player]
    dx, dy = x_of(tables, target) - x_of(tables, start), y_of(tables, target) - y_of(tables, start)
    for steps in range(min(sketch.points, max(abs(dx), abs(dy))), 0, -1):
        square = start + min(steps, max(-steps, dx)) + tables.width * min(steps, max(-steps, dy))
        if square != state.ball and find_way(tables, sketch, player, square):
            return square
    return NOWHERE


@compiled
def post_of(state: State, tables: Tables, weights: Weights, player: int) -> int:
    """Where he belongs: the keeper before his goal, and the others in three lines that follow the ball."""
    side = side_of(player)
    if is_keeper(player):
        return in_frame(tables, side, tables.goal_mouth)
    home, ball = in_frame(tables, side, tables.formation[player]), in_frame(tables, side, state.ball)
    line = 0 if 4 * y_of(tables, home) < tables.height else 1 if 8 * y_of(tables, home) < 3 * tables.height else 2
    middle = 0.5 * (tables.width - 1)
    x = middle + weights.post_width[line] * (x_of(tables, home) - middle)
    x += weights.post_slides * (x_of(tables, ball) - middle)
    y = weights.post_row[line] * tables.height + weights.post_follows[line] * y_of(tables, ball)
    row = min(tables.height - 2, max(tables.goal_area_depth + 1, int(y + 0.5)))
    return square_at(tables, side, min(tables.width - 2, max(1, int(x + 0.5))), row)


@compiled
def try_square(tables: Tables, weights: Weights, sketch: Sketch, tactics: int, player: int, square: int) -> None:
    """Judge the position with the player there, for a set of tactics. His way has just been found."""
    if player == NOBODY or square == NOWHERE:
        return
    state = sketch.state
    start, post = state.square[player], post_of(state, tables, weights, player)
    cost = weights.astray * (3 if is_keeper(player) else 1) * distance(tables, square, post)
    if start >= 0:
        cost -= weights.astray * (3 if is_keeper(player) else 1) * distance(tables, start, post)
        cost += weights.point * distance(tables, start, square)
    shift(tables, sketch, player, square)
    rating = judge(tables, weights, sketch, state.to_move) - sketch.now[WORTH] - cost
    shift(tables, sketch, player, start)
    for tactic in range(GET_OPEN, KEEP_SHAPE + 1):
        if tactics >> tactic & 1 and propose(sketch, tactic, player, sketch.via, square, rating):
            keep_outlook(sketch, tactic)


@compiled
def try_sending(tables: Tables, weights: Weights, sketch: Sketch, tactics: int, square: int) -> None:
    if square != NOWHERE and not in_zone(tables, 0, square, BORDER):
        try_square(tables, weights, sketch, tactics, send(tables, sketch, square), square)


@compiled
def try_approach(tables: Tables, weights: Weights, sketch: Sketch, tactic: int, target: int, near: int) -> None:
    """The closest player who is not already that near goes towards the target."""
    state, busy = sketch.state, sketch.busy | (sketch.state.barred if target == sketch.state.ball else 0)
    player = sketch.placing if sketch.placing != NOBODY else closest(tables, sketch, target, busy)
    for _ in range(3 if sketch.placing == NOBODY else 0):
        if player != NOBODY and distance(tables, state.square[player], target) <= near:
            busy |= 1 << player
            player = closest(tables, sketch, target, busy)
    if player != NOBODY:
        try_square(tables, weights, sketch, 1 << tactic, player, approach(tables, sketch, player, target))


@compiled
def ray_length(tables: Tables, square: int, dx: int, dy: int) -> int:
    """How many squares of the pitch lie that way."""
    x, y = x_of(tables, square), y_of(tables, square)
    if dx == 0 and not 0 < x < tables.width - 1:
        return 0
    across = FAR if dx == 0 else tables.width - 2 - x if dx > 0 else x - 1
    return min(across, FAR if dy == 0 else tables.height - 2 - y if dy > 0 else y - 1)


@compiled
def survey_openings(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """On each line from the ball that does not lead back, the best square to be passed to."""
    state = sketch.state
    side = state.to_move
    onside = offside_line(state, tables, side) if tables.offside else tables.height
    stay = sketch.busy | 1 << player_at(state, state.ball)
    leave_out(tables, sketch, stay, True)
    for ray in range(5):
        dx, dy = min(1, max(-1, ray - 2)), (1 - 2 * side) * (0 < ray < 4)
        best, most, square = NOWHERE, -1.0, state.ball
        for _ in range(min(FURTHEST_PASS, ray_length(tables, state.ball, dx, dy))):
            square += dx + tables.width * dy
            if not is_empty(state, square) or row_in_frame(tables, side, square) > onside:
                break
            steps = steps_from(tables, sketch, side, square) if sketch.placing == NOBODY else 0
            if steps > sketch.points or (steps == 0 and not is_legal(state, in_frame(tables, side, square))):
                continue
            worth = pass_reach(state, tables, square) * receiver_worth(tables, weights, sketch, side, square)
            if worth - weights.point * steps > most:
                best, most = square, worth - weights.point * steps
        sketch.openings[ray] = best
    leave_out(tables, sketch, stay, False)
    for ray in range(5):
        try_sending(tables, weights, sketch, 1 << GET_OPEN, sketch.openings[ray])


@compiled
def survey_forward_run(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """To a pass's length before the ball, and onside."""
    state = sketch.state
    side = state.to_move
    target = in_frame(tables, side, towards_goal(tables, side, state.ball, USUAL_RUN))
    row = min(y_of(tables, target), offside_line(state, tables, side) if tables.offside else tables.height)
    try_approach(tables, weights, sketch, MAKE_A_RUN, square_at(tables, side, x_of(tables, target), row), 2)


@compiled
def cheapest_on_line(tables: Tables, sketch: Sketch, step: int, first: int, last: int) -> int:
    """The square that a player is closest to, that many steps from the ball. NOWHERE if the line is closed."""
    state = sketch.state
    best, fewest = NOWHERE, FAR
    for steps in range(1, last + 1):
        square = state.ball + steps * step
        if not is_empty(state, square):
            return best if steps > first + 1 else NOWHERE
        gap = steps_from(tables, sketch, state.to_move, square) if sketch.placing == NOBODY else 0
        if steps >= first and gap < fewest:
            best, fewest = square, gap
    return best


@compiled
def survey_blocks(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """The three lines from the ball towards the own goal line: next to the holder, and further on if he has a shot."""
    state = sketch.state
    dy = 2 * state.to_move - 1
    for dx in range(-1, 2):
        length, step = ray_length(tables, state.ball, dx, dy), dx + tables.width * dy
        if length > 0:
            try_sending(tables, weights, sketch, 1 << BLOCK | 1 << GO_FOR_THE_BALL, state.ball + step)
        if sketch.now[SHOT] < 0:
            try_sending(tables, weights, sketch, 1 << BLOCK, cheapest_on_line(tables, sketch, step, 2, length))


@compiled
def survey_marks(tables: Tables, weights: Weights, sketch: Sketch, receiver: int) -> None:
    """Directly before an opponent who could be passed to, and wherever the straight pass is easiest to cut."""
    if receiver == NOWHERE:
        return
    ball = sketch.state.ball
    before = receiver + step_towards(tables, receiver, ball)
    try_sending(tables, weights, sketch, 1 << MARK, before)
    if in_line(tables, ball, receiver):
        between = distance(tables, ball, receiver) - 2
        square = cheapest_on_line(tables, sketch, step_towards(tables, ball, receiver), 1, between)
        try_sending(tables, weights, sketch, 1 << MARK, square)


@compiled
def survey_shape(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """The player who is furthest from his post goes back to it. Those at the ball stay."""
    state = sketch.state
    side, found, target, most = state.to_move, NOBODY, NOWHERE, 1
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        square = state.square[player]
        if square >= 0 and not sketch.busy >> player & 1 and distance(tables, square, state.ball) > 1:
            post = post_of(state, tables, weights, player)
            astray = distance(tables, square, post) * (3 if is_keeper(player) else 1)
            found, target, most = (player, post, astray) if astray > most else (found, target, most)
    if found != NOBODY:
        try_square(tables, weights, sketch, 1 << KEEP_SHAPE, found, approach(tables, sketch, found, target))


@compiled
def survey_errands(tables: Tables, weights: Weights, sketch: Sketch, wanted: int) -> None:
    """Directly after the position was judged as it stands."""
    state = sketch.state
    side, best_receiver, second_receiver = state.to_move, sketch.receivers[0], sketch.receivers[1]
    has_ball, defends = holds_ball(state, side), holds_ball(state, 1 - side)
    if has_ball and wanted >> GET_OPEN & 1:
        survey_openings(tables, weights, sketch)
    if defends and wanted & (1 << BLOCK | 1 << GO_FOR_THE_BALL):
        survey_blocks(tables, weights, sketch)
    if defends and wanted >> MARK & 1:
        survey_marks(tables, weights, sketch, best_receiver)
        survey_marks(tables, weights, sketch, second_receiver)
    if not has_ball and wanted >> GO_FOR_THE_BALL & 1 and not (applies(sketch, GO_FOR_THE_BALL) and not defends):
        try_approach(tables, weights, sketch, GO_FOR_THE_BALL, state.ball, 1 if defends else 0)
    if not has_ball and wanted >> COVER & 1:
        try_approach(tables, weights, sketch, COVER, towards_goal(tables, 1 - side, state.ball, USUAL_RUN), 1)
    if wanted >> MAKE_A_RUN & 1:
        survey_forward_run(tables, weights, sketch)
    if wanted >> KEEP_SHAPE & 1 and sketch.placing == NOBODY:
        survey_shape(tables, weights, sketch)
