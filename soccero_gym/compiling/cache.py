"""Where compiled code is kept between runs. Whatever goes wrong here costs only time.

Numba's own cache watches one source file, sits beside it, and trusts an index. Here each kernel has a folder in the
user's cache, named after its fingerprint, and its code is used only if a checksum ties it to that name.
"""

import contextlib
import functools
import getpass
import hashlib
import itertools
import logging
import os
import pickle
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, serialize, sigutils
from numba.core.bytecode import FunctionIdentity
from numba.core.compiler import CompileResult

UNUSED_FOR_SECONDS = 30 * 24 * 3600
LONGEST_WAIT_SECONDS = 300  # for another process's compiler, which may have been suspended
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_root() -> Path | None:
    """The first writable one of `NUMBA_CACHE_DIR`, the user's cache folder and a private temporary one."""
    return _roots()[1]


@functools.cache
def _roots() -> tuple[list[Path], Path | None]:
    """The folders to read, and the one to write. A read-only one may have been filled when an image was built."""
    readable = []
    for candidate in (_chosen_root, _home_root, _temporary_root):
        with contextlib.suppress(OSError, KeyError, RuntimeError):  # the last two: no such variable, user or home
            folder = candidate()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_trusted(folder):
                readable.append(folder)
                tempfile.TemporaryFile(dir=folder).close()
                return readable, folder
    return readable, None


def _chosen_root() -> Path:
    if not os.environ["NUMBA_CACHE_DIR"]:
        raise KeyError("NUMBA_CACHE_DIR")
    return Path(os.environ["NUMBA_CACHE_DIR"]).absolute() / "soccero"


def _home_root() -> Path:
    return platformdirs.user_cache_path("soccero").expanduser().absolute()


def _temporary_root() -> Path:
    user = getpass.getuser() if sys.platform == "win32" else os.getuid()
    return Path(tempfile.gettempdir()) / f"soccero-{user}"


def _is_trusted(folder: Path) -> bool:
    """The cache holds machine code, so a folder that another user made is never read."""
    return sys.platform == "win32" or folder.stat().st_uid in (0, os.getuid())


def remove_unused(root: Path) -> None:
    """Delete the code that nobody has run for a month."""
    for folder in root.glob("code-*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_FOR_SECONDS:
                shutil.rmtree(folder)


@functools.cache
def _announce() -> None:
    root = cache_root()
    place = f"This happens once; see {root}" if root else "Set NUMBA_CACHE_DIR to a writable folder to keep the code."
    message = f"Compiling Soccero for this machine. {place}".encode("ascii", "backslashreplace").decode()
    logging.getLogger(__name__).warning(message)  # a lower level would leave the wait unexplained
    if root:
        remove_unused(root)


def _use_fresh_symbol_names() -> None:
    """Numba numbers its symbols from 1 in each process, so code from two processes could give two things one name."""
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


class CacheEntry(caching.NullCache):
    """One kernel's code for one signature, as a Numba dispatcher asks for it. Without a key nothing is kept."""

    def __init__(self, name: str, key: str | None) -> None:
        self._place = Path(f"code-{key}", f"{name.strip('<>')}.nbc")
        readable, writable = _roots() if key else ([], None)
        self._sources = [root / self._place for root in readable]
        self._target = writable / self._place if writable else None

    def is_stored(self) -> bool:
        return self._read() is not None

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        if (code := self._read()) is not None:
            with contextlib.suppress(Exception):  # it may name a class that has moved, which can raise anything
                result = CompileResult._rebuild(target_context, *pickle.loads(code))
                if result.signature.args == tuple(sigutils.normalize_signature(sig)[0]):
                    return result
        _announce()
        _use_fresh_symbol_names()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._target is None or cres.library.has_dynamic_globals:  # addresses, which only this process can use
            return
        code = serialize.dumps(cres._reduce())
        draft = self._target.with_suffix(f".{secrets.token_hex(8)}.part")
        with contextlib.suppress(OSError):
            for abandoned in draft.parent.glob("*.part"):  # of a process that was killed: we hold the lock
                abandoned.unlink()
            try:
                draft.write_bytes(self._checksum(code) + code)
                draft.replace(self._target)
            finally:
                draft.unlink(missing_ok=True)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Wait for another process that is compiling the same. Where there are no locks, both compile."""
        import filelock  # slow to import, and needed only on a cold start

        with contextlib.ExitStack() as held:
            with contextlib.suppress(OSError, NotImplementedError):  # a timeout is an OSError too
                if self._target is not None:
                    self._target.parent.mkdir(parents=True, exist_ok=True)
                    held.enter_context(filelock.FileLock(self._target.with_name("lock"), LONGEST_WAIT_SECONDS))
            yield

    def _read(self) -> bytes | None:
        for source in self._sources:
            try:
                stored = source.read_bytes()
            except OSError:
                continue
            code = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == self._checksum(code):
                with contextlib.suppress(OSError):
                    os.utime(source.parent)  # for `remove_unused`
                return code
        return None

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._place.as_posix().encode() + code).digest()
