"""Adding up a side's errors and luck, over a match or over many."""

from collections.abc import Sequence
from typing import Any

from soccero_agents.analysis.grading import GRADES, KINDS
from soccero_agents.analysis.judging import Judgement
from soccero_gym.render.moves import Move

Data = dict[str, Any]

OPEN = 0.2  # a match is open while both sides can expect this many points


def turn_weight(points: float) -> float:
    """Nothing costs much once a match is decided, so those turns must not water down a side's error a turn."""
    return min(1.0, points * (1 - points) / (OPEN * (1 - OPEN)))


def side_totals(
    side: int, name: str, played: Sequence[Move], judgements: Sequence[Judgement], moves: Sequence[Data]
) -> Data:
    turns: dict[tuple[int, int], float] = {}
    for move, judgement in zip(played, judgements, strict=True):
        state = move.before.record
        if state["turn_side"] == side:
            turns.setdefault((int(state["half"]), int(state["turn"])), turn_weight(judgement.points))
    own = [move for move in moves if move["side"] == side]
    totals = {
        "turns": len(turns),
        "open_turns": sum(turns.values(), 0.0),
        "error": sum((move["error"] for move in own), 0.0),
        "luck": (1 - 2 * side) * sum((move["luck"] for move in moves), 0.0),
        "goals": sum(move.scorer == side for move in played),
        "expected_goals": sum((each.expected_goals[side] for each in judgements), 0.0),
        "errors": {kind: sum((move["error"] for move in own if move["kind"] == kind), 0.0) for kind in KINDS},
        "grades": {mark: sum(move["grade"] == mark for move in own) for _, mark in GRADES},
    }
    return _named(name, totals)


def added(name: str, sides: Sequence[Data]) -> Data:
    """The totals of one manager's sides in several matches."""
    totals: Data = {}
    for key, first in sides[0].items():
        if isinstance(first, dict):
            totals[key] = {part: sum(side[key][part] for side in sides) for part in first}
        elif key not in ("name", "error_per_turn", "loses_most_at"):
            totals[key] = sum(side[key] for side in sides)
    return _named(name, totals)


def _named(name: str, totals: Data) -> Data:
    costliest = max(KINDS, key=totals["errors"].__getitem__) if totals["error"] else None
    per_turn = totals["error"] / max(1.0, totals["open_turns"])
    return {"name": name, "error_per_turn": per_turn, **totals, "loses_most_at": costliest}
