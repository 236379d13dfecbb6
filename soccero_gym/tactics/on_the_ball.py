"""The tactics that move the ball: collecting, carrying, kicking and tackling."""

import numpy as np

from soccero_gym.compiling import compiled, lowest_bit
from soccero_gym.compiling.strips import add_up, least, load, magnitude, most
from soccero_gym.engine.actions import ALL_BITS, forbid_all
from soccero_gym.engine.ball import is_deflection
from soccero_gym.engine.board import (
    distance,
    in_frame,
    in_line,
    in_zone,
    pitch_square_beside,
    row_in_frame,
    sign,
    square_at,
    step_towards,
    x_of,
    y_of,
)
from soccero_gym.engine.names import (
    AIM,
    BORDER,
    FAR_GOAL,
    MAX_TEAM,
    NOBODY,
    NOWHERE,
    OPEN_PLAY,
    OWN_PENALTY_AREA,
    WORD_BITS,
)
from soccero_gym.engine.players import count_at, is_beside_teammate, is_empty, keeper_of, player_at
from soccero_gym.engine.possession import gain_ball, offside_players
from soccero_gym.engine.routes import judge_route, judge_shot, keeper_reaches_out
from soccero_gym.engine.running import can_pass_over, can_reach_holder, carry
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.targets import allow_targets
from soccero_gym.tactics.errands import send
from soccero_gym.tactics.judging import (
    GROUND,
    PASSES,
    POSSESSION,
    SHOT,
    TACKLE_CHANCE,
    TACKLE_TIES,
    TACKLE_WINS,
    WORTH,
    Sketch,
    applies,
    ball_worth,
    blocked_shot,
    either,
    holding_worth,
    judge,
    keep_outlook,
    leave_out,
    loose_worth,
    map_shots_of,
    mapped_shot,
    one_die,
    propose,
    receiver_worth,
    rows_to_goal,
    shift,
    shot_worth,
    tackle_reach,
    under_threat,
)
from soccero_gym.tactics.names import (
    CLEAR_AWAY,
    DRIBBLE,
    GO_FOR_THE_BALL,
    LOOK_FOR_A_SHOT,
    PASS_BACK,
    PASS_FORWARD,
    PLAIN,
    SHIELD,
    TACKLE,
    THROUGH_BALL,
    Weights,
)

SLACK = 3  # a carry that ends without a shot leaves at most so many points, unless it is a straight one
LONGEST_RETREAT = 3
PENALTY_SCORES = 0.7


@compiled
def collect(tables: Tables, weights: Weights, sketch: Sketch) -> bool:
    """Whether a player can run to the loose ball. If so, he has it in the sketch."""
    state = sketch.state
    player = send(tables, sketch, state.ball)
    if player == NOBODY:
        return False
    sketch.points -= distance(tables, state.square[player], state.ball)
    shift(tables, sketch, player, state.ball)
    gain_ball(state, player)
    judge(tables, weights, sketch, state.to_move)
    sketch.seen[WORTH] += weights.spare * sketch.points
    sketch.found &= ~(1 << GO_FOR_THE_BALL)
    propose(sketch, GO_FOR_THE_BALL, player, sketch.via, state.ball, 0.0)
    keep_outlook(sketch, GO_FOR_THE_BALL)
    return True


@compiled
def quick_passes(tables: Tables, sketch: Sketch, side: int, square: int, stuck: float) -> float:
    """What passes from the square would gain, summed over all receivers and with no look at who is in the way."""
    across = magnitude(load(sketch.x, side) - x_of(tables, square))
    along = magnitude(load(sketch.y, side) - y_of(tables, square))
    halves = least(least(least(across, along), magnitude(across - along)), 1) * -1 + 2
    eighths = least(most(most(across, along) * -1 + 11, 0), 8)
    return add_up(most(load(sketch.receiving, 0) - int(256 * stuck), 0) * halves * eighths) / (256 * 16)


@compiled
def rate_carry(
    tables: Tables, weights: Weights, sketch: Sketch, holder: int, corner: int, square: int, left: int
) -> None:
    state = sketch.state
    side = state.to_move
    chance, directions = mapped_shot(tables, sketch, side, square)
    if directions == 0 and left > SLACK and corner != square:
        return
    if is_beside_teammate(state, tables, holder, square):
        return
    if chance > 0:
        chance = blocked_shot(tables, weights, sketch, side, square, chance, directions)
    worth = ball_worth(tables, weights, side, square)
    moved = weights.stuck * worth + weights.support * quick_passes(tables, sketch, side, square, weights.stuck * worth)
    if state.carry_count + (0 if state.carried else 1) < tables.carry_turns:
        moved = either(weights, moved, worth)
    reach, shot = tackle_reach(tables, sketch, 1 - side, square), shot_worth(weights, chance)
    rating = under_threat(tables, weights, side, square, either(weights, shot, moved), reach) + weights.spare * left
    if rows_to_goal(tables, side, square) < rows_to_goal(tables, side, state.ball):
        propose(sketch, DRIBBLE, holder, corner, square, rating)
    if directions > 0:
        propose(
            sketch, LOOK_FOR_A_SHOT, holder, corner, square, under_threat(tables, weights, side, square, shot, reach)
        )
    propose(sketch, SHIELD, holder, corner, square, rating + moved - reach)


