"""A run's workers together: who holds which shards, and what happens when one is lost."""

import functools
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.training.config import even_parts
from soccero_agents.training.friendlies import Friendly, Tally
from soccero_agents.training.sums import joined
from soccero_agents.training.trainee import Brief, Tensors
from soccero_agents.training.worker import Orders, Report, Worker
from soccero_agents.workers import Crew, LocalCrew, Needs, Parcel, RayCrew, WorkerLostError, worker_count
from soccero_agents.workers.parcels import OUR_PACKAGES
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error

SECONDS_WORTH_SHARING = 3.0  # a shorter run is over before a worker has loaded torch
RETRIES = 3  # of one job

Result = TypeVar("Result")


def _size_of(brief: Brief, workers: int | None, ray: str | None) -> int:
    shards = len(brief.config.shard_rows())
    count = worker_count(workers)
    if workers is not None:
        if count > shards:
            advice = "a worker needs a shard, so set shards in the config of a new run"
            warnings.warn(f"this run has room for {shards} of the {count} workers; {advice}", stacklevel=6)
        return min(count, shards)
    if ray is not None:
        return shards
    if brief.target is not None and type(brief.target).__module__.partition(".")[0] not in OUR_PACKAGES:
        return 1  # it may remember, and copies of it would not
    return max(1, min(count // brief.config.threads, shards))


def _crew_for(brief: Brief, workers: int | None, ray: str | None) -> Crew:
    size = _size_of(brief, workers, ray)
    if size == 1 and ray is None:
        return LocalCrew(Worker(brief))
    try:
        parcel = Parcel(functools.partial(Worker, brief))
    except Exception as error:
        if workers is None and ray is None:
            return LocalCrew(Worker(brief))
        cause = f"the network or the opponent cannot be sent to a worker ({describe_error(error)})"
        raise InputError(f"{cause}; train with one worker") from None
    if ray is not None:
        return RayCrew(ray, size, parcel, Needs(brief.config.threads, brief.config.device))
    return LocalCrew(Worker(brief), size, parcel, SECONDS_WORTH_SHARING if workers is None else 0.0)


class Squad:
    def __init__(self, brief: Brief, workers: int | None, ray: str | None) -> None:
        self.crew = _crew_for(brief, workers, ray)
        self.seconds_compiling = 0.0  # on a cluster, where this process's stopwatch cannot see it
        self._is_remote = ray is not None
        self._count = len(brief.config.shard_rows())
        self._held: list[range] = []  # by worker

    def close(self) -> None:
        self.crew.close()

    def carry_out(self, job: Callable[[], Result]) -> Result:
        """The job calls on the workers. If one is lost it starts again, so it must change nothing until it ends."""
        for _ in range(RETRIES):
            try:
                return self._attempt(job)
            except WorkerLostError:
                print("A worker was lost, and its work is being done again.", file=sys.stderr)
        return self._attempt(job)

    def _attempt(self, job: Callable[[], Result]) -> Result:
        self._held = even_parts(self._count, self.crew.muster())
        return job()

    def collect(self, orders: Orders, pool: Mapping[int, Weights], fixtures: Sequence[bytes]) -> list[Report]:
        """One rollout of each shard, which its worker keeps for the gradients."""
        lacking = self.crew.call("lacking", list(pool), self._held)
        if any(lacking):
            self.crew.call("meet", None, [{number: pool[number] for number in each} for each in lacking])
        reports = self.crew.call("collect", orders, [{shard: fixtures[shard] for shard in each} for each in self._held])
        if self._is_remote:
            self.seconds_compiling += max(sum(report.seconds_compiling for report in each) for each in reports)
        return [report for each in reports for report in each]

    def gradient(self, weights: Weights) -> tuple[Array, Tensors]:
        """As `Worker.gradients`, over all shards."""
        answers = self.crew.call("gradients", weights, self._held)
        branches = {shards: total for each, _ in answers for shards, total in each.items()}
        return joined(branches, range(self._count))[range(self._count)], answers[0][1]

    def play(self, manager: NetworkManager, friendlies: Sequence[Friendly]) -> list[Tally]:
        answers = self.carry_out(lambda: self.crew.call("play", (manager, friendlies), self._held))
        return [Tally.total(parts) for parts in zip(*(shard for each in answers for shard in each), strict=True)]
