"""Output folders: one writer at a time, and nothing overwritten."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from soccero_gym import InputError
from soccero_gym.errors import shown

LOCK = ".lock"


def claim_folder(folder: Path, resuming: bool, advice: str = "choose another --out") -> filelock.BaseFileLock:
    """Make the folder and lock it. Unless resuming, it must be empty. The system frees the lock if we die."""

    def refuse_unless_empty() -> None:
        if not resuming and any(path.name != LOCK and path.suffix != ".part" for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty, and nothing is ever overwritten; {advice}")

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the output needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    refuse_unless_empty()
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is writing to {folder}") from None
    try:
        refuse_unless_empty()
    except InputError:
        lock.release()
        raise
    for draft in folder.glob(".*.part"):  # what a killed writer left
        draft.unlink()
    return lock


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
