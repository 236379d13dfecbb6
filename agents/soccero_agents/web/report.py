"""A match's analysis as one page."""

import itertools
from collections.abc import Sequence

from soccero_agents.analysis import Analysis
from soccero_agents.analysis.odds import standing
from soccero_agents.analysis.printing import UNIT, side_rows
from soccero_agents.analysis.sentences import kind_of_step, steps_of
from soccero_agents.web.frames import Data, ground, named, still
from soccero_agents.web.page import page
from soccero_gym import Game, InputError
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.scene import Scene
from soccero_gym.render.words import SIDES


def report_page(analysis: Analysis, play_on: str | None = None, back: str | None = None) -> str:
    """One file that needs no server. A server may add two links: `back`, and `play_on` from the position shown.

    In `play_on`, `{move}` stands for the number of moves played so far, and `{side}`, if it is there, for 0 or 1.
    """
    if play_on is not None and "{move}" not in play_on:
        raise InputError("the link to play on needs {move} in it")
    replay = analysis.replay
    data = {
        "ground": ground(replay.rules, replay.names),
        "sides": [named(side, replay.names) for side in SIDES],  # as a sentence has them
        "about": f"Analysed by {analysis.analyst}. Rules: {replay.rules}.",
        "warnings": analysis.warnings,
        "totals": side_rows(analysis.sides),
        "unit": UNIT,
        "worst": [each["move"] for each in analysis.worst],
        "stops": _stops(analysis),
        "playOn": play_on,
        "back": back,
    }
    return page("report", ("arrows.js", "graph.js"), data, "'none'", styles=("arrows.css",))


def _stops(analysis: Analysis) -> list[Data]:
    """The positions that can be shown. Picking a player goes with his move, unless that move is explained."""
    replay = analysis.replay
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
        what = _what_followed(moves[first:stop], analysis.moves[first:stop], replay.names)
        if story := explained.get(first):
            what |= {
                key: story[key] | {"text": named(story[key]["text"], replay.names)} for key in ("played", "better")
            }
            what |= {key: story[key] for key in ("error", "grade", "kind")}
        stops.append(_position(moves[first].before, first, points[first], replay.names) | what)
    end = moves[-1].after if moves else replay.game()
    return [*stops, _position(end, len(moves), analysis.end, replay.names)]


def _position(game: Game, played: int, points: float, names: Sequence[str]) -> Data:
    frame: Data = still(Scene.of(game, names), played) | {"legal": [], "rolls": []}
    return {"frame": frame, "points": round(points, 4), "standing": named(standing(game, points), names)}


def _what_followed(moves: Sequence[Move], entries: Sequence[Data], names: Sequence[str]) -> Data:
    worst = max(entries, key=lambda entry: entry["error"])
    text = " ".join(f"{remark.text}." for move in moves for remark in commentary(move))
    return {
        "played": {"text": named(text, names), "steps": steps_of(moves)},
        "error": round(worst["error"], 4),
        "luck": round(sum(entry["luck"] for entry in entries), 4),
        "grade": worst["grade"],
        "kind": worst["kind"],
        "scorer": moves[-1].scorer,
    }
