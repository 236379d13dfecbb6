"""Who takes part: ours, which are trusted to answer, or users' own, which may do anything."""

import hashlib
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from soccero_agents.arena.answers import describe_error
from soccero_agents.arena.zipped import load_zip
from soccero_gym import InputError, Manager, Rules, load_manager
from soccero_gym.errors import shown
from soccero_gym.managers import StateManager, manager_from

MAX_ENTRANTS = 100

_REFERENCE = re.compile(r"([^\W\d][\w.]*):([^\W\d][\w.]*)")


@dataclass(frozen=True)
class Entrant:
    name: str  # as results record it: the frozen name, if it has one
    source: Any  # a manager, "module:object", or the path of a .zip
    fingerprint: str | None = None  # the checksum of its file, if it has one

    @property
    def is_ours(self) -> bool:
        return isinstance(self.source, StateManager) and type(self.source).__module__.startswith("soccero_")

    def load(self, rules: Rules) -> Manager:
        if isinstance(self.source, Path):
            return load_zip(self.source, rules)
        return manager_from(_imported(self.source) if isinstance(self.source, str) else self.source, rules)


def _imported(reference: str) -> Any:
    module, _, path = reference.partition(":")
    found: Any = importlib.import_module(module)
    for name in path.split("."):
        if not hasattr(found, name):
            raise InputError(f"module {module} has no {path}")
        found = getattr(found, name)
    return found


def _checksum(path: str | Path | None) -> str | None:
    if path is None or not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _by_reference(reference: str) -> Entrant:
    module = reference.partition(":")[0]
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # users expect a file in the folder that they are in to be found
    try:
        spec = importlib.util.find_spec(module)
    except ModuleNotFoundError:
        spec = None
    except Exception as error:  # finding a module imports its package, which may do anything
        raise InputError(f"{reference} could not be loaded: {describe_error(error)}") from None
    if spec is None:
        raise InputError(f"{reference}: there is no module {module} here or on PYTHONPATH")
    return Entrant(reference, reference, _checksum(spec.origin))


def _entrant(given: Any, rules: Rules, trust_zip: bool) -> Entrant:
    if isinstance(given, str | os.PathLike):
        text = os.fspath(given)
        if _REFERENCE.fullmatch(text) and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a long name)
            return _by_reference(text)
        if text.lower().endswith(".zip"):
            if not trust_zip:
                raise InputError(f"{text}: loading a .zip runs any code in it; if you trust it, add --trust-zip")
            if not Path(text).is_file():
                raise InputError(f"{text}: no such file")
            return Entrant(text, Path(text).resolve(), _checksum(text))
        manager = load_manager(given, rules)
        return Entrant(str(getattr(manager, "name", text)), manager, getattr(manager, "fingerprint", None))
    manager = manager_from(given, rules)
    return Entrant(
        str(getattr(manager, "name", type(manager).__name__)), manager, getattr(manager, "fingerprint", None)
    )


def load_any(given: Any, rules: Rules, trust_zip: bool = False) -> Manager:
    """Whatever the arena would let play, loaded in this process."""
    return _entrant(given, rules, trust_zip).load(rules)


def enter(
    managers: Iterable[Any] | Mapping[str, Any], rules: Rules, trust_zip: bool = False, first_yields: bool = False
) -> tuple[Entrant, ...]:
    """A mapping gives the managers its own names. Of equal names the later, or else the first, becomes `name #2`."""
    if isinstance(managers, str) or not isinstance(managers, Iterable):
        raise InputError(f"managers must be a list, or a mapping from names, not {shown(managers)}")
    pairs = list(managers.items()) if isinstance(managers, Mapping) else [(None, each) for each in managers]
    if not 2 <= len(pairs) <= MAX_ENTRANTS:
        raise InputError(f"it takes from 2 to {MAX_ENTRANTS} managers, not {len(pairs)}")
    order, entrants = -1 if first_yields else 1, {}
    for label, given in pairs[::order]:
        entrant = _entrant(given, rules, trust_zip)
        base = entrant.name if label is None else str(label)
        name = next(
            each for each in (base, *(f"{base} #{n}" for n in range(2, len(pairs) + 2))) if each not in entrants
        )
        entrants[name] = replace(entrant, name=name)
    return tuple(entrants.values())[::order]
