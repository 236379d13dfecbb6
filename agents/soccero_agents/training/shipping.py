"""A run on a node with no shared disk: its folder, and the managers that its config names, travel with it."""

import json
import os
from pathlib import Path
from typing import NamedTuple, Self

from soccero_agents.folders import claim_folder
from soccero_agents.managers.saved import CARD, OWN_FILE, find_card
from soccero_agents.training.config import Config
from soccero_agents.training.folder import CURVE, RUN
from soccero_gym.files.atomic import write_atomically
from soccero_gym.managers import built_in_names
from soccero_gym.managers.finding import without_variant

Files = dict[str, bytes]  # by path, from some folder

_MANAGER_SETTINGS = ("start_from", "opponent")
_RUN_FILES = (RUN, CURVE, f"checkpoint-{'[0-9]' * 15}.safetensors")


class _Manager(NamedTuple):
    path: str  # as the config has it, without a variant such as +greedy
    entry: str  # the file by which it is loaded
    files: Files


class Shipment(NamedTuple):
    config: Config
    run: Files
    managers: dict[str, _Manager]  # by setting

    @classmethod
    def of(cls, config: Config, folder: Path) -> Self:
        """Whatever else people have left in the folder stays here."""
        paths = [path for pattern in _RUN_FILES for path in folder.glob(pattern)]
        paths += [path for name in ("best", "latest") for path in _manager_files(folder / name)]
        found = {key: _manager(getattr(config, key)) for key in _MANAGER_SETTINGS}
        return cls(config, _read(folder, paths), {key: each for key, each in found.items() if each is not None})

    def unpack(self, scratch: Path) -> tuple[Config, Path]:
        """On the node: the config and the run folder to train with."""
        settings = {}
        files = self.run
        for key, manager in self.managers.items():
            _write(scratch / key, manager.files)
            variant = getattr(self.config, key).removeprefix(manager.path)
            settings[key] = str(scratch / key / manager.entry) + variant
            files = _with_setting(files, key, getattr(self.config, key), settings[key])
        _write(scratch / "run", files)
        return self.config.replace(**settings), scratch / "run"

    def repack(self, scratch: Path) -> Files:
        """On the node: the run folder afterwards, naming the managers as the first machine does."""
        files = _read(scratch / "run", list((scratch / "run").rglob("[!.]*")))
        for key, manager in self.managers.items():
            variant = getattr(self.config, key).removeprefix(manager.path)
            files = _with_setting(files, key, str(scratch / key / manager.entry) + variant, getattr(self.config, key))
        return files


def bring_back(folder: Path, sent: Files, returned: Files) -> None:
    """What the run has replaced is removed only once all that is new has been written."""
    lock = claim_folder(folder, resuming=RUN in sent)
    try:
        _write(folder, {name: data for name, data in returned.items() if sent.get(name) != data})
        for name in sent.keys() - returned.keys():
            (folder / name).unlink(missing_ok=True)
    finally:
        lock.release()


def _manager(name: str | None) -> _Manager | None:
    """None for a built-in one, and for one that is gone: a run that goes on no longer needs its `start_from`."""
    if name is None:
        return None
    path = name if os.path.exists(name) else without_variant(name)  # noqa: PTH110 (Path.exists raises on a long name)
    if path in built_in_names() or not os.path.exists(path):  # noqa: PTH110
        return None
    if path.lower().endswith(".onnx"):
        return _Manager(path, "policy.onnx", {"policy.onnx": Path(path).read_bytes()})
    card = find_card(Path(path))
    return _Manager(path, CARD, _read(card.parent, _manager_files(card.parent)) | {CARD: card.read_bytes()})


def _manager_files(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.name == CARD or OWN_FILE.fullmatch(path.name)]


def _with_setting(files: Files, key: str, old: str, new: str) -> Files:
    """`run.json` and each manager's card hold the config."""
    before, after = (f'"{key}": {json.dumps(each)}'.encode() for each in (old, new))
    return {name: data.replace(before, after) if name.endswith(".json") else data for name, data in files.items()}


def _read(folder: Path, paths: list[Path]) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def _write(folder: Path, files: Files) -> None:
    """In the order in which a run writes them, so that a full disk at any point leaves one that can go on."""
    for name in sorted(files, key=lambda name: (name != RUN, "/" in name, name.endswith(CARD), name)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])
