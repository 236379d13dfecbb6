"""What must be said beside a score. The lines are stored with it, so old results print as they did."""

from typing import Any

from soccero_agents.arena.score import expected_share
from soccero_agents.arena.tables import FAULTS, spread

Data = dict[str, Any]


def score_notes(score: Data) -> list[str]:
    agents = score["agents"]
    lines = [f"On the scale {score['scale']}, where medium-v0 is 1000; a 95% interval from {score['games']:,} games."]
    if not score["comparable"]:
        lines = [
            f"Not comparable with other scores: these are rules of your own, and the rungs' ratings are those of "
            f"{score['scale']}. A 95% interval from {score['games']:,} games."
        ]
    if len(agents) > 1:
        lines.append(f"It is the mean of {len(agents)} seeds, and the interval covers seeds as well as games.")
    if "plain" in score:
        lines.append(f"It is without the luck. The plain results give {spread(score['plain'], '.0f')}.")
    for agent in agents:
        lines += [_nearest_games(agent, alone=len(agents) == 1), *_warnings(agent)]
    return lines


def _nearest_games(agent: Data, alone: bool) -> str:
    below = [each for each in agent["rungs"] if each["rating"] <= agent["estimate"]]
    above = [each for each in agent["rungs"] if each["rating"] > agent["estimate"]]
    taken = [
        f"{each['points']:.1%} from {each['name']} ({each['rating']}) in {each['games']:,} games"
        for each in below[-1:] + above[:1]
    ]
    own_score = "" if alone else f" scores {spread(agent, '.0f')}, and"
    return f"{agent['name']}{own_score} takes {' and '.join(taken)}."


def _warnings(agent: Data) -> list[str]:
    name = agent["name"]
    lines = []
    if agent["beyond"]:
        end = agent["rungs"][-1 if agent["beyond"] == "top" else 0]
        lines.append(
            f"{name} lies beyond the {agent['beyond']} of the scale, so its score is extrapolated from {end['name']}."
        )
    surprises = [
        f"{each['points']:.0%} from {each['name']} where its score predicts "
        f"{expected_share(agent['estimate'] - each['rating']):.0%}"
        for each in agent["rungs"]
        if not each["fits"]
    ]
    if surprises:
        lines.append(f"The results of {name} do not fit one rating: it takes {'; '.join(surprises)}.")
    if faults := [f"{count:,} {FAULTS[key]}" for key, count in agent["later_faults"].items() if count]:
        lines.append(f"In the games after the table's, {name} had {', '.join(faults)}.")
    return lines
