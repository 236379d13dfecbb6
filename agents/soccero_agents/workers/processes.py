"""Starting helper processes from anywhere, and leaving none behind."""

import contextlib
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from multiprocessing.process import BaseProcess
from typing import NoReturn

import psutil

SECONDS_TO_END = 2.0  # for a helper that is asked to
_PR_SET_CHILD_SUBREAPER = 36


@contextlib.contextmanager
def children_allowed() -> Iterator[None]:
    """`multiprocessing` forbids a daemonic process to have children, lest they outlive it. Ours `follow` it."""
    process = multiprocessing.current_process()
    was_daemon = process.daemon
    process.daemon = False
    try:
        yield
    finally:
        process.daemon = was_daemon


def follow(parent: int) -> None:
    """For a helper: leave Ctrl-C and the results on standard output to the process `parent`, and end with it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which escapes what the console cannot show
    threading.Thread(target=_leave_after, args=(parent,), daemon=True).start()


def _leave_after(parent: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    leave()


def lead_family() -> None:
    """For a helper that runs a user's code: whatever that starts can be found later, even if its parent has died."""
    multiprocessing.current_process().daemon = False
    if sys.platform != "win32":
        os.setsid()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_descendants() -> None:
    """Kill all that this process has started, and all that those have."""
    deadline = time.monotonic() + SECONDS_TO_END
    while (family := psutil.Process().children(recursive=True)) and time.monotonic() < deadline:
        _kill(family)
        psutil.wait_procs(family, timeout=0.1)


def leave() -> NoReturn:
    """End this helper at once, with its descendants."""
    end_descendants()
    os._exit(0)


def end_family(leader: BaseProcess) -> None:
    """End a helper that called `lead_family`, and all that it started. It is asked first, and then killed."""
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
