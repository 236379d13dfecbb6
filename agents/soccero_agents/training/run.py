"""`train`: the loop of a run, with its snapshots, checks and checkpoints."""

import contextlib
import math
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from soccero_agents.folders import claim_folder
from soccero_agents.managers.networks import Weights
from soccero_agents.managers.saved import BEST, write_manager
from soccero_agents.training.checkpoints import last_checkpoint, save_checkpoint
from soccero_agents.training.config import DEVICES, Config
from soccero_agents.training.folder import (
    RUN,
    Files,
    Metrics,
    Point,
    RunFile,
    as_csv,
    read_run,
    require_no_code,
    thinned,
    with_inputs,
    write_curve,
    write_files,
)
from soccero_agents.training.league import EvaluationGames, Frozen
from soccero_gym import InputError, Manager
from soccero_gym.compiling.progress import stopwatch
from soccero_gym.errors import one_of, positive_number, require_extra, shown, whole_number
from soccero_gym.files import AnyPath, reading, user_path
from soccero_gym.seeds import stream_from

if TYPE_CHECKING:
    from soccero_agents.policies.network import Source
    from soccero_agents.training.learner import Learner

__all__ = ["Progress", "train"]

DEFAULT_MINUTES = 3.0
CHECKPOINT_SECONDS = 30
CHECK_GAMES = 20  # against `random`, and twice as many against `medium`
CHECKS = 10  # at least, in a budget that is watched
LATEST = "latest"

Callback = Callable[[int, dict[str, float], Manager], Any]


class Progress(NamedTuple):
    """How far a run has come.

    Attributes:
        done: The share of this call's budget that is spent.
        steps: Of the whole run.
        seconds: Of the whole run's learning, without its checks.
        strength: The last check, with `margin_over_random` and `points_against_medium`.
    """

    done: float
    steps: int
    seconds: float
    strength: Point | None


