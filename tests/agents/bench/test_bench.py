import itertools
import json

import pytest

from soccero_agents.bench import contestants, costs, measuring, timing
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
    monkeypatch.setattr(costs, "start_up_seconds", lambda rounds, measure=costs.start_up_seconds: measure(1))
    for name in [name for name in contestants.STEPS if "Pgx" in name or "chess" in name]:
        monkeypatch.setitem(contestants.STEPS, name, not_installed)
    monkeypatch.setitem(contestants.OTHERS, contestants.MCTX, not_installed)
    assert main(["bench", "--seconds", "0.02", "--json", "--plot", str(tmp_path / "speed.png")]) == 0
    found = json.loads(capsys.readouterr().out)
    rates, ratios = found["rates"], found["ratios"]
    assert ratios["make_vec, against OpenSpiel backgammon"] == rates[contestants.VECTOR] / rates[contestants.BACKGAMMON]
    assert contestants.MCTX in found["skipped"] and "search, against mctx" not in ratios
    assert found["threads_agree"] and min(rates.values()) > 0
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr("soccero_agents.cli.bench.measure", lambda *arguments: found)
    assert main(["bench"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in (*rates, *ratios, *found["skipped"]))
