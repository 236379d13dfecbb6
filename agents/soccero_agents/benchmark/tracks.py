"""The tracks, each of which fixes what a learner may see and spend; entries to them; and the scoreboard."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, Unpack

import numpy as np
from pydantic import Field, model_validator

from soccero_agents.arena.evaluation import BENCHMARK_GAMES, BENCHMARK_SEED, evaluate
from soccero_agents.arena.methods import own_rules, seeds_of
from soccero_agents.arena.records import Count, Document, Interval, Stored
from soccero_agents.arena.results import Results
from soccero_agents.arena.scale import nearest_rule_set, scale_for
from soccero_agents.arena.tables import as_code, markdown
from soccero_agents.arena.tournaments import Options, Seed
from soccero_agents.benchmark.comparing import HELD_OUT, method_of
from soccero_agents.benchmark.held_out import GAMES, HeldOut, evaluate_held_out, refuse_beside_held_out
from soccero_agents.managers.saved import find_card, read_card
from soccero_gym import InputError, Rules
from soccero_gym.errors import one_of, printable
from soccero_gym.files import AnyPath, check_output, reading, user_path, write_output
from soccero_gym.managers import ManagerSpec

__all__ = ["TRACKS", "Entry", "Track", "check_entry", "make_entry", "scoreboard"]

FEWEST_SEEDS = 3
UP_TO_MEDIUM = "itself, and the rungs up to `medium-v0`"


class Track(NamedTuple):
    """What one training seed may use. Empty `observations` allow any."""

    gets: str
    observations: tuple[str, ...]
    opponents: str
    steps: float = math.inf
    core_minutes: float = math.inf

    @property
    def budget(self) -> str:
        return f"{self.steps:,} steps" if self.steps < math.inf else f"{self.core_minutes} core-minutes"


TRACKS = {
    "tactics": Track("the tactics environments", ("tactics",), UP_TO_MEDIUM, steps=1_000_000),
    "squares": Track('`"squares"` and the whole action space', ("squares",), UP_TO_MEDIUM, steps=10_000_000),
    "raw": Track('`"vector"` or `"grid"` only', ("vector", "grid"), UP_TO_MEDIUM, steps=10_000_000),
    "held-out": Track("any observation, and sampled variants only", (), UP_TO_MEDIUM, steps=10_000_000),
    "open": Track("anything, the simulator too", (), "anyone", core_minutes=60),
}
Line = Annotated[str, Field(min_length=1, max_length=300)]


class EntrySeed(Stored):
    """`source` names the saved manager from the entry's folder, and `estimate` is its own figure."""

    source: Line
    fingerprint: Line
    estimate: float


class Entry(Document):
    """One method's result on one track.

    Attributes:
        rules: "basic" or "extended". The held-out track has none.
        basis: The scale of `score`, which on the held-out track is a share of the points.
        steps: The most that one seed trained for, and likewise `core_minutes`.
        command: What trains the seeds again.
    """

    FORMAT, VERSION, NAME, REPORT = "soccero-entry", 1, "entry.json", "entry.json"

    name: Line
    track: str
    rules: Literal["basic", "extended"] | None
    basis: str
    score: Interval
    steps: Count
    core_minutes: Annotated[float, Field(ge=0)]
    command: Line
    games_per_pairing: Count
    seeds: Annotated[list[EntrySeed], Field(min_length=FEWEST_SEEDS, max_length=50)]
    versions: dict[str, str]

    @model_validator(mode="after")
    def _check_track(self) -> Self:
        _require_budget(self.track, self.steps, self.core_minutes)
        if (self.rules is None) != (self.track == "held-out"):
            raise ValueError("rules: the held-out track has none, and the others basic or extended")
        if self.basis != (basis := HELD_OUT if self.rules is None else scale_for(Rules.load(self.rules)).name):
            raise ValueError(f"basis: should be {basis}")
        if not math.isclose(np.mean([each.estimate for each in self.seeds]), self.score.estimate, abs_tol=1e-4):
            raise ValueError("score: its estimate is not the mean of the seeds'")
        return self

    @property
    def form(self) -> str:
        """How its figures are printed."""
        return ".1%" if self.rules is None else ".0f"

    def __str__(self) -> str:
        return printable(f"{self.name}, on the {self.track} track: {self.score:{self.form}} on {self.basis}.")


