"""Measure whether rules make a sound benchmark: goals, draws, home advantage, stalling and deliberate offences."""

import argparse
import json

from soccero_agents.benchmark.soundness import measure, tables
from soccero_agents.cli.options import MANAGER_HELP, add_trust_zip, add_workers, progress_bar
from soccero_gym import Rules
from soccero_gym.errors import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manager", nargs="?", metavar="MANAGER", help=f"who plays in place of hard: {MANAGER_HELP}")
    parser.add_argument(
        "--rules", metavar="R", help="only these (default: both sets, each extended rule, each referee)"
    )
    parser.add_argument("--games", type=int, default=400, metavar="N", help="for each figure (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument("--json", action="store_true", help="print JSON, which has the position of each best offence")
    add_trust_zip(parser)
    add_workers(parser)


def run(arguments: argparse.Namespace) -> None:
    games = whole_number("games", arguments.games, 2, 100_000)
    chosen = None if arguments.rules is None else Rules.load(arguments.rules)
    with progress_bar("Measuring") as update:
        sets = None if chosen is None else {str(chosen): chosen}
        data = measure(sets, games, arguments.seed, arguments.workers, update, arguments.manager, arguments.trust_zip)
    print(json.dumps(data) if arguments.json else "\n\n".join(tables(data)))
