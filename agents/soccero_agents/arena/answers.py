"""Getting an answer out of a user's manager, whatever it does."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from soccero_gym import Games, Manager, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import describe_error
from soccero_gym.managers import FunctionManager, StateManager
from soccero_gym.managers.asking import show
from soccero_gym.observations.kinds import OBSERVATIONS

NO_ACTION, RAISED = -2, -3  # in place of an action: an answer outside the action space, or none


class Forfeit(Exception):
    """The manager hung, died or broke its protocol, and loses the games that it is playing."""


class Answers(NamedTuple):
    actions: Array
    seconds: float
    error: str | None  # the first, if any


class Answerer(Protocol):
    """A manager as the arena asks it. It is given its own copies of the matches."""

    def __call__(self, games: Games) -> Answers: ...

    def close(self) -> None: ...


def joined(parts: Iterable[Answers]) -> Answers:
    actions, seconds, errors = zip(*parts, strict=True)
    return Answers(np.concatenate(actions), sum(seconds), next(filter(None, errors), None))


def _as_actions(answer: Any, count: int, actions: int) -> Array:
    numbers = np.asarray(answer)
    if numbers.shape != (count,) or numbers.dtype.kind not in "iu":
        raise TypeError(f"act must return {count} whole numbers, not {numbers.dtype} of shape {numbers.shape}")
    return np.where((numbers >= 0) & (numbers < actions), numbers.astype(np.int64), NO_ACTION)


class Ours:
    """One of ours, which needs no checks. An error of its own is a bug, and is not hidden as a foul."""

    def __init__(self, manager: StateManager) -> None:
        self._manager = manager
        self(Games.new(manager.rules, 1, seed=0))  # so that compiling is not timed by the sandglass

    def __call__(self, games: Games) -> Answers:
        start = time.perf_counter()
        return Answers(self._manager.decide(games.states), time.perf_counter() - start, None)

    def close(self) -> None:
        """Nothing to release."""


class Checked:
    """A user's manager in this process. `moved` is called whenever it is seen to have decided in one match."""

    def __init__(self, manager: Manager, rules: Rules, moved: Callable[[], None] = lambda: None) -> None:
        self._manager: Manager = _Reporting(manager, moved) if isinstance(manager, FunctionManager) else manager
        self._moved = moved
        self._load_compiled_code(Games.new(rules, 1, seed=0))

    def _load_compiled_code(self, games: Games) -> None:
        """Before any clock runs: that time is ours, and not the manager's."""
        kind = getattr(self._manager, "observation", "vector")
        if isinstance(self._manager, StateManager):
            self(games)
        elif kind in OBSERVATIONS:
            games.observations(kind)
        else:
            first_legal = games.action_masks().argmax(axis=1)
            games[0].step(first_legal[0])
            games.observations()
            games.outcomes(first_legal)
            games.step(first_legal)

    def __call__(self, games: Games) -> Answers:
        """If it fails on a batch, it is asked a match at a time, so that only those where it fails are punished."""
        rules = games.rules
        rng = None if isinstance(self._manager, StateManager) else np.random.default_rng(games.states["stream"])
        spare = Games(games)
        start = time.perf_counter()
        try:
            actions = _as_actions(show(self._manager, rules, spare.states, rng), len(games), rules.board.actions)
        except (Exception, SystemExit) as error:
            if len(games) > 1:
                return self.one_by_one(games)
            return Answers(np.array([RAISED]), time.perf_counter() - start, describe_error(error))
        return Answers(actions, time.perf_counter() - start, None)

    def one_by_one(self, games: Games) -> Answers:
        parts = []
        for row in range(len(games)):
            self._moved()
            parts.append(self(games[[row]]))
        return joined(parts)

    def close(self) -> None:
        """Nothing to release."""


class _Reporting:
    """A function is given the observations one by one, so drawing the next means that it has made a move."""

    def __init__(self, manager: FunctionManager, moved: Callable[[], None]) -> None:
        self.name = manager.name
        self.observation = manager.observation
        self._manager = manager
        self._moved = moved

    def act(self, observations: Iterable[Any], masks: Array, rng: np.random.Generator) -> Any:
        return self._manager.act(self._one_by_one(observations), masks, rng)

    def _one_by_one(self, observations: Iterable[Any]) -> Iterator[Any]:
        for observation in observations:
            yield observation
            self._moved()
