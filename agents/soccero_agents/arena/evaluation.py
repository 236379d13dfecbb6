"""The standard benchmark: a table against five rungs on fixed seeds, and then more games near the agent for a score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from soccero_agents.arena.entrants import enter
from soccero_agents.arena.events import Event, Options, make_plan
from soccero_agents.arena.plan import Pair, Plan
from soccero_agents.arena.results import Results
from soccero_agents.arena.scale import Scale, nearness, scale_for
from soccero_agents.arena.score import Placing, Record, method_score, misfits, placings
from soccero_agents.arena.score_notes import score_notes
from soccero_agents.arena.tables import FAULTS
from soccero_gym import InputError, Rules
from soccero_gym.files.text import AnyPath

LADDER = ("random-v0", "easy-v0", "medium-v0", "hard-v0", "staller-v0")  # the table's
BENCHMARK_GAMES = 400
BENCHMARK_SEED = 1
ROUNDS = 3  # each adds up to `games` near the agent
NARROW_ENOUGH = 800  # Elo, over the root of `games`: an interval this narrow needs no more rounds
HASTY_RESAMPLES = 200  # for choosing games
BEYOND = 10  # Elo past the last rung

Data = dict[str, Any]


def evaluate(manager: Any, rules: Rules | AnyPath, games: int = BENCHMARK_GAMES, **options: Unpack[Options]) -> Results:
    """The manager against the frozen ladder, and its score. A list of managers are the seeds of one method."""
    agents = list(manager) if isinstance(manager, list | tuple) else [manager]
    if not agents:
        raise InputError("evaluate needs a manager, or a list of at least one")
    table = make_plan("evaluation", [*agents, *LADDER], rules, games, BENCHMARK_SEED, options, agents=len(agents))
    scale = scale_for(table.rules)
    plan = _with_rungs(table, [rung for rung in scale.ratings if rung not in LADDER])
    with Event(plan, options) as event:
        event.play(dict.fromkeys(table.pairings, plan.games))
        data = event.data("evaluation")
        climb = Climb(event, scale)
        climb.play()
        return event.finish(data | {"score": _score(climb, data["managers"])})


def _with_rungs(plan: Plan, rungs: list[str]) -> Plan:
    """They come last and rename nobody, so the table and its journal are the same as without them."""
    entrants = plan.entrants + enter(rungs, plan.rules)
    added = [(agent, rung) for agent in range(plan.agents) for rung in range(len(plan.entrants), len(entrants))]
    return replace(plan, entrants=entrants, pairings=(*plan.pairings, *added))


class Climb:
    """The games that find each agent's place. They follow from its own results alone, so they repeat."""

    def __init__(self, event: Event, scale: Scale) -> None:
        self.event = event
        self.scale = scale
        plan = event.plan
        self._agents = range(plan.agents)
        self._rungs = {each.name: index for index, each in enumerate(plan.entrants) if index >= plan.agents}
        self._step = 2 * math.ceil(plan.games / 8)
        self._asked: dict[Pair, int] = {}

    def play(self) -> None:
        for rounds in range(ROUNDS + 1):
            while wanted := self._wanted(rounds * self.event.plan.games):
                self.event.play(wanted)
                self._asked |= wanted

    def _wanted(self, budget: int) -> dict[Pair, int]:
        wanted = {
            (agent, self._rungs[rung]): games
            for agent, record in enumerate(self.records(self.event.plan.luck))
            for rung, games in self._share_out(record, budget).items()
            if games > 2 * len(record.get(rung, ()))
        }
        return {pair: games for pair, games in wanted.items() if games > self._asked.get(pair, 0)}

    def _share_out(self, record: Record, budget: int) -> dict[str, int]:
        """A few games against every rung up to the first above the agent, and the budget for those nearest to it."""
        (placing,) = placings(self.scale, [record], HASTY_RESAMPLES)
        found = placing.interval()
        if found["high"] - found["low"] < NARROW_ENOUGH / math.sqrt(self.event.plan.games):
            budget = 0
        ratings = np.array(list(self.scale.ratings.values()))
        steps = np.maximum(1, np.round(budget * nearness(ratings, placing.samples) / self._step))
        within_reach = np.searchsorted(ratings, found["high"] - BEYOND) + 1
        return dict(zip(self.scale.ratings, (self._step * int(each) for each in steps[:within_reach]), strict=False))

    def results(self, agent: int, rung: str) -> list[int]:
        return self.event.results((agent, self._rungs[rung]))

    def records(self, adjusted: bool) -> list[Record]:
        return [
            {
                rung: self.event.points((agent, self._rungs[rung]), adjusted)
                for rung in self.scale.ratings
                if self.results(agent, rung)
            }
            for agent in self._agents
        ]


def _score(climb: Climb, table: Sequence[Data]) -> Data:
    """`table` has the managers as they stood before the climb."""
    luck = climb.event.plan.luck
    records = climb.records(luck)
    seeds = placings(climb.scale, records)
    agents = [_agent(climb, index, seeds[index], records[index], table[index]) for index in range(len(seeds))]
    score = {
        **method_score(seeds),
        **({"plain": method_score(placings(climb.scale, climb.records(False)))} if luck else {}),
        "scale": climb.scale.name,
        "comparable": climb.scale.is_comparable,
        "games": sum(rung["games"] for agent in agents for rung in agent["rungs"]),
        "agents": agents,
    }
    return score | {"notes": score_notes(score)}


def _agent(climb: Climb, index: int, placing: Placing, record: Record, in_table: Data) -> Data:
    ratings = climb.scale.ratings
    unfitting = misfits(climb.scale, placing)
    is_above = placing.estimate > max(ratings.values()) + BEYOND
    is_below = placing.estimate < min(ratings.values()) - BEYOND
    counts = climb.event.counts(index)
    return {
        "name": in_table["name"],
        **placing.interval(),
        "beyond": "top" if is_above else "bottom" if is_below else None,
        "fits": not unfitting,
        "later_faults": {key: counts[key] - in_table["counts"][key] for key in FAULTS},
        "rungs": [
            {
                "name": rung,
                "rating": ratings[rung],
                "games": 2 * len(points),
                "points": float(np.clip(points.mean() / 2, 0, 1)),
                "fits": rung not in unfitting,
                "results": list(climb.results(index, rung)),
            }
            for rung, points in record.items()
        ],
    }
