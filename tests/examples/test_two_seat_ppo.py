import pytest

pytest.importorskip("torch")

from examples import two_seat_ppo
from soccero_gym import Rules


def test_a_short_self_play_learns_to_beat_easy(tmp_path, monkeypatch, goal_difference):
    monkeypatch.chdir(tmp_path)
    two_seat_ppo.main(["--steps", "200000"])
    assert goal_difference(two_seat_ppo.Trained(Rules.load("five_a_side")), "easy", "five_a_side", 200) > 0.5


def test_saved_weights_are_not_overwritten(tmp_path, capsys):
    (tmp_path / "kept").write_text("mine")
    with pytest.raises(SystemExit):
        two_seat_ppo.main(["--steps", "1", "--out", str(tmp_path / "kept")])
    assert "exists" in capsys.readouterr().err and (tmp_path / "kept").read_text() == "mine"
