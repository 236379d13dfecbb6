"""A quick estimate of what each square promises a player, which decides whose runs are tried."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.danger import danger_at, threat_at
from soccero_agents.managers.planner.features.describing import Description
from soccero_agents.managers.planner.features.passing import is_open, pass_chance, shot_from, tackle_risk
from soccero_agents.managers.planner.features.perspective import (
    ATTACK,
    BALL,
    DEFENCE,
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    KEEPERS,
    LOOSE,
    MARKED_PASS,
    MAX_HEIGHT,
    MAY_CARRY,
    PASS,
    PLAYERS,
    RANGE,
    SQUARES,
    View,
    along_route,
    around_row,
    board_square,
    columns_between,
    flip,
    is_straight,
    plane_row,
    rows_to_goal,
    steps_of,
)
from soccero_agents.managers.planner.features.shooting import open_goal
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import (
    HOLDER,
    KEEPER,
    NO_CEILING,
    NO_KEY,
    ROLES,
    Decision,
    Room,
    copy_of,
    jitter,
    key_of,
    player_of,
    reach_of,
    role_of,
    score_in,
    start_of,
)
from soccero_agents.managers.planner.value_network import Valuer, feature_gain, find_gradient, value
from soccero_agents.managers.shared import padded_dtype, two_dice
from soccero_gym.compiling import Array, Float, Int64, compiled, count_bits, lowest_bit
from soccero_gym.compiling.vectors import LANES
from soccero_gym.toolkit import (
    DECLARE,
    LIFT,
    MAX_TEAM,
    NOWHERE,
    OPEN_PLAY,
    RUN,
    SQUARE_MASK,
    State,
    Tables,
    in_frame,
    x_of,
    y_of,
)

# What a defender gains by standing in the way of a shot or a pass, by square of the view.


@compiled
def lane_index(tables: Tables, x: int, y: int) -> int:
    return (y * tables.width + x) & SQUARE_MASK


@compiled
def mark_lane(tables: Tables, view: View, route: int, dx: int, dy: int, gain: float, lanes: Array) -> None:
    for steps in range(1, steps_of(dx, dy)):
        x, y = along_route(route, dx, dy, steps)
        lanes[lane_index(tables, view.ball_x + x, view.ball_y + y)] += gain


@compiled
def mark_shot_lanes(tables: Tables, description: Description, stake: float, lanes: Array) -> None:
    view = description.attack_view
    rows = rows_to_goal(tables, view)
    ways = 0
    for route in range(2):
        ways += count_bits(open_goal(tables, view, description.shot, route))
    for route in range(2):
        targets = open_goal(tables, view, description.shot, route)
        while targets:
            dx = lowest_bit(targets) - RANGE
            targets &= targets - 1
            share = (0.8 if is_straight(dx, rows) else 0.4) * two_dice(steps_of(dx, rows)) / ways
            share *= 0.2 if view.situation == LOOSE else 1.0
            mark_lane(tables, view, route, dx, rows, tuning.SHOT_LANE * share * stake, lanes)


@compiled
def mark_pass_lanes(tables: Tables, valuer: Valuer, gradient: Array, stake: float, lanes: Array) -> None:
    view = valuer.description.attack_view
    for shirt in range(tables.players):
        x, y = view.x[ATTACK, shirt], view.y[ATTACK, shirt]
        chance = pass_chance(tables, view, x, y) if y <= view.onside else 0.0
        if chance > 0:
            shot = shot_from(tables, valuer.description.shot_maps, ATTACK, x, y)
            threat = threat_at(tables, valuer.description.chart, x, y)
            loss = stake * (tuning.PASS_LANE_SHOT * shot + tuning.PASS_LANE_THREAT * threat)
            loss -= feature_gain(valuer, gradient, plane_row(tables, PASS + 1, x, y))
            dx, dy = x - view.ball_x, y - view.ball_y
            has_two_routes = is_open(view, DIAGONAL_FIRST, dx, dy) == is_open(view, DIAGONAL_LAST, dx, dy)
            share = 0.5 if is_straight(dx, dy) else 0.3 if has_two_routes else 1.0
            for route in range(2):
                if is_open(view, route, dx, dy):
                    mark_lane(tables, view, route, dx, dy, share * chance * loss, lanes)


@compiled
def mark_lanes(tables: Tables, valuer: Valuer, gradient: Array, stake: float, lanes: Array) -> None:
    """In the position last valued."""
    for square in range(tables.squares):
        lanes[square] = 0
    if valuer.description.shot.chance > 0:
        mark_shot_lanes(tables, valuer.description, stake, lanes)
    mark_pass_lanes(tables, valuer, gradient, stake, lanes)


# A quick estimate of what each square promises a player, from the value's gradient. Only the best are tried in full.
#
# The promises are those of the position that the evaluator valued last, which `load_for_survey` makes the right one.

UNIT = 1e-5  # of a promise, in stakes
NO_PROMISE = -(1 << 19)
MOST_PROMISE = -NO_PROMISE / 2


class Survey:
    gradient: Annotated[Array, np.float32, LANES]
    lanes: Annotated[Array, np.float32, SQUARES]
    wanted: Annotated[Array, np.int64, ROLES, MAX_HEIGHT]  # by row of the view, the columns that someone can reach
    promises: Annotated[Array, np.int32, ROLES, SQUARES]  # by square of the board


SURVEY = padded_dtype(Survey)


@compiled
def load_for_survey(state: State, tables: Tables, valuer: Valuer, side: int, room: Room) -> None:
    """Fills the evaluator's description and activations for the position with the other side to move."""
    copy = copy_of(state, room)
    copy.phase = LIFT if state.restart != OPEN_PLAY and state.to_move == state.turn_side else DECLARE
    copy.to_move = 1 - state.to_move
    value(copy, tables, valuer, side)


