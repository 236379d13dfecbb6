"""Methods side by side: each one's figure over its training seeds, and for each pair how far apart they are."""

import contextlib
import io
import itertools
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Unpack

import numpy as np
from pydantic import Field

from soccero_agents.arena.evaluation import BENCHMARK_SEED, evaluate, failures
from soccero_agents.arena.methods import distinct_seeds, methods_in, own_rules, seeds_of
from soccero_agents.arena.ratings import mean_interval, student
from soccero_agents.arena.records import NO_LIMIT, Count, Document, Interval, Number, Stored
from soccero_agents.arena.results import Results
from soccero_agents.arena.scale import scale_for
from soccero_agents.arena.tables import as_code, as_csv, latex, markdown
from soccero_agents.arena.tournaments import Options, Seed, chosen_seed
from soccero_agents.benchmark.held_out import (
    HeldOut,
    evaluate_held_out,
    mean_share,
    part_of,
    points_table,
    refuse_beside_held_out,
)
from soccero_agents.folders import claim_folder
from soccero_gym import InputError, Rules
from soccero_gym.errors import printable, require_extra, shown
from soccero_gym.files import AnyPath, reading, user_path, write_output
from soccero_gym.variants import held_out as held_out_rules

__all__ = ["Comparison", "compare"]

MAX_METHODS = 20
HELD_OUT = "the held-out variants"
Measure = Literal["score", "points", "held_out"]


class Method(Stored):
    """`score` is the mean over its `seeds`, of whatever the comparison's `measure` is."""

    name: str
    score: Interval
    seeds: Annotated[dict[str, Number], Field(min_length=2)]
    games: Count
    warnings: list[str]


class MethodPair(Stored):
    """`difference` is a's score less b's, and `probability` is that a run of a scores above a run of b."""

    a: str
    b: str
    difference: Interval
    probability: Interval


class Comparison(Document):
    """What `compare` found. `print` gives the tables, and `[key]` plain JSON data.

    Attributes:
        measure: "score", on the Elo scale `basis`; or a share from 0 to 1, of the "points" under rules that have no
            scale, or on the "held_out" variants.
    """

    FORMAT, VERSION, NAME, REPORT = "soccero-comparison", 1, "comparison.json", "table.md"

    measure: Measure
    basis: str
    methods: list[Method]
    pairs: list[MethodPair]

    @property
    def heading(self) -> str:
        """What the methods are compared by, in words."""
        return f"score on {self.basis}" if self.measure == "score" else f"points under {self.basis}"

    def _tables(self, text: Callable[[str], str] = str) -> list[tuple[list[str], list[list[Any]]]]:
        word, form = ("score", ".0f") if self.measure == "score" else ("points", ".1%")
        methods = [
            [text(each.name), len(each.seeds), f"{each.games:,}", f"{each.score:{form}}"] for each in self.methods
        ]
        pairs = [
            [text(each.a), text(each.b), f"{each.difference:+{form}}", f"{each.probability:.0%}"] for each in self.pairs
        ]
        return [
            (["method", "seeds", "games", f"{word} (95%)"], methods),
            (["a", "b", "a less b (95%)", "chance that a run of a is ahead (95%)"], pairs),
        ]

    def __str__(self) -> str:
        return self._markdown(str)

    def _markdown(self, text: Callable[[str], str]) -> str:
        lines = [f"Each method's mean {self.heading}. The intervals cover seeds as well as games."]
        lines += [text(line) for each in self.methods for line in each.warnings]
        return "\n\n".join([*(markdown(*each) for each in self._tables(text)), "\n".join(map(printable, lines))])

    def save(self, folder: AnyPath) -> None:
        """Write comparison.json, table.md, table.tex, methods.csv, pairs.csv, figure.pdf and figure.png."""
        about = {"measure": self.measure, "basis": self.basis}
        methods = (
            {"method": each.name, **_ends("score", each.score), "seeds": len(each.seeds)} for each in self.methods
        )
        pairs = (
            {"a": each.a, "b": each.b, **_ends("difference", each.difference), **_ends("probability", each.probability)}
            for each in self.pairs
        )
        tabulars = "\n\n".join(latex(*each) for each in self._tables())
        files = {
            self.NAME: self.to_json().encode(),
            "table.md": f"<!-- From soccero compare -->\n\n{self._markdown(as_code)}\n".encode(errors="replace"),
            "table.tex": f"% From soccero compare\n{tabulars}\n".encode(errors="replace"),
            "methods.csv": as_csv(row | about for row in methods),
            "pairs.csv": as_csv(row | about for row in pairs),
        }
        for name, contents in files.items():
            write_output(user_path(folder) / name, contents)
        figure = _figure(self)
        for kind in ("pdf", "png"):
            figure.savefig(picture := io.BytesIO(), format=kind, dpi=200)
            write_output(user_path(folder) / f"figure.{kind}", picture.getvalue())


