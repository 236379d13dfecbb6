"""The score of real managers, and what is said beside it. test_score.py tries the statistics on simulated ones."""

import csv
import itertools
import json
import math
import re
import shutil
import sys
import time

import numpy as np
import pytest

from soccero_agents.arena import Results, evaluate, match
from soccero_agents.arena.scale import measurements, scale_for
from soccero_agents.benchmark.soundness import measure_scale
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules, load_manager
from tests.agents.benchmark.seeds import save_seed
from tests.places import FIXTURES

SMALL = Rules.load("five_a_side")
SHORT = SMALL.replace(turns_per_half=3)
RATINGS = scale_for(SMALL).ratings
QUICK = ["--games", "2", "--workers", "1"]


class GoodAtHome:
    """Away, it only offends."""

    observation = "games"

    def __init__(self):
        self.medium = load_manager("medium", SMALL)

    def act(self, games, masks, rng):
        return np.where(games.to_move, masks.argmin(axis=1), self.medium.act(games, masks, rng))


class First:
    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)


class Offends:
    def act(self, observations, masks, rng):
        return masks.argmin(axis=1)


class Raises:
    def act(self, observations, masks, rng):
        raise RuntimeError("no weights")


class LateOnce(First):
    calls = 0

    def act(self, observations, masks, rng):
        self.calls += 1
        time.sleep(0.3 * (self.calls == 20))
        return super().act(observations, masks, rng)


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("amateur")
    evaluate("amateur", SMALL, 20, out=folder, workers=1)
    return folder


def test_a_rung_gets_its_own_rating_back(folder):
    score = Results.load(folder).score
    assert RATINGS["beginner-v0"] < score["low"] <= RATINGS["amateur-v0"] <= score["high"] < RATINGS["medium-v0"]
    assert (score["scale"], score["comparable"], len(score["notes"])) == ("five_a_side-v0", True, 2)
    assert json.loads(json.dumps(score)) == score


def test_every_game_behind_the_score_is_in_the_csv_files(folder):
    results, games = Results.load(folder), rows_of(folder / "games.csv")
    assert len(games) == results.score["games"] > results["games"] == 100
    for rung in results.scored.agents[0].rungs:
        name = rung.name + " (rung)" * (rung.name == "amateur-v0")
        winners = [row["winner"] for row in games if name in (row["home"], row["away"])]
        assert winners == [["", "amateur-v0", name][result] for result in rung.results]
    agent, *rungs = rows_of(folder / "ratings.csv")
    assert int(agent["games"]) == sum(int(row["games"]) for row in rungs) == len(games)
    assert float(agent["rating"]) == round(results.score["estimate"], 1)
    assert all(float(row["rating"]) == RATINGS[row["manager"].removesuffix(" (rung)")] for row in rungs)


def test_the_report_names_the_agent_and_has_one_figure_for_each_manager(folder):
    page, score = (folder / "report.html").read_text(), Results.load(folder).scored
    assert "<h1>amateur-v0</h1>" in page
    assert f"Score <b>{score.estimate:.0f}</b>" in page
    assert re.findall(r'"rung">([\w-]+)<', page) == [rung.name for rung in reversed(score.agents[0].rungs)]
    assert "a copy of itself" in page
    assert all(f">{rating}</text>" in page for rating in RATINGS.values())
    assert "Bradley-Terry" not in page


def test_seeds_give_their_mean_and_a_pairing_s_elo_is_its_own(tmp_path):
    results = evaluate(["beginner", "easy"], SMALL, 10, out=tmp_path, workers=1)
    weaker, stronger = results.scored.agents
    assert results.scored.estimate == pytest.approx((weaker.estimate + stronger.estimate) / 2)
    assert results.scored.low < weaker.low < stronger.high < results.scored.high
    assert "the mean of 2 seeds" in str(Results.load(tmp_path))
    mixed = [each for each in results.all_pairings if 0 < each.points.estimate < 1]
    leads = [400 * math.log10(each.points.estimate / (1 - each.points.estimate)) for each in mixed]
    assert [each.elo_difference.estimate for each in mixed] == pytest.approx(leads)
    assert results.pairings[2].points == match("beginner", "medium", SMALL, 10, 1).pairings[0].points


