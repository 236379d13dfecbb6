"""What comes of a line in the next few turns, if the analyst plays on for both sides."""

from typing import NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst, Lines, follow
from soccero_gym import Games
from soccero_gym.compiling import Array

TURNS = 3  # this one, the reply, and the next
FINEST = 1 / 48  # after the first turn, less likely ways for play to go on stand in for each other


class Prospects(NamedTuple):
    """Chances, by line and for its side."""

    goal_now: Array  # exact
    goal: Array
    concede: Array
    turnover: Array  # that the ball changes sides before any goal


def prospects(analyst: Analyst, start: Games, lines: Lines) -> Prospects:
    """Of lines from the one match in `start`. Play stops at a goal and at the end of the half."""
    side, owner = start.to_move[0], start.states["last_side"][0]
    found = Prospects(*np.zeros((4, len(lines.actions))))
    origins = np.arange(len(lines.actions))
    chances, turns, changed = np.ones(len(origins)), np.zeros(len(origins), int), np.zeros(len(origins), bool)
    while True:
        games, parents, probabilities = lines.outcomes()
        origins, chances, turns, changed = (
            origins[parents],
            chances[parents] * probabilities,
            turns[parents],
            changed[parents],
        )
        scored, conceded = (games.score - start.score).T[[side, 1 - side]] > 0
        stopped = games.happened("goal") | games.happened("half_time") | games.over
        changes = ~changed & ~stopped & (games.states["last_side"] != owner)
        for total, cases in zip(found, (scored & (turns == 0), scored, conceded, changes), strict=True):
            np.add.at(total, origins, chances * cases)
        turns, changed = turns + games.happened("turn_end"), changed | changes
        chances = _thinned(origins, chances * (~stopped & (turns < TURNS)), turns > 0)
        if not len(going := np.flatnonzero(chances)):
            return found
        origins, chances, turns, changed = origins[going], chances[going], turns[going], changed[going]
        lines = follow(analyst, games[going], hasty=True)


def _thinned(origins: Array, chances: Array, may_go: Array) -> Array:
    """Systematic resampling of the unlikely cases, which keeps each line's total."""
    chances = chances.copy()
    unlikely = may_go & (chances > 0) & (chances < FINEST)
    for origin in np.unique(origins[unlikely]):
        rows = np.flatnonzero(unlikely & (origins == origin))
        sums = np.cumsum(chances[rows])
        draws = max(1, round(sums[-1] / FINEST))
        drawn = np.searchsorted(sums, (np.arange(draws) + 0.5) / draws * sums[-1])
        chances[rows] = np.bincount(drawn, minlength=len(rows)) * sums[-1] / draws
    return chances
