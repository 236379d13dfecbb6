"""Two managers playing on in a `Games`."""

from typing import Any

import numpy as np

from soccero_gym.engine.names import AWAY, HOME, NOBODY
from soccero_gym.errors import whole_number
from soccero_gym.games import Games
from soccero_gym.managers.asking import ask
from soccero_gym.managers.finding import manager_from
from soccero_gym.seeds import stream_from
from soccero_gym.stepping.checks import checked_actions


def play_out(games: Games, home: Any, away: Any, turns: int | None) -> None:
    """`Games.play_out`. They play on copies, so that a manager who fails leaves the matches as they were."""
    turns_left = np.full(len(games), np.inf if turns is None else whole_number("turns", turns, 0, 2**53), float)
    managers = {HOME: manager_from(home, games.rules)}
    managers[AWAY] = managers[HOME] if away is home else manager_from(away, games.rules)
    copies = Games(games)
    # The managers' own randomness is a hash of each match's dice to come: it repeats, and tells nothing of them.
    counters = np.array([stream_from(stream, "managers") for stream in games.states["stream"].tolist()], np.uint64)
    rng = np.random.default_rng(counters[:1])
    while (np.where(turns_left > 0, copies.to_move, NOBODY) != NOBODY).any():
        for side, whose in ((HOME, "home's "), (AWAY, "away's ")):
            rows = np.flatnonzero((copies.to_move == side) & (turns_left > 0))
            if len(rows):
                answer = ask(managers[side], games.rules, copies.states, counters, rows, rng)
                copies.step(checked_actions(answer, copies.states, rows, games.rules.board.actions, True, whose), rows)
                turns_left[rows] -= copies.happened("turn_end")[rows]
    games[:] = copies
