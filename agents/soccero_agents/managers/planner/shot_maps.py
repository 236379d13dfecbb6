"""For both goals, the squares from which a shot along the ground is open, traced outwards from the goal."""

from soccero_agents.managers.planner.bag import add_facts
from soccero_agents.managers.planner.layout import ATTACK, DEFENCE, MAPS_AT, RANGE
from soccero_agents.managers.planner.records import MAX_HEIGHT, Desk, Judge
from soccero_agents.managers.planner.shadows import OUT_OF_RANGE, open_columns, reaches
from soccero_agents.managers.planner.shots import columns_between, nearest_column
from soccero_gym.compiling import compiled
from soccero_gym.compiling.bits import count_bits
from soccero_gym.toolkit import Tables


@compiled
def rows_from_target(tables: Tables, team: int, y: int) -> int:
    """From a row of the view to the goal that the team attacks, or the reverse."""
    return tables.height - 1 - y if team == ATTACK else y


@compiled
def mark_taken(tables: Tables, desk: Desk) -> None:
    """All players but the holder, who will have moved or passed."""
    for y in range(tables.height):
        desk.taken[y] = 0
    for team in range(2):
        for shirt in range(tables.players):
            if desk.x[team, shirt] >= 0:
                desk.taken[desk.y[team, shirt] & (MAX_HEIGHT - 1)] |= 1 << int(desk.x[team, shirt])
    desk.taken[desk.ball_y] &= ~(1 << desk.ball_x)


@compiled
def trace_shots(tables: Tables, judge: Judge, desk: Desk, team: int) -> None:
    pitch = columns_between(1, tables.width - 2)
    left = ahead = right = columns_between(tables.goal_left, tables.goal_right)
    bent_left = bent_ahead = bent_right = 0
    for rows in range(1, min(RANGE, tables.height - 2) + 1):
        bent_left, bent_ahead, bent_right = (
            (bent_left | ahead) >> 1,
            bent_ahead | left | right,
            (bent_right | ahead) << 1,
        )
        left, right = left >> 1, right << 1
        shooters = pitch & ~judge.goal_areas[rows]
        desk.straight[team, rows] = (left | ahead | right) & shooters
        desk.bent[team, rows] = (left | ahead | right | bent_left | bent_ahead | bent_right) & shooters
        free = pitch & ~desk.taken[rows_from_target(tables, team, rows) & (MAX_HEIGHT - 1)]
        left, ahead, right = left & free, ahead & free, right & free
        bent_left, bent_ahead, bent_right = bent_left & free, bent_ahead & free, bent_right & free


@compiled
def shot_from(tables: Tables, desk: Desk, team: int, x: int, y: int) -> float:
    """About the chance that the team would score from a square of the board."""
    rows = min(OUT_OF_RANGE, rows_from_target(tables, team, y)) & 15
    return 0.5 * reaches(rows) * (((desk.straight[team, rows] >> x) & 1) + ((desk.bent[team, rows] >> x) & 1))


@compiled
def add_map(tables: Tables, desk: Desk, team: int) -> None:
    """How open the goal is: from anywhere, from near the ball, and from the best square that a carry could reach."""
    ball, near = rows_from_target(tables, team, desk.ball_y), columns_between(desk.ball_x - 3, desk.ball_x + 3)
    straight, bent, nearby, best_straight, best_bent = 0.0, 0.0, 0.0, 0.0, 0.0
    for rows in range(1, RANGE + 1):
        free = ~desk.taken[rows_from_target(tables, team, rows) & (MAX_HEIGHT - 1)]
        lines, curves = desk.straight[team, rows] & free, desk.bent[team, rows] & free
        chance, away = reaches(rows), abs(rows - ball)
        straight += chance * count_bits(lines)
        bent += chance * count_bits(curves)
        if away < RANGE:
            nearby += chance * reaches(away) * (count_bits(lines & near) + count_bits(curves & near))
            ways = open_columns(desk, rows_from_target(tables, team, rows))
            lines, curves = lines & ways, curves & ways
            best_straight = max(best_straight, chance * reaches(max(away, nearest_column(lines, desk.ball_x))))
            best_bent = max(best_bent, chance * reaches(max(away, nearest_column(curves, desk.ball_x))))
    here = shot_from(tables, desk, team, desk.ball_x, desk.ball_y)
    add_facts(desk, MAPS_AT + 6 * team, (straight / 40, bent / 60, nearby / 40, best_straight, best_bent, here))


@compiled
def add_shot_maps(tables: Tables, judge: Judge, desk: Desk) -> None:
    mark_taken(tables, desk)
    for team in range(2):
        trace_shots(tables, judge, desk, team)
        add_map(tables, desk, team)
    lurking = 0.0
    for shirt in range(1, tables.players):
        if desk.x[DEFENCE, shirt] >= 0:
            lurking = max(lurking, shot_from(tables, desk, DEFENCE, desk.x[DEFENCE, shirt], desk.y[DEFENCE, shirt]))
    add_facts(desk, MAPS_AT + 12, (lurking,))
