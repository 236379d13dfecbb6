"""Simulations with a known truth. `python -m tests.agents.arena.test_ratings` runs the long ones."""

import itertools

import numpy as np
import pytest

from soccero_agents.arena.ratings import ELO, fit, interval, rate, tells_apart, win_matrix

TRUTH = np.array([1000, 880, 1060, 1300])


def simulate(rng, ratings, seeds, luck=0.5):
    """Draws, a home advantage, and dice that favour one side of a seed in every pairing, with that chance."""
    common, points = rng.random(seeds), {}
    for a, b in itertools.combinations(range(len(ratings)), 2):
        share = 1 / (1 + np.exp((ratings[b] - ratings[a]) / ELO))
        room, points[a, b] = min(share, 1 - share), np.zeros(seeds)
        for home in (1, -1):
            draw = np.where(rng.random(seeds) < luck, common if home > 0 else 1 - common, rng.random(seeds))
            edge = share + 0.2 * home * room
            points[a, b] += (draw < edge - 0.3 * room) / 2 + (draw < edge + 0.3 * room) / 2
    return points


def coverage(trials, ratings, seeds, resamples):
    rng, covered = np.random.default_rng(0), []
    for _ in range(trials):
        estimates, samples, _ = rate(simulate(rng, ratings, seeds), len(ratings), 0, resamples)
        found = [interval(estimates[index], samples[:, index]) for index in range(1, len(ratings))]
        covered += [each["low"] <= truth <= each["high"] for each, truth in zip(found, ratings[1:], strict=True)]
    return np.mean(covered)


def false_alarms(trials, looks):
    rng = np.random.default_rng(0)
    runs = (simulate(rng, [1000, 1000], 50 * looks)[0, 1] for _ in range(trials))
    return np.mean([any(tells_apart(points[: 50 * look]) for look in range(1, looks + 1)) for points in runs])


def test_the_intervals_cover_the_truth_about_95_times_in_100():
    assert 0.92 <= coverage(300, TRUTH[:2], 100, 300) <= 0.98
    assert 0.89 <= coverage(50, TRUTH, 50, 100) <= 0.99


def test_the_intervals_respect_the_pairing():
    split, lopsided = np.ones(100), np.tile([0.0, 2.0], 50)  # the same wins and losses
    widths = [
        np.ptp(np.quantile(rate({(0, 1): points}, 2, 0)[1][:, 1], [0.025, 0.975])) for points in (split, lopsided)
    ]
    assert widths[1] > 5 * widths[0]


def test_the_scale_is_elo_s():
    points = {(0, 1): np.full(50_000, 1.5), (1, 2): np.full(50_000, 1.5), (0, 2): np.full(50_000, 1.8)}
    assert -np.diff(fit(win_matrix(points, 3))) == pytest.approx([190.85, 190.85], abs=0.1)


def test_winning_every_game_is_finite_and_still_uncertain():
    estimates, samples, _ = rate(dict.fromkeys(itertools.combinations(range(4), 2), np.full(500, 2.0)), 4, None, 100)
    assert np.isfinite(samples).all()
    assert (np.diff(estimates) < 0).all()
    assert samples.std(axis=0).min() > 50


def test_the_sequential_test_keeps_its_error_rate_and_finds_a_difference():
    assert false_alarms(200, 20) <= 0.05
    assert tells_apart(simulate(np.random.default_rng(0), [1000, 1050], 500)[0, 1])


if __name__ == "__main__":
    print(f"two managers, 200 games: {coverage(2000, TRUTH[:2], 100, 1000):.1%}")
    print(f"four managers, 100 games a pair: {coverage(300, TRUTH, 50, 400):.1%}")
    print(f"equals told apart within 10,000 games: {false_alarms(1000, 100):.1%}")
