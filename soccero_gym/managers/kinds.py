"""The manager protocol, and the general managers that need no knowledge of football."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import random_legal
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import InputError
from soccero_gym.files.text import AnyPath
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.stepping.checks import as_array


class Manager(Protocol):
    """Decides for a batch of matches, in the frame of the side to move.

    An optional attribute `observation` says what it is shown: the name of an observation ("vector" by
    default), "game" for a list of clones with fresh dice, "games" for the same as a `Games`, or a
    function `(games, sides)` that makes the observations from those.
    """

    def act(self, observations: Any, masks: Array, rng: np.random.Generator) -> Any:
        """One action a match. `masks` holds booleans, by match and action."""


def name_of(manager: Any) -> str:
    return str(getattr(manager, "name", type(manager).__name__))


class StateManager(ABC):
    """A manager that reads `State` records, so that no Python object is built for a match.

    The records are its own copies, and their streams are fresh. It draws all its randomness from
    those, which makes its decision in one match independent of the others in the batch.
    """

    name: str
    fingerprint: str | None = None  # the checksum of its weights, if it was loaded from a file
    observation = "game"

    def __init__(self, rules: Rules | AnyPath) -> None:
        self.rules = Rules.load(rules)

    @abstractmethod
    def decide(self, states: Array) -> Array:
        """One legal action for each unfinished match. It may overwrite `states`."""

    def states_of(self, games: Iterable[Game]) -> Array:
        """A copy of the records of a `Games`, or of any iterable of games."""
        if not isinstance(games, Games):
            listed = list(games) if isinstance(games, Iterable) else [None]
            if not all(isinstance(game, Game) for game in listed):
                raise InputError(f'{self.name} has observation = "game": it needs a list of unfinished games')
            games = listed or Games.new(self.rules, 0)
        copies = Games(games)
        if copies.rules is not self.rules and copies.rules != self.rules:
            raise InputError(f"{self.name} was loaded for the rules {self.rules}, not {copies.rules}")
        if copies.over.any():
            raise InputError(f"{self.name} needs a list of unfinished games, but game {copies.over.argmax()} is over")
        return copies.states

    def act(self, observations: Iterable[Game], masks: Array, rng: np.random.Generator) -> Array:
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
        counts = np.cumsum(as_array(masks).astype(bool), axis=1)
        return np.argmax(counts > rng.random((len(counts), 1)) * counts[:, -1:], axis=1)
