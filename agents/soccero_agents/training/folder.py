"""A run's folder: its settings in `run.json`, copies of the managers that it needs, its curve and its metrics."""

import csv
import hashlib
import io
import json
import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from soccero_agents.folders import differences
from soccero_agents.managers.saved import CARD
from soccero_agents.training.config import MANAGER_SETTINGS, Config, Written, spec_of
from soccero_gym import InputError, __version__
from soccero_gym.files import Model, Whole, check_format, read_json, reading, write_atomically, write_output
from soccero_gym.managers import ManagerSpec

FORMAT, VERSION = "soccero-run", 3
RUN, CURVE, INPUTS = "run.json", "curve.csv", "inputs"
MAX_RUN_BYTES = 50_000_000  # the most rule sets and starts fit
MOST_POINTS = 2000

Files = dict[str, bytes]  # by path, from the run's folder

_log = logging.getLogger(__name__)


class RunFile(NamedTuple):
    """What `run.json` says."""

    config: Config  # whose managers are text
    seed: int
    network: str | None  # the name of the user's own, which is never imported from here
    mark: str | None  # its checkpoints carry it, so that another run's are told apart; version 1 has none
    version: int = VERSION

    @classmethod
    def new(cls, config: Config, seed: int, network: str | None) -> "RunFile":
        text = json.dumps([config.to_data(), seed, network])
        return cls(config, seed, network, hashlib.sha256(text.encode()).hexdigest()[:16])

    def to_bytes(self) -> bytes:
        data = {"format": FORMAT, "version": VERSION, "soccero_gym": __version__, "config": self.config.to_data()}
        data |= {"seed": self.seed, "network": self.network, "mark": self.mark}
        return (json.dumps(data, indent=2, allow_nan=False) + "\n").encode()

    def require_same(self, folder: Path, config: Config | None, seed: int | None, network: str | None) -> None:
        """A config or a seed may be left out. A network may not, since no file can bring in code.

        The device may change. A run from before version 3 had other defaults, so what is left out is taken from it.
        """
        if network is None and self.network is not None:
            raise InputError(f"{folder} trains a network of your own; name it again, with --network {self.network}")
        before = now = self.config.to_data()
        if config is not None:
            now = config.with_managers(lambda setting, source: self._name_now(config, setting, source)).to_data()
            if self.version < 3:
                before = self.config.with_managers(lambda *named: self._name_now(self.config, *named)).to_data()
                now = before | {
                    name: now[name] for name in (*config.given(), "policy", *MANAGER_SETTINGS) if name in now
                }
                now |= {"opponent": before["opponent"]} if str(now["opponent"]).startswith("<") else {}
        now = {**now, "seed": self.seed if seed is None else seed, "network": network}
        if changed := differences({**before, "seed": self.seed, "network": self.network}, now, ("device",)):
            note = f" (a name in {INPUTS}/ stands for a saved manager's weights)" * (f"{INPUTS}/" in changed)
            raise InputError(f"{folder} cannot be resumed with other settings: {changed}{note}")

    def _name_now(self, config: Config, setting: str, source: Any) -> Any:
        try:
            return stored_name(spec_of(source, config.rules), {})
        except InputError:
            if setting == "start_from" and self.version >= 3:  # a run that goes on no longer needs it
                return self.config.start_from
            if self.version < 3:
                return str(source)
            raise


class _Stored(Model):
    format: str
    version: int
    soccero_gym: str = ""
    seed: Annotated[Whole, Field(ge=0)]
    config: Any
    # Since version 2.
    network: str | None = None
    mark: str | None = None


def read_run(folder: Path) -> RunFile:
    if not (folder / RUN).is_file():
        raise InputError(f"{folder} is not a run: it has no {RUN}")
    data = read_json(folder / RUN, MAX_RUN_BYTES)
    with reading(folder / RUN):
        version = check_format(data, FORMAT, VERSION)
        stored = _Stored.checked({key: value for key, value in data.items() if key in _Stored.model_fields})
        return RunFile(Config.from_data(stored.config, folder), stored.seed, stored.network, stored.mark, version)


