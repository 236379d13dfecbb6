"""Several configs, networks and seeds at once, in local processes or on a Ray cluster, and their learning curves."""

import contextlib
import functools
import io
import itertools
import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.ratings import student
from soccero_agents.folders import claim_folder
from soccero_agents.managers.saved import BEST, CARD, OWN_FILE
from soccero_agents.training.checkpoints import checkpoints_in, last_checkpoint
from soccero_agents.training.config import DEVICES, Config
from soccero_agents.training.folder import (
    CURVE,
    RUN,
    Files,
    Point,
    read_run,
    require_no_code,
    with_inputs,
    write_curve,
    write_files,
)
from soccero_agents.training.run import LATEST, check_budget, settle, train
from soccero_agents.workers import Serialized, WorkerGroup, worker_count
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import one_of, require_extra, shown, whole_number
from soccero_gym.files import (
    AnyPath,
    Model,
    check_format,
    check_output,
    read_json,
    reading,
    user_path,
    write_json,
    write_output,
)

__all__ = ["experiment"]

MAX_RUNS = 1000
PLOT = "curves.png"
UNFINISHED = ".unfinished.json"  # until every run has spent the budget: where each was when that began
FORMAT, VERSION = "soccero-experiment", 1
RETRIES = 3  # of a run whose node is lost
PANELS = {
    "margin_over_random": "Goals a match more than random",
    "points_against_medium": "Share of the points against medium",
}


class Trial(NamedTuple):
    """One run of an experiment."""

    method: str
    seed: int
    folder: Path
    budget: dict[str, Any]
    files: Files | None = None  # for a node with no shared disk: the folder's


class _Unfinished(Model):
    format: str
    version: int
    began: dict[str, tuple[int, float]]  # by folder: its steps and its seconds


def experiment(
    configs: Iterable[AnyPath] | Mapping[str, Any],
    seeds: Iterable[int],
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    resume: bool = False,
    network: Any = None,
    device: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Path]]:
    """Train each config with each network on each seed, into `out/METHOD/seed-S`, and plot the curves.

    Args:
        configs: Presets and files, or a mapping from names to whatever `train` takes as a config.
        seeds: A run for each.
        out: A new folder.
        steps: The budget of each run, as for `train`.
        minutes: Or in time.
        resume: Finish an experiment that was cut short, or else give every run the budget once more.
        network: As for `train`, or a list of such, or a mapping from names to them. None stands for the config's own
            policy. Their code travels to the workers, which need not be able to import it.
        device: In place of the configs'.
        workers: Runs at once, one a core by default.
        ray: The address of a Ray cluster for them.
        progress: Told how many runs have ended, and of how many.

    Returns:
        The runs' folders, by method.

    Example:
        >>> experiment({"calm": {"rules": "basic"}, "bold": {"rules": "basic", "entropy": 0.05}}, range(3), "runs/e")
    """
    require_extra("train", "torch", "sb3_contrib", "tensorboard", "matplotlib")
    budget = check_budget(steps, minutes)
    out = user_path(out)
    seeds = [whole_number("seed", each, 0) for each in _listed("seeds", seeds)]
    if len(set(seeds)) < len(seeds):
        raise InputError("each seed may be given once")
    methods = _methods(configs, network, len(seeds))
    folders = {name: [out / name / f"seed-{seed}" for seed in seeds] for name in methods}
    trials = [Trial(name, *each, {}) for name in methods for each in zip(seeds, folders[name], strict=True)]
    for trial in trials:  # what is wrong with any is said before the first begins
        if (is_resumed := resume and (trial.folder / RUN).is_file()) or trial.seed == seeds[0]:
            config, source = methods[trial.method]
            settle(trial.folder, config, trial.seed, source, is_resumed, {})
    devices = [one_of("device", device or config.device, DEVICES) for config, _ in methods.values()]
    cores = max(config.threads for config, _ in methods.values())
    needed = next(each for each in ("cuda", "auto", "cpu") if each in devices)
    count = None if workers is None and ray is not None else min(worker_count(workers), len(trials))
    sent = methods if ray is None else {name: (None, source) for name, (_, source) in methods.items()}
    run_trial = functools.partial(_run_trial, sent, device)

    with contextlib.ExitStack() as stack:
        group = None
        if count != 1 or ray is not None:
            make = Serialized(lambda: run_trial, "the network or the opponent", "train with one worker")
            group = stack.enter_context(WorkerGroup(make, count, ray=ray, cores=cores, device=needed))
        stack.callback(claim_folder(out, resume, "choose another --out, or add --resume").release)
        check_output(out / PLOT, "png")
        left = _with_budgets(trials, out, *budget)
        tasks = (each if ray is None else _packed(each, *methods[each.method]) for each in left)
        ended = group.map(tasks, RETRIES * (ray is not None)) if group else ((each, run_trial(each)) for each in tasks)
        for done, (trial, returned) in enumerate(ended, 1):
            if trial.files is not None and returned is not None:
                _bring_back(trial.folder, trial.files, returned)
            if progress is not None:
                progress(len(trials) - len(left) + done, len(trials))
        curves = {name: [[Point(*p) for p in _state_of(run)["curve"]] for run in folders[name]] for name in methods}
        _write_plot(out, plot_curves(curves))
        (out / UNFINISHED).unlink()
    return folders


