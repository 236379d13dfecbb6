import pytest

pytest.importorskip("torch")
pytest.importorskip("minari")

from examples import clone_hard
from soccero_agents.cli.main import main
from soccero_gym import Rules


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


def test_a_clone_of_hard_beats_a_novice(goal_difference):
    assert main(["dataset", "hard", "easy", "--rules", "five_a_side", "--games", "100", "--id", "soccero/hard-v0"]) == 0
    clone_hard.main(["soccero/hard-v0", "--epochs", "5"])
    assert goal_difference(clone_hard.Clone(Rules.load("five_a_side")), "novice", "five_a_side") > 0.3


def test_a_missing_data_set_is_named(capsys):
    with pytest.raises(SystemExit):
        clone_hard.main(["soccero/none-v0"])
    assert "there is no data set soccero/none-v0" in capsys.readouterr().err
