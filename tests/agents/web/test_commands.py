import signal
import socket
import subprocess
import sys
import urllib.request

import pytest
from PIL import Image

from soccero_agents.cli.main import main
from tests.places import FIXTURES

FIXTURE = str(FIXTURES / "replay-v1.json")


def test_replay_exports_prints_and_checks(tmp_path, capsys):
    gif, page = tmp_path / "a.gif", tmp_path / "a.html"
    clip = ["--first", "3", "--last", "6", "--width", "300"]
    assert main(["replay", FIXTURE, "--gif", str(gif), *clip, "--html", str(page), "--text", "--check"]) == 0
    printed = capsys.readouterr().out
    assert "Goal for " in printed
    assert "replays exactly" in printed
    assert page.read_text(encoding="utf-8").startswith("<!doctype html>")
    with Image.open(gif) as picture:
        assert picture.width == 300
        assert picture.n_frames >= 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["replay", "nothing.json"], "no such file"),
        (["replay", FIXTURE, "--html", FIXTURE], "different files"),
        (["replay", FIXTURE, "--last", "4"], "--last goes with --gif"),
        (["replay", FIXTURE, "--gif", "a.gif", "--width", "5"], "width must be"),
        (["play", "hrad"], "did you mean 'hard'"),
        (["play", "random", "random", "random"], "not 3"),
        (["play", "--rules", "extnded"], "did you mean 'extended'"),
        (["play", "--coach", "random"], "not a trained manager"),
        (["play", "model.zip"], "no such file"),
        (["play", "--port", "70000"], "--port must be"),
        (["play", "--seed", "-1"], "seed must be"),
    ],
)
def test_bad_input_gets_one_line(words, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["play", "--port", str(taken.getsockname()[1])]) == 2
    assert "leave out --port" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(("words", "text"), [(["play"], "Kick off"), (["replay", FIXTURE], "Rovers")])
def test_the_command_serves_until_ctrl_c(words, text):
    command = [sys.executable, "-m", "soccero_agents", *words, "--no-browser"]
    hear_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(process.stdout.readline().split()[3]) as answer:
                assert text in answer.read().decode()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
