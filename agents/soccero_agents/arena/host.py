"""A user's manager in a process of its own, so that a hang or a crash costs only its own games."""

import contextlib
import multiprocessing
import os
import signal
import time
import weakref
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import loky.backend

from soccero_agents.arena.answers import Answers, Checked, Forfeit
from soccero_agents.arena.programs import Command, Program
from soccero_agents.arena.traces import noting_files, trace_of
from soccero_agents.workers import Parcel
from soccero_agents.workers.processes import children_allowed, end_family, follow, lead_family, leave
from soccero_gym import Games, InputError, Manager, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error
from soccero_gym.managers import FunctionManager
from soccero_gym.states import as_bytes, from_bytes

SECONDS_TO_LOAD = 300
SLACK = 0.01  # the share of `forfeit_after` that may pass between a move and the word of it

# What passes through the pipe. A `Question` gets `Answers` or a `Forfeit`, after any number of `MOVED`.
MOVED = "moved"
PACK = "pack"  # gets the loaded manager in a `Parcel`, or None if it cannot be pickled

Load = Callable[[Rules], Manager | Command]


class Loaded(NamedTuple):
    trace: str
    reports_moves: bool  # or else it decides for a whole batch at once


class Question(NamedTuple):
    states: Array
    one_by_one: bool


class _Host:
    """The far end of the pipe."""

    def __init__(self, pipe: Connection, rules: Rules, forfeit_after: float) -> None:
        self._pipe = pipe
        self._rules = rules
        self._quiet_seconds = SLACK * forfeit_after
        self._last_word = time.monotonic()
        self._answerer: Checked | Program | None = None

    def load(self, parcel: Parcel) -> Loaded:
        with noting_files() as files:
            self._manager = parcel.open()(self._rules)
        if isinstance(self._manager, Command):
            self._answerer = Program(self._manager, self._moved)
            files = {self._answerer.executable, *self._manager.files}
        else:
            self._answerer = Checked(self._manager, self._rules, self._moved)
        return Loaded(trace_of(parcel.with_code, files), isinstance(self._manager, Command | FunctionManager))

    def _moved(self) -> None:
        if time.monotonic() - self._last_word >= self._quiet_seconds:
            self._pipe.send(MOVED)
            self._last_word = time.monotonic()

    def reply(self, message: Any) -> Any:
        if not isinstance(message, Question):
            with contextlib.suppress(Exception):
                return Parcel(self._manager)
            return None
        self._last_word = time.monotonic()
        games = Games.wrap(self._rules, from_bytes(message.states.copy()))
        answerer: Any = self._answerer
        return answerer.one_by_one(games) if message.one_by_one else answerer(games)

    def close(self, *signalled: Any) -> None:
        try:
            if self._answerer is not None:
                self._answerer.close()
        finally:
            leave()


def _serve(pipe: Connection, parent: int, parcel: Parcel, rules: Rules, forfeit_after: float) -> None:
    lead_family()
    follow(parent)
    host = _Host(pipe, rules, forfeit_after)
    signal.signal(signal.SIGTERM, host.close)
    try:
        reply: Any = host.load(parcel)
    except (Exception, SystemExit) as error:
        reply = Forfeit(str(error) if isinstance(error, InputError | Forfeit) else describe_error(error))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send(reply)
            try:
                reply = host.reply(pipe.recv())
            except Forfeit as forfeit:
                reply = forfeit
    host.close()


class _Silence(Forfeit):
    """The time ran out, though the process lives."""


class Hosted:
    """The near end. The process is started again after it has hung or died."""

    def __init__(self, name: str, load: Load, rules: Rules, forfeit_after: float) -> None:
        try:
            self._arguments = (Parcel(load), rules, forfeit_after)
        except Exception as error:
            advice = "enter it as module:object, or pass isolate=False"
            raise InputError(f"{name} cannot be sent to a process ({describe_error(error)}); {advice}") from None
        self._forfeit_after = forfeit_after
        self._one_by_one = False
        try:
            self.trace, self._reports_moves = self._start()
        except Forfeit as failure:
            raise InputError(f"{name} could not be loaded: {failure}") from None

    def _start(self) -> Loaded:
        self._pipe, theirs = multiprocessing.Pipe()
        arguments = (theirs, os.getpid(), *self._arguments)
        process = loky.backend.get_context("loky").Process(target=_serve, args=arguments, daemon=True)
        with children_allowed():
            process.start()
        theirs.close()
        self._ending = weakref.finalize(self, end_family, process)
        try:
            loaded: Loaded = self._receive(SECONDS_TO_LOAD)
        except BaseException:
            self.close()
            raise
        return loaded

    def _receive(self, seconds: float) -> Any:
        try:
            while self._pipe.poll(seconds * (1 + SLACK)):
                reply = self._pipe.recv()
                if isinstance(reply, Forfeit):
                    raise reply
                if reply != MOVED:
                    return reply
            failure: Forfeit = _Silence(f"no answer in {seconds:g} seconds")
        except (EOFError, OSError):
            failure = Forfeit("its process died")
        self.close()
        raise failure

    def _request(self, message: Any, seconds: float) -> Any:
        if not self._ending.alive:
            self._start()
        with contextlib.suppress(OSError):  # if it has died, waiting for its reply finds that out
            self._pipe.send(message)
        return self._receive(seconds)

    def __call__(self, games: Games) -> Answers:
        """Each move has `forfeit_after` seconds. Too slow for a batch, it is asked a match at a time from then on."""
        try:
            answers: Answers = self._request(Question(as_bytes(games.states), self._one_by_one), self._forfeit_after)
        except _Silence:
            if self._reports_moves or self._one_by_one or len(games) == 1:
                raise
            self._one_by_one = True
            return self(games)
        return answers

    def packed(self) -> Parcel | None:
        """The manager with all that it has loaded, for a machine that has none of its files."""
        with contextlib.suppress(Forfeit):
            parcel: Parcel | None = self._request(PACK, SECONDS_TO_LOAD)
            return parcel
        return None

    def close(self) -> None:
        self._ending()
        self._pipe.close()
