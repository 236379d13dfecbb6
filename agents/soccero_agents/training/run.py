"""`train`: the loop, with its budget, checks, snapshots and checkpoints."""

import contextlib
import math
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from soccero_gym.errors import require_extra

require_extra("train", "torch", "sb3_contrib", "tensorboard")

from soccero_agents.arena import match
from soccero_agents.folders import claim_folder
from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.designs import OWN_DESIGN
from soccero_agents.managers.saved import BEST, write_manager
from soccero_agents.policies.common.source import source_of
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint, save_checkpoint
from soccero_agents.training.config import Config
from soccero_agents.training.folder import RUN, Point, RunFile, check_budget, read_run, thinned, write_curve, write_run
from soccero_agents.training.learner import Learner
from soccero_agents.training.metrics import Metrics
from soccero_gym import InputError
from soccero_gym.errors import whole_number
from soccero_gym.files.models import reading
from soccero_gym.files.text import AnyPath

CHECKPOINT_SECONDS = 30
CHECK_GAMES, CHECK_SEED = 20, 1_000_003
LATEST = "latest"


class Progress(NamedTuple):
    done: float  # the share of this invocation's budget
    steps: int  # of the whole run
    seconds: float
    strength: Point | None  # the last check


class _Run:
    def __init__(self, folder: Path, learner: Learner, mark: str | None) -> None:
        self.folder = folder
        self.learner = learner
        self.config = learner.config
        self.mark = mark
        self.curve: list[Point] = []
        self.seconds = 0.0

    def restore(self) -> bool:
        """From the newest checkpoint that is whole and this run's. False if the run died before its first."""
        complaints = []
        for path in checkpoints_in(self.folder):
            try:
                data, groups = load_checkpoint(path)
                if data.get("mark") != self.mark:
                    raise InputError(f"{path}: its mark is not the one in {RUN}, so it is another run's")
            except InputError as error:
                complaints.append(str(error))
                continue
            for complaint in complaints:
                print(f"{complaint}; going on from {path.name}", file=sys.stderr)
            with reading(f"{path} does not go with {RUN}"):
                self.learner.restore(data, groups)
            self.seconds = data["seconds"]
            self.curve = [Point(*point) for point in data["curve"]]
            return True
        if complaints or (self.folder / BEST).exists():
            raise InputError(f"no checkpoint to resume from: {complaints[0] if complaints else self.folder}")
        return False

    def checkpoint(self) -> None:
        learner = self.learner
        data, groups = learner.state()
        save_checkpoint(self.folder, {**data, "mark": self.mark, "seconds": self.seconds, "curve": self.curve}, groups)
        write_curve(self.folder, self.curve)
        latest = learner.steps, learner.export()
        self.save(LATEST, *latest)
        self.save(BEST, *(learner.league.best() if learner.league.pool else latest))

    def save(self, name: str, steps: int, weights: Weights) -> None:
        config = {key: value for key, value in self.config.to_data().items() if key != "rules"}
        about = {"steps": steps, "seed": self.learner.seed, "config": config}
        write_manager(self.folder / name, self.learner.manager(weights), about)

    def advance(self, log: Metrics) -> None:
        learner = self.learner
        before = learner.steps
        start = time.monotonic()
        log.note(learner.advance())
        log.note({"time/decisions_per_second": (learner.steps - before) / (time.monotonic() - start)})
        if self.config.opponent is None and self._snapshots_due(learner.steps) > self._snapshots_due(before):
            learner.league.admit(learner.steps, learner.export())
            log.write({"league/rating": learner.league.pool[learner.steps].rating}, learner.steps)
        self.seconds += time.monotonic() - start
        if self._checks_due(learner.steps) > self._checks_due(before):
            self._check_strength(log)

    def _snapshots_due(self, steps: int) -> int:
        return steps // self.config.snapshot_steps

    def _checks_due(self, steps: int) -> int:
        """The gaps grow, so checks and logs grow with the square root of a run's length."""
        return math.isqrt(steps // self.config.check_steps)

    def _check_strength(self, log: Metrics) -> None:
        steps = self.learner.steps
        manager = self.learner.manager()
        against_random = match(manager, "random-v0", self.config.rules, CHECK_GAMES, CHECK_SEED + steps, workers=1)
        against_medium = match(manager, "medium-v0", self.config.rules, 2 * CHECK_GAMES, CHECK_SEED + steps, workers=1)
        margin = (against_random["goals_for"] - against_random["goals_against"]) / CHECK_GAMES
        points = against_medium["managers"][0]["points"]["estimate"]
        self.curve = thinned([*self.curve, Point(steps, round(self.seconds, 2), margin, points)])
        log.note({"strength/margin_over_random": margin, "strength/points_against_medium": points})
        log.write_means(steps)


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


def _run_file(
    folder: Path, config: Config | AnyPath | None, seed: int | None, network: str | None, resume: bool
) -> RunFile:
    """That of the run which goes on, or of a new one."""
    config = config if config is None or isinstance(config, Config) else Config.load(config)
    if config is not None and network is not None:
        config = config.replace(policy=OWN_DESIGN)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if resume:
        stored = read_run(folder)
        stored.require_same(folder, config, seed, network)
        return stored
    if config is None:
        raise InputError("a new run needs a config: basic, extended or a TOML file")
    return RunFile.new(config, seed or 0, network)


def train(
    config: Config | AnyPath | None,
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    network: Any = None,
    progress: Callable[[Progress], None] | None = None,
) -> Progress:
    """Train into the new folder `out`, or go on with the run there. `out` then names its best manager.

    The budget is that of this call, three minutes by default. `steps` counts the learner's
    decisions, each a whole plan for a planner, and is rounded up to whole rollouts. `network` is
    a class of one's own, or "module:Class", which is trained in place of the config's policy.
    """
    started = time.monotonic()
    folder = Path(out)
    most_steps, most_seconds = check_budget(steps, minutes)
    source = None if network is None else source_of(network)
    file = _run_file(folder, config, seed, None if source is None else source.name, resume)
    run = _Run(folder, Learner(file.config, file.seed, source), file.mark)
    if not resume:
        run.learner.begin()  # before the folder is made, so that a bad start_from leaves nothing behind
    with contextlib.ExitStack() as stack:
        stack.callback(claim_folder(folder, resume, "choose another --out, or add --resume").release)
        if not resume:
            write_run(folder, file)
        elif not run.restore():
            run.learner.begin()
        first = run.learner.steps
        saved = time.monotonic()
        stops = stack.enter_context(_polite_stop())
        log = Metrics(folder / "tensorboard", first)
        while True:
            run.advance(log)
            done = max((run.learner.steps - first) / most_steps, (time.monotonic() - started) / most_seconds)
            status = Progress(min(1.0, done), run.learner.steps, run.seconds, run.curve[-1] if run.curve else None)
            if progress is not None:
                progress(status)
            if done >= 1 or stops:
                break
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                run.checkpoint()
                saved = time.monotonic()
        run.checkpoint()
        log.write_means(run.learner.steps)
        run.save(BEST, *run.learner.league.best(run.learner.steps, run.learner.export()))
    if stops:
        words = ["soccero", "train", "--resume", "--out", str(folder), *(["--network", source.name] if source else [])]
        raise KeyboardInterrupt(f"stopped at {status.steps:,} steps; go on with: {shlex.join(words)}")
    return status
