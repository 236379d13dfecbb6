"""A quick estimate of what each square promises a player, from the value's gradient. Only the best are tried in full.

The promises are those of the position that the evaluator valued last, which `load_for_survey` makes the right one.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.danger import danger_at, threat_at
from soccero_agents.managers.planner.features.description import Description
from soccero_agents.managers.planner.features.geometry import MAX_HEIGHT, columns_between, steps_of
from soccero_agents.managers.planner.features.layout import (
    ATTACK,
    BALL,
    DEFENCE,
    KEEPERS,
    MARKED_PASS,
    MAY_CARRY,
    PASS,
    PLAYERS,
    RANGE,
    SQUARES,
)
from soccero_agents.managers.planner.features.routes import pass_chance, tackle_risk
from soccero_agents.managers.planner.features.shot_maps import shot_from
from soccero_agents.managers.planner.features.sparse import around_row, plane_row
from soccero_agents.managers.planner.features.view import View, board_square, flip
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.lookahead.decision import Decision, Room, copy_of, jitter
from soccero_agents.managers.planner.lookahead.lanes import lane_index, mark_lanes
from soccero_agents.managers.planner.lookahead.ranking import NO_KEY, key_of, score_in
from soccero_agents.managers.planner.lookahead.runners import (
    HOLDER,
    KEEPER,
    ROLES,
    player_of,
    reach_of,
    role_of,
    start_of,
)
from soccero_agents.managers.planner.value.evaluator import Evaluator, feature_gain, find_gradient, value
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.compiling.vectors import LANES
from soccero_gym.toolkit import DECLARE, LIFT, OPEN_PLAY, SQUARE_MASK, State, Tables, in_frame, x_of, y_of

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
def load_for_survey(state: State, tables: Tables, evaluator: Evaluator, side: int, room: Room) -> None:
    """Fills the evaluator's description and activations for the position with the other side to move."""
    copy = copy_of(state, room)
    copy.phase = LIFT if state.restart != OPEN_PLAY and state.to_move == state.turn_side else DECLARE
    copy.to_move = 1 - state.to_move
    value(copy, tables, evaluator, side)


@compiled
def promise_with_ball(tables: Tables, evaluator: Evaluator, survey: Survey, stake: float, x: int, y: int) -> float:
    description = evaluator.description
    learnt = feature_gain(evaluator, survey.gradient, plane_row(tables, BALL, min(x, tables.width - 1 - x), y))
    gain = danger_at(tables, description.chart, x, y)
    gain += tuning.CARRY_SHOT * shot_from(tables, description.shot_maps, ATTACK, x, y)
    gain -= tuning.CARRY_RISK * tackle_risk(description.attack_view, x, y)
    return tuning.CARRY_GRADIENT * learnt + stake * gain


@compiled
def promise_as_receiver(tables: Tables, evaluator: Evaluator, survey: Survey, stake: float, x: int, y: int) -> float:
    """If a pass reaches him."""
    description = evaluator.description
    risk = tackle_risk(description.attack_view, x, y)
    learnt = feature_gain(evaluator, survey.gradient, plane_row(tables, PASS + description.attack_view.moving, x, y))
    learnt += risk * feature_gain(evaluator, survey.gradient, plane_row(tables, MARKED_PASS, x, y))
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
    tables: Tables, evaluator: Evaluator, decision: Decision, survey: Survey, role: int, x: int, y: int
) -> float:
    view = evaluator.description.attack_view
    team = team_of(view, decision.side)
    plane = (KEEPERS if role == KEEPER else PLAYERS) + team
    total = feature_gain(evaluator, survey.gradient, plane_row(tables, plane, x, y))
    dx, dy = x - view.ball_x, y - view.ball_y
    if steps_of(dx, dy) <= RANGE:
        total += feature_gain(evaluator, survey.gradient, around_row(team, dx, dy))
    if team == DEFENCE:
        if view.situation == MAY_CARRY:
            total += decision.stake * promise_as_guard(tables, evaluator.description, x, y)
        total += survey.lanes[lane_index(tables, x, y)]
    elif y <= view.onside:
        total += tuning.WAITING_THREAT * decision.stake * threat_at(tables, evaluator.description.chart, x, y)
        chance = pass_chance(tables, view, x, y)
        if chance > 0:
            total += chance * promise_as_receiver(tables, evaluator, survey, decision.stake, x, y)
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
def mark_promises(tables: Tables, evaluator: Evaluator, decision: Decision, role: int, survey: Survey) -> None:
    view = evaluator.description.attack_view
    scale = 1 / (UNIT * decision.stake)
    spread = (tuning.HOLDERS_JITTER if role == HOLDER else tuning.JITTER) / UNIT
    for square in range(tables.squares):
        survey.promises[role, square] = NO_PROMISE
    for y in range(1, tables.height - 1):
        closed = view.taken[y] | (0 if role == KEEPER else evaluator.geometry.goal_areas[y])
        columns = survey.wanted[role, y] & ~closed
        while columns:
            x = lowest_bit(columns)
            columns &= columns - 1
            if role == HOLDER:
                gain = promise_with_ball(tables, evaluator, survey, decision.stake, x, y)
            else:
                gain = promise_without_ball(tables, evaluator, decision, survey, role, x, y)
            square = board_square(tables, view, x, y)
            promise = max(-MOST_PROMISE, min(MOST_PROMISE, gain * scale))
            survey.promises[role, square & SQUARE_MASK] = int(promise + spread * jitter(decision, square))


@compiled
def survey_squares(
    state: State, tables: Tables, evaluator: Evaluator, decision: Decision, shirt_mask: int, points: int, survey: Survey
) -> None:
    """Scores the squares that the players of the mask can reach with so many points."""
    view = evaluator.description.attack_view
    find_gradient(evaluator, decision.side, survey.gradient)
    if team_of(view, decision.side) == DEFENCE:
        mark_lanes(tables, evaluator, survey.gradient, decision.stake, survey.lanes)
    mark_wanted(state, tables, view, shirt_mask, points, survey.wanted)
    for role in range(ROLES):
        mark_promises(tables, evaluator, decision, role, survey)


@compiled
def own_promise(tables: Tables, evaluator: Evaluator, decision: Decision, survey: Survey, role: int, shirt: int) -> int:
    """What his present square promises a player without the ball."""
    view = evaluator.description.attack_view
    team = team_of(view, decision.side)
    x, y = view.x[team, shirt], view.y[team, shirt]
    return int(promise_without_ball(tables, evaluator, decision, survey, role, x, y) / (UNIT * decision.stake))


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
