"""`analyse`: a match explained. `analyse_folder`: where each manager in many replays goes wrong."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from soccero_agents.analysis.analyst import Analyst, handed_over, whole_turn
from soccero_agents.analysis.judging import Judgement, added, grade, judge, kind_of, side_totals
from soccero_agents.analysis.loading import load_replay
from soccero_agents.analysis.printing import folder_text, match_text
from soccero_agents.analysis.sentences import sentence, steps_of
from soccero_gym import Games, InputError, Rules
from soccero_gym.errors import shown, whole_number
from soccero_gym.files.models import reading
from soccero_gym.files.text import AnyPath, user_path
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.words import clock, counted
from soccero_gym.replay import Replay

FORMAT, FOLDER_FORMAT, VERSION = "soccero-analysis", "soccero-analyses", 1
MAX_MOVES = 20_000
LEAST_EXPLAINED, MOST_EXPLAINED = 5, 30  # of the worst moves; between the two, all that are not graded as good

Data = dict[str, Any]
Progress = Callable[[int, int], None]
POSITIONS = 3  # to look at, for each manager: this many of its costliest kind, and this many of any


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


class Summary:
    """`managers` has the totals of each name, least error first. `skipped` says why any file was left out."""

    def __init__(self) -> None:
        self.matches: list[Data] = []
        self.skipped: list[str] = []
        self.warnings: list[str] = []
        self._sides: dict[str, list[Data]] = defaultdict(list)
        self._positions: dict[str, list[Data]] = defaultdict(list)

    def add(self, file: Path, analysis: Analysis) -> None:
        about = {key: getattr(analysis, key) for key in ("analyst", "finished", "sides")}
        self.matches.append({"file": str(file), "score": list(analysis.replay.score), **about})
        for side, name in enumerate(analysis.replay.names):
            self._sides[name].append(analysis.sides[side] | {"matches": 1})
            self._positions[name] += [{"file": str(file), **each} for each in analysis.worst_of_each_kind(side)]

    @property
    def managers(self) -> list[Data]:
        totals = sorted((added(*each) for each in self._sides.items()), key=lambda each: each["error_per_turn"])
        return [each | {"positions": self._to_look_at(each["name"], each["loses_most_at"])} for each in totals]

    def _to_look_at(self, name: str, kind: str | None) -> list[Data]:
        ranked = sorted(self._positions[name], key=lambda each: -each["error"])
        typical = [each for each in ranked if each["kind"] == kind][:POSITIONS]
        return typical + [each for each in ranked[:POSITIONS] if each not in typical]

    def to_data(self) -> Data:
        keys = ("warnings", "skipped", "managers", "matches")
        return {"format": FOLDER_FORMAT, "version": VERSION, **{key: getattr(self, key) for key in keys}}

    def to_json(self) -> str:
        return json.dumps(self.to_data(), allow_nan=False)

    def __str__(self) -> str:
        return folder_text(self.to_data())


def replay_files(folder: AnyPath) -> list[Path]:
    """The JSON files in it, or in its `replays` if it is what `--out` wrote."""
    path = user_path(folder)
    if not path.is_dir():
        raise InputError(f"{folder}: {'not a folder' if path.exists() else 'no such folder'}")
    path = path / "replays" if (path / "replays").is_dir() else path
    if not (files := sorted(file for file in path.iterdir() if file.suffix.lower() == ".json")):
        raise InputError(f"{path} holds no replays; record some with soccero match A B --out DIR --replays")
    return files


def analyse_folder(folder: AnyPath, by: Any = None, progress: Progress | None = None) -> Summary:
    """Managers are told apart by their names in the replays. `progress(done, total)` counts files."""
    progress = checked_progress(progress)
    files, summary = replay_files(folder), Summary()

    @functools.cache
    def analyst_for(rules: Rules) -> Analyst:
        analyst = Analyst(rules, by)
        summary.warnings += [warning for warning in analyst.warnings if warning not in summary.warnings]
        return analyst

    for done, file in enumerate(files):
        progress(done, len(files))
        if (replay := _readable(file, summary.skipped)) is not None:
            analyst = analyst_for(replay.rules)
            with reading(file):
                summary.add(file, Analysis(replay, analyst, checked_progress(None)))
    if not summary.matches:
        raise InputError(f"no replay in {folder} can be analysed: {summary.skipped[0]}")
    progress(len(files), len(files))
    return summary


def _readable(file: Path, skipped: list[str]) -> Replay | None:
    try:
        replay = load_replay(file)
        with reading(file):
            return checked_length(replay)
    except InputError as error:
        skipped.append(str(error))
        return None
