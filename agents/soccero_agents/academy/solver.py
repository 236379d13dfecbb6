"""The exact success rate of perfect play: the best action at each decision, averaged over every roll."""

import functools
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from soccero_gym import Game, InputError
from soccero_gym.academy import Scenario
from soccero_gym.compiling import Array
from soccero_gym.envs.ending import SUCCESS, UNDECIDED, judge
from soccero_gym.outcomes import position_key
from soccero_gym.toolkit import AWAY, HOME, NOBODY

MAX_POSITIONS = 20_000
MAX_DEPTH = 100  # decisions in a row
MAX_DICE = 15  # in one move. Only a shoot-out has more, and floats could not hold its odds exactly.


class UnsolvedError(InputError):
    """The scenario is too large to solve, or its optimum depends on what the opponent chooses."""


class _Solution(NamedTuple):
    value: Fraction
    action: int  # one that reaches it


class Solver:
    """Solves on demand, and remembers. It is also a manager, which plays perfectly."""

    name = "optimum"
    observation = "game"

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._ending = scenario.end.record()[0]
        self._solved: dict[bytes, _Solution] = {}
        self._seen = 0

    @functools.cached_property
    def optimum(self) -> Fraction:
        """Raises `UnsolvedError` if it cannot be found exactly."""
        return self._solve(self._scenario.game(seed=0), 0).value

    def act(self, observations: Iterable[Game], masks: Array, rng: np.random.Generator) -> list[int]:
        return [self._solve(game, 0).action for game in observations]

    def _solve(self, game: Game, depth: int) -> _Solution:
        key = position_key(game.record)
        if key not in self._solved:
            lost = _Solution(Fraction(0), game.legal_actions()[0])
            self._solved[key] = lost if self._is_hopeless(game) else self._search(game, depth)
        return self._solved[key]

    def _is_hopeless(self, game: Game) -> bool:
        """In the last turn, a side that has the ball and starts to run can neither play it nor be fouled."""
        if self._scenario.end.success != "goal" or game.phase not in ("select", "run"):
            return False
        memory = game.memory()
        running = (game.phase == "run" or memory["spent"]) and memory["turn_side"] == memory["last_side"] == HOME
        return bool(running and game.position()["turn"] >= game.rules.turns_per_half - 1)

    def _search(self, game: Game, depth: int) -> _Solution:
        self._seen += 1
        if self._seen > MAX_POSITIONS or depth > MAX_DEPTH:
            raise self._unsolved(f"it has more than {MAX_POSITIONS:,} positions or {MAX_DEPTH} decisions in a row")
        actions = game.legal_actions()
        if game.to_move == AWAY and len(actions) > 1:
            raise self._unsolved("the opponent has choices to make")
        best = _Solution(Fraction(0), actions[0])
        for action in actions:
            if (value := self._worth(game, action, depth)) > best.value:
                best = _Solution(value, action)
            if value == 1:
                break
        return best

    def _worth(self, game: Game, action: int, depth: int) -> Fraction:
        worth = Fraction(0)
        for probability, child in game.outcomes(action):
            if len(child.last_dice) > MAX_DICE:
                raise self._unsolved(f"one move can roll more than {MAX_DICE} dice")
            verdict = self._verdict(game, child)
            value = self._solve(child, depth + 1).value if verdict == UNDECIDED else int(verdict == SUCCESS)
            worth += Fraction(round(probability * 6**MAX_DICE), 6**MAX_DICE) * value
        return worth

    def _verdict(self, game: Game, child: Game) -> int:
        if "turn_end" not in child.last_events:
            return UNDECIDED
        scorer = next((side for side in (HOME, AWAY) if child.score[side] > game.score[side]), NOBODY)
        return judge(child.record, self._ending, scorer, 0 if scorer == NOBODY else game.memory()["headers"])

    def _unsolved(self, reason: str) -> UnsolvedError:
        return UnsolvedError(f"{self._scenario.name} cannot be solved exactly: {reason}")
