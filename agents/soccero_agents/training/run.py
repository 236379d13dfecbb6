"""`train`: starting a run, or going on with one."""

import contextlib
import shlex
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from soccero_gym.errors import require_extra

require_extra("train", "torch", "sb3_contrib", "tensorboard")

from soccero_agents.folders import claim_folder
from soccero_agents.policies.common.source import Source, source_of
from soccero_agents.training.config import Config
from soccero_agents.training.folder import RunFile, check_budget, read_run, write_run
from soccero_agents.training.learner import Learner
from soccero_agents.training.loop import Progress, Run
from soccero_gym import InputError
from soccero_gym.compiling.stopwatch import stopwatch
from soccero_gym.errors import whole_number
from soccero_gym.files.models import reading
from soccero_gym.files.text import AnyPath, user_path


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
    folder: Path, config: Config | AnyPath | None, seed: int | None, network: Source | None, resume: bool
) -> RunFile:
    """That of the run which goes on, or of a new one."""
    config = config if config is None or isinstance(config, Config) else Config.load(config)
    if config is not None and network is not None:
        with reading(network.name):
            config = config.for_network(getattr(network.maker, "defaults", {}))
    seed = None if seed is None else whole_number("seed", seed, 0)
    name = None if network is None else network.name
    if resume:
        stored = read_run(folder)
        stored.require_same(folder, config, seed, name)
        return stored
    if config is None:
        raise InputError("a new run needs a config: basic, extended or a TOML file")
    return RunFile.new(config, seed or 0, name)


def train(
    config: Config | AnyPath | None,
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    network: Any = None,
    opponent: Any = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Progress:
    """Train into the new folder `out`, or go on with the run there. `out` then names its best manager.

    The budget is that of this call, three minutes by default, without compiling. `steps` counts the learner's
    decisions, each a whole plan for a planner, and is rounded up to whole rollouts. `network` is
    a class of one's own, or "module:Class", which is trained in place of the config's policy.
    `opponent` is the manager that the config's `opponent` stands for, where that name is not one to load.
    `workers` processes share the work, one a core by default, or on the Ray cluster at `ray`. They change no result.
    """
    folder = user_path(out)
    most_steps, most_seconds = check_budget(steps, minutes)
    source = None if network is None else source_of(network)
    file = _run_file(folder, config, seed, source, resume)
    with contextlib.ExitStack() as stack:
        clock = stack.enter_context(stopwatch())
        learner = Learner(file.config, file.seed, source, opponent, workers, ray)
        stack.callback(learner.squad.close)
        run = Run(folder, learner, file.mark, lambda: clock() - learner.squad.seconds_compiling)
        if not resume:
            learner.begin()  # before the folder is made, so that a bad start_from leaves nothing behind
        stack.callback(claim_folder(folder, resume, "choose another --out, or add --resume").release)
        if not resume:
            write_run(folder, file)
        elif not run.restore():
            learner.begin()
        stops = stack.enter_context(_polite_stop())
        for status in run.rollouts(most_steps, most_seconds, stops):
            if progress is not None:
                progress(status)
    if stops:
        words = ["soccero", "train", "--resume", "--out", str(folder), *(["--network", source.name] if source else [])]
        raise KeyboardInterrupt(f"stopped at {status.steps:,} steps; go on with: {shlex.join(words)}")
    return status
