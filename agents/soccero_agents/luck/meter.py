"""Adding up the luck of a batch of games while they are played, and taking it out of their results.

Each column of a game's luck has a mean of 0. So has any mix of them that was chosen without looking at that game,
and the mix that is subtracted is the one that best explains the goal differences of other games.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.luck.rolls import Rolls, ScoringRates, leads_by, standard_values
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array, Indices
from soccero_gym.errors import shown
from soccero_gym.files import AnyPath
from soccero_gym.states import as_bytes, from_bytes

LUCK_VERSION = "luck-v0"  # changes with the evaluators, since totals of two versions cannot be mixed
BATCH = 300  # rolls valued at once, which bounds the memory for their outcomes
FOLDS = 10
RIDGE = 2.0  # in goals squared: holds the weights down and together while the games are few
STAGE = 100  # games


def folds(games: int) -> Array:
    """Games `2k` and `2k + 1` may share their dice, so they stay together."""
    return np.arange(games) // 2 % FOLDS


class _Moves(NamedTuple):
    rows: Array
    before: Array  # as bytes
    actions: Array
    after: Array


class _Valued(NamedTuple):
    """By outcome, and seen from the side that the meter follows."""

    rows: Array
    is_ours: Array  # whether that side rolled
    surprises: Array
    goal_differences: Array  # expected, by evaluator
    turns_left: Array
    points: Array  # where the match is over, and otherwise NaN


class LuckMeter:
    """The luck of one side in each of some games between two managers.

    Args:
        rules: A name, a path or a `Rules`.
        sides: For each game, 0 to follow home or 1 to follow away.
        evaluator: Replaces ours. It is any manager or network that has values, or a function from a `Games` to the
            goals that the side to move can expect to gain from there on, of shape (matches,).

    Example:
        >>> meter = LuckMeter("basic", sides=np.zeros(len(games), int))
        >>> meter.add(rows, before, actions, games[rows])  # after every step
        >>> points, goal_differences = without_luck(games.result, games.score @ [1, -1], meter.totals())
    """

    def __init__(self, rules: Rules | AnyPath, sides: Array, evaluator: Any = None) -> None:
        self.rules = Rules.load(rules)
        self._sides = np.asarray(sides)
        if self._sides.ndim != 1 or not np.isin(self._sides, (0, 1)).all():
            raise InputError("sides must have a 0 for home or a 1 for away, for each game")
        self._sides = self._sides.astype(np.int64)
        self._leads_by = None if evaluator is None else leads_by(evaluator, self.rules)
        self._leads = np.zeros(len(self._sides))
        self._waiting: list[_Moves] = []
        self._waiting_rolls = 0
        self._valued = [self._value(Rolls.none(self.rules), np.empty(0, int), np.empty(0, int))]

    def add(self, rows: Indices, before: Games, actions: Array, after: Games) -> None:
        """In the games `rows`, the `actions` turned `before` into `after`. Moves that roll nothing are passed over.

        So are illegal ones and the sandglass. That is settled before their dice fall, so the mean stays true.
        """
        rows, actions = self._checked(rows, before, actions, after)
        self._leads[rows] = (after.score @ [1, -1]) * (1 - 2 * self._sides[rows])
        rolled = np.flatnonzero((after.states["rolled"] > 0) & (actions >= 0) & (actions < self.rules.board.actions))
        if len(rolled):
            moves = _Moves(rows, as_bytes(before.states), actions, as_bytes(after.states))
            self._waiting.append(_Moves(*(column[rolled] for column in moves)))
            self._waiting_rolls += len(rolled)
        if self._waiting_rolls >= BATCH:
            self._value_waiting()

    def _checked(self, rows: Array, before: Games, actions: Array, after: Games) -> tuple[Array, Array]:
        for name, games in (("before", before), ("after", after)):
            if not isinstance(games, Games) or games.rules != self.rules:
                raise InputError(f"{name} must be a Games under this meter's rules, {self.rules}, not {shown(games)}")
        rows, actions, count = np.asarray(rows), np.asarray(actions), len(self._sides)
        if rows.size and not (rows.dtype.kind in "iu" and actions.dtype.kind in "iu"):
            raise InputError(f"rows and actions must be whole numbers, not {rows.dtype} and {actions.dtype}")
        if not rows.shape == actions.shape == (len(before),) == (len(after),):
            sizes = f"{rows.size}, {len(before)}, {actions.size} and {len(after)}"
            raise InputError(f"rows, before, actions and after need one entry for each move, but have {sizes}")
        if len(outside := rows[(rows < 0) | (rows >= count)]):
            raise InputError(f"this meter was given the sides of {count} games, so it has no game {outside[0]}")
        return rows.astype(np.int64), actions.astype(np.int64)

    def totals(self) -> Array:
        """For `without_luck`. By game: the luck in goals, by who rolled and by evaluator; then the same in points."""
        self._value_waiting()
        valued = _Valued(*map(np.concatenate, zip(*self._valued, strict=True)))
        columns = [
            np.bincount(valued.rows, valued.surprises * (valued.is_ours == ours) * values, len(self._sides))
            for unit in (valued.goal_differences, self._expected_points(valued))
            for ours in (True, False)
            for values in unit.T
        ]
        return np.column_stack(columns).astype(float)

    def _value_waiting(self) -> None:
        if not self._waiting:
            return
        waiting = _Moves(*map(np.concatenate, zip(*self._waiting, strict=True)))
        masks = Games.wrap(self.rules, from_bytes(waiting.before)).action_masks()
        legal = np.flatnonzero(masks[np.arange(len(masks)), waiting.actions])
        for first in range(0, len(legal), 2 * BATCH):
            moves = _Moves(*(column[legal[first : first + 2 * BATCH]] for column in waiting))
            before, after = (Games.wrap(self.rules, from_bytes(each)) for each in (moves.before, moves.after))
            self._valued.append(self._value(Rolls.of(before, moves.actions, after), moves.rows, before.to_move))
        self._waiting.clear()
        self._waiting_rolls = 0

    def _value(self, rolls: Rolls, rows: Array, movers: Array) -> _Valued:
        outcomes = rolls.outcomes
        sides = self._sides[rows][rolls.moves]
        signs = 1 - 2 * sides
        homes = standard_values(rolls, sides) if self._leads_by is None else self._leads_by(outcomes)[:, None]
        half = self.rules.turns_per_half
        return _Valued(
            rows=rows[rolls.moves],
            is_ours=movers[rolls.moves] == sides,
            surprises=rolls.surprises,
            goal_differences=homes * signs[:, None],
            turns_left=(3 - outcomes.states["half"].astype(int)) * half - np.minimum(outcomes.states["turn"], half),
            points=np.where(outcomes.over, (1 + signs * outcomes.result) / 2, np.nan),
        )

    def _expected_points(self, valued: _Valued) -> Array:
        """A goal is worth fewer points to a side that will win anyway. The other games say how likely that is."""
        points = np.empty_like(valued.goal_differences)
        game_folds = folds(len(self._sides))
        for fold in np.unique(game_folds):
            rates = ScoringRates.of(self._leads[game_folds != fold])
            inside = np.flatnonzero(game_folds[valued.rows] == fold)
            for column, leads in enumerate(valued.goal_differences[inside].T):
                turns = valued.turns_left[inside]
                points[inside, column] = rates.expected_points(leads, turns, 2 * self.rules.turns_per_half)
        return np.where(np.isnan(valued.points)[:, None], points, valued.points[:, None])


def without_luck(
    results: Sequence[int] | Array, goal_differences: Sequence[int] | Array, totals: Array, in_order: bool = False
) -> tuple[Array, Array]:
    """Each game's points and goal difference, less its luck. One game's points may lie outside 0 to 1.

    Args:
        results: 1, 0 or -1 for each game, for the side that the meter followed.
        goal_differences: That side's, for each game.
        totals: From `LuckMeter.totals`, in one piece or stacked.
        in_order: Fit each hundred games on the earlier ones alone, for a test that may stop at any time.

    Example:
        >>> points, goal_differences = without_luck(games.result, games.score @ [1, -1], meter.totals())
    """
    if not np.isin(results, (-1, 0, 1)).all():
        raise InputError("results must have a 1 for a win, a 0 for a draw or a -1 for a loss, for each game")
    points = (np.asarray(results, float) + 1) / 2
    goals = np.asarray(goal_differences, float)
    luck = np.asarray(totals, float)
    if luck.ndim != 2 or luck.shape[1] % 2 or not points.shape == goals.shape == luck.shape[:1]:
        raise InputError(f"results, goal differences and totals need a row for each game; totals is {luck.shape}")
    in_goals, in_points = np.hsplit(luck, 2)
    groups = np.arange(len(goals)) // STAGE if in_order else folds(len(goals))
    moments = _moments(in_goals, goals, groups)
    others = (moments.cumsum(axis=0) if in_order else moments.sum(axis=0)) - moments
    weights = _weights(others)[groups]
    return points - (weights * in_points).sum(axis=1), goals - (weights * in_goals).sum(axis=1)


def _moments(luck: Array, goals: Array, groups: Array) -> Array:
    """By group, the sums of the products of every two of: 1, the columns of luck, and the goal difference."""
    columns = np.column_stack([np.ones(len(goals)), luck, goals])
    order = np.argsort(groups, kind="stable")
    parts = np.split(columns[order], np.cumsum(np.bincount(groups))[:-1])
    return np.array([part.T @ part for part in parts])


def _weights(moments: Array) -> Array:
    """By group, the ridge regression of the goal difference on the luck. Its constant is left free, and dropped."""
    penalty = np.diag([1e-6] + [RIDGE] * (moments.shape[1] - 2))
    return np.linalg.solve(moments[:, :-1, :-1] + penalty, moments[:, :-1, -1:])[:, 1:, 0]
