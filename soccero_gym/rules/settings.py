"""`Rules`: every setting of a match."""

import functools
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from soccero_gym.errors import InputError, one_of, shown
from soccero_gym.files import (
    AnyPath,
    Model,
    Switch,
    Whole,
    describe,
    locate,
    plain_name,
    read_json,
    read_toml,
    reading,
    shipped,
    user_path,
)
from soccero_gym.rules.board import Board
from soccero_gym.rules.officials import SUMS, ChartSetting, RefereeCard, read_card, read_chart, ruling

MAX_TURNS = 10_000
MAX_STORED_BYTES = 50_000_000
EXTENDED_RULES = ("intercept", "air", "headers", "deflection", "fouls", "set_pieces", "start_kick")
NEEDS = {"headers": "air", "start_kick": "set_pieces", "referee": "fouls", "chart": "referee"}

# Where each setting comes from, by the tags of docs/rules.md.
TAGS = {
    "P": "printed rules",
    "PH": "printed rules, with house rulings",
    "SH": "Soccer Blast, with house rulings",
    "H": "house ruling",
}
SOURCES = {
    **dict.fromkeys(("intercept", "more_goals", "air", "headers", "deflection", "start_kick"), "P"),
    **dict.fromkeys(("set_pieces", "offside"), "PH"),
    **dict.fromkeys(("referee", "goal_review", "penalty_chart", "shootout"), "SH"),
    **dict.fromkeys(("fouls", "chart", "turns_per_half", "possession_turns", "carry_turns"), "H"),
    **dict.fromkeys(("max_headers", "max_free_moves"), "H"),
}

_BASES = {"basic": {}, "extended": dict.fromkeys(EXTENDED_RULES, True)}
_FILES = {"referee": ("referees", read_card), "chart": ("charts", read_chart)}

Turns = Annotated[Whole, Field(ge=1, le=MAX_TURNS)]
Count = Annotated[Whole, Field(ge=0, le=MAX_TURNS)]


