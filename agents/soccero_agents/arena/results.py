"""`Results`: what an event found, and its files."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any, Self

from soccero_agents.arena.plan import dice_seed
from soccero_agents.arena.report import report_html
from soccero_agents.arena.stored import check_results
from soccero_agents.arena.tables import as_text
from soccero_gym.files.atomic import write_atomically
from soccero_gym.files.models import check_format, read_json, reading
from soccero_gym.files.text import AnyPath, user_path

FORMAT, VERSION = "soccero-results", 2  # version 2 can hold an evaluation of several agents
MAX_BYTES = 500_000_000

_RECORD = ("games", "wins", "draws", "losses", "goals_for", "goals_against")


def _as_text_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@")) or value.startswith(tuple("\t\r\n"))
    )
    return f"'{value}" if is_formula else value


def _columns(name: str, rating: dict[str, float]) -> dict[str, float]:
    return {f"{name}_{key}".removesuffix("_estimate"): round(rating[key], 1) for key in ("estimate", "low", "high")}


def _adjusted_game(pairing: dict[str, Any], game: int) -> dict[str, float]:
    """For home, who is `b` in the odd games."""
    by_game = pairing["adjusted"]["by_game"]
    points = by_game["points"][game]
    goals = by_game["goal_difference"][game]
    return {
        "adjusted_home_points": round(1 - points, 5) if game % 2 else points,
        "adjusted_goal_difference": -goals if game % 2 else goals,
    }


class Results:
    """`results[key]` reads the JSON data, which docs/evaluation.md describes. `print(results)` gives the table."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __str__(self) -> str:
        return as_text(self.data)

    @property
    def ratings(self) -> dict[str, dict[str, float]]:
        """Each manager's `estimate`, `low` and `high`, by name."""
        return {each["name"]: each["rating"] for each in self.data["managers"]}

    @property
    def score(self) -> dict[str, Any] | None:
        """An evaluation's `estimate`, `low` and `high` on the fixed scale. Other events have none."""
        return self.data.get("score")

    def to_json(self) -> str:
        return json.dumps(self.data, allow_nan=False)

    def save(self, folder: AnyPath) -> None:
        """Write results.json, ratings.csv, games.csv and report.html."""
        folder = user_path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / "results.json", self.to_json().encode())
        write_atomically(folder / "ratings.csv", self._csv(self._rating_rows()))
        write_atomically(folder / "games.csv", self._csv(self._game_rows()))
        write_atomically(folder / "report.html", report_html(self.data).encode(errors="replace"))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """From results.json, or the folder that holds it."""
        path = user_path(path)
        path = path / "results.json" if path.is_dir() else path
        data = read_json(path, MAX_BYTES)
        with reading(path):
            check_format(data, FORMAT, VERSION)
            check_results(data)
        return cls(data)

    def _rating_rows(self) -> Iterator[dict[str, Any]]:
        for each in self.data["managers"]:
            adjusted = _columns("adjusted_rating", each["adjusted"]["rating"]) if self.data.get("luck") else {}
            faults = {key: each["counts"][key] for key in ("illegal", "errors", "sandglass", "forfeits")}
            record = {key: each[key] for key in _RECORD}
            whole_rules = json.dumps(self.data["rules"], separators=(",", ":"))
            yield {
                "manager": each["name"],
                **_columns("rating", each["rating"]),
                **adjusted,
                **record,
                **faults,
                "sha256": each["sha256"],
                "settings": whole_rules,
            }

    def _game_rows(self) -> Iterator[dict[str, Any]]:
        for pairing in self.data["pairings"]:
            forfeited = set(pairing["forfeited"])
            for game, (result, goals) in enumerate(zip(pairing["results"], pairing["goals"], strict=True)):
                home, away = (game % 2, 1 - game % 2)
                names = (pairing["a"], pairing["b"])
                yield {
                    "game": game,
                    "home": names[home],
                    "away": names[away],
                    "home_goals": goals[home],
                    "away_goals": goals[away],
                    "winner": names[result < 0] if result else "",
                    "forfeit": int(game in forfeited),
                    "dice_seed": dice_seed(self.data["seed"], game),
                    **(_adjusted_game(pairing, game) if self.data.get("luck") else {}),
                }

    def _csv(self, rows: Iterator[dict[str, Any]]) -> bytes:
        versions = " ".join(f"{name} {number}" for name, number in self.data["versions"].items())
        source = {"rules": self.data["rules_name"], "seed": self.data["seed"], "versions": versions}
        text = io.StringIO()
        writer = csv.writer(text)
        for number, row in enumerate(rows):
            if number == 0:
                writer.writerow([*row, *source])
            writer.writerow(map(_as_text_cell, [*row.values(), *source.values()]))
        return text.getvalue().encode(errors="replace")
