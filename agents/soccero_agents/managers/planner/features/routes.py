"""Where the ball can go from its square, and who can get at it."""

import numpy as np

from soccero_agents.managers.common.odds import DOUBLE_CHANCES, TWO_DICE_CHANCES
from soccero_agents.managers.planner.features.geometry import (
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    is_straight,
    shadow_word,
    steps_of,
)
from soccero_agents.managers.planner.features.layout import DEFENCE, RANGE
from soccero_agents.managers.planner.features.view import View
from soccero_gym.compiling import compiled
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import Tables

CLOSED, BY_AIR, BY_GROUND = range(3)
# By the way that is open, whether it is straight, and the distance. Half of all kicks may bend.
PASS_CHANCES = np.array([[each / 2, each] for each in (0 * TWO_DICE_CHANCES, DOUBLE_CHANCES, TWO_DICE_CHANCES)])
PASS_CHANCES[..., 0] = 0


@compiled
def is_open(view: View, route: int, dx: int, dy: int) -> bool:
    return (view.shadows[shadow_word(route, dy)] >> (dx + RANGE)) & 1 == 0


@compiled
def rolls_to(view: View, dx: int, dy: int) -> bool:
    """Whether either route is open along the ground."""
    return is_open(view, DIAGONAL_FIRST, dx, dy) | is_open(view, DIAGONAL_LAST, dx, dy)


@compiled
def open_columns(view: View, y: int) -> int:
    """Of a row within range, the squares that a route reaches, which is also the way of a carry."""
    dy = y - view.ball_y
    closed = int(view.shadows[shadow_word(DIAGONAL_FIRST, dy)] & view.shadows[shadow_word(DIAGONAL_LAST, dy)])
    return ~(closed << view.ball_x >> RANGE)


@compiled
def pass_chance(tables: Tables, view: View, x: int, y: int) -> float:
    """That two dice and the kick die allow a pass to the square."""
    dx, dy = x - view.ball_x, y - view.ball_y
    gap = steps_of(dx, dy)
    if gap > RANGE:
        return 0.0
    way = BY_GROUND if rolls_to(view, dx, dy) else BY_AIR if tables.air else CLOSED
    return PASS_CHANCES[way, 1 if is_straight(dx, dy) else 0, gap & 15]


@compiled
def tackle_risk(view: View, x: int, y: int) -> float:
    """The chance that one die brings a defender to the square along a line, whoever stands between."""
    gap = least_gap(view.x, view.y, DEFENCE, x, y, True)
    return max(0, 7 - gap) * (1 / 6)  # `one_die` rounds 5/6 the other way
