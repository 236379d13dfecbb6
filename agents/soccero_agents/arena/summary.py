"""From a scoresheet to the data of `Results`, which docs/evaluation.md describes."""

from typing import Any

import numpy as np

from soccero_agents.arena.plan import Pair, versions
from soccero_agents.arena.ratings import Points, interval, mean_interval, rate
from soccero_agents.arena.results import FORMAT, VERSION
from soccero_agents.arena.scoresheet import Pairing, Scoresheet
from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym.compiling import Array

ANCHOR = "medium-v0"

Data = dict[str, Any]


class _Table:
    """Ratings and shares of the points, with their intervals, from one set of points."""

    def __init__(self, points: Points, names: list[str]) -> None:
        self._points = points
        anchor = names.index(ANCHOR) if ANCHOR in names else None
        self._ratings, self._samples, self._matrices = rate(points, len(names), anchor)

    def of_pairing(self, a: int, b: int) -> Data:
        won = self._matrices[:, a, b]
        lost = self._matrices[:, b, a]
        return {
            "points": interval(np.clip(self._points[a, b].mean() / 2, 0, 1), won / (won + lost)),
            "elo_difference": interval(self._ratings[a] - self._ratings[b], self._samples[:, a] - self._samples[:, b]),
        }

    def points_of(self, manager: int) -> dict[str, float]:
        own = {pair: each for pair, each in self._points.items() if manager in pair}
        taken = np.concatenate([each if a == manager else 2 - each for (a, _), each in own.items()])
        won = self._matrices[:, manager].sum(axis=1)
        lost = self._matrices[:, :, manager].sum(axis=1)
        return interval(np.clip(taken.sum() / (2 * len(taken)), 0, 1), won / (won + lost))

    def rating_of(self, manager: int) -> dict[str, float]:
        return interval(self._ratings[manager], self._samples[:, manager])


def summarise(sheet: Scoresheet, kind: str) -> Data:
    plan = sheet.plan
    entrants = sorted({index for pair, each in sheet.pairings.items() if each.results for index in pair})
    names = [plan.entrants[index].name for index in entrants]
    pairings = {(entrants.index(a), entrants.index(b)): each for (a, b), each in sheet.pairings.items() if each.results}
    table = _Table({pair: each.points() for pair, each in pairings.items()}, names)
    has_agents = plan.agents > 1
    data = {
        "format": FORMAT,
        "version": VERSION if has_agents else 1,  # the oldest that can hold it
        "kind": kind,
        **{
            key: each for key, each in plan.to_data().items() if key not in ("entrants", "pairings", "games", "replays")
        },
        "games_per_pairing": plan.games,
        "versions": versions(),
        **(_record_of(0, pairings) if kind != "tournament" else {"games": _games_in(pairings)}),
        **({"agents": [each.name for each in plan.entrants[: plan.agents]]} if has_agents else {}),
        "anchor": ANCHOR if ANCHOR in names else None,
        "managers": [_manager(sheet, index, place, pairings, table) for place, index in enumerate(entrants)],
        "pairings": [_pairing(pair, each, names, table, plan.until) for pair, each in pairings.items()],
    }
    if plan.luck:
        _add_adjusted(data, pairings, names, most_goals=2 * plan.rules.turns_per_half)
    return data


def _games_in(pairings: dict[Pair, Pairing]) -> int:
    return sum(len(each.results) for each in pairings.values())


def _pairing(pair: Pair, pairing: Pairing, names: list[str], table: _Table, until: bool) -> Data:
    return {
        "a": names[pair[0]],
        "b": names[pair[1]],
        **_record(pairing.results, pairing.goals),
        **table.of_pairing(*pair),
        "told_apart": pairing.decided if until else None,
        "results": list(pairing.results),
        "goals": list(pairing.goals),
        "forfeited": list(pairing.forfeited),
    }


def _manager(sheet: Scoresheet, index: int, place: int, pairings: dict[Pair, Pairing], table: _Table) -> Data:
    """`index` is the entrant's in the plan, and `place` is among those who have played."""
    entrant = sheet.plan.entrants[index]
    complaints = sheet.complaints[index]
    return {
        "name": entrant.name,
        "sha256": entrant.fingerprint,
        **_record_of(place, pairings),
        "points": table.points_of(place),
        "counts": {name: sheet.tallies[index][name] for name in TALLIES},
        "complaint": complaints[min(complaints)] if complaints else None,
        "heat": dict(zip(HEAT_MAPS, sheet.heat[index].tolist(), strict=True)),
        "rating": table.rating_of(place),
    }


def _add_adjusted(data: Data, pairings: dict[Pair, Pairing], names: list[str], most_goals: int) -> None:
    """The figures without the luck, each beside the plain one."""
    adjusted = {pair: each.adjusted() for pair, each in pairings.items()}
    table = _Table({pair: 2 * _by_seed(points) for pair, (points, _) in adjusted.items()}, names)
    for place, manager in enumerate(data["managers"]):
        manager["adjusted"] = {"points": table.points_of(place), "rating": table.rating_of(place)}
    for (pair, pairing), entry in zip(pairings.items(), data["pairings"], strict=True):
        points, goals = adjusted[pair]
        entry["goal_difference"] = mean_interval(_by_seed(pairing.goal_differences()), most_goals)
        entry["adjusted"] = {
            **table.of_pairing(*pair),
            "goal_difference": mean_interval(_by_seed(goals), most_goals),
            "by_game": {"points": points.round(5).tolist(), "goal_difference": goals.round(5).tolist()},
        }


def _by_seed(by_game: Array) -> Array:
    return by_game.reshape(-1, 2).mean(axis=1)


def _record_of(manager: int, pairings: dict[Pair, Pairing]) -> dict[str, int]:
    results, goals = [], []
    for (a, b), pairing in pairings.items():
        if manager in (a, b):
            results += [result if manager == a else -result for result in pairing.results]
            goals += [score if manager == a else score[::-1] for score in pairing.goals]
    return _record(results, goals)


def _record(results: list[int], goals: list[list[int]]) -> dict[str, int]:
    return {
        "games": len(results),
        "wins": results.count(1),
        "draws": results.count(0),
        "losses": results.count(-1),
        "goals_for": sum(score[0] for score in goals),
        "goals_against": sum(score[1] for score in goals),
    }
