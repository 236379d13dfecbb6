import csv
import json
import shutil

import pytest

from soccero_agents.arena import Results, evaluate
from soccero_agents.benchmark import Comparison, compare
from soccero_agents.benchmark.comparing import probability
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules
from tests.agents.benchmark.seeds import save_seed
from tests.places import FIXTURES

SMALL = Rules.load("five_a_side")
SHORT = SMALL.replace(turns_per_half=3)
ODD = "=1+1 $x^$ 50%_\\input{a}|"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """As `experiment` leaves it."""
    folder = tmp_path_factory.mktemp("study")
    for number, name in enumerate(["ppo/seed-0", "ppo/seed-1", "dqn/seed-9", "dqn/seed-10"]):
        save_seed(folder / name / "best", SMALL, number)
    (folder / "curves.png").touch()
    return folder


def test_an_experiment_s_methods_side_by_side(study, tmp_path, capsys):
    words = ["compare", str(study), "--games", "2", "--workers", "1", "--out", str(tmp_path), "--json"]
    assert main(words) == 0
    found = json.loads(capsys.readouterr().out)
    (dqn, ppo), (pair,) = found["methods"], found["pairs"]
    assert (dqn["name"], ppo["name"], pair["a"], pair["b"], found["basis"]) == (*["dqn", "ppo"] * 2, "five_a_side-v0")
    assert list(dqn["seeds"]) == [str(study / "dqn" / name) for name in ("seed-9", "seed-10")]
    lead = pair["difference"]
    assert lead["low"] < lead["estimate"] == pytest.approx(dqn["score"]["estimate"] - ppo["score"]["estimate"])
    assert ppo["score"] == {key: Results.load(tmp_path / "method-2").score[key] for key in ppo["score"]}
    assert Comparison.load(tmp_path).data == found
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    stored = compare([tmp_path / "method-1", tmp_path / "method-2" / "results.json"])
    assert ([each.name for each in stored.methods], stored["pairs"][0]["difference"]) == (
        ["method-1", "method-2"],
        lead,
    )


def test_rules_without_a_scale_compare_points_and_names_stay_text(tmp_path):
    found = compare(
        {ODD: ["random", "beginner"], "b": ["easy", "medium"]},
        SMALL.replace(turns_per_half=10),
        2,
        workers=1,
        out=tmp_path,
    )
    assert (found.measure, "score" in str(found)) == ("points", False)
    assert 0 <= found.methods[0].score.estimate < found.methods[1].score.estimate <= 1
    assert (
        r"=1+1 \$x\textasciicircum{}\$ 50\%\_\textbackslash{}input\{a\}\textbar{} &"
        in (tmp_path / "table.tex").read_text()
    )
    assert "{a}\\|`" in (tmp_path / "table.md").read_text()
    for name, column in (("methods.csv", "method"), ("pairs.csv", "a")):
        with (tmp_path / name).open(newline="") as file:
            assert next(csv.DictReader(file))[column] == f"'{ODD}"


def test_evaluate_takes_a_method_s_folder_but_not_two(study):
    assert len(evaluate(study / "ppo", SHORT, 2, workers=1).agents) == 2
    with pytest.raises(InputError, match=r"holds 2 methods.*soccero compare"):
        evaluate(study, SHORT, 2)


def test_three_runs_ahead_of_three_are_not_certainty():
    found = probability([4, 5, 6], [1, 2, 3])
    assert (found.estimate, found.high, 0.4 < found.low < 0.6) == (1, 1, True)
    assert probability([1, 2], [2, 3]).estimate == 0.125


def test_bad_input_is_refused_with_its_cause_before_any_game(study, tmp_path):
    (tmp_path / "empty").mkdir()
    shutil.copytree(study / "ppo/seed-0", tmp_path / "one/seed-0")
    for name in ("copied/a", "copied/b", "failed/seed-0"):
        shutil.copytree(study / "ppo/seed-0", tmp_path / name)
    (tmp_path / "failed/seed-1").mkdir()
    for other, words in [
        (tmp_path / "empty", "no seeds"),
        (tmp_path / "one", "one seed"),
        (tmp_path / "one/seed-0", "one seed"),
        (tmp_path / "copied", "the same manager"),
        (tmp_path / "failed", "seed-1 holds no manager"),
        (tmp_path / "typo", "no such folder"),
        (study / "dqn", "twice"),
        (FIXTURES / "tournament-v1", "not of an evaluation"),
        (FIXTURES / "held-out-v1", "different scales"),
    ]:
        with pytest.raises(InputError, match=words):
            compare([study / "dqn", other], out=tmp_path / "out")
    with pytest.raises(InputError, match="from 2 to 20 methods, not 1"):
        compare([study / "dqn"])
    with pytest.raises(InputError, match=r"different scales, basic-v0 and five_a_side-v0"):
        compare({"a": ["easy", "medium"], "b": FIXTURES / "evaluation-v2"}, "basic")
    assert not (tmp_path / "out").exists()


def test_a_stored_one_opens():
    assert "chance that a run" in str(Comparison.load(FIXTURES / "comparison-v1"))