@compiled
def promise_with_ball(tables: Tables, valuer: Valuer, survey: Survey, stake: float, x: int, y: int) -> float:
    description = valuer.description
    learnt = feature_gain(valuer, survey.gradient, plane_row(tables, BALL, min(x, tables.width - 1 - x), y))
    gain = danger_at(tables, description.chart, x, y)
    gain += tuning.CARRY_SHOT * shot_from(tables, description.shot_maps, ATTACK, x, y)
    gain -= tuning.CARRY_RISK * tackle_risk(description.attack_view, x, y)
    return tuning.CARRY_GRADIENT * learnt + stake * gain


@compiled
def promise_as_receiver(tables: Tables, valuer: Valuer, survey: Survey, stake: float, x: int, y: int) -> float:
    """If a pass reaches him."""
    description = valuer.description
    risk = tackle_risk(description.attack_view, x, y)
    learnt = feature_gain(valuer, survey.gradient, plane_row(tables, PASS + description.attack_view.moving, x, y))
    learnt += risk * feature_gain(valuer, survey.gradient, plane_row(tables, MARKED_PASS, x, y))
    threat = threat_at(tables, description.chart, x, y) * (1 - tuning.MARKED * risk)
    more_threat = max(0.0, threat - tuning.OTHER_PASSES * description.pass_threat)
    shot = shot_from(tables, description.shot_maps, ATTACK, x, y)
    return tuning.PASS_GRADIENT * learnt + stake * (tuning.PASS_SHOT * shot + tuning.PASS_THREAT * more_threat)


@compiled
def promise_as_guard(tables: Tables, description: Description, x: int, y: int) -> float:
    """In stakes: for standing where the holder would like to carry the ball."""
    view = description.attack_view
    chart = description.chart
    gap = max(steps_of(x - view.ball_x, y - view.ball_y), 1)
    in_way = max(0.0, threat_at(tables, chart, x, y) - threat_at(tables, chart, view.ball_x, view.ball_y)) / gap
    return tuning.GUARD * danger_at(tables, chart, x, y) * two_dice(gap) + tuning.IN_THE_WAY * in_way


@compiled
def team_of(view: View, side: int) -> int:
    return ATTACK if view.attacker == side else DEFENCE


