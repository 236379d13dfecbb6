"""Getting answers out of a manager whatever it does: `Guard` in this process, and `Sandbox` in a process of its own."""

import contextlib
import functools
import json
import mmap
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.workers import Serialized, Worker, WorkerLostError
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import MissingExtraError, describe_error, shown
from soccero_gym.managers import FunctionManager, Seated, StateManager, UnavailableError, close, name_of, remembers
from soccero_gym.managers.calling import by_match
from soccero_gym.observations.kinds import OBSERVATIONS
from soccero_gym.states import as_bytes, from_bytes

NO_ACTION, RAISED = -2, -3  # in place of an action: an answer outside the action space, or none
FORFEIT_AFTER = 30.0
SECONDS_TO_LOAD = 300.0
SECONDS_TO_START = 15.0  # the least that a first answer may take; it has four times `forfeit_after` if that is more
MOST_FALSE_STARTS = 3  # after which one that has never answered is not started again
NOBODY = -1


class Fault(Exception):
    """The manager hung, died or broke its protocol, and what it remembered is lost.

    Attributes:
        row: The match that it was deciding in, or None if that was a whole batch.
        is_late: Its time ran out.
    """

    row: int | None = None
    is_late = False


class Answers(NamedTuple):
    actions: Array
    seconds: float  # 0 for its first, which includes starting up
    error: str | None  # the first, if any


class Traits(NamedTuple):
    """What a loaded manager declares."""

    fingerprint: str | None
    at_once: int | None  # how many games a slow manager plays side by side; None for any other
    has_record: bool


class Record(NamedTuple):
    """What a manager reports of one game."""

    counts: dict[str, int]
    transcript: str | None  # as JSON


def is_slow(manager: Any) -> bool:
    """Such a manager, a language model for one, has no deadline, and each of its games is worth keeping."""
    return getattr(manager, "slow", False) is True


@contextlib.contextmanager
def loading(name: str) -> Iterator[None]:
    """Whatever goes wrong becomes one plain error."""
    try:
        yield
    except (InputError, MissingExtraError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} could not be loaded: {describe_error(error)}") from error


class Guard:
    """A manager whose errors and nonsense become answers that the referee can punish.

    Args:
        manager: A loaded manager.
        rules: Those that it plays under.
        trusted: It is ours. An error of its own is then a bug, and is not hidden as a foul.
        deciding: Called with a match's number before the manager decides in that match alone.
    """

    def __init__(
        self, manager: Any, rules: Rules, trusted: bool = False, deciding: Callable[[int], None] | None = None
    ) -> None:
        self.manager = manager
        self.trusted = trusted
        self.is_too_slow_for_batches = False
        self._deciding = deciding or (lambda row: None)
        is_watched = deciding and (isinstance(manager, FunctionManager) or getattr(manager, "one_by_one", 0) is True)
        self._asked = _Watched(manager, self._deciding) if is_watched else manager
        self._least = Games.SANDGLASS if is_slow(manager) else 0
        self._has_answered = False
        fingerprint = getattr(manager, "fingerprint", None)
        self.traits = Traits(
            None if fingerprint is None else str(fingerprint),
            max(1, int(getattr(manager, "at_once", 1))) if is_slow(manager) else None,
            remembers(manager) and callable(getattr(manager, "record", None)),
        )
        self.begin(1)
        self._load_compiled_code(Games.new(rules, 1, seed=0))

    def _load_compiled_code(self, games: Games) -> None:
        """Before any clock runs: that time is ours, and not the manager's."""
        kind = getattr(self.manager, "observation", "vector")
        if isinstance(self.manager, StateManager):
            self.ask(games, np.zeros(1, int))
        elif kind in OBSERVATIONS:
            games.observations(kind)
        elif not is_slow(self.manager):
            first_legal = games.action_masks().argmax(axis=1)
            games[0].step(first_legal[0])
            games.observations()
            games.outcomes(first_legal)
            games.step(first_legal)

    def begin(self, matches: int) -> None:
        """So many new matches take the place of any others."""
        self._seated = Seated(self._asked, matches)

    def ask(self, copies: Games, rows: Array) -> Answers:
        """If it fails on a batch, it is asked a match at a time, so that only those where it fails are punished.

        Raises:
            Fault: That cannot be done, since a manager that remembers would hear of a move twice.
        """
        start = time.perf_counter()
        if self.trusted:
            return Answers(self._seated.ask(copies, rows, None), time.perf_counter() - start, None)
        rng = None if isinstance(self.manager, StateManager) else np.random.default_rng(copies.states["stream"])
        spare, error = Games(copies), None
        if isinstance(self._asked, _Watched):
            self._asked.rows = rows
        start = time.perf_counter()
        try:
            actions = self._as_actions(self._seated.ask(spare, rows, rng), copies)
        except (Fault, UnavailableError):
            raise
        except (Exception, SystemExit) as raised:
            actions, error = np.array([RAISED]), describe_error(raised)
        seconds = time.perf_counter() - start if self._has_answered else 0.0
        self._has_answered = True
        if error is None or len(rows) == 1:
            return Answers(actions, seconds, error)
        if self._seated.state is not None:
            raise Fault(error)
        return self._one_by_one(copies, rows)

    def _as_actions(self, answer: Any, copies: Games) -> Array:
        numbers = np.asarray(answer)
        if numbers.shape != (len(copies),) or numbers.dtype.kind not in "iu":
            given = f"{numbers.dtype} of shape {numbers.shape}"
            raise TypeError(f"act must return {len(copies)} whole numbers, not {given}")
        is_known = (numbers >= self._least) & (numbers < copies.rules.board.actions)
        return np.where(is_known, numbers.astype(np.int64), NO_ACTION)

    def _one_by_one(self, copies: Games, rows: Array) -> Answers:
        parts = []
        for index, row in enumerate(rows.tolist()):
            self._deciding(row)
            parts.append(self.ask(copies[[index]], rows[[index]]))
        actions, seconds, errors = zip(*parts, strict=True)
        return Answers(np.concatenate(actions), sum(seconds), next(filter(None, errors), None))

    def record(self, row: int, side: int) -> Record:
        """What its `record` makes of that seat's last state.

        Raises:
            Fault: It raised, or returned something else than counts and a transcript.
        """
        assert self._seated.state is not None
        try:
            found = self.manager.record(self._seated.state[2 * row + side])
            counts, transcript = dict(found.get("counts", {})), found.get("transcript")
            for name, count in counts.items():
                if not isinstance(name, str) or not isinstance(count, int | np.integer) or not 0 <= count <= 10**12:
                    raise TypeError(f"counts must be whole numbers from 0, by name, not {shown({name: count})}")
            text = None if transcript is None else json.dumps(transcript, default=str)
        except (Exception, SystemExit) as error:
            raise Fault(f"its record failed: {describe_error(error)}") from None
        return Record({name: int(count) for name, count in counts.items()}, text)

    def close(self) -> None:
        """The manager is its owner's to close."""


