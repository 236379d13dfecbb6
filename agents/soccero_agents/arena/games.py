"""Playing one block of games."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_agents.arena.answers import NO_ACTION, RAISED, Direct, Ours
from soccero_agents.arena.host import Forfeit, Hosted
from soccero_agents.arena.plan import Block, Plan, dice_seed
from soccero_agents.arena.statistics import ERRORS, FORFEITS, HEAT_MAPS, ILLEGAL, SANDGLASSES, TALLIES, play_and_count
from soccero_gym.compiling import Array
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.managers.asking import fresh_copies
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import stream_from
from soccero_gym.states import kick_offs

Played = dict[str, Any]  # a finished block, as JSON can hold it
MOST_HOSTS = 8  # kept alive at once


class Dugout:
    """The managers of a plan, each loaded when it first plays."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._loaded: dict[int, Direct | Hosted] = {}

    def __getitem__(self, index: int) -> Direct | Hosted:
        self._loaded[index] = self._loaded.pop(index) if index in self._loaded else self._load(index)
        hosts = [key for key, each in self._loaded.items() if isinstance(each, Hosted)]
        for key in hosts[:-MOST_HOSTS]:
            self._loaded.pop(key).close()
        return self._loaded[index]

    def _load(self, index: int) -> Direct | Hosted:
        plan, entrant = self.plan, self.plan.entrants[index]
        if entrant.is_ours:
            return Ours(entrant.source, plan.rules)
        if plan.isolate:
            return Hosted(entrant, plan.rules, plan.search_path, plan.forfeit_after)
        return Direct(entrant.load(plan.rules), plan.rules)

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()


class _Games:
    """Seat 0 is the block's manager `a`, who is at home in the even rows."""

    def __init__(self, dugout: Dugout, block: Block) -> None:
        self.plan, self.block = dugout.plan, block
        self.managers, rules = (dugout[block.a], dugout[block.b]), dugout.plan.rules
        games = range(block.first, block.first + block.games)
        seeds = [dice_seed(self.plan.seed, game if self.plan.paired else 2 * game) for game in games]
        self.states, self.tables = kick_offs(rules, block.games), tables_of(rules).base
        self.states["stream"] = np.array([stream_from(seed, "dice") for seed in seeds], np.uint64)
        self.sides = [(np.arange(block.games) + seat) % 2 for seat in (0, 1)]
        self.streams = [
            np.array([stream_from(seed, f"side {side}") for seed, side in zip(seeds, sides, strict=True)], np.uint64)
            for sides in self.sides
        ]
        self.tallies = np.zeros((2, len(TALLIES)), np.int64)
        self.heat = np.zeros((2, len(HEAT_MAPS), rules.board.squares), np.int64)
        self.clocks = np.zeros((block.games, 2))
        self.forfeits = np.zeros(block.games, np.int64)  # the result that a forfeit gives `a`
        self.complaints: list[str | None] = [None, None]
        self.moves: list[list[int]] = [[] for _ in seeds]

    def _decisions(self) -> Iterator[tuple[int, Array]]:
        to_move, idle, seat = self.states["to_move"], 0, 0
        while idle < 2:
            rows = (to_move == self.sides[seat]).nonzero()[0]
            idle, seat = (0, seat) if len(rows) else (idle + 1, 1 - seat)
            if len(rows):
                yield seat, rows
                seat = 1 - seat

    def _ask(self, seat: int, rows: Array) -> Array:
        manager = self.managers[seat]
        actions, seconds, error = manager(fresh_copies(self.states, self.streams[seat], rows))
        if self.plan.seconds_per_turn is not None:
            self.clocks[rows, seat] += seconds
        if isinstance(manager, Ours):
            return actions
        self.complaints[seat] = self.complaints[seat] or error
        self.tallies[seat, ERRORS] += np.count_nonzero(actions == RAISED)
        self.tallies[seat, ILLEGAL] += np.count_nonzero(actions == NO_ACTION)
        return np.maximum(actions, SANDGLASS)

    def _ask_against_the_clock(self, seat: int, rows: Array, limit: float) -> Array:
        """A match at a time, so that each is charged its own time. An answer that comes too late is not played."""
        actions = np.full(len(rows), SANDGLASS)
        for index, row in enumerate(rows):
            if self.clocks[row, seat] <= limit:
                actions[index] = self._ask(seat, rows[index : index + 1])[0]
        late = self.clocks[rows, seat] > limit
        self.tallies[seat, SANDGLASSES] += np.count_nonzero(late)
        return np.where(late, SANDGLASS, actions)

    def play(self) -> None:
        limit = self.plan.seconds_per_turn
        for seat, rows in self._decisions():
            try:
                actions = self._ask(seat, rows) if limit is None else self._ask_against_the_clock(seat, rows, limit)
            except Forfeit as reason:
                self.forfeits[self.states["to_move"] >= 0] = 1 if seat else -1
                self.tallies[seat, FORFEITS] += np.count_nonzero(self.forfeits)
                self.complaints[seat] = f"forfeited: {reason}"
                return
            play_and_count(self.states, self.tables, rows, actions, self.tallies, self.heat, self.clocks)
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True) if self.plan.replays else ():
                self.moves[row].append(action)

    def _by_seat(self, field: str) -> Array:
        return np.take_along_axis(self.states[field], np.stack(self.sides, axis=1), axis=1)

    def to_data(self) -> Played:
        goals = self._by_seat("score")
        totals = goals + self._by_seat("shootout")
        return {
            "block": list(self.block),
            "goals": goals.tolist(),
            "results": np.where(self.forfeits, self.forfeits, np.sign(totals[:, 0] - totals[:, 1])).tolist(),
            "forfeited": self.forfeits.nonzero()[0].tolist(),
            "tallies": [dict(zip(TALLIES, counts, strict=True)) for counts in self.tallies.tolist()],
            "heat": self.heat.tolist(),
            "complaints": self.complaints,
            **({"moves": self.moves} if self.plan.replays else {}),
        }


def play_block(dugout: Dugout, block: Block) -> Played:
    games = _Games(dugout, block)
    games.play()
    return games.to_data()
