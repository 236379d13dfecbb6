"""An output folder's record of finished blocks, from which an interrupted event goes on.

Its first line is the plan, and each later line a block with its checksum. A block that a crash cut
short, or that is damaged, is reported and played again. Version 2 adds to a block the traces of its
two managers, and its luck.
"""

import json
import os
import sys
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.analysis import LuckMeter
from soccero_agents.arena.games import Played
from soccero_agents.arena.plan import Block, Plan
from soccero_agents.arena.stored import check_block
from soccero_agents.folders import claim_folder, differences
from soccero_gym import InputError
from soccero_gym.errors import printable
from soccero_gym.files.atomic import write_atomically
from soccero_gym.files.models import check_format, reading

FORMAT, VERSION = "soccero-journal", 2
NAME = "journal.jsonl"
MAX_LINE_BYTES = 10_000_000
MOST_COMPLAINTS = 3


class Entry(NamedTuple):
    """A block that the journal holds."""

    offset: int  # of its line
    traces: list[str | None]
    has_forfeits: bool


def _compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _line(data: Any) -> bytes:
    text = _compact(data)
    return f'{{"crc32":{zlib.crc32(text.encode())},"data":{text}}}\n'.encode()


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"cut short or damaged, not JSON ({error})") from None
    if not isinstance(parsed, dict) or "data" not in parsed:
        raise InputError("data: missing")
    return parsed


def _grown(stored: dict[str, Any], plan: dict[str, Any]) -> dict[str, Any]:
    """The stored plan, with any rungs that the ladder has gained since. Its blocks are blocks of that one too."""
    keys = [key for key in ("entrants", "pairings") if isinstance(stored.get(key), list)]
    return stored | {key: stored[key] + plan[key][len(stored[key]) :] for key in keys}


class Journal:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self.path = folder / NAME
        self.entries: dict[Block, Entry] = {}  # in the order in which they were played
        self._plan = plan
        self._header = {"format": FORMAT, "version": VERSION, "plan": json.loads(json.dumps(plan.to_data()))}
        self._luck_columns = LuckMeter(plan.rules, np.zeros(1, int)).totals().shape[1] if plan.luck else 0
        self._is_header_old = False
        self._lock = claim_folder(folder, resuming=self.path.is_file())
        try:
            if self.path.is_file():
                self._check_header()
                self._find_blocks()
            else:
                write_atomically(self.path, _line(self._header))
        except BaseException:
            self.close()
            raise

    def _check_header(self) -> None:
        plan: Any = self._header["plan"]
        with self.path.open("rb") as file, reading(self.path):
            try:
                line = _parsed(file.readline(MAX_LINE_BYTES))
                check_format(line["data"], FORMAT, VERSION)
                if not isinstance(stored := line["data"].get("plan"), dict):
                    raise InputError("plan: missing, or not a mapping")
            except InputError as error:
                raise InputError(f"line 1: {error}; use another --out") from None
            stored = _grown(stored, plan) if self._plan.agents else stored
            if changed := differences(stored, plan, ignored=("rules_name",)):
                raise InputError(f"this folder holds another event ({changed}); repeat that one, or use another --out")
            if line.get("crc32") != zlib.crc32(_compact(line["data"]).encode()):
                raise InputError(
                    "line 1: crc32 does not fit its plan, so the games may be another's; use another --out"
                )
        self._is_header_old = line["data"] != self._header

    def _find_blocks(self) -> None:
        complaints = []
        with self.path.open("rb") as file:
            offset = len(file.readline())
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 2):
                try:
                    if line.strip():
                        self._note(line, offset)
                except InputError as error:
                    complaints.append(f"{self.path}: line {number} is left out: {error}")
                offset += len(line)
        for complaint in complaints[:MOST_COMPLAINTS]:
            print(printable(complaint), file=sys.stderr)

    def _note(self, line: bytes, offset: int) -> None:
        parsed = _parsed(line)
        played = parsed["data"]
        check_block(played, self._plan, self._luck_columns)
        if parsed.get("crc32") != zlib.crc32(_compact(played).encode()):
            raise InputError("crc32 does not fit its data")
        entry = Entry(offset, played.get("traces", [None, None]), bool(played["forfeited"]))
        self.entries.setdefault(Block(*played["block"]), entry)

    def read(self, block: Block) -> Played:
        with self.path.open("rb") as file:
            file.seek(self.entries[block].offset)
            played: Played = json.loads(file.readline())["data"]
        return played

    def add(self, played: Played) -> None:
        if self._is_header_old:
            self._renew_header()
        try:
            with self.path.open("a+b") as file:
                file.seek(-1, os.SEEK_END)
                file.write((b"" if file.read(1) == b"\n" else b"\n") + _line(played))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def _renew_header(self) -> None:
        old, newline, blocks = self.path.read_bytes().partition(b"\n")
        new = _line(self._header)
        write_atomically(self.path, new + blocks)
        shift = len(new) - len(old + newline)
        self.entries = {block: entry._replace(offset=entry.offset + shift) for block, entry in self.entries.items()}
        self._is_header_old = False

    def close(self) -> None:
        self._lock.release()
