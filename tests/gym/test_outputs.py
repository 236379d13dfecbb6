import os
import signal
import sys

import pytest

from soccero_gym import Game, InputError
from soccero_gym.files import check_output, outputs, write_atomically, write_output
from soccero_gym.replay import Replay

PAGE = b"<!doctype html>\n<title>Soccero</title>"
KINDS = {
    "soccero-replay": bytes(Replay.from_moves(Game("basic", seed=0), [])),
    "soccero-game": b'{"format": "soccero-game"}',
    "page": PAGE,
    "their page": b"<!doctype html>\n<title>My notes</title>",
    "their JSON": b'{"my": "settings"}',
    "gif": b"GIF89a",
    "a,b": b"a,b\r\n1,2\r\n",
}


@pytest.mark.parametrize("old", KINDS)
def test_an_output_replaces_only_its_own_kind(tmp_path, old):
    path = write_output(tmp_path / "new" / "file", KINDS[old])
    for new in KINDS.keys() - {old}:
        with pytest.raises(InputError, match="another kind"):
            write_output(path, KINDS[new])
    assert path.read_bytes() == KINDS[old]
    assert write_output(path, KINDS[old] + b"\n").read_bytes() == KINDS[old] + b"\n"
    assert old.startswith("their") or check_output(path, old) == path


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("unnamed", [True, False])
@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_killed_writer_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch, unnamed, moment):
    if not unnamed:
        monkeypatch.setattr(outputs, "_write_unnamed", lambda *_: False)
    write_atomically(tmp_path / "file", b"old")
    if not (child := os.fork()):
        setattr(os, moment, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        try:
            write_atomically(tmp_path / "file", b"new")
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    write_atomically(tmp_path / "other", b"later")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": b"old", "other": b"later"}


def test_a_name_can_be_claimed_only_once(tmp_path):
    write_atomically(tmp_path / "file", b"first", replace=False)
    with pytest.raises(FileExistsError):
        write_atomically(tmp_path / "file", b"second", replace=False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]
