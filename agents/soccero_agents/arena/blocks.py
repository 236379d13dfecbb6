"""Playing one block of games.

Its games are played side by side. If a manager hangs or dies, the game that it was deciding in is forfeited, those that
had ended stand, and the others are played again from their kick-offs, one at a time. So a fault costs one game, and
no manager plays on without its memory.
"""

import collections
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.sandbox import NO_ACTION, NOBODY, RAISED, Fault, Guard, Sandbox, loading
from soccero_agents.arena.schedule import Block, Entrant, Schedule
from soccero_agents.arena.statistics import ERRORS, FORFEITS, ILLEGAL, SANDGLASSES, TALLIES, Statistics
from soccero_gym import Game, Games, InputError
from soccero_gym.compiling import Array
from soccero_gym.managers import close, play
from soccero_gym.seeds import stream_from
from soccero_gym.states import mark_illegal, play_moves
from soccero_gym.toolkit import tables_of

MOST_SANDBOXES = 8  # kept alive at once
MOST_FORFEITS_RUNNING = 10  # a manager that forfeits so many games in a row forfeits the rest of the block

Played = dict[str, Any]  # a finished block, as JSON can hold it


class Finished(NamedTuple):
    """One game, with all that it takes to count it without asking its managers again. Pairs are by seat."""

    answers: list[int]  # actions, and what stands in for them
    forfeit: int  # the result that a forfeit gave seat 0, or else 0
    reported: list[dict[str, int]]
    complaints: list[str | None]
    transcripts: list[str | None]

    @property
    def moves(self) -> list[int]:
        return [max(answer, Games.SANDGLASS) for answer in self.answers]


