"""Showing matches to a manager, without the dice to come."""

from typing import Any

import numpy as np

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.managers.kinds import Manager, StateManager
from soccero_gym.observations.kinds import observe
from soccero_gym.rules import Rules
from soccero_gym.states import action_masks, as_games, take


@kernel
def _refresh_dice(copies: Array, streams: Array, rows: Array) -> None:
    for index in range(len(rows)):
        streams[rows[index]] += STREAM_STEP
        copies[index].stream = scramble(streams[rows[index]])


def fresh_copies(states: Array, streams: Array, rows: Array) -> Array:
    """Copies of `states[rows]` with other dice to come, from each match's counter in `streams`, which advances."""
    copies = take(states, rows)
    _refresh_dice(copies, streams, rows)
    return copies


def show(manager: Manager, rules: Rules, copies: Array, rng: Any) -> Any:
    """The manager's answer, unchecked, for the side to move in each of the copies."""
    if isinstance(manager, StateManager):
        return manager.decide(copies)
    kind = getattr(manager, "observation", "vector")
    observations = as_games(rules, copies) if kind == "game" else observe(rules, copies, kind)
    return manager.act(observations, action_masks(rules, copies), rng)


def ask(manager: Manager, rules: Rules, states: Array, streams: Array, rows: Array, rng: np.random.Generator) -> Any:
    """`show` the manager `fresh_copies`."""
    return show(manager, rules, fresh_copies(states, streams, rows), rng)