def _ends(name: str, figure: Interval) -> dict[str, Any]:
    ends = {name: figure.estimate, f"{name}_low": figure.low, f"{name}_high": figure.high}
    return {key: round(end, 4) if abs(end) < NO_LIMIT else "" for key, end in ends.items()}


def _figure(comparison: Comparison) -> Any:
    """Each method's interval with a dot for each seed, and under it each pair's probability."""
    require_extra("bench", "matplotlib")
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    methods, pairs = comparison.methods, comparison.pairs
    figure = Figure(figsize=(6.5, 1.5 + 0.34 * (len(methods) + len(pairs))), layout="constrained")
    upper, lower = figure.subplots(2, height_ratios=[len(methods), len(pairs)])
    ends = [end for each in methods for end in (each.score.low, each.score.high, *each.seeds.values())]
    least, most = min(end for end in ends if end > -NO_LIMIT), max(end for end in ends if end < NO_LIMIT)
    room = 0.05 * (most - least) or 1
    panels = [
        (upper, [each.score for each in methods], [_short(each.name) for each in methods], (least - room, most + room)),
        (
            lower,
            [each.probability for each in pairs],
            [f"{_short(p.a)} over {_short(p.b)}" for p in pairs],
            (-0.01, 1.01),
        ),
    ]
    for axes, figures, labels, limits in panels:
        for row, each in enumerate(figures):
            low, high = np.clip([each.low, each.high], *limits)
            axes.barh(row, high - low, 0.6, low, color="#a9c9e8")
            axes.vlines(each.estimate, row - 0.3, row + 0.3, color="#12406b", linewidth=2)
        axes.set_yticks(range(len(labels)), labels, parse_math=False)
        axes.set(xlim=limits, ylim=(len(labels) - 0.5, -0.5), axisbelow=True)
        axes.grid(axis="x", color="#e3e7eb")
        axes.tick_params(left=False)
        axes.locator_params(axis="x", nbins=5)
        axes.spines[["left", "top", "right"]].set_visible(False)
    for row, method in enumerate(methods):
        upper.plot(list(method.seeds.values()), [row] * len(method.seeds), "o", color="#d9680f", markersize=3.5)
    upper.set_xlabel(f"Mean {_short(comparison.heading, 44)}\n(95% interval; a dot a seed)", parse_math=False)
    lower.set_xlabel("Chance that a run is ahead (95% interval)")
    lower.axvline(0.5, color="#55616e", linewidth=0.8, linestyle=":")
    for axes in (lower,) if comparison.measure == "score" else (lower, upper):
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _short(text: str, most: int = 22) -> str:
    """Both ends are kept, since names differ at either."""
    text = printable(text, "?")
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def difference(a: Method, b: Method) -> Interval:
    """Welch's interval over the seeds, and added to it the luck that each method's own interval has beyond theirs."""
    seeds = [np.array(list(each.seeds.values())) for each in (a, b)]
    variances = np.array([each.var(ddof=1) / len(each) for each in seeds])
    welch = 0.0
    if variances.any():
        freedom = variances.sum() ** 2 / (variances**2 / [len(each) - 1 for each in seeds]).sum()
        fewest = min(map(len, seeds))
        freedom = max(fewest - 1, freedom - 1) if fewest > 2 else 1  # Welch's own is too hopeful for so few
        welch = student(freedom) * math.sqrt(variances.sum())

    def luck(method: Method, end: float) -> float:
        spread = mean_interval(list(method.seeds.values()))
        beyond = (end - method.score.estimate) ** 2 - spread.margin**2
        return math.sqrt(max(0.0, beyond)) if abs(end) < NO_LIMIT else math.inf

    lead = a.score.estimate - b.score.estimate
    below = math.hypot(welch, luck(a, a.score.low), luck(b, b.score.high))
    above = math.hypot(welch, luck(a, a.score.high), luck(b, b.score.low))
    return Interval.of(lead, lead - below, lead + above)


