"""What a defender gains by standing in the way of a shot or a pass, by square of the view."""

from soccero_agents.managers.common.odds import two_dice
from soccero_agents.managers.planner.features.danger import threat_at
from soccero_agents.managers.planner.features.description import Description
from soccero_agents.managers.planner.features.geometry import (
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    along_route,
    is_straight,
    steps_of,
)
from soccero_agents.managers.planner.features.layout import ATTACK, LOOSE, PASS, RANGE
from soccero_agents.managers.planner.features.routes import is_open, pass_chance
from soccero_agents.managers.planner.features.shot_maps import shot_from
from soccero_agents.managers.planner.features.shots import open_goal
from soccero_agents.managers.planner.features.sparse import plane_row
from soccero_agents.managers.planner.features.view import View, rows_to_goal
from soccero_agents.managers.planner.lookahead import tuning
from soccero_agents.managers.planner.value.evaluator import Evaluator, feature_gain
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import count_bits, lowest_bit
from soccero_gym.toolkit import SQUARE_MASK, Tables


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
def mark_pass_lanes(tables: Tables, evaluator: Evaluator, gradient: Array, stake: float, lanes: Array) -> None:
    view = evaluator.description.attack_view
    for shirt in range(tables.players):
        x, y = view.x[ATTACK, shirt], view.y[ATTACK, shirt]
        chance = pass_chance(tables, view, x, y) if y <= view.onside else 0.0
        if chance > 0:
            shot = shot_from(tables, evaluator.description.shot_maps, ATTACK, x, y)
            threat = threat_at(tables, evaluator.description.chart, x, y)
            loss = stake * (tuning.PASS_LANE_SHOT * shot + tuning.PASS_LANE_THREAT * threat)
            loss -= feature_gain(evaluator, gradient, plane_row(tables, PASS + 1, x, y))
            dx, dy = x - view.ball_x, y - view.ball_y
            has_two_routes = is_open(view, DIAGONAL_FIRST, dx, dy) == is_open(view, DIAGONAL_LAST, dx, dy)
            share = 0.5 if is_straight(dx, dy) else 0.3 if has_two_routes else 1.0
            for route in range(2):
                if is_open(view, route, dx, dy):
                    mark_lane(tables, view, route, dx, dy, share * chance * loss, lanes)


@compiled
def mark_lanes(tables: Tables, evaluator: Evaluator, gradient: Array, stake: float, lanes: Array) -> None:
    """In the position last valued."""
    for square in range(tables.squares):
        lanes[square] = 0
    if evaluator.description.shot.chance > 0:
        mark_shot_lanes(tables, evaluator.description, stake, lanes)
    mark_pass_lanes(tables, evaluator, gradient, stake, lanes)
