"""Getting an answer out of a user's manager, whatever it does."""

import time
from typing import Any, NamedTuple

import numpy as np

from soccero_gym import Manager, Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import StateManager
from soccero_gym.managers.asking import show
from soccero_gym.states import kick_offs, take

NO_ACTION, RAISED = -2, -3  # in place of an action: an answer outside the action space, or none


class Answers(NamedTuple):
    actions: Array
    seconds: float
    error: str | None  # the first, if any


def _as_actions(answer: Any, count: int, actions: int) -> Array:
    numbers = np.asarray(answer)
    if numbers.shape != (count,) or numbers.dtype.kind not in "iu":
        raise TypeError(f"act must return {count} whole numbers, not {numbers.dtype} of shape {numbers.shape}")
    return np.where((numbers >= 0) & (numbers < actions), numbers.astype(np.int64), NO_ACTION)


def describe_error(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def answer(manager: Manager, rules: Rules, copies: Array) -> Answers:
    """If it fails on a batch, it is asked again a match at a time, so that only those where it fails are punished."""
    rng = None if isinstance(manager, StateManager) else np.random.default_rng(copies["stream"])
    spare, start = take(copies, np.arange(len(copies))), time.perf_counter()
    try:
        actions = _as_actions(show(manager, rules, spare, rng), len(copies), rules.board.actions)
    except (Exception, SystemExit) as error:
        if len(copies) == 1:
            return Answers(np.array([RAISED]), time.perf_counter() - start, describe_error(error))
        singles = [answer(manager, rules, copies[row : row + 1]) for row in range(len(copies))]
        first = next((each.error for each in singles if each.error), None)
        return Answers(np.concatenate([each.actions for each in singles]), time.perf_counter() - start, first)
    return Answers(actions, time.perf_counter() - start, None)


class Direct:
    """A manager in this process."""

    def __init__(self, manager: Manager, rules: Rules) -> None:
        self._manager, self._rules = manager, rules
        if isinstance(manager, StateManager):
            answer(manager, rules, kick_offs(rules, 1))  # so that compiling is not timed by the sandglass

    def __call__(self, copies: Array) -> Answers:
        return answer(self._manager, self._rules, copies)

    def close(self) -> None:
        """Nothing to release."""


class Ours(Direct):
    """One of ours, which needs no checks. An error of its own is a bug, and is not hidden as a foul."""

    def __call__(self, copies: Array) -> Answers:
        start = time.perf_counter()
        return Answers(self._manager.decide(copies), time.perf_counter() - start, None)  # type: ignore[attr-defined]
