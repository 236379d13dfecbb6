"""`Results`: what an event found, and its files."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from soccero_agents.arena.plan import dice_seed
from soccero_agents.arena.report import report_html
from soccero_agents.arena.tables import as_text
from soccero_gym import InputError
from soccero_gym.files.atomic import write_atomically
from soccero_gym.files.models import check_format, read_json, reading
from soccero_gym.files.text import AnyPath

FORMAT, VERSION = "soccero-results", 1
MAX_BYTES = 500_000_000

_RECORD = ("games", "wins", "draws", "losses", "goals_for", "goals_against")


def _as_text_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(tuple("=+-@")) or value.startswith(tuple("\t\r\n"))
    )
    return f"'{value}" if is_formula else value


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
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_atomically(Path(folder, "results.json"), self.to_json().encode())
        write_atomically(Path(folder, "ratings.csv"), self._csv(self._rating_rows()))
        write_atomically(Path(folder, "games.csv"), self._csv(self._game_rows()))
        write_atomically(Path(folder, "report.html"), report_html(self.data).encode(errors="replace"))

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """From results.json, or the folder that holds it."""
        path = Path(path, "results.json") if Path(path).is_dir() else Path(path)
        data = read_json(path, MAX_BYTES)
        with reading(path):
            check_format(data, FORMAT, VERSION)
            try:
                as_text(data)
            except (KeyError, TypeError, ValueError, IndexError, ArithmeticError) as error:
                raise InputError(f"damaged: {error!r}") from None
        return cls(data)

    def _rating_rows(self) -> Iterator[dict[str, Any]]:
        for each in self.data["managers"]:
            rating = {
                f"rating_{key}".removesuffix("_estimate"): round(value, 1) for key, value in each["rating"].items()
            }
            faults = {key: each["counts"][key] for key in ("illegal", "errors", "sandglass", "forfeits")}
            record = {key: each[key] for key in _RECORD}
            whole_rules = json.dumps(self.data["rules"], separators=(",", ":"))
            yield {
                "manager": each["name"],
                **rating,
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
