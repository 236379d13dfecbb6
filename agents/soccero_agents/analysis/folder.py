"""`analyse_folder`: where each manager in many replays goes wrong."""

import functools
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.loading import load_replay
from soccero_agents.analysis.match import Analysis, Data, Progress, checked_length, checked_progress
from soccero_agents.analysis.printing import folder_text
from soccero_agents.analysis.totals import added
from soccero_gym import InputError, Rules
from soccero_gym.files.models import reading
from soccero_gym.files.text import AnyPath, user_path
from soccero_gym.replay import Replay

FORMAT, VERSION = "soccero-analyses", 1
POSITIONS = 3  # to look at, for each manager: this many of its costliest kind, and this many of any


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
        return {"format": FORMAT, "version": VERSION, **{key: getattr(self, key) for key in keys}}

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
