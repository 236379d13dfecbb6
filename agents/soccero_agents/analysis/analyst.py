"""Who judges a match: a manager that proposes moves, and an opinion that values the positions they lead to.

A line is a side's actions up to the one that rolls dice or hands play over. Lines are compared by where they lead:
over every roll, to the end of the turn, where the opinion is asked.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from soccero_agents.analysis.odds import best_aims, points_of_leads
from soccero_agents.core import END, Policy, evaluator, expectation, policy_of
from soccero_agents.luck.rolls import modelled_differences, positions
from soccero_agents.managers.saved import other_rules
from soccero_gym import Board, Game, Games, Rules
from soccero_gym.compiling import Array
from soccero_gym.files import AnyPath
from soccero_gym.managers import ManagerSpec, name_of
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.states import checked_actions
from soccero_gym.toolkit import DECLARE

AS_GOOD = 0.001  # in expected points

Lines = Sequence[Sequence[int]]


class Analyst:
    """`by` is any manager that has no memory: by default `champion-v0`, or `hard` on a board that has none.

    One with no values of its own gets the goal model of `--luck`. No answer depends on a match's dice to come.
    """

    def __init__(self, rules: Rules | AnyPath, by: Any = None, trust_zip: bool = False) -> None:
        self.rules = Rules.load(rules)
        if by is None:
            by = "hard" if Board().differences(self.rules.board) else "champion-v0"
        spec = ManagerSpec.of(by, self.rules, trust_zip=trust_zip)
        manager = spec.load()
        self.name = name_of(manager)
        self.policy, self.hasty = (_checked(policy_of(manager, self.rules, hasty)) for hasty in (False, True))
        opinion = evaluator(manager, self.rules, required=False)
        self._opinion = opinion if opinion is not None and opinion.has_values else None
        self.warnings = self._warnings(spec)

    def plans(self, games: Games, hasty: bool = False) -> list[list[int]]:
        """For each unfinished match, its action and any that it means to follow with. `hasty` searches less widely."""
        plans = (self.hasty if hasty else self.policy)(games).tolist()
        return [[action for action in plan if action != END] for plan in plans]

    def quick_policy(self) -> Policy:
        """The hasty one, which thinks about each position once, however many ways lead there."""
        known: dict[bytes, list[int]] = {}

        def policy(games: Games) -> Array:
            keys = list(map(bytes, positions(games)))
            new = {key: row for row, key in enumerate(keys) if key not in known}
            known.update(zip(new, self.plans(games[list(new.values())], hasty=True), strict=True))
            return as_plans([known[key] for key in keys])

        return policy

    def points(self, games: Games) -> Array:
        """Home's expected points, from 0 to 1, at a glance. They are known where a match is over."""
        games = Games(games)
        games.deal(1, 0)
        if self._opinion is not None:
            return np.clip((1 + self._opinion.results(games)) / 2, 0, 1)
        points = (1 + games.result) / 2
        if len(rows := np.flatnonzero(~games.over)):
            leads = modelled_differences(games[rows], np.ones(len(rows)))[:, 0]
            points[rows] = points_of_leads(games[rows], leads)
        return points

    def _warnings(self, spec: ManagerSpec) -> list[str]:
        if self._opinion is None:
            return [f"{self.name} can suggest moves but cannot judge a position, so the figures are rough."]
        if spec.form == "saved":
            differ = bool(other_rules(spec.target, self.rules))
        else:
            learnt = self._opinion.trained_for or self.rules
            differ = learnt.replace(turns_per_half=self.rules.turns_per_half) != self.rules
        return [f"{self.name} learnt the game under other rules, so its advice and figures may be off."] * differ


def _checked(policy: Policy) -> Policy:
    def checked(games: Games) -> Array:
        if not len(games):
            return np.empty((0, 1), np.int64)
        copies = Games(games)
        copies.deal(1, 0)
        plans = policy(copies)
        checked_actions(
            plans[:, 0], games.states, np.arange(len(games)), games.rules.board.actions, True, "the analyst's "
        )
        return np.asarray(plans)

    return checked


