"""Playing one block of games."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_agents.analysis import LuckMeter
from soccero_agents.arena.answers import NO_ACTION, RAISED, Forfeit, Ours
from soccero_agents.arena.managers import ManagerProcesses
from soccero_agents.arena.plan import Block, dice_seed
from soccero_agents.arena.statistics import ERRORS, FORFEITS, ILLEGAL, SANDGLASSES, TALLIES, Statistics
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.seeds import stream_from

Played = dict[str, Any]  # a finished block, as JSON can hold it


class _Block:
    """Seat 0 is the block's manager `a`, who is at home in the even rows."""

    def __init__(self, managers: ManagerProcesses, block: Block) -> None:
        plan = managers.plan
        self.plan = plan
        self.block = block
        self.managers = (managers[block.a], managers[block.b])
        numbers = range(block.first, block.first + block.games)
        seeds = [dice_seed(plan.seed, game if plan.paired else 2 * game) for game in numbers]
        self.games = Games(Game(plan.rules, seed) for seed in seeds)
        self.sides = [(np.arange(block.games) + seat) % 2 for seat in (0, 1)]
        self.counters = [_dice_counters(seeds, sides) for sides in self.sides]
        self.statistics = Statistics(self.games)
        self.luck = LuckMeter(plan.rules, self.sides[0]) if plan.luck else None
        self.clocks = np.zeros((block.games, 2))
        self.forfeits = np.zeros(block.games, np.int64)  # the result that a forfeit gives `a`
        self.complaints: list[str | None] = [None, None]
        self.moves: list[list[int]] = [[] for _ in seeds]

    def play(self) -> None:
        limit = self.plan.seconds_per_turn
        for seat, rows in self._decisions():
            try:
                actions = self._ask(seat, rows) if limit is None else self._ask_against_the_clock(seat, rows, limit)
            except Forfeit as reason:
                self._forfeit(seat, reason)
                return
            self._step(seat, rows, actions)

    def _decisions(self) -> Iterator[tuple[int, Array]]:
        """The seats take turns, each with all the games in which it is to move."""
        idle = 0  # seats running that had no move
        for seat in itertools.cycle((0, 1)):
            rows = (self.games.to_move == self.sides[seat]).nonzero()[0]
            idle = 0 if len(rows) else idle + 1
            if len(rows):
                yield seat, rows
            elif idle == 2:
                return

    def _ask(self, seat: int, rows: Array) -> Array:
        manager = self.managers[seat]
        actions, seconds, error = manager(self.games.fresh_copies(rows, self.counters[seat]))
        if self.plan.seconds_per_turn is not None:
            self.clocks[rows, seat] += seconds
        if isinstance(manager, Ours):
            return actions
        self.complaints[seat] = self.complaints[seat] or error
        self.statistics.tallies[seat, ERRORS] += np.count_nonzero(actions == RAISED)
        self.statistics.tallies[seat, ILLEGAL] += np.count_nonzero(actions == NO_ACTION)
        return np.maximum(actions, Games.SANDGLASS)

    def _ask_against_the_clock(self, seat: int, rows: Array, limit: float) -> Array:
        """A match at a time, so that each is charged its own time. An answer that comes too late is not played."""
        actions = np.full(len(rows), Games.SANDGLASS)
        for index, row in enumerate(rows):
            if self.clocks[row, seat] <= limit:
                actions[index] = self._ask(seat, rows[index : index + 1])[0]
        late = self.clocks[rows, seat] > limit
        self.statistics.tallies[seat, SANDGLASSES] += np.count_nonzero(late)
        return np.where(late, Games.SANDGLASS, actions)

    def _forfeit(self, seat: int, reason: Forfeit) -> None:
        self.forfeits[~self.games.over] = 1 if seat else -1
        self.statistics.tallies[seat, FORFEITS] += np.count_nonzero(self.forfeits)
        self.complaints[seat] = f"forfeited: {reason}"

    def _step(self, seat: int, rows: Array, actions: Array) -> None:
        before = None if self.luck is None else self.games[rows]
        self.statistics.count(seat, rows, self.games.step_or_punish(actions, rows))
        if self.luck is not None and before is not None:
            self.luck.add(rows, before, actions, self.games[rows])
        if self.plan.seconds_per_turn is not None:
            self.clocks[rows[self.games.happened("turn_end")[rows]]] = 0
        if self.plan.replays:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self.moves[row].append(action)

    def to_data(self) -> Played:
        goals = np.take_along_axis(self.games.score, np.stack(self.sides, axis=1), axis=1)
        results = self.games.result * (1 - 2 * self.sides[0])
        return {
            "block": list(self.block),
            "goals": goals.tolist(),
            "results": np.where(self.forfeits, self.forfeits, results).tolist(),
            "forfeited": self.forfeits.nonzero()[0].tolist(),
            "tallies": [dict(zip(TALLIES, counts, strict=True)) for counts in self.statistics.tallies.tolist()],
            "heat": self.statistics.heat.tolist(),
            "complaints": self.complaints,
            **({} if self.luck is None else {"luck": self.luck.totals().round(5).tolist()}),
            **({"moves": self.moves} if self.plan.replays else {}),
        }


def _dice_counters(seeds: list[int], sides: Array) -> Array:
    """For the fresh dice of the copies that a manager is shown."""
    return np.array([stream_from(seed, f"side {side}") for seed, side in zip(seeds, sides, strict=True)], np.uint64)


def play_block(managers: ManagerProcesses, block: Block) -> Played:
    games = _Block(managers, block)
    games.play()
    return games.to_data()
