"""The reset options "game" and "games": positions to start from, in place of the kick-off."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.engine.names import OVER
from soccero_gym.envs.rule_sets import RuleSets
from soccero_gym.errors import InputError, shown
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.states import stack, take

OPTIONS = ("game", "games")


class Positions(NamedTuple):
    """One for each match that is reset."""

    states: Array
    rules: Array  # indices of rule sets


def positions_in(options: Mapping[str, Any], rule_sets: RuleSets, rows: Array, size: int) -> Positions | None:
    """Those for `rows` of a batch of `size`. "games" has one for each match of the batch, or for each of the rows."""
    game, games = options.get("game"), options.get("games")
    if game is None and games is None:
        return None
    if game is not None and games is not None:
        raise InputError('give the reset option "game" or "games", not both')
    if game is not None:
        if not isinstance(game, Game):
            raise InputError(f'the reset option "game" must be a Game, not {shown(game)}')
        given = _copies([game], rule_sets)
        chosen = np.zeros(len(rows), np.int64)
    else:
        given = _copies(games, rule_sets)
        if len(given.states) not in (size, len(rows)):
            raise InputError(f'the reset option "games" must hold {size}, one a match, not {len(given.states)}')
        chosen = rows if len(given.states) == size else np.arange(len(rows))
    if (over := given.states["phase"][chosen] == OVER).any():
        raise InputError(f"a match cannot start from a game that is over, as the one for match {rows[over][0]} is")
    return Positions(take(given.states, chosen), given.rules[chosen])


def _copies(games: Any, rule_sets: RuleSets) -> Positions:
    if isinstance(games, Games):
        return Positions(games.states, np.full(len(games), rule_sets.index(games.rules)))
    listed = list(games) if isinstance(games, Iterable) else None
    if listed is None or not all(isinstance(game, Game) for game in listed):
        raise InputError(f'the reset option "games" must be a Games or a list of Game, not {shown(games)}')
    return Positions(stack(listed), np.array([rule_sets.index(game.rules) for game in listed], np.int64))
