"""Playing on with the analyst, and what that is worth.

A line is a side's actions up to the one that rolls dice or hands play over. Lines are compared by where they lead:
over every roll, to the end of the turn, where the evaluator is asked.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.toolkit import DECLARE


class Lines(NamedTuple):
    actions: list[list[int]]
    before_last: Games

    @property
    def last_actions(self) -> Array:
        return np.array([line[-1] for line in self.actions], np.int64)

    def outcomes(self) -> tuple[Games, Array, Array]:
        return self.before_last.outcomes(self.last_actions)

    def only(self, rows: Sequence[int]) -> "Lines":
        return Lines([self.actions[row] for row in rows], self.before_last[rows])


def handed_over(after: Games, movers: Array) -> Array:
    """Whether the last move ended the turn, or the mover's free moves."""
    return np.asarray((after.to_move != movers) | (after.states["phase"] == DECLARE) | after.happened("turn_end"))


def ends_line(after: Games, movers: Array) -> Array:
    return np.asarray(handed_over(after, movers) | (after.states["rolled"] > 0))


def follow(analyst: Analyst, games: Games, openings: Sequence[Sequence[int]] = (), hasty: bool = False) -> Lines:
    """The analyst's line in each unfinished match, after that match's opening actions if there are any."""
    games = Games(games)
    games.deal(1, 0)  # they fall only at a line's last action, whose result is not kept
    movers = games.to_move
    lines = Lines([[] for _ in movers], Games(games))
    queues = [deque(opening) for opening in openings or [()] * len(games)]
    rows = np.arange(len(games))
    while len(rows):
        if undecided := [row for row in rows.tolist() if not queues[row]]:
            for row, plan in zip(undecided, analyst.plans(games[undecided], hasty), strict=True):
                queues[row].extend(plan)
        for row in rows.tolist():
            lines.actions[row].append(queues[row].popleft())
        lines.before_last[rows] = games[rows]
        games.step([lines.actions[row][-1] for row in rows], rows)
        rows = rows[~ends_line(games[rows], movers[rows])]
    return lines


def line_points(analyst: Analyst, lines: Lines) -> Array:
    """Home's expected points after each."""
    outcomes, parents, probabilities = lines.outcomes()
    points = outcome_points(analyst, outcomes, lines.before_last.to_move[parents])
    return np.bincount(parents, probabilities * points, len(lines.actions))


def outcome_points(analyst: Analyst, outcomes: Games, movers: Array) -> Array:
    """Home's expected points where lines have led. If the mover's turn goes on, the analyst finishes it."""
    points = np.empty(len(outcomes))
    settled = handed_over(outcomes, movers)
    points[settled] = analyst.points(outcomes[np.flatnonzero(settled)])
    if len(going := np.flatnonzero(~settled)):
        points[going] = line_points(analyst, follow(analyst, outcomes[going], hasty=True))
    return points
