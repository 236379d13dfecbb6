"""What is not a rate of steps: memory, start-up, and the time that training takes."""

import statistics
import subprocess
import sys
import tracemalloc

import gymnasium
import numpy as np

from soccero_agents.bench.ours import ID, random_actions
from soccero_agents.bench.timing import CPU_CLOCK

GOALS = 5
MOST_SECONDS = 600


def bytes_a_match(matches: int) -> float:
    """The peak of a step, less the arrays that it and the step before return."""
    gymnasium.make_vec(ID, num_envs=1).reset()  # loads the compiled code
    tracemalloc.start()
    try:
        env = gymnasium.make_vec(ID, num_envs=matches)
        observations, info = env.reset(seed=0)
        env.step(random_actions(info["action_mask"], np.random.default_rng(0)))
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


def time_to_margin(preset: str, seeds: int = 3) -> dict[str, float]:
    """The median seconds of training until 40 games show five goals over `random`, and the decisions a second.

    The margin is checked after each second of training, and checking is not timed.
    """
    from soccero_agents.arena import match
    from soccero_agents.training.config import Config
    from soccero_agents.training.learner import Learner

    config, times, steps = Config.load(preset).replace(device="cpu"), [], 0
    Learner(config, seeds).advance()  # loads the compiled code
    for seed in range(seeds):
        learner, seconds, margin = Learner(config, seed), 0.0, 0.0
        learner.begin()
        while margin < GOALS and seconds < MOST_SECONDS:
            start = CPU_CLOCK()
            while CPU_CLOCK() - start < 1:
                learner.advance()
            seconds += CPU_CLOCK() - start
            played = match(learner.manager(), "random", config.rules, 40, seed, workers=1)
            margin = (played["goals_for"] - played["goals_against"]) / 40
        times.append(seconds)
        steps += learner.steps
    return {"seconds": statistics.median(times), "decisions_per_second": steps / sum(times)}