class BlockRunner:
    """Plays the blocks of a schedule. It loads each entrant when that is first needed, and keeps it."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self._loaded: dict[int, Guard | Sandbox] = {}  # the least recently used first

    def guard(self, index: int) -> Guard | Sandbox:
        """The entrant, ready to be asked."""
        self._loaded[index] = self._loaded.pop(index) if index in self._loaded else self._load(index)
        for key in [key for key, each in self._loaded.items() if isinstance(each, Sandbox)][:-MOST_SANDBOXES]:
            self._loaded.pop(key).close()
        return self._loaded[index]

    def _load(self, index: int) -> Guard | Sandbox:
        schedule, entrant = self.schedule, self.schedule.entrants[index]
        if entrant.needs_a_sandbox and (schedule.isolate or entrant.spec.form == "program"):
            return Sandbox(entrant.name, entrant.loader(), schedule.rules, schedule.forfeit_after)
        with loading(entrant.name):
            return Guard(entrant.loader()(), schedule.rules, entrant.is_trusted)

    def __call__(
        self,
        block: Block,
        finished: Mapping[int, Finished] | None = None,
        keep: Callable[[int, Finished], None] | None = None,
    ) -> Played:
        """Play it.

        Args:
            block: What to play.
            finished: By number, games that need not be played again.
            keep: Called with each game of a slow manager's as it ends.
        """
        guards = self.guard(block.a), self.guard(block.b)
        slow = [each.traits.at_once for each in guards if each.traits.at_once is not None]
        at_once = 1 if any(each.is_too_slow_for_batches for each in guards) else min(slow, default=block.games)
        rows = {game - block.first: each for game, each in (finished or {}).items()}
        games = _Games(self.schedule, block, guards, rows, keep if slow else None)
        if not games.play(at_once, in_turn=bool(slow)):
            games = games.again()
            games.play(1)
        return games.to_data()

    def for_other_machines(self) -> Schedule:
        """The schedule, in which an entrant that is read from files here travels as it was loaded."""
        return replace(self.schedule, entrants=tuple(map(self._travelling, self.schedule.entrants)))

    def _travelling(self, entrant: Entrant) -> Entrant:
        spec = entrant.spec
        if entrant.manager is not None or not (spec.form == "import" or (spec.is_file and spec.runs_code)):
            return entrant
        sandbox = Sandbox(entrant.name, entrant.loader(), self.schedule.rules)  # one that has not played yet
        try:
            return replace(entrant, elsewhere=sandbox.serialized())
        except InputError as error:
            logging.getLogger(__name__).warning("%s", error)
            return entrant
        finally:
            sandbox.close()

    def close(self) -> None:
        while self._loaded:
            index, guard = self._loaded.popitem()
            guard.close()
            if isinstance(guard, Guard) and self.schedule.entrants[index].manager is None:
                close(guard.manager)


class _Seat(NamedTuple):
    """What `play` asks."""

    answer: Callable[[int, Games, Array], Array]
    seat: int

    def ask(self, copies: Games, rows: Array, rng: Any) -> Array:
        return self.answer(self.seat, copies, rows)


class _Games:
    """One go at a block. Seat 0 is its manager `a`, who is at home in the even rows."""

    def __init__(
        self,
        schedule: Schedule,
        block: Block,
        guards: tuple[Guard | Sandbox, Guard | Sandbox],
        finished: dict[int, Finished],
        keep: Callable[[int, Finished], None] | None,
    ) -> None:
        self._schedule, self._block, self._guards, self._finished, self._keep = schedule, block, guards, finished, keep
        seeds = [schedule.dice_seed(game) for game in range(block.first, block.first + block.games)]
        self._games = Games([Game(schedule.rules)])[[0] * block.games]
        self._games.states["stream"] = np.array([stream_from(seed, "dice") for seed in seeds], np.uint64)  # as `Game`'s
        self._sides = (np.arange(block.games)[:, None] + (0, 1)) % 2  # by row and seat, and so the seats by side
        # For the dice of each side's copies. They are hashes, from which the real dice cannot be worked back.
        streams = [[stream_from(seed, f"side {side}") for side in (0, 1)] for seed in seeds]
        self._streams = np.array(streams, np.uint64)
        self._tables = tables_of(schedule.rules).base
        self._statistics = Statistics(self._games)
        self._luck = None
        if schedule.luck:
            from soccero_agents.luck import LuckMeter

            self._luck = LuckMeter(schedule.rules, self._sides[:, 0])
        self._limits = [
            schedule.seconds_per_turn if schedule.entrants[index].is_timed and guard.traits.at_once is None else None
            for index, guard in zip(block[:2], guards, strict=True)
        ]
        self._clocks = np.zeros((block.games, 2))
        self._complaints: list[str | None] = [None, None]
        self._steps: list[tuple[Array, Array]] = []
        self._asked: tuple[int, Array] = 0, np.zeros(0, int)  # the seat and its rows
        self._forfeits_running = [0, 0]

    def again(self) -> "_Games":
        games = _Games(self._schedule, self._block, self._guards, self._finished, self._keep)
        games._complaints = self._complaints
        return games

    def play(self, at_once: int, in_turn: bool = False) -> bool:
        """Whether it got to the end, which it always does with one game at a time.

        Args:
            at_once: The most games in progress.
            in_turn: A seat plays on until it is to move nowhere, so that a slow manager's games keep in step.
        """
        self._repeat_finished()
        for guard in self._guards:
            guard.begin(len(self._games))
        waiting = collections.deque(row for row in range(len(self._games)) if row not in self._finished)
        playing = np.zeros(len(self._games), bool)
        rounds = [np.where(self._sides == seat, seat, NOBODY) for seat in (0, 1)] if in_turn else [self._sides]
        is_each_game_noted = in_turn or at_once == 1 or any(each.traits.has_record for each in self._guards)
        while waiting or playing.any():
            playing[[waiting.popleft() for _ in range(min(len(waiting), at_once - playing.sum()))]] = True
            try:
                for seats in rounds:
                    for rows, _ in self._run(self._answer, seats, playing):
                        for row in rows[self._games.over[rows]].tolist() if is_each_game_noted else ():
                            self._finish(row)
            except Fault as fault:
                if not self._blame(fault, playing, waiting):
                    return False
            playing &= ~self._games.over
        return True

    def _run(self, answer: Callable[[int, Games, Array], Array], seats: Array, playing: Array) -> Any:
        managers = [_Seat(answer, seat) for seat in (0, 1)]
        return play(self._games, managers, seats, streams=self._streams, rng=None, playing=playing, step=self._step)

    def _answer(self, seat: int, copies: Games, rows: Array) -> Array:
        limit = self._limits[seat]
        if limit is None:
            return self._ask(seat, copies, rows)[0]
        # A match at a time, so that each is charged its own time. An answer that comes too late is not played.
        actions = np.empty(len(rows), np.int64)
        for index, row in enumerate(rows):
            answer, seconds = self._ask(seat, copies[[index]], rows[[index]])
            self._clocks[row, seat] += seconds
            actions[index] = answer[0] if self._clocks[row, seat] <= limit else Games.SANDGLASS
        return actions

    def _ask(self, seat: int, copies: Games, rows: Array) -> tuple[Array, float]:
        self._asked = seat, rows
        actions, seconds, error = self._guards[seat].ask(copies, rows)
        self._complaints[seat] = self._complaints[seat] or error
        return actions, seconds

    def _step(self, answers: Array, rows: Array) -> None:
        seat, games, tallies = self._asked[0], self._games, self._statistics.tallies
        actions = answers
        if (not self._guards[seat].trusted or self._limits[seat] or self._finished) and answers.min() < 0:
            for code, tally in ((RAISED, ERRORS), (NO_ACTION, ILLEGAL), (Games.SANDGLASS, SANDGLASSES)):
                tallies[seat, tally] += np.count_nonzero(answers == code)
            actions = np.maximum(answers, Games.SANDGLASS)
        before = None if self._luck is None else games[rows]
        illegal = np.empty(len(rows), bool)  # as `step_or_punish`, without checking again what a guard has checked
        mark_illegal(games.states, rows, actions, illegal)
        play_moves(games.states, self._tables, rows, actions)
        self._statistics.count(seat, rows, illegal)
        if self._luck is not None and before is not None:
            self._luck.add(rows, before, actions, games[rows])
        if self._schedule.seconds_per_turn is not None:
            self._clocks[rows[games.happened("turn_end")[rows]]] = 0
        self._steps.append((rows, answers))

    def _answers(self) -> list[list[int]]:
        """Each game's so far."""
        rows, answers = map(np.concatenate, zip(*self._steps, strict=True)) if self._steps else np.zeros((2, 0), int)
        self._steps = [(rows, answers)]
        ends = np.cumsum(np.bincount(rows, minlength=len(self._games)))[:-1]
        return [each.tolist() for each in np.split(answers[np.argsort(rows, kind="stable")], ends)]

    def _finish(self, row: int, forfeit: int = 0) -> None:
        reported: list[dict[str, int]] = [{}, {}]
        transcripts: list[str | None] = [None, None]
        for seat, guard in enumerate(self._guards):
            try:
                if guard.traits.has_record:
                    reported[seat], transcripts[seat] = guard.record(row, int(self._sides[row, seat]))
            except Fault as fault:
                self._complaints[seat] = self._complaints[seat] or str(fault)
        if not forfeit:
            self._forfeits_running = [0, 0]
        self._finished[row] = Finished(self._answers()[row], forfeit, reported, list(self._complaints), transcripts)
        if self._keep is not None:
            self._keep(self._block.first + row, self._finished[row])

    def _blame(self, fault: Fault, playing: Array, waiting: collections.deque[int]) -> bool:
        """Forfeit the game of the fault, if we know it. Returns whether it was the only one in progress."""
        seat, rows = self._asked
        row = int(rows[0]) if len(rows) == 1 else fault.row
        for ended in np.flatnonzero(self._games.over).tolist():
            if ended not in self._finished:
                self._finish(ended)
        if row is None:
            self._complaints[seat] = self._complaints[seat] or (None if fault.is_late else str(fault))
            return False
        self._complaints[seat] = f"forfeited: {fault}"
        self._forfeits_running[seat] += 1
        playing[row] = False
        self._finish(row, 1 if seat else -1)
        while waiting and self._forfeits_running[seat] >= MOST_FORFEITS_RUNNING:
            self._finish(waiting.pop(), 1 if seat else -1)
        return not (playing & ~self._games.over).any()

    def _repeat_finished(self) -> None:
        """Their moves are made again, for the statistics and the luck."""
        scripts = {row: collections.deque(each.answers) for row, each in self._finished.items()}
        playing = np.array([bool(scripts.get(row)) for row in range(len(self._games))])

        def recall(seat: int, copies: Games, rows: Array) -> Array:
            self._asked = seat, rows
            answers = [scripts[row].popleft() for row in rows.tolist()]
            playing[rows] = [bool(scripts[row]) for row in rows.tolist()]
            return np.array(answers)

        collections.deque(self._run(recall, self._sides, playing), maxlen=0)
        for row, each in self._finished.items():
            if scripts[row] or not (each.forfeit or self._games.over[row]):
                raise InputError(f"the stored moves of game {self._block.first + row} do not fit; use another --out")
            self._complaints = [now or then for now, then in zip(self._complaints, each.complaints, strict=True)]

    def to_data(self) -> Played:
        games, tallies, schedule = self._games, self._statistics.tallies, self._schedule
        forfeits = np.zeros(len(games), np.int64)
        reported: list[collections.Counter[str]] = [collections.Counter(), collections.Counter()]
        for row, each in self._finished.items():
            forfeits[row] = each.forfeit
            for seat in (0, 1):
                reported[seat].update(each.reported[seat])
        tallies[:, FORFEITS] = np.count_nonzero(forfeits < 0), np.count_nonzero(forfeits > 0)
        played = {
            "block": list(self._block),
            "goals": np.take_along_axis(games.score, self._sides, axis=1).tolist(),
            "results": np.where(forfeits, forfeits, games.result * (1 - 2 * self._sides[:, 0])).tolist(),
            "forfeited": forfeits.nonzero()[0].tolist(),
            "tallies": [dict(zip(TALLIES, counts, strict=True)) for counts in tallies.tolist()],
            "heat": self._statistics.heat.tolist(),
            "complaints": self._complaints,
        }
        if self._luck is not None:
            played["luck"] = self._luck.totals().round(5).tolist()
        if any(reported):
            played["reported"] = [dict(sorted(each.items())) for each in reported]
        transcripts = {row: each.transcripts for row, each in self._finished.items() if any(each.transcripts)}
        if transcripts and self._keep is None:
            played["transcripts"] = transcripts
        if schedule.replays or schedule.keeps_moves or "transcripts" in played:
            played["moves"] = [[max(answer, Games.SANDGLASS) for answer in each] for each in self._answers()]
        return played