def train(
    config: Config | Mapping[str, Any] | AnyPath | None,
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    network: Any = None,
    opponent: Any = None,
    starts: Any = None,
    device: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    callback: Callback | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Progress:
    """Train into the new folder `out`, or go on with the run there. `out` then names its best manager.

    Args:
        config: A mapping of settings, a preset's name or a TOML file. A run that goes on needs none.
        out: The run's folder.
        steps: The budget of this call, in the learner's decisions, rounded up to whole rollouts.
        minutes: Or in time, without compiling: three minutes, if neither is given.
        seed: 0 by default. On one kind of machine, the same seed and steps give the same manager.
        resume: Go on from the last checkpoint in `out`.
        network: A class of one's own, or "module:Class", which is trained in place of the config's policy.
        opponent: In place of the config's.
        starts: In place of the config's.
        device: In place of the config's, for this call.
        workers: Processes that share the work, one a core by default. They change no result.
        ray: The address of a Ray cluster for them.
        callback: Called as `callback(steps, metrics, manager)` after each check of strength. There is then one
            after each tenth of the budget. If it returns False, or raises, the run stops, and can be resumed.
        progress: Called after each rollout.

    Example:
        >>> train({"rules": "basic", "entropy": 0.02}, "runs/mine", steps=1_000_000, callback=print)
    """
    require_extra("train", "torch", "sb3_contrib", "tensorboard")
    from soccero_agents.policies.network import Source  # these need torch, and a config does not
    from soccero_agents.policies.policy import globals_borrowed
    from soccero_agents.training.learner import Learner

    folder = user_path(out)
    most_steps, most_seconds = check_budget(steps, minutes)
    for name, function in {"callback": callback, "progress": progress}.items():
        if function is not None and not callable(function):
            raise InputError(f"{name} must be a function, not {shown(function)}")
    source = None if network is None else Source.of(network)
    changes = {name: each for name, each in {"opponent": opponent, "starts": starts}.items() if each is not None}
    config, file, files = settle(folder, config, seed, source, resume, changes)
    if device is not None:
        config = config.model_copy(update={"device": one_of("device", device, DEVICES)})

    with contextlib.ExitStack() as stack:
        watch = stack.enter_context(stopwatch())
        with globals_borrowed(config.threads):
            learner = Learner(config, file.seed, source, workers, ray)
            stack.callback(learner.close)
            if not resume:
                learner.begin()  # before the folder is made, so that a bad start_from leaves nothing behind
            stack.callback(claim_folder(folder, resume, "choose another --out, or add --resume").release)
            write_files(folder, {name: data for name, data in files.items() if not (folder / name).exists()})
            run = Run(folder, file, learner)
            if resume:
                run.restore()
        stops = stack.enter_context(_polite_stop())
        first, spent, done, saved = learner.steps, run.spent, 0.0, watch() - learner.seconds_compiling
        if callback is not None and not learner.steps:
            run.check_strength()

        while done < 1 and not stops:
            before, start = learner.steps, watch() - learner.seconds_compiling
            with globals_borrowed(config.threads):
                run.log.note(learner.advance())
                seconds = watch() - learner.seconds_compiling - start
                run.log.note({"time/decisions_per_second": (learner.steps - before) / max(seconds, 1e-6)})
                if config.plays_itself and learner.steps // config.snapshot_steps > before // config.snapshot_steps:
                    run.log.note({"league/rating": learner.league.admit(learner.steps, learner.export())})
            now = watch() - learner.seconds_compiling
            run.seconds, run.spent = run.seconds + now - start, spent + now
            earlier, done = done, min(1.0, max((learner.steps - first) / most_steps, now / most_seconds))

            # The gaps grow, so that checks and logs grow with the square root of a run's length.
            is_due = math.isqrt(learner.steps // config.check_steps) > math.isqrt(before // config.check_steps)
            is_due |= callback is not None and int(CHECKS * done) > int(CHECKS * earlier)
            metrics = run.check_strength() if is_due else None
            try:
                if progress is not None:
                    progress(run.progress(done))
                if metrics is not None and callback is not None:
                    answer = callback(learner.steps, metrics, learner.manager())
                    if isinstance(answer, bool | np.bool_) and not answer:
                        break
            except Exception:
                run.save(is_last=True)
                raise
            if now - saved >= CHECKPOINT_SECONDS and done < 1:
                run.save()
                saved = watch() - learner.seconds_compiling
        run.save(is_last=True)
    if stops:
        raise KeyboardInterrupt(f"stopped at {learner.steps:,} steps; to go on, call train again with resume=True")
    return run.progress(done)


def check_budget(steps: int | None, minutes: float | None) -> tuple[float, float]:
    """The steps and the seconds to train for; whichever runs out first ends the call."""
    if minutes is not None:
        positive_number("minutes", minutes)
    seconds = 60 * (minutes or (math.inf if steps is not None else DEFAULT_MINUTES))
    return math.inf if steps is None else whole_number("steps", steps, 1), seconds


def settle(
    folder: Path, given: Any, seed: int | None, network: "Source | None", resume: bool, changes: Mapping[str, Any]
) -> tuple[Config, RunFile, Files]:
    """The config to train with, what `run.json` says, and the files that the folder must hold. Nothing is written."""
    seed = None if seed is None else whole_number("seed", seed, 0)
    name, defaults = (None, None) if network is None else (network.name, network.defaults)
    config = None if given is None else Config.of(given, defaults, **changes)
    if not resume:
        if config is None:
            raise InputError("a new run needs a config: a mapping of settings, basic, extended or a TOML file")
        named, files = with_inputs(config)
        file = RunFile.new(named, seed or 0, name)
        return config, file, {RUN: file.to_bytes(), **files}
    file = read_run(folder)
    if config is None and changes:
        config = file.config.changed(**changes)
    file.require_same(folder, config, seed, name)
    live = file.config if config is None else file.config.with_managers_of(config)
    if config is not None and "device" in config.model_fields_set:
        live = live.model_copy(update={"device": config.device})
    require_no_code(live, folder)
    is_begun = (folder / BEST).exists() or file.version < 3
    return live, file, {} if is_begun else with_inputs(live)[1]


class Run:
    """What a run keeps in its folder."""

    def __init__(self, folder: Path, file: RunFile, learner: "Learner") -> None:
        self.folder = folder
        self.file = file
        self.learner = learner
        self.curve: list[Point] = []
        self.seconds = 0.0  # of learning
        self.spent = 0.0  # of the budgets, which checks and saving count against too
        self._log: Metrics | None = None
        self._first = 0

    @property
    def log(self) -> Metrics:
        self._log = self._log or Metrics(self.folder / "tensorboard", self._first)
        return self._log

    def progress(self, done: float) -> Progress:
        return Progress(done, self.learner.steps, self.seconds, self.curve[-1] if self.curve else None)

    def restore(self) -> None:
        """From the last checkpoint, or from the start if the run died before its first."""
        if (found := last_checkpoint(self.folder, self.file.mark)) is None:
            self.learner.begin()
            return
        path, data, groups = found
        with reading(f"{path} does not go with {RUN}"):
            self.learner.restore(data, groups)
        self.seconds, self.spent, self._first = data["seconds"], data.get("spent", data["seconds"]), data["steps"]
        self.curve = [Point(*point) for point in data["curve"]]

    def check_strength(self) -> dict[str, float]:
        """Adds a point to the curve. Returns the means of all metrics since the last."""
        learner = self.learner
        seed = stream_from(learner.seed, f"check {learner.steps}")
        wanted = [EvaluationGames("random-v0", CHECK_GAMES, seed), EvaluationGames("medium-v0", 2 * CHECK_GAMES, seed)]
        against_random, against_medium = learner.evaluate(Frozen(learner.config.policy, self._export()), wanted)
        margin, points = float(against_random[:, 1].mean()), float(1 + against_medium[:, 0].mean()) / 2
        self.curve = thinned([*self.curve, Point(learner.steps, round(self.seconds, 2), margin, points)])
        self.log.note({"strength/margin_over_random": margin, "strength/points_against_medium": points})
        return self.log.write_means(learner.steps)

    def save(self, is_last: bool = False) -> None:
        """A checkpoint, and the managers. At the last, the latest weights are rated too, and may be the best."""
        learner = self.learner
        data, groups = learner.state()
        data |= {"mark": self.file.mark, "seconds": self.seconds, "spent": self.spent, "curve": self.curve}
        save_checkpoint(self.folder, data, groups)
        write_curve(self.folder, as_csv(self.curve))
        latest = learner.steps, self._export()
        self._save_manager(LATEST, *latest)
        self._save_manager(BEST, *(learner.league.best() if learner.league.pool else latest))
        if is_last:
            self.log.write_means(learner.steps)
            if learner.league.pool:
                self._save_manager(BEST, *learner.league.best(*latest))

    def _export(self) -> Weights:
        from soccero_agents.policies.policy import globals_borrowed

        with globals_borrowed(self.learner.config.threads):
            return self.learner.export()

    def _save_manager(self, name: str, steps: int, weights: Weights) -> None:
        config = {key: value for key, value in self.file.config.to_data().items() if key not in ("rules", "starts")}
        about = {"steps": steps, "seed": self.file.seed, "config": config}
        write_manager(self.folder / name, self.learner.manager(weights), about, self.file.config.rule_sets)


@contextlib.contextmanager
def _polite_stop() -> Iterator[list[int]]:
    """Ctrl-C or SIGTERM is noted in the list, so that the rollout can finish. A second one stops at once."""
    noted: list[int] = []

    def note(number: int, frame: Any) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, note) for number in numbers}
    try:
        yield noted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
