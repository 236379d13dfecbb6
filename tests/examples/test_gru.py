import pytest

pytest.importorskip("torch")

from examples import gru
from soccero_agents.arena import match


def test_a_short_run_is_saved_with_its_memory_and_beats_an_untrained_one(tmp_path, capsys):
    for steps in (0, 25_000):
        gru.main(["--rules", "five_a_side", "--steps", str(steps), "--games", "2", "--out", str(tmp_path / str(steps))])
    assert "medium-v0" in capsys.readouterr().out
    results = match(tmp_path / "25000", tmp_path / "0", "five_a_side", 60, workers=1)
    assert results["wins"] > 2 * results["losses"]
