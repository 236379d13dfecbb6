"""Decision charts: what a referee's letter, mood and number lead to."""

import functools
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from soccero_gym.engine import names
from soccero_gym.errors import InputError, shown, unknown
from soccero_gym.files.models import reading
from soccero_gym.files.shipped import shipped
from soccero_gym.files.table import read_table, whole_cell
from soccero_gym.files.text import plain_name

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
