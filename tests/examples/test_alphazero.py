import itertools
from types import SimpleNamespace

import pytest

pytest.importorskip("torch")

from examples import alphazero
from soccero_gym import Rules, load_manager


def test_a_few_rounds_of_self_play_learn_to_beat_random(no_preferences, tmp_path, monkeypatch, capsys):
    """The clock ticks once a reading, so six seconds are six rounds on any machine."""
    monkeypatch.setattr(alphazero, "time", SimpleNamespace(process_time=itertools.count().__next__))
    for name, value in {"MATCHES": 128, "CHECKS": 1}.items():
        monkeypatch.setattr(alphazero, name, value)
    alphazero.main(["--rules", "five_a_side", "--minutes", "0.099", "--out", str(tmp_path / "learnt")])
    assert f"{6 * 128 * alphazero.HORIZON:,} decisions" in capsys.readouterr().out
    rules = Rules.load("five_a_side")
    assert alphazero.points_against("random", load_manager(tmp_path / "learnt", rules), rules) > 0.7


@pytest.mark.parametrize(("words", "cause"), [(["--out", "."], "exists"), (["--minutes", "nan"], "above 0")])
def test_bad_arguments_are_refused(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        alphazero.main(words)
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())