def probability(a: Sequence[float], b: Sequence[float]) -> Interval:
    """That a run of a is ahead of a run of b, ties counting half: Mann and Whitney's statistic.

    A bootstrap would be certain of it whenever three runs beat three. The interval is a score interval instead: all
    the chances from which the estimate lies within 1.96 of their own standard errors, by Hanley and McNeil's variance.
    """
    estimate = (1 + np.sign(np.subtract.outer(a, b)).mean()) / 2
    chances = np.linspace(0, 1, 10_001)
    overlap = ((len(a) + len(b)) / 2 - 1) * ((1 - chances) / (2 - chances) + chances / (1 + chances))
    variances = chances * (1 - chances) * (1 + overlap) / (len(a) * len(b))
    possible = chances[(chances - estimate) ** 2 <= 1.96**2 * variances]
    return Interval.of(estimate, possible.min(), possible.max())


class Basis(NamedTuple):
    """What a figure is measured on. Only figures with the same can be compared."""

    measure: Measure
    name: str
    rules: str = ""  # in full, where the name does not say them all


def _points_basis(rules: Rules) -> Basis:
    return Basis("points", str(rules), json.dumps(rules.to_data(), sort_keys=True))


def method_of(name: str, results: Results | HeldOut) -> tuple[Basis, Method]:
    """The figure of one method's evaluation."""
    if isinstance(results, HeldOut):
        basis, figure, games = Basis("held_out", HELD_OUT), results.held_out, results.games
        seeds = {each.name: each.estimate for each in results.agents}
        warnings = [line for line in results.notes if " had " in line]
    elif results.kind != "evaluation":
        raise InputError(f"these are the results of a {results.kind}, not of an evaluation")
    elif failure := next(failures(results), None):
        raise InputError(f"{failure}, so its method has no figure")
    elif (score := results.scored) and (score.comparable or score.warnings):
        basis, figure, games = Basis("score", score.scale), score, score.games
        seeds = {each.name: each.estimate for each in score.agents}
        warnings = [*(score.warnings or ()), *results.notes]
    elif results.budget or results.until:
        raise InputError("under rules without a scale, only seeds that all play the same games can be compared")
    else:
        points = points_table(results).mean(axis=1, keepdims=True)
        basis, figure = _points_basis(Rules.from_data(results.rules)), mean_share(points)
        games = sum(each.games for each in results.pairings)
        seeds = {each.name: float(row.mean() / 2) for each, row in zip(results.subjects, points, strict=True)}
        warnings = []
    _require_seeds(len(seeds))
    mean = Interval.of(figure.estimate, figure.low, figure.high)
    return basis, Method(name=name, score=mean, seeds=seeds, games=games, warnings=warnings)


def _require_seeds(count: int) -> None:
    if count < 2:
        found = "one seed" if count else "no seeds"
        raise InputError(f"this method has {found}; comparing needs at least two, a manager in each of its folders")


def _stored(source: Any) -> Results | HeldOut | None:
    if isinstance(source, Results | HeldOut):
        return source
    if isinstance(source, str | os.PathLike):
        path = user_path(source)
        for kind in (HeldOut, Results):
            if os.path.isfile(path / kind.NAME) or (path.name == kind.NAME and path.is_file()):  # noqa: PTH113
                return kind.load(path)
        if path.suffix.lower() == ".json" and path.name != "manager.json":
            return Results.load(path)
    return None


def _named_methods(given: Any) -> dict[str, Any]:
    """By name, each method's list of seeds or its stored results."""
    if isinstance(given, str | os.PathLike):
        given = [given]
    if not isinstance(given, Iterable):
        raise InputError(f"methods must be a list of folders, or a mapping from names, not {shown(given)}")
    found: list[tuple[str, Any]] = []
    if isinstance(given, Mapping):
        found = [
            (str(name), (not methods_in(each) and _stored(each)) or seeds_of(each)) for name, each in given.items()
        ]
    for each in () if isinstance(given, Mapping) else itertools.islice(given, 100 * MAX_METHODS):
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"{shown(each)} is not a folder; to compare anything else, give a mapping from names")
        inside = methods_in(each)
        found += inside.items() or [(os.fspath(each), _stored(each) or _lone_seed(each))]
    names = [name for name, _ in found]
    if not isinstance(given, Mapping):
        paths = [user_path(name).resolve() for name in names]
        if twice := [name for name, path in zip(names, paths, strict=True) if paths.count(path) > 1]:
            raise InputError(f"{twice[0]} is there twice")
        short = [(path.parent if path.name in (Results.NAME, HeldOut.NAME) else path).name for path in paths]
        names = short if len(set(short)) == len(short) else names
    for name, seeds in found:
        with reading(name):
            _require_seeds(len(seeds) if isinstance(seeds, list) else 2)
    if not 2 <= len(found) <= MAX_METHODS:
        raise InputError(f"it takes from 2 to {MAX_METHODS} methods, not {len(found)}")
    return dict(zip(names, (each for _, each in found), strict=True))


