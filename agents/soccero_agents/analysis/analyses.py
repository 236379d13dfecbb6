"""`analyse`: a match explained. `analyse_folder`: where each manager in many replays goes wrong."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst, handed_over, whole_turn
from soccero_agents.analysis.judging import KINDS, Judgement, added, grade, judge, kind_of, side_totals
from soccero_agents.analysis.loading import load_replay
from soccero_agents.analysis.printing import LISTED, folder_text, match_text
from soccero_agents.analysis.prospects import difference, prospects
from soccero_agents.analysis.sentences import plan_of
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.errors import shown, whole_number
from soccero_gym.files import AnyPath, reading, user_path
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.words import clock, counted
from soccero_gym.replay import Replay

FORMAT, FOLDER_FORMAT, VERSION = "soccero-analysis", "soccero-analyses", 1
MAX_MOVES = 20_000
LEAST_EXPLAINED = 5  # of the worst moves, even if they are graded as good

Data = dict[str, Any]
Progress = Callable[[int, int], None]
POSITIONS = 3  # to look at, for each manager: this many of its costliest kind, and this many of any


class Analysis:
    """The keys of its JSON are its attributes too. Moves are numbered from 1, as in a replay's commentary."""

    def __init__(self, replay: Replay, analyst: Analyst, progress: Progress) -> None:
        self.replay, self.analyst, self.warnings = checked_length(replay), analyst.name, list(analyst.warnings)
        self._explained: dict[int, Data] = {}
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
        """Every inaccuracy, mistake and blunder, the costliest first, each as `explain` gives it."""
        return self.explain_worst()

    def explain_worst(self, progress: Progress | None = None) -> list[Data]:
        """`worst`, with `progress(done, total)` as it is worked out."""
        graded = sum(sum(side["grades"].values()) for side in self.sides)
        return self._explain_all(self._ranked[: max(LEAST_EXPLAINED, graded)], checked_progress(progress))

    def explain(self, number: int) -> Data:
        """The rest of the turn as it was played from that move on and, if there was one, the better plan and why."""
        return self._explain_all([whole_number("the move", number, 1, len(self.moves))], checked_progress(None))[0]

    def position(self, number: int) -> Game:
        """Before that move."""
        return self._played[number - 1].before.clone()

    def _explain_all(self, numbers: Sequence[int], progress: Progress) -> list[Data]:
        for done, number in enumerate(numbers):
            progress(done, len(numbers))
            if number not in self._explained:
                self._explained[number] = self._explain(number)
        return [self._explained[number] for number in numbers]

    def _explain(self, number: int) -> Data:
        game, line = self._played[number - 1].before, self._judgements[number - 1].better
        ends = np.flatnonzero(self._handed_over[number - 1 :])
        plans = [self._played[number - 1 : number + ends[0] if len(ends) else None]]
        plans += [whole_turn(self._analyst, game, line)] if line else []
        found = prospects(self._analyst, plans)
        played, *better = (plan_of(plan) | each.to_data(game) for plan, each in zip(plans, found, strict=True))
        return {
            "move": number,
            "clock": clock(game),
            **{key: self.moves[number - 1][key] for key in ("side", "kind", "error", "grade")},
            "played": played,
            "better": better[0] if line else None,
            "why": difference(game, *found) if line else None,
        }

    def to_data(self) -> Data:
        """What `--json` prints."""
        about = {"format": FORMAT, "version": VERSION, "rules": self.replay.rules.to_data()}
        keys = ("analyst", "warnings", "finished", "start", "end", "sides", "worst", "moves")
        return {**about, "score": list(self.replay.score), **{key: getattr(self, key) for key in keys}}

    def to_json(self) -> str:
        """`to_data` as text."""
        return json.dumps(self.to_data(), allow_nan=False)

    def __str__(self) -> str:
        home, away = self.replay.names
        title = "{} {}-{} {}, analysed by {}".format(home, *self.replay.score, away, self.analyst)
        return match_text(title, self.warnings, self.sides, list(map(self.explain, self._ranked[:LISTED])))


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


def checked_length(replay: Replay) -> Replay:
    if len(replay) > MAX_MOVES:
        raise InputError(f"an analysis takes up to {MAX_MOVES:,} moves, and this replay has {len(replay):,}")
    return replay


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function (done, total), not {shown(progress)}")
    return progress or (lambda done, total: None)


def analyse(
    replay: Replay | AnyPath, by: Any = None, progress: Progress | None = None, *, trust_zip: bool = False
) -> Analysis:
    """Every move's error and luck.

    Args:
        replay: A replay, or its file.
        by: Who judges: any manager that has no memory. By default `champion-v0`, or `hard` on a board that has none.
        progress: Called as `progress(done, total)` with counts of moves.
        trust_zip: Allow `by` to be a `.zip` of Stable-Baselines3, which holds pickles.

    Example:
        >>> analyse("match/replays/1-2-0000.json").worst[0]["why"]
    """
    progress = checked_progress(progress)
    replay = replay if isinstance(replay, Replay) else load_replay(replay)
    return Analysis(replay, Analyst(replay.rules, by, trust_zip), progress)


