"""Several configs and seeds at once, in local processes or on a Ray cluster."""

import contextlib
import functools
import itertools
import os
import tempfile
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from soccero_agents.folders import claim_folder
from soccero_agents.training.config import Config
from soccero_agents.training.curves import plot_curves
from soccero_agents.training.folder import RUN, check_budget, read_curve
from soccero_agents.training.shipping import Files, Shipment, bring_back
from soccero_agents.workers import Needs, local_workers, ray_workers, worker_count
from soccero_gym import InputError
from soccero_gym.errors import require_extra, shown, whole_number
from soccero_gym.files.text import AnyPath, user_path

MAX_RUNS = 1000
PLOT = "curves.png"
RETRIES = 3  # of a run whose node is lost


class Run(NamedTuple):
    config: Config
    seed: int
    folder: Path


def _train_here(options: dict[str, Any], run: Run) -> None:
    from soccero_agents.training.run import train

    train(run.config, run.folder, seed=run.seed, resume=(run.folder / RUN).is_file(), workers=1, **options)


def _train_elsewhere(options: dict[str, Any], task: tuple[Run, Shipment]) -> Files:
    run, shipment = task
    with tempfile.TemporaryDirectory() as scratch:
        config, folder = shipment.unpack(Path(scratch))
        _train_here(options, Run(config, run.seed, folder))
        return shipment.repack(Path(scratch))


def _locally(runs: list[Run], options: dict[str, Any], workers: int) -> Generator[None]:
    with local_workers(functools.partial(_train_here, options), min(workers, len(runs))) as pool:
        yield from (None for _ in pool.finish(runs))


def _on_ray(runs: list[Run], options: dict[str, Any], workers: int | None, address: str) -> Generator[None]:
    tasks = ((run, Shipment.of(run.config, run.folder)) for run in runs)
    with ray_workers(functools.partial(_train_elsewhere, options), address, workers, RETRIES) as pool:
        for (run, shipment), files in pool.finish(tasks, lambda task: _needs(task[0].config)):
            bring_back(run.folder, shipment.run, files)
            yield


def _needs(config: Config) -> Needs:
    return Needs(config.threads, config.device)


def _listed(name: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, not {shown(given)}")
    return list(itertools.islice(given, 100 * MAX_RUNS))


def _runs_by_name(configs: list[AnyPath], seeds: list[int], out: Path) -> dict[str, list[Run]]:
    whole_number("the number of runs", len(configs) * len(seeds), 1, MAX_RUNS)
    for each in configs:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"a config must be a preset or a file, whose name its runs get, not {shown(each)}")
    named = {Path(each).stem: Config.load(each) for each in configs}
    seeds = [whole_number("seed", each, 0) for each in seeds]
    if len(named) < len(configs) or len(set(seeds)) < len(seeds):
        raise InputError("each config needs a file name of its own, and each seed may be given once")
    return {name: [Run(named[name], seed, out / name / f"seed-{seed}") for seed in seeds] for name in named}


def experiment(
    configs: Iterable[AnyPath],
    seeds: Iterable[int],
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    resume: bool = False,
    network: type | str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Path]]:
    """Train each config on each seed into `out/NAME/seed-S`, plot the curves, and return the runs by name.

    `network` is as for `train`. Its code travels to the workers, which need not be able to import it.
    """
    require_extra("train", "torch", "sb3_contrib", "matplotlib")
    check_budget(steps, minutes)
    out = user_path(out)
    by_name = _runs_by_name(_listed("configs", configs), _listed("seeds", seeds), out)
    runs = [run for each in by_name.values() for run in each]
    count = worker_count(workers)
    options: dict[str, Any] = {"steps": steps, "minutes": minutes}
    if network is not None:
        from soccero_agents.policies.common.source import source_of  # its package needs torch

        options["network"] = source_of(network).maker
    with contextlib.ExitStack() as stack:
        stack.callback(claim_folder(out, resume, "choose another --out, or add --resume").release)
        finished = _locally(runs, options, count) if ray is None else _on_ray(runs, options, workers, ray)
        for done, _ in enumerate(stack.enter_context(contextlib.closing(finished)), 1):
            if progress is not None:
                progress(done, len(runs))
        plot_curves({name: [read_curve(run.folder) for run in by_name[name]] for name in by_name}, out / PLOT)
    return {name: [run.folder for run in by_name[name]] for name in by_name}
