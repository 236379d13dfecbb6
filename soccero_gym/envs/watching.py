"""Seeing every move in an environment's matches, the opponent's included. Others pay nothing for it."""

from collections.abc import Sequence
from typing import Protocol

from soccero_gym.compiling import Array
from soccero_gym.game import Game


class Spectator(Protocol):
    matches: int  # it watches this many, from the first

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        """A move, or the start of a match if there is no `before`. The games are copies."""


def show_moves(
    spectators: Sequence[Spectator], rows: Array, befores: Sequence[Game | None], actions: Array, afters: Sequence[Game]
) -> None:
    for match, before, action, after in zip(rows.tolist(), befores, actions.tolist(), afters, strict=True):
        if before is not None and before.over:  # it ended before the agent's first decision, which was ignored
            continue
        for spectator in spectators:
            if match < spectator.matches:
                spectator.see(match, before, action, after)
