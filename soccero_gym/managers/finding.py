"""From a name, a path or an object to a manager.

Names come from the entry-point group `soccero.managers`. Paths and programs go to the entry points
`saved` and `program` of `soccero.loaders`, so that this package need not import the one that trains.
"""

import functools
import inspect
import operator
import os
from importlib.metadata import EntryPoint, entry_points
from typing import Any, cast

import numpy as np

from soccero_gym.errors import InputError, blaming, one_of, shown, unknown
from soccero_gym.files.text import AnyPath, user_path
from soccero_gym.managers.asking import SHOWN, show
from soccero_gym.managers.functions import FunctionManager, function_name, may_be_factory, required_arguments
from soccero_gym.managers.kinds import Manager, RandomManager, StateManager
from soccero_gym.managers.models import model_manager
from soccero_gym.managers.modules import ModuleManager, is_torch_module
from soccero_gym.references import REFERENCE, imported
from soccero_gym.rules import Rules
from soccero_gym.states import kick_offs

_RANDOM = ("random", "random-v0")
_VARIANTS = ("greedy", "search")
_PROGRAM = "program="


@functools.cache
def _named() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="soccero.managers")}


def built_in_names() -> list[str]:
    """Every name that `load_manager` knows, those of other packages included."""
    return [*_RANDOM, *sorted(_named())]


def without_variant(name: str) -> str:
    """The name or path that comes before any `+greedy` or `+search`."""
    plain, _, variant = name.rpartition("+")
    return plain if plain and variant in _VARIANTS else name


def load_manager(name: Any, rules: Rules | AnyPath) -> Manager:
    """A built-in or saved manager. Built-in names win over paths, and a run folder means its best manager.

    A trained manager samples its actions, unless its name ends in `+greedy` or `+search`. No name
    runs code. What is not a name is taken as `manager_from` takes it.
    """
    rules = Rules.load(rules)
    if not isinstance(name, str | os.PathLike):
        return manager_from(name, rules)
    text = os.fspath(name)
    plain = without_variant(text)
    if plain != text and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a long name)
        variant = text.rpartition("+")[2]
        manager = load_manager(plain, rules)
        if not hasattr(manager, variant):
            raise InputError(f"{plain} is not a trained manager, so it has no +{variant}")
        return cast(Manager, getattr(manager, variant)())
    if name in _RANDOM:
        return RandomManager(rules)
    if name in _named():
        return manager_from(_named()[text].load(), rules)
    if not os.path.exists(user_path(text)) or not text:  # noqa: PTH110
        bare = [each for each in built_in_names() if not each.endswith("-v0")]
        raise InputError(f"{unknown('manager', text, bare)}, or the path of a saved manager or a run")
    return cast(Manager, _loader("saved")(user_path(text), rules))


def _loader(name: str) -> Any:
    for point in entry_points(group="soccero.loaders", name=name):
        return point.load()
    raise InputError(f"the entry point {name} of soccero.loaders is missing; install Soccero Gym again")


def manager_from(source: Any, rules: Rules | AnyPath, observation: Any = "vector") -> Manager:
    """A manager from any of its forms. A policy that names no observation is shown `observation`.

    Those are a name, a path, `module:object` or `program=COMMAND`; a manager object; a model of Stable-Baselines3; a
    torch module; any other callable `(observation, action_mask) -> action`; and a class or function that makes one of
    these from the rules, or from nothing. Text can run code here, so what a file names goes to `load_manager`.
    """
    rules = Rules.load(rules)
    if isinstance(source, str) and REFERENCE.fullmatch(source) and not os.path.exists(source):  # noqa: PTH110
        source = imported(source)
    elif isinstance(source, str) and source.startswith(_PROGRAM):
        source = _loader("program")(source.removeprefix(_PROGRAM), rules)
    if isinstance(source, str | os.PathLike):
        return load_manager(source, rules)
    manager = _as_manager(source, rules, observation)
    if not callable(kind := getattr(manager, "observation", "vector")):
        one_of("observation of a manager", kind, SHOWN)
    if isinstance(manager, StateManager) and manager.rules != rules:
        raise InputError(f"{manager.name} was loaded for the rules {manager.rules}, not {rules}")
    return cast(Manager, manager)


def _as_manager(source: Any, rules: Rules, observation: Any, may_make: bool = True) -> Any:
    if getattr(source, "__name__", None) == "act" and _is_manager_method(source):
        return source.__self__
    if not inspect.isclass(source):
        if hasattr(source, "act"):
            return source
        if model := model_manager(source, rules, observation):
            return model
        if is_torch_module(source):
            return ModuleManager(source, observation)
    if may_make and callable(source) and may_be_factory(source):
        return _made_by(source, rules, observation)
    if inspect.isclass(source) or not callable(source):
        forms = "a name, a path, an object with act(observations, masks, rng), or a function (observation, action_mask)"
        raise InputError(f"{shown(source)} is not a manager; give {forms}")
    return FunctionManager(source, observation)


def _is_manager_method(method: Any) -> bool:
    return inspect.ismethod(method) and required_arguments(method) == 3


def _made_by(factory: Any, rules: Rules, observation: Any) -> Any:
    """`policy(x, m=None)` looks just like `make(r, depth=2)`. What makes no manager, but can play, is a policy."""
    try:
        with blaming(f"making the manager {function_name(factory)}"):
            made = factory(rules) if required_arguments(factory) else factory()
        return _as_manager(made, rules, observation, may_make=False)
    except Exception:
        if inspect.isclass(factory) or not _can_play(policy := FunctionManager(factory, observation), rules):
            raise
        return policy


def _can_play(manager: Manager, rules: Rules) -> bool:
    try:
        (action,) = show(manager, rules, kick_offs(rules, 1), np.random.default_rng(0))
        operator.index(action)
    except Exception:
        return False
    return True