def _listed(name: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, not {shown(given)}")
    return list(itertools.islice(given, 100 * MAX_RUNS))


def _methods(configs: Any, network: Any, seeds: int) -> dict[str, tuple[Config, Any]]:
    """By name, each config with each network's `Source`."""
    from soccero_agents.policies.network import Source  # needs torch

    if isinstance(configs, Mapping):
        named = list(configs.items())
    else:
        named = []
        for each in _listed("configs", configs):
            if not isinstance(each, str | os.PathLike):
                raise InputError(f"a config must be a preset or a file, or have a name in a mapping, not {shown(each)}")
            named.append((Path(each).stem, each))
    given = network.values() if isinstance(network, Mapping) else network
    sources = [None if each is None else Source.of(each) for each in (given if _is_many(network) else [given])]
    labels = list(network) if isinstance(network, Mapping) else [_label(each) * (len(sources) > 1) for each in sources]
    whole_number("the number of runs", len(named) * len(sources) * seeds, 1, MAX_RUNS)
    methods: dict[str, tuple[Config, Any]] = {}
    for (stem, config), (label, source) in itertools.product(named, zip(labels, sources, strict=True)):
        name = f"{stem}-{label}" if label else stem
        if not isinstance(name, str) or not re.fullmatch(r"[^./\\\0][^/\\\0]{0,99}", name) or name == PLOT:
            raise InputError(f"{shown(name)} cannot be the name of a method's folder")
        if name.casefold() in map(str.casefold, methods):
            raise InputError(f"two methods are called {name}; each config and each network needs a name of its own")
        methods[name] = Config.of(config, None if source is None else source.defaults), source
    return methods


def _is_many(network: Any) -> bool:
    return isinstance(network, Mapping | list | tuple)


def _label(source: Any) -> str:
    return "" if source is None else re.split("[.:]", source.name)[-1].strip("<>")


def _state_of(folder: Path) -> dict[str, Any]:
    """What a run's last checkpoint says."""
    found = last_checkpoint(folder, read_run(folder).mark, quietly=True) if (folder / RUN).is_file() else None
    return {"steps": 0, "seconds": 0.0, "curve": []} if found is None else found[1]


def _with_budgets(trials: list[Trial], out: Path, steps: float, seconds: float) -> list[Trial]:
    """Those that have some of the budget left, so that all end level however often the experiment is cut short."""
    began: dict[str, tuple[int, float]] = {}
    if (out / UNFINISHED).is_file():
        data = read_json(out / UNFINISHED)
        with reading(out / UNFINISHED):
            check_format(data, FORMAT, VERSION)
            began = dict(_Unfinished.checked(data).began)
    left = []
    for trial in trials:
        state = _state_of(trial.folder)
        now = state["steps"], state.get("spent", state["seconds"])
        then = began.setdefault(trial.folder.relative_to(out).as_posix(), now)
        more_steps, more_seconds = steps - (now[0] - then[0]), seconds - (now[1] - then[1])
        if more_steps > 0 and more_seconds > 0:
            budget = {"steps": more_steps, "minutes": more_seconds / 60}
            left.append(trial._replace(budget={name: each for name, each in budget.items() if each < np.inf}))
    write_json(out / UNFINISHED, {"format": FORMAT, "version": VERSION, "began": began})
    return left


def _run_trial(methods: dict[str, tuple[Any, Any]], device: str | None, trial: Trial) -> Files | None:
    """In a worker. A run that is watched is checked from its first step to its last. Returns a shipped folder."""
    config, source = methods[trial.method]
    options = {"seed": trial.seed, "network": source, "device": device, "workers": 1, **trial.budget}
    run = functools.partial(train, config, callback=lambda *_: None, **options)
    if trial.files is None:
        run(out=trial.folder, resume=(trial.folder / RUN).is_file())
        return None
    with tempfile.TemporaryDirectory() as scratch:
        write_files(Path(scratch), trial.files)
        run(out=scratch, resume=True)
        return _read(Path(scratch), Path(scratch).rglob("[!.]*"))


def _packed(trial: Trial, config: Config, source: Any) -> Trial:
    """With all that the run needs. Whatever else people have left in its folder stays here."""
    folder, is_resumed = trial.folder, (trial.folder / RUN).is_file()
    live, file, _ = settle(folder, config, trial.seed, source, is_resumed, {})
    saved = [path for name in (BEST, LATEST) for path in (folder / name).glob("*")]
    paths = [
        folder / CURVE,
        *checkpoints_in(folder),
        *(p for p in saved if p.name == CARD or OWN_FILE.fullmatch(p.name)),
    ]
    named, inputs = with_inputs(live.model_copy(update={"start_from": None}) if checkpoints_in(folder) else live)
    if named.start_from is None:
        named = named.model_copy(update={"start_from": file.config.start_from})
    require_no_code(Config.from_data(named.to_data(), folder), folder)
    return trial._replace(files={**_read(folder, paths), **inputs, RUN: file._replace(config=named).to_bytes()})


def _bring_back(folder: Path, sent: Files, returned: Files) -> None:
    """What the run has replaced is removed only once all that is new has been written."""
    with contextlib.ExitStack() as stack:
        stack.callback(claim_folder(folder, resuming=(folder / RUN).is_file()).release)
        curve = returned.get(CURVE)
        new = {name: data for name, data in returned.items() if sent.get(name) != data or not (folder / name).exists()}
        write_files(folder, {name: data for name, data in new.items() if name != CURVE})
        if curve is not None:
            write_curve(folder, curve)
        for name in sent.keys() - returned.keys() - {CURVE}:
            (folder / name).unlink(missing_ok=True)


def _read(folder: Path, paths: Iterable[Path]) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}


