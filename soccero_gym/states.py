"""Arrays of `State` records, for code that handles many matches at once."""

from collections.abc import Sequence

import numpy as np

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.actions import write_mask
from soccero_gym.engine.state import STATE
from soccero_gym.game import Game
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import kick_off_of


def as_bytes(states: Array) -> Array:
    """A view with a row of bytes a match. NumPy copies these far faster than records."""
    return states.view(np.uint8).reshape(len(states), STATE.itemsize)


def from_bytes(rows: Array) -> Array:
    return np.ascontiguousarray(rows).view(STATE).reshape(len(rows))


def take(states: Array, rows: Array) -> Array:
    """A copy of some of the matches."""
    return from_bytes(as_bytes(states).take(rows, axis=0))


def kick_offs(rules: Rules, count: int) -> Array:
    """New matches, whose streams are still to be set."""
    return np.frombuffer(bytearray(kick_off_of(rules)) * count, STATE)


def stack(games: Sequence[Game]) -> Array:
    """A copy of the games' states."""
    return np.frombuffer(bytearray().join(game.record.tobytes() for game in games), STATE)


def as_games(rules: Rules, states: Array) -> list[Game]:
    """Games that live in the array."""
    return [Game.wrap(rules, row) for row in as_bytes(states)]


@kernel
def _write_masks(states: Array, masks: Array) -> None:
    for row in range(len(states)):
        write_mask(states[row], masks[row])


def action_masks(rules: Rules, states: Array) -> Array:
    """A new array of booleans, by match and action."""
    masks = np.empty((len(states), rules.board.actions), np.int8)
    _write_masks(states, masks)
    return masks.view(bool)
