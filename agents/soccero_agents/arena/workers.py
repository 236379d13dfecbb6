"""Where blocks are played: in this process, in local processes, or on a Ray cluster."""

import concurrent.futures
import contextlib
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future

import loky

from soccero_agents.arena.games import Dugout, Played, play_block
from soccero_agents.arena.host import follow_parent
from soccero_agents.arena.plan import Block, Plan
from soccero_agents.cluster import connected
from soccero_gym import InputError

SECONDS_WORTH_SHARING = 4.0  # starting local processes takes a second or two

Submit = Callable[[Block], "Future[Played]"]

_dugouts: dict[str, Dugout] = {}  # in a worker: its one plan's managers


def _play_in_worker(token: str, plan: Plan, block: Block) -> Played:
    if token not in _dugouts:
        while _dugouts:
            _dugouts.popitem()[1].close()
        _dugouts[token] = Dugout(plan)
    return play_block(_dugouts[token], block)


@contextlib.contextmanager
def _local_pool(plan: Plan, workers: int) -> Iterator[tuple[Submit, int]]:
    pool, token = loky.ProcessPoolExecutor(workers, initializer=follow_parent), uuid.uuid4().hex
    try:
        yield lambda block: pool.submit(_play_in_worker, token, plan, block), workers
    except concurrent.futures.BrokenExecutor:
        raise OSError("a worker process died, perhaps for lack of memory; try fewer --workers") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextlib.contextmanager
def _ray_pool(plan: Plan, address: str) -> Iterator[tuple[Submit, int]]:
    """Ray plays a block again elsewhere if its node is lost."""
    with connected(address) as ray:
        task, token, shared = ray.remote(num_cpus=1, max_retries=20)(_play_in_worker), uuid.uuid4().hex, ray.put(plan)
        try:
            yield lambda block: task.remote(token, shared, block).future(), int(ray.cluster_resources().get("CPU", 1))
        except ray.exceptions.RayTaskError as error:
            raise error.cause if isinstance(error.cause, InputError) else error from None


def _shared_out(submit: Submit, workers: int, blocks: Iterator[Block]) -> Iterator[Played]:
    running: set[Future[Played]] = set()
    while True:
        while len(running) < 2 * workers and (block := next(blocks, None)):
            running.add(submit(block))
        if not running:
            return
        done, running = concurrent.futures.wait(running, return_when=concurrent.futures.FIRST_COMPLETED)
        yield from (future.result() for future in done)


def play_blocks(
    dugout: Dugout, blocks: Iterator[Block], count: int, workers: int, ray_address: str | None, eager: bool
) -> Generator[Played, None, None]:
    """Finished blocks, in any order. Unless `eager`, local workers start only once the games prove slow enough."""
    if ray_address is not None:
        with _ray_pool(dugout.plan, ray_address) as (submit, cores):
            yield from _shared_out(submit, cores, blocks)
        return
    seconds = SECONDS_WORTH_SHARING if eager else 0.0
    while workers == 1 or count <= 1 or seconds * count < SECONDS_WORTH_SHARING:
        if (block := next(blocks, None)) is None:
            return
        start = time.perf_counter()
        played = play_block(dugout, block)
        seconds, count = time.perf_counter() - start, count - 1
        yield played
    dugout.close()
    with _local_pool(dugout.plan, min(workers, count)) as (submit, cores):
        yield from _shared_out(submit, cores, blocks)
