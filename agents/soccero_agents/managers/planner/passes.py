"""What the holder's passes offer: their chances, and what each receiver could do next."""

import numpy as np

from soccero_agents.managers.planner.bag import add_facts, add_row
from soccero_agents.managers.planner.danger import GOAL, threat_at
from soccero_agents.managers.planner.layout import (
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
from soccero_agents.managers.planner.records import Desk, Judge
from soccero_agents.managers.planner.shadows import along_route, is_open, is_straight, pass_chance, reaches, rolls_to
from soccero_agents.managers.planner.shot_maps import shot_from
from soccero_agents.managers.planner.view import plane_row, tackle_risk
from soccero_gym.compiling import compiled
from soccero_gym.compiling.strips import STRIP, Strip, add_up, count_from, from_bits, load, most
from soccero_gym.compiling.vectors import least_gap
from soccero_gym.toolkit import Tables

MARKED_LOSS = 0.5  # the share of a receiver's threat that a tackler beside him takes away
CASES = np.maximum(0, 6 - abs(np.arange(STRIP, dtype=np.int16) - 7))[None]  # of 36, by the points of two dice


@compiled
def best_two(best: float, second: float, new: float) -> tuple[float, float]:
    return max(best, new), max(second, min(best, new))


@compiled
def receivers_threat(tables: Tables, desk: Desk, x: int, y: int, risk: float) -> float:
    return threat_at(tables, desk, x, y) * (1 - MARKED_LOSS * risk)


@compiled
def over_rolls(by_points: Strip) -> float:
    return add_up(by_points * load(CASES, 0)) * (1 / 36 / GOAL)


@compiled
def steps_to_cut(desk: Desk, dx: int, dy: int) -> int:
    """About how many the defence needs to close the pass's open routes. RANGE if it cannot."""
    total = 0
    for route in range(1 if is_straight(dx, dy) else 2):
        if is_open(desk, route, dx, dy):
            nearest = RANGE
            for steps in range(1, max(abs(dx), abs(dy))):
                x, y = along_route(route, dx, dy, steps)
                nearest = min(nearest, least_gap(desk.x, desk.y, DEFENCE, desk.ball_x + x, desk.ball_y + y, False))
            total += nearest
    return min(total, RANGE)


@compiled
def add_passes(tables: Tables, judge: Judge, desk: Desk) -> None:
    total, unmarked, forward, advance, offside = 0.0, 0.0, 0.0, 0.0, 0
    shots, best, second, best_unmarked, waiting = 0.0, 0.0, 0.0, 0.0, 0.0
    best_carry, second_carry, foremost, second_foremost = 0.0, 0.0, 0.0, 0.0
    cuts, cut_threats, safe, safest, second_safest, kept = 0.0, 0.0, 0.0, 0.0, 0.0, 1.0
    straight = bent = count_from(0) * 0  # by the points rolled, the greatest threat that a pass on the ground reaches
    for shirt in range(tables.players):
        x, y = desk.x[ATTACK, shirt], desk.y[ATTACK, shirt]
        offside += 1 if y > desk.onside else 0
        dx, dy = x - desk.ball_x, y - desk.ball_y
        if x < 0 or y > desk.onside or dx == dy == 0:
            continue
        chance, shot = pass_chance(tables, desk, x, y), shot_from(tables, desk, ATTACK, x, y)
        threat = threat_at(tables, desk, x, y)
        waiting += shot
        foremost, second_foremost = best_two(foremost, second_foremost, threat)
        if chance > 0:
            risk = tackle_risk(desk, x, y)
            add_row(desk, plane_row(tables, PASS + desk.moving, x, y), chance)
            add_row(desk, plane_row(tables, MARKED_PASS, x, y), chance * risk)
            total, unmarked, shots = total + chance, unmarked + chance * (1 - risk), shots + chance * shot
            forward += chance if dy > 0 else 0.0
            advance = max(advance, chance * dy)
            best, second = best_two(best, second, chance * shot)
            best_unmarked = max(best_unmarked, chance * shot * (1 - risk))
            best_carry, second_carry = best_two(best_carry, second_carry, chance * threat)
            if rolls_to(desk, dx, dy):
                if not desk.moving:
                    steps = steps_to_cut(desk, dx, dy)
                    stays = chance * min(1.0, steps / 8)
                    cuts, cut_threats, kept = cuts + chance * steps, cut_threats + stays * threat, kept * (1 - stays)
                    safe += steps if chance > 0.4 else 0
                    safest, second_safest = best_two(safest, second_safest, stays * threat)
                reached = from_bits(-1 << max(abs(dx), abs(dy))) * int(
                    GOAL * receivers_threat(tables, desk, x, y, risk)
                )
                straight, bent = most(straight, reached * (1 if is_straight(dx, dy) else 0)), most(bent, reached)
    chances = 1 / (1 + 2 * total), 1 / (1 + 2 * unmarked), min(2.0, forward) / 2, advance / 4, offside / 2
    add_facts(desk, PASSES_AT, (*chances, shots, 2 * best, 2 * second, 2 * best_unmarked, waiting / 2))
    if not desk.moving:
        left_open = reaches(int(cuts)), reaches(int(safe)), kept
        add_facts(desk, CUTS_AT, (*left_open, 2 * cut_threats, 4 * safest, 6 * second_safest))
    kicked, carried = (straight + bent) >> 1, load(desk.carries, 0) * (1 if desk.situation == MAY_CARRY else 0)
    desk.passing = over_rolls(kicked)
    by_roll = 4 * desk.passing, 4 * over_rolls(straight), 4 * over_rolls(most(kicked, carried))
    add_facts(desk, RECEIVERS_AT, (*by_roll, 3 * best_carry, 3 * second_carry, 3 * foremost, 3 * second_foremost))