def stored_name(spec: ManagerSpec, files: Files) -> str:
    """How a run names that manager. A saved one is added to `files`, and named by what they hold.

    So the folder can move, to another machine too, and the run meets the same weights for as long as it lasts.
    """
    if spec.form == "built-in":
        return spec.text()
    if spec.form != "saved":  # a label, which no run can load
        return f"<{spec.name}{f' {spec.fingerprint}' if spec.fingerprint else ''}>"
    is_bare = not any(path.suffix.lower() == ".json" for path in spec.files)
    names = {".json": CARD} | ({".onnx": "policy.onnx"} if is_bare else {})
    own = {names.get(path.suffix.lower(), path.name): path.read_bytes() for path in spec.files}
    place = f"{INPUTS}/{hashlib.sha256(str(spec.fingerprint).encode()).hexdigest()[:12]}"
    files |= {f"{place}/{name}": data for name, data in own.items()}
    return place + "/policy.onnx" * is_bare + (f"+{spec.variant}" if spec.variant else "")


def with_inputs(config: Config) -> tuple[Config, Files]:
    """The config as a run stores it, and the files that it then names."""
    files: Files = {}
    return config.with_managers(lambda _, source: stored_name(spec_of(source, config.rules), files)), files


def require_no_code(config: Config, folder: Path) -> None:
    """Of a stored config that is to be trained with."""

    def check(setting: str, source: Any) -> None:
        if isinstance(source, Written) and source.startswith("<") and setting != "start_from":
            advice = "repeat the command or the call that began it, to resume"
            raise InputError(f"{folder} plays {source}, which no file can bring in; {advice}")

    config.with_managers(check)


def write_files(folder: Path, files: Files) -> None:
    """In the order in which a run writes them, so that a full disk at any point leaves one that can go on."""
    for name in sorted(files, key=lambda n: (n != RUN, not n.startswith(INPUTS), "/" in n, n.endswith(CARD), n)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])


class Point(NamedTuple):
    """One check of strength: goals a match more than `random`, and the share of the points against `medium`."""

    steps: int
    seconds: float
    margin_over_random: float
    points_against_medium: float


def thinned(curve: list[Point]) -> list[Point]:
    """Every other point between the ends, once there are too many, so that a long run's files stay small."""
    return curve if len(curve) <= MOST_POINTS else [*curve[:-1:2], curve[-1]]


def as_csv(curve: list[Point]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Point._fields, *curve])
    return text.getvalue().encode()


def write_curve(folder: Path, data: bytes) -> None:
    """The checkpoints hold the curve too, so a file that is in the way costs nothing."""
    try:
        write_output(folder / CURVE, data)
    except (PermissionError, InputError) as error:  # on Windows, a file that is open elsewhere cannot be replaced
        _log.warning("%s stays as it is until the next checkpoint: %s", CURVE, error)


class Metrics:
    """A TensorBoard log of means.

    It writes in the caller's thread, where a full disk is an ordinary error. `SummaryWriter` would use its own.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        """What an earlier invocation logged after `steps` is hidden, since its training was lost."""
        from tensorboard.compat.proto.event_pb2 import SessionLog

        folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time_ns()}.{os.getpid()}"
        self._values: dict[str, list[float]] = {}
        self._append(file_version="brain.Event:2")
        self._append(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

    def note(self, metrics: Mapping[str, float]) -> None:
        for name, value in metrics.items():
            self._values.setdefault(name, []).append(value)

    def write_means(self, steps: int) -> dict[str, float]:
        """Of what was noted since the last time. Returns them."""
        from tensorboard.compat.proto.summary_pb2 import Summary

        means = {name: sum(values) / len(values) for name, values in self._values.items()}
        self._values = {}
        values = [Summary.Value(tag=name, simple_value=value) for name, value in means.items()]
        self._append(step=steps, summary=Summary(value=values))
        return means

    def _append(self, **fields: object) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None  # a failed write names no file
