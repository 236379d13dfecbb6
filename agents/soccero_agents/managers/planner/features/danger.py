"""A chart of one end of the pitch: how dangerous the ball would be on each square, and how dangerous a carry from it.

Its rows are counted from the goal line, and each is one strip about the goal. Danger is what the ball is worth on a
square. Threat is the greatest danger that a carry from there reaches, on average over two dice.
"""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.perspective import (
    ATTACK,
    COUNTER_AT,
    DANGER_AT,
    DEFENCE,
    RANGE,
    ROW_MASK,
    Features,
    Geometry,
    View,
    add_facts,
    goal_columns,
    pitch_columns,
    rows_from_target,
)
from soccero_agents.managers.shared import TWO_DICE_CASES, padded_dtype, two_dice
from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.strips import (
    STRIP,
    Strip,
    add_up,
    count_from,
    from_bits,
    from_left,
    from_right,
    least,
    load,
    magnitude,
    most,
    store,
)
from soccero_gym.toolkit import Tables

CHART_ROWS = 16
SHOT_ROWS = 8  # a longer shot is too easily blocked to count
RUN_UP = 3  # steps added to each block
UNBLOCKABLE = 20  # the steps to a square of the goal area

# In the chart's units. These were fitted to a trained network's values, and are now a part of the features.
GOAL = 640
ROW_GAIN = 12  # for each row nearer the goal
UNGUARDED_GAIN = 3  # for each step that a tackler would need
LINES_WEIGHT = 14  # for each step that closing the straight shots would need
ROUTES_WEIGHT = 19  # the same for the bent ones
FORK_WEIGHT = 25  # the same for the straight shots that the keeper does not close
FORK_GUARDED = 3  # taken from that for each step that a tackler is nearer


class Chart:
    """By rows from the goal line. The first and the last row stay zero."""

    room: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]  # 1 where the ball may be carried
    danger: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]
    within_reach: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]  # the greatest danger within the steps so far
    threat: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]  # summed over the 36 rolls
    carries: Annotated[Array, np.int16, 1, STRIP]  # by points: the greatest danger within the ball's reach


CHART = padded_dtype(Chart)


@compiled
def first_column(tables: Tables) -> int:
    return (tables.width - 1 - STRIP) // 2


@compiled
def strip_of(tables: Tables, columns: int) -> Strip:
    return from_bits(columns << STRIP >> (first_column(tables) + STRIP))


@compiled
def free_columns(tables: Tables, view: View, y: int) -> int:
    return pitch_columns(tables) & ~view.taken[y & ROW_MASK] if 0 < y < tables.height - 1 else 0


@compiled
def defenders_steps(tables: Tables, view: View, team: int, y: int) -> tuple[Strip, Strip]:
    """To each square of the row: for the nearest field player, and for the nearest tackler, up to 7."""
    columns = count_from(first_column(tables))
    nearest = from_bits(0) + UNBLOCKABLE
    tackler = least(nearest, 7)
    for shirt in range(tables.players):
        dx, dy = magnitude(columns - view.x[team, shirt]), abs(view.y[team, shirt] - y)
        if dy <= RANGE - RUN_UP:
            steps = most(dx, dy)
            out_of_line = least(least(dx, dy), magnitude(dx - dy))
            nearest = least(nearest, steps + (0 if shirt else UNBLOCKABLE))
            tackler = least(tackler, steps + out_of_line * 8)
    return nearest, tackler


@compiled
def shot_danger(rows: int, left: Strip, ahead: Strip, right: Strip, routes: Strip, tackler: Strip) -> Strip:
    """From the steps that would close each straight shot, and all shots. The keeper is taken to close one."""
    lines = left + ahead + right
    fork = least(lines - most(most(left, ahead), right), RANGE) * ((tackler - 7) * FORK_GUARDED + FORK_WEIGHT)
    shots = least(lines, RANGE) * LINES_WEIGHT + least(routes, RANGE) * ROUTES_WEIGHT + fork
    return (shots * round(36 * two_dice(rows)) >> 6) + tackler * UNGUARDED_GAIN