class ErrorRate(NamedTuple):
    """An error a turn, in expected points where a win is 1, and the name of whoever judged it."""

    value: float
    analyst: str


def error_per_turn(replays: Iterable[Replay | AnyPath], sides: Iterable[int], by: Any = None) -> ErrorRate:
    """One manager's error a turn over some matches.

    Args:
        replays: Replays, or their files.
        sides: For each, 0 if the manager was at home and 1 if away.
        by: Who judges, as for `analyse`.

    Example:
        >>> error_per_turn(["first.json", "return.json"], [0, 1]).value
    """
    replays, sides = list(replays), [whole_number("a side", side, 0, 1) for side in sides]
    if not replays or len(replays) != len(sides):
        raise InputError(f"give a side for each of one or more replays, not {len(sides)} for {len(replays)}")
    analyst_for = functools.cache(lambda rules: Analyst(rules, by))
    loaded = (each if isinstance(each, Replay) else load_replay(each) for each in replays)
    analyses = (Analysis(replay, analyst_for(replay.rules), checked_progress(None)) for replay in loaded)
    names, totals = zip(
        *((each.analyst, each.sides[side]) for each, side in zip(analyses, sides, strict=True)), strict=True
    )
    return ErrorRate(added("", totals)["error_per_turn"], " and ".join(dict.fromkeys(names)))


class _Error(NamedTuple):
    size: float
    kind: str
    file: Path
    number: int
    analysis: Analysis


class Summary:
    """`managers` has the totals of each name, least error first. `skipped` says why any file was left out."""

    def __init__(self) -> None:
        self.matches: list[Data] = []
        self.skipped: list[str] = []
        self.warnings: list[str] = []
        self._sides: dict[str, list[Data]] = defaultdict(list)
        self._errors: dict[str, list[_Error]] = defaultdict(list)  # the costliest few of each kind, in that order

    def add(self, file: Path, analysis: Analysis) -> None:
        """Count one more match. Of each side's errors of a kind, only the costliest can be a position to look at."""
        about = {key: getattr(analysis, key) for key in ("analyst", "finished", "sides")}
        self.matches.append({"file": str(file), "score": list(analysis.replay.score), **about})
        for side, name in enumerate(analysis.replay.names):
            self._sides[name].append(analysis.sides[side] | {"matches": 1})
            own = sorted(
                (m["error"], -number, m["kind"]) for number, m in enumerate(analysis.moves, 1) if m["side"] == side
            )
            worst = {kind: _Error(size, kind, file, -number, analysis) for size, number, kind in own if size}
            ranked = sorted([*self._errors[name], *worst.values()], key=lambda error: -error.size)
            kept = (error for kind in KINDS for error in [each for each in ranked if each.kind == kind][:POSITIONS])
            self._errors[name] = sorted(kept, key=lambda error: -error.size)

    @property
    def managers(self) -> list[Data]:
        """Each has `positions` to look at, as `Analysis.explain` gives them, with their `file` and `names`."""
        totals = sorted((added(*each) for each in self._sides.items()), key=lambda each: each["error_per_turn"])
        return [each | {"positions": self._to_look_at(each["name"], each["loses_most_at"])} for each in totals]

    def position(self, move: Data) -> Game:
        """Before one of the managers' `positions`."""
        errors = (error for errors in self._errors.values() for error in errors)
        return next(error for error in errors if str(error.file) == move["file"]).analysis.position(move["move"])

    def _to_look_at(self, name: str, kind: str | None) -> list[Data]:
        ranked = self._errors[name]
        typical = [error for error in ranked if error.kind == kind]
        positions = []
        for error in typical + [error for error in ranked[:POSITIONS] if error.kind != kind]:
            move, names = error.analysis.explain(error.number), list(error.analysis.replay.names)
            if names[0] == names[1]:
                names[1 - move["side"]] = "its twin"
            positions.append({"file": str(error.file), "names": names, **move})
        return positions

    def to_data(self) -> Data:
        """What `--json` prints."""
        keys = ("warnings", "skipped", "managers", "matches")
        return {"format": FOLDER_FORMAT, "version": VERSION, **{key: getattr(self, key) for key in keys}}

    def to_json(self) -> str:
        """`to_data` as text."""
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


def analyse_folder(
    folder: AnyPath, by: Any = None, progress: Progress | None = None, *, trust_zip: bool = False
) -> Summary:
    """Where each manager in many replays goes wrong. Managers are told apart by their names in the replays.

    Args:
        folder: One of replays, or one that `--out` wrote.
        by: Who judges, as for `analyse`.
        progress: Called as `progress(done, total)` with counts of files.
        trust_zip: Allow `by` to be a `.zip` of Stable-Baselines3, which holds pickles.

    Example:
        >>> analyse_folder("match").managers[0]["loses_most_at"]
    """
    progress = checked_progress(progress)
    files, summary = replay_files(folder), Summary()

    @functools.cache
    def analyst_for(rules: Rules) -> Analyst:
        analyst = Analyst(rules, by, trust_zip)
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
