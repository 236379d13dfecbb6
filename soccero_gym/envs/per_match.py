"""Attributes and methods by match, as the libraries' batches of single environments offer them."""

import difflib
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.envs.arguments import checked_generator
from soccero_gym.envs.attributes import BatchEnv, Fixed, SettingError, refuse_change
from soccero_gym.errors import unknown


class PerMatch:
    """For matches that are one object, and not many. What they share can be set, or called, only for all of them."""

    num_envs: int

    @property
    def _notes(self) -> dict[tuple[str, int], Any]:
        """Attributes that users have given to single matches, by name and row."""
        notes: dict[tuple[str, int], Any] = vars(self).setdefault("_noted", {})
        return notes

    def _get_each(self, name: str, rows: Array) -> list[Any]:
        notes = self._notes
        return [notes[name, row] if (name, row) in notes else getattr(self, name) for row in rows.tolist()]

    def _set_each(self, name: str, values: Sequence[Any], rows: Array) -> None:
        is_for_all = self._are_all(rows) and all(value is values[0] or _are_equal(value, values[0]) for value in values)
        if is_for_all:
            setattr(self, name, values[0])
            for row in rows.tolist():
                self._notes.pop((name, row), None)
        elif hasattr(type(self), name):
            raise SettingError(f"the matches share one {name}: give them all one value, and leave out indices")
        else:
            self._notes.update(zip([(name, row) for row in rows.tolist()], values, strict=True))

    def _call_each(self, name: str, rows: Array, *arguments: Any, **keywords: Any) -> Any:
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
            return masks if np.array_equal(rows, np.arange(len(masks))) else masks[rows]
        if name in ("reset", "step"):
            raise SettingError(f"{name} cannot be called for each match; call the batch's own")
        if not self._are_all(rows):
            raise SettingError(f"the matches share one environment: leave out indices to call {name} for them all")
        return [method(*arguments, **keywords)] * len(rows)

    def _are_all(self, rows: Array) -> bool:
        return len(set(rows.tolist())) == self.num_envs


class ManyMatches(BatchEnv, PerMatch):
    """A `Batch` in place of many single environments, with the attributes that they would have."""

    num_envs = Fixed()
    max_episode_steps = Fixed()

    def action_masks(self) -> Array:
        return self._batch.action_masks()

    def _action_mask_of(self, row: int) -> Array:
        return self._batch.games(np.array([row]))[0].action_mask()

    def _get_each(self, name: str, rows: Array) -> list[Any]:
        if name == "game":
            return self._batch.games(rows)
        if name == "action_masks":
            return [functools.partial(self._action_mask_of, row) for row in rows.tolist()]
        if name == "side":
            return list(self._batch.sides[rows].tolist())
        if name in ("observation_space", "action_space"):
            return [getattr(self._batch, name)] * len(rows)
        return super()._get_each(name, rows)

    def _set_each(self, name: str, values: Sequence[Any], rows: Array) -> None:
        if name == "np_random":
            generators = list(map(checked_generator, values))
            self._seed_each(rows, [int(generator.integers(2**63)) for generator in generators])
            self._notes.update(zip([(name, row) for row in rows.tolist()], generators, strict=True))
            return
        if name == "game":
            raise SettingError('game cannot be set; start from one with the reset option "game"')
        if name in ("observation_space", "action_space"):
            raise refuse_change(name)
        settings = [*self._settings, "opponent", "render_mode", "np_random"]
        if (
            not hasattr(type(self), name)
            and name not in vars(self)
            and difflib.get_close_matches(name, settings, 1, 0.8)
        ):
            raise SettingError(unknown("setting", name, settings))
        super()._set_each(name, values, rows)

    def _call_each(self, name: str, rows: Array, *arguments: Any, **keywords: Any) -> Any:
        return self._frames(rows) if name == "render" else super()._call_each(name, rows, *arguments, **keywords)

    def _seed_each(self, rows: Array, seeds: Sequence[int]) -> None:
        self._batch.seed(rows, seeds)


def _are_equal(one: Any, other: Any) -> bool:
    return isinstance(one, str | int | np.integer) and type(one) is type(other) and bool(one == other)
