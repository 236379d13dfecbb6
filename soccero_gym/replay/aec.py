"""Watching the PettingZoo environment. This module is imported only when one is recorded."""

from typing import Any

from pettingzoo.utils.wrappers import BaseWrapper

from soccero_gym.envs.batch import Spectator
from soccero_gym.render.moves import Move


class WatchedAECEnv(BaseWrapper[Any, Any, Any]):
    def __init__(self, env: Any, spectator: Spectator) -> None:
        super().__init__(env)
        self._spectator = spectator

    def step(self, action: Any) -> None:
        game = getattr(self.unwrapped, "game", None)
        before = None if game is None or game.over else game.clone()
        super().step(action)
        while before is not None and game is not None:
            move = Move(before, int(action))
            self._spectator.see(0, before, move.number, move.after)
            if move.after.record.tobytes() == game.record.tobytes() or len(forced := move.after.legal_actions()) != 1:
                return
            before, action = move.after, forced[0]  # `skip_forced` has played it too
