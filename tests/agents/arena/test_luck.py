"""Results without the luck, as an event gives them. The mathematics has its own tests."""

import csv
import json

import numpy as np
import pytest

from soccero_agents.arena import Results, match, tournament
from soccero_agents.arena.ratings import tells_apart, tells_apart_unbounded
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules

RULES = Rules.load("five_a_side").replace(turns_per_half=8)
THREE = ["medium", "easy", "random"]


def width(interval):
    return interval["high"] - interval["low"]


def without(data, *keys):
    return {key: value for key, value in data.items() if key not in keys}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("luck")
    tournament(THREE, RULES, 104, luck=True, out=folder, workers=1)
    return folder


def test_the_plain_results_stand_unchanged_beside_the_adjusted_ones(folder):
    data = Results.load(folder).data
    managers = [without(each, "adjusted") for each in data["managers"]]
    pairings = [without(each, "adjusted", "goal_difference") for each in data["pairings"]]
    plain = without(data, "luck") | {"managers": managers, "pairings": pairings}
    assert plain == tournament(THREE, RULES, 104, workers=1).data


def test_the_adjusted_figures_agree_with_the_plain_and_are_surer(folder):
    for pairing in Results.load(folder)["pairings"]:
        adjusted = pairing["adjusted"]
        assert pairing["goal_difference"]["estimate"] == pytest.approx(
            (pairing["goals_for"] - pairing["goals_against"]) / 104
        )
        for key in ("points", "goal_difference"):
            assert adjusted[key]["estimate"] == pytest.approx(np.mean(adjusted["by_game"][key]), abs=1e-4)
            assert abs(adjusted[key]["estimate"] - pairing[key]["estimate"]) < width(pairing[key])
    first = Results.load(folder)["pairings"][0]
    assert width(first["adjusted"]["goal_difference"]) < width(first["goal_difference"])


def test_every_output_has_them(folder):
    results = Results.load(folder)
    assert "Elo without the luck" in str(results)
    assert "<h2>Without the luck</h2>" in (folder / "report.html").read_text()
    with (folder / "ratings.csv").open(newline="") as file:
        rated = [float(row["adjusted_rating"]) for row in csv.DictReader(file)]
    assert rated == pytest.approx([each["adjusted"]["rating"]["estimate"] for each in results["managers"]], abs=0.06)
    with (folder / "games.csv").open(newline="") as file:
        home, away, *_ = csv.DictReader(file)
    by_game = results["pairings"][0]["adjusted"]["by_game"]
    assert [float(home["adjusted_home_points"]), 1 - float(away["adjusted_home_points"])] == pytest.approx(
        by_game["points"][:2]
    )
    assert -float(away["adjusted_goal_difference"]) == by_game["goal_difference"][1]


def test_a_folder_resumes_with_its_luck_and_not_without(folder):
    stored = Results.load(folder).data
    assert tournament(THREE, RULES, 104, luck=True, out=folder, workers=1).data == stored
    with pytest.raises(InputError, match="luck was 'luck-v"):
        tournament(THREE, RULES, 104, out=folder)


def test_the_command_takes_two_games(capsys):
    assert main(["match", "easy", "random", "--rules", "five_a_side", "--games", "2", "--luck", "--json"]) == 0
    adjusted = json.loads(capsys.readouterr().out)["pairings"][0]["adjusted"]
    assert 0 <= adjusted["points"]["low"] <= adjusted["points"]["estimate"] <= adjusted["points"]["high"] <= 1
    assert adjusted["goal_difference"]["low"] < 0 < adjusted["goal_difference"]["high"]


def test_until_uses_them():
    assert "medium-v0 is stronger than random-v0" in str(match("random", "medium", RULES, 400, until=True, luck=True))
    assert match("easy", "easy", RULES, 200, until=True, luck=True)["pairings"][0]["told_apart"] is False


def test_the_unbounded_test_keeps_its_error_rate_and_gains_from_less_noise():
    rng = np.random.default_rng(0)

    def stops(test, taken):
        return any(test(taken[:seeds]) for seeds in range(50, len(taken) + 1, 50))

    skewed = 1 + 0.3 * (rng.gamma(4, 0.5, (300, 2000)) - 2)
    assert np.mean([stops(tells_apart_unbounded, each) for each in skewed]) <= 0.05
    ahead = np.clip(rng.normal(1.02, 0.1, (20, 500)), 0, 2)
    assert np.mean([stops(tells_apart_unbounded, each) for each in ahead]) > 0.7
    assert np.mean([stops(tells_apart, each) for each in rng.binomial(4, 0.51, (20, 500)) / 2]) < 0.2
