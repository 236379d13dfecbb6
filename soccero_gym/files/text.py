"""The one place where a user's file becomes text."""

import os
import re
from pathlib import Path

import chardet

from soccero_gym.errors import InputError, shown

AnyPath = str | os.PathLike[str]

MAX_FILE_BYTES = 1_000_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b]|\x1a\\s*\\Z")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def user_path(given: AnyPath) -> Path:
    """A path as a user gives it, where `~` is the home folder if there is one."""
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise InputError(f"{shown(given)} is not a path")
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises for a name such as ~draft.toml)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a regular file of at most `limit` bytes."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path}: the file has {size:,} bytes, and the limit is {limit:,}")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ends, as text with plain spaces and newlines."""
    data = read_bytes(path)
    sample = data.replace(b"\x1a", b" ")  # DOS ends a file with this byte, which chardet takes for binary data
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)["encoding"]
    try:
        text = _INVISIBLE.sub("", data.decode(encoding)) if encoding else None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8, UTF-16 or Windows-1252 text") from None
    if text is None or _CONTROL.search(text):
        raise InputError(f"{path}: not a text file; save it as plain text, or a spreadsheet as CSV")
    return re.sub("\r+\n|\r", "\n", _ODD_SPACES.sub(" ", text))


def plain_name(text: str) -> str:
    """A key or a name without its letter case and stray spaces. Spaces and hyphens inside are underscores."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def beside(file: Path, written: str) -> Path:
    """A path written inside `file`: relative to that file, with either kind of slash."""
    return file.parent / user_path(written.strip().replace("\\", "/"))
