"""One agent against an opponent, in one match."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Batch, Results, refuse_unknown
from soccero_gym.game import Game, checked_action
from soccero_gym.render import RENDER_METADATA, Renderer
from soccero_gym.states import as_bytes


class SocceroEnv(gymnasium.Env[Array, Any]):
    """docs/environments.md describes the arguments."""

    metadata: ClassVar[dict[str, Any]] = dict(RENDER_METADATA)  # type: ignore[misc]

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        refuse_unknown(arguments)
        self._batch = Batch(1, **arguments)
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)
        self.rules = self._batch.rules
        self.observation_space, self.action_space = self._batch.observation_space, self._batch.action_space
        self._shape, self._actions = self.observation_space.shape, self.rules.board.actions
        self._action = np.zeros(1, np.int64)
        self._game: Game | None = None
        self._seeded, self._over = False, False

    @property
    def game(self) -> Game:
        """The match itself, live. After a reset it is a new object, and the old one keeps its last position."""
        if self._game is None:
            self._game = Game.wrap(self.rules, as_bytes(self._batch.states)[0])
        return self._game

    @property
    def side(self) -> int:
        """The agent's side in this match: 0 for home, 1 for away."""
        return int(self._batch.seats["side"][0])

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent from the next reset."""
        self._batch.set_opponent(opponent)

    def action_masks(self) -> Array:
        return self.game.action_mask()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        batch = self._batch
        if seed is not None or not self._seeded:
            batch.seed(batch.everyone, [int(self.np_random.integers(2**63)) if seed is None else seed])
        if self._game is not None:
            batch.detach()
        self._game, self._seeded = None, True
        results = batch.new_results()
        batch.restart(batch.everyone, results)
        observation, _, _, _, info = self._unpack(results)
        return observation, info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if self._over or not batch.ready or (self._game is not None and self._game.over):
            raise ResetNeeded("No match is in progress: call reset().")
        self._action[0] = checked_action(action, self._actions)
        if batch.strict:
            batch.checked(self._action, batch.everyone)
        results = batch.new_results()
        batch.play(batch.everyone, self._action, results)
        return self._unpack(results)

    def _unpack(self, results: Results) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        reward, full_time, illegal, goals_for, goals_against, outcome, _ = results.report.ravel().tolist()
        if illegal and not self._batch.warned:
            self._batch.warn_of_illegal_action()
        self._over = full_time > 0
        info = {
            "action_mask": results.masks[0],
            "illegal_action": illegal > 0,
            "score": (int(goals_for), int(goals_against)),
            "outcome": int(outcome),
        }
        return results.observations.reshape(self._shape), reward, self._over, False, info

    def render(self) -> Any:
        return self._renderer.render(self.game)

    def close(self) -> None:
        self._renderer.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_game": None}  # a copy makes its own, over its own batch
