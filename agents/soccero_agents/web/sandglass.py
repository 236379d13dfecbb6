"""A person's time for a turn."""

from time import monotonic


class Sandglass:
    """It is full until it first runs, and keeps its sand while it is held."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._left: float | None = None
        self._since: float | None = None

    @property
    def runs(self) -> bool:
        return self._since is not None

    @property
    def left(self) -> float | None:
        """In seconds, or None if it has not been turned."""
        if self._left is None or self._since is None:
            return self._left
        return max(0.0, self._left - (monotonic() - self._since))

    def run(self) -> None:
        if not self.runs:
            self._left, self._since = self.seconds if self._left is None else self._left, monotonic()

    def hold(self) -> None:
        self.set(self.left)

    def set(self, left: float | None) -> None:
        """Stop it with so much left."""
        self._left, self._since = left, None