def _require_budget(name: str, steps: int, core_minutes: float) -> None:
    track = TRACKS[one_of("track", name, TRACKS)]
    if steps > track.steps or core_minutes > track.core_minutes:
        spent = f"{steps:,} steps and {core_minutes:g} core-minutes"
        raise InputError(f"the {name} track allows a seed {track.budget}, and this took {spent}")


def _admitted(source: Any, track: str, rules: str | None, folder: Path | None = None) -> tuple[ManagerSpec, int]:
    """A seed that may enter, and the steps that it says it took. An entry is a stranger's file, so it runs no code."""
    spec = ManagerSpec.of(source, rules or "basic", folder=folder, code=False)
    if spec.form != "saved" or (spec.variant == "search" and track != "open"):
        raise InputError(f"{spec.name}: an entry's seeds are saved managers, and only the open track allows +search")
    manager: Any = getattr(loaded := spec.load(), "chooser", loaded)
    seen = getattr(getattr(manager, "network", manager), "observation", None)
    seen = "vector" if getattr(manager, "design", None) == "mlp" else seen
    if (allowed := TRACKS[track].observations) and seen not in allowed:
        own = f"observes {seen}" if seen else "has features or a look-ahead of its own"
        raise InputError(f"{spec.name} {own}, and the {track} track allows only {' or '.join(allowed)}")
    steps = 0 if spec.target.suffix == ".onnx" else read_card(find_card(spec.target)).training.get("steps")
    return spec, steps if isinstance(steps, int) else 0


def _played(specs: list[ManagerSpec], rules: str | None, games: int, seed: Seed, options: Options) -> Results | HeldOut:
    if rules is None:
        return evaluate_held_out(specs, games, seed=seed, **options)
    return evaluate(specs, rules, games, seed=seed, **options)


def make_entry(
    seeds: Any,
    path: AnyPath,
    *,
    track: str,
    name: str,
    command: str,
    core_minutes: float,
    steps: int | None = None,
    rules: str | None = None,
    games: int | None = None,
    **options: Unpack[Options],
) -> Entry:
    """Evaluate a method, and write its entry.

    Args:
        seeds: A folder or a list of at least three saved managers.
        path: The file to write, which names the managers from its own folder.
        track: One of `TRACKS`.
        name: The method's, on the scoreboard.
        command: What trains the seeds again.
        core_minutes: The most that one seed took.
        steps: Likewise. By default, the most that any of the saved managers records.
        rules: "basic" or "extended". By default, those that the seeds were saved for.
        games: As for `evaluate`. The scoreboard marks any but the default.
        **options: As for `match`.
    """
    file, sources = check_output(path, Entry.FORMAT), seeds_of(seeds)
    if one_of("track", track, TRACKS) == "held-out":
        refuse_beside_held_out(rules=rules)
    else:
        rules = one_of("rule set for a track", rules or nearest_rule_set(own_rules(sources)), ("basic", "extended"))
    if len(sources) < FEWEST_SEEDS:
        raise InputError(f"an entry needs at least {FEWEST_SEEDS} seeds, not {len(sources)}")
    specs, recorded = zip(*(_admitted(each, track, rules) for each in sources), strict=True)
    if not (steps := max(steps or 0, *recorded)):
        raise InputError("these managers do not record how long they trained; give the steps")
    games = (GAMES if rules is None else BENCHMARK_GAMES) if games is None else games

    def entry(score: Interval, estimates: list[float], versions: dict[str, str]) -> Entry:
        own = zip(specs, estimates, strict=True)
        return Entry.checked(
            {"format": Entry.FORMAT, "version": Entry.VERSION, "name": name, "track": track, "rules": rules}
            | {"basis": scale_for(Rules.load(rules)).name if rules else HELD_OUT, "score": score, "steps": steps}
            | {"core_minutes": core_minutes, "command": command, "games_per_pairing": games}
            | {"seeds": [{"source": a.text(file.parent), "fingerprint": a.fingerprint, "estimate": b} for a, b in own]}
            | {"versions": versions}
        )

    entry(Interval.of(0, 0, 0), [0.0] * len(specs), {})  # whatever is wrong with it shows before the games
    results = _played(list(specs), rules, games, BENCHMARK_SEED, options)
    _, method = method_of(name, results)
    found = entry(method.score, list(method.seeds.values()), results.versions)
    write_output(file, found.model_dump_json(indent=1).encode() + b"\n")
    return found


