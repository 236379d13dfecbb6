"""What stored results and journals must hold. Keys that are not named here pass unchecked."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from soccero_agents.arena.plan import Plan
from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym import InputError, Rules
from soccero_gym.files.models import Checked, reading


def _with_keys(keys: tuple[str, ...]) -> AfterValidator:
    def check(given: dict[str, Any]) -> dict[str, Any]:
        if missing := [key for key in keys if key not in given]:
            raise ValueError(f"{missing[0]} is missing")
        return given

    return AfterValidator(check)


Count = Annotated[int, Field(ge=0, le=10**15)]
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Result = Annotated[int, Field(ge=-1, le=1)]
Goals = Annotated[list[Count], Field(min_length=2, max_length=2)]
Tallies = Annotated[dict[str, Count], _with_keys(TALLIES)]
TWO = Field(min_length=2, max_length=2)


class _Stored(Checked):
    model_config = ConfigDict(strict=True)


class _Interval(_Stored):
    estimate: Number
    low: Number
    high: Number

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


class _Rung(_Stored):
    name: str
    rating: Number
    games: Count
    points: Number
    fits: bool
    results: list[Result]


class _Agent(_Interval):
    name: str
    beyond: Literal["top", "bottom"] | None
    fits: bool
    later_faults: dict[str, Count]
    rungs: list[_Rung]


class _Score(_Interval):
    plain: _Interval | None = None
    scale: str
    comparable: bool
    games: Count
    agents: list[_Agent]
    notes: list[str]


class _Record(_Stored):
    games: Annotated[Count, Field(ge=1)]
    wins: Count
    draws: Count
    losses: Count
    goals_for: Count
    goals_against: Count
    points: _Interval

    @model_validator(mode="after")
    def _check_sum(self) -> Self:
        if self.wins + self.draws + self.losses != self.games:
            raise ValueError(f"wins, draws and losses do not add up to games, which is {self.games}")
        return self


class _AdjustedManager(_Stored):
    rating: _Interval
    points: _Interval


class _Manager(_Record):
    name: str
    sha256: str | None
    rating: _Interval
    counts: Tallies
    complaint: str | None
    heat: Annotated[dict[str, list[Count]], _with_keys(HEAT_MAPS)]
    adjusted: _AdjustedManager | None = None


class _ByGame(_Stored):
    points: list[Number]
    goal_difference: list[Number]


class _AdjustedPairing(_Stored):
    points: _Interval
    goal_difference: _Interval
    elo_difference: _Interval
    by_game: _ByGame


class _Pairing(_Record):
    a: str
    b: str
    elo_difference: _Interval
    told_apart: bool | None
    results: list[Result]
    goals: list[Goals]
    forfeited: list[Count]
    goal_difference: _Interval | None = None
    adjusted: _AdjustedPairing | None = None

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        by_game = {} if self.adjusted is None else dict(self.adjusted.by_game)
        _require_lengths({"results": self.results, "goals": self.goals, **by_game}, self.games)
        return self


class _Results(_Stored):
    kind: Literal["match", "tournament", "evaluation"]
    rules_name: str
    rules: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]
    until: bool
    games_per_pairing: Count
    seconds_per_turn: Number | None
    games: Count
    wins: Count = 0  # a tournament has none of these five
    draws: Count = 0
    losses: Count = 0
    goals_for: Count = 0
    goals_against: Count = 0
    versions: Annotated[dict[str, str], _with_keys(("soccero_gym",))]
    anchor: str | None
    managers: Annotated[list[_Manager], Field(min_length=2)]
    pairings: Annotated[list[_Pairing], Field(min_length=1)]
    agents: list[str] = Field(default_factory=list)
    luck: str | None = None
    score: _Score | None = None


class _Played(_Stored):
    block: Annotated[list[Count], Field(min_length=4, max_length=4)]
    goals: list[Goals]
    results: list[Result]
    forfeited: list[Count]
    tallies: Annotated[list[Tallies], TWO]
    heat: Annotated[list[Annotated[list[list[Count]], TWO]], TWO]
    complaints: Annotated[list[str | None], TWO]
    traces: Annotated[list[str | None], TWO] = Field(default=[None, None])
    luck: list[list[Number]] = Field(default_factory=list)


def _require_lengths(lists: dict[str, list[Any]], length: int) -> None:
    for place, entries in lists.items():
        if len(entries) != length:
            raise InputError(f"{place} has {len(entries):,} entries, not {length:,}")


def check_results(data: Any) -> None:
    """Raises an `InputError` that names the first wrong field."""
    results = _Results.checked(data)
    for key in data.keys() - {"managers", "pairings"}:
        try:
            json.dumps(data[key], allow_nan=False)
        except ValueError:
            raise InputError(f"{key}: holds a number that is not finite") from None
    with reading("rules"):
        squares = Rules.from_data(results.rules).board.squares
    named = {f"agents[{index}]": name for index, name in enumerate(results.agents)}
    parts: dict[str, Any] = {}  # that results without the luck must have
    for index, manager in enumerate(results.managers):
        _require_lengths({f"managers[{index}].heat.{kind}": manager.heat[kind] for kind in HEAT_MAPS}, squares)
        parts[f"managers[{index}].adjusted"] = manager.adjusted
    for index, pairing in enumerate(results.pairings):
        named |= {f"pairings[{index}].a": pairing.a, f"pairings[{index}].b": pairing.b}
        parts[f"pairings[{index}].adjusted"] = pairing.adjusted
        parts[f"pairings[{index}].goal_difference"] = pairing.goal_difference
    names = {manager.name for manager in results.managers}
    if strangers := [place for place, name in named.items() if name not in names]:
        raise InputError(f"{strangers[0]}: not the name of any of the managers")
    if results.luck is not None and (missing := [place for place, part in parts.items() if part is None]):
        raise InputError(f"{missing[0]}: missing")


def check_block(data: Any, plan: Plan, luck_columns: int) -> None:
    """The same for a finished block of this plan."""
    played = _Played.checked(data)
    a, b, _, games = played.block
    if (a, b) not in plan.pairings or not games:
        raise InputError(f"block: {played.block} is not a block of this event")
    _require_lengths({"goals": played.goals, "results": played.results}, games)
    _require_lengths({"luck": played.luck}, games if plan.luck else 0)
    _require_lengths({f"luck[{game}]": row for game, row in enumerate(played.luck)}, luck_columns)
    maps = {f"heat[{seat}][{kind}]": played.heat[seat][kind] for seat in (0, 1) for kind in (0, 1)}
    _require_lengths(maps, plan.rules.board.squares)
    if any(game >= games for game in played.forfeited):
        raise InputError(f"forfeited: the block has only {games} games")
