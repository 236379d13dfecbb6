"""Until `Games` has a `PlayOut`."""

from typing import Any

from soccero_gym.managers.seats import PlayOut


def play_out(games: Any, home: Any, away: Any, turns: int | None) -> None:
    PlayOut()(games, home, away, turns)
