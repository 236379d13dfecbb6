"""A run folder: its config and seed in `run.json`, its learning curve, and a budget for it. Needs no torch."""

import csv
import hashlib
import io
import json
import math
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from soccero_agents.folders import differences
from soccero_agents.training.config import Config
from soccero_gym import InputError, __version__
from soccero_gym.errors import positive_number, whole_number
from soccero_gym.files.atomic import write_atomically, write_json
from soccero_gym.files.models import Model, Whole, check_format, read_json, reading
from soccero_gym.files.text import read_text

FORMAT, VERSION = "soccero-run", 2
RUN, CURVE = "run.json", "curve.csv"
MOST_POINTS = 2000
DEFAULT_MINUTES = 3.0


class Point(NamedTuple):
    """One check of strength: goals a match more than `random`, and the share of the points against `medium`."""

    steps: int
    seconds: float
    margin_over_random: float
    points_against_medium: float


class RunFile(NamedTuple):
    """What `run.json` says."""

    config: Config
    seed: int
    network: str | None  # the name of the user's own, which is never imported from here
    mark: str | None  # its checkpoints carry it, so that another run's are told apart; version 1 has none

    @classmethod
    def new(cls, config: Config, seed: int, network: str | None) -> "RunFile":
        text = json.dumps([config.to_data(), seed, network])
        return cls(config, seed, network, hashlib.sha256(text.encode()).hexdigest()[:16])

    def require_same(self, folder: Path, config: Config | None, seed: int | None, network: str | None) -> None:
        """A config or a seed may be left out. A network may not, since no file can bring in code."""
        if network is None and self.network is not None:
            raise InputError(f"{folder} trains a network of your own; name it again, with --network {self.network}")
        before = {**self.config.to_data(), "seed": self.seed, "network": self.network}
        now = {**(config or self.config).to_data(), "seed": self.seed if seed is None else seed, "network": network}
        if changed := differences(before, now):
            raise InputError(f"{folder} cannot be resumed with other settings: {changed}")


class _Stored(Model):
    format: str
    version: int
    soccero_gym: str = ""
    seed: Annotated[Whole, Field(ge=0)]
    config: Any
    # Since version 2.
    network: str | None = None
    mark: str | None = None


def write_run(folder: Path, run: RunFile) -> None:
    about = {"format": FORMAT, "version": VERSION, "soccero_gym": __version__}
    write_json(folder / RUN, {**about, **run._asdict(), "config": run.config.to_data()})


def read_run(folder: Path) -> RunFile:
    if not (folder / RUN).is_file():
        raise InputError(f"{folder} is not a run: it has no {RUN}")
    data = read_json(folder / RUN)
    with reading(folder / RUN):
        check_format(data, FORMAT, VERSION)
        stored = _Stored.checked({key: value for key, value in data.items() if key in _Stored.model_fields})
        return RunFile(Config.from_data(stored.config), stored.seed, stored.network, stored.mark)


def write_curve(folder: Path, curve: list[Point]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([Point._fields, *curve])
    write_atomically(folder / CURVE, text.getvalue().encode())


def read_curve(folder: Path) -> list[Point]:
    try:
        rows = list(csv.reader(read_text(folder / CURVE).splitlines()))[1:]
        return [Point(int(row[0]), *map(float, row[1:])) for row in rows]
    except InputError:
        raise
    except (ValueError, TypeError, IndexError, csv.Error) as error:
        raise InputError(f"{folder / CURVE}: damaged ({error})") from None


def thinned(curve: list[Point]) -> list[Point]:
    """Every other point, once there are too many, so that a long run's files stay small."""
    return curve if len(curve) <= MOST_POINTS else curve[::-2][::-1]


def check_budget(steps: int | None, minutes: float | None) -> tuple[float, float]:
    """The steps and the seconds to train for; whichever runs out first ends the invocation."""
    if minutes is not None:
        positive_number("minutes", minutes)
    seconds = 60 * (minutes or (math.inf if steps is not None else DEFAULT_MINUTES))
    return math.inf if steps is None else whole_number("steps", steps, 1), seconds
