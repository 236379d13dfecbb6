"""Where compiled code is kept between runs.

Numba's own cache watches only the file that defines a function, and sits beside that file. This
one is named after the contents of every folder that the function draws code from, and sits in the
user's cache folder, so an edit anywhere invalidates it and a read-only install can use it.
"""

import contextlib
import functools
import getpass
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching

UNUSED_FOR_SECONDS = 30 * 24 * 3600


@functools.cache
def cache_root() -> Path:
    """The first usable one of `NUMBA_CACHE_DIR`, the user's cache folder and a private temporary one."""
    for folder in _candidate_roots():
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            # The cache holds machine code, so a folder that someone else made is never read.
            if sys.platform == "win32" or folder.stat().st_uid == os.getuid():
                return folder
    return Path(tempfile.mkdtemp(prefix="soccero-"))


def _candidate_roots() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "soccero"
    yield platformdirs.user_cache_path("soccero")
    user = getpass.getuser() if sys.platform == "win32" else os.getuid()
    yield Path(tempfile.gettempdir()) / f"soccero-{user}"


@functools.cache
def _folder_digest(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for source in sorted(folder.glob("*.py")):
        digest.update(source.name.encode() + source.read_bytes())
    return digest.digest()


def _source_folders(function: Callable[..., Any]) -> set[Path]:
    """The folders of `function` and of every compiled function that it can reach by name."""
    found, pending = {function}, [function]
    while pending:
        caller = pending.pop()
        for name in caller.__code__.co_names:
            callee = getattr(caller.__globals__.get(name), "__dict__", {}).get("py_func")
            if callee is not None and callee not in found:
                found.add(callee)
                pending.append(callee)
    return {Path(each.__code__.co_filename).parent for each in found}


def source_key(function: Callable[..., Any]) -> str:
    """Changes whenever the code that `function` compiles to could change."""
    here = Path(__file__).parent
    folders = _source_folders(function) | {here, here.parent / "engine"}
    versions = f"{sys.version} {numba.__version__} {np.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}"
    return hashlib.sha256(b"".join(sorted(map(_folder_digest, folders))) + versions.encode()).hexdigest()[:20]


def remove_unused() -> None:
    """Delete the code of sources that nobody has run for a month."""
    for folder in cache_root().glob("code-*"):
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_FOR_SECONDS:
                shutil.rmtree(folder)


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._key = source_key(function)
        self._py_file = function.__code__.co_filename
        with contextlib.suppress(OSError):
            os.utime(self.get_cache_path())

    def get_cache_path(self) -> str:
        return str(cache_root() / f"code-{self._key}")

    def get_source_stamp(self) -> str:
        return self._key

    def get_disambiguator(self) -> str:
        return "0"

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func)


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes: Any = [_Locator]  # noqa: RUF012


class SourceKeyedCache(caching.FunctionCache):
    """Numba's function cache at our location. A damaged entry or a full disk costs only time."""

    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)

    def holds(self, sig: Any, target_context: Any) -> bool:
        """Whether the index lists code for this signature and processor."""
        try:
            return self._index_key(sig, target_context.codegen()) in self._cache_file._load_index()
        except Exception:  # as in load_overload
            return False

    def lock(self) -> contextlib.AbstractContextManager[Any]:
        """Excludes other processes that compile the same sources. The system frees it if we die."""
        import filelock  # slow to import, and needed only on a cold start

        Path(self.cache_path).mkdir(parents=True, exist_ok=True)
        return filelock.FileLock(Path(self.cache_path) / "lock", is_singleton=True)
