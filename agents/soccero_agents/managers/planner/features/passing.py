"""The features of passes: where the ball can go, who can get at it, and what its receiver could do."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.features.danger import GOAL, Chart, threat_at
from soccero_agents.managers.planner.features.perspective import (
    ATTACK,
    CUTS_AT,
    DEFENCE,
    DIAGONAL_FIRST,
    DIAGONAL_LAST,
    MAPS_AT,
    MARKED_PASS,
    MAY_CARRY,
    OUT_OF_RANGE,
    PASS,
    PASSES_AT,
    RANGE,
    RECEIVERS_AT,
    ROW_MASK,
    Features,
    Geometry,
    View,
    add_facts,
    add_row,
    along_route,
    columns_between,
    goal_columns,
    is_straight,
    nearest_column,
    pitch_columns,
    plane_row,
    rows_from_target,
    shadow_word,
    steps_of,
)
from soccero_agents.managers.shared import DOUBLE_CHANCES, TWO_DICE_CASES, TWO_DICE_CHANCES, padded_dtype, two_dice
from soccero_gym.compiling import Array, Float, Int64, compiled, count_bits, record_dtype
from soccero_gym.compiling.strips import Strip, add_up, from_bits, load, most
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import MAX_TEAM, Tables

# Where the ball can go from its square, and who can get at it.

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


# For both goals, the squares from which a shot along the ground is open, traced outwards from the goal.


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


# What the holder's passes offer: their chances, and what each receiver could do next.

MARKED_LOSS = 0.5  # the share of a receiver's threat that a tackler beside him takes away
CASES = TWO_DICE_CASES.astype(np.int16)[None]  # as a strip


class Receiver:
    """An onside teammate whom some roll reaches."""

    dx: Int64  # from the ball
    dy: Int64
    chance: Float  # of the pass
    risk: Float  # of a tackle on him
    shot: Float  # his chance of scoring
    threat: Float


RECEIVER = record_dtype(Receiver)


class Passes:
    receivers: Annotated[Array, RECEIVER, MAX_TEAM]
    count: Int64
    offside: Int64  # teammates
    # Of the onside teammates, within reach or not:
    all_shots: Float
    best_threat: Float
    second_threat: Float


PASSES = padded_dtype(Passes)


@compiled
def best_two(best: float, second: float, new: float) -> tuple[float, float]:
    return max(best, new), max(second, min(best, new))


@compiled
def find_passes(tables: Tables, view: View, maps: ShotMaps, chart: Chart, passes: Passes) -> None:
    count = offside = 0
    all_shots = best = second = 0.0
    for shirt in range(tables.players):
        x, y = view.x[ATTACK, shirt], view.y[ATTACK, shirt]
        dx, dy = x - view.ball_x, y - view.ball_y
        offside += 1 if y > view.onside else 0
        if x < 0 or y > view.onside or dx == dy == 0:
            continue
        receiver = passes.receivers[count & (MAX_TEAM - 1)]
        receiver.chance = pass_chance(tables, view, x, y)
        receiver.shot = shot_from(tables, maps, ATTACK, x, y)
        receiver.threat = threat_at(tables, chart, x, y)
        all_shots += receiver.shot
        best, second = best_two(best, second, receiver.threat)
        if receiver.chance > 0:
            receiver.dx, receiver.dy = dx, dy
            receiver.risk = tackle_risk(view, x, y)
            count += 1
    passes.count = count
    passes.offside = offside
    passes.all_shots = all_shots
    passes.best_threat, passes.second_threat = best, second


@compiled
def add_passes(tables: Tables, view: View, passes: Passes, features: Features) -> None:
    """Where they go, how many there are, and the shots that they set up."""
    total = unmarked = forward = advance = 0.0
    shots = best = second = best_unmarked = 0.0
    for index in range(passes.count):
        receiver = passes.receivers[index]
        chance = receiver.chance
        x, y = view.ball_x + receiver.dx, view.ball_y + receiver.dy
        add_row(plane_row(tables, PASS + view.moving, x, y), chance, features)
        add_row(plane_row(tables, MARKED_PASS, x, y), chance * receiver.risk, features)
        total += chance
        unmarked += chance * (1 - receiver.risk)
        forward += chance if receiver.dy > 0 else 0.0
        advance = max(advance, chance * receiver.dy)
        shots += chance * receiver.shot
        best, second = best_two(best, second, chance * receiver.shot)
        best_unmarked = max(best_unmarked, chance * receiver.shot * (1 - receiver.risk))
    chances = 1 / (1 + 2 * total), 1 / (1 + 2 * unmarked), min(2.0, forward) / 2, advance / 4, passes.offside / 2
    set_up = shots, 2 * best, 2 * second, 2 * best_unmarked, passes.all_shots / 2
    add_facts(PASSES_AT, (*chances, *set_up), features)


@compiled
def steps_to_cut(view: View, dx: int, dy: int) -> int:
    """About how many the defence needs to close the pass's open routes. RANGE if it cannot."""
    total = 0
    for route in range(1 if is_straight(dx, dy) else 2):
        if is_open(view, route, dx, dy):
            nearest = RANGE
            for steps in range(1, steps_of(dx, dy)):
                x, y = along_route(route, dx, dy, steps)
                nearest = min(nearest, least_gap(view.x, view.y, DEFENCE, view.ball_x + x, view.ball_y + y, False))
            total += nearest
    return min(total, RANGE)