def _lone_seed(source: AnyPath) -> list[Any]:
    """What is neither a method's folder nor results is one manager at best."""
    path = user_path(source)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
        raise InputError(f"{source}: no such folder; give a folder that holds one method's seeds")
    return [source] * (path.is_file() or any((path / name).exists() for name in ("manager.json", "best")))


def _require_one_basis(bases: Mapping[str, Basis]) -> Basis:
    (first, basis), *others = bases.items()
    for name, other in others:
        if other != basis:
            raise InputError(f"{first} and {name} are on different scales, {basis.name} and {other.name}")
    return basis


def compare(
    methods: Iterable[AnyPath] | Mapping[str, Any],
    rules: Rules | AnyPath | None = None,
    games: int | None = None,
    *,
    seed: Seed = BENCHMARK_SEED,
    budget: int | None = None,
    scale: AnyPath | None = None,
    held_out: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Evaluate several methods, each over its training seeds, and say how far apart each two are.

    Args:
        methods: Folders, each with one method's seeds, with several such folders, or with an evaluation's results.
            Or a mapping from names to such folders, to lists of managers or to results.
        rules: By default, those that the managers were saved for.
        games: As for `evaluate`, and so are `seed`, `budget` and `scale`.
        held_out: Compare by `evaluate_held_out`.
        **options: As for `match`. `out` gets the tables, the figure, and a folder of results for each method.

    Example:
        >>> found = compare({"weak": ["beginner", "novice"], "strong": ["easy", "medium"]}, "five_a_side", games=10)
        >>> found.pairs[0].probability.estimate
        0.0
    """
    named = _named_methods(methods)
    fresh = {name: seeds for name, seeds in named.items() if isinstance(seeds, list)}
    if held_out:
        refuse_beside_held_out(rules=rules, budget=budget, scale=scale)
        rules, basis = held_out_rules()[0], Basis("held_out", HELD_OUT)
    else:
        is_asked = rules is not None
        rules = own_rules([each for seeds in fresh.values() for each in seeds]) if rules is None else Rules.load(rules)
        ladder = scale_for(rules, scale)
        basis = Basis("score", ladder.name) if ladder.is_measured else _points_basis(rules)
    bases, found = {"what was asked for": basis} if held_out or is_asked else {}, {}
    for name, source in named.items():
        with reading(name):
            if name in fresh:
                distinct_seeds(source, rules, options.get("trust_zip", False))
                bases[name] = basis
            else:
                bases[name], found[name] = method_of(name, source)
    basis = _require_one_basis(bases)
    if basis.measure == "points" and budget is not None:
        raise InputError("under rules without a scale, a budget gives each seed other opponents; leave it out")
    out = None if (given := options.get("out")) is None else user_path(given)
    with contextlib.ExitStack() as stack:
        if out is not None:
            require_extra("bench", "matplotlib")
            resuming = (out / "method-1").is_dir() or (out / Comparison.NAME).is_file()
            stack.callback(claim_folder(out, resuming).release)
        seed = chosen_seed(seed, _folder(out, 0, "variant-01" * held_out))
        for done, (name, seeds) in enumerate(fresh.items()):
            own = part_of(options, done, len(fresh), _folder(out, done))
            with reading(name):
                if held_out:
                    _, found[name] = method_of(name, evaluate_held_out(seeds, games, seed=seed, **own))
                else:
                    results = evaluate(seeds, rules, games, seed=seed, budget=budget, scale=scale, **own)
                    _, found[name] = method_of(name, results)
        comparison = _comparison(basis, [found[name] for name in named])
        if out is not None:
            comparison.save(out)
    return comparison


def _folder(out: Path | None, method: int, inside: str = "") -> Path | None:
    return None if out is None else out / f"method-{method + 1}" / inside


def _comparison(basis: Basis, methods: list[Method]) -> Comparison:
    pairs = []
    for a, b in itertools.combinations(methods, 2):
        lead = difference(a, b)
        if basis.measure != "score":
            lead = Interval.of(*np.clip([lead.estimate, lead.low, lead.high], -1, 1))
        chance = probability(list(a.seeds.values()), list(b.seeds.values()))
        pairs.append(MethodPair(a=a.name, b=b.name, difference=lead, probability=chance))
    about: dict[str, Any] = {"format": Comparison.FORMAT, "version": Comparison.VERSION, "measure": basis.measure}
    return Comparison(**about, basis=basis.name, methods=methods, pairs=pairs)
