"""What a position is worth to a side, in goals, from what the holder could do next. Squares are the board's."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Float, Int64, compiled, highest_bit, record_dtype
from soccero_gym.compiling.strips import add_up, count_from, least, load, magnitude, most, store
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.engine.board import distance, in_frame, in_line, in_zone, row_in_frame, square_at, x_of, y_of
from soccero_gym.engine.names import (
    CORNER,
    DIRECT,
    FAR_GOAL_AREA,
    MAX_TEAM,
    NOWHERE,
    OPEN_PLAY,
    OWN_GOAL_AREA,
    PENALTY,
    SHOOTING_RANGE,
    THROW_IN,
)
from soccero_gym.engine.players import count_at, holds_ball, is_keeper_at_home, keeper_of, move_player, side_of
from soccero_gym.engine.possession import offside_players
from soccero_gym.engine.routes import judge_shot
from soccero_gym.engine.state import STATE, State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.threats import (
    AHEAD,
    ANY,
    ANY_TO_KEEPER,
    KINDS,
    LEFT,
    RIGHT,
    SHOT_ROWS,
    STRAIGHT,
    STRAIGHT_TO_KEEPER,
    clear_pitch,
    map_shots,
    two_dice_reach,
)
from soccero_gym.tactics.names import PLAIN, Weights

ABSENT = 1000  # both coordinates of a player who is left out
TACKLE_WINS, TACKLE_TIES = 15 / 36, 6 / 36
USUAL_RUN, LONGEST_PASS = 7, 10  # a longer one is too rare to count on
TWO_DICE = np.array([two_dice_reach(steps) for steps in range(16)])

# What a position looks like to the side that made it. All are positive where they favour that side.
OUTLOOK = ("worth", "possession", "ground", "shot", "passes", "tackle")
WORTH, POSSESSION, GROUND, SHOT, PASSES, TACKLE_CHANCE, OUTLOOKS = range(len(OUTLOOK) + 1)
SLOTS = PLAIN + 1


class Sketch:
    """A copy of a match on which moves are tried out, and the best move found so far for each tactic."""

    state: Annotated[State, STATE]
    x: Annotated[Array, np.int16, 2, MAX_TEAM]  # by side and shirt
    y: Annotated[Array, np.int16, 2, MAX_TEAM]
    receiving: Annotated[Array, np.int16, 1, MAX_TEAM]  # a pass to each of the side to move, in 256ths of a goal
    steps: Annotated[Array, np.int16, 1, MAX_TEAM]  # from the ball to the holder's teammates
    free: Annotated[Array, np.int64, SHOT_ROWS + 1]  # for one side's shots, by the rows to its goal, and a spare
    shots: Annotated[Array, np.int64, SHOT_ROWS, KINDS]

    # Of the position that was judged last.
    seen: Annotated[Array, np.float64, OUTLOOKS]
    moved: Float  # the better of the holder's carry and pass
    receivers: Annotated[Array, np.int64, 2]  # the squares of his best two, or NOWHERE

    now: Annotated[Array, np.float64, OUTLOOKS]  # before any move
    points: Int64  # to spend
    placing: Int64  # the player who has a free move, or NOBODY
    busy: Int64  # players who are not to be moved, one bit each
    openings: Annotated[Array, np.int64, 5]  # the best square to be passed to, on each line from the ball
    via: Int64  # where the last way that was found turns

    # By tactic. `found` has a bit for each that applies.
    found: Int64
    player: Annotated[Array, np.int64, SLOTS]
    corner: Annotated[Array, np.int64, SLOTS]
    square: Annotated[Array, np.int64, SLOTS]
    rating: Annotated[Array, np.float64, SLOTS]
    outlook: Annotated[Array, np.float64, SLOTS, OUTLOOKS]


SKETCH = record_dtype(Sketch)


@compiled
def two_dice(steps: int) -> float:
    """The chance that two dice give that many points."""
    return TWO_DICE[min(steps, 15) & 15]


@compiled
def one_die(steps: int) -> float:
    return max(0, 7 - steps) * (1 / 6)


@compiled
def note_square(tables: Tables, sketch: Sketch, player: int, square: int) -> None:
    side, shirt = side_of(player) & 1, player & (MAX_TEAM - 1)
    sketch.x[side, shirt] = x_of(tables, square) if square >= 0 else ABSENT
    sketch.y[side, shirt] = y_of(tables, square) if square >= 0 else ABSENT


@compiled
def begin_sketch(state: State, tables: Tables, sketch: Sketch) -> None:
    sketch.state = state
    sketch.found = 0
    for player in range(2 * MAX_TEAM):
        note_square(tables, sketch, player, state.square[player])


@compiled
def shift(tables: Tables, sketch: Sketch, player: int, square: int) -> None:
    move_player(sketch.state, player, square)
    note_square(tables, sketch, player, square)


@compiled
def steps_from(tables: Tables, sketch: Sketch, side: int, square: int) -> int:
    """To the square, for the side's closest player."""
    return least_gap(sketch.x, sketch.y, side, x_of(tables, square), y_of(tables, square), False)


