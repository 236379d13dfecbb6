"""The parts of `Results`. Each is what a tournament found, and also the check of a stored copy of it."""

import functools
import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym import InputError
from soccero_gym.files import AnyPath, Checked, check_format, read_json, reading, user_path

__all__ = ["FAULTS", "NO_LIMIT", "Interval", "Pairing", "Placing", "Rung", "Score", "Standing"]

MAX_BYTES = 500_000_000
NO_LIMIT = 100_000.0  # stands for infinity, which JSON lacks
RUNG_MARK = " (rung)"  # after the name of a rung that is also the name of an agent
FAULTS = {"illegal": "illegal actions", "errors": "errors", "sandglass": "late moves", "forfeits": "forfeits"}


def with_keys(keys: tuple[str, ...]) -> AfterValidator:
    def check(given: dict[str, Any]) -> dict[str, Any]:
        if missing := [key for key in keys if key not in given]:
            raise ValueError(f"{missing[0]} is missing")
        return given

    return AfterValidator(check)


Count = Annotated[int, Field(ge=0, le=10**15)]
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Rating = Annotated[int, Field(ge=-(10**6), le=10**6)]
Result = Annotated[int, Field(ge=-1, le=1)]
Goals = Annotated[list[Count], Field(min_length=2, max_length=2)]
Tallies = Annotated[dict[str, Count], with_keys(TALLIES)]


def totals(results: Sequence[int], goals: Sequence[Sequence[int]]) -> dict[str, Any]:
    """The fields of a `Record` but its `points`, from each game's result and goals."""
    return {
        "games": len(results),
        "wins": results.count(1),
        "draws": results.count(0),
        "losses": results.count(-1),
        "goals_for": sum(score[0] for score in goals),
        "goals_against": sum(score[1] for score in goals),
    }


def totals_of(name: str, pairings: "Iterable[Pairing]") -> dict[str, Any]:
    """The same for all the games of one manager in these pairings."""
    own = [each if each.a == name else each.reverse() for each in pairings if name in (each.a, each.b)]
    return {key: sum(getattr(each, key) for each in own) for key in totals([], [])}


class Stored(Checked):
    """Keys that a user has added to a file are kept."""

    model_config = ConfigDict(strict=True, frozen=True, extra="allow")


class Document(Stored):
    """Results that have a file of their own."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int]
    NAME: ClassVar[str]  # of the file, in an output folder
    REPORT: ClassVar[str]  # the file beside it that a person would open

    format: str
    version: int

    @functools.cached_property
    def data(self) -> dict[str, Any]:
        """All of it as plain JSON data."""
        return self.model_dump(by_alias=True, exclude_unset=True)

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def to_json(self) -> str:
        """What `--json` prints."""
        return json.dumps(self.data, allow_nan=False)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """From its file, or the folder that holds it. An error names the first wrong field."""
        path = user_path(path)
        path = path / cls.NAME if path.is_dir() else path
        data = read_json(path, MAX_BYTES)
        with reading(path):
            check_format(data, cls.FORMAT, cls.VERSION)
            found = cls.checked(data)
            for key, value in data.items():
                try:
                    json.dumps(value, allow_nan=False)
                except ValueError:
                    raise InputError(f"{key}: holds a number that is not finite") from None
        return found


class Interval(Stored):
    """A figure with its 95% interval. An end that the games leave open is at plus or minus `NO_LIMIT`.

    Example:
        >>> f"{Interval(estimate=0.6, low=0.5, high=0.7):.0%}"
        '60% (50% to 70%)'
    """

    estimate: Number
    low: Number
    high: Number

    @classmethod
    def of(cls, estimate: float, low: float, high: float) -> "Interval":
        """From any kind of number, infinite ones too. It is widened to hold the estimate."""
        low, high = max(min(low, estimate), -NO_LIMIT), min(max(high, estimate), NO_LIMIT)
        return Interval(estimate=float(estimate), low=float(low), high=float(high))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.low > self.high:
            raise ValueError("low is above high")
        return self

    @property
    def margin(self) -> float:
        """How far the further end is."""
        return max(self.high - self.estimate, self.estimate - self.low)

    def holds(self, value: float) -> bool:
        """Whether the value lies within the interval."""
        return self.low <= value <= self.high

    def complement(self) -> "Interval":
        """The other side's share."""
        return Interval.of(1 - self.estimate, 1 - self.high, 1 - self.low)

    def __format__(self, form: str) -> str:
        low, high = f"{self.low:{form}}", f"{self.high:{form}}"
        spans = [f"{low} to {high}", f"{high} or less", f"{low} or more", "no limits"]
        return f"{self.estimate:{form}} ({spans[(self.low <= -NO_LIMIT) + 2 * (self.high >= NO_LIMIT)]})"


