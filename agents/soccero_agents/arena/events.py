"""A match and a tournament, and how the plan of any event is made and played."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

import numpy as np

from soccero_agents.arena.dispatch import Dispatcher
from soccero_agents.arena.entrants import enter
from soccero_agents.arena.journal import Journal
from soccero_agents.arena.managers import ManagerProcesses
from soccero_agents.arena.plan import Block, Pair, Plan, dice_seed
from soccero_agents.arena.results import Results
from soccero_agents.arena.reuse import blocks_in_doubt, require_same
from soccero_agents.arena.scoresheet import Scoresheet
from soccero_agents.arena.summary import summarise
from soccero_gym import Game, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import shown, unknown
from soccero_gym.files.text import AnyPath, user_path
from soccero_gym.replay import Replay


class Options(TypedDict, total=False):
    """What every event takes. docs/evaluation.md explains them."""

    until: bool
    luck: bool
    seconds_per_turn: float | None
    forfeit_after: float
    isolate: bool
    trust_zip: bool
    replays: bool
    out: AnyPath | None
    unchanged: bool
    workers: int | None
    ray: str | None
    progress: Callable[[int, int], None] | None  # called with the games settled and the games in all


def match(
    a: Any, b: Any, rules: Rules | AnyPath, games: int = 200, seed: int = 0, **options: Unpack[Options]
) -> Results:
    """A against B, with sides swapped and seeds paired."""
    return run_plan(make_plan("match", [a, b], rules, games, seed, options), "match", options)


def tournament(
    managers: Iterable[Any] | Mapping[str, Any],
    rules: Rules | AnyPath,
    games: int = 200,
    seed: int = 0,
    **options: Unpack[Options],
) -> Results:
    """A round robin with `games` a pair. A mapping gives the managers its own names."""
    return run_plan(make_plan("tournament", managers, rules, games, seed, options), "tournament", options)


def _check_options(options: Mapping[str, Any]) -> None:
    for key, value in options.items():
        if key not in Options.__annotations__:
            raise InputError(unknown("argument", key, Options.__annotations__))
        if Options.__annotations__[key] is bool and value not in (True, False, None):
            raise InputError(f"{key} must be True or False, not {shown(value)}")
    if options.get("progress") is not None and not callable(options["progress"]):
        raise InputError(f"progress must be a function (settled, total), not {shown(options['progress'])}")
    if options.get("replays") and options.get("out") is None:
        raise InputError("replays need a folder: add --out")
    if options.get("unchanged") and options.get("out") is None:
        raise InputError("unchanged is about the games in a folder: add --out")


def make_plan(
    kind: str, managers: Any, rules: Rules | AnyPath, games: int, seed: int, options: Options, agents: int = 1
) -> Plan:
    """In an evaluation, each of the first `agents` managers meets each of the rest. Otherwise all meet."""
    _check_options(options)
    rules = Rules.load(rules)
    agents = agents if kind == "evaluation" else 0
    entrants = enter(managers, rules, options.get("trust_zip", False), agents)
    pairs = itertools.combinations(range(len(entrants)), 2)
    pairings = tuple((a, b) for a, b in pairs if not agents or a < agents <= b)
    settings: dict[str, Any] = {
        key: value.item() if isinstance(value, np.generic) else value
        for key, value in options.items()
        if key in Plan.__dataclass_fields__
    }
    return Plan(rules, entrants, pairings, games, seed, agents=agents, **settings)


def run_plan(plan: Plan, kind: str, options: Options) -> Results:
    with Event(plan, options) as event:
        event.play(dict.fromkeys(plan.pairings, plan.games))
        return event.finish(event.data(kind))


class Event:
    """A plan being played, in one round or several. It holds its folder and its processes until it is left."""

    def __init__(self, plan: Plan, options: Options) -> None:
        self.plan = plan
        self._options = options
        self._report = options.get("progress") or (lambda settled, total: None)
        self._sheet = Scoresheet(plan)
        self._journal: Journal | None = None
        self._traces: list[str | None] = []

    def __enter__(self) -> Self:
        options = self._options
        with contextlib.ExitStack() as stack:
            managers = stack.enter_context(contextlib.closing(ManagerProcesses(self.plan)))
            self._stack = stack.enter_context(contextlib.ExitStack())  # for workers, which may start at any time
            self._dispatcher = Dispatcher(managers, options.get("workers"), options.get("ray"), self._stack)
            out = options.get("out")
            for index in range(len(self.plan.entrants)):
                managers[index]  # one that cannot be loaded is refused before anything is played or written
                self._traces.append(None if out is None else managers.trace(index))
            if out is not None:
                self._journal = stack.enter_context(contextlib.closing(Journal(user_path(out), self.plan)))
                if not options.get("unchanged"):
                    self._check_stored_games(self._journal)
            self._everything = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._everything.__exit__(*error)

    def _check_stored_games(self, journal: Journal) -> None:
        blocks = blocks_in_doubt(journal.entries, self._traces)
        for played in self._dispatcher.play(iter(blocks), len(blocks)):
            require_same(played, journal, self.plan)

    def play(self, games: Mapping[Pair, int]) -> None:
        """Play on until each of these pairings has had so many games in all. The journal's are reused."""
        sheet = self._sheet
        blocks = sheet.extend(games)
        if self._journal is not None:
            for block in filter(self._journal.entries.__contains__, filter(sheet.needs, blocks)):
                sheet.add(self._journal.read(block))
        self._report(sheet.games_settled, sheet.games_wanted)
        count = sum(map(sheet.needs, blocks))
        for played in self._dispatcher.play(filter(sheet.needs, blocks), count):
            if self._journal is not None:
                block = Block(*played["block"])
                _save_replays(self.plan, block, played.pop("moves", []), self._journal.path.with_name("replays"))
                self._journal.add(played | {"traces": [self._traces[block.a], self._traces[block.b]]})
            sheet.add(played)
            self._report(sheet.games_settled, sheet.games_wanted)

    def results(self, pair: Pair) -> list[int]:
        """Of the pairing's games so far, for its first manager: 1, 0 or -1."""
        return self._sheet.pairings[pair].results

    def points(self, pair: Pair, adjusted: bool = False) -> Array:
        """What its first manager took from each seed's two games: from 0 to 2, or about that without the luck."""
        pairing = self._sheet.pairings[pair]
        return pairing.adjusted_points() if adjusted else pairing.points()

    def counts(self, entrant: int) -> Mapping[str, int]:
        """Its events and faults so far, by the names in `statistics.TALLIES`."""
        return self._sheet.tallies[entrant]

    def data(self, kind: str) -> dict[str, Any]:
        """The data of `Results` for the games so far. Pairings and managers without any are left out."""
        return summarise(self._sheet, kind)

    def finish(self, data: dict[str, Any]) -> Results:
        """The results, saved in the folder if there is one."""
        results = Results(data)
        if self._journal is not None:
            results.save(self._journal.path.parent)
        return results


def _save_replays(plan: Plan, block: Block, moves_by_game: list[list[int]], folder: Path) -> None:
    for game, moves in enumerate(moves_by_game, block.first):
        folder.mkdir(exist_ok=True)
        names = [plan.entrants[index].name[-60:] for index in (block.a, block.b)]
        start = Game(plan.rules, seed=dice_seed(plan.seed, game))
        replay = Replay.from_moves(start, moves, names[::-1] if game % 2 else names)
        replay.save(folder / f"{block.a + 1}-{block.b + 1}-{game:04}.json")
