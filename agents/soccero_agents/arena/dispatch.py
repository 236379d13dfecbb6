"""Where blocks are played: in this process, in local workers, or on a Ray cluster."""

import contextlib
import time
from collections.abc import Iterator

from soccero_agents.arena.games import Played, play_block
from soccero_agents.arena.managers import ManagerProcesses
from soccero_agents.arena.plan import Block, Plan
from soccero_agents.workers import Workers, local_workers, ray_workers, worker_count

SECONDS_WORTH_SHARING = 4.0  # starting local workers takes a second or two
RETRIES = 20  # of a block whose node is lost


class _Player:
    """What a worker is sent. It keeps its managers from one block to the next."""

    def __init__(self, plan: Plan) -> None:
        self._managers = ManagerProcesses(plan)

    def __call__(self, block: Block) -> Played:
        return play_block(self._managers, block)


class Dispatcher:
    """Unless a number was asked for, local workers start only once the games prove slow enough.

    Once started, workers stay until `stack` closes.
    """

    def __init__(
        self, managers: ManagerProcesses, workers: int | None, ray: str | None, stack: contextlib.ExitStack
    ) -> None:
        plan = managers.plan
        self._managers = managers
        self._asked = workers
        self._most = worker_count(workers)
        if not plan.isolate and not all(each.is_ours for each in plan.entrants):
            self._most = 1
        self._ray = ray
        self._stack = stack
        self._workers: Workers | None = None

    def play(self, blocks: Iterator[Block], count: int) -> Iterator[Played]:
        """Finished blocks, in any order. `blocks` yields at most `count`, and is drawn from as late as can be."""
        if self._workers is None and self._ray is not None and count:
            self._start(ray_workers(_Player(self._managers.packed()), self._ray, self._asked, RETRIES))
        seconds = 0.0 if self._asked is None else SECONDS_WORTH_SHARING  # that a block is expected to take
        while self._workers is None:
            if min(self._most, count) > 1 and seconds * count >= SECONDS_WORTH_SHARING:
                self._start(local_workers(_Player(self._managers.plan), min(self._most, count)))
            elif block := next(blocks, None):
                start = time.perf_counter()
                played = play_block(self._managers, block)
                seconds = time.perf_counter() - start
                count -= 1
                yield played
            else:
                return
        yield from (played for _, played in self._workers.finish(blocks))

    def _start(self, workers: contextlib.AbstractContextManager[Workers]) -> None:
        self._managers.close()
        self._workers = self._stack.enter_context(workers)