@compiled
def chart_danger(tables: Tables, geometry: Geometry, view: View, team: int, chart: Chart) -> None:
    """Traces the routes outwards from the goal, keeping the steps that the other team needs to close them."""
    left = ahead = right = strip_of(tables, goal_columns(tables)) * UNBLOCKABLE
    bent_left = bent_ahead = bent_right = ahead
    for rows in range(1, CHART_ROWS + 1):
        y = rows_from_target(tables, team, rows)
        free = free_columns(tables, view, y)
        area = geometry.goal_areas[y & ROW_MASK]
        room = strip_of(tables, free & ~area)
        danger = room * 4 * UNGUARDED_GAIN
        if rows <= SHOT_ROWS:
            left, right = from_left(left), from_right(right)
            bent_left, bent_right = from_left(bent_left), from_right(bent_right)
            nearest, tackler = defenders_steps(tables, view, 1 - team, y)
            danger = shot_danger(rows, left, ahead, right, bent_left + bent_ahead + bent_right, tackler)
            steps = (most(nearest, strip_of(tables, area) * UNBLOCKABLE) + RUN_UP) * strip_of(tables, free)
            bent_left = least(steps, bent_left + ahead)
            bent_ahead = least(steps, bent_ahead + left + right)
            bent_right = least(steps, bent_right + ahead)
            left, ahead, right = least(steps, left), least(steps, ahead), least(steps, right)
        store(chart.room, rows, room)
        store(chart.danger, rows, (danger + ROW_GAIN * (CHART_ROWS - rows)) * room)


@compiled
def widened(strip: Strip) -> Strip:
    return most(most(from_left(strip), from_right(strip)), strip)


@compiled
def read_chart(tables: Tables, strips: Array, x: int, y: int, scale: int) -> int:
    """A square beyond the chart counts as the nearest on it, less its further rows."""
    rows = tables.height - 1 - y
    column = min(STRIP - 1, max(0, x - first_column(tables)))
    return max(0, strips[max(1, min(rows, CHART_ROWS)), column] - scale * ROW_GAIN * max(0, rows - CHART_ROWS))


@compiled
def chart_carries(tables: Tables, ball_x: int, ball_y: int, chart: Chart) -> None:
    """Spreads the danger a step at a time, around the players, and adds up the best that each roll would reach."""
    for rows in range(1, CHART_ROWS + 1):
        store(chart.within_reach, rows, load(chart.danger, rows))
        store(chart.threat, rows, from_bits(0))
    for points in range(1, RANGE + 1):
        here = nearer = widened(load(chart.within_reach, 1))
        for rows in range(1, CHART_ROWS + 1):
            further = widened(load(chart.within_reach, rows + 1))
            best = most(most(nearer, here), further)
            store(chart.within_reach, rows, best * load(chart.room, rows))
            store(chart.threat, rows, load(chart.threat, rows) + best * TWO_DICE_CASES[points])
            nearer, here = here, further
        chart.carries[0, points] = read_chart(tables, chart.within_reach, ball_x, ball_y, 1)


@compiled
def danger_at(tables: Tables, chart: Chart, x: int, y: int) -> float:
    """In goals."""
    return read_chart(tables, chart.danger, x, y, 1) * (1 / GOAL)


@compiled
def threat_at(tables: Tables, chart: Chart, x: int, y: int) -> float:
    """In goals."""
    return read_chart(tables, chart.threat, x, y, 36) * (1 / 36 / GOAL)


@compiled
def add_counter(tables: Tables, geometry: Geometry, view: View, risk: float, chart: Chart, features: Features) -> None:
    """What the defence could do with the ball, which it may win with that risk."""
    if risk > 0 and view.ball_y <= CHART_ROWS:
        x, y = view.ball_x, tables.height - 1 - view.ball_y
        chart_danger(tables, geometry, view, DEFENCE, chart)
        chart_carries(tables, x, y, chart)
        danger = 4 * risk * danger_at(tables, chart, x, y)
        threat = 4 * risk * threat_at(tables, chart, x, y)
        add_facts(COUNTER_AT, (danger, threat, 3 * risk * chart.carries[0, RANGE] / GOAL), features)


@compiled
def add_danger(tables: Tables, geometry: Geometry, view: View, chart: Chart, features: Features) -> None:
    """At the ball, within reach of five rolls, and along a near and a far row."""
    x, y = view.ball_x, view.ball_y
    chart_danger(tables, geometry, view, ATTACK, chart)
    chart_carries(tables, x, y, chart)
    best = chart.carries[0]
    scale = 3 / GOAL
    ball = 3 * danger_at(tables, chart, x, y), 4 * threat_at(tables, chart, x, y)
    rolls = scale * best[3], scale * best[5], scale * best[7], scale * best[9], scale * best[RANGE]
    near = add_up(load(chart.threat, 6) >> 4)
    far = add_up(load(chart.threat, 11) >> 4)
    add_facts(DANGER_AT, (*ball, *rolls, scale * near / 36 - 2, scale * far / 36 - 1), features)
