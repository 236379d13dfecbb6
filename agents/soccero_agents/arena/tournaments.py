"""A match and a tournament: a schedule is made, its blocks are played here or by workers, and each is kept."""

import contextlib
import functools
import itertools
import logging
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, Self, TypedDict, Unpack

import numpy as np

from soccero_agents.arena.blocks import BlockRunner, Played
from soccero_agents.arena.journal import Journal, stored_seed
from soccero_agents.arena.results import Results
from soccero_agents.arena.schedule import Block, Pair, Schedule, enter
from soccero_agents.arena.scoresheet import Scoresheet, summarise
from soccero_agents.workers import WorkerGroup, worker_count
from soccero_gym import InputError, Rules
from soccero_gym.errors import shown, unknown
from soccero_gym.files import AnyPath, user_path

__all__ = ["Options", "Tournament", "make_schedule", "match", "run_schedule", "tournament"]

SECONDS_WORTH_SHARING = 4.0  # starting local workers takes a second or two
RETRIES = 20  # of a block whose node is lost
SECRET_SEEDS = range(2**48, 10**15)  # too many to try, and short enough for a spreadsheet
NEEDS_UNCHANGED = "soccero_needs_unchanged"  # an attribute of whatever interrupts games that no fingerprint vouches for

Seed = int | Literal["secret"] | None


class Options(TypedDict, total=False):
    """What a match, a tournament and an evaluation all take.

    Attributes:
        until: Stop a pairing once a sequential test tells the two apart.
        luck: Also give each result without the luck of its dice.
        seconds_per_turn: The sandglass. Built-in managers have none.
        forfeit_after: The seconds over one move after which a user's manager loses that game. 30 by default.
        isolate: False keeps a user's manager in this process, for a debugger.
        trust_zip: Allow a `.zip` of Stable-Baselines3, which runs code as it loads.
        replays: Record every game in `out`.
        out: A folder for the results and for each block as it ends. The same call goes on from there.
        unchanged: Vouch that managers without a fingerprint are those that played the games in `out`.
        workers: The most processes. By default one a core, once the games prove slow enough.
        ray: The address of a Ray cluster to play on.
        progress: Called with the games settled and the games in all.
    """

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
    progress: Callable[[int, int], None] | None


def match(
    a: Any, b: Any, rules: Rules | AnyPath, games: int = 200, seed: Seed = 0, **options: Unpack[Options]
) -> Results:
    """A against B, with sides swapped and seeds paired.

    Args:
        a: A manager in any form. The results are seen from it.
        b: Its opponent.
        rules: A name, a path or a `Rules`.
        games: An even number.
        seed: For the dice. "secret" draws one that no manager can know, which the results record.
        **options: See `Options`.

    Example:
        >>> match("hard", "easy", "basic", games=10)["wins"]
        10
    """
    return run_schedule(make_schedule("match", [a, b], rules, games, seed, options), "match", options)


def tournament(
    managers: Iterable[Any] | Mapping[str, Any],
    rules: Rules | AnyPath,
    games: int = 200,
    seed: Seed = 0,
    **options: Unpack[Options],
) -> Results:
    """A round robin, with ratings.

    Args:
        managers: From 2 to 100, in any form. A mapping gives them its own names.
        rules: A name, a path or a `Rules`.
        games: An even number for each pair.
        seed: As for `match`.
        **options: See `Options`.

    Example:
        >>> tournament(["easy", "medium", "hard"], "basic", games=10).ratings["medium-v0"]["estimate"]
        1000.0
    """
    return run_schedule(make_schedule("tournament", managers, rules, games, seed, options), "tournament", options)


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


def chosen_seed(seed: Seed, out: AnyPath | None) -> int:
    """The seed, or a secret one: that of the games in `out` if they have one, so that the same call goes on."""
    if seed is not None and not (isinstance(seed, str) and seed == "secret"):
        return seed
    stored = None if out is None else stored_seed(user_path(out))
    return stored if type(stored) is int and stored in SECRET_SEEDS else secrets.choice(SECRET_SEEDS)


def make_schedule(
    kind: str, managers: Any, rules: Rules | AnyPath, games: int, seed: Seed, options: Options, agents: int = 1
) -> Schedule:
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
        if key in Schedule.__dataclass_fields__
    }
    return Schedule(rules, entrants, pairings, games, chosen_seed(seed, options.get("out")), agents=agents, **settings)


def run_schedule(schedule: Schedule, kind: str, options: Options) -> Results:
    with Tournament(schedule, options) as playing:
        playing.play(dict.fromkeys(schedule.pairings, schedule.games))
        return playing.finish(summarise(playing.sheet, kind))


