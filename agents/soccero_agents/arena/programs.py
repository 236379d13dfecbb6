"""A manager in any language: a program that reads a line of JSON for each decision, and answers with one.

docs/evaluation.md describes the protocol. A program is always started by a host process, which keeps
its clock and ends all that it leaves.
"""

import contextlib
import json
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from soccero_agents.arena.answers import NO_ACTION, Answers, Forfeit, joined
from soccero_agents.workers.processes import end_descendants
from soccero_gym import Game, Games, InputError
from soccero_gym.errors import shown

PREFIX = "program="
PROTOCOL = 1
MAX_LINE_BYTES = 65_536
MAX_LOG_BYTES = 1_000_000  # of standard error, each time that it is started
SECONDS_TO_FINISH = 0.5  # once its input has ended


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: str  # where it was named, and is run
    files: tuple[str, ...]  # that its arguments name

    @classmethod
    def parse(cls, text: str) -> Self:
        """Split as a shell would, quotes included, but with nothing expanded."""
        try:
            words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
        except ValueError as error:
            raise InputError(f"{PREFIX}{text}: {str(error).lower()}") from None
        if not words or "\0" in text:
            raise InputError(f'{PREFIX} needs a command, as in "{PREFIX}node manager.js", not {shown(text)}')
        files = [str(Path(word).absolute()) for word in words[1:] if os.path.isfile(word)]  # noqa: PTH113 (long words)
        return cls(tuple(words), str(Path.cwd()), tuple(files))

    def locate(self) -> str:
        """The executable, on the machine that is to run it."""
        for path in (self.folder, *self.files):
            if not Path(path).exists():
                raise InputError(f"{path} is missing; on a cluster, every node needs a program at the same path")
        name = self.words[0]
        found = shutil.which(name if Path(name).name == name else Path(self.folder, name))
        if found is None:
            raise InputError(f"there is no executable {shown(name)}; no shell is used, so name any interpreter first")
        return str(Path(found).absolute())


def question(game: Game, seed: int) -> dict[str, Any]:
    board = game.rules.board
    return {
        "protocol": PROTOCOL,
        "legal_actions": game.legal_actions(),
        "position": game.position(),
        "memory": game.memory(),
        "board": {"width": board.width, "height": board.height},
        "seed": seed,
    }


def action_in(line: bytes) -> int:
    if len(line) > MAX_LINE_BYTES:
        raise Forfeit(f"it wrote a line of more than {MAX_LINE_BYTES:,} bytes")
    try:
        action = json.loads(line)["action"]
    except (ValueError, KeyError, TypeError, RecursionError):
        action = None
    if type(action) is not int:
        raise Forfeit(f'it wrote {shown(line.decode(errors="replace").strip())} in place of {{"action": N}}')
    return action


def _read_lines(output: IO[bytes], lines: queue.Queue[bytes]) -> None:
    """Stops at a line that nobody asked for, so that a flood fills no memory."""
    with output:
        while lines.qsize() < 2 and (line := output.readline(MAX_LINE_BYTES + 1)):
            lines.put(line)


def _relay_log(log: IO[bytes]) -> None:
    room = MAX_LOG_BYTES
    with log:
        while text := os.read(log.fileno(), 65_536):
            if room > 0:
                room -= len(text)
                with contextlib.suppress(OSError):
                    os.write(2, text if room > 0 else b"\n(the rest of this program's log is left out)\n")


class Program:
    """Started when it is first needed, and again after a forfeit. `moved` is called after each of its answers."""

    def __init__(self, command: Command, moved: Callable[[], None]) -> None:
        self._command = command
        self._moved = moved
        self.executable = command.locate()
        self._process: Any = None
        self._start()

    def _start(self) -> None:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            self._process = subprocess.Popen(
                [self.executable, *self._command.words[1:]], cwd=self._command.folder, **pipes
            )
        except OSError as error:
            raise Forfeit(f"{self.executable} could not be started: {error.strerror}") from None
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._is_new = True
        threading.Thread(target=_read_lines, args=(self._process.stdout, self._lines), daemon=True).start()
        threading.Thread(target=_relay_log, args=(self._process.stderr,), daemon=True).start()

    def __call__(self, games: Games) -> Answers:
        seeds = (games.states["stream"] >> np.uint64(33)).tolist()  # the copies' own, which are not the dice to come
        try:
            if self._process is None:
                self._start()
            return joined(map(self._ask, games, seeds))
        except Forfeit:
            self.close()
            raise

    def _ask(self, game: Game, seed: int) -> Answers:
        asked = question(game, seed) | ({"rules": game.rules.to_data()} if self._is_new else {})
        line = json.dumps(asked, separators=(",", ":")).encode() + b"\n"
        start = time.perf_counter()
        with contextlib.suppress(OSError):  # if it has stopped reading, waiting for its answer finds out why
            os.write(self._process.stdin.fileno(), line)
        action = action_in(self._next_line())
        seconds = 0.0 if self._is_new else time.perf_counter() - start  # starting up is not a move
        if not self._lines.empty():
            raise Forfeit("it wrote more than one line for a decision; a log belongs on standard error")
        self._is_new = False
        self._moved()
        return Answers(np.array([action if 0 <= action < game.rules.board.actions else NO_ACTION]), seconds, None)

    def _next_line(self) -> bytes:
        while True:
            status = self._process.poll()
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=0.1)
            if status is not None:
                raise Forfeit(f"its process died, with status {status}")

    def close(self) -> None:
        if self._process is not None:
            self._process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_FINISH)
            self._process = None
            end_descendants()
