"""One agent against an opponent, in one match."""

from collections.abc import Callable, Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Space

from soccero_gym.compiling import Array, Masks
from soccero_gym.envs.arguments import OPTIONS, positions_in, refusing_unknown, reset_options
from soccero_gym.envs.attributes import BatchEnv, Reseedable, SettingError, given, refuse_change
from soccero_gym.envs.batch import Batch, Buffers
from soccero_gym.game import Game, checked_action
from soccero_gym.games import Games
from soccero_gym.render import RENDER_METADATA
from soccero_gym.states import as_bytes

__all__ = ["SocceroEnv"]

_WHOLE = (int, np.int64)


class _Views:
    """Ways into a batch of one that are made once. A step takes microseconds, so making them each time would show."""

    __slots__ = ("action", "actions", "changes", "mask", "observation", "step")

    def __init__(self, batch: Batch, buffers: Buffers) -> None:
        self.actions = np.zeros(1, np.int64)
        self.action = self.actions.data  # quicker to write to than the array
        self.step = batch.bound_step(self.actions, buffers)
        self.changes = batch.changes
        self.observation = buffers.observations[0]
        self.mask = buffers.masks[0]


class SocceroEnv(BatchEnv, Reseedable, gymnasium.Env[Any, Any]):
    """One agent against an opponent, for a whole match. The opponent moves inside `step`.

    Args:
        rules: A `Rules`, a shipped name or a file. Each match draws one from a list, or from a mapping to weights.
        opponent: A manager in any form, or a list or a mapping to weights, from which each match draws one.
        side: The agent's: "home", "away" or "random".
        actions: "moves", which are the squares and buttons, or "tactics". By default tactics if it observes them.
        observation: "vector", "grid", "squares", "tactics", "text", or a function `(games, sides)` that returns a row
            for each match.
        observation_space: That of one match, for an observation function.
        observe_rules: Append the rules' settings to the observation. "board" appends the board's sizes too.
        reward: "goals", "outcome", "shaped", or a function `(before, after, sides)` that returns a number a match.
        illegal_action: "foul" has the referee punish it, and "raise" raises `IllegalActionError`.
        starts: Unfinished games. Each match starts from one of them, drawn evenly, with new dice.
        render_mode: "ansi", "rgb_array" or "human".

    Example:
        >>> env = gymnasium.make("soccero_gym:Soccero/Basic-v0", opponent="easy")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
    """

    metadata = dict(RENDER_METADATA)  # noqa: RUF012 (Gymnasium reads it from the class)

    @refusing_unknown()
    def __init__(
        self,
        *,
        rules: Any = "basic",
        opponent: Any = "random",
        side: str = "random",
        actions: str | None = None,
        observation: str | Callable[[Games, Array], Any] = "vector",
        observation_space: Space[Any] | None = None,
        observe_rules: bool | str = False,
        reward: str | Callable[[Games, Games, Array], Any] = "goals",
        illegal_action: str = "foul",
        starts: Game | Iterable[Game] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._set_up(**given(locals()))

    def _set_up(self, **arguments: Any) -> None:
        self.metadata = self._own_metadata()
        batch = self._make_batch(1, **arguments)
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space
        self._buffers = batch.new_buffers()  # what is returned is copied out of them
        self._views: _Views | None = None
        self._game: Game | None = None
        self._is_seeded = False
        self._is_over = self._began_over = False

    @property
    def game(self) -> Game:
        """The match itself, live. After a reset it is a new object, and the old one keeps its last position."""
        if self._game is None:
            batch = self._batch
            self._game = Game.wrap(batch.rule_sets[batch.seats["tables"][0]], as_bytes(batch.states)[0])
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

    def action_masks(self) -> Masks:
        """The legal actions, as booleans."""
        return self._batch.action_masks()[0]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Begin a match. The option "game" gives a position to start this one from."""
        batch = self._batch
        positions = positions_in(reset_options(options, OPTIONS), batch.rules.entries, batch.everyone, 1)
        super().reset(seed=seed)
        if seed is not None or not self._is_seeded:
            batch.seed(batch.everyone, [int(self.np_random.integers(2**63)) if seed is None else seed])
            self._is_seeded = True
        if self._game is not None:
            batch.detach()
            self._game = None
        batch.restart(batch.everyone, self._buffers, positions)
        self._began_over = batch.states["to_move"][0] < 0
        observation, _, _, _, info = self._result(self._views or self._new_views())
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play the action and the opponent's replies, up to the agent's next decision or full time."""
        batch = self._batch
        if self._is_over or not batch.ready or (self._game is not None and self._was_finished_by_hand()):
            raise ResetNeeded("No match is in progress: call reset().")
        views = self._views
        if views is None or views.changes != batch.changes:
            views = self._new_views()
        is_in_range = type(action) in _WHOLE and 0 <= action < batch.actions
        if not is_in_range and isinstance(action, str) and batch.settings["observation"] == "text":
            (error,) = batch.step_texts([action], self._buffers)
            result = self._result(views)
            result[4]["error"] = error
            return result
        views.action[0] = action if is_in_range else checked_action(action, batch.actions)
        if batch.strict and not batch.is_tactical:
            batch.checked(views.actions, batch.everyone)
        if batch.is_compiled:
            views.step()  # `kernels.advance`, bound to this match's arrays
        else:
            batch.step(batch.everyone, views.actions, self._buffers)
        return self._result(views)

    def _new_views(self) -> _Views:
        self._views = _Views(self._batch, self._buffers)
        return self._views

    def _was_finished_by_hand(self) -> bool:
        """The live game is over, though it was not when the agent was last told of it."""
        return self.game.over and not self._began_over

    def _result(self, views: _Views) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        report = batch.reports.item(0)
        reward, _, _, _, _, _, illegal, terminated, truncated, _ = report
        if illegal and not batch.warned:
            batch.warn_of_illegal_action()
        self._is_over = terminated
        if batch.fills_all:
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
