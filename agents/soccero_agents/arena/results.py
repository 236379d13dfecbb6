"""`Results`: what a match, a tournament or an evaluation found, as tables for a terminal and as files."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from soccero_agents.arena.records import (
    FAULTS,
    NO_LIMIT,
    RUNG_MARK,
    Count,
    Document,
    Interval,
    Number,
    Pairing,
    Record,
    Score,
    Standing,
    totals_of,
    with_keys,
)
from soccero_agents.arena.schedule import dice_seed
from soccero_agents.arena.tables import as_csv, markdown
from soccero_gym import Rules
from soccero_gym.errors import printable
from soccero_gym.files import AnyPath, check_output, user_path, write_atomically

__all__ = ["Results"]

_RECORD = ["W-D-L", "goals a match", "points (95%)"]


class Results(Document):
    """What `match`, `tournament` and `evaluate` return. `print(results)` gives the table.

    Its fields are typed records, and `results[key]` is the same as plain JSON data.

    Attributes:
        rules: Every setting, for `Rules.from_data`.
        luck: The version of the method that took the luck out, if one did.
        budget: The games that an evaluation was given for each agent, if it had no table.
        games: These and the five fields after them are the first manager's. A tournament has only all its `games`.
        agents: The managers that an evaluation measures, if there are several.
        anchor: The manager whose rating is fixed at 1000. Without one, the mean is.
        notes: What must be said beside the figures, such as why there is no score.
        scored: An evaluation's `Score`, under the key "score".

    Example:
        >>> results = match("medium", "easy", "five_a_side", games=10)
        >>> results.pairings[0].points.estimate == results["pairings"][0]["points"]["estimate"]
        True
    """

    FORMAT, NAME, REPORT = "soccero-results", "results.json", "report.html"
    VERSION = 3  # version 2 can hold several agents, and 3 an evaluation without a score

    kind: Literal["match", "tournament", "evaluation"]
    rules_name: str
    rules: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]
    until: bool
    seconds_per_turn: Number | None
    luck: str | None = None
    games_per_pairing: Count
    budget: Count | None = None
    versions: Annotated[dict[str, str], with_keys(("soccero_gym",))]
    games: Count
    wins: Count | None = None
    draws: Count | None = None
    losses: Count | None = None
    goals_for: Count | None = None
    goals_against: Count | None = None
    agents: list[str] = Field(default_factory=list)
    anchor: str | None
    managers: Annotated[list[Standing], Field(min_length=2)]
    pairings: Annotated[list[Pairing], Field(min_length=1)]
    notes: list[str] = Field(default_factory=list)
    scored: Score | None = Field(None, alias="score")

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        squares = Rules.from_data(self.rules).board.squares
        named = {f"agents[{index}]": name for index, name in enumerate(self.agents)}
        needed: dict[str, Any] = {}
        for index, manager in enumerate(self.managers):
            if odd := [kind for kind, counts in manager.heat.items() if len(counts) != squares]:
                raise ValueError(f"managers[{index}].heat.{odd[0]} does not have {squares} entries")
            adjusted = manager.adjusted if self.luck is not None else manager
            needed[f"managers[{index}].adjusted"] = adjusted
            if adjusted and self.kind != "evaluation":
                needed[f"managers[{index}].rating"] = manager.rating and adjusted.rating
        for index, pairing in enumerate(self.pairings):
            named |= {f"pairings[{index}].a": pairing.a, f"pairings[{index}].b": pairing.b}
        for pairing in [*self.pairings, *self.all_pairings] if self.luck is not None else ():
            needed[f"pairings: adjusted or goal_difference of {pairing.b}"] = (
                pairing.adjusted and pairing.goal_difference
            )
        names = {manager.name for manager in self.managers}
        if strangers := [place for place, name in named.items() if name not in names]:
            raise ValueError(f"{strangers[0]}: not the name of any of the managers")
        if missing := [place for place, part in needed.items() if part is None]:
            raise ValueError(f"{missing[0]}: missing")
        return self

    def updated(self, **fields: Any) -> Self:
        """A copy in which these `fields` hold something else."""
        own = {"score" if key == "scored" else key: each for key, each in self if key in self.model_fields_set}
        return type(self)(**own | fields)

    @property
    def ratings(self) -> dict[str, dict[str, float]]:
        """Each manager's `estimate`, `low` and `high` by name, as plain data."""
        return {each["name"]: each["rating"] for each in self["managers"] if each["rating"]}

    @property
    def score(self) -> dict[str, Any] | None:
        """An evaluation's `estimate`, `low` and `high` on the fixed scale, as plain data. None if it has no score."""
        return self.data.get("score")

    @property
    def subjects(self) -> list[Standing]:
        """Whom a match or an evaluation is about."""
        return [each for each in self.managers if each.name in self.agents] or self.managers[:1]

    @property
    def all_pairings(self) -> list[Pairing]:
        """Every game, with those that an evaluation played after its table."""
        return (self.scored and self.scored.pairings) or self.pairings

    @property
    def ranked(self) -> list[Standing]:
        """The managers, the strongest first."""

        def strength(manager: Standing) -> float:
            surest = manager.adjusted or manager
            return (surest.rating or surest.points).estimate

        return sorted(self.managers, key=strength, reverse=True)

    def faults_of(self, manager: Standing) -> dict[str, int]:
        """In all its games."""
        later = [each.later_faults for each in self.scored.agents if each.name == manager.name] if self.scored else []
        return {key: manager.counts[key] + sum(each[key] for each in later) for key in FAULTS}

    def save(self, folder: AnyPath) -> None:
        """Write results.json, ratings.csv, games.csv and report.html. A file of another kind is never replaced."""
        from soccero_agents.arena.report import report_html

        folder = user_path(folder)
        files = {
            self.NAME: self.to_json().encode(),
            "ratings.csv": self._with_source(_rating_rows(self)),
            "games.csv": self._with_source(_game_rows(self)),
            "report.html": report_html(self).encode(errors="replace"),
        }
        check_output(folder / self.NAME, self.FORMAT)
        check_output(folder / "report.html", "page")
        for name, start in (("ratings.csv", b"manager,rating,"), ("games.csv", b"game,home,away,")):
            _check_table(folder / name, start)
        folder.mkdir(parents=True, exist_ok=True)
        for name, contents in files.items():
            write_atomically(folder / name, contents)

    def _with_source(self, rows: Iterator[dict[str, Any]]) -> bytes:
        versions = " ".join(f"{name} {number}" for name, number in self.versions.items())
        return as_csv(row | {"rules": self.rules_name, "seed": self.seed, "versions": versions} for row in rows)

    @property
    def caption(self) -> str:
        """What it takes to repeat it, in one line."""
        games = f"{'up to ' * self.until}{self.games_per_pairing:,} games a pair"
        games = f"a budget of {self.budget:,} games" if self.budget else games
        luck = f"; adjusted by {self.luck}" if self.luck else ""
        return f"Rules: {self.rules_name}; {games}; seed {self.seed}{luck}; Soccero Gym {self.versions['soccero_gym']}."

    @property
    def verdicts(self) -> list[str]:
        """What the sequential test found in each pairing."""
        lines = []
        for each in self.pairings if self.until else ():
            names = (each.a, each.b) if each.surest.points.estimate > 0.5 else (each.b, each.a)
            found = "{} is stronger than {}" if each.told_apart else "{} and {} were not told apart"
            lines.append(f"{found.format(*names)} after {each.games:,} games.")
        return lines

    def __str__(self) -> str:
        if self.kind == "tournament":
            tables = [_ratings_table(self), f"{self.anchor or 'The mean'} is fixed at 1000."]
        else:
            tables = [*(table for each in self.subjects for table in _tables_of(each, self)), ""]
        score = [f"Score: {self.scored:.0f}", *self.scored.notes] if self.scored else []
        conduct = [line for each in self.managers for line in _conduct(each)]
        lines = [self.caption, *self.verdicts, *conduct, *score, *self.notes]
        return "\n".join(["\n\n".join(tables).removesuffix("\n"), *(printable(line, "?") for line in lines)])


