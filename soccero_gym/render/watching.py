"""Seeing every move in an environment's matches, the opponent's included. Others pay nothing for it."""

from typing import Any, Protocol

from soccero_gym.compiling import Array
from soccero_gym.engine.names import OVER
from soccero_gym.envs.batch import Batch, Results
from soccero_gym.envs.stepping import COMPILED_RANDOM, NEW_MATCH
from soccero_gym.game import Game
from soccero_gym.managers import RandomManager
from soccero_gym.states import as_games, take


class Spectator(Protocol):
    matches: int  # it watches this many, from the first

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        """A move, or the start of a match if there is no `before`. The games are copies."""


class WatchedBatch(Batch):
    """Takes over from a batch. The random opponent is then asked like any other, and makes the same choices."""

    def __init__(self, batch: Batch) -> None:
        vars(self).update(vars(batch))
        self.spectators: list[Spectator] = []
        self._ask_random_opponent()

    def set_opponent(self, opponent: Any) -> None:
        super().set_opponent(opponent)
        self._ask_random_opponent()

    def _ask_random_opponent(self) -> None:
        number = max([COMPILED_RANDOM, *self._opponents]) + 1
        self._opponents[number] = RandomManager(self.rules)
        self.seats["opponent"][self.seats["opponent"] == COMPILED_RANDOM] = number
        self.setup["opponents"][self.setup["opponents"] == COMPILED_RANDOM] = number

    def names(self, match: int) -> list[str]:
        """Of home and away."""
        seat = self.seats[match]
        opponent = self._opponents[int(seat["opponent"])]
        names = ["agent", str(getattr(opponent, "name", type(opponent).__name__))]
        return names[::-1] if seat["side"] else names

    def _advance(self, rows: Array, actions: Array, results: Results) -> None:
        watched = rows < max((spectator.matches for spectator in self.spectators), default=0)
        befores = as_games(self.rules, take(self.states, rows[watched]))
        super()._advance(rows, actions, results)
        afters = as_games(self.rules, take(self.states, rows[watched]))
        moves = zip(rows[watched].tolist(), befores, actions[watched].tolist(), afters, strict=True)
        for match, before, number, after in moves:
            begins = number == NEW_MATCH or before.record["phase"] == OVER
            for spectator in self.spectators:
                if match < spectator.matches:
                    spectator.see(match, None if begins else before, number, after)


def watch(env: Any, spectator: Spectator) -> None:
    """From now on, show the spectator the moves of an environment that keeps its matches in `_batch`."""
    if not isinstance(env._batch, WatchedBatch):
        env._batch = WatchedBatch(env._batch)
    if spectator not in env._batch.spectators:
        env._batch.spectators.append(spectator)
