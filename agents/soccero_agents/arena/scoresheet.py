"""Collecting finished blocks, in whatever order they come, and turning their games into `Results`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from soccero_agents.arena.blocks import Played
from soccero_agents.arena.ratings import (
    ERROR_RATE,
    STOPPED_ERROR_RATE,
    elo_difference,
    goals_interval,
    rate,
    seed_points,
    share_of,
    tells_apart,
    tells_apart_unbounded,
)
from soccero_agents.arena.records import (
    RUNG_MARK,
    AdjustedPairing,
    AdjustedStanding,
    ByGame,
    Interval,
    Pairing,
    Standing,
    totals,
    totals_of,
)
from soccero_agents.arena.results import Results
from soccero_agents.arena.schedule import BLOCK_GAMES, Block, Pair, Schedule, checked_games, versions
from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym.compiling import Array

__all__ = ["Scoresheet", "summarise"]

ANCHOR = "medium-v0"


class Series:
    """The games between two managers so far, in their order, seen from the first."""

    def __init__(self) -> None:
        self.wanted = 0
        self.results: list[int] = []
        self.goals: list[list[int]] = []
        self.forfeited: list[int] = []
        self.luck: list[list[float]] = []
        self.moves: list[list[int]] = []  # if the schedule keeps them
        self.early: dict[int, Played] = {}  # blocks that came before those that precede them
        self.decided = False


class Scoresheet:
    """Blocks count in their own order, so where a sequential test stops does not depend on the workers."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.series = {pair: Series() for pair in schedule.pairings}
        self.tallies: list[Counter[str]] = [Counter() for _ in schedule.entrants]
        self.reported: list[Counter[str]] = [Counter() for _ in schedule.entrants]
        self.heat = np.zeros((len(schedule.entrants), len(HEAT_MAPS), schedule.rules.board.squares), np.int64)
        self.complaints: dict[int, tuple[Block, str]] = {}  # each manager's first
        self.pools_luck = False  # fit it on all of the first manager's games, where each pairing has only a few

    def extend(self, games: Mapping[Pair, int]) -> list[Block]:
        """The blocks that bring these pairings to so many games.

        Every pairing advances together, so an interrupted tournament has a little of each.
        """
        blocks = []
        for pair, count in games.items():
            series = self.series[pair]
            starts = range(series.wanted, checked_games(count, len(games)), BLOCK_GAMES)
            blocks += [Block(*pair, first, min(BLOCK_GAMES, int(count) - first)) for first in starts]
            series.wanted = max(series.wanted, int(count))
        return sorted(blocks, key=lambda block: block.first)

    def needs(self, block: Block) -> bool:
        series = self.series[block.a, block.b]
        return not series.decided and block.first >= len(series.results) and block.first not in series.early

    @property
    def games_wanted(self) -> int:
        return sum(each.wanted for each in self.series.values())

    @property
    def games_settled(self) -> int:
        return sum(each.wanted if each.decided else len(each.results) for each in self.series.values())

    @property
    def met(self) -> list[Pair]:
        """The pairings that have had games."""
        return [pair for pair, each in self.series.items() if each.results]

    def add(self, played: Played) -> None:
        block = Block(*played["block"])
        series = self.series[block.a, block.b]
        if self.needs(block):
            series.early[block.first] = played
        while not series.decided and len(series.results) in series.early:
            self._count(series, series.early.pop(len(series.results)))
            series.decided = self.schedule.until and self._tells_apart((block.a, block.b))

    def _tells_apart(self, pair: Pair) -> bool:
        if self.schedule.luck:
            return tells_apart_unbounded(_by_seed(self.adjusted(pair, in_order=True)[0]))
        return tells_apart(self.points(pair))

    def _count(self, series: Series, played: Played) -> None:
        block = Block(*played["block"])
        series.results += played["results"]
        series.goals += played["goals"]
        series.forfeited += [block.first + game for game in played["forfeited"]]
        series.luck += played.get("luck", [])
        series.moves += played.get("moves", [])
        for seat, manager in enumerate((block.a, block.b)):
            self.tallies[manager].update({name: played["tallies"][seat][name] for name in TALLIES})
            self.reported[manager].update(played.get("reported", ({}, {}))[seat])
            self.heat[manager] += played["heat"][seat]
            if complaint := played["complaints"][seat]:
                self.complaints[manager] = min((block, complaint), self.complaints.get(manager, (block, complaint)))

    def points(self, pair: Pair, adjusted: bool = False) -> Array:
        """What its first manager took from each seed's two games: from 0 to 2, or about that without the luck."""
        return _by_seed(self.adjusted(pair)[0]) if adjusted else seed_points(self.series[pair].results)

    def adjusted(self, pair: Pair, in_order: bool = False) -> tuple[Array, Array]:
        """Each game's points and goal difference without its luck. `in_order` uses no later game to adjust one."""
        from soccero_agents.luck import without_luck

        pool = [each for each in self.met if each[0] == pair[0]] if self.pools_luck else [pair]
        results, goals, luck = (
            np.concatenate([getattr(self.series[each], key) for each in pool]) for key in ("results", "goals", "luck")
        )
        points, leads = without_luck(results, goals @ [1, -1], luck, in_order=in_order)
        first = sum(len(self.series[each].results) for each in pool[: pool.index(pair)])
        own = slice(first, first + len(self.series[pair].results))
        return points[own], leads[own]

    def name(self, manager: int) -> str:
        names = [each.name for each in self.schedule.entrants]
        return names[manager] + RUNG_MARK * (names[manager] in names[:manager])

    @property
    def error_rate(self) -> float:
        return STOPPED_ERROR_RATE if self.schedule.until else ERROR_RATE

    def pairing(self, pair: Pair) -> Pairing:
        series = self.series[pair]

        def figures(points: Array) -> dict[str, Any]:
            share = share_of([points], self.error_rate)
            return {"points": share, "elo_difference": elo_difference(share, len(series.results))}

        def goals(leads: Array) -> Interval:
            return goals_interval(_by_seed(leads) / 2, self.error_rate)

        luck: dict[str, Any] = {}
        if self.schedule.luck:
            points, leads = self.adjusted(pair)
            by_game = ByGame(points=points.round(5).tolist(), goal_difference=leads.round(5).tolist())
            luck["goal_difference"] = goals(np.array(series.goals) @ [1, -1])
            luck["adjusted"] = AdjustedPairing(
                **figures(_by_seed(points)), goal_difference=goals(leads), by_game=by_game
            )
        return Pairing(
            a=self.name(pair[0]),
            b=self.name(pair[1]),
            **totals(series.results, series.goals),
            **figures(self.points(pair)),
            told_apart=series.decided if self.schedule.until else None,
            results=series.results,
            goals=series.goals,
            forfeited=series.forfeited,
            **luck,
        )


