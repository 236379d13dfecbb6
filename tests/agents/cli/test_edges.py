"""Every command meets a broken policy, an old console and a full disk with one line, and loses nothing."""

import importlib.util
import io
import itertools
import sys

import pytest

from soccero_agents.cli.main import main
from soccero_gym import Game
from soccero_gym.replay import Replay
from tests.disks import full_after

POLICIES = """
import sys

def raises(observation, mask): raise RuntimeError("no weights")
def misses_a_file(observation, mask): open("weights.pt")
def exits(observation, mask): sys.exit(0)
def is_silent(observation, mask): return None
def is_ragged(observation, mask): return [1] * int(mask.sum())
def cannot_be_made(rules): raise RuntimeError("no weights")
"""
ASKING = {
    "dataset": lambda policy: ["dataset", policy, "random", "--games", "2", "--id", "broken-v0"],
    "dataset's opponent": lambda policy: ["dataset", "random", policy, "--games", "2", "--id", "broken-v0"],
    "academy": lambda policy: ["academy", policy, "--scenarios", "win_the_ball", "--episodes", "4"],
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "data"))
    (tmp_path / "faulty.py").write_text(POLICIES)
    (tmp_path / "unfinished.py").write_text("import no_such_library")
    (tmp_path / "短い.toml").write_text('base = "basic"\nturns_per_half = 2\n')
    Replay.from_moves(Game("basic", seed=0), [-1, -1], iter(["Zoë", "Łukasz"])).save("match.json")


@pytest.mark.parametrize("command", ASKING)
@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ("faulty:raises", "the manager raises raised RuntimeError: no weights (faulty.py, line 4)"),
        ("faulty:misses_a_file", "raised FileNotFoundError"),
        ("faulty:exits", "raised SystemExit"),
        ("faulty:is_silent", "whole numbers"),
        ("faulty:is_ragged", "whole numbers"),
        ("faulty:cannot_be_made", "no weights"),
        ("unfinished:policy", "no_such_library"),
    ],
)
def test_a_broken_policy_gets_one_line(capsys, command, policy, words):
    if "dataset" in command and not importlib.util.find_spec("minari"):
        pytest.skip("needs the extra offline")
    assert main(ASKING[command](policy)) == 2
    assert words in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    "words",
    [
        ["rules", "短い.toml"],
        ["replay", "match.json", "--text", "--html", "Łukasz.html"],
        ["match", "random", "easy", "--rules", "短い.toml", "--games", "2", "--workers", "1", "--out", "結果"],
    ],
    ids=lambda words: words[0],
)
def test_a_console_need_not_be_utf_8(monkeypatch, words):
    console = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", console)
    assert main(words) == 0
    assert console.buffer.getvalue()


def test_a_name_that_the_locale_could_not_read_is_printed_as_it_was_given(monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "ascii"))
    name = "Zoë.html".encode().decode("ascii", "surrogateescape")
    assert main(["replay", "match.json", "--html", name]) == 0
    assert console.buffer.getvalue().decode().strip() == "Wrote Zoë.html"


@pytest.mark.parametrize(
    "words",
    [
        ["replay", "match.json", "--gif", "out/match.gif", "--width", "200", "--html", "out/match.html"],
        [
            "match",
            "random",
            "easy",
            "--rules",
            "短い.toml",
            "--games",
            "2",
            "--workers",
            "1",
            "--replays",
            "--out",
            "out",
        ],
    ],
    ids=lambda words: words[0],
)
def test_a_disk_may_fill_at_any_file_and_the_command_goes_on_afterwards(tmp_path, capsys, words):
    for files in itertools.count():
        (tmp_path / "out").mkdir()
        with full_after(files):
            status = main(words)
        if status == 0:
            break
        assert status == 1
        assert "No space left on device" in capsys.readouterr().err.splitlines()[-1]
        assert not list(tmp_path.rglob("*.part"))
        assert main(words) == 0
        (tmp_path / "out").rename(tmp_path / str(files))
    assert files >= 2
    for stage, path in itertools.product(range(files), (tmp_path / "out").rglob("*")):
        assert (tmp_path / str(stage) / path.relative_to(tmp_path / "out")).exists()
