"""Print a rule set: its settings, where each comes from, and its board."""

import argparse
import json

from soccero_agents.arena.tables import markdown
from soccero_gym import Board, Game, Rules
from soccero_gym.render import render_text
from soccero_gym.rules.officials import SUMS
from soccero_gym.rules.settings import SOURCES, TAGS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="R", help="basic, extended, five_a_side or a rules file")
    parser.add_argument("--json", action="store_true", help="print only the settings, as JSON")


def _value(name: str, value: object) -> str:
    if name in ("referee", "chart"):
        return "below" if value else "none" if name == "referee" else "ours"
    return {True: "on", False: "off"}[value] if isinstance(value, bool) else str(value)


def _board(board: Board) -> str:
    sizes = [[name, value] for name, value in board if isinstance(value, int)]
    formations = [
        f"{name}: {' '.join(f'({x},{y})' for x, y in value)}" for name, value in board if isinstance(value, tuple)
    ]
    return "\n".join([markdown(["[board]", "value"], sizes), "", *formations])


def run(arguments: argparse.Namespace) -> None:
    rules = Rules.load(arguments.rules)
    if arguments.json:
        print(json.dumps(rules.to_data()))
        return
    rows = [[name, _value(name, value), TAGS[SOURCES[name]]] for name, value in rules if name != "board"]
    parts = [f"Rules: {rules}", markdown(["setting", "value", "source"], rows)]
    if rules.referee:
        parts.append(
            markdown(["roll", "home", "away"], list(zip(SUMS, rules.referee.home, rules.referee.away, strict=True)))
        )
    if rules.chart:
        parts.append(markdown(["entry", "outcome"], rules.chart))
    note = "The board's sizes and formations are house rulings. The basic rules are reconstructed from reviews."
    print(*parts, _board(rules.board), note, render_text(Game(rules, seed=0)), sep="\n\n")