@compiled
def promise_without_ball(
    tables: Tables, valuer: Valuer, decision: Decision, survey: Survey, role: int, x: int, y: int
) -> float:
    view = valuer.description.attack_view
    team = team_of(view, decision.side)
    plane = (KEEPERS if role == KEEPER else PLAYERS) + team
    total = feature_gain(valuer, survey.gradient, plane_row(tables, plane, x, y))
    dx, dy = x - view.ball_x, y - view.ball_y
    if steps_of(dx, dy) <= RANGE:
        total += feature_gain(valuer, survey.gradient, around_row(team, dx, dy))
    if team == DEFENCE:
        if view.situation == MAY_CARRY:
            total += decision.stake * promise_as_guard(tables, valuer.description, x, y)
        total += survey.lanes[lane_index(tables, x, y)]
    elif y <= view.onside:
        total += tuning.WAITING_THREAT * decision.stake * threat_at(tables, valuer.description.chart, x, y)
        chance = pass_chance(tables, view, x, y)
        if chance > 0:
            total += chance * promise_as_receiver(tables, valuer, survey, decision.stake, x, y)
    return total


@compiled
def mark_wanted(state: State, tables: Tables, view: View, shirt_mask: int, points: int, wanted: Array) -> None:
    for role in range(ROLES):
        for y in range(tables.height):
            wanted[role, y] = 0
    while shirt_mask:
        player = player_of(state.to_move, lowest_bit(shirt_mask))
        shirt_mask &= shirt_mask - 1
        role = role_of(state, player)
        reach = reach_of(role, points)
        start = in_frame(tables, view.attacker, start_of(state, tables, player))
        x, y = flip(tables, view, x_of(tables, start)), y_of(tables, start)
        columns = columns_between(max(1, x - reach), min(tables.width - 2, x + reach))
        for row in range(max(1, y - reach), min(tables.height - 1, y + reach + 1)):
            wanted[role, row] |= columns


@compiled
def mark_promises(tables: Tables, valuer: Valuer, decision: Decision, role: int, survey: Survey) -> None:
    view = valuer.description.attack_view
    scale = 1 / (UNIT * decision.stake)
    spread = (tuning.HOLDERS_JITTER if role == HOLDER else tuning.JITTER) / UNIT
    for square in range(tables.squares):
        survey.promises[role, square] = NO_PROMISE
    for y in range(1, tables.height - 1):
        closed = view.taken[y] | (0 if role == KEEPER else valuer.geometry.goal_areas[y])
        columns = survey.wanted[role, y] & ~closed
        while columns:
            x = lowest_bit(columns)
            columns &= columns - 1
            if role == HOLDER:
                gain = promise_with_ball(tables, valuer, survey, decision.stake, x, y)
            else:
                gain = promise_without_ball(tables, valuer, decision, survey, role, x, y)
            square = board_square(tables, view, x, y)
            promise = max(-MOST_PROMISE, min(MOST_PROMISE, gain * scale))
            survey.promises[role, square & SQUARE_MASK] = int(promise + spread * jitter(decision, square))


@compiled
def survey_squares(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, shirt_mask: int, points: int, survey: Survey
) -> None:
    """Scores the squares that the players of the mask can reach with so many points."""
    view = valuer.description.attack_view
    find_gradient(valuer, decision.side, survey.gradient)
    if team_of(view, decision.side) == DEFENCE:
        mark_lanes(tables, valuer, survey.gradient, decision.stake, survey.lanes)
    mark_wanted(state, tables, view, shirt_mask, points, survey.wanted)
    for role in range(ROLES):
        mark_promises(tables, valuer, decision, role, survey)


@compiled
def own_promise(tables: Tables, valuer: Valuer, decision: Decision, survey: Survey, role: int, shirt: int) -> int:
    """What his present square promises a player without the ball."""
    view = valuer.description.attack_view
    team = team_of(view, decision.side)
    x, y = view.x[team, shirt], view.y[team, shirt]
    return int(promise_without_ball(tables, valuer, decision, survey, role, x, y) / (UNIT * decision.stake))


