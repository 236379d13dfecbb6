"""The one place where a user's file is found and read: as text, as TOML, or as a table."""

import csv
import difflib
import io
import os
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from soccero_gym.errors import InputError, shown, unknown

AnyPath = str | os.PathLike[str]

MAX_FILE_BYTES = 1_000_000

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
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
    found = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    if found is None or _CONTROL.search(text := _INVISIBLE.sub("", str(found))):
        raise InputError(f"{path}: not a text file; save it as plain text, or a spreadsheet as CSV")
    return re.sub("\r+\n|\r", "\n", _ODD_SPACES.sub(" ", text))


def plain_name(text: str) -> str:
    """A key or a name without its letter case and stray spaces. Spaces and hyphens inside are underscores."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def beside(file: Path, written: str) -> Path:
    """A path written inside `file`: relative to that file, with either kind of slash."""
    return file.parent / user_path(written.strip().replace("\\", "/"))


# The files in configs/, which the wheel carries inside the package

_PACKAGE = Path(__file__).parent.parent
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def shipped(folder: str) -> dict[str, Path]:
    """The files in one folder of configs/, by name."""
    paths = sorted((CONFIGS / folder).glob("[a-zA-Z0-9]*"))  # not the hidden files that copying and editors leave
    return {path.stem: path for path in paths if path.suffix in (".toml", ".csv")}


def locate(kind: str, folder: str, given: AnyPath, within: Path | None = None) -> Path:
    """A shipped file by name, or else a path, which is relative to the file `within` if it was written in one."""
    names = shipped(folder)
    if isinstance(given, str) and plain_name(given) in names:
        return names[plain_name(given)]
    path = user_path(given) if within is None else beside(within, str(given))
    looks_like_a_name = isinstance(given, str) and not set(given) & set("./\\")
    if looks_like_a_name and (len(str(given)) > 100 or not path.is_file()):
        raise InputError(f"{unknown(kind, given, names)}, or the path of a file")
    return path


# TOML, with keys and true or false in any letter case

_SWITCH = re.compile(r"^([^#=\n]+=[ \t]*)(true|false)(?=[ \t]*(?:#|$))", re.IGNORECASE | re.MULTILINE)


def read_toml(path: Path) -> dict[str, Any]:
    text = _SWITCH.sub(lambda found: found[1] + found[2].lower(), read_text(path))
    try:
        return plain_keys(tomllib.loads(text))
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def plain_keys(table: dict[Any, Any]) -> dict[str, Any]:
    """The same tables with plain keys. Two keys that become one are ambiguous."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := plain_name(str(key))) in plain:
            raise InputError(f"{name} is given twice, in different spellings")
        plain[name] = plain_keys(value) if isinstance(value, dict) else value
    return plain


# CSV, as spreadsheets and people save it

_DELIMITERS = ",;\t|"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def _split(text: str, delimiter: str, path: Path) -> list[tuple[int, list[str]]]:
    """The rows that have something in them, each with its line number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _missing_column(path: Path, line: int, header: list[str], columns: Sequence[str]) -> InputError:
    missing = next(column for column in columns if column not in header)
    close = difflib.get_close_matches(missing, [name[:80] for name in header[:100] if name not in columns], n=1)
    hint = f" (is {close[0]!r} meant to be {missing!r}?)" if close else ""
    return InputError(f"{path}, line {line}: no column {missing!r}{hint}; the header needs {', '.join(columns)}")


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows below the first line that names all the columns, in any order.

    Titles above it, empty rows, lines that start with `# `, repeats of the header and other named
    columns are passed over.
    """
    text = read_text(path)
    nearest: tuple[int, int, list[str]] = (0, 1, [])
    for delimiter in _DELIMITERS:
        rows = _split(text, delimiter, path)
        for index, (line, cells) in enumerate(rows[:100]):
            header = [plain_name(cell) for cell in cells]
            found = sum(column in header for column in columns)
            if found == len(columns):
                return _body(path, line, header, rows[index + 1 :], columns)
            nearest = max(nearest, (found, line, header), key=lambda each: each[0])
    raise _missing_column(path, nearest[1], nearest[2], columns)


def _body(
    path: Path, header_line: int, header: list[str], rows: list[tuple[int, list[str]]], columns: Sequence[str]
) -> list[Row]:
    for column in columns:
        if header.count(column) > 1:
            raise InputError(f"{path}, line {header_line}: the column {column!r} is there twice")
    body = []
    for line, cells in rows:
        if cells[0].startswith("# ") or [plain_name(cell) for cell in cells] == header:
            continue
        if extra := [cell for cell in cells[len(header) :] if cell]:
            raise InputError(f"{path}, line {line}: {shown(extra[0])} is beyond the last column")
        named = dict(zip(header, cells, strict=False))
        body.append(Row(line, {column: named.get(column, "") for column in columns}))
    return body


def whole_cell(text: str) -> int | None:
    """A small whole number, also as a spreadsheet shows it: 7, 07, 7.0 or 7,00. Otherwise None."""
    found = re.fullmatch(r"'?\+?([0-9]{1,6})(?:[.,]0{1,2})?", text)
    return int(found[1]) if found else None
