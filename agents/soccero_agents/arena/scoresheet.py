"""Collecting finished blocks, in whatever order they come, into the data of `Results`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_agents.arena.games import Played
from soccero_agents.arena.plan import Block, Plan, versions
from soccero_agents.arena.ratings import interval, rate, seed_points, tells_apart
from soccero_agents.arena.results import FORMAT, VERSION
from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym.compiling import Array

ANCHOR = "medium-v0"


class _Pairing:
    def __init__(self) -> None:
        self.results: list[int] = []
        self.goals: list[list[int]] = []
        self.forfeited: list[int] = []
        self.early: dict[int, Played] = {}  # blocks that came before those that precede them
        self.decided = False

    def points(self) -> Array:
        return seed_points(self.results)


class Scoresheet:
    """Blocks count in their own order, so where a sequential test stops does not depend on the workers."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._pairings = {pairing: _Pairing() for pairing in plan.pairings}
        self._tallies: list[Counter[str]] = [Counter() for _ in plan.entrants]
        self._heat = np.zeros((len(plan.entrants), len(HEAT_MAPS), plan.rules.board.squares), np.int64)
        self._complaints: list[dict[Block, str]] = [{} for _ in plan.entrants]

    def needs(self, block: Block) -> bool:
        pairing = self._pairings[block.a, block.b]
        return not pairing.decided and block.first >= len(pairing.results) and block.first not in pairing.early

    def wanted(self) -> Iterator[Block]:
        """Lazily, so that a pairing that is decided meanwhile is left out."""
        return filter(self.needs, self.plan.blocks())

    @property
    def games_settled(self) -> int:
        pairings = self._pairings.values()
        return sum(self.plan.games if each.decided else len(each.results) for each in pairings)

    def add(self, played: Played) -> None:
        block = Block(*played["block"])
        pairing = self._pairings[block.a, block.b]
        if self.needs(block):
            pairing.early[block.first] = played
        while not pairing.decided and len(pairing.results) in pairing.early:
            self._count(pairing, pairing.early.pop(len(pairing.results)))
            pairing.decided = self.plan.until and tells_apart(pairing.points())

    def _count(self, pairing: _Pairing, played: Played) -> None:
        block = Block(*played["block"])
        pairing.results += played["results"]
        pairing.goals += played["goals"]
        pairing.forfeited += [block.first + game for game in played["forfeited"]]
        for seat, entrant in enumerate((block.a, block.b)):
            self._tallies[entrant].update(played["tallies"][seat])
            self._heat[entrant] += played["heat"][seat]
            if played["complaints"][seat] and len(self._complaints[entrant]) < 1000:
                self._complaints[entrant][block] = played["complaints"][seat]

    def to_data(self, kind: str) -> dict[str, Any]:
        plan, names = self.plan, [each.name for each in self.plan.entrants]
        points = {key: pairing.points() for key, pairing in self._pairings.items()}
        anchor = names.index(ANCHOR) if ANCHOR in names else None
        ratings, samples, matrices = rate(points, len(names), anchor)
        pairings: list[dict[str, Any]] = []
        for (a, b), pairing in self._pairings.items():
            shares = matrices[:, a, b] / (matrices[:, a, b] + matrices[:, b, a])
            pairings.append({
                "a": names[a],
                "b": names[b],
                **_record(pairing.results, pairing.goals),
                "points": interval(points[a, b].mean() / 2, shares),
                "elo_difference": interval(ratings[a] - ratings[b], samples[:, a] - samples[:, b]),
                "told_apart": pairing.decided if plan.until else None,
                "results": pairing.results,
                "goals": pairing.goals,
                "forfeited": pairing.forfeited,
            })  # fmt: skip
        managers = [
            self._manager(index, matrices) | {"rating": interval(ratings[index], samples[:, index])}
            for index in range(len(names))
        ]
        settings = {
            key: value
            for key, value in plan.to_data().items()
            if key not in ("entrants", "pairings", "games", "replays")
        }
        data = {
            "format": FORMAT,
            "version": VERSION,
            "kind": kind,
            **settings,
            "games_per_pairing": plan.games,
            "versions": versions(),
        }
        headline = (
            _record(*self._seen_from(0)) if kind != "tournament" else {"games": sum(each["games"] for each in pairings)}
        )
        return {
            **data,
            **headline,
            "anchor": None if anchor is None else ANCHOR,
            "managers": managers,
            "pairings": pairings,
        }

    def _seen_from(self, entrant: int) -> tuple[list[int], list[list[int]]]:
        results, goals = [], []
        for (a, b), pairing in self._pairings.items():
            if entrant in (a, b):
                results += [result if entrant == a else -result for result in pairing.results]
                goals += [score if entrant == a else score[::-1] for score in pairing.goals]
        return results, goals

    def _manager(self, index: int, matrices: Array) -> dict[str, Any]:
        entrant, record = self.plan.entrants[index], _record(*self._seen_from(index))
        won, lost = matrices[:, index].sum(axis=1), matrices[:, :, index].sum(axis=1)
        complaints = self._complaints[index]
        return {
            "name": entrant.name,
            "sha256": entrant.fingerprint,
            **record,
            "points": interval((record["wins"] + record["draws"] / 2) / record["games"], won / (won + lost)),
            "counts": {name: self._tallies[index][name] for name in TALLIES},
            "complaint": complaints[min(complaints)] if complaints else None,
            "heat": dict(zip(HEAT_MAPS, self._heat[index].tolist(), strict=True)),
        }


def _record(results: list[int], goals: list[list[int]]) -> dict[str, int]:
    return {
        "games": len(results),
        "wins": results.count(1),
        "draws": results.count(0),
        "losses": results.count(-1),
        "goals_for": sum(score[0] for score in goals),
        "goals_against": sum(score[1] for score in goals),
    }