class Record(Stored):
    """Some games, seen from one side. `points` is its share of them from 0 to 1, where a draw is a half."""

    games: Annotated[Count, Field(ge=1)]
    wins: Count
    draws: Count
    losses: Count
    goals_for: Count
    goals_against: Count
    points: Interval

    @model_validator(mode="after")
    def _check_sum(self) -> Self:
        if self.wins + self.draws + self.losses != self.games:
            raise ValueError(f"wins, draws and losses do not add up to games, which is {self.games}")
        return self


class AdjustedStanding(Stored):
    points: Interval
    rating: Interval | None


class Standing(Record):
    """One manager's games against all the others.

    Attributes:
        sha256: Its fingerprint, if it has one.
        rating: In an evaluation, an agent's score or a rung's frozen rating, and None where there is no score.
        counts: The engine's events, `possession`, `decisions` and the faults.
        reported: What the manager itself counted, such as `calls`, `tokens` and `refused`.
        complaint: The first message about a fault.
        heat: By square, how often it had the `ball` and its `players` there as a turn began.
        adjusted: With `luck`, the figures without it.
        legal_share: Of its answers, if it was evaluated on a budget.
        error_per_turn: The expected points that it gave away, where a win is 1, likewise.
    """

    name: str
    sha256: str | None
    rating: Interval | None
    counts: Tallies
    complaint: str | None
    heat: Annotated[dict[str, list[Count]], with_keys(HEAT_MAPS)]
    reported: dict[str, Count] = Field(default_factory=dict)
    adjusted: AdjustedStanding | None = None
    legal_share: Number | None = None
    error_per_turn: Number | None = None


class ByGame(Stored):
    points: list[Number]
    goal_difference: list[Number]


class AdjustedPairing(Stored):
    points: Interval
    elo_difference: Interval
    goal_difference: Interval
    by_game: ByGame


class Pairing(Record):
    """The games of `a` against `b`, seen from `a`, who is at home in the even ones.

    Attributes:
        elo_difference: What Elo's curve makes of `points`.
        told_apart: What the sequential test found, if there was one.
        results: 1, 0 or -1 for each game.
        forfeited: The numbers of the games that either side forfeited.
        goal_difference: A match, with `luck`.
        adjusted: With `luck`, the figures without it.
    """

    a: str
    b: str
    elo_difference: Interval
    told_apart: bool | None
    results: list[Result]
    goals: list[Goals]
    forfeited: list[Count]
    goal_difference: Interval | None = None
    adjusted: AdjustedPairing | None = None

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        lists: dict[str, list[Any]] = {"results": self.results, "goals": self.goals}
        if self.adjusted is not None:
            lists |= {"points": self.adjusted.by_game.points, "goal_difference": self.adjusted.by_game.goal_difference}
        for place, entries in lists.items():
            if len(entries) != self.games:
                raise ValueError(f"{place} has {len(entries):,} entries, not {self.games:,}")
        return self

    def reverse(self) -> Record:
        """Its record as `b` sees it."""
        share = self.points.complement()
        outcomes = {"games": self.games, "wins": self.losses, "draws": self.draws, "losses": self.wins}
        return Record(**outcomes, goals_for=self.goals_against, goals_against=self.goals_for, points=share)

    @property
    def surest(self) -> "Pairing | AdjustedPairing":
        """Its figures without the luck, if it has such."""
        return self.adjusted or self


class Rung(Stored):
    """An agent's games against one rung. `fits` says whether they agree with its score."""

    name: str
    rating: Rating
    games: Count
    points: Number
    fits: bool
    results: list[Result]


class Placing(Interval):
    """One agent's own score.

    Attributes:
        beyond: The end of the scale that it lies past, if any.
        later_faults: Its faults in the games after the table's.
    """

    name: str
    beyond: Literal["top", "bottom"] | None
    fits: bool
    later_faults: Annotated[dict[str, Count], with_keys(tuple(FAULTS))]
    rungs: list[Rung]


class Score(Interval):
    """An evaluation's one figure: the mean of its agents' places on a fixed Elo scale.

    Attributes:
        plain: With `luck`, the same from the plain results.
        comparable: Whether it may stand beside other scores on this `scale`.
        notes: The lines that are printed under it.
        warnings: Those of them that should be reported with it.
        ladder: The rating of every rung of the scale, met or not.
        pairings: Every game that it rests on, where that is more than the results' own `pairings`.
    """

    plain: Interval | None = None
    scale: str
    comparable: bool
    games: Count
    agents: Annotated[list[Placing], Field(min_length=1)]
    notes: list[str]
    warnings: list[str] | None = None  # these three since version 3
    ladder: dict[str, Rating] = Field(default_factory=dict)
    pairings: list[Pairing] = Field(default_factory=list)
