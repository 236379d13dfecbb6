"""Playing matches, and keeping what one side saw and did."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Batch
from soccero_gym.managers import Manager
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
    buffers = batch.new_buffers()
    counters = np.array([stream_from(seed, "agent") for seed in seeds], np.uint64)
    rows = np.arange(len(seeds))
    batch.seed(rows, seeds)
    batch.restart(rows, buffers)
    steps: list[list[tuple[Any, ...]]] = [[] for _ in seeds]
    actions = np.zeros(len(rows), np.int64)  # nothing leads to the first observation
    while True:
        seen = (actions, batch.observations(buffers)[rows], buffers.masks[rows], batch.reports[rows])
        for row, *step in zip(rows, *seen, strict=True):
            steps[row].append(tuple(step))
        if not len(rows := rows[~batch.reports["terminated"][rows]]):
            return [_episode(seed, own) for seed, own in zip(seeds, steps, strict=True)]
        actions = batch.step_by(manager, rows, counters, rng, buffers)


def _episode(seed: int, steps: list[tuple[Any, ...]]) -> Episode:
    actions, observations, masks, reports = map(np.array, zip(*steps, strict=True))
    score = np.column_stack([reports["goals_for"], reports["goals_against"]])
    infos = {"action_mask": masks, "score": score, "outcome": reports["outcome"].copy()}
    return Episode(seed, observations, actions[1:], reports["reward"][1:].copy(), infos)
