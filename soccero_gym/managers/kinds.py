"""The manager protocol, and the general managers that need no knowledge of football."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import random_legal
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import InputError
from soccero_gym.game import Game
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import stack


class Manager(Protocol):
    """Decides for a batch of matches, in the frame of the side to move.

    An optional attribute `observation` says what it is shown: "vector" (the default), "grid", or
    "game" for a list of clones with fresh dice.
    """

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> Any:
        """One action a match. `masks` holds booleans, by match and action."""


class StateManager(ABC):
    """A manager that reads `State` records, so that no Python object is built for a match.

    The records are its own copies, and their streams are fresh. It draws all its randomness from
    those, which makes its decision in one match independent of the others in the batch.
    """

    name: str
    fingerprint: str | None = None  # the checksum of its weights, if it was loaded from a file
    observation = "game"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @abstractmethod
    def decide(self, states: Array) -> Array:
        """One legal action for each unfinished match. It may overwrite `states`."""

    def states_of(self, games: Sequence[Game]) -> Array:
        for game in games:
            if not isinstance(game, Game) or game.over:
                raise InputError(f'{self.name} has observation = "game": it needs a list of unfinished games')
            if game.rules is not self.rules and game.rules != self.rules:
                raise InputError(f"{self.name} was loaded for the rules {self.rules}, not {game.rules}")
        return stack(games)

    def act(self, observations: Sequence[Game], masks: Array, rng: np.random.Generator) -> Array:
        states = self.states_of(observations)
        states["stream"] = rng.integers(2**64, size=len(states), dtype=np.uint64)
        return self.decide(states)


@kernel
def _pick_at_random(states: Array, tables: Tables, actions: Array) -> None:
    for index in range(len(states)):
        actions[index] = random_legal(states[index], tables, states[index].stream)


class RandomManager(StateManager):
    """Every legal action is equally likely. As an opponent it is played inside the step, with the same choices."""

    name = "random-v0"
    observation = "vector"

    def decide(self, states: Array) -> Array:
        actions = np.empty(len(states), np.int64)
        _pick_at_random(states, tables_of(self.rules), actions)
        return actions

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> Array:
        counts = np.cumsum(np.asarray(masks, bool), axis=1)
        return np.argmax(counts > rng.random((len(counts), 1)) * counts[:, -1:], axis=1)


class FunctionManager:
    """A function `(observation, action_mask) -> action`, called once a match, with the int8 mask of `info`."""

    def __init__(self, function: Callable[[Array, Array], int], observation: str = "vector") -> None:
        self.function = function
        self.observation = getattr(function, "observation", observation)
        self.name = getattr(function, "__name__", type(function).__name__)

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> list[int]:
        return [self.function(*pair) for pair in zip(observations, masks.astype(np.int8), strict=True)]
