"""An analysis as one page: of a match, or of the managers in many."""

import itertools
from collections.abc import Sequence

from soccero_agents.analysis import Analysis, Summary
from soccero_agents.analysis.judging import GOOD, in_hundred
from soccero_agents.analysis.odds import standing
from soccero_agents.analysis.printing import GRADING, UNIT, compared, figures, folder_notes, weakness, what_went_wrong
from soccero_agents.analysis.sentences import kind_of_step, named, notation, sentence, steps_of
from soccero_agents.web.frames import Data, ground, rules_in_words, still
from soccero_agents.web.page import Link, page
from soccero_gym import Game
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.scene import Scene
from soccero_gym.render.words import SIDES

__all__ = ["report_page", "summary_page"]

_SCRIPTS = ("arrows.js", "comparison.js", "listing.js")


def report_page(analysis: Analysis, links: Sequence[Link] = ()) -> str:
    """The report on a match, as one HTML file that needs no server.

    Args:
        analysis: What `analyse` gave.
        links: Each is a text and an address, in which `{move}` stands for the number of moves played so far.

    Example:
        >>> Path("report.html").write_text(report_page(analyse("match.json")), encoding="utf-8")
    """
    replay = analysis.replay
    data = {
        "ground": ground(replay.rules, replay.names),
        "sides": [named(side, replay.names) for side in SIDES],  # as a sentence has them
        "about": f"{UNIT} Analysed by {analysis.analyst}. {rules_in_words(replay.rules)}",
        "grades": GRADING,
        "warnings": analysis.warnings,
        "totals": figures(analysis.sides),
        "worst": [each["move"] for each in analysis.worst],
        "stops": _stops(analysis),
        "links": links,
    }
    return page("report", (*_SCRIPTS, "graph.js"), data, "'none'", styles=("arrows.css",))


def summary_page(summary: Summary) -> str:
    """Where each manager of a folder loses most, with positions to open, as one HTML file that needs no server.

    Args:
        summary: What `analyse_folder` gave.
    """
    grounds: list[Data] = []

    def position(move: Data) -> Data:
        game, names = summary.position(move), move["names"]
        if (shared := ground(game.rules, SIDES)) not in grounds:
            grounds.append(shared)
        source = f"Move {move['move']} of {move['file']}"
        about = {"ground": grounds.index(shared), "names": names, "source": source}
        return about | {"frame": _frame(game, move["move"] - 1, names)} | _explained(move, names)

    title, notes = folder_notes(summary.to_data())
    managers = [
        {
            "name": each["name"],
            "verdict": f"It {weakness(each)} Its error a turn is {100 * each['error_per_turn']:.2f} points.",
            "totals": [("Matches", "", [str(each["matches"])]), *figures([each])],
            "positions": list(map(position, each["positions"])),
        }
        for each in summary.managers
    ]
    data = {"title": f"{title} · Soccero", "about": f"{title}. {UNIT} {GRADING}", "warnings": notes}
    return page(
        "summary", _SCRIPTS, data | {"managers": managers, "grounds": grounds}, "'none'", ("arrows.css", "report.css")
    )


def comparison(move: Data, names: Sequence[str]) -> Data:
    """What the page's `Comparison` shows, from a move's `played`, `better` and `why`."""
    plans = {key: move[key] for key in ("played", "better") if move[key]}
    shown = {
        key: {"text": named(plan["text"], names), "notation": plan["notation"], "steps": plan["steps"]}
        for key, plan in plans.items()
    }
    return shown | {"why": named(move["why"] or "", names), "chances": compared(*plans.values())}


def _explained(move: Data, names: Sequence[str]) -> Data:
    what, cost = what_went_wrong(move, names), in_hundred(move["error"])
    verdict = f"Move {move['move']}: {what}. It cost {cost} points in 100."
    return comparison(move, names) | {"verdict": verdict, "listed": (what, cost), "grade": move["grade"]}


def _stops(analysis: Analysis) -> list[Data]:
    """The positions that can be shown. Picking a player goes with his move, unless that move is explained."""
    replay, names = analysis.replay, analysis.replay.names
    moves = list(moves_from(replay.game(0), replay.moves))
    explained = {each["move"] - 1: each for each in analysis.worst}
    firsts = [
        index
        for index in range(len(moves))
        if index == 0 or index in explained or kind_of_step(moves[index - 1]) not in ("pick", "leave")
    ]
    points = [analysis.start, *(move["points"] for move in analysis.moves)]
    stops = []
    for first, stop in itertools.pairwise([*firsts, len(moves)]):
        what = _what_followed(moves[first:stop], analysis.moves[first:stop], names) | {"verdict": f"Move {first + 1}"}
        what |= _explained(explained[first], names) if first in explained else {}
        stops.append(_position(moves[first].before, first, points[first], names) | what)
    end = moves[-1].after if moves else replay.game()
    return [*stops, _position(end, len(moves), analysis.end, names) | {"verdict": "The end"}]


def _frame(game: Game, played: int, names: Sequence[str]) -> Data:
    return still(Scene.of(game, names), played) | {"legal": [], "rolls": []}


def _position(game: Game, played: int, points: float, names: Sequence[str]) -> Data:
    frame = _frame(game, played, names)
    told = ("" if game.over else f"{frame['situation']}. ") + f"{named(standing(game, points), names)}."
    return {"frame": frame, "points": round(points, 4), "standing": told}


def _what_followed(moves: Sequence[Move], entries: Sequence[Data], names: Sequence[str]) -> Data:
    text = " ".join(f"{remark.text}." for move in moves for remark in commentary(move))
    luck = sum(entry["luck"] for entry in entries)
    lucky = f"The dice were worth {in_hundred(abs(luck))} points to {SIDES[luck < 0]}." * (abs(luck) >= 0.001)
    return {
        "played": {
            "text": named(text or sentence(moves), names),
            "notation": notation(moves),
            "steps": steps_of(moves),
        },
        "luck": named(lucky, names),
        "grade": GOOD,
        "scorer": moves[-1].scorer,
    }
