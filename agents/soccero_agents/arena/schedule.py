"""Who plays whom, cut into blocks that give the same games wherever and whenever they are played."""

import functools
import hashlib
import importlib.metadata
import inspect
import itertools
import multiprocessing
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from soccero_agents.arena.programs import Command, Program, ProgramManager
from soccero_agents.arena.sandbox import FORFEIT_AFTER, is_slow, loading
from soccero_agents.workers import Serialized
from soccero_gym import InputError, Manager, Rules, __version__
from soccero_gym.errors import positive_number, shown, whole_number
from soccero_gym.managers import ManagerSpec, StateManager, name_of
from soccero_gym.references import is_ours
from soccero_gym.seeds import stream_from

BLOCK_GAMES = 100
MAX_GAMES = 10_000_000  # in all
MAX_ENTRANTS = 100

Pair = tuple[int, int]  # of entrants, by index


@dataclass(frozen=True)
class Entrant:
    """A manager that takes part.

    Attributes:
        name: As results record it, and unlike any other entrant's.
        spec: What was entered.
        sha256: The checksum of its file, if it has one.
        manager: If it was loaded as it was entered. A user's code and a program are loaded where they are to play.
        elsewhere: A program's command, or a manager that has been loaded for a machine without its files.
    """

    name: str
    spec: ManagerSpec
    sha256: str | None = None
    manager: Any = None
    elsewhere: Command | Serialized | None = None

    @functools.cached_property
    def is_trusted(self) -> bool:
        """Whether it is all our own compiled code. Our search is the user's if it has the user's evaluator."""
        if not isinstance(self.manager, StateManager) or not is_ours(self.manager):
            return False
        return not self.spec.runs_code or not _holds_other_code(self.manager)

    @property
    def is_timed(self) -> bool:
        """A frozen name plays the same on any machine, so no clock runs for a built-in manager."""
        return not (self.spec.form == "built-in" and self.is_trusted)

    @property
    def needs_a_sandbox(self) -> bool:
        is_saved = self.spec.form == "saved"
        return not (self.is_trusted or is_saved or self.spec.form == "chat" or is_slow(self.manager))

    def loader(self) -> Callable[[], Any]:
        """What makes the manager, here or in a sandbox."""
        if isinstance(self.elsewhere, Command):
            return functools.partial(Program, self.elsewhere)
        if self.elsewhere is not None:
            return self.elsewhere.load
        return functools.partial(_load_on_one_thread, self.spec) if self.spec.form == "zip" else self.spec.load


def _load_on_one_thread(spec: ManagerSpec) -> Manager:
    """There is a sandbox for each core already. The caller's own process is left as it is."""
    manager = spec.load()
    if multiprocessing.parent_process() is not None:
        sys.modules["torch"].set_num_threads(1)
    return manager


def _holds_other_code(thing: Any, depth: int = 6) -> bool:
    """Whether a function, a network or a manager that is not ours can be reached through our own objects."""
    if not is_ours(thing):
        return callable(thing) or hasattr(thing, "act")
    if inspect.ismethod(thing):
        parts: Iterable[Any] = [thing.__self__]
    elif inspect.isfunction(thing):
        parts = [cell.cell_contents for cell in thing.__closure__ or ()]
    else:
        parts = [] if inspect.isclass(thing) or hasattr(thing, "py_func") else getattr(thing, "__dict__", {}).values()
    return depth > 0 and any(_holds_other_code(part, depth - 1) for part in parts)


def _entrant(given: Any, rules: Rules, trust_zip: bool) -> Entrant:
    if isinstance(given, ProgramManager):
        return Entrant(given.name, ManagerSpec.of(given.name, rules), elsewhere=given.command)
    spec = ManagerSpec.of(given, rules, trust_zip=trust_zip)
    if spec.form == "program":
        return Entrant(spec.name, spec, elsewhere=Command.parse(spec.target))
    is_here = spec.form == "object" or (spec.form == "import" and spec.target.startswith("__main__:"))
    if spec.runs_code and not is_here:
        contents = [file.read_bytes() for file in spec.files if file.is_file()]
        return Entrant(spec.name, spec, hashlib.sha256(b"".join(contents)).hexdigest() if contents else None)
    with loading(spec.name):
        spec = spec.packed()
    manager = spec.load()
    if spec.form == "object":  # only the manager travels, and not what it was made from
        spec = replace(spec, target=manager, name=name_of(manager))
    checksum = getattr(manager, "fingerprint", None)
    return Entrant(spec.name, spec, None if checksum is None else str(checksum), manager)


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
        base, taken = entrant.name if label is None else str(label), {each.name for each in entrants.values()}
        names = itertools.chain([base], (f"{base} #{number}" for number in itertools.count(2)))
        entrants[index] = replace(entrant, name=next(name for name in names if name not in taken))
    return tuple(entrants[index] for index in range(len(pairs)))


class Block(NamedTuple):
    """Games `first` to `first + games - 1` between two entrants. `a` is at home in the even ones."""

    a: int
    b: int
    first: int
    games: int


@dataclass(frozen=True)
class Schedule:
    """All that is to be played, and how. `tournaments.Options` explains the settings."""

    rules: Rules
    entrants: tuple[Entrant, ...]
    pairings: tuple[Pair, ...]
    games: int  # a pairing; the cap, with `until`
    seed: int
    agents: int = 0  # in an evaluation, how many of the first entrants are being measured
    until: bool = False
    luck: bool = False
    seconds_per_turn: float | None = None
    forfeit_after: float = FORFEIT_AFTER
    isolate: bool = True
    replays: bool = False
    keeps_moves: bool = False  # a finished block has its games' moves, in the journal too
    paired: bool = True  # off only for a manager against itself, where a swapped game would be the same game

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0))
        object.__setattr__(self, "games", checked_games(self.games, len(self.pairings)))
        positive_number("forfeit_after", self.forfeit_after)
        if self.seconds_per_turn is not None:
            positive_number("seconds_per_turn", self.seconds_per_turn)

    def dice_seed(self, game: int) -> int:
        return dice_seed(self.seed, game if self.paired else 2 * game)

    def to_data(self) -> dict[str, Any]:
        """All that the games depend on."""
        data = {
            "rules_name": str(self.rules),
            "rules": self.rules.to_data(),
            "entrants": [{"name": each.name, "sha256": each.sha256} for each in self.entrants],
            "pairings": [list(pairing) for pairing in self.pairings],
            "games": self.games,
            "seed": self.seed,
            "until": self.until,
            "seconds_per_turn": self.seconds_per_turn,
            "replays": self.replays,
        }
        if self.luck:
            from soccero_agents.luck import LUCK_VERSION

            data["luck"] = LUCK_VERSION
        return data


def checked_games(games: int, pairings: int) -> int:
    """A number of games for each of so many pairings."""
    games = whole_number("games", games, 2, MAX_GAMES // pairings)
    if games % 2:
        raise InputError(f"games must be even, because each is played again with sides swapped; not {games}")
    return games


def dice_seed(seed: int, game: int) -> int:
    """The seed of `Game` in that game of every pairing. Games 2k and 2k + 1 share it."""
    return stream_from(seed, f"game {game // 2}") >> 16  # 48 bits survive a spreadsheet


def versions() -> dict[str, str]:
    others = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "choix")}
    return {"soccero_gym": __version__, "python": sys.version.split()[0], **others}
