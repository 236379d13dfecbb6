"""An analysis in a player's words, for a terminal and for the pages."""

import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.console import Console
from rich.table import Table
from rich.text import Text

from soccero_agents.analysis.judging import GRADES, KINDS, in_hundred
from soccero_agents.analysis.odds import percent
from soccero_agents.analysis.sentences import named
from soccero_gym.errors import printable
from soccero_gym.render.words import SIDES, capital, counted

Data = dict[str, Any]

LISTED = 5  # of a match's worst moves
UNIT = "Errors and luck are in points of the match, where a win is 100 and a draw 50."
GRADING = "A blunder costs {:.0f} points or more, a mistake {:.0f} and an inaccuracy {:.0f}.".format(
    *(100 * least for least, _ in GRADES)
)


class Figure(NamedTuple):
    heading: str
    meaning: str
    values: list[str]


def figures(sides: Sequence[Data]) -> list[Figure]:
    """With a value for each side. Those of several matches are for one, on average."""

    def each(value: Callable[[Data], float], form: str) -> list[str]:
        return [format(value(side) / side.get("matches", 1), form) for side in sides]

    def lost(kind: str) -> list[str]:
        return each(lambda side: 100 * side["errors"][kind], ".1f")

    counting = each(lambda side: max(1.0, side["open_turns"]), ".1f")
    per_turn = [f"{100 * side['error_per_turn']:.2f}" for side in sides]
    return [
        Figure("Goals", "", each(lambda side: side["goals"], ".3g")),
        Figure(
            "Expected goals", "what its shots would score on average", each(lambda side: side["expected_goals"], ".2f")
        ),
        Figure("Luck", "points that the dice gave or took", each(lambda side: 100 * side["luck"], "+z.1f")),
        Figure("Points lost", "by all its errors", each(lambda side: 100 * side["error"], ".1f")),
        Figure("Turns that count", "a turn counts less once the match is as good as decided", counting),
        Figure("Error a turn", "points lost, over the turns that count", per_turn),
        Figure("Blunders", "errors of 6 points or more", each(lambda side: side["grades"]["blunder"], ".3g")),
        *(
            Figure(f"Lost {words}", "", lost(kind))
            for kind, words in KINDS.items()
            if any(s["errors"][kind] for s in sides)
        ),
    ]


def what_went_wrong(move: Data, names: Sequence[str]) -> str:
    """Such as "Blunder by Ann, when aiming the ball"."""
    grade = "small error" if move["grade"] == "good" else move["grade"]
    return named(f"{capital(grade)} by {SIDES[move['side']]}, {KINDS[move['kind']]}", names)


def compared(*plans: Data) -> list[list[str]]:
    """For each of three chances: its name, and its figure for each plan."""
    ball = ("Win the ball", "win_ball") if plans[0]["lose_ball"] is None else ("Lose the ball", "lose_ball")
    chances = (("Score", "goal"), ("Concede", "concede"), ball)
    return [[label, *(percent(plan[key]) for plan in plans)] for label, key in chances]


def weakness(manager: Data) -> str:
    if not (kind := manager["loses_most_at"]):
        return "made no error that the analyst could find."
    return f"loses most {KINDS[kind]}: {manager['errors'][kind] / manager['error']:.0%} of all that it loses."


def folder_notes(data: Data) -> tuple[str, list[str]]:
    """What was analysed, and any reasons for care."""
    analysts = " and ".join(dict.fromkeys(match["analyst"] for match in data["matches"]))
    notes = [*data["warnings"], *(f"Left out {cause}" for cause in data["skipped"])]
    if unfinished := sum(not match["finished"] for match in data["matches"]):
        notes.append(f"Cut short before full time: {counted(unfinished, 'replay')}.")
    return f"{counted(len(data['matches']), 'replay')}, analysed by {analysts}", notes


def _table(sides: Sequence[Data], *more: Figure) -> str:
    table = Table(box=None, pad_edge=False)
    for heading, justify in [("", "left"), *((side["name"], "right") for side in sides), ("", "left")]:
        table.add_column(Text(printable(heading)), justify=justify)  # type: ignore[arg-type]
    for heading, meaning, values in (*more, *figures(sides)):
        table.add_row(*map(Text, (heading, *values, meaning)))
    Console(file=(text := io.StringIO()), width=4000, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _explained(heading: str, move: Data, names: Sequence[str]) -> str:
    lines = [f"{heading}. {what_went_wrong(move, names)}: {in_hundred(move['error'])} points"]
    for key in ("played", "better"):
        chances = ", ".join(f"{label.lower()} {figure}" for label, figure in compared(move[key]))
        lines += [f"  {capital(key)}: {named(move[key]['text'], names)}"]
        lines += [f"    {move[key]['notation'] or 'No legal move'}. Within three turns: {chances}."]
    return "\n".join(map(printable, [*lines, f"  Why: {named(move['why'], names)}"]))


def match_text(title: str, warnings: Sequence[str], sides: Sequence[Data], worst: Sequence[Data]) -> str:
    names = [side["name"] for side in sides]
    moves = [_explained(f"Move {move['move']} ({move['clock'].lower()})", move, names) for move in worst]
    return "\n\n".join(["\n".join(map(printable, [title, *warnings])), _table(sides), f"{UNIT}\n{GRADING}", *moves])


def folder_text(data: Data) -> str:
    managers, (title, notes) = data["managers"], folder_notes(data)
    table = _table(
        managers, Figure("Matches", "the rest is for an average one", [str(each["matches"]) for each in managers])
    )
    parts = ["\n".join(map(printable, [title, *notes])), table, f"{UNIT}\n{GRADING}"]
    for each in managers:
        moves = [_explained(f"{move['file']}, move {move['move']}", move, move["names"]) for move in each["positions"]]
        parts.append("\n".join([printable(f"{each['name']} {weakness(each)}{' Look at:' * bool(moves)}"), *moves]))
    return "\n\n".join(parts)
