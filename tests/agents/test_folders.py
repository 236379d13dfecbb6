"""Output folders, with what people leave in them and on file systems without locks."""

import errno
import os
import subprocess
import sys

import pytest

from soccero_agents.folders import claim_folder
from soccero_gym import InputError

LITTER = [".DS_Store", "._run.json", "Thumbs.db", "desktop.ini", "notes.txt~", ".notes.txt.swp", "~$games.csv"]


def test_a_folder_of_litter_is_empty_and_only_our_drafts_are_removed(tmp_path):
    kept = [*LITTER, ".download.part"]
    for name in [*kept, ".run.json.123.part"]:
        (tmp_path / name).touch()
    (tmp_path / ".ipynb_checkpoints").mkdir()
    claim_folder(tmp_path, resuming=False).release()
    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {*kept, ".ipynb_checkpoints"}


def test_a_users_own_file_is_not_litter(tmp_path):
    (tmp_path / "Copy of results.json").touch()
    with pytest.raises(InputError, match="not empty"):
        claim_folder(tmp_path, resuming=False)


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
@pytest.mark.parametrize("code", [None, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EACCES])
def test_there_is_one_writer_at_a_time_with_or_without_locks(tmp_path, monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    claim_folder(tmp_path, resuming=False).release()  # as on a machine that has locks
    if code:
        monkeypatch.setattr("fcntl.flock", refuse)
    lock = claim_folder(tmp_path, resuming=False)
    if code == errno.ENOLCK:
        monkeypatch.undo()  # the second writer's machine has locks
    with pytest.raises(InputError, match="another process is writing" + (".*delete .*lock-holder" if code else "")):
        claim_folder(tmp_path, resuming=True)
    lock.release()
    claim_folder(tmp_path, resuming=False).release()


@pytest.mark.skipif(sys.platform == "win32", reason="has no flock")
def test_without_locks_a_killed_writer_does_not_keep_the_folder(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    die_holding = "import filelock, os, sys; lock = filelock.SoftFileLock(sys.argv[1]); lock.acquire(); os._exit(0)"
    subprocess.run([sys.executable, "-c", die_holding, tmp_path / ".lock-holder"], check=True)
    assert (tmp_path / ".lock-holder").exists()
    monkeypatch.setattr("fcntl.flock", refuse)
    claim_folder(tmp_path, resuming=True).release()
