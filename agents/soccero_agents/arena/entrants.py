"""Who takes part: ours, which are trusted to answer, or users' own, which may do anything."""

import contextlib
import hashlib
import itertools
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from soccero_agents.arena.answers import NO_ACTION, Forfeit
from soccero_agents.arena.host import Hosted
from soccero_agents.arena.programs import PREFIX, Command
from soccero_agents.arena.zipped import load_zip, statistics_file
from soccero_agents.workers import Parcel
from soccero_agents.workers.parcels import OUR_PACKAGES
from soccero_gym import Game, Games, InputError, Manager, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.errors import MissingExtraError, describe_error, positive_number, shown
from soccero_gym.files.text import AnyPath, user_path
from soccero_gym.managers import StateManager, built_in_names, manager_from
from soccero_gym.managers.kinds import name_of
from soccero_gym.references import REFERENCE, find_module, imported

MAX_ENTRANTS = 100
FORFEIT_AFTER = 30.0


@dataclass(frozen=True)
class Entrant:
    name: str  # as results record it: the frozen name, if it has one
    source: Any  # a manager, a `Parcel` of one, "module:object", the path of a .zip, or a `Command`
    fingerprint: str | None = None  # the checksum of its file, if it has one
    is_known: bool = False  # the name and the fingerprint say all that its play depends on

    @property
    def is_ours(self) -> bool:
        return _is_ours(self.source)

    def load(self, rules: Rules) -> Any:
        """The manager, or the command that a host is to run."""
        match self.source:
            case Command():
                return self.source
            case Parcel():
                return self.source.open()
            case Path():
                return load_zip(self.source, rules)
        return manager_from(imported(self.source) if isinstance(self.source, str) else self.source, rules)

    def load_here(self, rules: Rules) -> Manager:
        with _loading(self.name):
            manager: Manager = self.load(rules)
        return manager


class ProgramManager:
    """A program as a manager outside the arena, where there are no games to forfeit: a failure raises."""

    observation = "game"

    def __init__(self, command: str, rules: Rules | AnyPath, forfeit_after: float = FORFEIT_AFTER) -> None:
        positive_number("forfeit_after", forfeit_after)
        rules = Rules.load(rules)
        self.name = PREFIX + command
        self._arguments = (command, rules, forfeit_after)
        self._host = Hosted(self.name, Entrant(self.name, Command.parse(command)).load, rules, forfeit_after)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts a program of its own."""
        return type(self), self._arguments

    def act(self, observations: Iterable[Game], masks: Array, rng: np.random.Generator) -> Array:
        games = Games(observations)
        games.reseed(int(rng.integers(2**63)))
        try:
            with self._lock:
                actions = self._host(games).actions
        except Forfeit as failure:
            raise InputError(f"{self.name} failed: {failure}") from None
        if NO_ACTION in actions:
            raise InputError(f"{self.name} gave an action that is not from 0 to {games.rules.board.actions - 1}")
        return actions

    def close(self) -> None:
        """End the program now. Otherwise it ends when this object or this process does."""
        self._host.close()


def _is_ours(manager: Any) -> bool:
    """Our search is the user's manager when it is given the user's evaluator."""
    parts = (manager, getattr(manager, "evaluate", manager))
    packages = {str(getattr(part, "__module__", None)).partition(".")[0] for part in parts}
    return isinstance(manager, StateManager) and packages.issubset(OUR_PACKAGES)


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MissingExtraError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} could not be loaded: {describe_error(error)}") from error


def _checksum(*paths: str | Path | None) -> str | None:
    """Of those that are files, one after another."""
    files = [Path(path) for path in paths if path is not None and Path(path).is_file()]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest() if files else None


def _by_object(given: Any, rules: Rules) -> Entrant:
    if isinstance(given, ProgramManager):
        return _by_text(given.name, rules, trust_zip=False)
    with _loading(shown(given)):
        manager = manager_from(given, rules)
    fingerprint = getattr(manager, "fingerprint", None)
    return Entrant(name_of(manager), manager, None if fingerprint is None else str(fingerprint))


def _by_text(given: AnyPath, rules: Rules, trust_zip: bool) -> Entrant:
    text = os.fspath(given)
    is_path = os.path.exists(text)  # noqa: PTH110 (Path.exists raises on a long name)
    if isinstance(given, str) and text.startswith(PREFIX) and not is_path:
        return Entrant(text, Command.parse(text.removeprefix(PREFIX)))
    if REFERENCE.fullmatch(text) and not is_path:
        if text.startswith("__main__:"):  # a script or a notebook, which no other process can import
            return replace(_by_object(imported(text), rules), name=text)
        return Entrant(text, text, _checksum(find_module(text).origin))
    if text.lower().endswith(".zip"):
        if not trust_zip:
            raise InputError(f"{text}: loading a .zip runs any code in it; if you trust it, add --trust-zip")
        path = user_path(text).absolute()
        if not path.is_file():
            raise InputError(f"{text}: no such file")
        return Entrant(text, path, _checksum(path, statistics_file(path)))
    manager = load_manager(given, rules)
    fingerprint = getattr(manager, "fingerprint", None)
    is_known = _is_ours(manager) and (fingerprint is not None or text in built_in_names())
    return Entrant(str(getattr(manager, "name", text)), manager, fingerprint, is_known)


def _entrant(given: Any, rules: Rules, trust_zip: bool) -> Entrant:
    return _by_text(given, rules, trust_zip) if isinstance(given, str | os.PathLike) else _by_object(given, rules)


def load_any(given: Any, rules: Rules | AnyPath, trust_zip: bool = False) -> Manager:
    """Whatever the arena would let play, to be asked from this process. It may run code: never pass stored text."""
    rules = Rules.load(rules)
    entrant = _entrant(given, rules, trust_zip)
    if isinstance(entrant.source, Command):
        return ProgramManager(entrant.name.removeprefix(PREFIX), rules)
    return entrant.load_here(rules)


def enter(
    managers: Iterable[Any] | Mapping[str, Any], rules: Rules, trust_zip: bool = False, agents: int = 0
) -> tuple[Entrant, ...]:
    """A mapping gives the managers its own names. Of equal names the later becomes `name #2`.

    The first `agents` are named last, so that the rungs that they are measured against keep their names.
    """
    if isinstance(managers, str | bytes) or not isinstance(managers, Iterable):
        raise InputError(f"managers must be a list, or a mapping from names, not {shown(managers)}")
    labelled = managers.items() if isinstance(managers, Mapping) else ((None, each) for each in managers)
    pairs = list(itertools.islice(labelled, 100 * MAX_ENTRANTS))
    if not 2 <= len(pairs) <= MAX_ENTRANTS:
        raise InputError(f"it takes from 2 to {MAX_ENTRANTS} managers, not {len(pairs)}")
    entrants: dict[int, Entrant] = {}
    for index in (*range(agents, len(pairs)), *range(agents)):
        label, given = pairs[index]
        entrant = _entrant(given, rules, trust_zip)
        base = entrant.name if label is None else str(label)
        name = _unused(base, {each.name for each in entrants.values()})
        entrants[index] = replace(entrant, name=name, is_known=entrant.is_known and base == entrant.name)
    return tuple(entrants[index] for index in range(len(pairs)))


def _unused(base: str, taken: set[str]) -> str:
    names = (base, *(f"{base} #{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
