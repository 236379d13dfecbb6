"""Copies of one object, each in a process of its own, that keep what they know from one call to the next."""

import contextlib
import multiprocessing
import os
import pickle
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import loky.backend

from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.processes import children_allowed, end_family, follow, lead_family, leave
from soccero_agents.workers.worker import WorkerLostError
from soccero_gym.errors import describe_error


class Crew(ABC):
    @abstractmethod
    def muster(self) -> int:
        """Take on the members that are missing, between jobs. Returns how many will answer the next calls."""

    @abstractmethod
    def call(self, method: str, shared: Any, own: Sequence[Any]) -> list[Any]:
        """`member.method(shared, own[i])` of all members at once."""

    @abstractmethod
    def close(self) -> None:
        """End the other processes."""


def _portable(error: BaseException) -> BaseException:
    """With the text of its traceback, and as a plain error if it would not arrive whole."""
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        plain = RuntimeError(describe_error(error))
        vars(plain).update({key: value for key, value in vars(error).items() if isinstance(value, str)})
        error = plain
    error.add_note(f"In a worker:\n{trace}")
    return error


def _serve(pipe: Connection, parent: int) -> None:
    lead_family()
    follow(parent)
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            pipe.send(None)
            member = pipe.recv().open()()
            while True:
                method, shared, own = pipe.recv()
                pipe.send(getattr(member, method)(shared, own))
        except (Exception, SystemExit) as error:
            pipe.send_bytes(cloudpickle.dumps(_portable(error)))
            while True:
                pipe.recv_bytes()
    leave()


class _Helper:
    def __init__(self, parcel: Parcel) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = loky.backend.get_context("loky").Process(target=_serve, args=(theirs, os.getpid()), daemon=True)
        with children_allowed():
            self.process.start()
        theirs.close()
        self._parcel = parcel

    def brief(self) -> None:
        self.pipe.recv()
        self.pipe.send(self._parcel)

    def answer(self) -> Any:
        answer = self.pipe.recv()
        if isinstance(answer, BaseException):
            raise answer
        return answer


class LocalCrew(Crew):
    """`first` works in this process. Up to `size - 1` helpers make their own from the parcel.

    They start once the work has gone on for `patience` seconds, and join in a job later: by then they have loaded,
    and what they need has been compiled.
    """

    def __init__(self, first: Any, size: int = 1, parcel: Parcel | None = None, patience: float = 0.0) -> None:
        self.first = first
        self._size = size
        self._parcel = parcel
        self._due = time.monotonic() + patience
        self._helpers: list[_Helper] = []
        self._working = 0

    def muster(self) -> int:
        self._working = len(self._helpers)
        if self._parcel is not None and not self._helpers and time.monotonic() >= self._due:
            for _ in range(self._size - 1):
                self._helpers.append(_Helper(self._parcel))
            for helper in self._helpers:
                self._over_pipe(helper.brief)
        return 1 + self._working

    def call(self, method: str, shared: Any, own: Sequence[Any]) -> list[Any]:
        helpers = self._helpers[: self._working]
        for helper, each in zip(helpers, own[1:], strict=True):
            self._over_pipe(helper.pipe.send, (method, shared, each))
        return [getattr(self.first, method)(shared, own[0]), *(self._over_pipe(each.answer) for each in helpers)]

    def _over_pipe(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except (EOFError, OSError) as error:
            if hasattr(error, "__notes__"):  # the helper lives, and raised it
                raise
            self.close()
            raise WorkerLostError("a worker process died, perhaps for lack of memory; try fewer --workers") from None

    def close(self) -> None:
        self._working = 0
        while self._helpers:
            helper = self._helpers.pop()
            end_family(helper.process)
            helper.pipe.close()
