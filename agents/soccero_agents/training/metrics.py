"""A run's metrics, averaged between writes, as a TensorBoard log."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class Metrics:
    """It writes in the caller's thread, where a full disk is an ordinary error. `SummaryWriter` would use its own."""

    def __init__(self, folder: Path, steps: int) -> None:
        """What an earlier invocation logged after `steps` is hidden, since its training was lost."""
        folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time_ns()}.{os.getpid()}"
        self._values: dict[str, list[float]] = {}
        self._append(file_version="brain.Event:2")
        self._append(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

    def note(self, metrics: Mapping[str, float]) -> None:
        for name, value in metrics.items():
            self._values.setdefault(name, []).append(value)

    def write_means(self, steps: int) -> None:
        self.write({name: sum(values) / len(values) for name, values in self._values.items()}, steps)
        self._values = {}

    def write(self, metrics: Mapping[str, float], steps: int) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in metrics.items()]
        self._append(step=steps, summary=Summary(value=values))

    def _append(self, **fields: object) -> None:
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None  # a failed write names no file
