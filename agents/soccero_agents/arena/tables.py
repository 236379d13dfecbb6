"""Results as tables for a terminal. They are Markdown too, to paste into a paper's source."""

from collections.abc import Sequence
from typing import Any

from soccero_gym.errors import printable

FAULTS = {"illegal": "illegal actions", "errors": "errors", "sandglass": "late moves", "forfeits": "forfeits"}


def markdown(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """The first column is aligned left, the others right."""
    cells = [[printable(str(cell), "?").replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    aligned = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in aligned)


def spread(value: dict[str, float], form: str) -> str:
    """An estimate with its interval."""
    return f"{value['estimate']:{form}} ({value['low']:{form}} to {value['high']:{form}})"


def _record(each: dict[str, Any]) -> list[str]:
    goals = f"{each['goals_for'] / each['games']:.2f} : {each['goals_against'] / each['games']:.2f}"
    return [f"{each['wins']}-{each['draws']}-{each['losses']}", goals, spread(each["points"], ".1%")]


_RECORD = ["W-D-L", "goals a match", "points (95%)"]


def _ratings(data: dict[str, Any]) -> list[str]:
    rows = [[each["name"], spread(each["rating"], ".0f"), *_record(each)] for each in ranked(data)]
    header = ["manager", "Elo (95%)", *_RECORD]
    if data.get("luck"):
        header += ["Elo without the luck", "points without the luck"]
        for row, each in zip(rows, ranked(data), strict=True):
            row += [spread(each["adjusted"]["rating"], ".0f"), spread(each["adjusted"]["points"], ".1%")]
    return [markdown(header, rows), "", f"{data['anchor'] or 'The mean'} is fixed at 1000."]


def ranked(data: dict[str, Any]) -> list[dict[str, Any]]:
    """The managers, the strongest first."""
    return sorted(data["managers"], key=lambda each: -_surest(data, each)["rating"]["estimate"])


def _surest(data: dict[str, Any], entry: dict[str, Any]) -> dict[str, Any]:
    """A manager's or a pairing's figures: without the luck, if there are such."""
    surest: dict[str, Any] = entry["adjusted"] if data.get("luck") else entry
    return surest


def _against(data: dict[str, Any], manager: dict[str, Any]) -> list[str]:
    pairings = [each for each in data["pairings"] if each["a"] == manager["name"]]
    rows = [[each["b"], *_record(each), spread(each["elo_difference"], "+.0f")] for each in pairings]
    if len(rows) > 1:
        rows.append(["all", *_record(manager), ""])
    lines = [markdown([f"{manager['name']} against", *_RECORD, "Elo difference (95%)"], rows), ""]
    if data.get("luck"):
        lines += [
            markdown(["without the luck", *_LUCK], [[each["b"], *_luck_cells(each)] for each in pairings]),
            "",
        ]
    return lines


_LUCK = ["points (95%)", "Elo difference (95%)", "goal difference (95%)", "plain goal difference"]


def _luck_cells(pairing: dict[str, Any]) -> list[str]:
    adjusted = pairing["adjusted"]
    return [
        spread(adjusted["points"], ".1%"),
        spread(adjusted["elo_difference"], "+.0f"),
        spread(adjusted["goal_difference"], "+.2f"),
        spread(pairing["goal_difference"], "+.2f"),
    ]


def verdicts(data: dict[str, Any]) -> list[str]:
    """What the sequential test found in each pairing."""
    lines = []
    for each in data["pairings"] if data["until"] else ():
        is_ahead = _surest(data, each)["points"]["estimate"] > 0.5
        names = (each["a"], each["b"]) if is_ahead else (each["b"], each["a"])
        found = "{} is stronger than {}" if each["told_apart"] else "{} and {} were not told apart"
        lines.append(f"{found.format(*names)} after {each['games']:,} games.")
    return lines


def score_lines(data: dict[str, Any]) -> list[str]:
    """An evaluation's one figure, and what must be said about it."""
    score = data.get("score")
    return [] if score is None else [f"Score: {spread(score, '.0f')}", *score.get("notes", ())]


def _faults(data: dict[str, Any]) -> list[str]:
    lines = []
    for each in data["managers"]:
        if counts := [f"{each['counts'][key]:,} {words}" for key, words in FAULTS.items() if each["counts"][key]]:
            lines.append(
                f"{each['name']}: {', '.join(counts)}" + (f" ({each['complaint']})" if each["complaint"] else "")
            )
    return lines


def caption(data: dict[str, Any]) -> str:
    games = f"{'up to ' * data['until']}{data['games_per_pairing']:,} games a pair"
    luck = f"; adjusted by {data['luck']}" if data.get("luck") else ""
    version = data["versions"]["soccero_gym"]
    return f"Rules: {data['rules_name']}; {games}; seed {data['seed']}{luck}; Soccero Gym {version}."


def as_text(data: dict[str, Any]) -> str:
    if data["kind"] == "tournament":
        table = _ratings(data)
    else:
        agents = data.get("agents") or [data["managers"][0]["name"]]
        table = [line for each in data["managers"] if each["name"] in agents for line in _against(data, each)]
    lines = [caption(data), *verdicts(data), *_faults(data), *score_lines(data)]
    return "\n".join([*table, *(printable(line, "?") for line in lines)])
