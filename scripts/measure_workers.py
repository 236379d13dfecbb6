"""What two workers gain over one in training, for each design. Run it on an idle machine."""

import argparse
import statistics
import tempfile
import time
from typing import Any, NamedTuple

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


class Timing(NamedTuple):
    """Of a rollout, with its share of the checks and checkpoints."""

    seconds: float
    weights: dict[str, bytes]


def time_run(config: Config, rollouts: int, **options: Any) -> Timing:
    clocks: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        steps = (WARM_UP + rollouts) * config.matches * config.rollout
        train(
            config,
            f"{folder}/run",
            steps=steps,
            progress=lambda _: clocks.append(time.monotonic()),
            **options,
        )
        manager: Any = load_manager(f"{folder}/run/latest", config.rules)
    seconds = (clocks[-1] - clocks[WARM_UP - 1]) / rollouts
    return Timing(seconds, {name: each.tobytes() for name, each in manager.weights.items()})


def speed_ups(turns: int, ray: str | None) -> str:
    rows = []
    for preset, network, matches, rollouts in DESIGNS:
        config = Config.of(preset).replace(matches=matches)
        pairs = [
            [time_run(config, rollouts, network=network, workers=n, ray=ray) for n in (1, 2)] for _ in range(turns)
        ]
        one, two = (statistics.median(each.seconds for each in column) for column in zip(*pairs, strict=True))
        is_same = all(first.weights == second.weights for first, second in pairs)
        figures = [f"{each:.2f}" for each in (one, two, one / two)]
        rows.append([network or preset, f"{matches:,}", *figures, "yes" if is_same else "NO"])
    return markdown(["design", "matches", "seconds a rollout, one worker", "two", "ratio", "same weights"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ray", metavar="ADDRESS", help="on this cluster")
    parser.add_argument("--turns", type=int, default=1, help="runs of each kind, of which the median counts")
    arguments = parser.parse_args()
    print(speed_ups(arguments.turns, arguments.ray))
