"""The self-contained HTML report."""

import math
from pathlib import Path
from typing import Any

import jinja2

from soccero_agents.arena.tables import FAULTS, caption, ranked, score_lines, spread, verdicts
from soccero_gym import Rules

# The rows of the statistics table: a heading, and the counts that it adds up.
STATISTICS = {
    "Shots": ["shot"],
    "Shots saved by the keeper": ["keeper_tips", "keeper_holds", "penalty_saved"],
    "Passes completed": ["pass"],
    "Balls played to an opponent": ["interception"],
    "Headers": ["header"],
    "Tackles": ["tackle"],
    "Tackles won": ["tackle_won"],
    "Fouls": ["foul", "hand_ball", "carrying", "position"],
    "Offsides": ["offside"],
    "Corners": ["corner"],
    "Free kicks": ["direct", "indirect"],
    "Penalties": ["penalty"],
    "Throw-ins": ["throw_in"],
    "Goal kicks and start kicks": ["goal_kick", "start_kick"],
    "Free moves": ["free_move"],
    "Yellow cards": ["yellow_card"],
    "Players sent off": ["sending_off"],
}


def _axis(ratings: list[dict[str, float]]) -> list[int]:
    """Round ticks that span every interval."""
    low = min(each["low"] for each in ratings)
    high = max(each["high"] for each in ratings)
    step = next((step for step in (10, 25, 50, 100, 250, 500, 1000) if (high - low) / step <= 6), 2500)
    return list(range(math.floor(low / step) * step, math.floor(high / step) * step + step + 1, step))


def _head_to_head(data: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    cells = {}
    for each in data["pairings"]:
        points = each["points"]
        record = (each["wins"], each["draws"], each["losses"])
        reverse = {"estimate": 1 - points["estimate"], "low": 1 - points["high"], "high": 1 - points["low"]}
        cells[each["a"], each["b"]] = {"points": points, "record": record}
        cells[each["b"], each["a"]] = {"points": reverse, "record": record[::-1]}
    return cells


def _shades(counts: list[int]) -> list[tuple[int, float]]:
    """The squares that were used, shaded up to the busiest few: the kick-off would otherwise outshine the rest."""
    used = sorted(count for count in counts if count)
    ceiling = used[int(0.96 * (len(used) - 1))] if used else 1
    return [(square, round(min(1, count / ceiling) ** 0.7, 2)) for square, count in enumerate(counts) if count]


def report_html(data: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    managers = ranked(data)
    rules = Rules.from_data(data["rules"])
    luck = bool(data.get("luck"))
    ratings = [each["rating"] for each in managers] + [each["adjusted"]["rating"] for each in managers if luck]
    return template.render(
        data=data,
        managers=managers,
        board=rules.board,
        turns=2 * rules.turns_per_half - 1,
        caption=caption(data),
        verdicts=verdicts(data),
        score=score_lines(data),
        ticks=_axis(ratings),
        luck=luck,
        cells=_head_to_head(data),
        statistics=STATISTICS,
        faults=FAULTS,
        spread=spread,
        shades=_shades,
    )
