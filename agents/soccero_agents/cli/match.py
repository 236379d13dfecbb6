"""Play A against B, with sides swapped and seeds paired."""

import argparse

from soccero_agents.arena import match
from soccero_agents.cli.options import MANAGER_HELP, add_event_options, add_length_options, length, run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=MANAGER_HELP)
    parser.add_argument("b", metavar="B", help="its opponent")
    add_length_options(parser)
    add_event_options(parser)


def run(arguments: argparse.Namespace) -> None:
    run_event(match, arguments, arguments.a, arguments.b, **length(arguments))
