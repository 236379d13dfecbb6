"""An environment's settings as attributes. Setting one is obeyed or refused, never ignored.

Each must exist on the environment itself, or Gymnasium's `set_wrapper_attr` would set it on a wrapper.
"""

import copy
import dataclasses
import difflib
import enum
import functools
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.envs.registration import EnvSpec

from soccero_gym.compiling import Array, Indices, Masks
from soccero_gym.envs.arguments import checked_generator, is_several
from soccero_gym.envs.batch import Batch
from soccero_gym.envs.matches import Matches
from soccero_gym.errors import InputError, unknown
from soccero_gym.games import Games
from soccero_gym.render import RENDER_METADATA, Renderer
from soccero_gym.rules import Rules

CHANGING = ("opponent", "rules", "starts")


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

    actions = Fixed()
    scenario = Fixed()
    observation = Fixed()
    observe_rules = Fixed()
    reward = Fixed()
    illegal_action = Fixed()
    skip_forced = Fixed()
    threads = Fixed()


class Settings(FixedSettings):
    """Those of an environment over `Matches`. The three that can change do so in each match from its next reset."""

    _batch: Matches

    @property
    def opponent(self) -> Any:
        return self._batch.lineup.as_given

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next reset. It takes what the argument `opponent` does."""
        self._batch.set_opponent(opponent)

    @property
    def rules(self) -> Any:
        return self._batch.rules.as_given

    @rules.setter
    def rules(self, rules: Any) -> None:
        self.set_rules(rules)

    def set_rules(self, rules: Any) -> None:
        """Change the rule sets or their weights, in each match from its next reset. They must fit the same spaces."""
        self._batch.set_rules(rules)

    @property
    def starts(self) -> Any:
        return self._batch.given_starts

    @starts.setter
    def starts(self, starts: Any) -> None:
        self.set_starts(starts)

    def set_starts(self, starts: Any) -> None:
        """Change the positions to start from, in each match from its next reset. None is the kick-off."""
        self._batch.set_starts(starts)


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


class BatchEnv(Settings):
    """What the environments over a `Batch` have in common."""

    BATCH: ClassVar[type[Batch]] = Batch

    _batch: Batch
    _spec: EnvSpec | None = None

    def _make_batch(self, size: int, render_mode: str | None = None, **arguments: Any) -> Batch:
        self._batch = self.BATCH(size, **arguments)
        self._settings = dict(self._batch.settings)
        self._renderer = Renderer(None)
        self.render_mode = render_mode
        return self._batch

    @staticmethod
    def _own_metadata() -> dict[str, Any]:
        return copy.deepcopy(RENDER_METADATA)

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
        if name in CHANGING and is_several(value) and not isinstance(value, list | tuple | Mapping | Games):
            value = getattr(self, name)  # an iterator has been used up
        return _as_data(value)

    def _close(self) -> None:
        if hasattr(self, "_renderer"):  # Gymnasium also closes an environment whose arguments were refused
            self._renderer.close()
            self._batch.close()


def given(local_names: Mapping[str, Any]) -> dict[str, Any]:
    """A constructor's arguments, from `locals()` at its start."""
    return {name: value for name, value in local_names.items() if name not in ("self", "__class__")}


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
        keys = [json.dumps(key.to_data()) if isinstance(key, Rules) else _as_data(key) for key in value]
        return dict(zip(keys, map(_as_data, value.values()), strict=True))
    return [_as_data(each) for each in value] if isinstance(value, list | tuple) else value


# Attributes and methods by match, as the libraries' batches of single environments offer them