@compiled
def tackle_reach(tables: Tables, sketch: Sketch, side: int, square: int) -> float:
    """The chance that one die takes a player of the side along a line to the square, if nobody is in the way."""
    return one_die(least_gap(sketch.x, sketch.y, side, x_of(tables, square), y_of(tables, square), True))


@compiled
def rows_to_goal(tables: Tables, side: int, square: int) -> int:
    return tables.height - 1 - row_in_frame(tables, side, square)


@compiled
def ball_worth(tables: Tables, weights: Weights, side: int, square: int) -> float:
    """Of having the ball on the square, free to carry it, wherever the players are."""
    wide = abs(2 * x_of(tables, square) - (tables.width - 1))
    way = 0.5 * (max(2 * rows_to_goal(tables, side, square), wide - (tables.goal_right - tables.goal_left)))
    way += 0.5 * weights.angle * wide
    far = way * way / (weights.danger_range * weights.danger_range)
    return weights.ball + weights.ground * max(0.0, 1 - way / tables.height) + weights.danger / (1 + far * far)


@compiled
def map_shots_of(tables: Tables, sketch: Sketch, side: int) -> None:
    """The holder's square counts as free."""
    state, keeper = sketch.state, keeper_of(1 - side)
    clear_pitch(tables, sketch.free)
    for team in range(2):
        for shirt in range(tables.players):
            row = sketch.y[team, shirt] if side else tables.height - 1 - sketch.y[team, shirt]
            counts = 1 if state.square[keeper_of(team) + shirt] != state.ball else 0
            sketch.free[min(SHOT_ROWS, abs(row)) & 15] &= ~(counts << int(sketch.x[team, shirt] & 63))
    if tables.intercept and state.square[keeper] >= 0 and is_keeper_at_home(state, tables, keeper):
        covered = 0b101 << (x_of(tables, state.square[keeper]) - 1)
        map_shots(tables, sketch.free, rows_to_goal(tables, side, state.square[keeper]), covered, sketch.shots)
    else:
        map_shots(tables, sketch.free, 0, 0, sketch.shots)


@compiled
def mapped_shot(tables: Tables, sketch: Sketch, side: int, square: int) -> tuple[float, int]:
    """The chance that the side's shot from the square scores, and in how many directions it can start."""
    x, row = x_of(tables, square), rows_to_goal(tables, side, square)
    if not (0 < row < SHOT_ROWS and in_zone(tables, side, square, SHOOTING_RANGE)):
        return 0.0, 0
    shots = sketch.shots[row & 15]
    quarters = (shots[STRAIGHT] >> x & 1) + (shots[STRAIGHT_TO_KEEPER] >> x & 1)
    quarters += (shots[ANY] >> x & 1) + (shots[ANY_TO_KEEPER] >> x & 1)
    chance = 0.25 * quarters * two_dice(row)
    if tables.air:  # a double flies over everyone
        chance = (5 * chance + 0.7 * two_dice(max(row, tables.goal_left - x, x - tables.goal_right))) / 6
    return chance, (shots[LEFT] >> x & 1) + (shots[AHEAD] >> x & 1) + (shots[RIGHT] >> x & 1)