class Rules(Model):
    """Immutable and hashable. Equal settings make equal rules, wherever they came from.

    The defaults are the basic rules; docs/rules.md has each setting exactly.

    Args:
        intercept: The keeper covers the squares beside him.
        more_goals: He saves less often.
        air: A kick on a double flies over players.
        headers: A ball in the air may be headed on. It needs `air`.
        deflection: A ball may be put out off an opponent.
        fouls: Equal dice in a tackle are a foul.
        set_pieces: Both sides place players at a restart.
        start_kick: A keeper who holds the ball may restart play. It needs `set_pieces`.
        offside: On by default.
        turns_per_half: Of both sides together.
        possession_turns: After so many, the other side gets a free kick.
        carry_turns: In how many turns a side may carry the ball between two kicks.
        max_headers: In a turn.
        max_free_moves: For a side at a restart.
        referee: A card that decides equal dice in a tackle: a shipped one's name, or a file. It needs `fouls`.
        chart: What the card's entries lead to, likewise.
        goal_review: A die may disallow a goal.
        penalty_chart: Dice decide a penalty, in place of the kick.
        shootout: It follows a level score.
        board: A `Board`, or a mapping of the keys that differ from the standard one's.

    Example:
        >>> Rules.extended(more_goals=True, referee="strict", board={"goal_width": 7}).replace(turns_per_half=30)
    """

    __slots__ = ("_hash",)  # not a field, so it is neither compared nor pickled

    intercept: Switch = False
    more_goals: Switch = False
    air: Switch = False
    headers: Switch = False
    deflection: Switch = False
    fouls: Switch = False
    set_pieces: Switch = False
    start_kick: Switch = False
    offside: Switch = True
    turns_per_half: Turns = 45
    possession_turns: Turns = 16
    carry_turns: Count = 1
    max_headers: Count = 4
    max_free_moves: Count = 10
    referee: RefereeCard | None = None
    chart: ChartSetting = None  # None is our own chart
    goal_review: Switch = False
    penalty_chart: Switch = False
    shootout: Switch = False
    board: Board = Field(default_factory=Board)

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**_with_files_read(settings))
        except ValidationError as error:
            raise InputError(describe(error)) from None

    @classmethod
    def basic(cls, **settings: Any) -> Self:
        """The basic rules, with any `settings` changed."""
        return cls(**settings)

    @classmethod
    def extended(cls, **settings: Any) -> Self:
        """The extended rules, with any `settings` changed."""
        return cls(**{**_BASES["extended"], **settings})

    def replace(self, /, **settings: Any) -> Self:
        """These rules with some settings changed. A mapping for `board` changes only the keys that it has."""
        if isinstance(changes := settings.get("board"), Mapping):
            kept = {key: value for key, value in self.board if not ("formation" in changes and "formation" in key)}
            settings["board"] = {**kept, **changes}
        return type(self)(**{**dict(self), **settings})

    @classmethod
    def from_file(cls, path: AnyPath) -> Self:
        """A TOML file with a shipped rule set as its `base`, any settings, and perhaps a `[board]` table."""
        file = user_path(path)
        table = read_toml(file)
        with reading(path):
            return cls.from_table(table, file)

    @classmethod
    def from_table(cls, table: Mapping[str, Any], file: Path) -> Self:
        """What `from_file` does, for a table inside `file`."""
        settings = dict(table)
        if "base" not in settings:
            hint = "".join(f" (is {key!r} meant to be base?)" for key in settings if key not in cls.model_fields)
            raise InputError(f'base is missing{hint[:100]}; write base = "basic" or base = "extended" first')
        base = settings.pop("base")
        bases = shipped("rules")
        base = one_of("base", plain_name(base) if isinstance(base, str) else base, bases)
        plain = cls(**_BASES[base]) if base in _BASES else cls.from_file(bases[base])
        return plain.replace(**_with_files_read(settings, file))

    @classmethod
    def load(cls, source: "Rules | AnyPath", within: Path | None = None) -> "Rules":
        """Rules as they are, a shipped set by name, or a file, which is relative to `within` if named in one.

        The file may also be the JSON of a saved manager, game or results, whose rules are then taken.
        """
        if isinstance(source, Rules):
            return source
        if not isinstance(source, str | PathLike):
            raise InputError(f"rules must be a Rules, a name or the path of a rules file, not {shown(source)}")
        if isinstance(source, str) and source in _BASES:
            return _base(source)
        path = locate("rules", "rules", source, within)
        if path.suffix.lower() != ".json":
            return cls.from_file(path)
        stored = read_json(path, MAX_STORED_BYTES)
        with reading(path):
            return cls.from_data(stored.get("rules") if isinstance(stored, dict) else None)

    def to_data(self) -> dict[str, Any]:
        """Every setting, as JSON can hold it. Cards and charts are written out, so it names no file."""
        return self.model_dump(mode="json")

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """The reverse of `to_data`. It opens no file."""
        with reading("rules"):
            if not isinstance(data, Mapping):
                raise InputError(f"should be a mapping of settings, not {shown(data)}")
            for key in _FILES:
                if isinstance(data.get(key), str | PathLike):
                    raise InputError(f"{key}: a card or chart must be written out here, not named")
            return cls(**{str(key): value for key, value in data.items()})

    def changes(self) -> tuple[str, dict[str, Any]]:
        """The nearer of the two rule sets, and the settings that differ from it."""
        base = "extended" if 2 * sum(getattr(self, name) for name in EXTENDED_RULES) > len(EXTENDED_RULES) else "basic"
        plain = _base(base)
        return base, {key: value for key, value in self if value != getattr(plain, key)}

    def __hash__(self) -> int:
        """Kept, because every look-up of the compiled tables asks for it."""
        if not hasattr(self, "_hash"):
            object.__setattr__(self, "_hash", hash(tuple(getattr(self, key) for key in Rules.model_fields)))
        return self._hash  # type: ignore[attr-defined]

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)

    def __str__(self) -> str:
        base, changes = self.changes()
        words = [f"{key}={value}" if isinstance(value, int) else f"own {key}" for key, value in changes.items()]
        return f"{base} ({', '.join(words)})" if words else base

    def __repr__(self) -> str:
        base, changes = self.changes()
        return f"Rules.{base}({', '.join(f'{key}={value!r}' for key, value in changes.items())})"

    @model_validator(mode="after")
    def _check(self) -> Self:
        for setting, needed in NEEDS.items():
            if getattr(self, setting) and not getattr(self, needed):
                raise ValueError(f"{setting} needs {needed}: set {needed} too, or leave {setting} off")
        for side, column in self.referee or ():
            for total, entry in zip(SUMS, column, strict=True):
                with reading(f"referee.{side}: roll {total}"):
                    ruling(entry, self.chart)
        return self


@functools.cache
def _base(name: str) -> Rules:
    """One object, which the caches of compiled tables then find without comparing every setting."""
    return Rules(**_BASES[name])


def _with_files_read(settings: Mapping[str, Any], within: Path | None = None) -> dict[str, Any]:
    """The settings, with the contents of any card or chart in place of its name or path."""
    settings = dict(settings)
    for key, (folder, read) in _FILES.items():
        given = settings.get(key)
        if isinstance(given, str) and plain_name(given) == "none":
            settings[key] = None
        elif isinstance(given, str | PathLike):
            with reading(key):
                settings[key] = read(locate(key, folder, given, within))
    return settings
