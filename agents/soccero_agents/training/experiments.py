"""Several configs and seeds at once, in local processes or on a Ray cluster."""

import concurrent.futures
import contextlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import loky

from soccero_agents.arena.host import follow_parent
from soccero_agents.cluster import connected
from soccero_agents.folders import claim_folder
from soccero_agents.training.config import Config
from soccero_agents.training.curves import plot_curves
from soccero_agents.training.folder import RUN, check_budget, read_curve
from soccero_gym import InputError
from soccero_gym.envs.threads import usable_cores
from soccero_gym.errors import require_extra, whole_number
from soccero_gym.files.atomic import write_atomically
from soccero_gym.files.text import AnyPath

MAX_RUNS = 1000
PLOT = "curves.png"

Job = tuple[Config, Path, dict[str, Any]]


def _train_here(config: Config, folder: Path, options: dict[str, Any]) -> None:
    from soccero_agents.training.run import train

    train(config, folder, resume=(folder / RUN).is_file(), **options)


def _files_in(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, data)


def _train_elsewhere(config: Config, files: dict[str, bytes], options: dict[str, Any]) -> dict[str, bytes]:
    """The run folder travels with the task, so the cluster needs no shared disk."""
    with tempfile.TemporaryDirectory() as scratch:
        _write_files(Path(scratch), files)
        _train_here(config, Path(scratch), options)
        return _files_in(Path(scratch))


def _locally(jobs: list[Job], workers: int) -> Iterator[None]:
    pool = loky.ProcessPoolExecutor(min(workers, len(jobs)), initializer=follow_parent)
    try:
        for future in concurrent.futures.as_completed([pool.submit(_train_here, *job) for job in jobs]):
            yield future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _on_ray(jobs: list[Job], address: str) -> Iterator[None]:
    with connected(address) as ray:
        task, folders = ray.remote(max_retries=3)(_train_elsewhere), {}
        for config, folder, options in jobs:
            folders[task.options(num_cpus=config.threads).remote(config, _files_in(folder), options).future()] = folder
        for future in concurrent.futures.as_completed(folders):
            _write_files(folders[future], future.result())
            yield


def experiment(
    configs: Sequence[AnyPath],
    seeds: Sequence[int],
    out: AnyPath,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    resume: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Path]]:
    """Train each config on each seed into `out/NAME/seed-S`, plot the curves, and return the runs by name."""
    require_extra("train", "torch", "sb3_contrib", "matplotlib")
    check_budget(steps, minutes)
    named, seeds = (
        {Path(each).stem: Config.load(each) for each in configs},
        [whole_number("seed", each, 0) for each in seeds],
    )
    if len(named) < len(configs) or len(set(seeds)) < len(seeds):
        raise InputError("each config needs a file name of its own, and each seed may be given once")
    whole_number("the number of runs", len(named) * len(seeds), 1, MAX_RUNS)
    workers = usable_cores() if workers is None else whole_number("workers", workers, 1, 1024)
    runs = {name: [Path(out, name, f"seed-{seed}") for seed in seeds] for name in named}
    jobs = [
        (named[name], folder, {"seed": seed, "steps": steps, "minutes": minutes})
        for name in named
        for seed, folder in zip(seeds, runs[name], strict=True)
    ]
    with contextlib.ExitStack() as stack:
        stack.callback(claim_folder(Path(out), resume, "choose another --out, or add --resume").release)
        for done, _ in enumerate(_locally(jobs, workers) if ray is None else _on_ray(jobs, ray), 1):
            if progress is not None:
                progress(done, len(jobs))
        plot_curves({name: [read_curve(run) for run in runs[name]] for name in runs}, Path(out, PLOT))
    return runs
