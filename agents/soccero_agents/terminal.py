"""Users' text stays text on a terminal: nothing in a name, a path or a program's log can move its cursor."""

import re
from typing import Any, TextIO

__all__ = ["TextOnly", "as_text"]

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def as_text(text: str) -> str:
    """With each control character spelt out as Python would, except tabs and the ends of lines."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


class TextOnly:
    """A stream through which only text passes. `stream` is for our own progress bar."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(as_text(text))
        return len(text)

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)
