import json

import pytest

from soccero_agents.cli.main import main
from tests.agents.analysis.matches import open_goal, replay_of
from tests.pitch import DONE, ONE, SHOOT

WASTEFUL = replay_of(open_goal([3]), ONE, DONE, names=("[bold]Ann\x1b[2J", "Bob"))
CLINICAL = replay_of(open_goal([4, 3, 6]), SHOOT, (9, 26), names=("Bob", "Cy"))


@pytest.fixture
def folder(tmp_path):
    for name, replay in {"a": WASTEFUL, "b": CLINICAL, "c": WASTEFUL}.items():
        replay.save(tmp_path / "replays" / f"{name}.json")
    return tmp_path


def run(capsys, *words):
    status = main(["analyse", *map(str, words)])
    return status, *capsys.readouterr()


def test_a_replay_is_explained(capsys, folder):
    status, text, _ = run(capsys, folder / "replays/a.json")
    assert status == 0
    assert text.startswith("[bold]Ann [2J 0-0 Bob, analysed by champion")
    assert "Better: Shoot with [bold]Ann [2J's 9" in text
    assert "Why: It goes for goal" in text


def test_json_and_html_go_together(capsys, folder):
    _, text, _ = run(capsys, folder / "replays/b.json", "--json", "--html", folder / "new/report.html", "--by", "hard")
    data = json.loads(text)
    assert (data["format"], data["version"], data["analyst"]) == ("soccero-analysis", 1, "hard-v0")
    assert [side["goals"] for side in data["sides"]] == [1, 0]
    assert "Analysed by hard-v0" in (folder / "new/report.html").read_text()


def test_a_folder_sums_up_each_manager(capsys, folder):
    (folder / "replays/d.json").write_text("{")
    data = json.loads(run(capsys, folder, "--json")[1])
    worst = data["managers"][-1]
    assert {each["name"]: each["matches"] for each in data["managers"]} == {WASTEFUL.names[0]: 2, "Bob": 3, "Cy": 1}
    assert (worst["name"], worst["loses_most_at"], worst["grades"]["blunder"]) == (WASTEFUL.names[0], "kicks", 2)
    assert [(each["file"][-6:], each["move"]) for each in worst["positions"][:2]] == [("a.json", 1), ("c.json", 1)]
    text = run(capsys, folder / "replays")[1]
    assert "[bold]Ann [2J loses most when choosing whether to kick" in text
    assert "d.json: damaged" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.json"], "no such file"),
        (["empty"], "holds no replays"),
        (["--html", "replays/a.json", "replays/b.json"], "a.json"),
        (["replays/a.json", "--html", "replays/../replays/a.json"], "a.json"),
        (["replays/a.json", "--html", "empty"], "is a folder"),
        (["replays", "--by", "champoin"], "did you mean 'champion'"),
    ],
)
def test_bad_input_gets_one_line(capsys, folder, monkeypatch, words, cause):
    monkeypatch.chdir(folder)
    (folder / "empty").mkdir()
    status, text, error = run(capsys, *words)
    assert (status, text, error.count("\n")) == (2, "", 1)
    assert cause in error
