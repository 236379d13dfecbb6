import numpy as np
import pytest

from soccero_agents.managers.planner.danger import GOAL, danger_at, threat_at
from soccero_gym.compiling import kernel
from soccero_gym.compiling.strips import (
    STRIP,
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
from tests.agents.managers.planner.conftest import described
from tests.pitch import BASIC, setup


def calculate(strips, word):
    first, second = load(strips, 0), load(strips, 1)
    store(strips, 2, least(first, second) * 3 - most(first, -5) + (second >> 2))
    store(strips, 3, magnitude(from_left(first) - from_right(second)) * from_bits(word) + count_from(-3))
    return add_up(least(first, 7) * most(first, second))


def test_compiled_strips_equal_interpreted_ones():
    rng, compiled = np.random.default_rng(0), kernel(calculate)
    for word in (0, -1, 0x5A17, 0x7_8001):
        ours = rng.integers(-40, 40, (4, STRIP)).astype(np.int16)
        plain = ours.copy()
        assert compiled(ours, word) == calculate(plain, word)
        assert ours.tolist() == plain.tolist()


def chart(champion, away, ball=(6, 16)):
    tables, _, desk = described(setup(BASIC, {1: ball}, away, 1), champion)
    return tables, desk


def test_danger_grows_towards_the_goal_and_falls_near_a_defender(champion):
    alone, guarded = chart(champion, {}), chart(champion, {1: (8, 22), 2: (9, 23)})
    by_row = [danger_at(*alone, 8, y) for y in range(8, 23)]
    assert by_row == sorted(by_row)
    assert danger_at(*guarded, 8, 22) == 0 < danger_at(*guarded, 8, 21) < 0.7 * danger_at(*alone, 8, 21)


def test_a_carry_reaches_the_greatest_danger_that_free_steps_lead_to(champion):
    wall = {shirt: (3 + shirt, 18 + shirt % 2) for shirt in range(1, 8)}
    tables, desk = chart(champion, wall)
    reached, best = {(6, 16)}, []
    for _ in range(12):
        near = {(x + dx, y + dy) for x, y in reached for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        reached = {(x, y) for x, y in near if 0 < x < 17 and 10 <= y < 26 and danger_at(tables, desk, x, y) > 0}
        best.append(max(danger_at(tables, desk, *each) for each in reached))
    assert desk.carries[0, 1:13] / GOAL == pytest.approx(best)
    assert threat_at(tables, desk, 6, 16) == pytest.approx(np.average(best, weights=6 - abs(np.arange(-6, 6))))