@compiled
def read_shot(tables: Tables, sketch: Sketch, side: int) -> tuple[float, int]:
    """From the ball's square. From a narrow angle it may start sideways, which the map leaves out."""
    state = sketch.state
    may_score = state.restart == OPEN_PLAY or state.restart == DIRECT or state.restart == CORNER
    if not (may_score or state.restart == PENALTY) or not in_zone(tables, side, state.ball, SHOOTING_RANGE):
        return 0.0, 0
    map_shots_of(tables, sketch, side)
    chance, directions = mapped_shot(tables, sketch, side, state.ball)
    x = x_of(tables, in_frame(tables, side, state.ball))
    post = square_at(tables, side, min(tables.goal_right, max(tables.goal_left, x)), tables.height - 1)
    length = distance(tables, state.ball, post)
    if length > rows_to_goal(tables, side, state.ball):
        route = judge_shot(state, tables, 1 - side, state.ball, post, False, tables.intercept)
        return max(chance, 0.25 * route * two_dice(length)), min(route, 1)
    return chance, directions


@compiled
def blocked_shot(
    tables: Tables, weights: Weights, sketch: Sketch, side: int, square: int, chance: float, directions: int
) -> float:
    """What is left of a shot's chance once the opponent has had a turn to get in its way."""
    is_point_blank = rows_to_goal(tables, side, square) <= tables.goal_area_depth + 1
    left = min(1.0, weights.unblocked[directions & 3] + (weights.point_blank if is_point_blank else 0.0))
    gets_there = two_dice(steps_from(tables, sketch, 1 - side, square + tables.width * (1 - 2 * side)) + 1)
    return chance * (1 - gets_there * (1 - left))


@compiled
def shot_worth(weights: Weights, chance: float) -> float:
    return chance * weights.goal - (1 - chance) * weights.miss


