"""Output folders: one writer at a time, and nothing overwritten."""

import contextlib
import fnmatch
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from soccero_gym import InputError
from soccero_gym.errors import shown

LOCK = ".lock"
MARKER = ".lock-holder"  # stands in for the lock on a file system that has none

_LITTER = (".*", "*~", "~$*", "#*#", "*.part", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "lost+found")


def is_litter(path: Path) -> bool:
    """Whether it is of the hidden or temporary files that file browsers, editors and notebooks leave."""
    return any(fnmatch.fnmatchcase(path.name.lower(), pattern) for pattern in _LITTER)


def claim_folder(folder: Path, resuming: bool, advice: str = "choose another --out") -> filelock.BaseFileLock:
    """Make the folder and lock it. Unless resuming, it must hold nothing but litter. The lock is freed if we die."""

    def refuse_unless_empty() -> None:
        if not resuming and not all(map(is_litter, folder.iterdir())):
            raise InputError(f"{folder} is not empty, and nothing is ever overwritten; {advice}")

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the output needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    refuse_unless_empty()
    lock = _locked(folder)
    try:
        refuse_unless_empty()
        for draft in filter(Path.is_file, folder.glob(".*.*[0-9].part")):  # what a killed writer left
            draft.unlink()
    except BaseException:
        lock.release()
        raise
    return lock


def _locked(folder: Path) -> filelock.BaseFileLock:
    """The marker is also taken where one is found, since another machine may see the folder without locks."""
    if _has_locks(folder) and not (folder / MARKER).exists():
        return _acquired(filelock.FileLock(folder / LOCK), folder)
    return _acquired(filelock.SoftFileLock(folder / MARKER), folder)


def _has_locks(folder: Path) -> bool:
    """Many network file systems have none.

    filelock takes some of their errors for a lock that is held. After others it uses the lock's own file as a marker,
    and an earlier run may have left that file.
    """
    if sys.platform == "win32":
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder, prefix=".") as file:
        try:
            fcntl.flock(file.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def _acquired(lock: filelock.BaseFileLock, folder: Path) -> filelock.BaseFileLock:
    for _ in range(2):  # the first try may only clear the marker of a process that has died
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            return lock
    # A marker that was left on another machine cannot be told from one that is in use.
    advice = f"; if it has ended, delete {lock.lock_file}" if isinstance(lock, filelock.SoftFileLock) else ""
    raise InputError(f"another process is writing to {folder}{advice}")


def _changes(before: Any, now: Any, place: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        before, now = dict(enumerate(before)), dict(enumerate(now))
    if isinstance(before, dict) and isinstance(now, dict):
        for key in {**before, **now}:
            yield from _changes(before.get(key), now.get(key), f"{place}.{key}" if place else str(key))
    elif before != now:
        yield place, before, now


def differences(before: Any, now: Any, ignored: tuple[str, ...] = ()) -> str:
    """What differs between two pieces of JSON data, in words; empty if nothing does."""
    changes = [change for change in _changes(before, now, "") if change[0] not in ignored]
    words = [f"{place} was {shown(old)}, now {shown(new)}" for place, old, new in changes[:8]]
    return "; ".join(words + [f"and {len(changes) - 8} more"] * (len(changes) > 8))
