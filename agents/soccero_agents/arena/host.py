"""A user's manager in a process of its own, so that a hang or a crash costs only its own games."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import loky.backend

from soccero_agents.arena.answers import Answers, Direct, describe_error
from soccero_agents.arena.entrants import Entrant
from soccero_gym import InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.observations.kinds import observe
from soccero_gym.states import as_bytes, from_bytes, kick_offs

SECONDS_TO_LOAD = 300


class Forfeit(Exception):
    """The manager hung, or its process died."""


def follow_parent() -> None:
    """For a helper process: leave Ctrl-C and the results on standard output to the parent, and die with it."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    threading.Thread(target=watch, daemon=True).start()


def _serve(pipe: Connection, search_path: list[str], parcel: bytes) -> None:
    follow_parent()
    sys.path.extend(folder for folder in search_path if folder not in sys.path)
    try:
        entrant, rules = cloudpickle.loads(parcel)
        manager = Direct(entrant.load(rules), rules)
        observe(rules, kick_offs(rules, 1))  # loads compiled code before any clock runs
    except (Exception, SystemExit) as error:
        pipe.send(str(error) if isinstance(error, InputError) else describe_error(error))
        return
    pipe.send(None)
    while True:
        try:
            rows = pipe.recv()
        except EOFError:
            return
        pipe.send(manager(from_bytes(rows)))


class Hosted:
    """Starts the process when it is first needed, and again after a forfeit."""

    def __init__(self, entrant: Entrant, rules: Rules, search_path: list[str], forfeit_after: float) -> None:
        try:
            self._parcel = cloudpickle.dumps((entrant, rules))
        except Exception as error:
            advice = "enter it as module:object, or pass isolate=False"
            raise InputError(
                f"{entrant.name} cannot be sent to a process ({describe_error(error)}); {advice}"
            ) from None
        self._search_path, self._forfeit_after = search_path, forfeit_after
        self._process: Any = None
        try:
            self._start()
        except Forfeit as failure:
            raise InputError(f"{entrant.name} could not be loaded: {failure}") from None

    def _start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        arguments = (theirs, self._search_path, self._parcel)
        self._process = loky.backend.get_context("loky").Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        if (complaint := self._receive(SECONDS_TO_LOAD)) is not None:
            self.close()
            raise Forfeit(complaint)

    def _receive(self, seconds: float) -> Any:
        try:
            if self._pipe.poll(seconds):
                return self._pipe.recv()
            reason = f"no answer in {seconds:g} seconds"
        except (EOFError, OSError):
            reason = "its process died"
        self.close()
        raise Forfeit(reason)

    def __call__(self, copies: Array) -> Answers:
        if self._process is None:
            self._start()
        try:
            self._pipe.send(as_bytes(copies))
        except OSError:
            self.close()
            raise Forfeit("its process died") from None
        return self._receive(self._forfeit_after)

    def close(self) -> None:
        if self._process is not None:
            if self._process.is_alive():
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()
            self._pipe.close()
            self._process = None
