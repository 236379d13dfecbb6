"""The standard benchmark: a table against the frozen ladder on fixed seeds, and one score on a fixed Elo scale."""

import argparse
from typing import Any

from soccero_agents.arena.evaluation import BENCHMARK_GAMES, BENCHMARK_SEED, ROUNDS, evaluate
from soccero_agents.arena.methods import own_rules, seeds_of
from soccero_agents.benchmark.held_out import GAMES, evaluate_held_out, refuse_beside_held_out
from soccero_agents.cli.options import MANAGER_HELP, add_event_options, add_seed, run_event


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{MANAGER_HELP}; several, or a folder of them, are the seeds of one method"
    parser.add_argument("managers", nargs="+", metavar="MANAGER", help=about)
    add_evaluation_options(parser)


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The rules are by default those that a manager was saved for, and otherwise basic."
    about = f"against each rung of the table, and up to {ROUNDS}N near the manager (default: {BENCHMARK_GAMES})"
    parser.add_argument("--games", type=int, metavar="N", help=about)
    about = "for a slow manager: play only N games in all, against the nearest rungs, and take the luck out"
    parser.add_argument("--budget", type=int, metavar="N", help=about)
    about = f"give the share of the points under rules that no training draws, at {GAMES} --games by default"
    parser.add_argument("--held-out", action="store_true", help=about)
    parser.add_argument("--scale", metavar="FILE", help="for your own rules, from soccero scale --measure --out FILE")
    add_seed(parser, BENCHMARK_SEED)
    add_event_options(parser, rules=None)


def evaluation_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in ("games", "seed", "budget", "scale")}


def run(arguments: argparse.Namespace) -> None:
    run_event(
        _held_out if arguments.held_out else _scored, arguments, arguments.managers, **evaluation_settings(arguments)
    )


def _scored(managers: list[str], rules: str | None, **settings: Any) -> Any:
    return evaluate(managers, own_rules(seeds_of(managers)) if rules is None else rules, **settings)


def _held_out(managers: list[str], rules: str | None, budget: int | None, scale: str | None, **settings: Any) -> Any:
    refuse_beside_held_out(rules=rules, budget=budget, scale=scale)
    return evaluate_held_out(managers, **settings)
