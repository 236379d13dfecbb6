"""A worker: a process that holds one object and runs its methods. It can start anywhere, and leaves nothing behind."""

import contextlib
import ctypes
import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn

import cloudpickle
import loky.backend
import psutil

from soccero_agents.workers.serializing import Serialized
from soccero_gym.errors import describe_error

SECONDS_TO_END = 2.0  # for a worker that is asked to
SECONDS_BETWEEN_LOOKS = 0.5  # at whether the other process lives
_PR_SET_CHILD_SUBREAPER = 36


class WorkerLostError(OSError):
    """A worker died. Those that replace it know nothing of the calls before."""


class Holder:
    """The far end of a worker, in a process here or in an actor of Ray's."""

    held: Any = None

    def run(self, method: str | None, *arguments: Any) -> tuple[bool, Any]:
        """Whether it succeeded, and its result or its pickled error. With no method, make the object."""
        try:
            if method is None:
                self.held = arguments[0].load()()
                return True, None
            return True, getattr(self.held, method)(*arguments)
        except (Exception, SystemExit) as error:
            return False, _pickled_error(error)


def _pickled_error(error: BaseException) -> bytes:
    """With the text of its traceback, and as a plain error if it would not arrive whole."""
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        plain = RuntimeError(describe_error(error))
        vars(plain).update({key: value for key, value in vars(error).items() if isinstance(value, str)})
        error = plain
    error.add_note(f"In a worker:\n{trace}")
    return bytes(cloudpickle.dumps(error))


def unwrapped(reply: tuple[bool, Any]) -> Any:
    """The result of `Holder.run`, or else its error is raised."""
    has_succeeded, result = reply
    if not has_succeeded:
        raise pickle.loads(result)
    return result


class Worker:
    """A process on this machine. It ends with `close`, with this object or with this process, and so do its own.

    It leaves Ctrl-C to this process, and what it prints goes to standard error. Each request gets one reply.

    Example:
        >>> with contextlib.closing(Worker()) as worker:
        ...     worker.make(Serialized(list))
        ...     worker.receive()
        ...     worker.send("__len__")
        ...     worker.receive()
        0
    """

    def __init__(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self.process = loky.backend.get_context("loky").Process(target=_serve, args=(theirs, os.getpid()), daemon=True)
        parent = multiprocessing.current_process()
        was_daemon, parent.daemon = parent.daemon, False  # a daemon may have no children, lest they outlive it
        try:
            self.process.start()
        finally:
            parent.daemon = was_daemon
        # Or a fork of this process would end the worker as it exits, taking it for its own.
        getattr(multiprocessing.process, "_children", set()).discard(self.process)
        theirs.close()
        self._is_readable = False
        self._ending = weakref.finalize(self, _end_family, self.process, os.getpid())

    def make(self, make: Serialized) -> None:
        """Ask it to hold what this function returns. If that has `close`, it is called as the worker ends."""
        self.send(None, make)

    def send(self, method: str | None, *arguments: Any) -> None:
        """Ask it to run a method of its object."""
        message = cloudpickle.dumps((method, *arguments))
        with contextlib.suppress(OSError):  # if it has died, waiting for its reply finds that out
            self._pipe.send_bytes(message)

    def receive(self) -> Any:
        """Wait for its reply.

        Raises:
            WorkerLostError: It died. An error of its object is raised as it is, and the worker lives on.
        """
        if not self._is_readable:
            self.wait([self])
        is_readable, self._is_readable = self._is_readable, False
        try:
            message = self._pipe.recv_bytes() if is_readable or self._pipe.poll() else b""
        except (EOFError, OSError):
            message = b""
        if not message:
            raise WorkerLostError("a worker process died, perhaps for lack of memory; try fewer --workers")
        return unwrapped(pickle.loads(message))

    @staticmethod
    def wait(workers: Sequence["Worker"], seconds: float = float("inf")) -> list["Worker"]:
        """Those that have replied or died, as soon as any has. None, once the time is up."""
        deadline = time.monotonic() + seconds
        while True:
            pause = min(SECONDS_BETWEEN_LOOKS, max(0.0, deadline - time.monotonic()))
            pipes = multiprocessing.connection.wait([each._pipe for each in workers], pause)
            for each in workers:
                each._is_readable = each._pipe in pipes
            # The pipe of a dead worker stays open if a process that it forked has inherited it.
            done = [each for each in workers if each._is_readable or not (pipes or each.process.is_alive())]
            if done or time.monotonic() >= deadline:
                return done

    def close(self) -> None:
        """End it, and all that it has started."""
        self._ending()
        self._pipe.close()


def _serve(pipe: multiprocessing.connection.Connection, parent: int) -> None:
    holder = Holder()

    def leave(*signalled: Any) -> NoReturn:
        try:
            getattr(holder.held, "close", lambda: None)()
        finally:
            _leave()

    _lead_family()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, leave)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which escapes what the console cannot show
    del sys.argv[1:]  # the command's arguments, such as its seed, are not for the code that runs here
    threading.Thread(target=_leave_after, args=(parent,), daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send_bytes(_reply(holder.run, pipe.recv_bytes()))
    leave()


def _reply(run: Callable[..., tuple[bool, Any]], message: bytes) -> bytes:
    try:
        return bytes(cloudpickle.dumps(run(*pickle.loads(message))))
    except Exception as error:
        return pickle.dumps((False, _pickled_error(error)))


def _lead_family() -> None:
    """Whatever this process starts can be found later, even if its parent has died."""
    multiprocessing.current_process().daemon = False
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _leave_after(parent: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(SECONDS_BETWEEN_LOOKS)
    _leave()


def _leave() -> NoReturn:
    end_descendants()
    os._exit(0)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_descendants() -> None:
    """For a worker: kill all that it has started, and all that those have."""
    deadline = time.monotonic() + SECONDS_TO_END
    while (family := psutil.Process().children(recursive=True)) and time.monotonic() < deadline:
        _kill(family)
        psutil.wait_procs(family, timeout=0.1)


def _end_family(leader: BaseProcess, parent: int) -> None:
    """The worker is asked first, and then killed."""
    if os.getpid() != parent:  # a fork has a copy of the `Worker`, but the process is its parent's
        return
    assert leader.pid is not None
    family = []
    with contextlib.suppress(psutil.NoSuchProcess):
        if leader.is_alive():
            family = [psutil.Process(leader.pid), *psutil.Process(leader.pid).children(recursive=True)]
    leader.terminate()
    leader.join(SECONDS_TO_END)
    _kill(family)
    leader.join()
    if sys.platform != "win32" and not psutil.pid_exists(leader.pid):  # or else its id is another's by now
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)  # the orphans of a leader that crashed
