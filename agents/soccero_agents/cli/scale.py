"""The rungs' ratings on the fixed scale that `evaluate` scores on, as frozen or measured again."""

import argparse
import json
from typing import Any

from soccero_agents.arena.calibration import measure
from soccero_agents.arena.scale import measurements, nearest_rule_set, scale_for
from soccero_agents.arena.tables import markdown
from soccero_agents.cli.options import add_rules, add_workers, progress_bar
from soccero_gym import InputError, Rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rules(parser)
    parser.add_argument("--measure", action="store_true", help="play the matches again, for up to half an hour")
    parser.add_argument("--json", action="store_true", help="print the rungs as JSON")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> None:
    rules = Rules.load(arguments.rules)
    if arguments.measure:
        with progress_bar("Playing") as update:
            rungs = list(measure(rules, arguments.workers, update))
    elif arguments.workers is not None:
        raise InputError("--workers is for playing the matches again: add --measure")
    elif not scale_for(rules).is_comparable:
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