def as_plans(lines: Lines) -> Array:
    longest = max(map(len, lines), default=1)
    return np.array([[*line, *[END] * (longest - len(line))] for line in lines], np.int64).reshape(-1, longest)


def handed_over(after: Games, movers: Array) -> Array:
    """Whether the last move ended the turn, or the mover's free moves."""
    return np.asarray((after.to_move != movers) | (after.states["phase"] == DECLARE) | after.happened("turn_end"))


def ends_line(after: Games, movers: Array) -> Array:
    return np.asarray(handed_over(after, movers) | (after.states["rolled"] > 0))


def follow(analyst: Analyst, games: Games, openings: Lines = ()) -> list[list[int]]:
    """The analyst's line in each unfinished match, after that match's opening actions if there are any."""
    games = Games(games)
    games.deal(1, 0)  # they fall only at a line's last action, whose result is not kept
    movers = games.to_move
    lines: list[list[int]] = [[] for _ in movers]
    queues = [deque(opening) for opening in openings or [()] * len(games)]
    rows = np.arange(len(games))
    while len(rows):
        if undecided := [row for row in rows.tolist() if not queues[row]]:
            for row, plan in zip(undecided, analyst.plans(games[undecided]), strict=True):
                queues[row].extend(plan)
        for row in rows.tolist():
            lines[row].append(queues[row].popleft())
        games.step([lines[row][-1] for row in rows], rows)
        rows = rows[~ends_line(games[rows], movers[rows])]
    return lines


def line_points(analyst: Analyst, games: Games, lines: Lines | None = None) -> Array:
    """Home's expected points after a line in each match, or none, once the analyst has finished the mover's turn."""
    movers = games.to_move
    return expectation(
        games,
        analyst.hasty,
        lambda ends: analyst.points(ends.games),
        first=None if lines is None else as_plans(lines),
        stop=lambda at: handed_over(at.games, movers[at.roots]),
    )


def outcome_points(analyst: Analyst, outcomes: Games, movers: Array) -> Array:
    """Home's expected points where lines have led. If the mover's turn goes on, the analyst finishes it."""
    points = np.empty(len(outcomes))
    settled = handed_over(outcomes, movers)
    points[settled] = analyst.points(outcomes[np.flatnonzero(settled)])
    if len(going := np.flatnonzero(~settled)):
        points[going] = line_points(analyst, outcomes[going])
    return points


def whole_turn(analyst: Analyst, game: Game, line: Sequence[int]) -> list[Move]:
    """The line's moves, and the analyst's after a telling roll. Only a move's `before` shows how the last roll fell."""
    moves: list[Move] = []
    while True:
        moves += moves_from(game.clone(seed=0), line)
        outcomes, _, probabilities = Games([moves[-1].before]).outcomes([line[-1]])
        going = np.flatnonzero(~handed_over(outcomes, np.full(len(outcomes), moves[0].side)))
        if not len(going) or not moves[-1].button:
            return moves
        game = outcomes[int(going[_telling_roll(analyst, outcomes[going], probabilities[going])])]
        (line,) = follow(analyst, Games([game]))


def _telling_roll(analyst: Analyst, outcomes: Games, probabilities: Array) -> int:
    """The likeliest to score, or else the likeliest. Of equally likely ones, the lowest that does best."""
    scoring = probabilities * best_aims(outcomes)
    weights = scoring if scoring.any() else probabilities
    rows = np.flatnonzero(np.isclose(weights, weights.max()))
    points = outcome_points(analyst, outcomes[rows], outcomes.to_move[rows]) * (1 - 2 * outcomes.to_move[rows])
    return int(rows[np.argmax(points >= points.max() - AS_GOOD)])
