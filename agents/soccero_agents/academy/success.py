"""How often a manager succeeds in a scenario."""

from typing import Any

import numpy as np

from soccero_gym.academy import Scenario
from soccero_gym.academy.batch import ScenarioBatch
from soccero_gym.errors import whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.managers import manager_from
from soccero_gym.seeds import stream_from

MAX_EPISODES = 100_000_000
_AT_ONCE = 2048


def count_successes(manager: Any, scenario: Scenario | AnyPath, episodes: int, seed: int = 0) -> int:
    """Episode `i` has the dice of the scenario's environment after `reset(seed=seed + i)`."""
    episodes, seed = whole_number("episodes", episodes, 1, MAX_EPISODES), whole_number("seed", seed, 0)
    scenario = Scenario.load(scenario)
    manager = manager_from(manager, scenario.rules)
    batch = ScenarioBatch(min(episodes, _AT_ONCE), scenario=scenario)
    buffers = batch.new_buffers()
    rng = np.random.default_rng(seed)
    successes = 0
    for first in range(seed, seed + episodes, batch.size):
        seeds = range(first, min(first + batch.size, seed + episodes))
        counters = np.array([stream_from(each, "agent") for each in seeds], np.uint64)
        rows = np.arange(len(seeds))
        batch.seed(rows, seeds)
        batch.restart(rows, buffers)
        while len(rows):
            batch.step_by(manager, rows, counters, rng, buffers)
            rows = rows[~batch.reports["terminated"][rows]]
        successes += int(np.count_nonzero(batch.info_arrays()["is_success"][: len(seeds)]))
    return successes