def check_entry(path: AnyPath, seeds: Any = None, **options: Unpack[Options]) -> str:
    """Play an entry's managers on secret dice. It returns the finding, or raises `InputError` if the entry fails.

    Args:
        path: The entry's file.
        seeds: Where its managers are, if they are not where it says.
        **options: As for `match`.
    """
    entry = Entry.load(path)
    folder = user_path(path).parent if seeds is None else None
    sources = [each.source for each in entry.seeds] if seeds is None else seeds_of(seeds)
    with reading(path):
        admitted = [_admitted(each, entry.track, entry.rules, folder) for each in sources]
        specs = [spec for spec, _ in admitted]
        if sorted(str(each.fingerprint) for each in specs) != sorted(each.fingerprint for each in entry.seeds):
            raise InputError("these are not the managers that it was made from: their fingerprints differ")
        if (steps := max(steps for _, steps in admitted)) > entry.steps:
            raise InputError(f"steps: one of its managers records {steps:,}, not {entry.steps:,}")
        results = _played(specs, entry.rules, entry.games_per_pairing, "secret", options)
        score = method_of(entry.name, results)[1].score
        own = results.agents if isinstance(results, HeldOut) else results.scored.agents if results.scored else []
        allowed = math.sqrt(2) * np.mean([each.high - each.estimate for each in own])  # both figures have their luck
        found = f"it claims {entry.score:{entry.form}}, and gets {score:{entry.form}} on the secret seed {results.seed}"
        if entry.score.estimate - score.estimate > allowed:
            raise InputError(f"{found}, which is more than the dice explain")
    return printable(f"{entry.name} passes: {found}.")


def scoreboard(folder: AnyPath) -> str:
    """The tracks, and every entry in the folder's JSON files, as Markdown."""
    if not (path := user_path(folder)).is_dir():
        raise InputError(f"{folder}: no such folder")
    entries = [Entry.load(file) for file in sorted(path.glob("*.json"))]
    rows = [[name, each.gets, each.budget, each.opponents] for name, each in TRACKS.items()]
    tracks = markdown(["track", "the learner gets", "a seed's budget", "it may train against"], rows)
    entries.sort(key=lambda each: (list(TRACKS).index(each.track), each.basis, -each.score.estimate))
    header = ["method", "track", "on", "score (95%)", "seeds", "steps", "core-minutes", "command"]
    return f"{tracks}\n\n{markdown(header, list(map(_row, entries))) if entries else 'There are no entries yet.'}"


def _row(entry: Entry) -> list[Any]:
    is_standard = entry.games_per_pairing == (GAMES if entry.rules is None else BENCHMARK_GAMES)
    score = f"{entry.score:{entry.form}}" + ("" if is_standard else f" at --games {entry.games_per_pairing}")
    spent = [len(entry.seeds), f"{entry.steps:,}", f"{entry.core_minutes:g}"]
    return [as_code(entry.name), entry.track, entry.basis, score, *spent, as_code(entry.command)]
