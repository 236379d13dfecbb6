"""How often a manager succeeds in a scenario."""

from typing import Any

import numpy as np

from soccero_gym.academy import Scenario
from soccero_gym.academy.batch import ScenarioBatch
from soccero_gym.engine.names import OVER
from soccero_gym.envs.stepping import RESULT
from soccero_gym.errors import whole_number
from soccero_gym.managers import ask, manager_from
from soccero_gym.seeds import stream_from

MAX_EPISODES = 100_000_000
_AT_ONCE = 2048


def count_successes(manager: Any, scenario: Scenario, episodes: int, seed: int = 0) -> int:
    """Episode `i` has the dice of the scenario's environment after `reset(seed=seed + i)`."""
    episodes, seed = whole_number("episodes", episodes, 1, MAX_EPISODES), whole_number("seed", seed, 0)
    manager = manager_from(manager, scenario.rules)
    batch = ScenarioBatch(min(episodes, _AT_ONCE), scenario=scenario)
    results, rng, successes = batch.new_results(), np.random.default_rng(seed), 0
    for first in range(seed, seed + episodes, batch.size):
        seeds = list(range(first, min(first + batch.size, seed + episodes)))
        rows, streams = np.arange(len(seeds)), np.array([stream_from(each, "agent") for each in seeds], np.uint64)
        batch.seed(rows, seeds)
        batch.restart(rows, results)
        while len(rows := rows[batch.states["phase"][rows] != OVER]):
            answer = ask(manager, scenario.rules, batch.states, streams, rows, rng)
            batch.play(rows, batch.checked(answer, rows, "the manager's "), results)
        successes += int(np.sum(results.report[RESULT, : len(seeds)] > 0))
    return successes
