"""A match and a tournament, and how the plan of any event is made and run."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict, Unpack

from soccero_agents.arena.entrants import enter
from soccero_agents.arena.games import Dugout, Played
from soccero_agents.arena.journal import Journal
from soccero_agents.arena.plan import Block, Plan, dice_seed
from soccero_agents.arena.results import Results
from soccero_agents.arena.scoresheet import Scoresheet
from soccero_agents.arena.workers import play_blocks
from soccero_gym import Game, InputError, Rules
from soccero_gym.envs.threads import usable_cores
from soccero_gym.errors import unknown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.replay import Replay


class Options(TypedDict, total=False):
    """What every event takes. docs/evaluation.md explains them."""

    until: bool
    seconds_per_turn: float | None
    forfeit_after: float
    isolate: bool
    trust_zip: bool
    replays: bool
    out: AnyPath | None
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


def make_plan(kind: str, managers: Any, rules: Rules | AnyPath, games: int, seed: int, options: Options) -> Plan:
    for key in options:
        if key not in Options.__annotations__:
            raise InputError(unknown("argument", key, Options.__annotations__))
    if options.get("replays") and options.get("out") is None:
        raise InputError("replays need a folder: add --out")
    rules = Rules.load(rules)
    entrants = enter(managers, rules, options.get("trust_zip", False), first_yields=kind == "evaluation")
    pairs = itertools.combinations(range(len(entrants)), 2)
    pairings = tuple(pair for pair in pairs if kind != "evaluation" or pair[0] == 0)
    settings: dict[str, Any] = {key: value for key, value in options.items() if key in Plan.__dataclass_fields__}
    return Plan(rules, entrants, pairings, games, seed, **settings)


def run_plan(
    plan: Plan, kind: str, options: Options, score: Callable[[dict[str, Any]], dict[str, Any]] | None = None
) -> Results:
    """`score` is given the data of the results, and what it returns is stored in them under that name."""
    asked, out = options.get("workers"), options.get("out")
    workers = usable_cores() if asked is None else whole_number("workers", asked, 1, 1024)
    sheet, report = Scoresheet(plan), options.get("progress") or (lambda settled, total: None)
    with contextlib.ExitStack() as stack:
        dugout = stack.enter_context(contextlib.closing(Dugout(plan)))
        for index in range(len(plan.entrants)):
            dugout[index]  # one that cannot be loaded is refused before anything is played or written
        journal = None if out is None else stack.enter_context(contextlib.closing(Journal(Path(out), plan)))
        for played in journal.finished() if journal else ():
            sheet.add(played)
        report(sheet.games_settled, plan.games * len(plan.pairings))
        alone = not plan.isolate and not all(each.is_ours for each in plan.entrants)
        count, eager = sum(1 for _ in sheet.wanted()), asked is not None
        blocks = play_blocks(dugout, sheet.wanted(), count, 1 if alone else workers, options.get("ray"), eager)
        for played in stack.enter_context(contextlib.closing(blocks)):
            if out is not None and journal is not None:
                _save_replays(plan, played, Path(out) / "replays")
                journal.add(played)
            sheet.add(played)
            report(sheet.games_settled, plan.games * len(plan.pairings))
        data = sheet.to_data(kind)
        results = Results(data if score is None else data | {"score": score(data)})
        if out is not None:
            results.save(out)
    return results


def _save_replays(plan: Plan, played: Played, folder: Path) -> None:
    block = Block(*played["block"])
    for game, moves in enumerate(played.pop("moves", ()), block.first):
        folder.mkdir(exist_ok=True)
        names = [plan.entrants[index].name[-60:] for index in (block.a, block.b)]
        start = Game(plan.rules, seed=dice_seed(plan.seed, game))
        replay = Replay.from_moves(start, moves, names[::-1] if game % 2 else names)
        replay.save(folder / f"{block.a + 1}-{block.b + 1}-{game:04}.json")


def __getattr__(name: str) -> Any:
    """Until the command imports these from `evaluation`."""
    if name not in ("evaluate", "BENCHMARK_GAMES"):
        raise AttributeError(name)
    from soccero_agents.arena import evaluation

    return getattr(evaluation, name)
