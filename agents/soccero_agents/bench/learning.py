"""What a user waits for: the seconds that one trainer takes to reach a target, here and in a peer's environment."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv

from soccero_agents.bench.timing import CPU_CLOCK
from soccero_gym.sb3 import make_vec_env
from soccero_gym.tactics import PPO_ARGUMENTS

MATCHES = 256
SEEDS = 3
CHECK_STEPS = 32_768
MOST_SECONDS = 120.0


@dataclass(frozen=True)
class Task:
    """Each function makes a batch from `(n_envs, seed=)`. A check plays one episode in each of `episodes` rows."""

    make: Callable[..., VecEnv]
    make_check: Callable[..., VecEnv]
    episodes: int
    target: float  # the mean return of a check


def _soccero(env_id: str) -> Task:
    check = partial(make_vec_env, env_id, opponent="medium-v0", reward="outcome")
    return Task(partial(make_vec_env, env_id), check, 1000, 2 * 0.65 - 1)


_cartpole = partial(env_util.make_vec_env, "CartPole-v1")
TASKS = {
    "Soccero basic tactics, 65% from medium": _soccero("Soccero/BasicTactics-v0"),
    "Soccero extended tactics, 65% from medium": _soccero("Soccero/ExtendedTactics-v0"),
    "Gymnasium CartPole, a return of 475": Task(_cartpole, _cartpole, 20, 475),
}


def time_to_target(task: Task) -> dict[str, Any]:
    """The median seconds of stock PPO until a check reaches the target, or None if none does. Checks are not timed."""
    threads, times, spent, steps = torch.get_num_threads(), [], 0.0, 0
    torch.set_num_threads(1)
    try:
        for seed in range(0, SEEDS * 10**6, 10**6):
            model = PPO("MlpPolicy", task.make(MATCHES, seed=seed), seed=seed, device="cpu", **PPO_ARGUMENTS)
            check, seconds, reached = task.make_check(task.episodes, seed=seed + MATCHES), 0.0, False
            model.learn(1)  # compiles
            while not reached and seconds < MOST_SECONDS:
                before, start = model.num_timesteps, CPU_CLOCK()
                model.learn(CHECK_STEPS, reset_num_timesteps=False)
                taken, learnt = CPU_CLOCK() - start, model.num_timesteps - before
                seconds += taken * (1 if seconds else model.num_timesteps / learnt)  # the first rollout counts too
                reached = evaluate_policy(model, check, task.episodes, warn=False)[0] >= task.target  # type: ignore[operator]
            times.append(seconds if reached else float("inf"))
            spent, steps = spent + seconds, steps + model.num_timesteps
    finally:
        torch.set_num_threads(threads)
    median = statistics.median(times)
    return {"seconds": median if median < float("inf") else None, "decisions_per_second": steps / spent}
