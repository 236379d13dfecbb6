"""A run folder: its config and seed in `run.json`, its learning curve, and a budget for it. Needs no torch."""

import csv
import io
import math
from pathlib import Path
from typing import Any, NamedTuple

from soccero_agents.folders import differences
from soccero_agents.training.config import Config
from soccero_gym import InputError, __version__
from soccero_gym.errors import positive_number, whole_number
from soccero_gym.files.atomic import write_atomically, write_json
from soccero_gym.files.models import check_format, read_json, reading
from soccero_gym.files.text import read_text

FORMAT, VERSION = "soccero-run", 1
RUN, CURVE = "run.json", "curve.csv"
MOST_POINTS = 2000
DEFAULT_MINUTES = 3.0


class Point(NamedTuple):
    """One check of strength: goals a match more than `random`, and the share of the points against `medium`."""

    steps: int
    seconds: float
    margin_over_random: float
    points_against_medium: float


def write_run(folder: Path, config: Config, seed: int) -> None:
    about = {"format": FORMAT, "version": VERSION, "soccero_gym": __version__}
    write_json(folder / RUN, {**about, "seed": seed, "config": config.to_data()})


def read_run(folder: Path, config: Config | None = None, seed: int | None = None) -> tuple[Config, int]:
    """The run's config and seed. Any that are given must be the same."""
    if not (folder / RUN).is_file():
        raise InputError(f"{folder} is not a run: it has no {RUN}")
    data = read_json(folder / RUN)
    with reading(folder / RUN):
        check_format(data, FORMAT, VERSION)
        own, own_seed = Config.from_data(data.get("config")), whole_number("seed", data.get("seed"), 0)
    given: dict[str, Any] = {**(config or own).to_data(), "seed": own_seed if seed is None else seed}
    if changed := differences({**own.to_data(), "seed": own_seed}, given):
        raise InputError(f"{folder} cannot be resumed with other settings: {changed}")
    return own, own_seed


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
