"""`Scenario`, and its file format."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, Strict

from soccero_gym.academy.ending import End
from soccero_gym.academy.start import Start
from soccero_gym.engine.names import HOME, SPOT, TAKER
from soccero_gym.errors import InputError, shown, unknown
from soccero_gym.files import AnyPath, Model, beside, check_format, locate, plain_name, read_toml, reading
from soccero_gym.game import Game
from soccero_gym.managers import built_in_names
from soccero_gym.managers.finding import without_variant
from soccero_gym.rules import Rules
from soccero_gym.seeds import checked_seed

FORMAT, VERSION = "soccero-scenario", 1

Text = Annotated[str, Strict(), Field(max_length=4096)]


class _File(Model):
    format: str
    version: int
    description: Text = ""
    rules: Any
    opponent: Text
    position: Start
    end: End


@dataclass(frozen=True)
class Scenario:
    """A position, rules, an opponent and an end condition. Make one with `load`."""

    name: str
    description: str
    rules: Rules
    opponent: str  # a built-in name, or the path of a saved manager
    end: End
    start: bytes = field(repr=False)  # the engine's `State`, apart from its dice
    path: Path | None = field(default=None, repr=False, compare=False)  # that it was loaded from

    @classmethod
    def load(cls, source: "Scenario | AnyPath") -> "Scenario":
        """A scenario as it is, a shipped one by name, or a file."""
        if isinstance(source, Scenario):
            return source
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"scenario must be a name or the path of a scenario file, not {shown(source)}")
        path = locate("scenario", "scenarios", source)
        table = read_toml(path)
        with reading(path):
            _check_heading(table)
            file = _File.checked(table)
            rules = _rules(file.rules, path)
            start = _start(file, rules).tobytes()
            opponent = _opponent(file.opponent, path)
            return cls(path.stem, file.description.strip(), rules, opponent, file.end, start, path.absolute())

    def file(self) -> Path | None:
        """The file that it was loaded from, if that still gives this scenario."""
        try:
            return self.path if self.path is not None and Scenario.load(self.path) == self else None
        except InputError:
            return None

    def game(self, seed: int | None = None) -> Game:
        """The starting position as a `Game`. It plays to full time, and knows nothing of the end condition."""
        return Game.wrap(self.rules, bytearray(self.start)).clone(checked_seed(seed))


def _check_heading(table: dict[str, Any]) -> None:
    if plain_name(str(table.get("format"))) != plain_name(FORMAT) or type(table.get("version")) is not int:
        raise InputError(f'not a scenario: it must begin with the lines format = "{FORMAT}" and version = {VERSION}')
    check_format({**table, "format": FORMAT}, FORMAT, VERSION)


def _rules(given: Any, path: Path) -> Rules:
    with reading("rules"):
        return Rules.from_table(given, path) if isinstance(given, dict) else Rules.load(given, path)


def _opponent(given: str, path: Path) -> str:
    """Only a built-in name or a path: a file cannot name code to import."""
    if without_variant(name := given.strip().lower()) in built_in_names():
        return name
    saved = beside(path, given).absolute()
    if not name or not os.path.exists(without_variant(str(saved))):  # noqa: PTH110 (a long name would raise)
        raise InputError(f"{unknown('opponent', given, built_in_names())}, or the path of a saved manager")
    return str(saved)


def _start(file: _File, rules: Rules) -> Any:
    end = file.end
    if end.turns > rules.turns_per_half:
        raise InputError(f"end.turns is {end.turns}, but a half has {rules.turns_per_half}: raise rules.turns_per_half")
    if end.headers > (most := rules.max_headers if rules.headers else 0):
        raise InputError(f"end.headers is {end.headers}, but these rules allow {most} in a turn")
    with reading("position"):
        state = file.position.state(rules, end.turns)
    if state.turn_side != HOME and state.phase not in (SPOT, TAKER):
        raise InputError("position: away may start only with a set piece, or it could end the episode before home acts")
    if end.success == "ball" and state.last_side == HOME:
        raise InputError('end.success is "ball", but home has it already: put the ball on an away player')
    if end.keep_ball and state.last_side != HOME:
        raise InputError("end.keep_ball is true, but away starts with the ball")
    return state
