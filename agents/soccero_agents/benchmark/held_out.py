"""How well a manager plays under rules that it never learnt: its share of the points on the held-out variants."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
from pydantic import Field

from soccero_agents.arena.evaluation import BENCHMARK_SEED, failures, spoilers
from soccero_agents.arena.methods import distinct_seeds, refuse_twins
from soccero_agents.arena.ratings import over_seeds, seed_points, share_of
from soccero_agents.arena.records import FAULTS, Count, Document, Interval, Pairing, Stored
from soccero_agents.arena.results import Results
from soccero_agents.arena.schedule import versions
from soccero_agents.arena.scoresheet import summarise
from soccero_agents.arena.tables import as_csv, markdown
from soccero_agents.arena.tournaments import Options, Seed, Tournament, chosen_seed, make_schedule
from soccero_agents.folders import claim_folder
from soccero_gym import Board, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import printable
from soccero_gym.files import reading, user_path, write_output
from soccero_gym.seeds import stream_from
from soccero_gym.variants import held_out

__all__ = ["HeldOut", "evaluate_held_out"]

OPPONENTS = ("medium-v0", "hard-v0")
GAMES = 100


class SeedShare(Interval):
    """One training seed's own figure."""

    name: str
    sha256: str | None


class Variant(Stored):
    """The method's share of the points under one variant: against both opponents, and `against` each."""

    name: str
    rules: dict[str, Any]
    points: Interval
    against: dict[str, Interval]


class HeldOut(Document):
    """What `evaluate_held_out` found. `print` gives the table, and `[key]` plain JSON data.

    Attributes:
        held_out: The mean share of the points, from 0 to 1, with an interval over seeds and games.
        comparable: False if a clock or a forfeit had a hand in it.
        agents: Each training seed's own share.
        variants: A row for each.
    """

    FORMAT, VERSION, NAME, REPORT = "soccero-held-out", 1, "held_out.json", "variants.csv"

    held_out: Interval
    comparable: bool
    games: Count
    games_per_pairing: Count
    seed: Annotated[int, Field(ge=0)]
    luck: str | None
    versions: dict[str, str]
    agents: Annotated[list[SeedShare], Field(min_length=1)]
    variants: list[Variant]
    notes: list[str]

    def __str__(self) -> str:
        rows = [
            [number, *(f"{share:.0%}" for share in (*each.against.values(), each.points))]
            for number, each in enumerate(self.variants, 1)
        ]
        table = markdown(["variant", *(f"against {name}" for name in OPPONENTS), "both (95%)"], rows)
        lines = [f"{number}: {each.name}" for number, each in enumerate(self.variants, 1)]
        lines += ["", f"Held-out: {self.held_out:.1%} of the points", *self.notes]
        return "\n".join([table, "", *(printable(line, "?") for line in lines)])


def points_of(pairing: Pairing) -> Array:
    """By dice seed, without the luck if it was taken out."""
    if pairing.adjusted:
        return np.reshape(pairing.adjusted.by_game.points, (-1, 2)).sum(axis=1)
    return seed_points(pairing.results)


def points_table(results: Results) -> Array:
    """Of shape (agents, opponents, dice seeds)."""
    return np.array([[points_of(each) for each in results.pairings if each.a == a.name] for a in results.subjects])


def mean_share(points: Array) -> Interval:
    """A method's share, from points of shape (training seeds, variants, dice seeds). No two variants share dice."""
    if (count := points.shape[2]) > 1:  # the variants are always the same, so their differences are no part of chance
        surprises = (points - points.mean(axis=2, keepdims=True)) * math.sqrt(count / (count - 1))
        points = points.mean(axis=(1, 2), keepdims=True) + surprises
    rows = points.reshape(len(points), -1)
    found = over_seeds(rows.mean(axis=1) / 2, share_of([rows.mean(axis=0)]), rows)
    return Interval.of(*np.clip([found.estimate, found.low, found.high], 0, 1))


