"""From a name, a path or an object to a manager.

Names come from the entry-point group `soccero.managers`. Paths go to the entry point `saved` of
`soccero.loaders`, so that this package need not import the one that trains.
"""

import functools
import inspect
import os
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, cast

from soccero_gym.errors import InputError, one_of, shown, unknown
from soccero_gym.files.text import AnyPath
from soccero_gym.managers.kinds import FunctionManager, Manager, RandomManager, StateManager
from soccero_gym.rules import Rules

_RANDOM = ("random", "random-v0")
_VARIANTS = ("greedy", "search")


@functools.cache
def _named() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="soccero.managers")}


def built_in_names() -> list[str]:
    """Every name that `load_manager` knows, those of other packages included."""
    return [*_RANDOM, *sorted(_named())]


def load_manager(name: AnyPath, rules: Rules | AnyPath) -> Manager:
    """A built-in or saved manager. Built-in names win over paths, and a run folder means its best manager.

    A trained manager samples its actions, unless its name ends in `+greedy` or `+search`.
    """
    rules = Rules.load(rules)
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a manager's name must be text or a path, not {shown(name)}")
    text = os.fspath(name)
    plain, _, variant = text.rpartition("+")
    if plain and variant in _VARIANTS and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a long name)
        manager = load_manager(plain, rules)
        if not hasattr(manager, variant):
            raise InputError(f"{plain} is not a trained manager, so it has no +{variant}")
        return cast(Manager, getattr(manager, variant)())
    if name in _RANDOM:
        return RandomManager(rules)
    if name in _named():
        return manager_from(_named()[text].load(), rules)
    if not os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111
        bare = [each for each in built_in_names() if not each.endswith("-v0")]
        raise InputError(f"{unknown('manager', text, bare)}, or the path of a saved manager or a run")
    (loader,) = entry_points(group="soccero.loaders", name="saved")
    return cast(Manager, loader.load()(Path(text).expanduser(), rules))


def _required_arguments(function: Any) -> int:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return 2
    return sum(
        2 if each.kind is each.VAR_POSITIONAL else each.default is each.empty and each.kind is not each.VAR_KEYWORD
        for each in parameters
    )


def manager_from(source: Any, rules: Rules, observation: str = "vector") -> Manager:
    """A manager from any of its forms.

    Those are a name or a path; a manager object; a function `(observation, action_mask) -> action`;
    and a class or function that makes one of the last two from the rules, or from nothing.
    """
    if isinstance(source, str | os.PathLike):
        return load_manager(source, rules)
    if callable(source) and (inspect.isclass(source) or not hasattr(source, "act")):
        required = _required_arguments(source)
        if required < 2:
            source = source(rules) if required else source()
    if inspect.isclass(source) or not (hasattr(source, "act") or callable(source)):
        forms = "a name, a path, an object with act(observations, masks, rng), or a function (observation, action_mask)"
        raise InputError(f"{shown(source)} is not a manager; give {forms}")
    manager = source if hasattr(source, "act") else FunctionManager(source, observation)
    one_of("observation of a manager", getattr(manager, "observation", "vector"), ("vector", "grid", "game"))
    if isinstance(manager, StateManager) and manager.rules != rules:
        raise InputError(f"{manager.name} was loaded for the rules {manager.rules}, not {rules}")
    return cast(Manager, manager)
