"""An analysis as text for a terminal."""

import io
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from soccero_agents.analysis.judging import KINDS, in_hundred
from soccero_gym.errors import printable
from soccero_gym.render.words import SIDES, capital, counted

Data = dict[str, Any]

LISTED = 5  # of a match's worst moves
UNIT = "Errors and luck are in expected points, where a win is 100 and a draw 50."


def side_rows(sides: Sequence[Data]) -> dict[str, list[str]]:
    """A heading and a figure for each side. Those of several matches are for one, on average."""

    def each(values: Any, form: str) -> list[str]:
        return [format(values(side) / side.get("matches", 1), form) for side in sides]

    rows = {
        "Error a turn": [f"{100 * side['error_per_turn']:.2f}" for side in sides],
        "Luck": each(lambda side: 100 * side["luck"], "+z.1f"),
        "Goals": each(lambda side: side["goals"], ".3g"),
        "Expected goals": each(lambda side: side["expected_goals"], ".2f"),
        "Blunders": each(lambda side: side["grades"]["blunder"], ".2g"),
    }
    for kind in KINDS:
        if any(side["errors"][kind] for side in sides):
            rows[f"Lost at {kind}"] = each(lambda side, kind=kind: 100 * side["errors"][kind], ".1f")
    return rows


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(Text(printable(heading)), justify="right" if index else "left")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(file=(text := io.StringIO()), width=4000, color_system=None).print(table)
    return text.getvalue().rstrip()


def _explained(heading: str, move: Data) -> str:
    lines = [f"{heading}: {in_hundred(move['error'])} lost at {move['kind']}"]
    lines += [f"  {capital(key)}: {move[key]['text']}" for key in ("played", "better")]
    return "\n".join(map(printable, lines))


def match_text(data: Data) -> str:
    home, away = (side["name"] for side in data["sides"])
    title = "{} {}-{} {}, analysed by {}".format(home, *data["score"], away, data["analyst"])
    rows = [[heading, *figures] for heading, figures in side_rows(data["sides"]).items()]
    worst = [
        _explained(f"Move {move['move']}, {SIDES[move['side']]} ({move['clock'].lower()})", move)
        for move in data["worst"][:LISTED]
    ]
    notes = "\n".join(map(printable, [title, *data["warnings"]]))
    return "\n\n".join([notes, _table(["", *SIDES], rows), UNIT, *worst])


def folder_text(data: Data) -> str:
    managers = data["managers"]
    analysts = " and ".join(dict.fromkeys(match["analyst"] for match in data["matches"]))
    notes = [f"{counted(len(data['matches']), 'replay')}, analysed by {analysts}", *data["warnings"]]
    notes += [f"Left out {cause}" for cause in data["skipped"]]
    if unfinished := sum(not match["finished"] for match in data["matches"]):
        notes.append(f"Cut short before full time: {counted(unfinished, 'replay')}.")
    columns = {"Matches": [str(each["matches"]) for each in managers], **side_rows(managers)}
    rows = [[each["name"], *figures] for each, *figures in zip(managers, *columns.values(), strict=True)]
    headings = [heading.removeprefix("Lost at ") for heading in columns]
    parts = ["\n".join(map(printable, notes)), _table(["", *headings], rows)]
    parts.append(f"Figures are for an average match; the last columns split its errors by kind of decision.\n{UNIT}")
    for each in managers:
        if kind := each["loses_most_at"]:
            share = each["errors"][kind] / each["error"]
            verdict = printable(f"{each['name']} loses most at {kind}: {share:.0%} of its error. Look at:")
            moves = [_explained(f"{move['file']}, move {move['move']}", move) for move in each["positions"]]
            parts.append("\n".join([verdict, *moves]))
    return "\n\n".join(parts)
