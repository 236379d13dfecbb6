import csv
import json
import shlex
import shutil
import signal

import pytest

from soccero_agents.cli.main import main
from soccero_agents.training import experiment, train
from soccero_agents.training.experiments import Trial, _bring_back, _packed, _run_trial, mean_curve
from soccero_agents.training.folder import Point
from soccero_agents.training.learner import Learner
from soccero_gym import InputError
from tests.agents.networks import Plain
from tests.agents.tiny import ROLLOUT, TINY, TINY_DUEL, digests
from tests.disks import full_after

SMALL = 'matches = 4\nrollout = 2\n[rules]\nbase = "basic"\nturns_per_half = 1'


@pytest.fixture(autouse=True)
def few_games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("soccero_agents.training.run.CHECK_GAMES", 2)
    (tmp_path / "small.toml").write_text(SMALL)


def checked_steps(folder):
    return [int(row["steps"]) for row in csv.DictReader((folder / "curve.csv").read_text().splitlines())]


def test_an_experiment_holds_several_networks_and_its_curves_run_from_end_to_end(tmp_path):
    found = experiment(["small.toml"], [0, 1], tmp_path / "out", steps=8, network=[None, Plain], workers=1)
    assert list(found) == ["small", "small-Plain"]
    train("small.toml", "alone", steps=8, seed=1, network=Plain)
    assert digests(found["small-Plain"][0]) != digests(found["small-Plain"][1]) == digests(tmp_path / "alone")
    assert (tmp_path / "out" / "curves.png").read_bytes().startswith(b"\x89PNG")
    experiment({"small": "small.toml"}, [0], tmp_path / "out", steps=96, resume=True, workers=1)
    steps = checked_steps(found["small"][0])
    assert (steps[0], steps[-1], len(steps)) == (0, 104, 12)


@pytest.mark.parametrize(
    "words",
    [
        "experiment small.toml --seeds 3 4 --out=-out --steps 16 --workers 1",
        "train small.toml --out=-out/small/seed-4 --steps 32 --network tests.agents.networks:Plain",
        "exploit tests.historian:Historian --rules rules.toml --games 2 --out=-out/small/seed-4 --steps 32",
    ],
)
def test_the_advice_after_an_interruption_spends_the_rest_of_the_budget(tmp_path, monkeypatch, capsys, words):
    (tmp_path / "rules.toml").write_text('base = "basic"\nturns_per_half = 1')
    monkeypatch.setattr("soccero_agents.cli.train.match", lambda *_, **__: "")
    if "exploit" in words:
        monkeypatch.setattr(
            "soccero_agents.cli.exploit._config_for",
            lambda given, *_: TINY_DUEL.replace(opponent=given.manager, matches=4, rollout=2),
        )
    advance, calls = Learner.advance, []

    def interrupted(learner):
        calls.append(learner.steps)
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return advance(learner)

    monkeypatch.setattr(Learner, "advance", interrupted)
    assert main(words.split()) == 130
    advice = capsys.readouterr().err.rpartition("go on with: ")[2]
    assert main(shlex.split(advice)[1:]) == 0
    assert len(calls) == 4
    assert (
        json.loads((tmp_path / "-out/small/seed-4/latest/manager.json").read_text())["training"]["steps"]
        == calls[-1] + 8
    )


def test_a_run_travels_with_its_managers_and_a_full_disk_loses_nothing(run, tmp_path):
    rival = shutil.copytree(run, tmp_path / "rivál")
    config = TINY_DUEL.replace(width=16, units=8, start_from=rival, opponent=f"{rival / 'latest'}+greedy")
    there = tmp_path / "there"

    def elsewhere():
        """The files that were sent, and those that come back, while the rival is out of reach."""
        trial = _packed(Trial("it", 1, there, {"steps": ROLLOUT}), config, None)
        hidden = rival.rename(tmp_path / "out of reach")
        returned = _run_trial({"it": (None, None)}, None, trial)
        hidden.rename(rival)
        return trial.files, returned

    first = elsewhere()
    _bring_back(there, *first)
    (there / "notes.txt").write_text("mine")
    shutil.copytree(there, tmp_path / "before")
    second = elsewhere()
    assert "notes.txt" not in second[0]
    _bring_back(there, *second)
    train(config, tmp_path / "here", steps=2 * ROLLOUT, seed=1)
    assert digests(there) == digests(tmp_path / "here")
    assert (there / "run.json").read_text() == (tmp_path / "here" / "run.json").read_text()
    assert (there / "notes.txt").exists() and len(list((there / "latest").glob("weights-*"))) == 1

    for files in (0, 1, 3):
        for name, (sent, returned) in {"new": first, "old": second}.items():
            folder = tmp_path / f"{name}-{files}"
            if name == "old":
                shutil.copytree(tmp_path / "before", folder)
            with pytest.raises(OSError, match="No space left"), full_after(files):
                _bring_back(folder, sent, returned)
            reached = train(config, folder, steps=1, seed=1, resume=(folder / "run.json").exists()).steps
            assert reached >= (2 if name == "old" else 1) * ROLLOUT


@pytest.mark.parametrize(
    ("configs", "seeds", "network", "words"),
    [
        ("basic", [0], None, "configs must be a list"),
        (["basic"], 3, None, "seeds must be a list"),
        ([TINY], [0], None, "a preset or a file"),
        (iter(["basic"]), iter([1, 1]), None, "each seed may be given once"),
        (["basic"], [0], [Plain, Plain], "two methods are called basic-Plain"),
        ({"../up": "basic"}, [0], None, "cannot be the name"),
        ({"a": "basic", "b": {"rules": "basic", "opponent": "nobody"}}, [0], None, "unknown manager"),
    ],
)
def test_an_experiment_is_checked_before_anything_is_written(tmp_path, configs, seeds, network, words):
    with pytest.raises(InputError, match=words):
        experiment(configs, seeds, tmp_path / "out", steps=1, network=network)
    assert not (tmp_path / "out").exists()


def test_the_plot_replaces_no_file_of_another_kind(tmp_path):
    (tmp_path / "curves.png").write_text("notes")
    with pytest.raises(InputError, match="another kind"):
        experiment(["small.toml"], [0], tmp_path, steps=1, resume=True)
    assert (tmp_path / "curves.png").read_text() == "notes"


def test_curves_have_student_s_interval_where_seeds_were_checked_at_other_steps():
    curves = [[Point(0, 0, 0, 0), Point(last, 0, slope * last, 0)] for slope, last in ((1, 4), (2, 1), (3, 2))]
    steps, mean, half = mean_curve(curves, "margin_over_random")
    assert (steps.tolist(), mean.tolist(), half[1]) == ([0, 1], [0, 2], pytest.approx(4.303 / 3**0.5, abs=1e-3))