def test_one_manager_is_one_seed_in_whatever_form(tmp_path):
    saved = save_seed(tmp_path / "a", SHORT, 0)
    copy = shutil.copytree(saved, tmp_path / "b")
    same = First()
    twice = [["easy", "easy-v0"], [saved, copy], [saved, f"{saved}+greedy"], [same, same], ["program=a", "program=a"]]
    for seeds in [*twice, [First(), First()], ["easy", load_manager("easy", SHORT)]]:
        with pytest.raises(InputError, match=r"the same.*each training seed once"):
            evaluate(seeds, SHORT, 2, isolate=False, workers=1)


def test_a_manager_is_scored_under_the_rules_that_it_was_saved_for(tmp_path, capsys):
    saved = str(save_seed(tmp_path / "mine", SMALL, 0))
    assert main(["evaluate", saved, *QUICK]) == 0
    assert "On the scale five_a_side-v0" in capsys.readouterr().out
    other = SHORT.replace(fouls=True)
    assert "saved for other rules" in str(evaluate(saved, other, 2, workers=1))
    assert "saved for other rules" in str(match("easy", saved, other, 2, workers=1))
    assert main(["evaluate", saved, str(save_seed(tmp_path / "other", Rules.extended(), 1)), *QUICK]) == 2
    assert "saved for different rules" in capsys.readouterr().err


@pytest.mark.parametrize("manager", [Offends(), Raises(), f"program={sys.executable} -S typo.py"])
def test_a_manager_that_never_moved_gets_no_score(manager):
    results = evaluate(manager, SMALL, 2, isolate=False, workers=1)
    assert (results.score, results.ratings) == (None, {})
    assert "Score:" not in str(results)
    assert "never made a legal move" in str(results)


def test_a_score_that_a_clock_had_a_hand_in_is_not_comparable():
    results = evaluate(LateOnce(), SMALL, 2, isolate=False, seconds_per_turn=0.2)
    assert not results.scored.comparable
    assert "Not comparable with other scores: LateOnce had" in str(results)


def test_an_agent_below_the_scale_is_told_so():
    results = evaluate(First(), SMALL, 10, isolate=False)
    assert results.score["agents"][0]["beyond"] == "bottom"
    assert "lies beyond the bottom of the scale, so its score is extrapolated from random-v0" in str(results)


def test_an_agent_that_is_good_only_at_home_fits_no_one_rating():
    results = evaluate(GoodAtHome(), SMALL, 30, isolate=False)
    assert not results.score["agents"][0]["fits"], str(results)
    assert "do not fit one rating" in str(results)


def test_another_seed_gives_other_dice(capsys):
    found = []
    for seed in ([], ["--seed", "1"], ["--seed", "7"], ["--seed", "secret"]):
        assert main(["evaluate", "easy", "--rules", "five_a_side", *QUICK, "--json", *seed]) == 0
        found.append(json.loads(capsys.readouterr().out))
    assert found[0] == found[1]
    assert (found[2]["seed"], found[2]["pairings"] != found[0]["pairings"], found[3]["seed"] > 2**40) == (7, True, True)


def test_a_budget_gives_a_score_without_the_luck_and_two_figures_beside_it(tmp_path, monkeypatch):
    monkeypatch.setattr("soccero_agents.arena.evaluation.MOST_ANALYSED", 1)
    seen = []
    results = evaluate("easy", SMALL, budget=8, out=tmp_path, progress=lambda *counts: seen.append(counts))
    assert results.scored.games == results["games"] == len(rows_of(tmp_path / "games.csv")) == 8
    assert results.scored.holds(RATINGS["easy-v0"])
    assert {total for _, total in seen} == {8}
    assert (results.managers[0].legal_share, 0 < results.managers[0].error_per_turn < 0.2) == (1, True)
    assert all(words in str(results) for words in ("The plain results give", "error a turn", "legal answer 100.0%"))
    assert evaluate("easy", SMALL, budget=8, out=tmp_path) == results == Results.load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"budget": 7}, "even"), ({"budget": 0}, "budget"), ({"budget": 8, "games": 8}, "cannot go with games")],
)
def test_a_budget_that_cannot_be_kept_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        evaluate("easy", SMALL, **settings)


