"""Measuring a rule set: how equals fare, whether stalling or cheating pays, and the rungs."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from soccero_agents.arena.ratings import goals_interval, share_interval
from soccero_agents.arena.records import FAULTS, NO_LIMIT, Interval
from soccero_agents.arena.scale import can_play, measurements, nearest_rule_set
from soccero_agents.arena.schedule import Schedule, enter
from soccero_agents.arena.tables import markdown
from soccero_agents.arena.tournaments import match, run_schedule
from soccero_agents.benchmark.offences import study_offences
from soccero_gym import InputError, Rules
from soccero_gym.errors import printable
from soccero_gym.files import AnyPath, shipped
from soccero_gym.rules.settings import EXTENDED_RULES, NEEDS

__all__ = ["among_equals", "measure", "measure_scale", "tables"]

SCALE_SEED = 2  # not the evaluation's

# How often a rule is used: a heading, and the counts that it adds up.
USES = {
    "shots": ["shot"],
    "passes": ["pass"],
    "tackles": ["tackle"],
    "offsides": ["offside"],
    "second touches": ["second_touch"],
    "time-wasting": ["time_wasting"],
    "keeper's attempts": ["keeper_beaten", "keeper_tips", "keeper_holds"],
    "balls in the air": ["air"],
    "headers": ["header"],
    "deflections": ["deflection"],
    "fouls": ["foul"],
    "yellow cards": ["yellow_card"],
    "sent off": ["sending_off"],
    "corners": ["corner"],
    "throw-ins": ["throw_in"],
    "goal kicks": ["goal_kick"],
    "penalties": ["penalty"],
    "start kicks": ["start_kick"],
    "retaken kicks": ["retake"],
    "free moves": ["free_move"],
}
_OWN_USES = {
    "intercept": "keeper's attempts",
    "more_goals": "keeper's attempts",
    "air": "balls in the air",
    "headers": "headers",
    "deflection": "deflections",
    "fouls": "fouls",
    "set_pieces": "free moves",
    "start_kick": "start kicks",
}


def _goals_a_match(goals: Any) -> dict[str, float]:
    found = goals_interval(goals)
    return dict(Interval.of(found.estimate, max(0, found.low), found.high))


def among_equals(
    manager: Any, rules: Rules | AnyPath, games: int, seed: int, workers: int | None, trust_zip: bool = False
) -> dict[str, Any]:
    """A manager against itself, with other dice in every game."""
    rules = Rules.load(rules)
    schedule = Schedule(rules, enter([manager, manager], rules, trust_zip), ((0, 1),), games, seed, paired=False)
    results = run_schedule(schedule, "match", {"workers": workers})
    pairing = results["pairings"][0]
    at_home = np.array(pairing["results"]) * np.resize([1, -1], games)
    counts = {
        name: sum(each["counts"][key] for each in results["managers"] for key in keys) for name, keys in USES.items()
    }
    return {
        "goals": _goals_a_match(np.sum(pairing["goals"], axis=1)),
        "draws": float(np.mean(at_home == 0)),
        "home_points": dict(share_interval((at_home + 1) / 2)),
        "uses": {name: count / games for name, count in counts.items()},
        "faults": sum(each["counts"][key] for each in results["managers"] for key in FAULTS),
    }


def _alone(rule: str) -> Rules:
    """The basic rules with this one, and with what it needs to have any effect."""
    needed = {**NEEDS, "more_goals": "intercept"}.get(rule, rule)
    return Rules.basic(**{rule: True, needed: True})


def measure(
    rule_sets: dict[str, Rules] | None,
    games: int,
    seed: int,
    workers: int | None,
    progress: Callable[[int, int], None],
    manager: str | None = None,
    trust_zip: bool = False,
) -> dict[str, Any]:
    """For the given rule sets; or else for both of ours, each extended rule alone, and each referee's card.

    A `manager` plays in place of `hard`, and only what depends on who plays is then measured.
    """
    sets = rule_sets or {"basic": Rules.basic(), "extended": Rules.extended()}
    is_whole = not rule_sets and manager is None
    alone = {rule: _alone(rule) for rule in ("more_goals", *EXTENDED_RULES)} if is_whole else {}
    cards = {name: Rules.extended(referee=name) for name in ("none", *shipped("referees"))} if is_whole else {}
    data: dict[str, Any] = {"games": games, "seed": seed, "rule_sets": {}, "alone": {}, "referees": {}}
    data["manager"] = "hard" if manager is None else manager
    strong = "hard-v0" if manager is None else manager
    jobs = [
        (part, name, rules)
        for part, each in (("rule_sets", sets), ("alone", alone), ("referees", cards))
        for name, rules in each.items()
    ]
    for done, (part, name, rules) in enumerate(jobs):
        progress(done, len(jobs))
        player, count = ("medium-v0", 25 * games) if part == "referees" else (strong, games)
        data[part][name] = found = among_equals(player, rules, count, seed, workers, trust_zip)
        if part == "rule_sets":
            stalling = match("staller-v0", strong, rules, games, seed, workers=workers, trust_zip=trust_zip)
            found["staller"] = stalling["pairings"][0]["points"]
            if manager is None:
                found["offences"] = [each._asdict() for each in study_offences(rules, games, seed=seed)]
    return data


def _shown(figure: dict[str, float], form: str) -> str:
    return format(Interval(**figure), form)


def _outcomes(found: dict[str, Any]) -> list[str]:
    return [_shown(found["goals"], ".2f"), f"{found['draws']:.0%}", _shown(found["home_points"], ".1%")]


def _verdict(finding: dict[str, Any]) -> str:
    gain = finding["best_gain"]
    margin = finding["margin"]
    return f"{gain:+.3f} +/- {margin:.3f}" + ", pays" * (gain > margin)


def tables(data: dict[str, Any]) -> Iterator[str]:
    sets = data["rule_sets"]
    games = data["games"]
    manager = printable(data["manager"])
    outcomes = ["goals a match", "draws", "home's points"]
    yield f"{manager} against itself, {games:,} games each, with 95% intervals:"
    rows = [[name, *_outcomes(each), _shown(each["staller"], ".1%")] for name, each in sets.items()]
    yield markdown(["rules", *outcomes, f"staller against {manager}"], rows)
    yield markdown(["a match", *sets], [[use, *(f"{each['uses'][use]:.2f}" for each in sets.values())] for use in USES])
    if faults := sum(each["faults"] for each in sets.values()):
        yield f"{manager} had {faults:,} faults, which shape these figures. `soccero match` gives their causes."
    rows = [
        [name, found["offence"], found["positions"], f"{found['mean_gain']:+.3f}", _verdict(found)]
        for name, each in sets.items()
        for found in each.get("offences", ())
    ]
    if rows:
        yield "Deliberate offences, in goals gained over the next ten turns:"
        yield markdown(["rules", "offence", "positions", "on average", "at best, over the best legal turn"], rows)
    if data["alone"]:
        yield "Each extended rule alone, on the basic rules, with any rule that it needs:"
        rows = [
            [name, *_outcomes(each), f"{each['uses'][_OWN_USES[name]]:.2f} {_OWN_USES[name]}"]
            for name, each in data["alone"].items()
        ]
        yield markdown(["rule", *outcomes, "a match"], rows)
    if data["referees"]:
        yield f"The referee's cards under the extended rules; medium against itself, {25 * games:,} games each:"
        uses = ("fouls", "yellow cards", "sent off", "penalties")
        rows = [
            [name, *(f"{each['uses'][use]:.3f}" for use in uses), *_outcomes(each)]
            for name, each in data["referees"].items()
        ]
        yield markdown(["card", *uses, *outcomes], rows)


def measure_scale(
    rules: Rules,
    games: int | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[dict[str, Any]]:
    """Rate the rungs under these rules, by the frozen scale's chain of matches outwards from `medium-v0`.

    It yields a row a rung, whose `margin` is half a 95% interval. `games` replaces each match's own number.
    """
    anchor, *links = measurements()[nearest_rule_set(rules)]
    found = {anchor["rung"]: anchor}
    yield anchor
    for link in (each for each in links if can_play(each["rung"], rules)):
        rung, neighbour, count = link["rung"], found[link["against"]], link["games"] if games is None else games
        results = match(rung, link["against"], rules, count, SCALE_SEED, workers=workers, progress=progress)
        (pairing,) = results.pairings
        lead = pairing.elo_difference
        if max(-lead.low, lead.high) >= NO_LIMIT:
            shares = f"{rung} takes {pairing.points:.1%} from {link['against']}"
            raise InputError(f"{shares}, which sets no limit to their distance; it needs more --games, or other rules")
        found[rung] = link | {
            "games": count,
            "points": round(pairing.points.estimate, 4),
            "rating": neighbour["rating"] + round(lead.estimate),
            "margin": round(math.hypot(neighbour["margin"], lead.margin), 1),
        }
        yield found[rung]
