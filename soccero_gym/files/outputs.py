"""Writing a file whole or not at all, and never over a file of another kind."""

import contextlib
import itertools
import json
import os
import re
import secrets
import sys
import time
from pathlib import Path
from typing import Any, BinaryIO

from soccero_gym.errors import InputError
from soccero_gym.files.inputs import AnyPath, user_path

_DRAFT = re.compile(r"\..+\.[0-9]+\.part")
_ABANDONED_AFTER_SECONDS = 3600  # where no lock says whether a draft's writer lives
_MOST_SWEPT = 5000  # entries of a folder
_HEAD_BYTES = 65_536
_SIGNATURES = {b"\x89PNG": "png", b"GIF8": "gif", b"%PDF": "pdf", b"PK\x03\x04": "zip"}


def write_output(path: AnyPath, data: bytes) -> Path:
    """Write a file that a user has named. It replaces only a file of its own kind, and makes its folder if need be."""
    file = check_output(path, kind_of(data))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    return file


def check_output(path: AnyPath, kind: str) -> Path:
    """The path, unless it holds something that is not of that `kind_of`. A command asks before its long work."""
    file = user_path(path)
    if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raise InputError(f"{path} is a folder; give the name of a file")
    if os.path.exists(file):  # noqa: PTH110
        if not file.is_file():
            raise InputError(f"{path} is not a regular file; give another name")
        with file.open("rb") as opened:
            head = opened.read(_HEAD_BYTES)
        if head and kind_of(head) != kind:
            raise InputError(f"{path} holds a file of another kind, which is kept; give another name, or delete it")
    return file


def kind_of(data: bytes) -> str:
    """What a file is, by its contents.

    That is the "format" that begins our JSON, such as "soccero-replay"; "page" for a web page of ours; "png", "gif",
    "pdf" or "zip"; and for anything else its first line, such as a table's header.
    """
    head = data[:_HEAD_BYTES].removeprefix(b"\xef\xbb\xbf")
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    if named := re.match(rb'\s*\{\s*"format"\s*:\s*"(soccero-[a-z-]+)"', head):
        return named[1].decode()
    if head.startswith(b"<!doctype html>"):
        return "page" if re.search(rb"<title>[^<]*Soccero", head) else "another program's page"
    if keyed := re.match(rb'\s*\{\s*("[^"]*")', head):
        return "JSON that begins with " + keyed[1].decode(errors="replace")
    return head.splitlines()[0].decode(errors="replace") if head else ""


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, (json.dumps(data, indent=2, allow_nan=False) + "\n").encode())


def write_atomically(path: Path, data: bytes, *, replace: bool = True) -> None:
    """After a crash or a full disk, `path` has its old contents or the new ones. An error names it.

    On Linux the data has no name until it is whole, so a killed writer leaves nothing. Elsewhere it leaves a hidden
    draft, which a later write to that folder removes. Without `replace`, a file that is there raises FileExistsError.
    """
    draft = path.with_name(f".{path.name[:50]}.{secrets.randbits(48)}.part")
    try:
        if not _write_unnamed(path, draft, data, replace):
            _remove_abandoned_drafts(path.parent)
            with draft.open("wb") as file:
                _fill(file, data)
                if sys.platform == "win32":  # which renames no open file
                    file.close()
                _name(draft, path, replace)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _write_unnamed(path: Path, draft: Path, data: bytes, replace: bool) -> bool:
    """False if this system or this disk cannot."""
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb"))
            descriptors = os.open("/proc/self/fd", os.O_RDONLY)
        except (AttributeError, OSError):
            return False
        stack.callback(os.close, descriptors)
        _fill(file, data)
        _remove_abandoned_drafts(path.parent)
        try:
            os.link(str(file.fileno()), draft, src_dir_fd=descriptors)
        except OSError:
            return False
        _name(draft, path, replace)
        return True


def _name(draft: Path, path: Path, replace: bool) -> None:
    if not replace:
        try:
            return os.link(draft, path)
        except OSError:  # the name is taken, which raises again, or this disk has no links
            path.touch(exist_ok=False)
    draft.replace(path)
    return None


def _fill(file: BinaryIO, data: bytes) -> None:
    _lock(file)
    file.write(data)
    file.flush()
    os.fsync(file.fileno())


def _lock(file: BinaryIO) -> bool:
    """Whether we now hold its lock, which lasts until it is closed or we die."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer locks its draft before the first byte, so one that has bytes and no lock has lost its writer."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in itertools.islice(entries, _MOST_SWEPT):
            if _DRAFT.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
                draft = Path(entry.path)
                with contextlib.suppress(OSError):
                    facts = draft.stat()
                    with draft.open("rb") as file:
                        is_free = facts.st_size > 0 and _lock(file)
                    if is_free or time.time() - facts.st_mtime > _ABANDONED_AFTER_SECONDS:
                        draft.unlink()
