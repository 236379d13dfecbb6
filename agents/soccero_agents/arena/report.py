"""`Results` as one HTML page that loads nothing."""

import functools
import math
from collections.abc import Container
from pathlib import Path
from typing import Any

import jinja2

from soccero_agents.arena.records import FAULTS, NO_LIMIT, RUNG_MARK, Interval, Pairing, Record, Score, Standing
from soccero_gym import Rules

__all__ = ["report_html"]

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
LADDER_HEIGHT, LINE = 330, 17  # of the picture, and of a label in it


def _axis(ratings: list[Interval]) -> list[int]:
    """Round ticks that span every interval, but for its open ends."""
    ends = [end for each in ratings for end in (each.low, each.estimate, each.high) if abs(end) < NO_LIMIT]
    low, high = min(ends, default=1000), max(ends, default=1000)
    step = next((step for step in (10, 25, 50, 100, 250, 500, 1000) if (high - low) / step <= 6), 25_000)
    return list(range(math.floor(low / step) * step, math.floor(high / step) * step + step + 1, step))


def _ladder(score: Score) -> dict[str, Any]:
    """The picture of a score among the rungs: each thing's distance from the top."""
    rungs = score.ladder or {rung.name: rung.rating for agent in score.agents for rung in agent.rungs}
    spots = [*rungs.values(), score.estimate, *(each.estimate for each in score.agents)]
    top, bottom = max(spots) + 100, min(spots) - 100

    def depth(rating: float) -> float:
        return round(LADDER_HEIGHT * min(1, max(0, (top - rating) / (top - bottom))), 1)

    rows: list[dict[str, Any]] = []
    for name, rating in sorted(rungs.items(), key=lambda each: -each[1]):
        label = max(depth(rating), rows[-1]["label"] + LINE if rows else 0)  # clear of the one above
        rows.append({"name": name, "rating": rating, "y": depth(rating), "label": label})
    return {"rungs": rows, "depth": depth, "height": max([LADDER_HEIGHT, *(each["label"] + LINE for each in rows)])}


def _shades(counts: list[int]) -> list[tuple[int, float]]:
    """The squares that were used, shaded up to the busiest few: the kick-off would otherwise outshine the rest."""
    used = sorted(count for count in counts if count)
    ceiling = used[int(0.96 * (len(used) - 1))] if used else 1
    return [(square, round(min(1, count / ceiling) ** 0.7, 2)) for square, count in enumerate(counts) if count]


def _span(figure: Interval, form: str) -> str:
    return format(figure, form).partition(" ")[2][1:-1]


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"shown": format, "span": _span}
    return environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))


def report_html(results: Any) -> str:
    """The page of a `Results`. An evaluation's is about its agents, and the others' about every manager."""
    rules = Rules.from_data(results.rules)
    is_evaluation = results.kind == "evaluation"
    managers = results.subjects if is_evaluation else results.ranked
    rungs = {each.b for each in results.all_pairings} if is_evaluation else ()
    ladder = _ladder(results.scored) if results.scored else None
    ratings = [each.rating for manager in managers for each in (manager, manager.adjusted) if each and each.rating]
    cells: dict[tuple[str, str], Record] = {(each.a, each.b): each for each in results.pairings}
    rated = {each["name"]: each["rating"] for each in ladder["rungs"]} if ladder else {}

    def opponents(manager: Standing) -> list[Pairing]:
        own = [each for each in results.all_pairings if each.a == manager.name]
        return sorted(own, key=lambda each: (-rated.get(each.b.removesuffix(RUNG_MARK), 0), each.points.estimate))

    return _template().render(
        results=results,
        managers=managers,
        names={each.name: _own_name(each.name, rungs) for each in managers},
        rules_name="five_a_side" if rules == Rules.load("five_a_side") else results.rules_name,
        board=rules.board,
        turns=2 * rules.turns_per_half - 1,
        ladder=ladder,
        rung_mark=RUNG_MARK,
        rung_ratings=rated,
        opponents=opponents,
        ticks=_axis(ratings),
        cells=cells | {(each.b, each.a): each.reverse() for each in results.pairings},
        statistics=STATISTICS,
        faults=FAULTS,
        shades=_shades,
    )


def _own_name(name: str, rungs: Container[str]) -> str:
    """A rung that is evaluated is numbered to tell it from itself, which the page's columns do better."""
    return name.removesuffix(" #2") if name.removesuffix(" #2") in rungs else name