def evaluate_held_out(
    manager: Any, games: int | None = None, *, seed: Seed = BENCHMARK_SEED, **options: Unpack[Options]
) -> HeldOut:
    """Play `medium-v0` and `hard-v0` under each of `soccero_gym.variants.held_out()`.

    Args:
        manager: Any form of one that can play them all. A list or a folder of them are one method's seeds.
        games: Against each opponent under each variant, 100 by default.
        seed: Of the dice, as for `evaluate`.
        **options: As for `match`. `out` gets a folder of results for each variant.

    Example:
        >>> evaluate_held_out("medium", games=2).held_out.low < 0.5
        True
    """
    if options.get("until"):
        raise InputError("the held-out figure needs the same games under every variant, so it cannot go with until")
    variants = held_out()
    games = GAMES if games is None else games
    with reading("held-out variant 1"):
        agents = distinct_seeds(manager, variants[0], options.get("trust_zip", False))
    out = None if (given := options.get("out")) is None else user_path(given)
    seed = chosen_seed(seed, _folder(out, 1))
    schedules = []
    for number, rules in enumerate(variants, 1):  # so that a manager that fits only some is refused before any game
        dice = seed if number == 1 else stream_from(seed, f"variant {number}") >> 16
        with reading(f"held-out variant {number}, {rules}"):
            schedules.append(
                make_schedule("evaluation", [*agents, *OPPONENTS], rules, games, dice, options, len(agents))
            )
    with contextlib.ExitStack() as stack:
        if out is not None:
            stack.callback(claim_folder(out, resuming=(out / "variant-01").is_dir()).release)
        played, spoilt = [], []
        for number, schedule in enumerate(schedules, 1):
            own = part_of(options, number - 1, len(schedules), _folder(out, number))
            with reading(f"held-out variant {number}"), Tournament(schedule, own) as tournament:
                tournament.play(dict.fromkeys(schedule.pairings, games))
                results = summarise(tournament.sheet, "evaluation")
                played.append(tournament.finish(results.updated(score=None, notes=[])))
                if failure := next(failures(results), None):
                    raise InputError(f"{failure}, so there is no held-out figure")
                refuse_twins(results, [each.spec.fingerprint for each in schedule.entrants])
                spoilt += [f"Variant {number}. {line}" for line in spoilers(tournament.sheet)]
        found = _summary(played, spoilt)
        if out is not None:
            write_output(out / HeldOut.NAME, found.to_json().encode())
            rows = (
                {"variant": number, "rules": each.name, **dict(each.points)}
                for number, each in enumerate(found.variants, 1)
            )
            write_output(out / HeldOut.REPORT, as_csv(rows))
    return found


def refuse_beside_held_out(**given: Any) -> None:
    if keys := [key for key, value in given.items() if value is not None]:
        raise InputError(f"the held-out variants have their own rules and opponents, so leave out --{keys[0]}")


def _folder(out: Path | None, number: int) -> Path | None:
    return None if out is None else out / f"variant-{number:02}"


def part_of(options: Options, done: int, parts: int, out: Path | None) -> Options:
    """The options for one of several like parts, which has a folder of its own and a stretch of the progress."""
    report = options.get("progress")
    if callable(report):
        options = options | {"progress": lambda settled, total: report(done * total + settled, parts * total)}
    return options | {"out": out}


def _in_words(rules: Rules) -> str:
    """The variants' boards differ, so say how."""
    sizes = {key: getattr(rules.board, key) for key in Board().differences(rules.board)}
    words = [f"{key}={size}" if isinstance(size, int) else f"own {key}" for key, size in sizes.items()]
    return str(rules).replace("own board", ", ".join(words) or "own formation")


def _summary(played: Sequence[Results], spoilt: list[str]) -> HeldOut:
    first = played[0]
    points = np.stack([points_table(each) for each in played], axis=1)  # agents, variants, opponents, dice seeds
    both = points.mean(axis=2)
    agents = [
        SeedShare(name=each.name, sha256=each.sha256, **dict(mean_share(both[[agent]])))
        for agent, each in enumerate(first.subjects)
    ]
    variants = [
        Variant(
            name=_in_words(Rules.from_data(each.rules)),
            rules=each.rules,
            points=mean_share(both[:, [row]]),
            against={name: mean_share(points[:, [row], column]) for column, name in enumerate(OPPONENTS)},
        )
        for row, each in enumerate(played)
    ]
    games = 2 * points.size
    notes = [
        f"The mean against {' and '.join(OPPONENTS)} under {len(played)} variants, on seed {first.seed}; "
        f"a 95% interval from {games:,} games{', without the luck' * bool(first.luck)}."
    ]
    if len(agents) > 1:
        notes.append(f"It is the mean of {len(agents)} seeds, and the interval covers seeds as well as games.")
    notes += [f"{each.name} takes {each:.1%}." for each in agents]
    for agent, (key, words) in itertools.product(range(len(agents)), FAULTS.items()):
        if count := sum(each.managers[agent].counts[key] for each in played):
            notes.append(f"{agents[agent].name} had {count:,} {words}.")
    return HeldOut(
        format=HeldOut.FORMAT,
        version=HeldOut.VERSION,
        held_out=mean_share(both),
        comparable=not spoilt,
        games=games,
        games_per_pairing=first.games_per_pairing,
        seed=first.seed,
        luck=first.luck,
        versions=versions(),
        agents=agents,
        variants=variants,
        notes=notes + spoilt,
    )
