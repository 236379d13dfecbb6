import json

import numpy as np
import pytest

from soccero_agents.arena import Results
from soccero_agents.benchmark import HeldOut, compare, evaluate_held_out
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules
from tests.agents.benchmark.seeds import save_seed
from tests.places import FIXTURES


def test_the_figure_is_the_mean_share_of_every_variant_s_games(few_variants, tmp_path, capsys):
    words = ["evaluate", "easy", "medium", "--held-out", "--games", "4", "--workers", "1", "--out", str(tmp_path)]
    assert main([*words, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    played = [Results.load(folder) for folder in sorted(tmp_path.glob("variant-*"))]
    assert [Rules.from_data(each.rules) for each in played] == list(few_variants)
    assert {each.b for each in played[0].pairings} == {"medium-v0", "hard-v0"}
    assert len({each.seed for each in played}) == 3
    shares = [np.mean([each.points.estimate for each in results.pairings]) for results in played]
    assert [each["points"]["estimate"] for each in found["variants"]] == pytest.approx(shares)
    figure = found["held_out"]
    assert 0 <= figure["low"] < figure["estimate"] == pytest.approx(np.mean(shares))
    assert (figure["estimate"] < figure["high"] <= 1, found["games"]) == (True, 48)
    assert main(words) == 0
    assert f"Held-out: {figure['estimate']:.1%} (" in capsys.readouterr().out
    assert HeldOut.load(tmp_path).data == found


def test_methods_can_be_compared_by_it(few_variants):
    methods = {"weak": ["random", "beginner"], "stored": evaluate_held_out(["easy", "medium"], 2, workers=1)}
    found = compare(methods, games=2, held_out=True, workers=1)
    assert (found.measure, found.methods[1].score) == ("held_out", methods["stored"].held_out)
    assert -1 <= found.pairs[0].difference.low < found.pairs[0].difference.high <= 1
    assert "score" not in str(found)


def test_a_manager_that_cannot_play_them_all_is_refused_before_any_game(tmp_path):
    with pytest.raises(InputError, match=r"held-out variant \d+.*another board"):
        evaluate_held_out(save_seed(tmp_path / "mine", "basic", 0), 2, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_broken_manager_gets_no_figure(few_variants):
    with pytest.raises(InputError, match="never made a legal move"):
        evaluate_held_out(lambda observation, mask: 1 / 0, 2, isolate=False)


@pytest.mark.parametrize("option", [["--rules", "basic"], ["--budget", "10"], ["--scale", "scale.json"]])
def test_options_that_it_could_not_obey_are_refused(option, capsys):
    assert main(["evaluate", "easy", "--held-out", *option]) == 2
    assert f"leave out {option[0]}" in capsys.readouterr().err


def test_a_stored_one_opens():
    assert "Held-out: " in str(HeldOut.load(FIXTURES / "held-out-v1"))
