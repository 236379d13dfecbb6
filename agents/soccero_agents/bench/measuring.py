"""Running every contestant in turn on one core, and what is not a rate: memory and start-up."""

import contextlib
import platform
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from soccero_agents.bench.contestants import ID, OTHERS, OURS, RATIOS, STEPS, THREADS, random_actions
from soccero_agents.bench.timing import CPU_CLOCK, Step, pinned, rate_of, usable_cores
from soccero_gym import __version__
from soccero_gym.errors import require_extra

ROUNDS = 5


def bytes_a_match(matches: int) -> float:
    """The peak of a step, less the arrays that it and the step before return."""
    gymnasium.make_vec(ID, num_envs=1).reset()  # loads the compiled code
    tracemalloc.start()
    try:
        env = gymnasium.make_vec(ID, num_envs=matches)
        observations, info = env.reset(seed=0)
        env.step(info["action_mask"].argmax(axis=1))  # a random choice would add its own arrays to the peak
        return (
            float(tracemalloc.get_traced_memory()[1] - 2 * (observations.nbytes + info["action_mask"].nbytes)) / matches
        )
    finally:
        tracemalloc.stop()


def start_up_seconds(rounds: int) -> dict[str, float]:
    """The processor time of new interpreters, with the cache warm."""
    first_step = f"e = gymnasium.make({ID!r}); e.step(e.reset()[1]['action_mask'].argmax())"
    programs = {"libraries": "import gymnasium, numba", "first_step": f"import gymnasium, soccero_gym; {first_step}"}
    seconds: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(rounds):
        for name, program in programs.items():
            timed = f"{program}; import time; print(time.process_time())"
            seconds[name].append(float(subprocess.check_output([sys.executable, "-c", timed]).split()[-1]))
    return {name: statistics.median(each) for name, each in seconds.items()}


def _cores_for(name: str) -> int:
    return 2 if name == THREADS else 1


def _take_turn(name: str, step: Step, seconds: float) -> float:
    """What two threads gain shows only on the wall clock."""
    with pinned(_cores_for(name)):
        rate = rate_of(step, seconds, time.perf_counter if name == THREADS else CPU_CLOCK)
    time.sleep(0.01)  # lets a waiting helper thread fall asleep
    return rate


def _warmed_up(name: str, make: Callable[[], Step], seconds: float) -> Step | None:
    """None if it is not installed, or needs more cores than there are."""
    if _cores_for(name) > len(usable_cores()):
        return None
    try:
        with pinned(_cores_for(name)):
            step = make()
    except ImportError:
        return None
    _take_turn(name, step, 0)  # compiles
    _take_turn(name, step, seconds)  # leaves the kick-off behind
    return step


def _rates(makers: dict[str, Callable[[], Step]], seconds: float, progress: Callable[..., None]) -> dict[str, float]:
    """The contestants take turns, so that a busy moment slows them all; a rate is the median of its turns."""
    total = len(makers) * (ROUNDS + 1)
    steps = {}
    for done, (name, make) in enumerate(makers.items()):
        progress(done, total, name)
        if (step := _warmed_up(name, make, seconds / 2)) is not None:
            steps[name] = step
    turns: dict[str, list[float]] = {name: [] for name in steps}
    for done, name in enumerate(list(steps) * ROUNDS, len(makers)):
        progress(done, total, name)
        turns[name].append(_take_turn(name, steps[name], seconds / ROUNDS))
    progress(total - 1, total, "memory, start-up and training")
    return {name: statistics.median(each) for name, each in turns.items()}


def _threads_agree() -> bool:
    envs = [gymnasium.make_vec(ID, num_envs=1024, threads=threads) for threads in (1, 2)]
    rng = np.random.default_rng(0)
    masks, others = (env.reset(seed=0)[1]["action_mask"] for env in envs)
    agree = np.array_equal(masks, others)
    for _ in range(300):
        actions = random_actions(masks, rng)
        one, two = (env.step(actions) for env in envs)
        masks = one[4]["action_mask"]
        agree &= all(map(np.array_equal, (*one[:3], masks), (*two[:3], two[4]["action_mask"])))
    return agree


def _processor() -> str:
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return platform.processor() or platform.machine()


def _training(only_ours: bool) -> dict[str, dict[str, Any]]:
    from soccero_agents.bench.learning import TASKS, time_to_target

    return {name: time_to_target(task) for name, task in TASKS.items() if not only_ours or name.startswith(OURS)}


def measure(seconds: float, only_ours: bool, training: bool, progress: Callable[..., None]) -> dict[str, Any]:
    """Everything that `soccero bench` reports, as data that JSON can hold."""
    if training:
        require_extra("train", "torch", "stable_baselines3")
    makers = {name: make for name, make in (STEPS | OTHERS).items() if not only_ours or name.startswith(OURS)}
    rates = _rates(makers, seconds, progress)
    threads_agree = _threads_agree()
    with pinned(1):
        return {
            "processor": _processor(),
            "python": platform.python_version(),
            "soccero_gym": __version__,
            "rates": rates,
            "ratios": {
                what: rates[one] / rates[other] for what, (one, other) in RATIOS.items() if {one, other} <= set(rates)
            },
            "skipped": [name for name in makers if name not in rates],
            "threads_agree": threads_agree,
            "bytes_a_match": bytes_a_match(65536),
            "start_up": start_up_seconds(3),
            "training": _training(only_ours) if training else {},
        }