@compiled
def next_square_key(tables: Tables, promises: Array, start: int, reach: int, price: int, ceiling: int) -> int:
    """The next best square within reach, as a key of ranking.py, or NO_KEY.

    Pass the last result as `ceiling` to get the squares best first. A score is a promise, less `price` for each step.
    """
    x, y = x_of(tables, start), y_of(tables, start)
    left, right = max(1, x - reach), min(tables.width - 1, x + reach + 1)
    best = NO_KEY
    for row in range(max(1, y - reach), min(tables.height - 1, y + reach + 1)):
        for column in range(left, right):
            square = (row * tables.width + column) & SQUARE_MASK
            key = key_of(promises[square] - NO_PROMISE - price * steps_of(column - x, row - y), square)
            best = max(best, key if key < ceiling else NO_KEY)
    return best if score_in(best) > 0 else NO_KEY


# Shares the tries among the players without the ball, as in an auction.
#
# A player's bid is the estimated gain of his best untried square, less a part of what his present square gives. The
# highest bidder's run is tried next.

NO_BID = -(1 << 40)


class Bids:
    survey: Annotated[Survey, SURVEY]
    surveyed_ball: Int64  # where the ball was then; NOWHERE if the survey will not serve again
    surveyed_worth: Float
    # By shirt:
    starts: Annotated[Array, np.int64, MAX_TEAM]
    last_keys: Annotated[Array, np.int64, MAX_TEAM]  # of the last square that he tried from his start
    next_keys: Annotated[Array, np.int64, MAX_TEAM]
    priorities: Annotated[Array, np.int64, MAX_TEAM]


BIDS = padded_dtype(Bids)


@compiled
def forget_survey(bids: Bids) -> None:
    bids.surveyed_ball = NOWHERE


@compiled
def untried_square_key(state: State, tables: Tables, bids: Bids, shirt: int) -> int:
    """The key of the best square that the player has not tried, or NO_KEY."""
    player = player_of(state.to_move, shirt)
    role = role_of(state, player)
    reach = reach_of(role, state.points)
    price = int((tuning.CARRY_PRICE if role == HOLDER else tuning.STEP_PRICE) / UNIT)
    return next_square_key(
        tables, bids.survey.promises[role], state.square[player], reach, price, bids.last_keys[shirt]
    )


@compiled
def open_bids(
    state: State, tables: Tables, valuer: Valuer, decision: Decision, shirt_mask: int, worth: float, bids: Bids
) -> None:
    """Sets each bid for the position last valued. It surveys anew only if the ball has moved or the worth jumped."""
    is_stale = state.ball != bids.surveyed_ball or abs(worth - bids.surveyed_worth) > tuning.STALE * decision.stake
    if is_stale:
        survey_squares(state, tables, valuer, decision, shirt_mask, state.points, bids.survey)
        bids.surveyed_ball = NOWHERE if state.phase == RUN else state.ball  # in that phase, it covers one player
        bids.surveyed_worth = worth
    for shirt in range(tables.players):
        player = player_of(decision.side, shirt)
        role = role_of(state, player)
        if is_stale or bids.starts[shirt] != state.square[player]:
            bids.starts[shirt] = state.square[player]
            bids.last_keys[shirt] = NO_CEILING
        key = untried_square_key(state, tables, bids, shirt) if (shirt_mask >> shirt) & 1 and role != HOLDER else NO_KEY
        bids.next_keys[shirt] = key
        bids.priorities[shirt] = NO_BID
        if key != NO_KEY:
            given_up = tuning.OWN_SQUARE * own_promise(tables, valuer, decision, bids.survey, role, shirt)
            bids.priorities[shirt] = score_in(key) - int(given_up)


@compiled
def highest_bidder(tables: Tables, bids: Bids) -> int:
    best = 0
    for shirt in range(tables.players):
        best = shirt if bids.priorities[shirt] > bids.priorities[best] else best
    return best


@compiled
def bid_again(state: State, tables: Tables, shirt: int, bids: Bids) -> None:
    """Moves the player's bid on to his next best square."""
    last = bids.last_keys[shirt] = bids.next_keys[shirt]
    key = bids.next_keys[shirt] = untried_square_key(state, tables, bids, shirt)
    bids.priorities[shirt] += NO_BID if key == NO_KEY else score_in(key) - score_in(last)
