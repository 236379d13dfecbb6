"""A trace: a checksum of all that a manager was seen to be made of.

Code can read anything, so equal traces do not prove that two managers are the same. They only decide how
many of an event's stored games are played again to find out.
"""

import contextlib
import hashlib
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_CACHES = (".pyc", ".nbi", ".nbc")  # which come and go while the code stays the same


@contextlib.contextmanager
def noting_files() -> Iterator[set[str]]:
    """Collects the files that Python reads or imports meanwhile. It leaves a hook behind, so it is for a helper."""
    files: set[str] = set()
    modules = set(sys.modules)
    is_noting = True

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if is_noting and event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            if not flags & (os.O_WRONLY | os.O_RDWR):
                files.add(str(Path(os.fsdecode(path)).absolute()))

    sys.addaudithook(note)
    try:
        yield files
    finally:
        is_noting = False
    imported = [module for name, module in list(sys.modules.items()) if name not in modules]
    files.update(str(getattr(module, "__dict__", {}).get("__file__")) for module in imported)


def trace_of(pickled: bytes, files: Iterable[str] = ()) -> str:
    """A file counts by its size and times, which costs nothing however large it is."""
    checksum = hashlib.sha256(pickled)
    for file in sorted(files):
        with contextlib.suppress(OSError, ValueError):
            found = Path(file).stat()
            if Path(file).is_file() and found.st_size and not file.endswith(_CACHES):
                checksum.update(ascii((file, found.st_size, found.st_mtime_ns, found.st_ctime_ns)).encode())
    return checksum.hexdigest()[:32]


def no_trace() -> str:
    """For a manager of which nothing is known. It equals no other."""
    return secrets.token_hex(16)
