"""`train`: the loop, with its budget, checks, snapshots and checkpoints."""

import contextlib
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from soccero_gym.errors import require_extra

require_extra("train", "torch", "sb3_contrib", "tensorboard")

from torch.utils.tensorboard import SummaryWriter

from soccero_agents.arena import match
from soccero_agents.folders import claim_folder
from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.saved import BEST, save_manager
from soccero_agents.training.checkpoints import checkpoints_in, load_checkpoint, save_checkpoint
from soccero_agents.training.config import Config
from soccero_agents.training.folder import Point, check_budget, read_run, thinned, write_curve, write_run
from soccero_agents.training.learner import Learner
from soccero_gym import InputError
from soccero_gym.errors import whole_number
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
    def __init__(self, folder: Path, learner: Learner) -> None:
        self.folder, self.learner, self.config = folder, learner, learner.config
        self.curve: list[Point] = []
        self.seconds = 0.0
        self._metrics: dict[str, list[float]] = {}

    def restore(self) -> bool:
        """From the newest checkpoint that is whole. False if the run died before its first."""
        complaints = []
        for path in checkpoints_in(self.folder):
            try:
                data, groups = load_checkpoint(path)
            except InputError as error:
                complaints.append(str(error))
                continue
            for complaint in complaints:
                print(f"{complaint}; going on from {path.name}", file=sys.stderr)
            self.learner.restore(data, groups)
            self.seconds, self.curve = data["seconds"], [Point(*point) for point in data["curve"]]
            return True
        if complaints or (self.folder / BEST).exists():
            raise InputError(f"no checkpoint to resume from: {complaints[0] if complaints else self.folder}")
        return False

    def checkpoint(self) -> None:
        learner, (data, groups) = self.learner, self.learner.state()
        save_checkpoint(self.folder, {**data, "seconds": self.seconds, "curve": self.curve}, groups)
        write_curve(self.folder, self.curve)
        self.save(LATEST, learner.steps, learner.export())
        self.save(BEST, *(learner.league.best() if learner.league.pool else (learner.steps, learner.export())))

    def save(self, name: str, steps: int, weights: Weights) -> None:
        config = {key: value for key, value in self.config.to_data().items() if key != "rules"}
        about = {"steps": steps, "seed": self.learner.seed, "config": config}
        save_manager(self.folder / name, self.learner.manager(weights), about)

    def advance(self, log: SummaryWriter) -> None:
        learner, before, start = self.learner, self.learner.steps, time.monotonic()
        metrics = learner.advance()
        metrics["time/decisions_per_second"] = (learner.steps - before) / (time.monotonic() - start)
        for name, value in metrics.items():
            self._metrics.setdefault(name, []).append(value)
        if (
            self.config.opponent is None
            and learner.steps // self.config.snapshot_steps > before // self.config.snapshot_steps
        ):
            learner.league.admit(learner.steps, learner.export())
            log.add_scalar("league/rating", learner.league.pool[learner.steps].rating, learner.steps)
        self.seconds += time.monotonic() - start
        if self._checks_due(learner.steps) > self._checks_due(before):
            self._check_strength(log)

    def _checks_due(self, steps: int) -> int:
        """The gaps grow, so checks and logs grow with the square root of a run's length."""
        return math.isqrt(steps // self.config.check_steps)

    def _check_strength(self, log: SummaryWriter) -> None:
        steps, manager = self.learner.steps, self.learner.manager()
        first, second = (
            match(manager, name, self.config.rules, games, CHECK_SEED + steps, workers=1)
            for name, games in (("random-v0", CHECK_GAMES), ("medium-v0", 2 * CHECK_GAMES))
        )
        margin, points = (
            (first["goals_for"] - first["goals_against"]) / CHECK_GAMES,
            second["managers"][0]["points"]["estimate"],
        )
        self.curve = thinned([*self.curve, Point(steps, round(self.seconds, 2), margin, points)])
        self._metrics |= {"strength/margin_over_random": [margin], "strength/points_against_medium": [points]}
        self.write_metrics(log)

    def write_metrics(self, log: SummaryWriter) -> None:
        for name, values in self._metrics.items():
            log.add_scalar(name, sum(values) / len(values), self.learner.steps)
        self._metrics = {}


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


def train(
    config: Config | AnyPath | None,
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Progress:
    """Train into the new folder `out`, or go on with the run there. `out` then names its best manager.

    The budget is that of this call, three minutes by default. `steps` counts the learner's
    decisions, each a whole plan for a planner, and is rounded up to whole rollouts.
    """
    started, folder, (most_steps, most_seconds) = time.monotonic(), Path(out), check_budget(steps, minutes)
    config = config if config is None or isinstance(config, Config) else Config.load(config)
    seed = None if seed is None else whole_number("seed", seed, 0)
    if resume:
        config, seed = read_run(folder, config, seed)
    elif config is None:
        raise InputError("a new run needs a config: basic, extended or a TOML file")
    run = _Run(folder, Learner(config, seed or 0))
    if not resume:
        run.learner.begin()  # before the folder is made, so that a bad start_from leaves nothing behind
    with contextlib.ExitStack() as stack:
        stack.callback(claim_folder(folder, resume, "choose another --out, or add --resume").release)
        if not resume:
            write_run(folder, config, seed or 0)
        elif not run.restore():
            run.learner.begin()
        first, saved, stops = run.learner.steps, time.monotonic(), stack.enter_context(_polite_stop())
        log = stack.enter_context(SummaryWriter(folder / "tensorboard", purge_step=first + 1, flush_secs=10))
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
        run.write_metrics(log)
        run.checkpoint()
        run.save(BEST, *run.learner.league.best(run.learner.steps, run.learner.export()))
    if stops:
        raise KeyboardInterrupt(f"stopped at {status.steps:,} steps; go on with: soccero train --resume --out {folder}")
    return status
