"""The score of simulated agents whose ratings are known. As a script it prints the table of docs/scale.md."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import ndtr

from soccero_agents.arena.evaluation import LADDER, Climb
from soccero_agents.arena.ratings import seed_points
from soccero_agents.arena.scale import place, scale_for
from soccero_agents.arena.score import expected_share, method_score, misfits, placings
from soccero_agents.arena.tables import markdown
from soccero_gym import Rules

SCALE = scale_for(Rules.basic())
LOWEST, HIGHEST = min(SCALE.ratings.values()), max(SCALE.ratings.values())


class SimulatedEvent:
    """Elo's curve holds, equals draw a fifth of their games, and `shared` of a game's luck is the same for all."""

    def __init__(self, ratings, games, rng, shared=0.3):
        names = [*range(len(ratings)), *SCALE.ratings]
        entrants = [SimpleNamespace(name=name) for name in names]
        self.plan = SimpleNamespace(entrants=entrants, agents=len(ratings), games=games, luck=False)
        self.ratings = [*ratings, *SCALE.ratings.values()]
        own = rng.normal(size=(len(ratings), len(names), 4 * games))
        self.luck = ndtr(shared**0.5 * rng.normal(size=4 * games) + (1 - shared) ** 0.5 * own)
        self.played = {(agent, names.index(rung)): games for agent in range(len(ratings)) for rung in LADDER}

    def play(self, games):
        self.played |= games

    def results(self, pair):
        share = expected_share(self.ratings[pair[0]] - self.ratings[pair[1]])
        luck = self.luck[pair][: self.played.get(pair, 0)]
        half_draws = 0.4 * share * (1 - share)
        return ((luck < share - half_draws).astype(int) - (luck > share + half_draws)).tolist()

    def points(self, pair, adjusted):
        return seed_points(self.results(pair))


def climbed(ratings, games, rng):
    climb = Climb(SimulatedEvent(ratings, games, rng), SCALE)
    climb.play()
    return climb.records(False)


def holds(score, truth):
    return score["low"] <= truth <= score["high"]


def two_agents(trials, games=400):
    """Anywhere on the scale, and 100 apart: how often an interval holds the truth, its width, and no overlap."""
    rng = np.random.default_rng(0)
    found = []
    for lower in np.linspace(LOWEST, HIGHEST - 100, trials):
        weaker, stronger = (each.interval() for each in placings(SCALE, climbed([lower, lower + 100], games, rng)))
        held = np.mean([holds(weaker, lower), holds(stronger, lower + 100)])
        found.append((held, weaker["high"] - weaker["low"], weaker["high"] < stronger["low"]))
    return np.mean(found, axis=0)


def seeds(trials, count, deviation, games=400, resamples=300):
    """How often the interval holds a method's mean rating. The table's games are enough to try that."""
    rng = np.random.default_rng(count)
    held = []
    for _ in range(trials):
        event = SimulatedEvent(rng.normal(1100, deviation, count), games, rng)
        held.append(holds(method_score(placings(SCALE, Climb(event, SCALE).records(False), resamples)), 1100))
    return np.mean(held)


def test_an_agent_that_follows_elos_curve_is_placed_exactly():
    ratings = np.array(list(SCALE.ratings.values()))
    truths = np.array([LOWEST - 150, *ratings, 777, HIGHEST + 80])
    assert place(ratings, truths[:, None] - ratings * 1.0) == pytest.approx(truths)


def test_a_better_result_never_lowers_the_score():
    rng = np.random.default_rng(0)
    ratings = np.array(list(SCALE.ratings.values()))
    leads = rng.normal(0, 200, (500, len(ratings)))
    assert (place(ratings, leads + rng.exponential(30, leads.shape)) >= place(ratings, leads)).all()


def test_agents_a_hundred_apart_are_told_apart_anywhere():
    held, width, told_apart = two_agents(6)
    assert held > 0.8
    assert width < 50
    assert told_apart == 1


def test_the_games_go_to_the_rungs_near_the_agent():
    (record,) = climbed([(SCALE.ratings["novice-v0"] + SCALE.ratings["amateur-v0"]) / 2], 400, np.random.default_rng(0))
    games = {rung: 2 * len(points) for rung, points in record.items()}
    assert sorted(games, key=games.get)[-2:] in (["novice-v0", "amateur-v0"], ["amateur-v0", "novice-v0"])
    assert (games["beginner-v0"], games["hard-v0"], "champion-v0" in games) == (100, 400, False)


@pytest.mark.parametrize(("count", "deviation"), [(1, 0), (3, 0), (3, 60)])
def test_the_interval_covers_seeds_and_games(count, deviation):
    assert seeds(60, count, deviation, games=100, resamples=100) >= 0.9


def test_results_that_fit_no_one_rating_are_found():
    (record,) = climbed([1100], 400, np.random.default_rng(0))
    assert misfits(SCALE, placings(SCALE, [record])[0]) == []
    stumped = {**record, "beginner-v0": np.tile([1.0, 1.5, 2.0], 20)}
    assert misfits(SCALE, placings(SCALE, [stumped])[0]) == ["beginner-v0"]


def test_level_results_against_everyone_fit_no_rating_though_the_score_is_unsure():
    rng = np.random.default_rng(0)
    (placing,) = placings(SCALE, [{rung: rng.integers(3, size=100).astype(float) for rung in LADDER}])
    assert {"random-v0", "easy-v0"} <= set(misfits(SCALE, placing))


if __name__ == "__main__":
    held, width, told_apart = two_agents(100)
    rows = [
        ["one agent, anywhere on the scale", 200, f"{held:.1%} of intervals hold the truth; {width:.0f} wide"],
        ["two agents, 100 apart", 100, f"{told_apart:.0%} of their intervals do not overlap"],
    ]
    for count, deviation in [(2, 50), (3, 0), (3, 50), (5, 15), (5, 50), (10, 50)]:
        held = seeds(400, count, deviation)
        rows.append([f"{count} seeds, deviation {deviation}", 400, f"{held:.1%} of intervals hold the method's mean"])
    print(markdown(["simulation", "trials", "result"], rows))