def _check_table(path: Path, start: bytes) -> None:
    """Its later columns depend on the options, so the first ones say whether it is ours."""
    if path.is_file():
        with path.open("rb") as file:
            if start in file.read(len(start) + 3):
                return
    check_output(path, start.decode())


def _cells(each: Record) -> list[str]:
    goals = f"{each.goals_for / each.games:.2f} : {each.goals_against / each.games:.2f}"
    return [f"{each.wins}-{each.draws}-{each.losses}", goals, f"{each.points:.1%}"]


def _ratings_table(results: Results) -> str:
    header = [
        "manager",
        "Elo (95%)",
        *_RECORD,
        *["Elo without the luck", "points without the luck"] * bool(results.luck),
    ]
    rows = [[each.name, f"{each.rating:.0f}", *_cells(each)] for each in results.ranked]
    for row, each in zip(rows, results.ranked, strict=True):
        if results.luck and each.adjusted:
            row += [f"{each.adjusted.rating:.0f}", f"{each.adjusted.points:.1%}"]
    return markdown(header, rows)


def _tables_of(manager: Standing, results: Results) -> Iterator[str]:
    own = [each for each in results.pairings if each.a == manager.name]
    rows = [[each.b, *_cells(each), f"{each.elo_difference:+.0f}"] for each in own]
    rows += [["all", *_cells(manager), ""]] * (len(own) > 1 and not results.budget)  # which picks even opponents
    yield markdown([f"{manager.name} against", *_RECORD, "Elo difference (95%)"], rows)
    header = ["without the luck", "points (95%)", "Elo difference (95%)", "goal difference (95%)"]
    if rows := [
        [each.b, f"{sure.points:.1%}", f"{sure.elo_difference:+.0f}", f"{sure.goal_difference:+.2f}", f"{plain:+.2f}"]
        for each in own
        if (sure := each.adjusted) and (plain := each.goal_difference)
    ]:
        yield markdown([*header, "plain goal difference"], rows)


