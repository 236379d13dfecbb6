"""The replay file. What is written here is frozen: a change needs a new version, and the old must still open."""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from soccero_gym.errors import InputError, listed, shown
from soccero_gym.files import check_format, reading
from soccero_gym.game import Game
from soccero_gym.rules import Rules

FORMAT, VERSION = "soccero-replay", 1
MAX_BYTES, MAX_MOVES, MAX_NAME = 10_000_000, 250_000, 1000

_KEYS = ("format", "version", "names", "rules", "start", "score", "moves")
_CHECKED = ("phase", "to_move", "half", "turn", "score", "points", "restart", "ball", "players", "yellow", "shootout")
_DICE, _CHECK = re.compile("[1-6]{0,144}"), re.compile("[0-9a-f]{4}")


class Entry(NamedTuple):
    """One move."""

    number: int  # an action, or -1 for the sandglass
    dice: str  # the faces that it rolled
    check: str  # of the position that it led to

    @classmethod
    def of(cls, number: int, after: Game) -> "Entry":
        position = after.position()
        text = json.dumps([position[key] for key in _CHECKED], separators=(",", ":"))
        return cls(number, "".join(map(str, after.last_dice)), f"{zlib.crc32(text.encode()) & 0xFFFF:04x}")


def checked_names(names: Any) -> tuple[str, str]:
    names = listed(names, 3)
    if not isinstance(names, list) or len(names) != 2 or not all(isinstance(name, str) for name in names):
        raise InputError(f"names must be two texts, for home and away, not {shown(names)}")
    if max(map(len, names)) > MAX_NAME:
        raise InputError(f"a name may have at most {MAX_NAME:,} characters")
    return str(names[0]), str(names[1])


def encode(start: Game, entries: Sequence[Entry], names: Sequence[str], score: Sequence[int]) -> bytes:
    """JSON, with a line for each key and each move."""
    values = (FORMAT, VERSION, names, start.rules.to_data(), {**start.position(), **start.memory()}, score)
    lines = [
        f'"{key}":{json.dumps(value, separators=(",", ":"))},' for key, value in zip(_KEYS[:-1], values, strict=True)
    ]
    moves = ",\n".join(f'[{number},"{dice}","{check}"]' for number, dice, check in entries)
    return "\n".join(["{", *lines, '"moves":[', moves, "]}", ""]).encode()


def decode(data: Any) -> tuple[Game, list[Entry], tuple[str, str], Any]:
    """What `encode` was given. The game has the dice of all the moves, which are still to be played."""
    check_format(data, FORMAT, VERSION)
    if missing := [key for key in _KEYS if key not in data]:
        raise InputError(f"{missing[0]} is missing")
    names, rules, entries = checked_names(data["names"]), Rules.from_data(data["rules"]), _entries(data["moves"])
    with reading("start"):
        start = Game.from_position(rules, data["start"], dice=(int(face) for each in entries for face in each.dice))
    return start, entries, names, data["score"]


def _entries(moves: Any) -> list[Entry]:
    if not isinstance(moves, list):
        raise InputError(f"moves must be a list, not {shown(moves)}")
    if len(moves) > MAX_MOVES:
        raise InputError(f"there are {len(moves):,} moves, and the limit is {MAX_MOVES:,}")
    for index, move in enumerate(moves, 1):
        fits = isinstance(move, list) and [type(part) for part in move] == [int, str, str]
        if not (fits and _DICE.fullmatch(move[1]) and _CHECK.fullmatch(move[2])):
            raise InputError(f'move {index} should look like [514, "35", "0a1b"], not {shown(move)}')
    return [Entry(*move) for move in moves]
