"""The referee's card, with an entry for each sum of two dice, and the chart that says what an entry leads to."""

import functools
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from soccero_gym.engine import names
from soccero_gym.errors import InputError, listed, shown, unknown
from soccero_gym.files import Model, plain_keys, plain_name, read_table, read_toml, reading, shipped, whole_cell

# Charts: what a referee's letter, mood and number lead to

LETTERS = ("M", "K")
MOODS = ("FR", "NR", "HR")
NUMBERS = range(1, 13)

_CALLS = [call.replace("_", " ") for call in names.CALLS[: names.OFFSIDES]]
_CARDS = [card.replace("_", " ") for card in names.CARDS if card]
_KEYS = [f"[{letter}] {mood} {number}" for letter in LETTERS for mood in MOODS for number in NUMBERS]

Chart = tuple[tuple[str, str], ...]  # ("[M] FR 10", "direct attack + yellow tackler"), in a fixed order


def parse_outcome(text: str) -> tuple[int, int]:
    """A call, and perhaps a card after `+`, as the engine's numbers."""
    call, *cards = (plain_name(part).replace("_", " ").replace("defense", "defence") for part in text.split("+"))
    if call not in _CALLS:
        raise InputError(f"{unknown('call', call, _CALLS)}; a card follows a +")
    if len(cards) > 1 or (cards and cards[0] not in _CARDS):
        raise InputError(unknown("card", " + ".join(cards), _CARDS))
    return _CALLS.index(call), 1 + _CARDS.index(cards[0]) if cards else names.NO_CARD


def _plain_outcome(text: str) -> str:
    call, card = parse_outcome(text)
    return _CALLS[call] + (f" + {_CARDS[card - 1]}" if card else "")


def _in_order(outcomes: Any) -> Chart:
    try:
        outcomes = dict(outcomes)
    except (TypeError, ValueError):
        raise InputError(
            f'should be a file, or map entries such as "[M] FR 9" to outcomes, not {shown(outcomes)}'
        ) from None
    for key, outcome in outcomes.items():
        if key not in _KEYS or not isinstance(outcome, str):
            raise InputError(f'{shown(key)} should be an entry such as "[M] FR 9", with an outcome in words')
    return tuple((key, _plain_outcome(outcomes[key])) for key in _KEYS if key in outcomes)


def _unless_ours(outcomes: Any) -> Chart | None:
    """Our own chart is None, however it was given, so that equal settings make equal rules."""
    return None if outcomes is None or _in_order(outcomes) == house_chart() else _in_order(outcomes)


ChartSetting = Annotated[Chart | None, BeforeValidator(_unless_ours)]


def _row_keys(letter: str, mood: str, number: str) -> list[str]:
    """A row may stand for both letters, and for a range of numbers."""
    letter, mood = letter.strip("[]() ").upper(), mood.upper()
    if letter not in (*LETTERS, "BOTH"):
        raise InputError(unknown("letter", letter, (*LETTERS, "both")))
    if mood not in MOODS:
        raise InputError(unknown("mood", mood, MOODS))
    ends = [whole_cell(end.strip()) for end in re.split("to|-|\u2013", number.lower(), maxsplit=1)]
    first, last = ends[0] or 0, ends[-1] or 0
    if first not in NUMBERS or last not in NUMBERS or first > last:
        raise InputError(f'number {shown(number)} should be from 1 to 12, or a range such as "7 to 10"')
    return [f"[{each}] {mood} {n}" for each in LETTERS if letter in (each, "BOTH") for n in range(first, last + 1)]


def read_chart(path: Path) -> Chart:
    """A CSV with the columns letter, mood, number and outcome."""
    outcomes: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, cells in read_table(path, ("letter", "mood", "number", "outcome")):
        with reading(f"{path}, line {line}"):
            for key in _row_keys(cells["letter"], cells["mood"], cells["number"]):
                if key in outcomes:
                    raise InputError(f"{key} is also on line {lines[key]}")
                outcomes[key], lines[key] = _plain_outcome(cells["outcome"]), line
    if not outcomes:
        raise InputError(f"{path}: no rows below the header")
    return _in_order(outcomes)


@functools.cache
def house_chart() -> Chart:
    return read_chart(shipped("charts")["house"])


# Cards: a home and an away column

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