@compiled
def add_cuts(view: View, passes: Passes, features: Features) -> None:
    """With the defence to move: how hard the passes along the ground are to cut, and the threats that would remain."""
    all_steps = likely_steps = threats = best = second = 0.0
    all_cut = 1.0
    for index in range(passes.count):
        receiver = passes.receivers[index]
        if rolls_to(view, receiver.dx, receiver.dy):
            steps = steps_to_cut(view, receiver.dx, receiver.dy)
            stays_open = receiver.chance * min(1.0, steps / 8)
            all_steps += receiver.chance * steps
            likely_steps += steps if receiver.chance > 0.4 else 0
            all_cut *= 1 - stays_open
            threats += stays_open * receiver.threat
            best, second = best_two(best, second, stays_open * receiver.threat)
    cuts = two_dice(int(all_steps)), two_dice(int(likely_steps)), all_cut
    add_facts(CUTS_AT, (*cuts, 2 * threats, 4 * best, 6 * second), features)


@compiled
def over_rolls(by_points: Strip) -> float:
    """The average over two dice, in goals."""
    return add_up(by_points * load(CASES, 0)) * (1 / 36 / GOAL)


@compiled
def add_receivers(view: View, chart: Chart, passes: Passes, features: Features) -> float:
    """The threats that a pass or a carry reaches. Returns that of the best pass, on average over the dice."""
    best = second = 0.0
    straight = bent = from_bits(0)  # by the points rolled, the greatest threat that a pass on the ground reaches
    for index in range(passes.count):
        receiver = passes.receivers[index]
        dx, dy = receiver.dx, receiver.dy
        best, second = best_two(best, second, receiver.chance * receiver.threat)
        if rolls_to(view, dx, dy):
            threat = receiver.threat * (1 - MARKED_LOSS * receiver.risk)
            reached = from_bits(-1 << steps_of(dx, dy)) * int(GOAL * threat)
            straight = most(straight, reached * (1 if is_straight(dx, dy) else 0))
            bent = most(bent, reached)
    kicked = (straight + bent) >> 1
    carried = load(chart.carries, 0) * (1 if view.situation == MAY_CARRY else 0)
    by_roll = 4 * over_rolls(kicked), 4 * over_rolls(straight), 4 * over_rolls(most(kicked, carried))
    threats = 3 * best, 3 * second, 3 * passes.best_threat, 3 * passes.second_threat
    add_facts(RECEIVERS_AT, (*by_roll, *threats), features)
    return over_rolls(kicked)
