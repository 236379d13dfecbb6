"""`analyse`: a match explained."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.coaching.sentences import sentence
from soccero_agents.analysis.coaching.steps import steps_of
from soccero_agents.analysis.coaching.turns import whole_turn
from soccero_agents.analysis.grading import grade, kind_of
from soccero_agents.analysis.judging import Judgement, judge
from soccero_agents.analysis.lines import handed_over
from soccero_agents.analysis.loading import load_replay
from soccero_agents.analysis.printing import match_text
from soccero_agents.analysis.totals import side_totals
from soccero_gym import Games, InputError
from soccero_gym.errors import shown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.words import clock, counted
from soccero_gym.replay import Replay

FORMAT, VERSION = "soccero-analysis", 1
MAX_MOVES = 20_000
LEAST_EXPLAINED, MOST_EXPLAINED = 5, 30  # of the worst moves; between the two, all that are not graded as good

Data = dict[str, Any]
Progress = Callable[[int, int], None]


class Analysis:
    """The keys of its JSON are its attributes too. Moves are numbered from 1, as in a replay's commentary."""

    def __init__(self, replay: Replay, analyst: Analyst, progress: Progress) -> None:
        self.replay, self.analyst, self.warnings = checked_length(replay), analyst.name, list(analyst.warnings)
        self._analyst = analyst
        self._played = played = list(moves_from(replay.game(0), replay.moves))
        positions = Games([replay.game(0), *(move.after for move in played)])
        positions.deal(1, 0)
        actions = np.array([-1 if move.action is None else move.action for move in played], np.int64)
        self._judgements = judgements = judge(analyst, positions, actions, progress)
        self._handed_over = handed_over(positions[1:], positions.to_move[:-1])
        self.finished = bool(positions.over[-1])
        if not self.finished:
            self.warnings.append(f"The replay stops before full time, after {counted(len(played), 'move')}.")
        self.end = float(analyst.points(positions[-1:])[0])
        points = [*(each.points for each in judgements), self.end]
        self.start = points[0]
        self.moves = list(map(_entry, played, judgements, points[1:]))
        self.sides = [side_totals(side, replay.names[side], played, judgements, self.moves) for side in (0, 1)]
        errors = {number: move["error"] for number, move in enumerate(self.moves, 1) if move["error"]}
        self._ranked = sorted(errors, key=errors.__getitem__, reverse=True)

    @functools.cached_property
    def worst(self) -> list[Data]:
        """The costliest moves, each as `explain` gives it."""
        graded = sum(sum(side["grades"].values()) for side in self.sides)
        return list(map(self.explain, self._ranked[: min(max(LEAST_EXPLAINED, graded), MOST_EXPLAINED)]))

    def worst_of_each_kind(self, side: int) -> list[Data]:
        """The side's costliest move at each kind of decision."""
        own = [number for number in reversed(self._ranked) if self.moves[number - 1]["side"] == side]
        return list(map(self.explain, {self.moves[number - 1]["kind"]: number for number in own}.values()))

    def explain(self, number: int) -> Data:
        """The rest of the turn as it was played from that move on, and the better plan if there was one."""
        move = self._played[whole_number("the move", number, 1, len(self.moves)) - 1]
        line = self._judgements[number - 1].better
        ends = np.flatnonzero(self._handed_over[number - 1 :])
        played = self._played[number - 1 : number + ends[0] if len(ends) else None]
        return {
            "move": number,
            "clock": clock(move.before),
            **{key: self.moves[number - 1][key] for key in ("side", "kind", "error", "grade")},
            "played": _plan(played),
            "better": _plan(whole_turn(self._analyst, move.before, line)) if line else None,
        }

    def to_data(self) -> Data:
        about = {"format": FORMAT, "version": VERSION, "rules": self.replay.rules.to_data()}
        keys = ("analyst", "warnings", "finished", "start", "end", "sides", "worst", "moves")
        return {**about, "score": list(self.replay.score), **{key: getattr(self, key) for key in keys}}

    def to_json(self) -> str:
        return json.dumps(self.to_data(), allow_nan=False)

    def __str__(self) -> str:
        return match_text(self.to_data())


def _entry(move: Move, judgement: Judgement, points_after: float) -> Data:
    best = judgement.better[0] if judgement.better else int(move.action or 0)
    return {
        "side": move.side,
        "action": move.number,
        "best": best,
        "error": judgement.error,
        "luck": judgement.luck,
        "revision": points_after - judgement.points - judgement.luck + (1 - 2 * move.side) * judgement.error,
        "points": points_after,
        "kind": kind_of(move.before, move.number, best),
        "grade": grade(judgement.error),
    }


def _plan(moves: Sequence[Move]) -> Data:
    return {"text": sentence(moves), "steps": steps_of(moves)}


def checked_length(replay: Replay) -> Replay:
    if len(replay) > MAX_MOVES:
        raise InputError(f"an analysis takes up to {MAX_MOVES:,} moves, and this replay has {len(replay):,}")
    return replay


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function (done, total), not {shown(progress)}")
    return progress or (lambda done, total: None)


def analyse(replay: Replay | AnyPath, by: Any = None, progress: Progress | None = None) -> Analysis:
    """Every move's error and luck, in a replay or its file, as judged by any manager: by default `champion-v0`.

    `progress(done, total)` is called with counts of moves.
    """
    progress = checked_progress(progress)
    replay = replay if isinstance(replay, Replay) else load_replay(replay)
    return Analysis(replay, Analyst(replay.rules, by), progress)