class _Watched:
    """A manager that draws its observations one by one, and so shows which match it is deciding in."""

    rows: Array

    def __init__(self, manager: Any, deciding: Callable[[int], None]) -> None:
        self._manager = manager
        self._deciding = deciding

    def __getattr__(self, name: str) -> Any:
        return getattr(self._manager, name)

    def act(self, observations: Any, *others: Any) -> Any:
        return self._manager.act(self._one_by_one(observations), *others)

    def _one_by_one(self, observations: Any) -> Iterator[Any]:
        for row, observation in zip(self.rows.tolist(), by_match(observations), strict=True):
            self._deciding(row)
            yield observation


def _shared_number(path: str) -> memoryview:
    """A number that both processes see, even when one has hung or died."""
    with Path(path).open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 8)).cast("q")


class _Inside(Guard):
    """The far end of a sandbox."""

    def __init__(self, load: Serialized, rules: Rules, path: str) -> None:
        self._rules = rules
        deciding = functools.partial(_shared_number(path).__setitem__, 0)
        with contextlib.suppress(OSError):  # Windows keeps it until both have let go
            Path(path).unlink()
        try:
            super().__init__(load.load()(), rules, deciding=deciding)
        except UnavailableError:
            raise
        except (Exception, SystemExit) as error:
            raise Fault(str(error) if isinstance(error, InputError | Fault) else describe_error(error)) from None

    def describe(self) -> Traits:
        return self.traits

    def answer(self, states: bytes, rows: list[int], memory: Array | None) -> tuple[list[int], float, str | None]:
        if memory is not None:
            self._seated.state = memory.repeat(2, axis=0)
        copies = Games.wrap(self._rules, from_bytes(np.frombuffer(bytearray(states), np.uint8).reshape(len(rows), -1)))
        actions, seconds, error = self.ask(copies, np.array(rows))
        return actions.tolist(), seconds, error

    def serialized(self) -> Serialized:
        return Serialized(self.manager, name_of(self.manager), "each node loads it from the same path instead")

    def close(self) -> None:
        close(self.manager)