def _by_seed(by_game: Array) -> Array:
    return by_game.reshape(-1, 2).sum(axis=1)


def summarise(sheet: Scoresheet, kind: str) -> Results:
    """The results so far, without those who have had no games. An evaluation fills in its own ratings."""
    schedule = sheet.schedule
    pairings = [sheet.pairing(pair) for pair in sheet.met]
    managers = list(_standings(sheet, pairings, is_rated=kind != "evaluation"))
    optional: dict[str, Any] = {
        "luck": schedule.to_data().get("luck"),
        "agents": [sheet.name(agent) for agent in range(schedule.agents)] * (schedule.agents > 1),
        "notes": list(_saved_for_other_rules(schedule)),
    }
    first = totals_of(managers[0].name, pairings)
    return Results(
        format=Results.FORMAT,
        version=Results.VERSION if kind == "evaluation" else 1,  # the oldest that can hold it
        kind=kind,  # type: ignore[arg-type]
        rules_name=str(schedule.rules),
        rules=schedule.rules.to_data(),
        seed=schedule.seed,
        until=bool(schedule.until),
        seconds_per_turn=schedule.seconds_per_turn,
        games_per_pairing=schedule.games,
        versions=versions(),
        **({"games": sum(each.games for each in pairings)} if kind == "tournament" else first),
        anchor=ANCHOR if any(each.name == ANCHOR for each in managers) else None,
        managers=managers,
        pairings=pairings,
        **{key: value for key, value in optional.items() if value},
    )


def _standings(sheet: Scoresheet, pairings: list[Pairing], is_rated: bool) -> Iterator[Standing]:
    managers = sorted({manager for pair in sheet.met for manager in pair})
    names = [sheet.name(manager) for manager in managers]

    def figures(adjusted: bool) -> list[dict[str, Any]]:
        points = {(managers.index(a), managers.index(b)): sheet.points((a, b), adjusted) for a, b in sheet.met}
        anchor = names.index(ANCHOR) if ANCHOR in names else None
        ratings = rate(points, len(names), anchor, sheet.error_rate) if is_rated else [None] * len(names)
        taken = [
            [own if a == me else 2 - own for (a, b), own in points.items() if me in (a, b)] for me in range(len(names))
        ]
        shares = [share_of(each, sheet.error_rate) for each in taken]
        if len(points) == 1:  # so that the two sides' intervals mirror each other exactly
            shares[1] = shares[0].complement()
        return [{"points": share, "rating": rating} for share, rating in zip(shares, ratings, strict=True)]

    plain, adjusted = figures(False), figures(True) if sheet.schedule.luck else None
    for place, manager in enumerate(managers):
        optional: dict[str, Any] = {
            "reported": dict(sheet.reported[manager]),
            "adjusted": adjusted and AdjustedStanding(**adjusted[place]),
        }
        yield Standing(
            name=names[place],
            sha256=sheet.schedule.entrants[manager].sha256,
            **totals_of(names[place], pairings),
            **plain[place],
            counts={name: sheet.tallies[manager][name] for name in TALLIES},
            complaint=sheet.complaints[manager][1] if manager in sheet.complaints else None,
            heat=dict(zip(HEAT_MAPS, sheet.heat[manager].tolist(), strict=True)),
            **{key: value for key, value in optional.items() if value},
        )


def _saved_for_other_rules(schedule: Schedule) -> Iterator[str]:
    for each in schedule.entrants:
        if each.spec.form == "saved":
            from soccero_agents.managers.saved import other_rules

            if words := other_rules(each.spec.target, schedule.rules):
                yield f"{each.name}: {words}."
