"""Train several configs, networks and seeds, and plot their learning curves with 95% intervals."""

import argparse
from pathlib import Path
from typing import Any

from soccero_agents.cli.options import progress_bar
from soccero_agents.cli.train import add_training_options, command_line, training_options
from soccero_agents.training.experiments import PLOT, UNFINISHED, experiment
from soccero_gym.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="presets or TOML files")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="S", help="default: 0 1 2")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    add_training_options(parser, networks=True)


def run(arguments: argparse.Namespace) -> None:
    options = training_options(arguments)
    networks = [None if each == "none" else each for each in arguments.network or ["none"]]
    try:
        with progress_bar("Runs") as update:
            given: dict[str, Any] = options | {"network": networks}
            runs = experiment(arguments.configs, arguments.seeds, arguments.out, progress=update, **given)
    except KeyboardInterrupt:
        if not (user_path(arguments.out) / UNFINISHED).exists():
            raise
        options |= {"resume": True, "seeds": arguments.seeds, "out": arguments.out}
        raise KeyboardInterrupt(
            f"stopped; go on with: {command_line('experiment', arguments.configs, options)}"
        ) from None
    print(*(folder for folders in runs.values() for folder in folders), sep="\n")
    print(f"Curves: {arguments.out / PLOT}")
    if len(runs) > 1 and len(arguments.seeds) > 1:
        print(f"\nTry next:\n  {command_line('compare', [str(each[0].parent) for each in runs.values()], {})}")
