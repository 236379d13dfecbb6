"""Train several configs and seeds, and plot their learning curves with 95% intervals."""

import argparse
from pathlib import Path

from soccero_agents.cli.options import progress_bar
from soccero_agents.cli.train import add_training_options, training_options
from soccero_agents.training.experiments import PLOT, experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="presets or TOML files")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="S", help="default: 0 1 2")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    add_training_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options = training_options(arguments)
    with progress_bar("Runs") as update:
        runs = experiment(arguments.configs, arguments.seeds, arguments.out, progress=update, **options)
    print(*(folder for folders in runs.values() for folder in folders), sep="\n")
    print(f"Curves: {arguments.out / PLOT}")
