import dataclasses
import itertools
import json

import numpy as np
import pytest

from soccero_agents.bench import contestants, measuring, timing
from soccero_agents.cli.main import main


def test_a_rate_counts_only_what_is_timed_and_not_the_clock():
    ticks = itertools.count()

    def step(stopwatch):
        for _ in range(50):
            next(ticks)
        with stopwatch:
            next(ticks), next(ticks)
        return 10

    assert timing.rate_of(step, 500, clock=lambda: next(ticks)) == 5


def test_the_command_reports_ratios_of_what_it_measured(capsys, monkeypatch, tmp_path):
    def not_installed():
        raise ImportError

    pytest.importorskip("pyspiel")
    monkeypatch.setattr(measuring, "ROUNDS", 1)
    monkeypatch.setattr(measuring, "bytes_a_match", lambda matches, measure=measuring.bytes_a_match: measure(1024))
    monkeypatch.setitem(contestants.STEPS, contestants.LARGE, not_installed)
    monkeypatch.setitem(contestants.OTHERS, "Soccero arena games", lambda: contestants.arena_games(10))
    monkeypatch.setattr(measuring, "start_up_seconds", lambda rounds, measure=measuring.start_up_seconds: measure(1))
    for name in [name for name in contestants.STEPS if "Pgx" in name or "chess" in name]:
        monkeypatch.setitem(contestants.STEPS, name, not_installed)
    monkeypatch.setitem(contestants.OTHERS, contestants.MCTX, not_installed)
    assert main(["bench", "--seconds", "0.02", "--json", "--plot", str(tmp_path / "speed.png")]) == 0
    found = json.loads(capsys.readouterr().out)
    rates, ratios = found["rates"], found["ratios"]
    batch, single = (rates[name] for name in (contestants.BACKGAMMON_BATCH, contestants.BACKGAMMON))
    assert ratios["make_vec, against OpenSpiel backgammon"] == rates[contestants.VECTOR] / batch
    assert ratios["make, against OpenSpiel backgammon"] == rates[contestants.SINGLE] / single
    assert contestants.MCTX in found["skipped"] and "search, against mctx" not in ratios
    assert found["threads_agree"] and min(rates.values()) > 0
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr("soccero_agents.cli.bench.measure", lambda *arguments: found)
    assert main(["bench"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in (*rates, *ratios, *found["skipped"]))


def test_numpy_chooses_every_legal_action_and_no_other():
    masks = np.tile([0, 1, 0, 1, 1], (300, 1)).astype(np.int8)
    assert set(contestants.random_actions(masks, np.random.default_rng(0))) == {1, 3, 4}


def test_a_target_that_is_not_reached_gets_no_time(monkeypatch):
    pytest.importorskip("stable_baselines3")
    from soccero_agents.bench import learning

    for name, small in {"SEEDS": 1, "CHECK_STEPS": 1, "MOST_SECONDS": 1e-9}.items():
        monkeypatch.setattr(learning, name, small)
    task = dataclasses.replace(next(iter(learning.TASKS.values())), episodes=4)
    assert learning.time_to_target(dataclasses.replace(task, target=-1))["seconds"] > 0
    assert learning.time_to_target(dataclasses.replace(task, target=2))["seconds"] is None
