"""The score of real managers, and what is said beside it. test_score.py tries the statistics on simulated ones."""

import itertools
import json
import shutil

import numpy as np
import pytest

from soccero_agents.arena import Results, evaluate
from soccero_agents.arena.calibration import measure
from soccero_agents.arena.scale import measurements, scale_for
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules, load_manager
from tests.places import FIXTURES

SMALL = Rules.load("five_a_side")
RATINGS = scale_for(SMALL).ratings


class GoodAtHome:
    """Away, it only offends."""

    observation = "games"

    def __init__(self):
        self.medium = load_manager("medium", SMALL)

    def act(self, games, masks, rng):
        return np.where(games.to_move, masks.argmin(axis=1), self.medium.act(games, masks, rng))


def offender(observation, action_mask):
    return action_mask.argmin()


def test_a_rung_gets_its_own_rating_back(capsys):
    assert main(["evaluate", "amateur", "--rules", "five_a_side", "--games", "40", "--workers", "1", "--json"]) == 0
    score = json.loads(capsys.readouterr().out)["score"]
    assert RATINGS["beginner-v0"] < score["low"] <= RATINGS["amateur-v0"] <= score["high"] < RATINGS["medium-v0"]
    assert (score["scale"], score["comparable"], len(score["notes"])) == ("five_a_side-v0", True, 2)


def test_seeds_give_their_mean_and_a_wider_interval(tmp_path):
    results = evaluate(["beginner", "easy"], SMALL, 20, out=tmp_path, workers=1)
    weaker, stronger = results.score["agents"]
    assert results.score["estimate"] == pytest.approx((weaker["estimate"] + stronger["estimate"]) / 2)
    assert results.score["low"] < weaker["low"] < stronger["high"] < results.score["high"]
    assert "the mean of 2 seeds" in str(Results.load(tmp_path))
    assert f"Score: {results.score['estimate']:.0f} (" in (tmp_path / "report.html").read_text()


def test_an_agent_below_the_scale_is_told_so():
    results = evaluate(offender, SMALL, 10, isolate=False)
    assert results.score["agents"][0]["beyond"] == "bottom"
    assert "lies beyond the bottom of the scale, so its score is extrapolated from random-v0" in str(results)


def test_an_agent_that_is_good_only_at_home_fits_no_one_rating():
    results = evaluate(GoodAtHome(), SMALL, 40, isolate=False)
    assert not results.score["agents"][0]["fits"], str(results)
    assert "do not fit one rating" in str(results)


def test_the_plain_score_stands_beside_the_one_without_the_luck():
    results = evaluate("easy", SMALL.replace(turns_per_half=5), 4, luck=True, workers=1)
    assert results.score["plain"]["low"] < results.score["plain"]["high"]
    assert "The plain results give" in str(results)


def rounded(data):
    """To nine decimals, since a fitted rating's last digits depend on the processor."""
    return json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 9))


def test_an_evaluation_of_the_first_release_goes_on_to_the_same_table_and_files(tmp_path):
    """The fixture's journal was interrupted. Its rules are of one's own, which the score must say."""
    released = FIXTURES / "evaluation-v1"
    shutil.copy(released / "journal.jsonl", tmp_path)
    results = evaluate("easy", Rules.basic(turns_per_half=6), 4, out=tmp_path, workers=1)
    old = Results.load(released)
    assert results.data.keys() - old.data.keys() == {"score"}
    assert [key for key in old.data.keys() - {"versions"} if rounded(results[key]) != rounded(old[key])] == []
    printed = (released / "printed.txt").read_text()
    assert (str(old) + "\n", old.score) == (printed, None)
    assert str(results).startswith(printed[: printed.index("Soccero Gym")])
    assert results.score["comparable"] is False
    assert "Not comparable with other scores" in str(results)


def test_a_stored_evaluation_of_several_seeds_opens():
    results = Results.load(FIXTURES / "evaluation-v2")
    assert len(results["agents"]) == 2
    assert "the mean of 2 seeds" in str(results)


def test_no_managers_are_refused():
    with pytest.raises(InputError, match="at least one"):
        evaluate([], SMALL)


@pytest.mark.parametrize("rule_set", ["basic", "extended", "five_a_side"])
def test_each_scale_has_medium_at_1000_and_the_ladder_in_order(rule_set):
    scale = scale_for(Rules.load(rule_set))
    ladder = [f"{name}-v0" for name in ("random", "beginner", "novice", "amateur", "easy", "medium", "hard")]
    assert [rung for rung in scale.ratings if rung in ladder] == ladder
    assert (scale.ratings["medium-v0"], scale.is_comparable) == (1000, True)
    assert ("champion-v0" in scale.ratings) == (rule_set != "five_a_side")


def test_measuring_again_gives_the_frozen_ratings():
    assert list(itertools.islice(measure(SMALL, workers=1), 2)) == measurements()["five_a_side"][:2]


def test_the_command_prints_a_scale_and_has_none_for_rules_of_ones_own(tmp_path, capsys):
    assert main(["scale", "--rules", "extended"]) == 0
    assert "| champion-v0" in capsys.readouterr().out
    (tmp_path / "own.toml").write_text('base = "basic"\nturns_per_half = 5')
    assert main(["scale", "--rules", str(tmp_path / "own.toml")]) == 2
    assert "no frozen scale" in capsys.readouterr().err
