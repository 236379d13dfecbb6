"""A saved manager: a folder with `manager.json` and the files that it names, or an `.onnx` file on its own."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors.numpy
from pydantic import Field

from soccero_agents.managers.common.design import GRAPH
from soccero_agents.managers.designs import DESIGNS, OWN_DESIGN, DesignName
from soccero_agents.managers.exported.network import RESULT_ALONE
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import InputError, Rules, __version__
from soccero_gym.compiling import Array
from soccero_gym.files.atomic import write_atomically, write_json
from soccero_gym.files.models import Model, Real, check_format, read_json, reading
from soccero_gym.files.text import read_bytes

FORMAT, VERSION = "soccero-manager", 2
CARD, BEST = "manager.json", "best"
MAX_WEIGHT_BYTES = 200_000_000
OWN_FILE = re.compile(r"weights-[0-9a-f]{12}\.safetensors|policy-[0-9a-f]{12}\.onnx")

Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Card(Model):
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


def write_manager(folder: Path, manager: NetworkManager, training: dict[str, Any]) -> None:
    """The files get new names and the card is replaced last, so a crash leaves the old manager or the new."""
    folder.mkdir(parents=True, exist_ok=True)
    card: dict[str, Any] = {"format": FORMAT, "version": VERSION, "design": manager.design}
    tensors = {name: tensor for name, tensor in manager.weights.items() if name != GRAPH}
    card["weights"], card["sha256"] = _write_part(folder, "weights-{}.safetensors", safetensors.numpy.save(tensors))
    if GRAPH in manager.weights:
        card["graph"], card["graph_sha256"] = _write_part(folder, "policy-{}.onnx", manager.weights[GRAPH].tobytes())
    card |= {"winning": manager.winning, "shaping": manager.shaping, "soccero_gym": __version__}
    write_json(folder / CARD, {**card, "training": training, "rules": manager.rules.to_data()})
    for old in folder.iterdir():
        if OWN_FILE.fullmatch(old.name) and old.name not in card.values():
            old.unlink()


def _write_part(folder: Path, pattern: str, data: bytes) -> tuple[str, str]:
    """Returns its name and its checksum."""
    if len(data) > MAX_WEIGHT_BYTES:
        raise InputError(f"the network weighs {len(data):,} bytes; the limit is {MAX_WEIGHT_BYTES:,}")
    checksum = hashlib.sha256(data).hexdigest()
    name = pattern.format(checksum[:12])
    write_atomically(folder / name, data)
    return name, checksum


def find_card(path: Path) -> Path:
    """A manager may be named by its folder, by its card or its weights, or by its run."""
    if path.suffix == ".zip":
        raise InputError(f"{path}: loading a .zip runs code from it; soccero match takes one with --trust-zip")
    for card in (path.with_name(CARD) if path.suffix == ".safetensors" else path, path / CARD, path / BEST / CARD):
        if card.is_file():
            return card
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


def load_saved_manager(path: Path, rules: Rules, name: str | None = None) -> NetworkManager:
    """It may have been trained under other settings. Only a network that is made for it plays on another board."""
    if path.suffix.lower() == ".onnx" and path.is_file():
        return _load_graph(path, rules, name or str(path))
    place = find_card(path)
    card = read_card(place)
    data = _read_part(place, card.weights, card.sha256)
    with reading(place.with_name(card.weights)):
        weights = parse_tensors(data)
    if card.graph is not None:
        weights[GRAPH] = np.frombuffer(_read_part(place, card.graph, card.graph_sha256), np.uint8)
    with reading(place):
        if not DESIGNS[card.design].network.fits_any_board(weights):
            _require_board(card, rules)
        manager = NetworkManager(rules, card.design, weights, name or str(path))
    manager.fingerprint = card.graph_sha256 or card.sha256
    manager.winning = card.winning
    manager.shaping = card.shaping
    return manager


def _require_board(card: Card, rules: Rules) -> None:
    with reading("rules"):
        board = Rules.from_data(card.rules).board
    if keys := board.differences(rules.board):
        sizes = ", ".join(f"{key} {getattr(board, key)}, not {getattr(rules.board, key)}" for key in keys[:3])
        raise InputError(f"this manager is for another board ({sizes}); use the rules that it was trained on")


def _read_part(card: Path, name: str, checksum: str | None) -> bytes:
    data = read_bytes(card.with_name(name), MAX_WEIGHT_BYTES)
    if hashlib.sha256(data).hexdigest() != checksum:
        raise InputError(f"{card.with_name(name)}: damaged: its checksum is not the one in {card.name}")
    return data


def _load_graph(path: Path, rules: Rules, name: str) -> NetworkManager:
    data = read_bytes(path, MAX_WEIGHT_BYTES)
    with reading(path):
        manager = NetworkManager(rules, OWN_DESIGN, {GRAPH: np.frombuffer(data, np.uint8)}, name)
    manager.fingerprint = hashlib.sha256(data).hexdigest()
    manager.winning = RESULT_ALONE
    return manager
