"""Referee cards: an entry for each sum of two dice, in a home and an away column."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from soccero_gym.engine import names
from soccero_gym.errors import InputError, listed, shown
from soccero_gym.files.models import Model, reading
from soccero_gym.files.table import read_table, whole_cell
from soccero_gym.files.toml import plain_keys, read_toml
from soccero_gym.rules.chart import LETTERS, NUMBERS, Chart, house_chart, parse_outcome

SUMS = range(2, 13)

_WORDS = {"OFFSIDES": names.OFFSIDES, "RED? VAR": names.RED_REVIEW, "PEN? VAR": names.PENALTY_REVIEW}
_SPELLINGS = {"OFFSIDE": "OFFSIDES", "OFFSIDES": "OFFSIDES", "REDVAR": "RED? VAR", "PENVAR": "PEN? VAR"}
_CHART_ENTRY = re.compile(r"(?:\[ ?([MK]) ?\]|\( ?([MK]) ?\)|([MK]))? ?([FNH]R) ?([0-9]{1,4})")


def plain_entry(written: Any) -> str:
    """An entry in its printed form: `k hr8` is `[K] HR 8`."""
    text = " ".join(written.upper().split()) if isinstance(written, str) else ""
    if word := _SPELLINGS.get(re.sub("[ ?]", "", text)):
        return word
    found = _CHART_ENTRY.fullmatch(text)
    if not found:
        forms = "FR, NR or HR and a number, perhaps after [M] or [K]; OFFSIDES; RED? VAR; or PEN? VAR"
        raise InputError(f"{shown(written)} is not an entry; write {forms}")
    if int(found[5]) not in NUMBERS:
        raise InputError(f"the number in {shown(written)} should be from 1 to 12")
    letter = found[1] or found[2] or found[3]
    return f"{f'[{letter}] ' if letter else ''}{found[4]} {int(found[5])}"


def _plain_column(entries: Any) -> tuple[str, ...]:
    entries = listed(entries, 1000)
    if not isinstance(entries, list) or len(entries) != len(SUMS):
        count = f"{len(entries)} entries" if isinstance(entries, list) else shown(entries)
        raise InputError(f"needs a list of 11 entries, for the sums 2 to 12, not {count}")
    column = []
    for total, entry in zip(SUMS, entries, strict=True):
        with reading(f"roll {total}"):
            column.append(plain_entry(entry))
    return tuple(column)


Column = Annotated[tuple[str, ...], BeforeValidator(_plain_column)]


class RefereeCard(Model):
    home: Column
    away: Column

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        return super()._refuse_unknown_keys(plain_keys(data) if isinstance(data, dict) else data)  # type: ignore[operator]


def ruling(entry: str, chart: Chart | None) -> tuple[int, int]:
    """The engine's call and card for an entry. An entry without a letter needs both charts to agree."""
    if entry in _WORDS:
        return _WORDS[entry], names.NO_CARD
    outcomes = dict(chart or house_chart())
    keys = [entry] if entry.startswith("[") else [f"[{letter}] {entry}" for letter in LETTERS]
    if missing := [key for key in keys if key not in outcomes]:
        raise InputError(f"the chart has no row for {missing[0]}")
    if len({outcomes[key] for key in keys}) > 1:
        raise InputError(f"{entry} needs [M] or [K], because the two charts differ on it")
    return parse_outcome(outcomes[keys[0]])


def read_card(path: Path) -> RefereeCard:
    """A CSV with the columns roll, home and away, or a TOML file with the lists home and away."""
    columns = read_toml(path) if path.suffix.lower() == ".toml" else _read_columns(path)
    with reading(path):
        return RefereeCard.checked(columns)


def _read_columns(path: Path) -> dict[str, Any]:
    columns: dict[str, dict[int, str]] = {"home": {}, "away": {}}
    lines: dict[int, int] = {}
    for line, cells in read_table(path, ("roll", "home", "away")):
        total = whole_cell(cells["roll"])
        if total is None or total not in SUMS:
            raise InputError(f"{path}, line {line}: roll {shown(cells['roll'])} should be from 2 to 12")
        if total in lines:
            raise InputError(f"{path}, line {line}: roll {total} is also on line {lines[total]}")
        lines[total] = line
        for side, column in columns.items():
            with reading(f"{path}, line {line}, roll {total}, column {side}"):
                column[total] = plain_entry(cells[side])
    if missing := [str(total) for total in SUMS if total not in lines]:
        raise InputError(f"{path}: no row for roll {', '.join(missing)}")
    return {side: [column[total] for total in SUMS] for side, column in columns.items()}
