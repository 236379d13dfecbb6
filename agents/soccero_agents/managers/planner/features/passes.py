"""What the holder's passes offer: their chances, and what each receiver could do next."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.common.odds import TWO_DICE_CASES, two_dice
from soccero_agents.managers.common.records import padded_dtype
from soccero_agents.managers.planner.features.danger import GOAL, Chart, threat_at
from soccero_agents.managers.planner.features.geometry import along_route, is_straight, steps_of
from soccero_agents.managers.planner.features.layout import (
    ATTACK,
    CUTS_AT,
    DEFENCE,
    MARKED_PASS,
    MAY_CARRY,
    PASS,
    PASSES_AT,
    RANGE,
    RECEIVERS_AT,
)
from soccero_agents.managers.planner.features.routes import is_open, pass_chance, rolls_to, tackle_risk
from soccero_agents.managers.planner.features.shot_maps import ShotMaps, shot_from
from soccero_agents.managers.planner.features.sparse import Features, add_facts, add_row, plane_row
from soccero_agents.managers.planner.features.view import View
from soccero_gym.compiling import Array, Float, Int64, compiled, record_dtype
from soccero_gym.compiling.strips import Strip, add_up, from_bits, load, most
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import MAX_TEAM, Tables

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
