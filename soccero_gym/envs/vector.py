"""Many matches in one process, as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from soccero_gym.compiling import Array
from soccero_gym.engine.names import OVER
from soccero_gym.envs.batch import Batch, Results, refuse_unknown
from soccero_gym.envs.stepping import FULL_TIME, GOALS_AGAINST, GOALS_FOR, ILLEGAL, RESULT, REWARD
from soccero_gym.errors import InputError, one_of, shown, whole_number
from soccero_gym.files.text import plain_name
from soccero_gym.game import Game
from soccero_gym.observations.kinds import observe
from soccero_gym.render import RENDER_METADATA, Renderer
from soccero_gym.states import action_masks, as_games, take

_MODES = {
    "next_step": AutoresetMode.NEXT_STEP,
    "same_step": AutoresetMode.SAME_STEP,
    "disabled": AutoresetMode.DISABLED,
}


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value):
            return mode
    return _MODES[one_of("autoreset_mode", plain_name(given) if isinstance(given, str) else given, _MODES)]


class SocceroVectorEnv(VectorEnv[Array, Array, Array]):
    """docs/environments.md describes the arguments. Match `i` plays as a single environment seeded `seed + i`."""

    metadata = dict(RENDER_METADATA)  # noqa: RUF012 (Gymnasium reads it from the class)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        refuse_unknown(arguments, "threads", "autoreset_mode", "copy")
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode, **RENDER_METADATA}
        self._batch = batch = Batch(num_envs, threads, **arguments)
        self.num_envs, self.rules = batch.size, batch.rules
        self.single_observation_space, self.single_action_space = batch.observation_space, batch.action_space
        self.action_space = batch_space(batch.action_space, batch.size)
        self.observation_space = batched_box(batch.observation_space, batch.size)
        self._shape = (batch.size, *batch.observation_space.shape)
        self._reused = None if copy else batch.new_results()
        self._seeded = False
        self.render_mode, self._renderer = render_mode, Renderer(render_mode, self)

    @property
    def sides(self) -> Array:
        """The agent's side in each match."""
        return self._batch.seats["side"].astype(np.int64)

    def games(self) -> list[Game]:
        """A copy of each match."""
        return as_games(self.rules, take(self._batch.states, self._batch.everyone))

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next reset."""
        self._batch.set_opponent(opponent)

    def action_masks(self) -> Array:
        return action_masks(self.rules, self._batch.states)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        batch, chosen = self._batch, self._chosen((options or {}).get("reset_mask"))
        self._seed(seed, chosen)
        results = self._reused or batch.new_results()
        if not chosen.all():
            results.observations.reshape(self._shape)[:] = observe(
                self.rules, batch.states, batch.observation, self.sides
            )
            results.masks[:], results.report[:] = self.action_masks(), 0
        batch.restart(np.flatnonzero(chosen), results)
        info = self._info(results, chosen)
        info["_action_mask"][:] = True
        return results.observations.reshape(self._shape), info

    def _chosen(self, reset_mask: Any) -> Array:
        if reset_mask is None:
            return np.ones(self.num_envs, bool)
        if np.asarray(reset_mask).dtype != bool or np.shape(reset_mask) != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {shown(reset_mask)}")
        if not self._batch.ready and not np.all(reset_mask):
            raise ResetNeeded("No match is in progress: reset them all, without reset_mask.")
        return np.array(reset_mask)

    def _seed(self, seed: int | Sequence[int | None] | None, chosen: Array) -> None:
        if not isinstance(seed, Sequence | np.ndarray):
            first = None if seed is None else whole_number("seed", seed, 0)
            super().reset(seed=first)
            seeds: Sequence[int | None] = (
                [None] * self.num_envs if first is None else range(first, first + self.num_envs)
            )
        elif len(seeds := list(seed)) != self.num_envs:
            raise InputError(f"seed must be one number or {self.num_envs}, not {len(seeds)}")
        if not self._seeded:
            spare = self.np_random.integers(2**63, size=self.num_envs).tolist()
            seeds = [other if each is None else each for each, other in zip(seeds, spare, strict=True)]
        rows = [row for row in np.flatnonzero(chosen).tolist() if seeds[row] is not None]
        self._batch.seed(np.array(rows, np.int64), [whole_number("seed", seeds[row], 0) for row in rows])
        self._seeded = True

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch = self._batch
        if not batch.ready:
            raise ResetNeeded("No match is in progress: call reset().")
        if self.autoreset_mode is AutoresetMode.DISABLED and (over := batch.states["phase"] == OVER).any():
            raise ResetNeeded(f"Match {over.argmax()} is over: call reset(options={{'reset_mask': terminated}}).")
        results = self._reused or batch.new_results()
        batch.play(batch.everyone, batch.checked(actions, batch.everyone), results)
        observations, info = results.observations.reshape(self._shape), self._info(results)
        rewards, terminated = results.report[REWARD].copy(), results.report[FULL_TIME] > 0
        if not batch.warned and info["illegal_action"].any():
            batch.warn_of_illegal_action()
        if self.autoreset_mode is AutoresetMode.SAME_STEP and terminated.any():
            info = self._restart_finished(results, terminated)
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), info

    def _restart_finished(self, results: Results, finished: Array) -> dict[str, Any]:
        rows, final_observations = np.flatnonzero(finished), np.full(self.num_envs, None, object)
        for row in rows.tolist():
            final_observations[row] = results.observations[row].reshape(self._shape[1:]).copy()
        final_info = self._info(results._replace(masks=np.zeros(results.masks.shape, np.int8)), finished)
        self._batch.restart(rows, results)
        final = {"final_obs": final_observations, "final_info": final_info}
        return {**self._info(results), **final, "_final_obs": finished.copy(), "_final_info": finished.copy()}

    def _info(self, results: Results, present: Array | bool = True) -> dict[str, Any]:
        """Each key has Gymnasium's companion, `_key`, which says in which matches it is present."""
        report, flags = results.report, np.empty((4, self.num_envs), bool)
        flags[:] = present
        counts = report[GOALS_FOR : RESULT + 1].astype(np.int64)
        return {
            "action_mask": results.masks,
            "_action_mask": flags[0],
            "illegal_action": report[ILLEGAL] > 0,
            "_illegal_action": flags[1],
            "score": counts[: GOALS_AGAINST + 1 - GOALS_FOR].T,
            "_score": flags[2],
            "outcome": counts[-1],
            "_outcome": flags[3],
        }

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each match. The window of `human` mode shows the first."""
        frames = self._renderer.render_all(self.games())
        return None if frames[0] is None else frames

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_renderer"):  # Gymnasium also closes one whose arguments were refused
            self._renderer.close()
            self._batch.close()


def batched_box(space: Box, size: int) -> Box:
    """Like `batch_space`, but its bounds are views, where Gymnasium's would weigh several times the observations."""
    batched = batch_space(space, 1)
    assert isinstance(batched, Box)
    batched._shape = (size, *space.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(batched, name, np.broadcast_to(getattr(space, name), batched.shape))
    return batched
