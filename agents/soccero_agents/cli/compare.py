"""Methods side by side: each one's score over its seeds, their differences, and the chance that a run is ahead."""

import argparse

from soccero_agents.benchmark import compare
from soccero_agents.cli.evaluate import add_evaluation_options, evaluation_settings
from soccero_agents.cli.options import run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "one method's seeds, a manager in each of its folders; an experiment's folder; or an evaluation's results"
    parser.add_argument("folders", nargs="+", metavar="FOLDER", help=about)
    add_evaluation_options(parser)


def run(arguments: argparse.Namespace) -> None:
    run_event(compare, arguments, arguments.folders, held_out=arguments.held_out, **evaluation_settings(arguments))
