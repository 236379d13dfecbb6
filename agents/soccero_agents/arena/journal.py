"""An output folder's record of finished blocks, from which an interrupted event goes on.

Its first line is the plan, and each later line a block with its checksum. A line that a crash cut
short, or that is damaged, is dropped and played again.
"""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from soccero_agents.arena.games import Played
from soccero_agents.arena.plan import Plan
from soccero_agents.folders import claim_folder, differences
from soccero_gym import InputError
from soccero_gym.files.atomic import write_atomically
from soccero_gym.files.models import check_format, reading

FORMAT, VERSION = "soccero-journal", 1
NAME = "journal.jsonl"
MAX_LINE_BYTES = 10_000_000


def _line(data: Any) -> bytes:
    text = json.dumps(data, separators=(",", ":"))
    return f'{{"crc32":{zlib.crc32(text.encode())},"data":{text}}}\n'.encode()


def _parsed(line: bytes) -> Any:
    try:
        data = json.loads(line)["data"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return data if _line(data) == line else None


class Journal:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self._path = folder / NAME
        self._lock = claim_folder(folder, resuming=self._path.is_file())
        header = {"format": FORMAT, "version": VERSION, "plan": json.loads(json.dumps(plan.to_data()))}
        try:
            if self._path.is_file():
                self._check(header["plan"])
            else:
                write_atomically(self._path, _line(header))
        except BaseException:
            self.close()
            raise

    def _check(self, plan: Any) -> None:
        with self._path.open("rb") as file, reading(self._path):
            stored = _parsed(file.readline(MAX_LINE_BYTES))
            check_format(stored, FORMAT, VERSION)
            if changed := differences(stored.get("plan"), plan, ignored=("rules_name",)):
                raise InputError(f"this folder holds another event ({changed}); repeat that one, or use another --out")

    def finished(self) -> Iterator[Played]:
        with self._path.open("rb") as file:
            file.readline()
            yield from filter(None, map(_parsed, iter(lambda: file.readline(MAX_LINE_BYTES), b"")))

    def add(self, played: Played) -> None:
        with self._path.open("a+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write((b"" if file.read(1) == b"\n" else b"\n") + _line(played))
            file.flush()
            os.fsync(file.fileno())

    def close(self) -> None:
        self._lock.release()
