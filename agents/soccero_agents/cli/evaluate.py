"""The standard benchmark: a manager against the frozen ladder, on fixed seeds."""

import argparse

from soccero_agents.arena.evaluation import BENCHMARK_GAMES, evaluate
from soccero_agents.cli.options import MANAGER_HELP, add_event_options, run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manager", metavar="MANAGER", help=MANAGER_HELP)
    about = "against each rung (default: %(default)s, which is the standard)"
    parser.add_argument("--games", type=int, default=BENCHMARK_GAMES, metavar="N", help=about)
    add_event_options(parser)


def run(arguments: argparse.Namespace) -> None:
    run_event(evaluate, arguments, arguments.manager, games=arguments.games)
