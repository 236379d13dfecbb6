"""The exact success rate of perfect play: the best action at each decision, averaged over every roll."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from soccero_gym import Game, InputError
from soccero_gym.academy import Scenario
from soccero_gym.academy.ending import SUCCESS, UNDECIDED, judged_move
from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.names import AWAY, HOME, RUN
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.rules.compile import tables_of

MAX_POSITIONS = 20_000
MAX_DEPTH = 100  # decisions in a row
MAX_DICE = 6  # in one move

# What the next move overwrites or never reads. Clearing it lets equal positions meet.
_LAST_MOVE = ("stream", "rolled", "events", "booked", "next_side", "next_restart", "next_spot", "faces")


class UnsolvedError(InputError):
    """The scenario is too large to solve, or its optimum depends on what the opponent chooses."""


@kernel
def _judged_move(state: State, tables: Tables, endings: Array, action: int) -> int:
    return judged_move(state, tables, endings[0], action)


class Solver:
    """Solves on demand, and remembers. It is also a manager, which plays perfectly."""

    name = "optimum"
    observation = "game"

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._tables, self._endings = scenario, tables_of(scenario.rules), scenario.end.record()
        self._solved: dict[bytes, tuple[Fraction, int]] = {}  # the value, and an action that reaches it
        self._seen = 0

    @functools.cached_property
    def optimum(self) -> Fraction:
        """Raises `UnsolvedError` if it cannot be found exactly."""
        return self._solve(_key(self._scenario.game(seed=0)), 0)[0]

    def act(self, observations: Sequence[Game], masks: Array, rng: np.random.Generator) -> list[int]:
        return [self._solve(_key(game.clone()), 0)[1] for game in observations]

    def _solve(self, key: bytes, depth: int) -> tuple[Fraction, int]:
        if key not in self._solved:
            game = Game.wrap(self._scenario.rules, bytearray(key))
            self._solved[key] = (
                (Fraction(0), game.legal_actions()[0]) if self._is_hopeless(game) else self._search(game, depth)
            )
        return self._solved[key]

    def _is_hopeless(self, game: Game) -> bool:
        """In the last turn, a side that has the ball and starts to run can neither play it nor be fouled."""
        state = game.record
        last_turn = state["turn"] >= game.rules.turns_per_half - 1
        running = (state["phase"] == RUN or state["spent"]) and state["turn_side"] == state["last_side"] == HOME
        return bool(self._scenario.end.success == "goal" and last_turn and running)

    def _search(self, game: Game, depth: int) -> tuple[Fraction, int]:
        actions, self._seen = game.legal_actions(), self._seen + 1
        if self._seen > MAX_POSITIONS or depth > MAX_DEPTH:
            raise self._unsolved(f"it has more than {MAX_POSITIONS:,} positions or {MAX_DEPTH} decisions in a row")
        if game.to_move == AWAY and len(actions) > 1:
            raise self._unsolved("the opponent has choices to make")
        best = (Fraction(0), actions[0])
        for action in actions:
            if (value := self._worth(game, action, depth)) > best[0]:
                best = (value, action)
            if value == 1:
                break
        return best

    def _worth(self, game: Game, action: int, depth: int) -> Fraction:
        worth = Fraction(0)
        for (verdict, key, dice), ways in Counter(self._outcomes(game, action, ())).items():
            value = self._solve(key, depth + 1)[0] if verdict == UNDECIDED else int(verdict == SUCCESS)
            worth += Fraction(ways, 6**dice) * value
        return worth

    def _outcomes(self, game: Game, action: int, faces: tuple[int, ...]) -> Iterator[tuple[int, bytes, int]]:
        """For every way that the dice can go on from these faces: the verdict, the position and how many fell."""
        after = game.clone()
        after.record["faces"][: len(faces)], after.record["given"] = faces, len(faces)
        verdict = _judged_move(after.record, self._tables, self._endings, action)
        if after.record["rolled"] <= len(faces):
            yield verdict, _key(after) if verdict == UNDECIDED else b"", len(faces)
        elif len(faces) == MAX_DICE:
            raise self._unsolved(f"one move can roll more than {MAX_DICE} dice")
        else:
            for face in range(1, 7):
                yield from self._outcomes(game, action, (*faces, face))

    def _unsolved(self, reason: str) -> UnsolvedError:
        return UnsolvedError(f"{self._scenario.name} cannot be solved exactly: {reason}")


def _key(game: Game) -> bytes:
    """Changes the game, though not its position."""
    for field in _LAST_MOVE:
        game.record[field] = 0
    return bytes(game.record.tobytes())
