"""Playing matches, and keeping what one side saw and did."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Batch
from soccero_gym.envs.stepping import FULL_TIME, GOALS_AGAINST, GOALS_FOR, RESULT, REWARD
from soccero_gym.managers import Manager, ask
from soccero_gym.seeds import stream_from


class Episode(NamedTuple):
    """One match as the environment shows it. Observations and infos have one more entry than actions and rewards."""

    seed: int
    observations: Array
    actions: Array
    rewards: Array
    infos: dict[str, Array]


def play_episodes(batch: Batch, manager: Manager, seeds: range) -> Iterator[list[Episode]]:
    """The manager in the agent's seat, a batch of matches at a time."""
    rng = np.random.default_rng(seeds.start)
    for first in range(0, len(seeds), batch.size):
        yield _play(batch, manager, list(seeds[first : first + batch.size]), rng)


def _play(batch: Batch, manager: Manager, seeds: list[int], rng: np.random.Generator) -> list[Episode]:
    rows, results = np.arange(len(seeds)), batch.new_results()
    streams = np.array([stream_from(seed, "agent") for seed in seeds], np.uint64)
    batch.seed(rows, seeds)
    batch.restart(rows, results)
    steps: list[list[tuple[Any, ...]]] = [[] for _ in seeds]
    actions = np.zeros(len(rows), np.int64)  # nothing leads to the first observation
    while True:
        seen = (actions, results.observations[rows], results.masks[rows], results.report.T[rows])
        for row, *step in zip(rows, *seen, strict=True):
            steps[row].append(tuple(step))
        if not len(rows := rows[results.report[FULL_TIME, rows] == 0]):
            return [_episode(seed, own, batch) for seed, own in zip(seeds, steps, strict=True)]
        actions = batch.checked(ask(manager, batch.rules, batch.states, streams, rows, rng), rows, "the manager's ")
        actions = actions.copy()  # a manager may reuse its array
        batch.play(rows, actions, results)


def _episode(seed: int, steps: list[tuple[Any, ...]], batch: Batch) -> Episode:
    actions, observations, masks, reports = map(np.array, zip(*steps, strict=True))
    counts = reports[:, [GOALS_FOR, GOALS_AGAINST, RESULT]].astype(np.int64)
    infos = {"action_mask": masks, "score": counts[:, :2], "outcome": counts[:, 2]}
    observations = observations.reshape(len(steps), *batch.observation_space.shape)
    return Episode(seed, observations, actions[1:], reports[1:, REWARD], infos)