def test_rules_of_one_s_own_get_points_until_their_rungs_are_measured(tmp_path, capsys):
    own = SHORT.replace(possession_turns=5)
    rules, scale = tmp_path / "own.json", tmp_path / "scale.json"
    rules.write_text(json.dumps({"rules": own.to_data()}))
    assert main(["evaluate", "easy", "--rules", str(rules), *QUICK, "--out", str(tmp_path / "out")]) == 0
    printed = capsys.readouterr().out
    assert ("Score" in printed, "Points: easy-v0 #2 takes" in printed) == (False, True)
    assert Results.load(tmp_path / "out")["score"] is None
    assert main(["scale", "--rules", str(rules)]) == 2
    assert "no frozen scale" in capsys.readouterr().err
    assert (
        main(["scale", "--rules", str(rules), "--measure", "--games", "20", "--workers", "1", "--out", str(scale)]) == 0
    )
    assert evaluate("easy", own, 2, scale=scale, workers=1).scored.scale.startswith("own-")
    assert scale_for(SHORT, FIXTURES / "scale-v1.json").ratings["medium-v0"] == 1000
    with pytest.raises(InputError, match="measured under other rules"):
        evaluate("easy", SHORT, 2, scale=scale)


def test_an_evaluation_of_the_first_release_opens_and_goes_on_to_the_same_games(tmp_path):
    released = FIXTURES / "evaluation-v1"
    old = Results.load(released)
    assert (str(old) + "\n", old.score) == ((released / "printed.txt").read_text(), None)
    shutil.copy(released / "journal.jsonl", tmp_path)
    results = evaluate("easy", Rules.basic(turns_per_half=6), 4, out=tmp_path, workers=1)
    assert [(each.b, each.goals) for each in results.pairings] == [(each.b, each.goals) for each in old.pairings]
    assert [(each.counts, each.heat) for each in results.managers] == [
        (each.counts, each.heat) for each in old.managers
    ]


@pytest.mark.parametrize("name", ["tournament-v1", "evaluation-v1", "evaluation-v2", "evaluation-v3"])
def test_stored_results_open_whole(name, tmp_path):
    results = Results.load(FIXTURES / name)
    results.save(tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == json.loads(
        (FIXTURES / name / "results.json").read_text()
    )
    assert len(rows_of(tmp_path / "games.csv")) == (results.scored or results).games


def test_no_managers_are_refused():
    with pytest.raises(InputError, match="at least one"):
        evaluate([], SMALL)


@pytest.mark.parametrize("rule_set", ["basic", "extended", "five_a_side"])
def test_each_scale_has_medium_at_1000_and_the_ladder_in_order(rule_set, capsys):
    scale = scale_for(Rules.load(rule_set))
    ladder = [f"{name}-v0" for name in ("random", "beginner", "novice", "amateur", "easy", "medium", "hard")]
    assert [rung for rung in scale.ratings if rung in ladder] == ladder
    assert (scale.ratings["medium-v0"], scale.is_measured) == (1000, True)
    assert main(["scale", "--rules", rule_set]) == 0
    assert (
        ("| champion-v0" in capsys.readouterr().out) == ("champion-v0" in scale.ratings) == (rule_set != "five_a_side")
    )


def test_measuring_again_gives_the_frozen_ratings():
    _, found = itertools.islice(measure_scale(SMALL, workers=1), 2)
    frozen = measurements()["five_a_side"][1]
    assert found == frozen | {"margin": pytest.approx(frozen["margin"], abs=1)}
