"""Checkpoints: one safetensors file each, with the JSON state as a tensor of bytes, and a checksum of it all."""

import contextlib
import hashlib
import json
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from soccero_agents.managers.saved import BEST, parse_tensors
from soccero_gym import InputError
from soccero_gym.compiling import Array
from soccero_gym.errors import whole_number
from soccero_gym.files import check_format, read_bytes, reading, write_atomically

FORMAT, VERSION = "soccero-checkpoint", 1
MAX_BYTES = 2_000_000_000
KEPT = 2
NAME = re.compile(r"checkpoint-([0-9]{15})\.safetensors")

Groups = dict[str, dict[str, Array]]


def _checksum(tensors: dict[str, Array]) -> Array:
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def checkpoints_in(run: Path) -> list[Path]:
    """The newest first. A copy under another name is its owner's, and is neither read nor removed."""
    return sorted((path for path in run.glob("*") if NAME.fullmatch(path.name) and path.is_file()), reverse=True)


def _name_for(steps: int) -> str:
    return f"checkpoint-{steps:015}.safetensors"


def save_checkpoint(run: Path, data: dict[str, Any], groups: Groups) -> None:
    """Older ones are removed only once the new one is whole."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **data}, allow_nan=False)
    tensors = {f"{group}/{name}": tensor for group, members in groups.items() for name, tensor in members.items()}
    tensors = {name: np.asarray(each, order="C") for name, each in tensors.items()}  # safetensors ignores strides
    tensors["state"] = np.frombuffer(text.encode(), np.uint8)
    path = run / _name_for(data["steps"])
    write_atomically(path, safetensors.numpy.save({**tensors, "sha256": _checksum(tensors)}))
    for old in [each for each in checkpoints_in(run) if each < path][KEPT - 1 :]:
        with contextlib.suppress(PermissionError):  # on Windows, while a backup has it open; it goes next time
            old.unlink()


def load_checkpoint(path: Path) -> tuple[dict[str, Any], Groups]:
    stored = read_bytes(path, MAX_BYTES)
    with reading(path):
        tensors = parse_tensors(stored)
        if not np.array_equal(tensors.pop("sha256", ()), _checksum(tensors)) or "state" not in tensors:
            raise InputError("damaged: its checksum does not match")
        data = json.loads(tensors.pop("state").tobytes())
        check_format(data, FORMAT, VERSION)
        if _name_for(steps := whole_number("steps", data.get("steps"), 0)) != path.name:
            raise InputError(f"a renamed copy: it holds step {steps:,}")
    groups: Groups = {}
    for name, tensor in tensors.items():
        group, _, member = name.partition("/")
        groups.setdefault(group, {})[member] = tensor
    return data, groups


def last_checkpoint(run: Path, mark: str | None, quietly: bool = False) -> tuple[Path, dict[str, Any], Groups] | None:
    """The newest that is whole and has the run's mark. None if the run died before its first."""
    complaints = []
    for path in checkpoints_in(run):
        try:
            data, groups = load_checkpoint(path)
            if data.get("mark") != mark:
                raise InputError(f"{path}: its mark is not the one in run.json, so it is another run's")
        except InputError as error:
            complaints.append(str(error))
            continue
        for complaint in [] if quietly else complaints:
            logging.getLogger(__name__).warning("%s; going on from %s", complaint, path.name)
        return path, data, groups
    if complaints or (run / BEST).exists():
        raise InputError(f"no checkpoint to resume from: {complaints[0] if complaints else run}")
    return None
