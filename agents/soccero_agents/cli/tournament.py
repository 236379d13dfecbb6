"""Play a round robin, and rate the managers with 95% intervals."""

import argparse

from soccero_agents.arena import tournament
from soccero_agents.cli.options import MANAGER_HELP, add_event_options, add_length_options, length, run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("managers", nargs="+", metavar="MANAGER", help=MANAGER_HELP)
    add_length_options(parser)
    add_event_options(parser)


def run(arguments: argparse.Namespace) -> None:
    run_event(tournament, arguments, arguments.managers, **length(arguments))
