"""Each move's error and luck, in expected points.

A position is worth the best line known from it: the analyst's, or the one that was played. So a bad plan is charged
at the action that left the better line, and the actions that carry it out cost nothing more.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst, ends_line, follow, line_points, outcome_points
from soccero_agents.analysis.odds import expected_goals
from soccero_agents.luck.rolls import Rolls
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.render.moves import Move
from soccero_gym.toolkit import HEADED_BALL, KICK, OPEN_PLAY, SHOOT

BATCH = 48  # moves judged at once, and then on to the end of the line
ROUNDING = 1e-5  # a smaller gain is none
KINDS = {  # of decision, each with a player's words for it
    "rolls": "when choosing the dice",
    "runs": "when running",
    "kicks": "when choosing whether to kick",
    "aims": "when aiming the ball",
    "free moves": "when lining up for a restart",
    "headers": "when heading",
}
GRADES = ((0.06, "blunder"), (0.03, "mistake"), (0.01, "inaccuracy"))  # from that many expected points
GOOD = "good"
Data = dict[str, Any]

OPEN = 0.2  # a match is open while both sides can expect this many points


class Judgement(NamedTuple):
    points: float  # home's, before the move, with best play
    error: float  # to the mover
    luck: float  # to home
    expected_goals: tuple[float, float]
    better: list[int]  # the better line; empty if the move was legal and had no error


def judge(analyst: Analyst, positions: Games, actions: Array, progress: Callable[[int, int], None]) -> list[Judgement]:
    """`positions` has one more than `actions`, which has -1 where no legal action was played."""
    ends = ends_line(positions[1:], positions.to_move[:-1]) | (actions < 0)
    judgements: list[Judgement] = []
    progress(0, len(actions))
    for first, stop in _batches(ends):
        before, after = positions[first:stop], positions[first + 1 : stop + 1]
        judgements += _judge_batch(analyst, before, actions[first:stop], after, ends[first:stop].copy())
        progress(stop, len(actions))
    return judgements


def _batches(ends: Array) -> Iterator[tuple[int, int]]:
    first = 0
    for stop in range(1, len(ends) + 1):
        if stop == len(ends) or (ends[stop - 1] and stop - first >= BATCH):
            yield first, stop
            first = stop


def _judge_batch(analyst: Analyst, before: Games, actions: Array, after: Games, ends: Array) -> list[Judgement]:
    played, luck, goals = np.zeros(len(actions)), np.zeros(len(actions)), np.zeros((len(actions), 2))
    movers = before.to_move
    if len(rows := np.flatnonzero(ends & (actions >= 0))):
        rolls = Rolls.of(before[rows], actions[rows], after[rows])
        values = outcome_points(analyst, rolls.outcomes, movers[rows][rolls.moves])
        played[rows], luck[rows] = rolls.means(values), rolls.luck(values)
        goals[rows] = expected_goals(before[rows], rolls)
    if len(rows := np.flatnonzero(actions < 0)):
        played[rows] = outcome_points(analyst, after[rows], movers[rows])
    if not ends[-1]:  # the replay stops in the middle of a line
        played[-1], ends[-1] = line_points(analyst, after[-1:], follow(analyst, after[-1:]))[0], True
    others = _other_lines(analyst, before, actions)
    judgements: list[Judgement] = []
    for move in reversed(range(len(actions))):
        points = float(played[move]) if ends[move] else judgements[-1].points
        sign = 1 - 2 * int(movers[move])
        gain, line = max(((sign * (value - points), line) for value, line in others[move]), default=(0.0, []))
        error = gain if gain > ROUNDING else 0.0
        better = line if error or actions[move] < 0 else []
        judgements.append(Judgement(points + sign * error, error, float(luck[move]), (*goals[move].tolist(),), better))
    return judgements[::-1]


def _other_lines(analyst: Analyst, before: Games, actions: Array) -> list[list[tuple[float, list[int]]]]:
    """By move, the analyst's lines that part from the match there, with home's expected points after each."""
    partings: dict[tuple[int, tuple[int, ...]], None] = {}
    for move, plan in enumerate(analyst.plans(before)):
        for step, (planned, action) in enumerate(zip(plan, actions[move:].tolist(), strict=False)):
            if planned != action:
                partings[move + step, tuple(plan[step:])] = None
                break
    others: list[list[tuple[float, list[int]]]] = [[] for _ in actions]
    if partings:
        moves, openings = zip(*partings, strict=True)
        lines = follow(analyst, before[moves], openings)
        for move, value, line in zip(moves, line_points(analyst, before[moves], lines).tolist(), lines, strict=True):
            others[move].append((value, line))
    return others


def grade(error: float) -> str:
    """By the figure that is shown, so that an error of "6.0" is a blunder."""
    return next((name for least, name in GRADES if float(in_hundred(error)) >= round(100 * least)), GOOD)


def in_hundred(points: float) -> str:
    """Expected points as people read them."""
    return f"{100 * points:.1f}"


def kind_of(game: Game, *actions: int) -> str:
    """Of a decision between those actions. Whether to shoot or pass at all counts among the kicks."""
    if game.phase in ("spot", "taker", "lift", "place"):
        return "free moves"
    if game.phase == "header" or (game.phase == "aim" and game.record["roll"] == HEADED_BALL):
        return "headers"
    if game.phase == "aim":
        return "aims"
    buttons = {action - game.rules.board.squares for action in actions}
    if buttons & {SHOOT, KICK} or game.record["restart"] != OPEN_PLAY:
        return "kicks"
    return "rolls" if game.phase == "declare" else "runs"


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
