"""A saved manager: a folder with `manager.json` and the files that it names, or an `.onnx` file on its own."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import filelock
import numpy as np
import safetensors.numpy
from pydantic import Field

from soccero_agents.folders import is_litter
from soccero_agents.managers.designs import DESIGNS, OWN_DESIGN, DesignName
from soccero_agents.managers.graphs import RESULT_ALONE, GraphManager, RememberingGraphManager, has_opinion
from soccero_agents.managers.networks import GRAPH, Weights
from soccero_agents.managers.onnx_file import Graph
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import InputError, Rules, __version__
from soccero_gym.compiling import Array
from soccero_gym.files import Model, Real, check_format, read_bytes, read_json, reading, write_atomically, write_json

FORMAT, VERSION = "soccero-manager", 3
CARD, BEST = "manager.json", "best"
MAX_WEIGHT_BYTES = 200_000_000
MOST_RULE_SETS = 10_000
OWN_FILE = re.compile(r"weights-[0-9a-f]{12}\.safetensors|policy-[0-9a-f]{12}\.onnx")

_DRAFT = re.compile(rf"\.({OWN_FILE.pattern}|manager\.json)\..*part")
_LOCK, _PATIENCE = ".saving", 120  # seconds

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Card(Model):
    """The contents of `manager.json`."""

    format: str
    version: int
    design: DesignName
    weights: Annotated[str, Field(pattern=r"^[\w-]{1,80}\.safetensors$")]
    sha256: Checksum
    winning: Annotated[Real, Field(ge=0, le=1)]
    soccero_gym: str
    training: dict[str, Any]
    rules: dict[str, Any]
    # Since version 2.
    shaping: Annotated[Real, Field(ge=0, le=100)] = 0.0
    graph: Annotated[str, Field(pattern=r"^[\w-]{1,80}\.onnx$")] | None = None
    graph_sha256: Checksum | None = None
    # Since version 3, whose graphs may also remember, play tactics, observe the rules, and have a sharpness.
    also_learnt: tuple[str, ...] = ()  # the `_rules_key` of each further rule set that it was trained under

    @property
    def fingerprint(self) -> str:
        """Stored results know the managers of versions 1 and 2 by the checksum alone."""
        checksum = self.graph_sha256 if self.design == OWN_DESIGN else self.sha256
        if self.version < 3:
            return str(checksum)
        return _checksum(json.dumps([self.design, checksum, float(self.winning), float(self.shaping)]).encode())

    def has_learnt(self, rules: Rules) -> bool:
        """Whether it was trained under those rules, whatever the length of a match."""
        return _rules_key(rules) in (_rules_key(Rules.from_data(self.rules)), *self.also_learnt)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


# Writing


def write_manager(
    folder: Path, manager: NetworkManager, training: dict[str, Any], rule_sets: Sequence[Rules] = ()
) -> None:
    """`training` says how it was made, and `rule_sets` are any others that it learnt under."""
    rules = [manager.rules, *rule_sets]
    write_weights(folder, manager.design, manager.weights, rules, training, manager.winning, manager.shaping)


def write_weights(
    folder: Path,
    design: str,
    weights: Weights,
    rule_sets: Sequence[Rules],
    training: dict[str, Any],
    winning: float,
    shaping: float,
) -> None:
    """The files get new names and the card is replaced last, so a crash leaves the old manager or the new."""
    # safetensors writes an array's raw memory, whatever its strides.
    tensors = {name: np.asarray(tensor, order="C") for name, tensor in weights.items() if name != GRAPH}
    card: dict[str, Any] = {"format": FORMAT, "version": VERSION, "design": design}
    files: dict[str, bytes] = {}
    card["weights"], card["sha256"] = _add_part(files, "weights-{}.safetensors", safetensors.numpy.save(tensors))
    if GRAPH in weights:
        card["graph"], card["graph_sha256"] = _add_part(files, "policy-{}.onnx", weights[GRAPH].tobytes())
    card |= {"winning": winning, "shaping": shaping, "soccero_gym": __version__, "training": training}
    card["rules"] = rule_sets[0].to_data()
    if others := sorted({*map(_rules_key, rule_sets[1:MOST_RULE_SETS])} - {_rules_key(rule_sets[0])}):
        card["also_learnt"] = others
    folder.mkdir(parents=True, exist_ok=True)
    with _one_writer(folder):
        try:
            for name, data in files.items():
                write_atomically(folder / name, data)
            write_json(folder / CARD, card)
        finally:
            _tidy(folder)


def _add_part(files: dict[str, bytes], pattern: str, data: bytes) -> tuple[str, str]:
    """Returns its name and its checksum."""
    if len(data) > MAX_WEIGHT_BYTES:
        raise InputError(f"the network weighs {len(data):,} bytes; the limit is {MAX_WEIGHT_BYTES:,}")
    checksum = _checksum(data)
    name = pattern.format(checksum[:12])
    files[name] = data
    return name, checksum


@contextlib.contextmanager
def _one_writer(folder: Path) -> Iterator[None]:
    """Saves take turns, or each would tidy the other's files away. The lock is freed if we die."""
    lock: filelock.BaseFileLock = filelock.FileLock(folder / _LOCK)
    try:
        try:
            lock.acquire(_PATIENCE)
        except NotImplementedError:  # many network file systems have no locks
            lock = filelock.SoftFileLock(folder / f"{_LOCK}-marker")
            lock.acquire(_PATIENCE)
    except filelock.Timeout:
        raise InputError(f"another process is saving to {folder}; if it has ended, delete {lock.lock_file}") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # before the release, so that a waiting writer locks a new file
            (folder / _LOCK).unlink()
        lock.release()


