"""A table as Markdown, which a terminal can show too, as CSV or as LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from soccero_gym.errors import printable

__all__ = ["as_code", "as_csv", "latex", "markdown"]

_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line's end, these two would be its arguments
    "*": "{*}",
}


def markdown(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """The first column is aligned left, the others right."""
    cells = [[printable(str(cell), "?").replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    aligned = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in aligned)


def as_code(text: str) -> str:
    """For Markdown that is to be rendered, where a user's text must not become a link or a tag."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def latex(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """The same as a `tabular`, which needs no package."""
    signs = str.maketrans(_LATEX)
    top, *body = (" & ".join(printable(str(cell), "?").translate(signs) for cell in row) for row in (header, *rows))
    lines = [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\hline", rf"{top} \\", r"\hline"]
    return "\n".join([*lines, *(rf"{row} \\" for row in body), r"\hline", r"\end{tabular}"])


def as_csv(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """The first row's keys are the header."""
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(rows):
        if number == 0:
            writer.writerow(map(_as_text_cell, row))
        writer.writerow(map(_as_text_cell, row.values()))
    return text.getvalue().encode(errors="replace")


def _as_text_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@")) or value.startswith(tuple("\t\r\n"))
    )
    return f"'{value}" if is_formula else value
