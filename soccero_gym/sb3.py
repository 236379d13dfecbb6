"""Many matches in one process, as a Stable-Baselines3 `VecEnv`."""

import array
import dataclasses
import importlib
import inspect
import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from soccero_gym.errors import InputError, one_of, require_extra, shown

require_extra("train", "stable_baselines3")

from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from soccero_gym.academy.envs import ARGUMENT, ScenarioEnv, ScenarioMixin
from soccero_gym.compiling import Array, Indices, kernel
from soccero_gym.envs.arguments import OPTIONS, Positions, positions_in, refuse_unknown, reset_options
from soccero_gym.envs.attributes import ManyMatches, PerMatch, refuse_change
from soccero_gym.envs.batch import Batch, Buffers
from soccero_gym.envs.single import SocceroEnv
from soccero_gym.game import Game
from soccero_gym.registration import ENTRY_POINT, SCENARIO_ENTRY_POINT
from soccero_gym.seeds import checked_seed
from soccero_gym.states import checked_rows

__all__ = ["SocceroVecEnv", "make_vec_env"]

Info = dict[str, Any]

_OTHER_ARGUMENTS = ("threads", "max_episode_steps", "disable_env_checker")


class BatchVecEnv(PerMatch, VecEnv):
    """The attribute and method calls of a `VecEnv` whose matches are one object, not many."""

    render_mode: str | None = None

    def _rows(self, indices: VecEnvIndices) -> Array:
        if indices is None:
            return self._everyone
        return checked_rows(list(indices) if isinstance(indices, Iterable) else [indices], self.num_envs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._get_each(attr_name, self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        rows = self._rows(indices)
        self._set_each(attr_name, [value] * len(rows), rows)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> Any:
        return self._call_each(method_name, self._rows(indices), *args, **kwargs)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(self._rows(indices))

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def close(self) -> None:
        """Nothing to release, unless a subclass has."""


class _Episodes:
    """What a `Monitor` round each match would keep."""

    METHODS = ("get_episode_rewards", "get_episode_lengths", "get_episode_times")

    def __init__(self, size: int) -> None:
        self.returns = np.zeros(size)  # of the episodes in progress
        self.steps = 0
        self._started = time.time()
        self._finished = array.array("d")  # the row, return, length and time of each

    def finish(self, row: int, length: int) -> Info:
        """The value of `info["episode"]`."""
        total = float(self.returns[row])
        seconds = time.time() - self._started
        self._finished.extend((row, total, length, seconds))
        return {"r": round(total, 6), "l": length, "t": round(seconds, 6)}

    def answer(self, method: str, row: int) -> list[Any]:
        finished = np.array(self._finished).reshape(-1, 4)
        values = finished[finished[:, 0] == row, 1 + self.METHODS.index(method)]
        return list(values.astype(int if method == "get_episode_lengths" else float).tolist())


class _Infos:
    """An array of masks, and for each match an `info` that holds its row.

    Making those views and dicts costs a third of a step, so they serve again once nothing else refers to the masks.
    """

    def __init__(self, batch: Batch) -> None:
        self.masks = np.empty((batch.size, batch.actions), np.int8)
        self._rows = list(self.masks)
        self._infos: list[Info] = [{"action_mask": row} for row in self._rows]
        self._told = np.full((batch.size, batch.reports.itemsize // 8), -1)
        self._changed = np.empty(batch.size, np.int64)
        self._own_references = self._references()

    def _references(self) -> int:
        return sys.getrefcount(self.masks) + sum(map(sys.getrefcount, self._rows))

    def is_free(self) -> bool:
        return self._references() == self._own_references

    def of(self, batch: Batch) -> list[Info]:
        """New dicts. An `info` rarely changes but for its mask, so only those whose reports have are rewritten."""
        if count := _note_changes(batch.reports.view(np.int64).reshape(self._told.shape), self._told, self._changed):
            rows = self._changed[:count]
            for row, report in zip(rows.tolist(), batch.reports[rows].tolist(), strict=True):
                *_, terminated, truncated, _ = report
                self._infos[row] = info = batch.info(report, self._rows[row])
                info["TimeLimit.truncated"] = truncated and not terminated
        return list(map(dict.copy, self._infos))


@kernel
def _note_changes(reports: Array, told: Array, changed: Array) -> int:
    """List the rows that differ in any word but the first, which is the reward, and bring `told` up to date."""
    count = 0
    for row in range(len(reports)):
        differs = False
        for word in range(1, reports.shape[1]):
            differs |= reports[row, word] != told[row, word]
            told[row, word] = reports[row, word]
        if differs:
            changed[count] = row
            count += 1
    return count


class SocceroVecEnv(ManyMatches, BatchVecEnv):
    """It behaves as a `DummyVecEnv` of single environments, each in a `Monitor`. Make one with `make_vec_env`.

    Args:
        n_envs: How many matches.
        disable_env_checker: Ignored, as there is no checker.
        **arguments: Those of `SocceroEnv`, and `threads`.
    """

    SINGLE: Any = SocceroEnv  # whose arguments it takes
    ARGUMENT = "argument"

    def __init__(self, n_envs: int, *, disable_env_checker: bool | None = None, **arguments: Any) -> None:
        refuse_unknown(arguments, (*inspect.signature(self.SINGLE).parameters, *_OTHER_ARGUMENTS), self.ARGUMENT)
        batch = self._make_batch(n_envs, **arguments)
        if isinstance(batch.observation_space, gymnasium.spaces.Text):
            raise InputError('Stable-Baselines3 takes no "text" observation; use gymnasium.make_vec')
        self._settings["num_envs"] = batch.size
        super().__init__(batch.size, batch.observation_space, batch.action_space)
        self.metadata = self._own_metadata()
        self._episodes = _Episodes(batch.size)
        self._infos: list[_Infos] = []
        first = checked_seed(None)
        batch.seed(batch.everyone, range(first, first + batch.size))

    @property
    def game(self) -> list[Game]:
        """A copy of each match."""
        return self._batch.games(self._batch.everyone)

    @property
    def side(self) -> list[int]:
        """The agent's side in each match: 0 for home and 1 for away."""
        return list(self._batch.sides.tolist())

    @side.setter
    def side(self, side: Any) -> None:
        raise refuse_change("side")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "np_random":
            self.set_attr(name, value)
        super().__setattr__(name, value)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """As `Monitor`, so that `evaluate_policy` reads `info["episode"]`, which no wrapper has scaled."""
        has_limit = self._batch.is_limited and wrapper_class is gymnasium.wrappers.TimeLimit
        return [has_limit or issubclass(Monitor, wrapper_class)] * len(self._rows(indices))

    def _call_each(self, name: str, rows: Indices, *arguments: Any, **keywords: Any) -> Any:
        if name == "reset":
            return self._reset_each(rows, *arguments, **keywords)
        if name == "get_total_steps":
            return [self._episodes.steps] * len(rows)
        if name in _Episodes.METHODS:
            return [self._episodes.answer(name, row) for row in rows.tolist()]
        return super()._call_each(name, rows, *arguments, **keywords)

    # Resets

    def reset(self) -> Any:
        batch = self._batch
        starts = self._starts(self._options)
        seeded = {row: checked_seed(seed) for row, seed in enumerate(self._seeds) if seed is not None}
        self._reset_seeds()
        self._reset_options()
        batch.seed(np.array(list(seeded), np.int64), list(seeded.values()))
        buffers = batch.new_buffers()
        for rows, positions in starts:
            self._restart(rows, buffers, positions)
        self._note_resets(batch.everyone, buffers)
        return batch.observations(buffers)

    def _starts(self, options: Iterable[Any]) -> list[tuple[Array, Positions | None]]:
        """From the options of each match: the rows that share theirs, and the positions that those give."""
        options = list(options)
        if len(options) != self.num_envs:
            raise InputError(f"set_options takes a dict, or a list of {self.num_envs}, not of {len(options)}")
        sharing: dict[int, list[int]] = {}
        for row, own in enumerate(options):
            sharing.setdefault(id(own or None), []).append(row)
        return [(rows, self._positions(options[rows[0]], rows)) for rows in map(np.array, sharing.values())]

    def _positions(self, options: Any, rows: Indices) -> Positions | None:
        return positions_in(reset_options(options, OPTIONS), self._batch.rules.entries, rows, self.num_envs)

    def _reset_each(self, rows: Indices, *, seed: int | None = None, options: Any = None) -> list[tuple[Any, Info]]:
        """A single environment's `reset`, for each of those matches."""
        batch = self._batch
        if not batch.ready and not self._are_all(rows):
            raise ResetNeeded("No match is in progress: reset them all.")
        positions = self._positions(options, rows)
        if seed is not None:
            batch.seed(rows, [checked_seed(seed)] * len(rows))
        buffers = batch.new_buffers()
        self._restart(rows, buffers, positions)
        infos = [batch.info(batch.reports.item(row), buffers.masks[row].copy()) for row in rows.tolist()]
        return list(zip(batch.observation_of_each(rows, buffers), infos, strict=True))

    def _restart(self, rows: Indices, buffers: Buffers, positions: Positions | None = None) -> None:
        self._episodes.returns[rows] = 0
        self._batch.restart(rows, buffers, positions)

    def _note_resets(self, rows: Indices, buffers: Buffers) -> None:
        for row, report in zip(rows.tolist(), self._batch.reports[rows].tolist(), strict=True):
            self.reset_infos[row] = self._batch.info(report, buffers.masks[row].copy())

    # Steps

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._batch
        if not batch.ready:
            raise ResetNeeded("No match is in progress: call reset().")
        told = self._free_infos()
        buffers = batch.new_buffers(told.masks)
        batch.step(batch.everyone, batch.checked(self._actions, batch.everyone), buffers)
        if not batch.warned and np.count_nonzero(batch.reports["illegal_action"]):
            batch.warn_of_illegal_action()
        rewards = batch.reports["reward"].astype(np.float32)
        dones = batch.seats["ended"].copy()
        self._episodes.returns += batch.reports["reward"]
        self._episodes.steps += 1
        infos = told.of(batch)
        if len(ended := dones.nonzero()[0]):
            self._finish(ended, buffers, infos)
            self._restart(ended, buffers)
            self._note_resets(ended, buffers)
        return batch.observations(buffers), rewards, dones, infos

    def _free_infos(self) -> _Infos:
        """The oldest of two, since a trainer still holds the last step's."""
        infos = self._infos.pop(0) if len(self._infos) == 2 else None
        self._infos.append(infos if infos is not None and infos.is_free() else _Infos(self._batch))
        return self._infos[-1]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_infos": []}  # a copy of a view is no view

    def _finish(self, rows: Indices, buffers: Buffers, infos: list[Info]) -> None:
        """Keep what a restart is about to overwrite."""
        observations = self._batch.observation_of_each(rows, buffers)
        lengths = self._batch.seats["steps"][rows]
        for row, observation, length in zip(rows.tolist(), observations, lengths.tolist(), strict=True):
            info = infos[row]
            info["action_mask"] = info["action_mask"].copy()
            info["terminal_observation"] = observation
            info["episode"] = self._episodes.finish(row, length)

    # Pictures

    def get_images(self) -> Sequence[Any]:
        return self._frames(self._batch.everyone)

    def render(self, mode: str | None = None) -> Any:
        """Every match, tiled in one picture or as text one below the other. The window shows the first."""
        if self.render_mode == "ansi" and mode in (None, "ansi"):
            return "\n\n".join(self.get_images())
        return super().render(mode)

    def close(self) -> None:
        self._close()


class ScenarioVecEnv(ScenarioMixin, SocceroVecEnv):
    """Its `info` has `is_success`, which Stable-Baselines3 logs as the success rate."""

    SINGLE, ARGUMENT = ScenarioEnv, ARGUMENT


_CLASSES = {ENTRY_POINT: SocceroVecEnv, SCENARIO_ENTRY_POINT: ScenarioVecEnv}


def make_vec_env(env_id: str | EnvSpec, n_envs: int = 1, seed: int | None = None, **arguments: Any) -> SocceroVecEnv:
    """Many matches in one compiled batch, for Stable-Baselines3.

    Args:
        env_id: Any of our ids, or a spec.
        n_envs: How many matches.
        seed: Match `i` is seeded `seed + i`. A model that is made with a seed replaces it.
        **arguments: What `gymnasium.make` takes for that id, which `SocceroEnv` describes, and `threads`.

    Example:
        >>> model = PPO("MlpPolicy", make_vec_env("Soccero/BasicTactics-v0", 256), n_steps=16, batch_size=512)
    """
    spec = _spec_of(env_id)
    arguments = {**spec.kwargs, **arguments}
    if arguments.get("max_episode_steps") is None:
        arguments["max_episode_steps"] = spec.max_episode_steps
    env = _CLASSES[str(spec.entry_point)](n_envs, **arguments)
    limit = arguments.pop("max_episode_steps")
    single = {name: value for name, value in arguments.items() if name not in _OTHER_ARGUMENTS}
    env.spec = dataclasses.replace(spec, kwargs=single, max_episode_steps=None if limit == -1 else limit)
    if seed is not None:
        env.seed(checked_seed(seed))
        env.action_space.seed(checked_seed(seed))
    return env


def _spec_of(env_id: Any) -> EnvSpec:
    spec = env_id
    if not isinstance(env_id, EnvSpec):
        module, _, name = env_id.rpartition(":") if isinstance(env_id, str) else ("", "", env_id)
        if module:
            importlib.import_module(module)
        ours = [key for key, each in gymnasium.registry.items() if each.entry_point in _CLASSES]
        spec = gymnasium.spec(one_of("environment", name, ours))
    if spec.entry_point not in _CLASSES or spec.additional_wrappers:
        raise InputError(f"{shown(spec.id)} is not a Soccero environment without wrappers; use a DummyVecEnv for it")
    assert isinstance(spec, EnvSpec)
    return spec
