"""Measure our speed, and that of whichever peers are installed, on one core."""

import argparse
import json
from pathlib import Path

from soccero_agents.bench.measuring import measure
from soccero_agents.bench.showing import plot, tables
from soccero_agents.cli.options import progress_bar
from soccero_gym.errors import positive_number, require_extra
from soccero_gym.files import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=3.0, metavar="S", help="for each (default: %(default)s)")
    parser.add_argument("--no-peers", action="store_true", help="measure only ours")
    parser.add_argument("--training", action="store_true", help="time stock PPO too, for a few minutes")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the rates")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def run(arguments: argparse.Namespace) -> None:
    positive_number("seconds", arguments.seconds)
    if arguments.plot is not None:
        require_extra("bench", "matplotlib")
        check_output(arguments.plot, "png")
    with progress_bar("Measuring") as update:
        data = measure(arguments.seconds, arguments.no_peers, arguments.training, update)
    print(json.dumps(data) if arguments.json else "\n\n".join(tables(data)))
    if arguments.plot is not None:
        plot(data, arguments.plot)
