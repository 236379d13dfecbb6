"""What a manager is: an object with `act`, which may say what it sees and may remember."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from soccero_gym.compiling import Array, Masks, States, kernel
from soccero_gym.engine.actions import random_legal
from soccero_gym.engine.names import OVER
from soccero_gym.engine.state import STATE
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import InputError, blaming, shown
from soccero_gym.files import AnyPath
from soccero_gym.game import Game
from soccero_gym.observations.kinds import ALL_KINDS
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.states import as_array, as_bytes, as_games, from_bytes, stack

# A `Games`. That class lets managers play, so this package is handed one and never imports it.
Matches = Any

SHOWN = (*ALL_KINDS, "game", "games")  # what a manager's `observation` may name


class Manager(Protocol):
    """Chooses actions for a batch of matches, in the frame of the side to move.

    An optional attribute `observation` says what it is shown: the name of an observation ("vector" by default), "game"
    for a list of clones with fresh dice, "games" for the same as a `Games`, or a function `(games, sides)` that makes
    the observations from those.

    A manager that remembers also has `initial_state(n)`, which returns an array of `n` rows, of any dtype. Its `act`
    takes the rows of the matches that it is asked about as a fourth argument, and returns `(actions, state)`. Each seat
    of each match has its own row, which starts anew with the match.

    Example:
        >>> class First:
        ...     def act(self, observations, masks, rng):
        ...         return masks.argmax(axis=1)
    """

    def act(self, observations: Any, masks: Masks, rng: np.random.Generator) -> Any:
        """One action a match.

        Args:
            observations: A row a match.
            masks: Booleans of shape (matches, actions), true where the action is legal.
            rng: The source of any randomness, so that a seeded match repeats.
        """


class UnavailableError(InputError):
    """A manager cannot answer through no fault of its play, as when its server is down. Nobody forfeits: play stops."""


def name_of(manager: Any) -> str:
    """Its attribute `name`, or else the name of its class."""
    return str(getattr(manager, "name", type(manager).__name__))


def remembers(manager: Any) -> bool:
    """Whether it keeps a state from one decision of a match to the next."""
    return callable(getattr(manager, "initial_state", None))


def refuse_memory(manager: Any, place: str) -> None:
    """For a place that copies or reorders matches, and so cannot hand a manager its own history.

    One whose `needs_memory` is False plays soundly from a new state at any decision, and is let through.

    Args:
        manager: A loaded one.
        place: What cannot keep a memory, for the error, as in "the league".
    """
    if remembers(manager) and getattr(manager, "needs_memory", True):
        raise InputError(f"{name_of(manager)} remembers, and {place} cannot keep a memory for each match")


def first_state(manager: Any, count: int) -> Array:
    """The manager's `initial_state`, checked."""
    with blaming(f"the manager {name_of(manager)}"):
        state = without_torch(manager.initial_state(count))
    if not isinstance(state, np.ndarray) or state.shape[:1] != (count,):
        wanted = f"an array with {count} rows"
        raise InputError(f"initial_state({count}) of {name_of(manager)} must be {wanted}, not {shown(state)}")
    return state.copy()


def act_from(state: Array, manager: Any, observations: Any, masks: Array, rng: Any) -> tuple[Any, Array]:
    """The answer of a manager that remembers, and its next state, which is refused unless it can be kept whole."""
    answer, name = manager.act(observations, masks, rng, state), name_of(manager)
    if not isinstance(answer, tuple) or len(answer) != 2:
        raise InputError(f"{name} has initial_state, so its act must return (actions, state), not {shown(answer)}")
    after = without_torch(answer[1])
    if state.dtype == object and state.ndim == 1 and isinstance(after, list | tuple):
        after = np.fromiter(after, object, len(after))  # a list of lists is still one object a match
    after = as_array(after)
    casting: Any = "safe" if state.dtype.kind in "US" else "same_kind"
    if after.shape != state.shape or not np.can_cast(after.dtype, state.dtype, casting):
        wanted = f"{state.dtype} of shape {state.shape}, like its initial_state"
        raise InputError(f"{name} returned a state of {after.dtype} and shape {after.shape}; it must be {wanted}")
    return answer[0], after


def observed(manager: Any, copies: Matches) -> Any:
    """Those matches in the form that the manager's `observation` asks for."""
    kind = getattr(manager, "observation", "vector")
    if callable(kind):
        return kind(copies, copies.to_move)
    if kind == "games":
        return copies
    return as_games(copies.rules, copies.states) if kind == "game" else copies.observations(kind)


def chooses_tactics(observation: Any) -> bool:
    """Whether one who is shown that answers with a tactic's number."""
    return bool(getattr(observation, "kind", observation) == "tactics")


def close(manager: Any) -> None:
    """End what a manager started, such as a program. It starts that again if it is asked again."""
    if callable(getattr(manager, "close", None)):
        manager.close()


def without_torch(answer: Any) -> Any:
    """A tensor as an array, wherever it lives. Anything else as it is."""
    if not hasattr(answer, "detach"):
        return answer
    answer = answer.detach().cpu()
    return (answer.float() if answer.is_floating_point() and answer.element_size() < 4 else answer).numpy()


class StateManager(ABC):
    """A manager that reads `State` records, so that no Python object is built for a match.

    The records are its own copies, and their streams are fresh. It draws all its randomness from
    those, which makes its decision in one match independent of the others in the batch.
    """

    name: str
    fingerprint: str | None = None  # a checksum of all that its play depends on, if it was loaded from files
    files: tuple[Path, ...] = ()
    observation = "game"

    def __init__(self, rules: Rules | AnyPath) -> None:
        self.rules = Rules.load(rules)

    @abstractmethod
    def decide(self, states: States) -> Array:
        """One legal action for each unfinished match. It may overwrite `states`."""

    def states_of(self, games: Iterable[Game]) -> Array:
        """A copy of the records of a `Games`, or of any iterable of games."""
        given: Any = games
        if hasattr(given, "states"):
            rule_sets, states = [given.rules], from_bytes(as_bytes(given.states).copy())
        else:
            listed: list[Any] = list(given) if isinstance(given, Iterable) else [None]
            if not all(isinstance(game, Game) for game in listed):
                raise InputError(f'{self.name} has observation = "game": it needs a list of unfinished games')
            rule_sets, states = [game.rules for game in listed], stack(listed) if listed else np.zeros(0, STATE)
        for rules in rule_sets:
            if rules is not self.rules and rules != self.rules:
                raise InputError(f"{self.name} was loaded for the rules {self.rules}, not {rules}")
        if (over := states["phase"] == OVER).any():
            raise InputError(f"{self.name} needs a list of unfinished games, but game {over.argmax()} is over")
        return states

    def act(self, observations: Iterable[Game], masks: Masks, rng: np.random.Generator) -> Array:
        """What `decide` chooses in copies of the matches, whose dice come from `rng`."""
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

    def decide(self, states: States) -> Array:
        actions = np.empty(len(states), np.int64)
        _pick_at_random(states, tables_of(self.rules), actions)
        return actions

    def act(self, observations: Any, masks: Masks, rng: np.random.Generator) -> Array:
        """One legal action for each row of the masks, drawn evenly."""
        counts = np.cumsum(as_array(masks).astype(bool), axis=1)
        return np.argmax(counts > rng.random((len(counts), 1)) * counts[:, -1:], axis=1)
