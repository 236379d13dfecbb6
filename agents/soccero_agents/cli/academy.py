"""Measure managers on the academy's scenarios, or on your own, beside the exact optimum where it can be found."""

import argparse
import json
import math
import time
from typing import Any

import numpy as np

from soccero_agents.academy.success import MAX_EPISODES, Solver, UnsolvedError, count_successes, refuse_match_search
from soccero_agents.arena.ratings import share_interval
from soccero_agents.cli.options import MANAGER_HELP, add_trust_zip
from soccero_gym import InputError, Rules, __version__
from soccero_gym.academy import SCENARIOS, Scenario
from soccero_gym.errors import whole_number
from soccero_gym.managers import ManagerSpec, close


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "managers",
        nargs="*",
        default=["random", "hard"],
        metavar="MANAGER",
        help=f"{MANAGER_HELP} (default: random hard)",
    )
    add("--scenarios", nargs="+", default=SCENARIOS, metavar="S", help="names or files (default: the whole ladder)")
    add("--episodes", type=int, default=2000, metavar="N", help="for each manager and scenario (default: 2000)")
    add("--train", type=int, metavar="STEPS", help="also train MaskablePPO on each scenario, and measure it")
    add("--policy", choices=("mlp", "squares"), help="what --train trains: the stock MLP (default), or SquarePolicy")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    add_trust_zip(parser)
    add("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: argparse.Namespace) -> None:
    whole_number("--episodes", arguments.episodes, 1, MAX_EPISODES)
    whole_number("--seed", arguments.seed, 0, 2**30)
    if arguments.train is not None:
        whole_number("--train", arguments.train, 1)
    elif arguments.policy:
        raise InputError("--policy says what --train trains; add --train STEPS, or leave it out")
    scenarios = [Scenario.load(each) for each in arguments.scenarios]
    names = list(dict.fromkeys(arguments.managers))
    managers = {rules: _load(names, rules, arguments.trust_zip) for rules in {s.rules for s in scenarios}}
    rows = (_measure(scenario, managers[scenario.rules], arguments) for scenario in scenarios)
    if arguments.json:
        settings = {"version": __version__, "episodes": arguments.episodes, "seed": arguments.seed}
        print(json.dumps({**settings, "scenarios": list(rows)}, indent=2))
        return
    heads = ["scenario", *names, *(("trained", "CPU seconds") if arguments.train else ()), "optimum"]
    widths = [max(8, *(len(scenario.name) for scenario in scenarios)), *(max(7, len(head)) for head in heads[1:])]
    _print_row(heads, widths)
    _print_row(["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])], widths)
    margin = 0.0
    for row in rows:  # each is printed as soon as it is measured
        _print_row(_cells(row), widths)
        measured = [*row["managers"].values(), *([row["trained"]] if "trained" in row else [])]
        margin = max(margin, *(_margin(each["rate"], arguments.episodes) for each in measured))
    print(f"\nSuccess in {arguments.episodes:,} episodes each; 95% intervals are within {100 * margin:.1f} points.")


def _margin(rate: float, episodes: int) -> float:
    """How far its 95% interval reaches. Past a million episodes that shrinks as the root of their number."""
    count = min(episodes, 1_000_000)
    interval = share_interval(np.arange(count) < round(rate * count))
    return max(interval.high - interval.estimate, interval.estimate - interval.low) * math.sqrt(count / episodes)


def _load(names: list[str], rules: Rules, trust_zip: bool) -> dict[str, ManagerSpec]:
    """All now, so that a fault shows before anything is measured."""
    specs = {name: refuse_match_search(ManagerSpec.of(name, rules, trust_zip=trust_zip)).packed() for name in names}
    for spec in specs.values():
        if spec.form in ("program", "chat"):  # these are not packed, and start anew for each scenario
            close(spec.load())
    return specs


def _measure(scenario: Scenario, managers: dict[str, ManagerSpec], arguments: argparse.Namespace) -> dict[str, Any]:
    def result(manager: Any, name: str) -> dict[str, Any]:
        successes = count_successes(manager, scenario, arguments.episodes, arguments.seed)
        return {
            "name": manager.name if isinstance(manager, ManagerSpec) else name,
            "successes": successes,
            "rate": successes / arguments.episodes,
        }

    row: dict[str, Any] = {"scenario": scenario.name, "opponent": scenario.opponent}
    row["managers"] = {name: result(manager, name) for name, manager in managers.items()}
    if arguments.train:
        from soccero_agents.academy.training import train

        started = time.process_time()
        learner = train(scenario, arguments.train, arguments.seed, arguments.policy or "mlp")
        seconds = round(time.process_time() - started, 1)
        row["trained"] = {**result(learner, "trained"), "steps": arguments.train, "cpu_seconds": seconds}
    try:
        optimum = Solver(scenario).optimum
    except UnsolvedError as error:
        return {**row, "optimum": None, "unsolved": str(error)}
    return {**row, "optimum": {"rate": float(optimum), "exact": str(optimum)}}


def _cells(row: dict[str, Any]) -> list[str]:
    cells = [row["scenario"], *(f"{each['rate']:.1%}" for each in row["managers"].values())]
    if "trained" in row:
        cells += [f"{row['trained']['rate']:.1%}", f"{row['trained']['cpu_seconds']:.0f}"]
    return [*cells, f"{row['optimum']['rate']:.1%}" if row["optimum"] else ""]


def _print_row(cells: list[str], widths: list[int]) -> None:
    """A row of a Markdown table."""
    numbers = [cell.rjust(width) for cell, width in zip(cells[1:], widths[1:], strict=True)]
    print("|", " | ".join([cells[0].ljust(widths[0]), *numbers]), "|", flush=True)
