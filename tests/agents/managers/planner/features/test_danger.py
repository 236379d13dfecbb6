import numpy as np
import pytest

from soccero_agents.managers.planner.features.danger import GOAL, danger_at, threat_at
from tests.agents.managers.planner.described import described
from tests.pitch import BASIC, setup


def charted(away):
    tables, description = described(setup(BASIC, {1: (6, 16)}, away, 1))
    return tables, description.chart


def test_danger_grows_towards_the_goal_and_falls_near_a_defender():
    alone, guarded = charted({}), charted({1: (8, 22), 2: (9, 23)})
    by_row = [danger_at(*alone, 8, y) for y in range(8, 23)]
    assert by_row == sorted(by_row)
    assert danger_at(*guarded, 8, 22) == 0 < danger_at(*guarded, 8, 21) < 0.7 * danger_at(*alone, 8, 21)


def test_a_carry_reaches_the_greatest_danger_that_free_steps_lead_to():
    wall = {shirt: (3 + shirt, 18 + shirt % 2) for shirt in range(1, 8)}
    tables, chart = charted(wall)
    reached, best = {(6, 16)}, []
    for _ in range(12):
        near = {(x + dx, y + dy) for x, y in reached for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        reached = {(x, y) for x, y in near if 0 < x < 17 and 10 <= y < 26 and danger_at(tables, chart, x, y) > 0}
        best.append(max(danger_at(tables, chart, *each) for each in reached))
    assert chart.carries[0, 1:13] / GOAL == pytest.approx(best)
    assert threat_at(tables, chart, 6, 16) == pytest.approx(np.average(best, weights=6 - abs(np.arange(-6, 6))))
