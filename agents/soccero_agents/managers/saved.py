"""A saved manager: a folder with `manager.json` and the safetensors file that it names."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import safetensors.numpy
from pydantic import Field

from soccero_agents.managers.designs import DesignName
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import InputError, Rules, __version__
from soccero_gym.compiling import Array
from soccero_gym.files.atomic import write_atomically, write_json
from soccero_gym.files.models import Model, Real, check_format, read_json, reading
from soccero_gym.files.text import read_bytes

FORMAT, VERSION = "soccero-manager", 1
CARD, BEST = "manager.json", "best"
MAX_WEIGHT_BYTES = 200_000_000


class Card(Model):
    format: str
    version: int
    design: DesignName
    weights: Annotated[str, Field(pattern=r"^[\w-]{1,80}\.safetensors$")]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    rules: dict[str, Any]
    winning: Annotated[Real, Field(ge=0, le=1)]
    soccero_gym: str
    training: dict[str, Any]


def save_manager(folder: Path, manager: NetworkManager, training: dict[str, Any]) -> None:
    """The weights get a new name and the card is replaced last, so a crash leaves the old manager or the new."""
    data = safetensors.numpy.save(manager.weights)
    digest = hashlib.sha256(data).hexdigest()
    name = f"weights-{digest[:12]}.safetensors"
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / name, data)
    about = {
        "design": manager.design,
        "weights": name,
        "sha256": digest,
        "winning": manager.winning,
        "soccero_gym": __version__,
    }
    card = {"format": FORMAT, "version": VERSION, **about, "training": training, "rules": manager.rules.to_data()}
    write_json(folder / CARD, card)
    for old in folder.glob("weights-*.safetensors"):
        if old.name != name:
            old.unlink()


def find_card(path: Path) -> Path:
    """A manager may be named by its folder, by either of its files, or by its run."""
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
    """It may have been trained under other settings, but not on another board."""
    place = find_card(path)
    card = read_card(place)
    with reading(place):
        board = Rules.from_data(card.rules).board
        if keys := board.differences(rules.board):
            sizes = ", ".join(f"{key} {getattr(board, key)}, not {getattr(rules.board, key)}" for key in keys[:3])
            raise InputError(f"this manager is for another board ({sizes}); use the rules that it was trained on")
    data = read_bytes(place.with_name(card.weights), MAX_WEIGHT_BYTES)
    with reading(place.with_name(card.weights)):
        if hashlib.sha256(data).hexdigest() != card.sha256:
            raise InputError(f"damaged: its checksum is not the one in {place.name}")
        manager = NetworkManager(rules, card.design, parse_tensors(data), name or str(path))
    manager.fingerprint, manager.winning = card.sha256, card.winning
    return manager
