"""What more workers gain a training run. Run it on an idle machine. docs/workers.md has the results.

python scripts/measure_workers.py                 two workers against one, for each design
python scripts/measure_workers.py --ray ADDRESS   a model of a rollout's time, on a cluster with two cores or more
"""

import argparse
import statistics
import tempfile
import time
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.tables import markdown
from soccero_agents.training.config import Config
from soccero_agents.training.run import train
from soccero_gym import load_manager

SQUARE_NET = "soccero_agents.policies:SquareNet"
DESIGNS = (  # a preset, a network, the matches and the rollouts that are timed
    ("basic", None, 1024, 6),
    ("scorer", None, 1024, 24),
    ("basic_mlp", None, 512, 20),
    ("basic", SQUARE_NET, 512, 36),
    ("basic", SQUARE_NET, 4096, 8),
)
WARM_UP = 3  # rollouts, in which the workers load
SHARDS = (4, 16, 64)
FORECASTS = ((2, 1024), (4, 1024), (16, 1024), (16, 4096), (256, 1024), (256, 65536))  # cores and matches


class Timing(NamedTuple):
    """Of a rollout, with its share of the checks and checkpoints."""

    seconds: float
    own_seconds: float  # of the trainer's processor time
    weights: dict[str, bytes]


def time_run(config: Config, rollouts: int, **options: Any) -> Timing:
    clocks: list[tuple[float, float]] = []
    with tempfile.TemporaryDirectory() as folder:
        steps = (WARM_UP + rollouts) * config.matches * config.rollout
        train(
            config,
            f"{folder}/run",
            steps=steps,
            progress=lambda _: clocks.append((time.monotonic(), time.process_time())),
            **options,
        )
        manager: Any = load_manager(f"{folder}/run/latest", config.rules)
    seconds, own = np.subtract(clocks[-1], clocks[WARM_UP - 1]) / rollouts
    return Timing(seconds, own, {name: each.tobytes() for name, each in manager.weights.items()})


def speed_ups(turns: int) -> str:
    rows = []
    for preset, network, matches, rollouts in DESIGNS:
        config = Config.load(preset).replace(matches=matches)
        pairs = [[time_run(config, rollouts, network=network, workers=n) for n in (1, 2)] for _ in range(turns)]
        one, two = (statistics.median(each.seconds for each in column) for column in zip(*pairs, strict=True))
        is_same = all(first.weights == second.weights for first, second in pairs)
        figures = [f"{each:.2f}" for each in (one, two, one / two)]
        rows.append([network or preset, f"{matches:,}", *figures, "yes" if is_same else "NO"])
    return markdown(["design", "matches", "seconds a rollout, one worker", "two", "ratio", "same weights"], rows)


def forecasts(address: str, rollouts: int = 6) -> str:
    """The trainer's own time grows with the workers, and a worker's with its shards and their matches."""
    config = Config.load("basic").replace(check_steps=10**9)
    one, two = (time_run(config, rollouts, ray=address, workers=n) for n in (1, 2))
    a_worker = two.own_seconds - one.own_seconds
    fixed = one.own_seconds - a_worker
    totals = [time_run(config.replace(shards=n), rollouts, ray=address, workers=1) for n in SHARDS]
    a_shard, all_matches = np.polyfit(SHARDS, [each.seconds - each.own_seconds for each in totals], 1)
    a_match = all_matches / config.matches

    def predict(cores: int, matches: int, shards: int) -> float:
        return fixed + a_worker * cores + (a_shard * shards + a_match * matches) / cores

    rows = []
    for cores, matches in FORECASTS:
        seconds = predict(cores, matches, max(cores, len(config.shard_rows())))
        gain = matches / seconds / (config.matches / one.seconds)
        rows.append([str(cores), f"{matches:,}", f"{seconds:.2f}", f"{gain:.1f}"])
    return "\n\n".join(
        [
            f"{fixed:.3f} + {a_worker:.4f} * workers + ({a_shard:.4f} * shards + {a_match:.5f} * matches) / workers",
            f"Measured: {one.seconds:.2f} seconds with one worker, and {two.seconds:.2f} with two.",
            markdown(["workers", "matches", "seconds a rollout", "steps a second, against one worker"], rows),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ray", metavar="ADDRESS")
    parser.add_argument("--turns", type=int, default=1, help="runs of each kind, of which the median counts")
    arguments = parser.parse_args()
    print(forecasts(arguments.ray) if arguments.ray else speed_ups(arguments.turns))
