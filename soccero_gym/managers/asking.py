"""Showing matches to a manager, without the dice to come."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.errors import blaming
from soccero_gym.games import Games
from soccero_gym.managers.kinds import Manager, StateManager, name_of
from soccero_gym.observations.kinds import OBSERVATIONS, observe
from soccero_gym.rules import Rules
from soccero_gym.states import action_masks, as_games
from soccero_gym.stepping.dice import fresh_copies

SHOWN = (*OBSERVATIONS, "game", "games")  # what a manager's `observation` may name


def show(manager: Manager, rules: Rules, copies: Array, rng: Any) -> Any:
    """The manager's answer, unchecked, for the side to move in each of the copies. Every manager is asked here."""
    with blaming(f"the manager {name_of(manager)}"):
        if isinstance(manager, StateManager):
            return manager.decide(copies)
        masks = action_masks(rules, copies)
        observations = _observations(getattr(manager, "observation", "vector"), rules, copies)
        answer = manager.act(observations, masks, rng)
        return list(answer) if isinstance(answer, Iterator) else without_torch(answer)


def ask(manager: Manager, rules: Rules, states: Array, streams: Array, rows: Array, rng: np.random.Generator) -> Any:
    """`show` the manager `fresh_copies`."""
    return show(manager, rules, fresh_copies(states, streams, rows), rng)


def without_torch(answer: Any) -> Any:
    """A tensor as an array, wherever it lives. Anything else as it is."""
    return answer.detach().cpu().numpy() if hasattr(answer, "detach") else answer


def _observations(kind: Any, rules: Rules, copies: Array) -> Any:
    if callable(kind):
        games = Games.wrap(rules, copies)
        return kind(games, games.to_move)
    if kind == "games":
        return Games.wrap(rules, copies)
    return as_games(rules, copies) if kind == "game" else observe(rules, copies, kind)