@compiled
def carry_along(
    tables: Tables, weights: Weights, sketch: Sketch, holder: int, corner: int, step: int, left: int
) -> None:
    """The second run of a carry."""
    square = corner
    for spent in range(1, left + 1):
        square += step
        if not can_pass_over(sketch.state, tables, holder, square):
            return
        rate_carry(tables, weights, sketch, holder, corner, square, left - spent)


@compiled
def survey_carries(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """Every straight run, and each forward one that goes on at 45 degrees: up the pitch, or towards its middle."""
    state = sketch.state
    side, ball, holder = state.to_move, state.ball, player_at(state, state.ball)
    offside, up = offside_players(state, tables, side), tables.width * (1 - 2 * side)
    inwards = sign(tables.width - 1 - 2 * x_of(tables, ball))
    for shirt in range(MAX_TEAM):
        square = state.square[keeper_of(side) + shirt]
        is_option = square >= 0 and square != ball and not offside >> (keeper_of(side) + shirt) & 1
        sketch.receiving[0, shirt] = (
            int(256 * receiver_worth(tables, weights, sketch, side, square)) if is_option else 0
        )
    map_shots_of(tables, sketch, side)
    for direction in range(8):
        square, step = ball, tables.step[direction]
        is_retreat, is_slanted = abs(step + up) <= 1, abs(step - up) == 1
        for spent in range(1, min(sketch.points, LONGEST_RETREAT if is_retreat else sketch.points) + 1):
            square += step
            if not can_pass_over(state, tables, holder, square):
                break
            left = sketch.points - spent
            rate_carry(tables, weights, sketch, holder, square, square, left)
            if is_beside_teammate(state, tables, holder, square):
                continue
            if is_slanted:
                carry_along(tables, weights, sketch, holder, square, up, left)
            if step == up + inwards and inwards != 0 and rows_to_goal(tables, side, square) <= 6:
                carry_along(tables, weights, sketch, holder, square, inwards, left)
            if step == up and rows_to_goal(tables, side, square) <= 9:
                carry_along(tables, weights, sketch, holder, square, up + (inwards if inwards else 1), left)
    for tactic in range(LOOK_FOR_A_SHOT, SHIELD + 1):
        if applies(sketch, tactic):
            shift(tables, sketch, holder, sketch.square[tactic])
            carry(state, sketch.square[tactic])
            judge(tables, weights, sketch, side)
            spent = distance(tables, ball, sketch.corner[tactic]) + distance(tables, sketch.corner[tactic], state.ball)
            sketch.seen[WORTH] += weights.spare * (sketch.points - spent)
            keep_outlook(sketch, tactic)


@compiled
def header_chance(state: State, tables: Tables, side: int, square: int) -> float:
    """That a header from the square scores."""
    x, length, best = x_of(tables, in_frame(tables, side, square)), rows_to_goal(tables, side, square), 0
    for slant in range(-1, 2 if length <= 6 else -1):
        if tables.goal_left <= x + slant * length <= tables.goal_right:
            target = square_at(tables, side, x + slant * length, tables.height - 1)
            best = max(best, judge_route(state, tables, 1 - side, square, target, True, tables.intercept))
    return 0.5 * best * one_die(length)


@compiled
def judge_target(tables: Tables, weights: Weights, sketch: Sketch, target: int, barred: int) -> float:
    """Of playing the ball there. Fills `seen`. The barred players are left out of the sketch."""
    state, seen = sketch.state, sketch.seen
    side, origin, restart = state.to_move, state.ball, state.restart
    seen[GROUND], seen[POSSESSION] = row_in_frame(tables, side, target), -1.0
    seen[SHOT] = seen[PASSES] = seen[TACKLE_CHANCE] = 0.0
    if in_zone(tables, side, target, FAR_GOAL):
        reaches_out = keeper_reaches_out(state, tables)
        seen[WORTH] = seen[SHOT] = 0.5 * judge_shot(state, tables, 1 - side, origin, target, state.in_air, reaches_out)
    elif in_zone(tables, side, target, BORDER):
        keeps = is_deflection(state, tables, origin, target)
        worth = ball_worth(tables, weights, side if keeps else 1 - side, pitch_square_beside(tables, target))
        seen[WORTH], seen[POSSESSION] = (weights.passing * worth, 1.0) if keeps else (-worth, -1.0)
    elif is_empty(state, target):
        seen[WORTH], seen[POSSESSION] = loose_worth(tables, weights, sketch, side, target)
    elif count_at(state, 1 - side, target) or barred >> player_at(state, target) & 1:
        seen[WORTH] = -weights.turnover * ball_worth(tables, weights, 1 - side, target)
    else:
        leave_out(tables, sketch, barred, False)
        state.ball, state.restart, state.carry_count = target, OPEN_PLAY, 0
        judge(tables, weights, sketch, side)
        state.ball, state.restart = origin, restart
        leave_out(tables, sketch, barred, True)
        may_head = tables.headers and state.in_air and state.headers < tables.max_headers
        if may_head and distance(tables, origin, target) == state.points:
            seen[WORTH] = max(seen[WORTH], shot_worth(weights, header_chance(state, tables, side, target)))
    return seen[WORTH]


@compiled
def survey_kicks(tables: Tables, weights: Weights, sketch: Sketch) -> None:
    """Before the kick die, a target that needs a bend is reached half the time, and the best straight one otherwise."""
    state = sketch.state
    side, ball, is_rolled, carries = state.to_move, state.ball, state.phase == AIM, state.carry_count
    if not is_rolled:
        state.may_bend = True
        forbid_all(state, tables)
        allow_targets(state, tables)
    barred = offside_players(state, tables, side) | (0 if state.restart == OPEN_PLAY else 1 << player_at(state, ball))
    leave_out(tables, sketch, barred, True)
    best_straight = -1.0
    for word in range(tables.words):
        actions = state.legal[word] & tables.all_squares[word] & np.int64(ALL_BITS)
        while actions:
            target = in_frame(tables, side, WORD_BITS * word + lowest_bit(actions))
            actions &= actions - 1
            gained = rows_to_goal(tables, side, ball) - rows_to_goal(tables, side, target)
            is_straight, is_space = in_line(tables, ball, target), is_empty(state, target)
            if is_space and gained < 0 and not (is_straight or is_rolled):
                continue
            worth = judge_target(tables, weights, sketch, target, barred)
            best_straight = max(best_straight, worth) if is_straight else best_straight
            rating = worth if is_straight or is_rolled else worth - 0.5 * abs(worth)
            if is_rolled and propose(sketch, PLAIN, NOBODY, NOWHERE, target, rating):
                keep_outlook(sketch, PLAIN)
            if in_zone(tables, side, target, BORDER) or not (is_space or sketch.seen[POSSESSION] > 0):
                continue
            tactic = THROUGH_BALL if is_space else PASS_FORWARD if gained > 0 else PASS_BACK
            if (gained > 0 or not is_space) and propose(sketch, tactic, NOBODY, NOWHERE, target, rating):
                keep_outlook(sketch, tactic)
            if is_space and gained > 0 and propose(sketch, CLEAR_AWAY, NOBODY, NOWHERE, target, gained + rating):
                keep_outlook(sketch, CLEAR_AWAY)
    for tactic in range(PASS_FORWARD, CLEAR_AWAY + 1):
        if applies(sketch, tactic) and not is_rolled and not in_line(tables, ball, sketch.square[tactic]):
            sketch.outlook[tactic, WORTH] = 0.5 * (sketch.outlook[tactic, WORTH] + best_straight)
            sketch.outlook[tactic, POSSESSION] *= 0.5
    leave_out(tables, sketch, barred, False)
    state.carry_count = carries


@compiled
def survey_tackles(tables: Tables, weights: Weights, sketch: Sketch, points: int) -> None:
    """He wins the ball, is left standing before the holder, or gives away a free kick. With 0, the die is to come."""
    state, seen = sketch.state, sketch.seen
    side, ball = state.to_move, state.ball
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        start = state.square[player]
        if start < 0 or not can_reach_holder(state, tables, player, points if points else 6):
            continue
        shift(tables, sketch, player, ball - step_towards(tables, start, ball))
        state.ball = state.square[player]
        won = holding_worth(tables, weights, sketch, side, tables.carry_turns > 0, False)
        state.ball = ball
        lost = judge(tables, weights, sketch, side)
        shift(tables, sketch, player, start)
        tied = -PENALTY_SCORES if tables.fouls and in_zone(tables, side, ball, OWN_PENALTY_AREA) else lost
        reach = 1.0 if points else one_die(distance(tables, start, ball))
        gain = reach * (TACKLE_WINS * (won + lost) + TACKLE_TIES * min(tied, lost) - sketch.now[WORTH])
        seen[WORTH], seen[POSSESSION] = sketch.now[WORTH] + gain, 2 * reach * TACKLE_WINS - 1
        seen[TACKLE_CHANCE] = reach
        if propose(sketch, TACKLE, player, ball, ball, gain):
            keep_outlook(sketch, TACKLE)