def _tidy(folder: Path) -> None:
    """Delete the files of ours that the card does not name: the last manager's, and those of saves that failed."""
    with contextlib.suppress(InputError, OSError):
        card = read_card(folder / CARD) if (folder / CARD).exists() else None
        kept = (card.weights, card.graph) if card else ()
        for path in folder.iterdir():
            if (OWN_FILE.fullmatch(path.name) or _DRAFT.fullmatch(path.name)) and path.name not in kept:
                path.unlink()


def require_room(folder: Path) -> None:
    """Refuse a place unless it is free or holds a manager, and a manager could be loaded from it."""
    if folder.suffix.lower() == ".zip":
        raise InputError(f"{folder}: a manager is saved as a folder, not as a zip; leave the .zip out of its name")
    if (folder / CARD).is_file():
        with contextlib.suppress(InputError):
            data = read_json(folder / CARD)
            if isinstance(data, dict) and data.get("format") == FORMAT:
                return
        raise InputError(f"the {CARD} in {folder} is another program's, or is damaged; choose another path")
    if folder.is_file() or (folder.is_dir() and not all(map(_is_spare, folder.iterdir()))):
        raise InputError(f"{folder} holds something other than a manager; choose another path")


def _is_spare(path: Path) -> bool:
    """Of a file browser, or of a save that failed or is under way."""
    return is_litter(path) or path.name == CARD or bool(OWN_FILE.fullmatch(path.name))


# Reading


def find_card(path: Path) -> Path:
    """A manager may be named by its folder, by its card or its weights, or by its run."""
    if path.suffix == ".zip" and not path.is_dir():
        raise InputError(f"{path}: loading a .zip runs code from it; soccero match takes one with --trust-zip")
    is_part = path.suffix == ".safetensors" and path.is_file()
    for place in (path.with_name(CARD) if is_part else path, path / CARD, path / BEST / CARD):
        if place.is_file():
            if is_part and (named := read_card(place).weights) != path.name:
                raise InputError(f"{path}: these are not a saved manager's weights; the {CARD} beside it names {named}")
            return place
    raise InputError(f"{path}: no manager here; expected {CARD}, or a run with {BEST}/{CARD}")


def read_card(path: Path) -> Card:
    data = read_json(path)
    with reading(path):
        check_format(data, FORMAT, VERSION)
        return Card.checked(data)


def parse_tensors(data: bytes) -> dict[str, Array]:
    try:
        return safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"damaged, not safetensors ({error})") from None


