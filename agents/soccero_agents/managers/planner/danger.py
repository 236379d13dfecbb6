"""A chart of the defence's end: how dangerous the ball would be on each square, and how dangerous a carry from it.

Its rows are counted from the goal line, and each is one strip about the goal.
"""

from soccero_agents.managers.planner.bag import add_facts
from soccero_agents.managers.planner.layout import ATTACK, COUNTER_AT, DANGER_AT, DEFENCE, RANGE
from soccero_agents.managers.planner.records import CHART_ROWS, MAX_HEIGHT, Desk, Judge
from soccero_agents.managers.planner.shadows import reaches
from soccero_agents.managers.planner.shot_maps import rows_from_target
from soccero_agents.managers.planner.shots import columns_between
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

SHOT_ROWS = 8  # a longer shot is too easily blocked to count
GOAL = 640  # in the chart's units, which are fitted to a trained judge's values like the weights below
ROW_GAIN, UNGUARDED_GAIN = 12, 3  # for each row nearer the goal, and each step that a tackler would need
RUN_UP, UNBLOCKABLE = 3, 20  # in steps: added to each block, and for a square of the goal area
LINES_WEIGHT, ROUTES_WEIGHT, FORK_WEIGHT, FORK_GUARDED = 14, 19, 25, 3


@compiled
def first_column(tables: Tables) -> int:
    return (tables.width - 1 - STRIP) // 2


@compiled
def strip_of(tables: Tables, columns: int) -> Strip:
    return from_bits(columns << STRIP >> (first_column(tables) + STRIP))


@compiled
def free_columns(tables: Tables, desk: Desk, y: int) -> int:
    return columns_between(1, tables.width - 2) & ~desk.taken[y & (MAX_HEIGHT - 1)] if 0 < y < tables.height - 1 else 0


@compiled
def defenders_steps(tables: Tables, desk: Desk, team: int, y: int) -> tuple[Strip, Strip]:
    """To each square of the row: for the nearest field player, and for the nearest tackler, up to 7."""
    columns = count_from(first_column(tables))
    nearest = columns * 0 + UNBLOCKABLE
    tackler = least(nearest, 7)
    for shirt in range(tables.players):
        dx, dy = magnitude(columns - desk.x[team, shirt]), abs(desk.y[team, shirt] - y)
        if dy <= RANGE - RUN_UP:
            steps, out_of_line = most(dx, dy), least(least(dx, dy), magnitude(dx - dy))
            nearest, tackler = (
                least(nearest, steps + (0 if shirt else UNBLOCKABLE)),
                least(tackler, steps + out_of_line * 8),
            )
    return nearest, tackler


@compiled
def shot_danger(rows: int, left: Strip, ahead: Strip, right: Strip, routes: Strip, tackler: Strip) -> Strip:
    """From the steps that would close each straight shot, and all shots. The keeper is taken to close one."""
    lines = left + ahead + right
    fork = least(lines - most(most(left, ahead), right), RANGE) * ((tackler - 7) * FORK_GUARDED + FORK_WEIGHT)
    shots = least(lines, RANGE) * LINES_WEIGHT + least(routes, RANGE) * ROUTES_WEIGHT + fork
    return (shots * round(36 * reaches(rows)) >> 6) + tackler * UNGUARDED_GAIN


@compiled
def chart_danger(tables: Tables, judge: Judge, desk: Desk, team: int) -> None:
    """Traces the routes outwards from the goal, keeping the steps that the defence needs to close them."""
    left = ahead = right = strip_of(tables, columns_between(tables.goal_left, tables.goal_right)) * UNBLOCKABLE
    bent_left = bent_ahead = bent_right = ahead
    for rows in range(1, CHART_ROWS + 1):
        y = rows_from_target(tables, team, rows)
        free, area = free_columns(tables, desk, y), judge.goal_areas[y & (MAX_HEIGHT - 1)]
        room = strip_of(tables, free & ~area)
        danger = room * 4 * UNGUARDED_GAIN
        if rows <= SHOT_ROWS:
            left, right, bent_left, bent_right = (
                from_left(left),
                from_right(right),
                from_left(bent_left),
                from_right(bent_right),
            )
            nearest, tackler = defenders_steps(tables, desk, 1 - team, y)
            danger = shot_danger(rows, left, ahead, right, bent_left + bent_ahead + bent_right, tackler)
            steps = (most(nearest, strip_of(tables, area) * UNBLOCKABLE) + RUN_UP) * strip_of(tables, free)
            bent_left, bent_right = least(steps, bent_left + ahead), least(steps, bent_right + ahead)
            bent_ahead = least(steps, bent_ahead + left + right)
            left, ahead, right = least(steps, left), least(steps, ahead), least(steps, right)
        store(desk.room, rows, room)
        store(desk.danger, rows, (danger + ROW_GAIN * (CHART_ROWS - rows)) * room)


