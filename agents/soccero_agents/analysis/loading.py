"""Reading a replay that may have been cut short."""

import json
import re
from typing import Any

from soccero_gym import InputError
from soccero_gym.files import AnyPath, read_bytes, reading, user_path
from soccero_gym.replay import Replay
from soccero_gym.replay.file import MAX_BYTES

_MOVES = re.compile(r'"moves"\s*:\s*\[')
_MOVE = re.compile(r'\s*(\[\s*-?(?:0|[1-9]\d{0,8})\s*,\s*"[0-9]*"\s*,\s*"[0-9a-z]*"\s*\])\s*,?')
_PART_OF_A_MOVE = re.compile(r'(\]|\[[-\s\w",]{0,200})?')


def load_replay(source: AnyPath | bytes) -> Replay:
    """From a file or its contents, up to the last whole move. If one is damaged, the error names it."""
    if isinstance(source, bytes):
        if len(source) > MAX_BYTES:
            raise InputError(f"the file has {len(source):,} bytes, and the limit is {MAX_BYTES:,}")
        return Replay.from_data(_parsed(source), may_be_cut=True)
    contents = read_bytes(user_path(source), MAX_BYTES)
    with reading(source):
        return load_replay(contents)


def _parsed(contents: bytes) -> Any:
    try:
        return json.loads(contents)
    except (ValueError, RecursionError) as error:
        text = contents.decode("utf-8-sig", errors="replace")
        opening = _MOVES.search(text)
        try:
            heading = json.loads(text[: opening.end()] + "]}") if opening else None
        except (ValueError, RecursionError):
            heading = None
        if opening is None or not isinstance(heading, dict):
            raise InputError(f"damaged before its first move, or not JSON ({error})") from None
        return heading | {"moves": _whole_moves(text, opening.end())}


def _whole_moves(text: str, position: int) -> list[Any]:
    moves = []
    while move := _MOVE.match(text, position):
        moves.append(json.loads(move[1]))
        position = move.end()
    if not _PART_OF_A_MOVE.fullmatch(text[position:].strip(" \t\r\n\0")):
        raise InputError(f"damaged at move {len(moves) + 1}, which should look like " + '[514, "35", "0a1b"]')
    return moves
