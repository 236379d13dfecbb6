"""The one place where a user's file becomes text."""

import codecs
import re
from os import PathLike
from pathlib import Path

from soccero_gym.errors import InputError

AnyPath = str | PathLike[str]

MAX_FILE_BYTES = 1_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b]|\x1a\\s*\\Z")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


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


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data.count(0) > len(data) // 4:  # UTF-16 without a mark: Latin text has a zero in every other byte
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line ends, as text with plain spaces and newlines."""
    data = read_bytes(path)
    try:
        text = _INVISIBLE.sub("", data.decode(_encoding(data)))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8, UTF-16 or Windows-1252 text") from None
    if _CONTROL.search(text):
        raise InputError(f"{path}: not a text file; save it as plain text, or a spreadsheet as CSV")
    return re.sub("\r+\n|\r", "\n", _ODD_SPACES.sub(" ", text))


def plain_name(text: str) -> str:
    """A key or a name without its letter case and stray spaces. Spaces and hyphens inside are underscores."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def beside(file: Path, written: str) -> Path:
    """A path written inside `file`: relative to that file, with either kind of slash."""
    return file.parent / Path(written.strip().replace("\\", "/")).expanduser()
