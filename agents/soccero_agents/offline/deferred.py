"""A file for a library that cannot survive a failed write."""

import io
from pathlib import Path
from typing import Any


class DeferredFile(io.FileIO):
    """Once a write has failed, it and all later ones are kept in memory, and closing the file raises the error."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "r+")
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []  # each with its offset

    def write(self, data: Any) -> int:
        start = self.tell()
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and self._error is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error
        if self._error is not None:
            self._unwritten.append((start, bytes(whole)))
        self.seek(start + len(whole))
        return len(whole)

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        view = memoryview(buffer).cast("B")
        count = super().readinto(view) or 0
        for offset, data in self._unwritten:
            first = max(start, offset)
            last = min(start + len(view), offset + len(data))
            if first < last:
                view[first - start : last - start] = data[first - offset : last - offset]
                count = max(count, last - start)
        self.seek(start + count)
        return count

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = self._error or error
            return size or 0

    def __exit__(self, *exception: Any) -> None:
        self.close()
        if self._error is not None:
            raise self._error.with_traceback(None)
