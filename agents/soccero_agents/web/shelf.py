"""The replays that the page has opened, and their analyses. Nothing changes a replay once it is here."""

import functools
import hashlib
import threading
from collections.abc import Callable
from typing import Any

from soccero_agents.analysis import Analysis, analyse
from soccero_agents.web.frames import Data
from soccero_agents.web.page import MAX_VIEWED_MOVES
from soccero_gym import InputError
from soccero_gym.errors import blame_for, describe_error
from soccero_gym.replay import Replay

MAX_REPLAYS = 16
MAX_REPLAY_BYTES = 1_000_000
JUDGING = 0.25  # of an analysis's time; the rest goes on explaining the errors

_ONE_AT_A_TIME = threading.Lock()


class Study:
    """A replay, and its analysis, which is made in the background when it is first asked for."""

    def __init__(self, replay: Replay) -> None:
        self.replay, self.dropped = replay, False
        self.analysis: Analysis | None = None
        self._share, self._error = 0.0, ""
        self._begun = threading.Lock()

    def begin(self, analyst: Callable[[], Any]) -> None:
        if self._begun.acquire(blocking=False):
            self._share, self._error = 0.0, ""
            threading.Thread(target=self._analyse, args=(analyst,), daemon=True).start()

    def _analyse(self, analyst: Callable[[], Any]) -> None:
        try:
            with _ONE_AT_A_TIME:
                analysis = analyse(self.replay, analyst(), functools.partial(self._note, 0.0, JUDGING))
                analysis.explain_worst(functools.partial(self._note, JUDGING, 1.0))
                self.analysis = analysis
        except (Exception, SystemExit) as error:  # a thread has nobody to raise it to
            self._error = str(error) if isinstance(error, InputError) else blame_for(error) or describe_error(error)
            self._begun.release()

    def _note(self, start: float, end: float, done: int, total: int) -> None:
        if self.dropped:
            raise InputError("the replay is no longer on the server")
        self._share = start + (end - start) * done / max(1, total)

    def progress(self) -> Data:
        return {"ready": self.analysis is not None, "share": self._share, "failure": self._error}


class Shelf:
    """A replay's key comes from its contents. The one that was used longest ago makes room for a new one."""

    def __init__(self) -> None:
        self._studies: dict[str, Study] = {}
        self._lock = threading.Lock()

    def add(self, replay: Replay) -> str:
        if len(replay) > MAX_VIEWED_MOVES:
            raise InputError(f"the page takes up to {MAX_VIEWED_MOVES:,} moves, and this replay has {len(replay):,}")
        key = hashlib.sha256(bytes(replay)).hexdigest()[:16]
        with self._lock:
            self._studies[key] = self._studies.pop(key) if key in self._studies else Study(replay)
            if len(self._studies) > MAX_REPLAYS:
                self._studies.pop(next(iter(self._studies))).dropped = True
        return key

    def find(self, key: str) -> Study | None:
        with self._lock:
            if study := self._studies.pop(key, None):
                self._studies[key] = study
        return study