@compiled
def towards_goal(tables: Tables, side: int, square: int, steps: int) -> int:
    """Where that many steps at the middle of the goal lead, stopping where a shot is close."""
    x, y = x_of(tables, in_frame(tables, side, square)), row_in_frame(tables, side, square)
    column = x + min(steps, max(-steps, (tables.width - 1) // 2 - x))
    return square_at(tables, side, column, max(1, min(y + steps, tables.height - 3 - tables.goal_area_depth)))


@compiled
def carry_share(tables: Tables, weights: Weights, sketch: Sketch, side: int) -> float:
    """Less if opponents stand directly in the way, or near where a usual run would end."""
    state = sketch.state
    end, ahead = towards_goal(tables, side, state.ball, USUAL_RUN), state.ball + tables.width * (1 - 2 * side)
    across = magnitude(load(sketch.x, 1 - side) - x_of(tables, end))
    crowd = -add_up(least(most(across, magnitude(load(sketch.y, 1 - side) - y_of(tables, end))) - 5, 0))
    wall = (
        count_at(state, 1 - side, ahead - 1) + count_at(state, 1 - side, ahead) + count_at(state, 1 - side, ahead + 1)
    )
    return weights.carry / (1 + weights.crowd * crowd + weights.wall * wall)


@compiled
def receiver_worth(tables: Tables, weights: Weights, sketch: Sketch, side: int, square: int) -> float:
    marked = weights.marking / max(1, steps_from(tables, sketch, 1 - side, square))
    marked += weights.exposure * tackle_reach(tables, sketch, 1 - side, square)
    return weights.passing * ball_worth(tables, weights, side, square) * (1 - marked)


@compiled
def pass_reach(state: State, tables: Tables, square: int) -> float:
    """The chance of dice that take the ball to a player on the square, if the way is open."""
    steps, is_straight = distance(tables, state.ball, square), in_line(tables, state.ball, square)
    if state.restart == THROW_IN:
        return one_die(steps) if is_straight else 0.0
    return two_dice(steps) * (1.0 if is_straight else 0.5)


@compiled
def is_open(tables: Tables, sketch: Sketch, square: int) -> bool:
    """Whether nobody stands on one of the two routes of a pass. All the players are looked at together."""
    ball_x, ball_y = x_of(tables, sketch.state.ball), y_of(tables, sketch.state.ball)
    dx, dy = x_of(tables, square) - ball_x, y_of(tables, square) - ball_y
    length, slant, is_steep = max(abs(dx), abs(dy)), min(abs(dx), abs(dy)), 1 if abs(dy) > abs(dx) else 0
    clear_first = clear_last = count_from(1)
    for team in range(2):
        xs = (load(sketch.x, team) - ball_x) * (1 if dx >= 0 else -1)
        ys = (load(sketch.y, team) - ball_y) * (1 if dy >= 0 else -1)
        along = xs + (ys - xs) * is_steep
        aside, beyond = xs + ys - along, magnitude(along - most(least(along, length - 1), 1))
        clear_first = least(clear_first, beyond + magnitude(aside - least(along, slant)))
        clear_last = least(clear_last, beyond + magnitude(aside - most(along - (length - slant), 0)))
    return (length == 1) | (max(add_up(least(clear_first, 1)), add_up(least(clear_last, 1))) == MAX_TEAM)


@compiled
def pass_gain(tables: Tables, weights: Weights, sketch: Sketch, side: int, stuck: float) -> float:
    """Over being stuck: the best pass, and the second best for when the dice deny the first."""
    state = sketch.state
    across = magnitude(load(sketch.x, side) - x_of(tables, state.ball))
    steps = most(across, magnitude(load(sketch.y, side) - y_of(tables, state.ball)))
    store(sketch.steps, 0, steps)
    shirts = 0
    for shirt in range(MAX_TEAM):
        shirts |= (1 if 0 < sketch.steps[0, shirt] <= LONGEST_PASS else 0) << shirt
    shirts &= ~(offside_players(state, tables, side) >> keeper_of(side))
    best, best_reach, second = 0.0, 0.0, 0.0
    sketch.receivers[0] = sketch.receivers[1] = NOWHERE
    while shirts:
        shirt = highest_bit(shirts)  # forwards first, so that fewer routes are looked at
        shirts ^= 1 << shirt
        square = state.square[(keeper_of(side) + shirt) & 31]
        reach = pass_reach(state, tables, square)
        gain = reach * (receiver_worth(tables, weights, sketch, side, square) - stuck)
        if gain <= second or not (state.restart == THROW_IN or is_open(tables, sketch, square)):
            continue
        if gain > best:
            sketch.receivers[1], sketch.receivers[0] = sketch.receivers[0], square
            best, best_reach, second = gain, reach, best
        else:
            sketch.receivers[1], second = square, gain
    return best + (1.1 - best_reach) * second


@compiled
def either(weights: Weights, one: float, other: float) -> float:
    return max(one, other) + weights.choice * max(0.0, min(one, other))


@compiled
def holding_worth(
    tables: Tables, weights: Weights, sketch: Sketch, side: int, can_carry: bool, blockable: bool
) -> float:
    """Of the holder's shot, carry and pass. Notes the shot and the passes."""
    ball = sketch.state.ball
    chance, directions = read_shot(tables, sketch, side)
    sketch.seen[SHOT] = chance
    if blockable and chance > 0:
        chance = blocked_shot(tables, weights, sketch, side, ball, chance, directions)
    else:
        chance *= 1 - weights.direction * (3 - directions)
    worth = ball_worth(tables, weights, side, ball)
    passes = pass_gain(tables, weights, sketch, side, weights.stuck * worth)
    sketch.seen[PASSES] = passes
    sketch.moved = weights.stuck * worth + passes
    if can_carry:
        sketch.moved = either(weights, sketch.moved, worth * carry_share(tables, weights, sketch, side))
    return either(weights, shot_worth(weights, chance), sketch.moved)


@compiled
def under_threat(tables: Tables, weights: Weights, side: int, square: int, worth: float, reach: float) -> float:
    """What holding the ball is worth with the opponent to move, who has that chance of reaching a tackle."""
    kept = weights.patience * worth
    if reach == 0:
        return kept
    lost = weights.turnover * ball_worth(tables, weights, 1 - side, square)
    return kept - weights.risk * TACKLE_WINS * reach * (kept + lost)


@compiled
def loose_worth(tables: Tables, weights: Weights, sketch: Sketch, side: int, square: int) -> tuple[float, float]:
    """A race for the ball, in which the opponent runs first: its worth, and the side's chance less the other's."""
    ours, theirs = ball_worth(tables, weights, side, square), ball_worth(tables, weights, 1 - side, square)
    if in_zone(tables, side, square, OWN_GOAL_AREA | FAR_GOAL_AREA):
        return (ours * weights.stuck, 1.0) if in_zone(tables, side, square, OWN_GOAL_AREA) else (-theirs, -1.0)
    their_steps = min(20, steps_from(tables, sketch, 1 - side, square))
    our_steps = min(20, steps_from(tables, sketch, side, square))
    they_win = two_dice(their_steps)
    we_win = (1 - they_win) * two_dice(our_steps)
    they_win += 0.5 * (1 - they_win - we_win)
    worth = weights.pick_up * (we_win * ours - they_win * theirs) + weights.race * (their_steps - our_steps)
    return worth, we_win - they_win


@compiled
def leave_out(tables: Tables, sketch: Sketch, players: int, is_out: bool) -> None:
    """Make these players count for nothing in a race, or count again."""
    while players:
        player = highest_bit(players)
        players ^= 1 << player
        note_square(tables, sketch, player, NOWHERE if is_out else sketch.state.square[player])


@compiled
def judge(tables: Tables, weights: Weights, sketch: Sketch, side: int) -> float:
    """The sketch's worth once the side has finished its turn, or its free moves. Fills `seen`."""
    state, seen = sketch.state, sketch.seen
    in_play = state.restart == OPEN_PLAY
    can_carry = in_play and state.carry_count < tables.carry_turns
    if holds_ball(state, side):
        worth = holding_worth(tables, weights, sketch, side, can_carry, True)
        reach = tackle_reach(tables, sketch, 1 - side, state.ball) if in_play else 0.0
        seen[WORTH] = under_threat(tables, weights, side, state.ball, worth, reach) if in_play else worth
        seen[POSSESSION], seen[TACKLE_CHANCE] = 1.0, -reach
    elif holds_ball(state, 1 - side):
        worth = holding_worth(tables, weights, sketch, 1 - side, can_carry, False)
        reach = tackle_reach(tables, sketch, side, state.ball) if in_play else 0.0
        seen[WORTH] = weights.press * reach - worth
        seen[POSSESSION], seen[SHOT], seen[PASSES], seen[TACKLE_CHANCE] = -1.0, -seen[SHOT], -seen[PASSES], reach
    else:
        leave_out(tables, sketch, state.barred, True)
        seen[WORTH], seen[POSSESSION] = loose_worth(tables, weights, sketch, side, state.ball)
        seen[SHOT] = seen[PASSES] = seen[TACKLE_CHANCE] = 0.0
        leave_out(tables, sketch, state.barred, False)
    seen[GROUND] = row_in_frame(tables, side, state.ball)
    return seen[WORTH]


@compiled
def applies(sketch: Sketch, tactic: int) -> bool:
    return sketch.found >> tactic & 1 != 0


@compiled
def propose(sketch: Sketch, tactic: int, player: int, corner: int, square: int, rating: float) -> bool:
    """Keep the move if it is the tactic's best so far."""
    if applies(sketch, tactic) and rating <= sketch.rating[tactic]:
        return False
    sketch.found |= 1 << tactic
    sketch.player[tactic], sketch.corner[tactic], sketch.square[tactic] = player, corner, square
    sketch.rating[tactic] = rating
    return True


@compiled
def keep_outlook(sketch: Sketch, tactic: int) -> None:
    """The position that was judged last is where the tactic leads."""
    for entry in range(OUTLOOKS):
        sketch.outlook[tactic, entry] = sketch.seen[entry]