def load_saved_manager(path: Path, rules: Rules, name: str | None = None) -> Any:
    """A `NetworkManager`, or a `GraphManager` if it remembers or plays tactics.

    It may have been trained under other settings. Only a network that is made for it plays on another pitch.
    """
    if path.suffix.lower() == ".onnx" and path.is_file():
        return _load_graph(path, rules, name or str(path))
    place = find_card(path)
    card, weights = _read_weights(place)
    with reading(place):
        if not DESIGNS[card.design].network.fits_any_board(weights):
            _require_board(card, rules)
        graph = Graph(weights[GRAPH].tobytes(), rules) if card.design == OWN_DESIGN and GRAPH in weights else None
        manager = _manager(rules, card.design, weights, graph, name or str(path))
    manager.fingerprint = card.fingerprint
    manager.files = (place, *(place.with_name(each) for each in (card.weights, card.graph) if each))
    manager.winning = card.winning
    manager.shaping = card.shaping
    manager.trained_for = rules if card.has_learnt(rules) else Rules.from_data(card.rules)
    return manager


def _load_graph(path: Path, rules: Rules, name: str) -> Any:
    data = read_bytes(path, MAX_WEIGHT_BYTES)
    with reading(path):
        graph = Graph(data, rules)
        graph.check()
        manager = _manager(rules, OWN_DESIGN, {GRAPH: np.frombuffer(data, np.uint8)}, graph, name)
    manager.fingerprint = _checksum(data)
    manager.files = (path,)
    manager.winning = RESULT_ALONE
    return manager


def _manager(rules: Rules, design: str, weights: Weights, graph: Graph | None, name: str) -> Any:
    if graph is None or has_opinion(graph):
        return NetworkManager(rules, design, weights, name)
    return (RememberingGraphManager if graph.remembers else GraphManager)(graph, name)


def _read_weights(place: Path) -> tuple[Card, dict[str, Array]]:
    """A run may replace its manager while we read it. We then read the new one."""
    card = read_card(place)
    try:
        data = _read_part(place, card.weights, card.sha256)
        graph = None if card.graph is None else _read_part(place, card.graph, card.graph_sha256)
    except InputError:
        if read_card(place) == card:
            raise
        return _read_weights(place)
    with reading(place.with_name(card.weights)):
        weights = parse_tensors(data)
    if graph is not None:
        weights[GRAPH] = np.frombuffer(graph, np.uint8)
    return card, weights


def _read_part(card: Path, name: str, checksum: str | None) -> bytes:
    data = read_bytes(card.with_name(name), MAX_WEIGHT_BYTES)
    if _checksum(data) != checksum:
        raise InputError(f"{card.with_name(name)}: damaged: its checksum is not the one in {card.name}")
    return data


# The rules that it was saved for


def _require_board(card: Card, rules: Rules) -> None:
    board = Rules.from_data(card.rules).board
    keys = board.differences(rules.board)
    # On one pitch the actions mean the same. A graph refuses an observation of another shape by itself.
    is_same_pitch = not {"pitch_width", "pitch_length"} & set(keys)
    if keys and not (is_same_pitch and (card.design in (OWN_DESIGN, "planner") or card.has_learnt(rules))):
        sizes = ", ".join(f"{key} {getattr(board, key)}, not {getattr(rules.board, key)}" for key in keys[:3])
        raise InputError(f"this manager is for another board ({sizes}); use the rules that it was trained on")


def saved_rules(path: Path) -> Rules | None:
    """Those that a saved manager or a run was trained under; of several, the first. None if there is no card."""
    card = _card_at(path)
    return None if card is None else Rules.from_data(card.rules)


def other_rules(path: Path, rules: Rules) -> str:
    """Words to show beside its results if it never learnt under these rules; otherwise, or if we cannot tell, "".

    The length of a match does not count.
    """
    card = _card_at(path)
    if card is None or card.has_learnt(rules):
        return ""
    return f"it was saved for other rules: {Rules.from_data(card.rules)}, not {rules}"


def _card_at(path: Path) -> Card | None:
    try:
        return None if path.suffix.lower() == ".onnx" and path.is_file() else read_card(find_card(path))
    except InputError:
        return None


def _rules_key(rules: Rules) -> str:
    """Of the settings that are not at their defaults, so that a new setting changes no key."""
    changed = rules.model_dump(mode="json", exclude_defaults=True, exclude={"turns_per_half"})
    return _checksum(json.dumps(changed, sort_keys=True).encode())[:12]