# The curves


def mean_curve(curves: Sequence[Sequence[Point]], field: str) -> tuple[Array, Array, Array]:
    """The steps, the mean over the seeds there, and half of Student's 95% interval (0 for one seed).

    Seeds with a budget of minutes are checked at other steps, so each is interpolated, as far as all have come.
    """
    if not all(curves):
        return np.zeros(0), np.zeros(0), np.zeros(0)
    first, last = max(curve[0].steps for curve in curves), min(curve[-1].steps for curve in curves)
    shortest = min(curves, key=lambda curve: curve[-1].steps)
    steps = np.array([point.steps for point in shortest if first <= point.steps <= last])
    values = np.array([np.interp(steps, [p.steps for p in c], [getattr(p, field) for p in c]) for c in curves])
    if len(curves) == 1:
        return steps, values[0], np.zeros(len(steps))
    error = values.std(axis=0, ddof=1) / np.sqrt(len(curves))
    return steps, values.mean(axis=0), student(len(curves) - 1) * error


def plot_curves(curves: Mapping[str, Sequence[Sequence[Point]]]) -> bytes:
    """A PNG. `curves` has, for each name, a curve for each seed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.6), dpi=110, layout="constrained")
    for axes, (field, title) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        lines = []
        for seeds in curves.values():
            steps, mean, half = mean_curve(seeds, field)
            lines += axes.plot(steps / 1e6, mean, marker=".", markersize=4)
            axes.fill_between(steps / 1e6, mean - half, mean + half, alpha=0.2, color=lines[-1].get_color(), lw=0)
        axes.set(title=title, xlabel="million decisions")
        axes.axhline(0, color="grey", linewidth=0.8)  # so a level curve looks level
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_ylim(-0.02, 1.02)
    labels = [name.replace("$", r"\$") + f" ({len(seeds)} seeds)" * (len(seeds) > 1) for name, seeds in curves.items()]
    axes.legend(lines, labels, loc="best", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _write_plot(out: Path, picture: bytes) -> None:
    try:
        write_output(out / PLOT, picture)
    except PermissionError:  # on Windows, a viewer has the last one open
        free = next(path for n in itertools.count(2) if not (path := out / f"curves-{n}.png").exists())
        write_output(free, picture)
        logging.getLogger(__name__).warning("%s could not be replaced, so the new curves are in %s", PLOT, free.name)
