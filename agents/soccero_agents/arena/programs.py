"""A manager in any language: a program that reads a line of JSON for each decision, and answers with one.

docs/evaluation.md describes the protocol. A program is always started inside a `Sandbox`, which keeps
its clock and ends all that it leaves.
"""

import codecs
import contextlib
import functools
import json
import os
import queue
import secrets
import shlex
import shutil
import subprocess
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from soccero_agents.arena.sandbox import FORFEIT_AFTER, NO_ACTION, Fault, Sandbox
from soccero_agents.terminal import as_text
from soccero_agents.workers import end_descendants
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.compiling import Array, Masks
from soccero_gym.errors import positive_number, shown
from soccero_gym.files import AnyPath

__all__ = ["ProgramManager"]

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


def question(game: Game, seat: int, seed: int) -> dict[str, Any]:
    board = game.rules.board
    return {
        "protocol": PROTOCOL,
        "legal_actions": game.legal_actions(),
        "position": game.position(),
        "memory": game.memory(),
        "board": {"width": board.width, "height": board.height},
        "match": f"{seat:016x}",
        "seed": seed,
    }


def action_in(line: bytes) -> int:
    if len(line) > MAX_LINE_BYTES:
        raise Fault(f"it wrote a line of more than {MAX_LINE_BYTES:,} bytes")
    try:
        action = json.loads(line)["action"]
    except (ValueError, KeyError, TypeError, RecursionError):
        action = None
    if type(action) is not int:
        raise Fault(f'it wrote {shown(line.decode(errors="replace").strip())} in place of {{"action": N}}')
    return action


def _read_lines(output: IO[bytes], lines: queue.Queue[bytes]) -> None:
    """Stops at a line that nobody asked for, so that a flood fills no memory."""
    with output:
        while lines.qsize() < 2 and (line := output.readline(MAX_LINE_BYTES + 1)):
            lines.put(line)


def _relay_log(log: IO[bytes]) -> None:
    room, decoder = MAX_LOG_BYTES, codecs.getincrementaldecoder("utf-8")("backslashreplace")
    with log:
        while data := os.read(log.fileno(), 65_536):
            if room > 0:
                text = as_text(decoder.decode(data)).encode()
                room -= len(text)
                with contextlib.suppress(OSError):
                    os.write(2, text if room > 0 else b"\n(the rest of this program's log is left out)\n")


def _new_seats(count: int) -> Array:
    """At random, so that they differ between blocks and between workers, and say nothing of the dice."""
    return np.frombuffer(secrets.token_bytes(8 * count), np.uint64).copy()


class Program:
    """The manager inside a program's sandbox. The program starts again after a fault."""

    observation = "games"
    one_by_one = True
    initial_state = staticmethod(_new_seats)

    def __init__(self, command: Command) -> None:
        self._command = command
        self._executable = command.locate()
        self._process: Any = None
        self._start()

    def _start(self) -> None:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        words = [self._executable, *self._command.words[1:]]
        try:
            self._process = subprocess.Popen(words, cwd=self._command.folder, **pipes)
        except OSError as error:
            raise Fault(f"{self._executable} could not be started: {error.strerror}") from None
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._is_new = True
        threading.Thread(target=_read_lines, args=(self._process.stdout, self._lines), daemon=True).start()
        threading.Thread(target=_relay_log, args=(self._process.stderr,), daemon=True).start()

    def act(self, games: Iterable[Game], masks: Array, rng: Any, state: Array) -> tuple[list[int], Array]:
        try:
            if self._process is None:
                self._start()
            return [self._ask(game, seat) for game, seat in zip(games, state.tolist(), strict=True)], state
        except Fault:
            self.close()
            raise

    def _ask(self, game: Game, seat: int) -> int:
        seed = int(game.record["stream"]) >> 33  # the copy's own, which is not the dice to come
        asked = question(game, seat, seed) | ({"rules": game.rules.to_data()} if self._is_new else {})
        line = json.dumps(asked, separators=(",", ":")).encode() + b"\n"
        with contextlib.suppress(OSError):  # if it has stopped reading, waiting for its answer finds out why
            os.write(self._process.stdin.fileno(), line)
        action = action_in(self._next_line())
        if not self._lines.empty():
            raise Fault("it wrote more than one line for a decision; a log belongs on standard error")
        self._is_new = False
        return action if 0 <= action < game.rules.board.actions else NO_ACTION

    def _next_line(self) -> bytes:
        while True:
            status = self._process.poll()
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=0.1)
            if status is not None:
                raise Fault(f"its process died, with status {status}")

    def close(self) -> None:
        if self._process is not None:
            self._process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(SECONDS_TO_FINISH)
            self._process = None
            end_descendants()


class ProgramManager:
    """A program as an ordinary manager. Outside the arena there are no games to forfeit, so a failure raises.

    Its state is the name of each seat, which the program reads as `match`. Asked without a state, it is told a new
    name with every line. A copy of it, and a forked process, each start a program of their own.

    Args:
        command: Split as a shell would split it, and run in the current folder without one.
        rules: A name, a path or a `Rules`.
        forfeit_after: The seconds that it may take over a move.

    Example:
        >>> opponent = ProgramManager("node examples/program_manager.js", "basic")
    """

    observation = "games"
    needs_memory = False
    initial_state = staticmethod(_new_seats)

    def __init__(self, command: str, rules: Rules | AnyPath, forfeit_after: float = FORFEIT_AFTER) -> None:
        positive_number("forfeit_after", forfeit_after)
        self.name = PREFIX + command
        self.command = Command.parse(command)
        self._rules = Rules.load(rules)
        self._forfeit_after = forfeit_after
        self._own: dict[int, tuple[Sandbox, threading.Lock]] = {}  # by process
        self._sandbox()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_own": {}}

    def _sandbox(self) -> tuple[Sandbox, threading.Lock]:
        if os.getpid() not in self._own:
            load = functools.partial(Program, self.command)
            sandbox = Sandbox(self.name, load, self._rules, self._forfeit_after)
            self._own.setdefault(os.getpid(), (sandbox, threading.Lock()))
        return self._own[os.getpid()]

    def act(self, observations: Iterable[Game], masks: Masks, rng: Any, state: Array | None = None) -> Any:
        """The actions, and also the state if it was given one."""
        games = Games(observations)
        games.reseed(int(rng.integers(2**63)))
        seats = _new_seats(len(games)) if state is None else state
        sandbox, lock = self._sandbox()
        try:
            with lock:
                actions = sandbox.ask(games, np.arange(len(games)), seats).actions
        except Fault as fault:
            self.close()
            raise InputError(f"{self.name} failed: {fault}") from None
        except BaseException:  # its answer would be taken for that to the next question
            self.close()
            raise
        if (actions < 0).any():
            raise InputError(f"{self.name} gave an action that is not from 0 to {games.rules.board.actions - 1}")
        return actions if state is None else (actions, state)

    def close(self) -> None:
        """End the program now. Otherwise it ends with this object or this process. It starts again if it is asked."""
        if own := self._own.pop(os.getpid(), None):
            own[0].close()