class PerMatch:
    """For matches that are one object, and not many. What they share can be set, or called, only for all of them."""

    num_envs: int

    @functools.cached_property
    def _everyone(self) -> Array:
        return np.arange(self.num_envs)

    @property
    def _notes(self) -> dict[tuple[str, int], Any]:
        """Attributes that users have given to single matches, by name and row."""
        notes: dict[tuple[str, int], Any] = vars(self).setdefault("_noted", {})
        return notes

    def _get_each(self, name: str, rows: Indices) -> list[Any]:
        notes = self._notes
        return [notes[name, row] if (name, row) in notes else getattr(self, name) for row in rows.tolist()]

    def _set_each(self, name: str, values: Sequence[Any], rows: Indices) -> None:
        is_for_all = self._are_all(rows) and all(value is values[0] or _are_equal(value, values[0]) for value in values)
        if is_for_all:
            setattr(self, name, values[0])
            for row in rows.tolist():
                self._notes.pop((name, row), None)
        elif hasattr(type(self), name):
            raise SettingError(f"the matches share one {name}: give them all one value, and leave out indices")
        else:
            self._notes.update(zip([(name, row) for row in rows.tolist()], values, strict=True))

    def _call_each(self, name: str, rows: Indices, *arguments: Any, **keywords: Any) -> Any:
        """The masks come as one array, whose rows are the entries."""
        if name == "get_wrapper_attr":
            (attribute,) = arguments
            return self._get_each(attribute, rows)
        if name == "set_wrapper_attr":
            attribute, value = arguments
            self._set_each(attribute, [value] * len(rows), rows)
            return [True] * len(rows)
        method = getattr(self, name)
        if name == "action_masks":
            masks = method(*arguments, **keywords)
            return masks if rows is self._everyone else masks[rows]
        if name in ("reset", "step"):
            raise SettingError(f"{name} cannot be called for each match; call the batch's own")
        if not self._are_all(rows):
            raise SettingError(f"the matches share one environment: leave out indices to call {name} for them all")
        return [method(*arguments, **keywords)] * len(rows)

    def _are_all(self, rows: Indices) -> bool:
        return len(set(rows.tolist())) == self.num_envs


class ManyMatches(BatchEnv, PerMatch):
    """A `Batch` in place of many single environments, with the attributes that they would have."""

    num_envs = Fixed()
    max_episode_steps = Fixed()

    def action_masks(self) -> Masks:
        return self._batch.action_masks()

    def _action_mask_of(self, row: int) -> Array:
        return self.action_masks()[row].copy()

    def _get_each(self, name: str, rows: Indices) -> list[Any]:
        if name == "game":
            return self._batch.games(rows)
        if name == "action_masks":
            return [functools.partial(self._action_mask_of, row) for row in rows.tolist()]
        if name == "side":
            return list(self._batch.sides[rows].tolist())
        if name in ("observation_space", "action_space"):
            return [getattr(self._batch, name)] * len(rows)
        return super()._get_each(name, rows)

    def _set_each(self, name: str, values: Sequence[Any], rows: Indices) -> None:
        if name == "np_random":
            generators = list(map(checked_generator, values))
            self._seed_each(rows, [int(generator.integers(2**63)) for generator in generators])
            self._notes.update(zip([(name, row) for row in rows.tolist()], generators, strict=True))
            return
        if name == "game":
            raise SettingError('game cannot be set; start from one with the reset option "game"')
        if name in ("observation_space", "action_space"):
            raise refuse_change(name)
        settings = [*self._settings, *CHANGING, "render_mode", "np_random"]
        if (
            not hasattr(type(self), name)
            and name not in vars(self)
            and difflib.get_close_matches(name, settings, 1, 0.8)
        ):
            raise SettingError(unknown("setting", name, settings))
        super()._set_each(name, values, rows)

    def _call_each(self, name: str, rows: Indices, *arguments: Any, **keywords: Any) -> Any:
        return self._frames(rows) if name == "render" else super()._call_each(name, rows, *arguments, **keywords)

    def _seed_each(self, rows: Indices, seeds: Sequence[int]) -> None:
        self._batch.seed(rows, seeds)


def _are_equal(one: Any, other: Any) -> bool:
    return isinstance(one, str | int | np.integer) and type(one) is type(other) and bool(one == other)