class Tournament:
    """A schedule being played, in one round or several. It holds its folder and its processes until it is left.

    Attributes:
        schedule: What it plays.
        sheet: The games so far.
    """

    def __init__(self, schedule: Schedule, options: Options) -> None:
        self.schedule = schedule
        self.sheet = Scoresheet(schedule)
        self._options = options
        self._runner = BlockRunner(schedule)
        self._most_workers = worker_count(options.get("workers"))
        self._workers: WorkerGroup | None = None
        self._journal: Journal | None = None
        self._games_kept = 0  # of the block in progress

    def __enter__(self) -> Self:
        schedule, options = self.schedule, self._options
        with contextlib.ExitStack() as stack:
            stack.callback(self._runner.close)
            # A manager that cannot be loaded is refused before anything is played or written.
            traits = [self._runner.guard(index).traits for index in range(len(schedule.entrants))]
            pairs = list(zip(schedule.entrants, traits, strict=True))
            self._fingerprints = [entrant.spec.fingerprint or each.fingerprint for entrant, each in pairs]
            slow = [entrant.name for entrant, each in pairs if each.at_once is not None]
            if slow and options.get("ray") is not None:
                raise InputError(f"{slow[0]} plays from this process, which keeps each game; leave out --ray")
            if slow or (not schedule.isolate and any(each.needs_a_sandbox for each in schedule.entrants)):
                self._most_workers = 1
            is_timed = [entrant.is_timed and each.at_once is None for entrant, each in pairs]
            if schedule.seconds_per_turn is not None and not any(is_timed):
                logging.getLogger(__name__).warning("No sandglass runs: built-in and slow managers have none.")
            if (out := options.get("out")) is not None:
                self._journal = Journal(user_path(out), schedule, self._fingerprints, bool(options.get("unchanged")))
                stack.callback(self._journal.close)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if error is not None and self._journal is not None:
            vars(error)[NEEDS_UNCHANGED] = None in self._fingerprints and not self._options.get("unchanged")
        self._stack.close()

    def play(self, games: Mapping[Pair, int]) -> None:
        """Play on until each of these pairings has had so many games in all. The journal's are reused."""
        sheet, journal = self.sheet, self._journal
        blocks = sheet.extend(games)
        for block in filter(sheet.needs, blocks):
            if journal is not None and block in journal.blocks:
                sheet.add(journal.block(block))
        self._report()
        for played in self._finish_blocks(filter(sheet.needs, blocks), sum(map(sheet.needs, blocks))):
            if journal is not None:
                journal.add_block(played)
            sheet.add(played)
            self._games_kept = 0
            self._report()

    def _report(self) -> None:
        if progress := self._options.get("progress"):
            progress(self.sheet.games_settled + self._games_kept, self.sheet.games_wanted)

    def _finish_blocks(self, blocks: Iterator[Block], count: int) -> Iterator[Played]:
        """In any order. Unless a number was asked for, local workers start only once the games prove slow enough."""
        asked, ray = self._options.get("workers"), self._options.get("ray")
        if self._workers is None and ray is not None and count:
            self._start_workers(self._runner.for_other_machines(), asked)
        seconds = 0.0 if asked is None else SECONDS_WORTH_SHARING  # that a block is expected to take
        while self._workers is None:
            if min(self._most_workers, count) > 1 and seconds * count >= SECONDS_WORTH_SHARING:
                self._start_workers(self.schedule, self._most_workers)
            elif block := next(blocks, None):
                start = time.perf_counter()
                kept = {} if self._journal is None else self._journal.games(block)
                self._games_kept = len(kept)
                played = self._runner(block, kept, functools.partial(self._keep, block))
                seconds, count = time.perf_counter() - start, count - 1
                yield played
            else:
                return
        yield from (played for _, played in self._workers.map(blocks, 0 if ray is None else RETRIES))

    def _keep(self, block: Block, number: int, game: Any) -> None:
        if self._journal is not None:
            self._journal.add_game((block.a, block.b), number, game)
        self._games_kept += 1
        self._report()

    def _start_workers(self, schedule: Schedule, count: int | None) -> None:
        self._runner.close()
        workers = WorkerGroup(functools.partial(BlockRunner, schedule), count, ray=self._options.get("ray"))
        self._workers = self._stack.enter_context(workers)

    def finish(self, results: Results) -> Results:
        """The results, saved in the folder if there is one."""
        if self._journal is not None:
            results.save(self._journal.path.parent)
        return results
