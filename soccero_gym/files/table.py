"""CSV files, as spreadsheets and people save them."""

import csv
import difflib
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from soccero_gym.errors import InputError, shown
from soccero_gym.files.text import plain_name, read_text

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
