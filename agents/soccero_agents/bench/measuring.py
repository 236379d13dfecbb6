"""Running every contestant in turn on one core, and comparing the rates with the targets."""

import contextlib
import os
import platform
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from soccero_agents.bench import costs, ours, peers
from soccero_gym import __version__
from soccero_gym.errors import require_extra

ROUNDS = 5
SINGLE, VECTOR, THREADS = "Soccero, make", "Soccero, make_vec 1,024", "Soccero, make_vec 1,024, two threads"
GRID, LARGE, SB3 = "Soccero, make_vec 1,024, grid", "Soccero, make_vec 65,536", "Soccero, SB3 VecEnv 1,024"
BACKGAMMON = "OpenSpiel backgammon"

STEPS: dict[str, Callable[[], ours.Step]] = {
    SINGLE: ours.gymnasium_env,
    VECTOR: ours.vector_env,
    THREADS: partial(ours.vector_env, threads=2),
    GRID: partial(ours.vector_env, observation="grid"),
    LARGE: partial(ours.vector_env, 65536),
    SB3: ours.sb3_env,
    BACKGAMMON: peers.openspiel_backgammon,
    "Pgx backgammon, 1,024": partial(peers.pgx_game, "backgammon"),
    "Pgx chess, 1,024": partial(peers.pgx_game, "chess"),
    "PettingZoo connect four": partial(peers.pettingzoo_game, "connect_four_v3"),
    "PettingZoo chess": partial(peers.pettingzoo_game, "chess_v6"),
    "Gymnasium CartPole": partial(ours.gymnasium_env, "CartPole-v1"),
}
OTHERS: dict[str, Callable[[], ours.Step]] = {
    "Soccero clones": ours.clones,
    "OpenSpiel clones": peers.openspiel_clones,
    "Soccero arena games": ours.arena_games,
    "Soccero make_vec games": ours.vector_games,
}


@contextlib.contextmanager
def pinned(count: int, cores: list[int]) -> Iterator[None]:
    """Threads and processes that start meanwhile stay pinned. Only Linux can pin."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    os.sched_setaffinity(0, cores[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _rate(step: ours.Step, seconds: float) -> float:
    steps, timed, end = 0, 0.0, time.perf_counter() + seconds
    while not steps or time.perf_counter() < end:
        count, taken = step()
        steps, timed = steps + count, timed + taken
    return steps / timed


def _threads_agree() -> bool:
    envs, rng = (
        [gymnasium.make_vec(ours.ID, num_envs=1024, threads=threads) for threads in (1, 2)],
        np.random.default_rng(0),
    )
    masks, others = (env.reset(seed=0)[1]["action_mask"] for env in envs)
    agree = np.array_equal(masks, others)
    for _ in range(300):
        actions = ours.random_actions(masks, rng)
        one, two = (env.step(actions) for env in envs)
        masks = one[4]["action_mask"]
        agree &= all(map(np.array_equal, (*one[:3], masks), (*two[:3], two[4]["action_mask"])))
    return agree


def _processor() -> str:
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return platform.processor() or platform.machine()


def measure(seconds: float, only_ours: bool, training: bool, progress: Callable[..., None]) -> dict[str, Any]:
    """The contestants take turns, so that a busy moment slows them all; a rate is the median of its turns."""
    if training:
        require_extra("train", "torch", "sb3_contrib")
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))
    makers = {name: make for name, make in {**STEPS, **OTHERS}.items() if not only_ours or name.startswith("Soccero")}
    steps, skipped, total = {}, [], len(makers) * (ROUNDS + 1)
    for done, (name, make) in enumerate(makers.items()):
        progress(done, total, name)
        with pinned(2 if name == THREADS else 1, cores):
            try:
                if name == THREADS and len(cores) < 2:
                    raise ImportError
                steps[name] = make()
            except ImportError:
                skipped.append(name)
                continue
            _rate(steps[name], 0)  # compiles
            _rate(steps[name], seconds / 2)  # leaves the kick-off behind
    turns: dict[str, list[float]] = {name: [] for name in steps}
    for done, name in enumerate(list(steps) * ROUNDS, len(makers)):
        progress(done, total, name)
        with pinned(2 if name == THREADS else 1, cores):
            turns[name].append(_rate(steps[name], seconds / ROUNDS))
        time.sleep(0.01)  # lets a waiting helper thread fall asleep
    data: dict[str, Any] = {"processor": _processor(), "python": platform.python_version(), "soccero_gym": __version__}
    data |= {"rates": {name: statistics.median(each) for name, each in turns.items()}, "skipped": skipped}
    data["threads_agree"] = _threads_agree()
    with pinned(1, cores):
        data |= {"bytes_a_match": costs.bytes_a_match(65536), "start_up": costs.start_up_seconds(3)}
        progress(total - 1, total, "training")
        data["training"] = {name: costs.time_to_margin(name) for name in ("reference", "extended", "basic") if training}
    return {**data, "targets": list(_targets(data))}


def _targets(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    figures = {**data["rates"], **data["start_up"], "bytes": data["bytes_a_match"], "KB": 1024}
    figures |= {f"{preset} {key}": value for preset, each in data["training"].items() for key, value in each.items()}
    for what, top, bottom, at_least, bound in (
        ("make, against OpenSpiel backgammon", SINGLE, BACKGAMMON, True, 1.5),
        ("make_vec, against OpenSpiel backgammon", VECTOR, BACKGAMMON, True, 15),
        ("two threads, against one", THREADS, VECTOR, True, 1.7),
        ("SB3 VecEnv, against make_vec", SB3, VECTOR, True, 0.5),
        ("grid, against vector", GRID, VECTOR, True, 1 / 3),
        ("time a step at 65,536 matches, against 1,024", VECTOR, LARGE, False, 1.5),
        ("KB a match beyond the arrays returned", "bytes", "KB", False, 2),
        ("time to clone, against OpenSpiel backgammon", "OpenSpiel clones", "Soccero clones", False, 3),
        ("import and first step, against importing Gymnasium and Numba", "first_step", "libraries", False, 5),
        (
            "time for medium against easy, against random play in make_vec",
            "Soccero make_vec games",
            "Soccero arena games",
            False,
            10,
        ),
        ("time to a 5-goal margin, against the reference recipe", "extended seconds", "reference seconds", False, 0.5),
        (
            "training speed, extended against basic",
            "extended decisions_per_second",
            "basic decisions_per_second",
            True,
            0.6,
        ),
    ):
        if top in figures and bottom in figures:
            ratio = figures[top] / figures[bottom]
            met = (ratio >= bound if at_least else ratio <= bound) and (top != THREADS or data["threads_agree"])
            yield {
                "what": what,
                "ratio": ratio,
                "target": f"{'at least' if at_least else 'at most'} {bound:.2g}",
                "met": met,
            }
