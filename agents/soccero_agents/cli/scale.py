"""The rungs' ratings on the fixed scale that `evaluate` scores on, as frozen or measured again."""

import argparse
import json
from typing import Any

from soccero_agents.arena.scale import FORMAT, measurements, nearest_rule_set, scale_for
from soccero_agents.arena.tables import markdown
from soccero_agents.benchmark.soundness import measure_scale
from soccero_agents.cli.options import add_rules, add_workers, progress_bar
from soccero_gym import InputError, Rules
from soccero_gym.files import check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rules(parser)
    parser.add_argument("--measure", action="store_true", help="play the matches again, for up to half an hour")
    parser.add_argument("--games", type=int, metavar="N", help="in each of those matches (default: 4000, or 2000)")
    parser.add_argument("--out", metavar="FILE", help="keep what was measured, for evaluate --scale FILE")
    parser.add_argument("--json", action="store_true", help="print the rungs as JSON")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> None:
    rules = Rules.load(arguments.rules)
    if arguments.measure:
        if arguments.out is not None:
            check_output(arguments.out, FORMAT)
        with progress_bar("Playing") as update:
            rungs = list(measure_scale(rules, arguments.games, arguments.workers, update))
        if arguments.out is not None:
            data = {"format": FORMAT, "version": 1, "rules": rules.to_data(), "rungs": rungs}
            write_output(arguments.out, json.dumps(data, indent=1).encode())
    elif given := [key for key in ("workers", "games", "out") if getattr(arguments, key) is not None]:
        raise InputError(f"--{given[0]} is for playing the matches again: add --measure")
    elif not scale_for(rules).is_measured:
        raise InputError(f"there is no frozen scale for the rules {rules}; --measure rates the rungs under them")
    else:
        rungs = measurements()[nearest_rule_set(rules)]
    print(json.dumps(rungs) if arguments.json else _table(rungs))


def _table(rungs: list[dict[str, Any]]) -> str:
    rows = [_row(each) for each in sorted(rungs, key=lambda each: -each["rating"])]
    return markdown(["rung", "rating", "95% margin", "measured against", "games", "points"], rows)


def _row(rung: dict[str, Any]) -> list[Any]:
    if "against" not in rung:
        return [rung["rung"], rung["rating"], "fixed", "", "", ""]
    games = f"{rung['games']:,}{' without the luck' * rung['luck']}"
    return [rung["rung"], rung["rating"], f"{rung['margin']:.0f}", rung["against"], games, f"{rung['points']:.1%}"]
