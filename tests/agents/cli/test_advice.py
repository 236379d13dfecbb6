"""What a command prints is only text, and what it advises works as it is printed."""

import json
import logging
import shlex
import sys
from pathlib import Path

import pytest

from soccero_agents.arena.journal import Journal
from soccero_agents.cli.main import main
from soccero_gym import Game
from soccero_gym.replay import Replay
from tests.agents.chat_server import chat_server, reader

SHORT = ["--rules", "short.toml", "--workers", "1"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text('base = "five_a_side"\nturns_per_half = 2\n')


def test_no_escape_code_reaches_the_terminal(capsys, monkeypatch):
    assert main(["match", "easy", "easy", "--games", "2", *SHORT, "--out", "a\x1b[2J\x9b\rb"]) == 0
    assert r"Report: a\x1b[2J\x9b\rb" in capsys.readouterr().out

    def run(arguments):
        logging.getLogger("soccero_gym.any").info("noted \x1b]0;title\a")
        print("printed \x1b[1A", file=sys.stderr)

    monkeypatch.setattr("soccero_agents.cli.rules.run", run)
    assert main(["rules", "basic"]) == 0
    assert capsys.readouterr().err.splitlines() == [r"noted \x1b]0;title\x07", r"printed \x1b[1A"]


def advice(said):
    _, found, more = said.splitlines()[-1].partition("to go on, repeat the command")
    assert found
    return shlex.split(more.removeprefix(" with"))


@pytest.mark.parametrize(("manager", "more"), [("easy", []), ("lowest:policy", ["--unchanged"])])
def test_the_advice_after_an_interruption_works(capsys, monkeypatch, manager, more):
    def interrupt(self, played):
        keep(self, played)
        raise KeyboardInterrupt

    Path("lowest.py").write_text("def policy(observation, mask): return mask.argmax()")
    words = ["match", manager, "random", "--games", "102", "--seed", "secret", *SHORT, "--out", "out", "--json"]
    keep = Journal.add_block
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add_block", interrupt)
        assert main(words) == 130
    assert advice(capsys.readouterr().err) == more
    assert main(words + more) == 0
    assert json.loads(capsys.readouterr().out)["games"] == 102
    assert len(Path("out/journal.jsonl").read_text().splitlines()) == 3


def test_a_chat_keeps_its_games_unasked_and_pays_for_none_twice(capsys, monkeypatch):
    pytest.importorskip("openai")
    down = [True]

    def script(number, messages):
        return 401 if down and len(list(Path().glob("runs/*/replays/*.jsonl"))) == 3 else reader(messages)

    words = ["match", "chat=small", "easy", "--games", "4", *SHORT, "--json"]
    with chat_server(script) as (address, calls):
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        monkeypatch.setenv("SOCCERO_CHAT_AT_ONCE", "1")
        assert main(words) == 2
        more = advice(capsys.readouterr().err)
        assert more == ["--out", str(Path("runs/chat-1"))]
        down.clear()
        assert main(words + more) == 0
    mine = json.loads(capsys.readouterr().out)["managers"][0]
    assert (mine["reported"]["calls"], mine["counts"]["forfeits"]) == (len(calls) - 1, 0)


@pytest.mark.parametrize("option", ["--html", "--gif"])
def test_a_replay_s_page_replaces_no_file_of_another_kind(capsys, option):
    for name in ("first.json", "second.json"):
        Replay.from_moves(Game("basic", seed=0), [-1]).save(name)
    before = Path("first.json").read_bytes()
    assert main(["replay", option, "first.json", "second.json"]) == 2
    assert "another kind" in capsys.readouterr().err
    assert Path("first.json").read_bytes() == before
