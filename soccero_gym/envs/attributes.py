"""An environment's settings as attributes. Setting one is obeyed or refused, never ignored.

Each must exist on the environment itself, or Gymnasium's `set_wrapper_attr` would set it on a wrapper.
"""

import copy
import dataclasses
import enum
import os
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium.envs.registration import EnvSpec

from soccero_gym.envs.arguments import checked_generator, is_several, refuse_unknown
from soccero_gym.envs.batch import Batch
from soccero_gym.errors import InputError
from soccero_gym.render import RENDER_METADATA, Renderer
from soccero_gym.rules import Rules


class SettingError(InputError, AttributeError):
    """The attribute cannot be set to that."""


def refuse_change(name: str) -> SettingError:
    return SettingError(f"{name} cannot be changed once the environment is made; make another with {name}=...")


class Fixed:
    """An entry of its owner's `_settings`, which can be read and not changed."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, owner: type | None = None) -> Any:
        if env is None:
            return self
        if self._name not in env._settings:
            raise AttributeError(f"{type(env).__name__} has no {self._name}")
        return env._settings[self._name]

    def __set__(self, env: Any, value: Any) -> None:
        if self._name not in env._settings or not np.all(value == env._settings[self._name]):
            raise refuse_change(self._name)


class FixedSettings:
    """Those that any environment may have. One that lacks a setting refuses it too."""

    _settings: dict[str, Any]

    rules = Fixed()
    scenario = Fixed()
    observation = Fixed()
    observe_rules = Fixed()
    reward = Fixed()
    illegal_action = Fixed()
    skip_forced = Fixed()
    threads = Fixed()


class Reseedable:
    """Goes before one of Gymnasium's base classes, whose `np_random` is only stored when it is set."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random(self) -> np.random.Generator:
        """Setting it decides each match from its next reset, unless that has a seed."""
        generator: np.random.Generator = super().np_random  # type: ignore[misc]
        return generator

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = checked_generator(generator)
        self._np_random_seed = -1  # as Gymnasium has it for an unknown seed
        self._follow_generator()

    def _follow_generator(self) -> None:
        raise NotImplementedError


class BatchEnv(FixedSettings):
    """What the environments over a `Batch` have in common."""

    BATCH: ClassVar[type[Batch]] = Batch

    _spec: EnvSpec | None = None

    def _set_up(self, size: int, render_mode: str | None, arguments: dict[str, Any], others: Iterable[str]) -> Batch:
        """`others` names the environment's further arguments."""
        refuse_unknown(arguments, (*self.BATCH.ARGUMENTS, "render_mode", *others), self.BATCH.ARGUMENT)
        self._batch = self.BATCH(size, **arguments)
        self._settings = dict(self._batch.settings)
        self._renderer = Renderer(None)
        self.render_mode = render_mode
        return self._batch

    @staticmethod
    def _own_metadata() -> dict[str, Any]:
        return copy.deepcopy(RENDER_METADATA)

    @property
    def opponent(self) -> Any:
        return self._batch.lineup.as_given

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next reset."""
        self._batch.set_opponent(opponent)

    @property
    def render_mode(self) -> str | None:
        return self._renderer.mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        if mode != self._renderer.mode:
            renderer = Renderer(mode, self)
            self._batch.unwatch(self._renderer)
            self._renderer.close()
            self._renderer = renderer
            if mode == "human":
                self._batch.watch(renderer)

    def _frames(self, rows: Any) -> list[Any]:
        """A picture of each of those matches. Their moves are followed from the first one."""
        if self.render_mode is None:
            return [None] * len(rows)
        self._batch.watch(self._renderer)
        return list(map(self._renderer.draw, rows.tolist(), self._batch.games(rows)))

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """Its arguments become data that JSON can hold, unless they are functions or objects of the user's."""
        if spec is not None:
            arguments = {name: self._portable(name, value) for name, value in spec.kwargs.items()}
            spec = dataclasses.replace(spec, kwargs=arguments)
        self._spec = spec

    def _portable(self, name: str, value: Any) -> Any:
        if name in ("rules", "opponent") and is_several(value) and not isinstance(value, list | tuple | Mapping):
            value = getattr(self, name)  # an iterator has been used up
        return _as_data(value)

    def _close(self) -> None:
        if hasattr(self, "_renderer"):  # Gymnasium also closes an environment whose arguments were refused
            self._renderer.close()
            self._batch.close()


def _as_data(value: Any) -> Any:
    if isinstance(value, Rules):
        return value.to_data()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {_as_data(key): _as_data(each) for key, each in value.items()}
    return [_as_data(each) for each in value] if isinstance(value, list | tuple) else value
