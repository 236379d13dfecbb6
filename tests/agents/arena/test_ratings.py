"""Intervals, ratings and the sequential test, on games whose truth is known."""

import itertools
import math

import numpy as np
import pytest

from scripts import measure_coverage as simulated
from soccero_agents.arena.ratings import (
    elo_difference,
    fit,
    goals_interval,
    rate,
    share_interval,
    share_of,
    tells_apart,
    win_matrix,
)
from soccero_agents.arena.records import NO_LIMIT


@pytest.mark.parametrize(
    ("trial", "arguments", "trials"),
    [
        (simulated.pairing, (10, 0.5, 0.7), 200),
        (simulated.pairing, (20, 0.7, 0.99), 200),
        (simulated.all_opponents, (10,), 100),
        (simulated.luckless, (20, "novice-v0", "points", 100), 200),
        (simulated.goals, (10, 0.2), 400),
        (simulated.stopped, (), 100),
        (simulated.round_robin, (10, 400), 21),
        (simulated.score, (10,), 40),
        (simulated.budget, (30,), 100),
        (simulated.seeds, (3, 60, 100), 100),
        (simulated.two_methods, ((3, 3), (60, 60)), 60),
        (simulated.run_ahead, (3, 1), 400),
        (simulated.held_out, (3, 4), 100),
        (simulated.chain, (100,), 60),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_each_kind_of_interval_holds_the_truth(trial, arguments, trials):
    """Short of 95% by at most two standard errors of so few trials."""
    assert simulated.coverage(lambda rng: trial(rng, *arguments), trials) >= 0.95 - 2 * math.sqrt(0.95 * 0.05 / trials)


def test_many_games_give_the_usual_interval():
    found = share_interval(np.arange(2000) % 4 == 0)
    assert (found.low, found.high) == pytest.approx((0.25 - 0.019, 0.25 + 0.019), abs=0.002)


def test_the_intervals_respect_the_pairing():
    split, lopsided = np.ones(100), np.tile([0.0, 2.0], 50)  # the same wins and losses
    assert share_of([lopsided]).margin > 5 * share_of([split]).margin > 0


def test_a_few_equal_values_are_not_certainty():
    assert goals_interval(np.zeros(5)).margin > 0.5
    assert share_interval(np.ones(10)).low == pytest.approx(0.05**0.1, abs=0.02)


def test_one_seed_sets_no_limits():
    assert f"{elo_difference(share_of([np.ones(1)]), 2):+.0f}" == "+0 (no limits)"


def test_the_scale_is_elo_s():
    points = {(0, 1): np.full(50_000, 1.5), (1, 2): np.full(50_000, 1.5), (0, 2): np.full(50_000, 1.8)}
    assert -np.diff(fit(win_matrix(points, 3))) == pytest.approx([190.85, 190.85], abs=0.1)
    assert elo_difference(share_of([np.full(4, 1.5)]), 8).estimate == pytest.approx(190.85, abs=0.01)


def test_winning_every_game_sets_no_upper_limit():
    lead = elo_difference(share_of([np.full(10, 2.0)]), 20)
    assert f"{lead:+.0f}" == f"+645 ({lead.low:+.0f} or more)"
    perfect = dict.fromkeys(itertools.combinations(range(3), 2), np.full(50, 2.0))
    best, anchor, worst = rate(perfect, 3, 1, resamples=100)
    assert (best.high, anchor.margin, worst.low) == (NO_LIMIT, 0, -NO_LIMIT)
    assert best.low > 1200 > 800 > worst.high
    assert [f"{each:.0f}"[-5:] for each in rate({(0, 1): np.full(5, 2.0)}, 2, None)] == ["more)", "less)"]


def test_the_sequential_test_keeps_its_error_rate_and_finds_a_difference():
    rng = np.random.default_rng(0)
    runs = (simulated.points_at(rng, 0.5, rng.normal(size=2000)) for _ in range(200))
    assert np.mean([any(tells_apart(points[:seeds]) for seeds in range(50, 1001, 50)) for points in runs]) <= 0.05
    assert tells_apart(simulated.points_at(rng, 0.57, rng.normal(size=1000)))
