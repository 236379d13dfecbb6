"""For both goals, the squares from which a shot along the ground is open, traced outwards from the goal."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.geometry import (
    OUT_OF_RANGE,
    ROW_MASK,
    Geometry,
    columns_between,
    goal_columns,
    nearest_column,
    pitch_columns,
)
from soccero_agents.managers.planner.features.layout import DEFENCE, MAPS_AT, RANGE
from soccero_agents.managers.planner.features.routes import open_columns
from soccero_agents.managers.planner.features.sparse import Features, add_facts
from soccero_agents.managers.planner.features.view import View, rows_from_target
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import count_bits
from soccero_gym.toolkit import Tables


class ShotMaps:
    """The columns that have a shot: by team, and by rows from the goal that it attacks."""

    straight: Annotated[Array, np.int64, 2, OUT_OF_RANGE + 1]
    bent: Annotated[Array, np.int64, 2, OUT_OF_RANGE + 1]  # or straight


SHOT_MAPS = padded_dtype(ShotMaps)


@compiled
def trace_shots(tables: Tables, geometry: Geometry, view: View, team: int, maps: ShotMaps) -> None:
    """Keeps the routes that are heading left, ahead and right: those still straight, and those that have bent."""
    pitch = pitch_columns(tables)
    left = ahead = right = goal_columns(tables)
    bent_left = bent_ahead = bent_right = 0
    for rows in range(1, min(RANGE, tables.height - 2) + 1):
        bent_left = (bent_left | ahead) >> 1
        bent_ahead = bent_ahead | left | right
        bent_right = (bent_right | ahead) << 1
        left, right = left >> 1, right << 1
        shooters = pitch & ~geometry.goal_areas[rows]
        maps.straight[team, rows] = (left | ahead | right) & shooters
        maps.bent[team, rows] = (left | ahead | right | bent_left | bent_ahead | bent_right) & shooters
        free = pitch & ~view.taken[rows_from_target(tables, team, rows) & ROW_MASK]
        left, ahead, right = left & free, ahead & free, right & free
        bent_left, bent_ahead, bent_right = bent_left & free, bent_ahead & free, bent_right & free


@compiled
def shot_from(tables: Tables, maps: ShotMaps, team: int, x: int, y: int) -> float:
    """About the chance that the team would score from a square of the view."""
    rows = min(OUT_OF_RANGE, rows_from_target(tables, team, y)) & 15
    return 0.5 * two_dice(rows) * (((maps.straight[team, rows] >> x) & 1) + ((maps.bent[team, rows] >> x) & 1))


@compiled
def add_map(tables: Tables, view: View, maps: ShotMaps, team: int, features: Features) -> None:
    """How open the goal is: from anywhere, from near the ball, and from the best square that a carry could reach."""
    ball_rows = rows_from_target(tables, team, view.ball_y)
    near = columns_between(view.ball_x - 3, view.ball_x + 3)
    straight = bent = nearby = best_straight = best_bent = 0.0
    for rows in range(1, RANGE + 1):
        y = rows_from_target(tables, team, rows)
        lines = maps.straight[team, rows] & ~view.taken[y & ROW_MASK]
        curves = maps.bent[team, rows] & ~view.taken[y & ROW_MASK]
        chance = two_dice(rows)
        straight += chance * count_bits(lines)
        bent += chance * count_bits(curves)
        away = abs(rows - ball_rows)
        if away < RANGE:
            nearby += chance * two_dice(away) * (count_bits(lines & near) + count_bits(curves & near))
            ways = open_columns(view, y)
            best_straight = max(best_straight, chance * two_dice(max(away, nearest_column(lines & ways, view.ball_x))))
            best_bent = max(best_bent, chance * two_dice(max(away, nearest_column(curves & ways, view.ball_x))))
    here = shot_from(tables, maps, team, view.ball_x, view.ball_y)
    add_facts(MAPS_AT + 6 * team, (straight / 40, bent / 60, nearby / 40, best_straight, best_bent, here), features)


@compiled
def add_shot_maps(tables: Tables, geometry: Geometry, view: View, maps: ShotMaps, features: Features) -> None:
    for team in range(2):
        trace_shots(tables, geometry, view, team, maps)
        add_map(tables, view, maps, team, features)
    lurking = 0.0  # the best shot that a defender would have, if the ball came to him
    for shirt in range(1, tables.players):
        if view.x[DEFENCE, shirt] >= 0:
            lurking = max(lurking, shot_from(tables, maps, DEFENCE, view.x[DEFENCE, shirt], view.y[DEFENCE, shirt]))
    add_facts(MAPS_AT + 12, (lurking,), features)
