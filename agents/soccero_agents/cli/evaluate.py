"""The standard benchmark: a table against the frozen ladder on fixed seeds, and one score on a fixed Elo scale."""

import argparse

from soccero_agents.arena.evaluation import BENCHMARK_GAMES, ROUNDS, evaluate
from soccero_agents.cli.options import MANAGER_HELP, add_event_options, run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{MANAGER_HELP}; several are the seeds of one method"
    parser.add_argument("managers", nargs="+", metavar="MANAGER", help=about)
    about = f"against each rung of the table, and up to {ROUNDS}N near the manager (default: %(default)s, the standard)"
    parser.add_argument("--games", type=int, default=BENCHMARK_GAMES, metavar="N", help=about)
    add_event_options(parser)


def run(arguments: argparse.Namespace) -> None:
    run_event(evaluate, arguments, arguments.managers, games=arguments.games)
