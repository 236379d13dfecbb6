"""Many matches in one process, as a Gymnasium vector environment."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from soccero_gym.compiling import Array, Indices
from soccero_gym.envs.arguments import OPTIONS, positions_in, refusing_unknown, reset_options, true_or_false
from soccero_gym.envs.attributes import CHANGING, Fixed, ManyMatches, Reseedable, given
from soccero_gym.envs.batch import Buffers
from soccero_gym.errors import InputError, one_of, shown, whole_number
from soccero_gym.files import plain_name
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.render import RENDER_METADATA
from soccero_gym.states import as_array

__all__ = ["SocceroVectorEnv"]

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


@functools.cache
def _companion_keys(*keys: str) -> list[str]:
    return [f"_{key}" for key in keys]


class SocceroVectorEnv(ManyMatches, Reseedable, VectorEnv[Any, Array, Array]):
    """Many matches, stepped in compiled code. Match `i` plays as a single environment seeded `seed + i`.

    The other arguments are those of `SocceroEnv`. Observations, rewards and each key of `info` have a row a match.

    Args:
        num_envs: How many matches.
        threads: How many share a step, up to one a core.
        max_episode_steps: Truncate a match after that many of the agent's steps.
        autoreset_mode: Any of Gymnasium's, or its name: "next_step", "same_step" or "disabled".
        copy: False fills the same observation and mask arrays at every step.
        disable_env_checker: Ignored: `make_vec` passes it on, and Gymnasium has no checker for batches.

    Example:
        >>> envs = gymnasium.make_vec("soccero_gym:Soccero/Basic-v0", 1024, opponent="medium")
        >>> observations, info = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
    """

    metadata = dict(RENDER_METADATA)  # noqa: RUF012 (Gymnasium reads it from the class)

    side = Fixed()
    autoreset_mode = Fixed()
    copy = Fixed()

    @refusing_unknown()
    def __init__(
        self,
        num_envs: int = 1,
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
        threads: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        disable_env_checker: bool | None = None,
    ) -> None:
        self._set_up(**given(locals()))

    def _set_up(
        self, num_envs: int, autoreset_mode: Any, copy: Any, disable_env_checker: Any, **arguments: Any
    ) -> None:
        self._mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self._own_metadata(), "autoreset_mode": self._mode}
        batch = self._make_batch(num_envs, **arguments)
        self._settings |= {"num_envs": batch.size, "autoreset_mode": self._mode, "copy": true_or_false("copy", copy)}
        self.single_observation_space = batch.observation_space
        self.single_action_space = batch.action_space
        self.observation_space = batched_space(batch.observation_space, batch.size)
        self.action_space = batch_space(batch.action_space, batch.size)
        self._reused = None if copy else batch.new_buffers()
        self._is_seeded = np.zeros(batch.size, bool)

    @property
    def sides(self) -> Array:
        """The agent's side in each match."""
        return self._batch.sides

    def games(self) -> list[Game]:
        """A copy of each match."""
        return self._batch.games(self._batch.everyone)

    # As in Gymnasium's own batches, each of these has an entry a match.

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """For each match, that attribute, or what that method gives for the `arguments` and `keywords`."""
        everyone = self._everyone
        is_setting = name in CHANGING or name in self._settings  # which may be a function, and is not for calling
        if name.endswith("_wrapper_attr") or (callable(getattr(self, name, None)) and not is_setting):
            return tuple(self._call_each(name, everyone, *arguments, **keywords))
        return tuple(self._get_each(name, everyone))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """That attribute for each match."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or a tuple has a value for each match."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise InputError(f"set_attr takes one value, or a list of {self.num_envs}, one a match, not of {len(each)}")
        self._set_each(name, each, self._batch.everyone)

    # Seeds

    def _follow_generator(self) -> None:
        self._seed_each(self._batch.everyone, self.np_random.integers(2**63, size=self.num_envs).tolist())

    def _seed_each(self, rows: Indices, seeds: Sequence[int]) -> None:
        super()._seed_each(rows, seeds)
        self._is_seeded[rows] = True

    def _seed(self, seed: int | Iterable[int | None] | None, rows: Indices) -> None:
        """A match that has never had a seed draws one."""
        seeds = self._seed_of_each(seed)
        if not self._is_seeded.all():
            spare = self.np_random.integers(2**63, size=self.num_envs).tolist()
            seeds = [spare[row] if own is None and not self._is_seeded[row] else own for row, own in enumerate(seeds)]
        given = {row: own for row in rows.tolist() if (own := seeds[row]) is not None}
        self._seed_each(np.array(list(given), np.int64), list(given.values()))

    def _seed_of_each(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Iterable) or getattr(seed, "ndim", 1) == 0:
            first = whole_number("seed", seed, 0)
            super().reset(seed=first)
            return range(first, first + self.num_envs)
        seeds = [None if each is None else whole_number("seed", each, 0) for each in seed]
        if len(seeds) != self.num_envs:
            raise InputError(f"seed must be one number or {self.num_envs}, not {len(seeds)}")
        return seeds

    # Playing

    def reset(
        self, *, seed: int | Iterable[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        batch = self._batch
        known = reset_options(options, (*OPTIONS, "reset_mask"))
        chosen = self._chosen(known.get("reset_mask"))
        rows = np.flatnonzero(chosen)
        positions = positions_in(known, batch.rules.entries, rows, batch.size)
        self._seed(seed, rows)
        buffers = self._reused or batch.new_buffers()
        batch.look(np.flatnonzero(~chosen), buffers)
        batch.restart(rows, buffers, positions)
        info = self._info_of_some(buffers.masks, chosen)
        info["_action_mask"][:] = True
        return batch.observations(buffers), info

    def _chosen(self, reset_mask: Any) -> Array:
        if reset_mask is None:
            return np.ones(self.num_envs, bool)
        chosen = as_array(reset_mask)
        if chosen.dtype != bool or chosen.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {shown(reset_mask)}")
        if not self._batch.ready and not chosen.all():
            raise ResetNeeded("No match is in progress: reset them all, without reset_mask.")
        return chosen

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        batch = self._batch
        if not batch.ready:
            raise ResetNeeded("No match is in progress: call reset().")
        if self._mode is AutoresetMode.DISABLED and (ended := batch.seats["ended"]).any():
            raise ResetNeeded(f"Match {ended.argmax()} is over: call reset(options={{'reset_mask': ended}}).")
        buffers = self._reused or batch.new_buffers()
        errors = None
        if batch.settings["observation"] == "text" and any(isinstance(each, str) for each in np.ravel(actions)):
            errors = {
                "error": np.array(batch.step_texts(list(actions), buffers), object),
                "_error": np.ones(batch.size, bool),
            }
        else:
            batch.step(batch.everyone, batch.checked(actions, batch.everyone), buffers)
        rewards = batch.reports["reward"].copy()
        terminated = batch.reports["terminated"].copy()
        truncated = batch.reports["truncated"].copy()
        info = self._info(buffers.masks)
        if not batch.warned and np.count_nonzero(info["illegal_action"]):
            batch.warn_of_illegal_action()
        if self._mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            final = self._restart(ended, buffers)
            info = self._info(buffers.masks) | final
        return batch.observations(buffers), rewards, terminated, truncated, info | errors if errors else info

    def _restart(self, ended: Array, buffers: Buffers) -> dict[str, Any]:
        """Begin new matches at once, and return the keys of `info` that tell of the old."""
        rows = np.flatnonzero(ended)
        observations = np.full(self.num_envs, None, object)
        for row, observation in zip(rows.tolist(), self._batch.observation_of_each(rows, buffers), strict=True):
            observations[row] = observation
        masks = np.zeros(buffers.masks.shape, np.int8)
        masks[rows] = buffers.masks[rows]
        info = self._info_of_some(masks, ended)
        self._batch.restart(rows, buffers)
        return {"final_obs": observations, "_final_obs": ended, "final_info": info, "_final_info": ended.copy()}

    def _info(self, masks: Array, present: Array | bool = True) -> dict[str, Any]:
        """Each key has Gymnasium's companion, `_key`, which says in which matches it is present."""
        info = {"action_mask": masks, **self._batch.info_arrays()}
        companions = np.empty((len(info), len(masks)), bool)
        companions[:] = present
        info.update(zip(_companion_keys(*info), companions, strict=True))
        return info

    def _info_of_some(self, masks: Array, present: Array) -> dict[str, Any]:
        """As in Gymnasium's own batches, what is not present is zero. The masks stay as they are."""
        info = self._info(masks, present)
        for key, values in info.items():
            if key != "action_mask":
                values[~present] = 0
        return info

    def render(self) -> tuple[Any, ...]:
        """A frame for each match. The window of `human` mode shows the first."""
        return tuple(self._frames(self._batch.everyone))

    def close_extras(self, **kwargs: Any) -> None:
        self._close()


def batched_space(space: Space[Any], size: int) -> Space[Any]:
    """Like `batch_space`, but a box's bounds are views, where Gymnasium's would outweigh the observations."""
    if not isinstance(space, Box):
        return batch_space(space, size)
    batched = batch_space(space, 1)
    assert isinstance(batched, Box)
    batched._shape = (size, *space.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(batched, name, np.broadcast_to(getattr(space, name), batched.shape))
    return batched
