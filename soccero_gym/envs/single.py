"""One agent against an opponent, in one match."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from soccero_gym.compiling import Array
from soccero_gym.envs.arguments import reset_options
from soccero_gym.envs.attributes import BatchEnv, Reseedable, SettingError, refuse_change
from soccero_gym.envs.batch import Batch, Buffers
from soccero_gym.envs.positions import OPTIONS, positions_in
from soccero_gym.game import Game, checked_action
from soccero_gym.render import RENDER_METADATA
from soccero_gym.states import as_bytes


class _Views:
    """Ways into a batch of one that are made once. A step takes microseconds, so making them each time would show."""

    __slots__ = ("action", "actions", "mask", "observation", "step")

    def __init__(self, batch: Batch, buffers: Buffers) -> None:
        self.actions = np.zeros(1, np.int64)
        self.action = self.actions.data  # quicker to write to than the array
        self.step = batch.bound_step(self.actions, buffers)
        self.observation = buffers.observations[0]
        self.mask = buffers.masks[0]


class SocceroEnv(BatchEnv, Reseedable, gymnasium.Env[Any, Any]):
    """docs/environments.md describes the arguments."""

    metadata = dict(RENDER_METADATA)  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self.metadata = self._own_metadata()
        batch = self._set_up(1, render_mode, arguments, ())
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space
        self._buffers = batch.new_buffers()  # what is returned is copied out of them
        self._views: _Views | None = None
        self._game: Game | None = None
        self._is_seeded = False
        self._is_over = False

    @property
    def game(self) -> Game:
        """The match itself, live. After a reset it is a new object, and the old one keeps its last position."""
        if self._game is None:
            batch = self._batch
            self._game = Game.wrap(batch.rule_sets.all[batch.seats["rules"][0]], as_bytes(batch.states)[0])
        return self._game

    @game.setter
    def game(self, game: Game) -> None:
        raise SettingError('game cannot be set; start from one with reset(options={"game": game})')

    @property
    def side(self) -> int:
        """The agent's side in this match: 0 for home, 1 for away."""
        return int(self._batch.seats["side"][0])

    @side.setter
    def side(self, side: Any) -> None:
        raise refuse_change("side")

    def _follow_generator(self) -> None:
        self._is_seeded = False

    def action_masks(self) -> Array:
        return self.game.action_mask()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        batch = self._batch
        positions = positions_in(reset_options(options, OPTIONS), batch.rule_sets, batch.everyone, 1)
        super().reset(seed=seed)
        if seed is not None or not self._is_seeded:
            batch.seed(batch.everyone, [int(self.np_random.integers(2**63)) if seed is None else seed])
            self._is_seeded = True
        if self._game is not None:
            batch.detach()
            self._game = self._views = None
        batch.restart(batch.everyone, self._buffers, positions)
        observation, _, _, _, info = self._result(self._views or self._new_views())
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if self._is_over or not batch.ready or (self._game is not None and self._was_finished_by_hand()):
            raise ResetNeeded("No match is in progress: call reset().")
        views = self._views or self._new_views()
        is_in_range = type(action) is int and 0 <= action < batch.actions
        views.action[0] = action if is_in_range else checked_action(action, batch.actions)
        if batch.strict:
            batch.checked(views.actions, batch.everyone)
        if batch.is_compiled:
            views.step()
        else:
            batch.step(batch.everyone, views.actions, self._buffers)
        return self._result(views)

    def _new_views(self) -> _Views:
        self._views = _Views(self._batch, self._buffers)
        return self._views

    def _was_finished_by_hand(self) -> bool:
        """The live game is over, though the mask that the agent was given had actions."""
        return self.game.over and bool(self._buffers.masks.any())

    def _result(self, views: _Views) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        report = batch.reports.item(0)
        reward, _, _, _, _, _, illegal, terminated, truncated, _ = report
        if illegal and not batch.warned:
            batch.warn_of_illegal_action()
        self._is_over = terminated
        if batch.observer.is_compiled:
            observation = views.observation.copy()
        else:
            (observation,) = batch.observation_of_each(batch.everyone, self._buffers)
        return observation, reward, terminated, truncated, batch.info(report, views.mask.copy())

    def render(self) -> Any:
        return self._frames(self._batch.everyone)[0]

    def close(self) -> None:
        self._close()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_game": None, "_views": None}  # a copy makes its own, over its own batch
