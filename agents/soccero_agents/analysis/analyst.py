"""Who judges a match: a manager that proposes moves, and an evaluator that values the positions they lead to.

A line is a side's actions up to the one that rolls dice or hands play over. Lines are compared by where they lead:
over every roll, to the end of the turn, where the evaluator is asked.
"""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.analysis.odds import best_aims, points_of_leads
from soccero_agents.luck.rolls import Rolls, modelled_differences
from soccero_agents.managers.common.design import END, NARROWEST
from soccero_agents.managers.saved import find_card, read_card
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.search.evaluating import evaluated
from soccero_gym import Board, Game, Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.files.text import AnyPath
from soccero_gym.managers import ask, manager_from
from soccero_gym.managers.finding import without_variant
from soccero_gym.managers.kinds import name_of
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.stepping.checks import checked_actions
from soccero_gym.toolkit import DECLARE

AS_GOOD = 0.001  # in expected points


class Analyst:
    """`by` is any manager: by default `champion-v0`, or `hard` on a board that has none.

    A manager with no evaluator of its own gets the goal model of `--luck`. No answer depends on a match's dice to come.
    """

    def __init__(self, rules: Rules | AnyPath, by: Any = None) -> None:
        self.rules = Rules.load(rules)
        if by is None:
            by = "hard" if Board().differences(self.rules.board) else "champion-v0"
        self._manager: Any = manager_from(by, self.rules)
        self.name = name_of(self._manager)
        self._valuer: Any = self._manager
        if isinstance(by, str) and without_variant(by) != by and not Path(by).exists():
            self._valuer = manager_from(without_variant(by), self.rules)
        self._hasty = self._manager
        if isinstance(self._valuer, NetworkManager):
            self._hasty = self._valuer.greedy()
            self._hasty.width = self._valuer.network.playout_width
        if isinstance(self._manager, NetworkManager):
            self._manager = self._manager.greedy()
        if not _has_values(self._valuer):
            self._valuer = None
        self.warnings = self._warnings()

    def plans(self, games: Games, hasty: bool = False) -> list[list[int]]:
        """For each unfinished match, its action and any that it means to follow with. `hasty` searches less widely."""
        manager = self._hasty if hasty else self._manager
        if isinstance(manager, NetworkManager):
            return [[each for each in plan if each != END] for plan in manager.plan(Games(games).states).tolist()]
        rows = np.arange(len(games))
        streams = np.ones(len(games), np.uint64)
        answer = ask(manager, self.rules, games.states, streams, rows, np.random.default_rng(0)) if len(games) else []
        actions = checked_actions(answer, games.states, rows, self.rules.board.actions, True, "the analyst's ")
        return [[action] for action in actions.tolist()]

    def points(self, games: Games) -> Array:
        """Home's expected points, from 0 to 1, at a glance. They are known where a match is over."""
        points = (1 + games.result) / 2
        if len(rows := np.flatnonzero(~games.over)):
            points[rows] = self._glance(games[rows])
        return points

    def _glance(self, games: Games) -> Array:
        games.deal(1, 0)
        if isinstance(self._valuer, NetworkManager):
            results = self._valuer.forecast(games).result
        elif self._valuer is not None:
            results = evaluated(self._valuer.evaluate, Games(games))[1]
        else:
            certain = Rolls(games, np.arange(len(games)), np.ones(len(games)), np.ones(len(games), bool))
            return points_of_leads(games, modelled_differences(certain)[:, 0])
        return np.clip((1 + results.astype(float) * (1 - 2 * games.to_move)) / 2, 0, 1)

    def _warnings(self) -> list[str]:
        if self._valuer is None:
            return [f"{self.name} has no value network, so a small goal model values its moves: the figures are rough."]
        trained_for = _training_rules(self._valuer)
        if trained_for is None or trained_for == self.rules:
            return []
        return [f"{self.name} was not trained for these rules, {self.rules}, but for {trained_for}: trust it less."]


def _has_values(manager: Any) -> bool:
    """A policy that was exported without its value network expects nothing of any position."""
    if isinstance(manager, NetworkManager):
        return bool(manager.network.score(Games.new(manager.rules, 1, seed=0).states, NARROWEST, True).values.any())
    return hasattr(manager, "evaluate")


def _training_rules(manager: Any) -> Rules | None:
    """None if they are not recorded."""
    if not isinstance(manager, NetworkManager):
        return None
    name = manager.name.removesuffix("+greedy")
    if name.startswith("champion-v"):
        return Rules.load(manager.rules.changes()[0])
    try:
        return Rules.from_data(read_card(find_card(Path(name))).rules)
    except (InputError, OSError):
        return None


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
        (line,) = follow(analyst, Games([game])).actions


def _telling_roll(analyst: Analyst, outcomes: Games, probabilities: Array) -> int:
    """The likeliest to score, or else the likeliest. Of equally likely ones, the lowest that does best."""
    scoring = probabilities * best_aims(outcomes)
    weights = scoring if scoring.any() else probabilities
    rows = np.flatnonzero(np.isclose(weights, weights.max()))
    points = outcome_points(analyst, outcomes[rows], outcomes.to_move[rows]) * (1 - 2 * outcomes.to_move[rows])
    return int(rows[np.argmax(points >= points.max() - AS_GOOD)])