@compiled
def widened(strip: Strip) -> Strip:
    return most(most(from_left(strip), from_right(strip)), strip)


@compiled
def read_chart(tables: Tables, chart: Array, x: int, y: int, scale: int) -> int:
    """A square beyond the chart counts as the nearest on it, less its further rows."""
    rows, column = tables.height - 1 - y, min(STRIP - 1, max(0, x - first_column(tables)))
    return max(0, chart[max(1, min(rows, CHART_ROWS)), column] - scale * ROW_GAIN * max(0, rows - CHART_ROWS))


@compiled
def chart_carries(tables: Tables, desk: Desk, ball_y: int) -> None:
    """Spreads the danger a step at a time, around the players, and adds up the best that each roll would reach."""
    for rows in range(1, CHART_ROWS + 1):
        store(desk.within_reach, rows, load(desk.danger, rows))
        store(desk.threat, rows, count_from(0) * 0)
    for points in range(1, RANGE + 1):
        here = nearer = widened(load(desk.within_reach, 1))
        for rows in range(1, CHART_ROWS + 1):
            further = widened(load(desk.within_reach, rows + 1))
            best, nearer, here = most(most(nearer, here), further), here, further
            store(desk.within_reach, rows, best * load(desk.room, rows))
            store(desk.threat, rows, load(desk.threat, rows) + best * (6 - abs(points - 7)))
        desk.carries[0, points] = read_chart(tables, desk.within_reach, desk.ball_x, ball_y, 1)


@compiled
def danger_at(tables: Tables, desk: Desk, x: int, y: int) -> float:
    """In goals."""
    return read_chart(tables, desk.danger, x, y, 1) * (1 / GOAL)


@compiled
def threat_at(tables: Tables, desk: Desk, x: int, y: int) -> float:
    """The danger that a carry from the square reaches, on average over two dice."""
    return read_chart(tables, desk.threat, x, y, 36) * (1 / 36 / GOAL)


@compiled
def add_counter(tables: Tables, judge: Judge, desk: Desk, risk: float) -> None:
    """What the defence could do with the ball, which it may win with that risk. The attack's chart must follow."""
    y = tables.height - 1 - desk.ball_y
    if risk > 0 and desk.ball_y <= CHART_ROWS:
        chart_danger(tables, judge, desk, DEFENCE)
        chart_carries(tables, desk, y)
        danger, threat = danger_at(tables, desk, desk.ball_x, y), threat_at(tables, desk, desk.ball_x, y)
        add_facts(desk, COUNTER_AT, (4 * risk * danger, 4 * risk * threat, 3 * risk * desk.carries[0, RANGE] / GOAL))


@compiled
def add_danger(tables: Tables, judge: Judge, desk: Desk) -> None:
    chart_danger(tables, judge, desk, ATTACK)
    chart_carries(tables, desk, desk.ball_y)
    x, y, best, scale = desk.ball_x, desk.ball_y, desk.carries[0], 3 / GOAL
    ball = 3 * danger_at(tables, desk, x, y), 4 * threat_at(tables, desk, x, y)
    rolls = scale * best[3], scale * best[5], scale * best[7], scale * best[9], scale * best[RANGE]
    near, far = add_up(load(desk.threat, 6) >> 4), add_up(load(desk.threat, 11) >> 4)
    add_facts(desk, DANGER_AT, (*ball, *rolls, scale * near / 36 - 2, scale * far / 36 - 1))
