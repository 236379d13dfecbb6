"""Each move's error and luck, in expected points.

A position is worth the best line known from it: the analyst's, or the one that was played. So a bad plan is charged
at the action that left the better line, and the actions that carry it out cost nothing more.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.lines import ends_line, follow, line_points, outcome_points
from soccero_agents.analysis.rolls import Rolls
from soccero_agents.analysis.shots import expected_goals
from soccero_gym import Games
from soccero_gym.compiling import Array

BATCH = 48  # moves judged at once, and then on to the end of the line
ROUNDING = 1e-5  # a smaller gain is none


class Judgement(NamedTuple):
    points: float  # home's, before the move, with best play
    error: float  # to the mover
    luck: float  # to home
    expected_goals: tuple[float, float]
    better: list[int]  # the better line; empty if the move was legal and had no error


def judge(analyst: Analyst, positions: Games, actions: Array, progress: Callable[[int, int], None]) -> list[Judgement]:
    """`positions` has one more than `actions`, which has -1 where no legal action was played."""
    ends = ends_line(positions[1:], positions.to_move[:-1]) | (actions < 0)
    judgements: list[Judgement] = []
    progress(0, len(actions))
    for first, stop in _batches(ends):
        before, after = positions[first:stop], positions[first + 1 : stop + 1]
        judgements += _judge_batch(analyst, before, actions[first:stop], after, ends[first:stop].copy())
        progress(stop, len(actions))
    return judgements


def _batches(ends: Array) -> Iterator[tuple[int, int]]:
    first = 0
    for stop in range(1, len(ends) + 1):
        if stop == len(ends) or (ends[stop - 1] and stop - first >= BATCH):
            yield first, stop
            first = stop


def _judge_batch(analyst: Analyst, before: Games, actions: Array, after: Games, ends: Array) -> list[Judgement]:
    played, luck, goals = np.zeros(len(actions)), np.zeros(len(actions)), np.zeros((len(actions), 2))
    movers = before.to_move
    if len(rows := np.flatnonzero(ends & (actions >= 0))):
        rolls = Rolls.of(before[rows], actions[rows], after[rows])
        values = outcome_points(analyst, rolls.outcomes, movers[rows][rolls.moves])
        played[rows], luck[rows] = rolls.means(values), rolls.luck(values)
        goals[rows] = expected_goals(before[rows], rolls)
    if len(rows := np.flatnonzero(actions < 0)):
        played[rows] = outcome_points(analyst, after[rows], movers[rows])
    if not ends[-1]:  # the replay stops in the middle of a line
        played[-1], ends[-1] = line_points(analyst, follow(analyst, after[-1:]))[0], True
    others = _other_lines(analyst, before, actions)
    judgements: list[Judgement] = []
    for move in reversed(range(len(actions))):
        points = float(played[move]) if ends[move] else judgements[-1].points
        sign = 1 - 2 * int(movers[move])
        gain, line = max(((sign * (value - points), line) for value, line in others[move]), default=(0.0, []))
        error = gain if gain > ROUNDING else 0.0
        better = line if error or actions[move] < 0 else []
        judgements.append(Judgement(points + sign * error, error, float(luck[move]), (*goals[move].tolist(),), better))
    return judgements[::-1]


def _other_lines(analyst: Analyst, before: Games, actions: Array) -> list[list[tuple[float, list[int]]]]:
    """By move, the analyst's lines that part from the match there, with home's expected points after each."""
    partings: dict[tuple[int, tuple[int, ...]], None] = {}
    for move, plan in enumerate(analyst.plans(before)):
        for step, (planned, action) in enumerate(zip(plan, actions[move:].tolist(), strict=False)):
            if planned != action:
                partings[move + step, tuple(plan[step:])] = None
                break
    others: list[list[tuple[float, list[int]]]] = [[] for _ in actions]
    if partings:
        moves, openings = zip(*partings, strict=True)
        lines = follow(analyst, before[moves], openings)
        for move, value, line in zip(moves, line_points(analyst, lines).tolist(), lines.actions, strict=True):
            others[move].append((value, line))
    return others