class Sandbox:
    """A `Guard` in a worker of its own, so that a hang or a crash is only a `Fault`. It starts again after one.

    The worker is shown copies with fresh dice, and nothing of the seed. It is no defence against hostile code, which
    has the user's rights.

    Args:
        name: For messages.
        load: Makes the manager, in the worker.
        rules: Those that it plays under.
        forfeit_after: The seconds for one move, or for one batch if the manager decides for all at once.
    """

    trusted = False

    def __init__(self, name: str, load: Callable[[], Any], rules: Rules, forfeit_after: float = FORFEIT_AFTER) -> None:
        serialized = Serialized(load, name, "enter it as module:object, or pass isolate=False")
        self.is_too_slow_for_batches = False
        self._inside = functools.partial(_Inside, serialized, rules)
        self._forfeit_after = forfeit_after
        self._worker: Worker | None = None
        self._matches = 1
        self._mishap: Fault | None = None  # that ended the worker between two questions
        self._false_starts: list[str] | None = []  # None once it has answered
        try:
            self._start()
        except Fault as fault:
            raise InputError(f"{name} could not be loaded: {fault}") from None

    def _start(self) -> None:
        descriptor, path = tempfile.mkstemp(prefix="soccero-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(NOBODY.to_bytes(8, signed=True))
            self._deciding = _shared_number(path)
            self._worker = Worker()
            self._worker.make(Serialized(functools.partial(self._inside, path)))
            self._receive(SECONDS_TO_LOAD)
            self.traits: Traits = self._request("describe")
            self._request("begin", self._matches)
            self._is_new = True
        except BaseException:
            self.close()
            raise
        finally:
            with contextlib.suppress(OSError):
                Path(path).unlink()

    def _request(self, method: str, *arguments: Any) -> Any:
        assert self._worker is not None
        self._worker.send(method, *arguments)
        return self._receive(SECONDS_TO_LOAD)

    def _receive(self, seconds: float, row: int = NOBODY, later: float = SECONDS_TO_LOAD) -> Any:
        """It has `seconds` for the match `row` or for all, and `later` whenever it turns to another match."""
        assert self._worker is not None
        since = time.monotonic()
        try:
            while not Worker.wait([self._worker], min(later / 20, 1.0)):
                if self._deciding[0] not in (NOBODY, row):
                    seconds, row, since = later, self._deciding[0], time.monotonic()
                elif time.monotonic() > since + seconds:
                    fault = Fault(f"no answer in {seconds:g} seconds")
                    fault.is_late = True
                    break
            else:
                return self._worker.receive()
        except WorkerLostError:
            fault = Fault("its process died")
        self.close()
        raise fault

    def begin(self, matches: int) -> None:
        self._matches, self._mishap = matches, None
        if self._worker is not None:
            with contextlib.suppress(Fault):  # it starts again when it is asked
                self._request("begin", matches)

    def ask(self, copies: Games, rows: Array, memory: Array | None = None) -> Answers:
        """As `Guard.ask`, but a hang or a crash raises `Fault`. `memory` has a row a match, if the caller keeps it."""
        if self._mishap is not None:
            mishap, self._mishap = self._mishap, None
            raise mishap
        if self._false_starts is not None and len(self._false_starts) >= MOST_FALSE_STARTS:
            raise Fault(self._false_starts[-1])
        try:
            if self._worker is None:
                self._start()
            actions, seconds, error = self._answer(as_bytes(copies.states).tobytes(), rows.tolist(), memory)
        except Fault as fault:
            self._is_new = True
            fault.row = None if self._deciding[0] == NOBODY else self._deciding[0]
            self.is_too_slow_for_batches |= fault.is_late and fault.row is None and len(rows) > 1
            if self._false_starts is not None:
                self._false_starts.append(str(fault))
            raise
        finally:
            self._deciding[0] = NOBODY
        was_new, self._is_new, self._false_starts = self._is_new, False, None
        return Answers(np.array(actions), 0.0 if was_new else seconds, error)

    def _answer(self, states: bytes, rows: list[int], memory: Array | None) -> Any:
        assert self._worker is not None
        limit = self._forfeit_after if self.traits.at_once is None else float("inf")
        self._worker.send("answer", states, rows, memory)
        return self._receive(max(SECONDS_TO_START, 4 * limit) if self._is_new else limit, rows[0], limit)

    def record(self, row: int, side: int) -> Record:
        try:
            found: Record = Record({}, None) if self._worker is None else self._request("record", row, side)
        except Fault as fault:
            self._mishap = fault if self._worker is None else None
            raise
        return found

    def serialized(self) -> Serialized:
        """The manager with all that it has loaded, for a machine that has none of its files."""
        found: Serialized = self._request("serialized")
        return found

    def close(self) -> None:
        if self._worker is not None:
            worker, self._worker = self._worker, None
            worker.close()