def _conduct(manager: Standing) -> Iterator[str]:
    if faults := [f"{manager.counts[key]:,} {words}" for key, words in FAULTS.items() if manager.counts[key]]:
        yield f"{manager.name}: {', '.join(faults)}" + (f" ({manager.complaint})" if manager.complaint else "")
    if manager.reported:
        yield f"{manager.name} reports {', '.join(f'{count:,} {key}' for key, count in manager.reported.items())}."


def _columns(name: str, rating: Interval | None) -> dict[str, Any]:
    """A cell is empty where there is no figure, or no limit."""
    ends = (rating.estimate, rating.low, rating.high) if rating else (NO_LIMIT,) * 3
    keys = (name, f"{name}_low", f"{name}_high")
    return {key: round(end, 1) if abs(end) < NO_LIMIT else "" for key, end in zip(keys, ends, strict=True)}


def _rating_rows(results: Results) -> Iterator[dict[str, Any]]:
    """A rung that an evaluation met only after its table has no standing, so its faults are left empty."""
    standings = {each.name: each for each in results.managers}
    reported = list(dict.fromkeys(key for each in results.managers for key in each.reported))
    ladder = results.scored.ladder if results.scored else {}
    for name in dict.fromkeys([*standings, *(each.b for each in results.all_pairings)]):
        each = standings.get(name)
        frozen = ladder.get(name.removesuffix(RUNG_MARK))
        rating = each.rating if each else None if frozen is None else Interval.of(frozen, frozen, frozen)
        adjusted = each.adjusted.rating if each and each.adjusted else rating
        yield {
            "manager": name,
            **_columns("rating", rating),
            **(_columns("adjusted_rating", adjusted) if results.luck else {}),
            **totals_of(name, results.all_pairings),
            **(results.faults_of(each) if each else dict.fromkeys(FAULTS, "")),
            **{f"reported_{key}": each and each.reported.get(key) for key in reported},
            "sha256": each and each.sha256,
            "settings": json.dumps(results.rules, separators=(",", ":")),
        }


def _game_rows(results: Results) -> Iterator[dict[str, Any]]:
    def row(game: int, names: tuple[str, str], result: int, goals: Sequence[Any], forfeit: Any) -> dict[str, Any]:
        home, away = game % 2, 1 - game % 2
        return {
            "game": game,
            "home": names[home],
            "away": names[away],
            "home_goals": goals[home],
            "away_goals": goals[away],
            "winner": names[result < 0] if result else "",
            "forfeit": forfeit,
            "dice_seed": dice_seed(results.seed, game),
        }

    for each in results.all_pairings:
        forfeited = set(each.forfeited)
        for game, (result, goals) in enumerate(zip(each.results, each.goals, strict=True)):
            found = row(game, (each.a, each.b), result, goals, int(game in forfeited))
            if results.luck and each.adjusted:
                points, lead = each.adjusted.by_game.points[game], each.adjusted.by_game.goal_difference[game]
                found["adjusted_home_points"] = round(1 - points, 5) if game % 2 else points
                found["adjusted_goal_difference"] = -lead if game % 2 else lead
            yield found
    listed = {(each.a, each.b): each.games for each in results.pairings}
    for agent in results.scored.agents if results.scored and results.version < 3 else ():  # which kept only who won
        for rung in agent.rungs:
            for game in range(listed.get((agent.name, rung.name), 0), len(rung.results)):
                yield row(game, (agent.name, rung.name), rung.results[game], ("", ""), "")
