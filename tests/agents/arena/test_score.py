"""The score of simulated agents whose ratings are known. test_ratings.py tries how often its intervals hold them."""

import numpy as np
import pytest

from scripts.measure_coverage import SCALE, Agents
from soccero_agents.arena.evaluation import LADDER, spend
from soccero_agents.arena.records import NO_LIMIT
from soccero_agents.arena.scale import few_scores_of, misfits, performance, place, scores_of

RATINGS = np.array(list(SCALE.ratings.values()))


def climbed(truths, games=400):
    return Agents(np.random.default_rng(0), truths, 4 * games).climbed(games)


def test_an_agent_that_follows_elos_curve_is_placed_exactly():
    truths = np.array([RATINGS[0] - 150, *RATINGS, 777, RATINGS[-1] + 80])
    assert place(RATINGS, truths[:, None] - RATINGS * 1.0) == pytest.approx(truths)
    taken = {rung: np.full(9, 2 / (1 + 10 ** ((SCALE.ratings[rung] - 900) / 400))) for rung in ("easy-v0", "hard-v0")}
    assert performance(SCALE, taken).estimate == pytest.approx(900, abs=0.5)


def test_a_better_result_never_lowers_the_score():
    rng = np.random.default_rng(0)
    leads = rng.normal(0, 200, (500, len(RATINGS)))
    assert (place(RATINGS, leads + rng.exponential(30, leads.shape)) >= place(RATINGS, leads)).all()


@pytest.mark.parametrize("lower", [-315, 400, 1100, 1474])
def test_agents_a_hundred_apart_are_told_apart_anywhere(lower):
    _, (weaker, stronger) = scores_of(SCALE, climbed([lower, lower + 100]), 400)
    assert weaker.high < stronger.low
    assert weaker.high - weaker.low < 60


def test_the_games_go_to_the_rungs_near_the_agent():
    (taken,) = climbed([(SCALE.ratings["novice-v0"] + SCALE.ratings["amateur-v0"]) / 2])
    games = {rung: 2 * len(points) for rung, points in taken.items()}
    assert set(sorted(games, key=games.get)[-2:]) == {"novice-v0", "amateur-v0"}
    assert (games["beginner-v0"], games["hard-v0"], "champion-v0" in games) == (100, 400, False)


@pytest.mark.parametrize("truth", [-600, 246, 1000, 1600])
def test_a_budget_is_all_spent_and_mostly_nearby(truth):
    agents = Agents(np.random.default_rng(0), [truth], 30)
    spend(30, SCALE, agents.play)
    near = np.abs(RATINGS - truth).min() + 310
    assert sum(agents.games.values()) == 30
    assert sum(count for (_, rung), count in agents.games.items() if abs(SCALE.ratings[rung] - truth) < near) >= 22


@pytest.mark.parametrize("scores", [scores_of, few_scores_of])
def test_an_agent_that_never_takes_a_point_has_no_lower_limit_and_nor_has_its_method(scores):
    hopeless, fair = ({"random-v0": np.full(10, points), "beginner-v0": np.zeros(10)} for points in (0.0, 1.0))
    mean, own = scores(SCALE, [hopeless, fair])
    assert (mean.low, own[0].low) == (-NO_LIMIT, -NO_LIMIT)
    assert own[0].high < RATINGS[0]
    assert own[1].low > -600


def test_results_that_fit_no_one_rating_are_found():
    (taken,) = climbed([1100])
    assert misfits(SCALE, taken, 1100) == []
    assert misfits(SCALE, {**taken, "beginner-v0": np.tile([1.0, 1.5, 2.0], 20)}, 1100) == ["beginner-v0"]
    level = {rung: np.random.default_rng(0).integers(3, size=100).astype(float) for rung in LADDER}
    assert {"random-v0", "easy-v0"} <= set(misfits(SCALE, level, 1000))
