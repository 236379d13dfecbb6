"""The manual's tables are those of the stored results, and the scripts that measure them work."""

import json

import pytest

pytest.importorskip("sb3_contrib")

from scripts import baselines, measure_tactics
from soccero_agents.bench.showing import tables
from soccero_agents.benchmark import Entry
from soccero_gym import load_manager
from tests.places import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_tactics_table():
    assert measure_tactics.table() in page("tactics.md")


def test_the_speed_tables():
    written = list(tables(json.loads(page("results/speed.json"))))
    assert len(written) >= 5 and [each for each in written if each not in page("performance.md")] == []


def test_a_learner_is_measured(monkeypatch, capsys):
    monkeypatch.setattr(measure_tactics, "GAMES", 4)
    measure_tactics.main(["dqn", "basic", "--steps", "1", "--seeds", "0"])
    run = json.loads(capsys.readouterr().out)
    assert run["learner"] == "dqn" and run["medium"] < 0.5


def test_a_baseline_writes_an_entry_of_three_seeds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    baselines.main(["tactics", "basic", "--steps", "4096", "--games", "2"])
    entry = Entry.load(tmp_path / "scoreboard" / "tactics-basic.json")
    folders = [tmp_path / "scoreboard" / seed.source for seed in entry.seeds]
    assert len({load_manager(each, "basic").fingerprint for each in folders}) == 3
    assert entry.command == "python scripts/baselines.py tactics basic --steps 4096 --games 2"
