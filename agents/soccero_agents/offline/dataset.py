"""Writing a Minari data set, whole or not at all."""

# ruff: noqa: E402 (says what to install before it imports)

import dataclasses
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from soccero_gym.errors import InputError, blame_for, require_extra, shown, whole_number

require_extra("offline", "minari", "h5py")

import minari
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import DATASET_ID_RE
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import NAMESPACE_METADATA_FILENAME
from minari.storage import get_dataset_path

from soccero_agents.arena.entrants import load_any
from soccero_agents.offline.deferred import DeferredFile
from soccero_agents.offline.episodes import Episode, play_episodes
from soccero_gym import Rules, __version__
from soccero_gym.envs.batch import Batch
from soccero_gym.envs.registration import IDS
from soccero_gym.files.atomic import write_json
from soccero_gym.files.shipped import shipped
from soccero_gym.files.text import plain_name, user_path
from soccero_gym.managers import built_in_names
from soccero_gym.managers.finding import without_variant

MAX_GAMES = 1_000_000
MAX_ID = 200
_AT_ONCE = 32  # matches held in memory


def record_dataset(
    dataset_id: str,
    manager: str,
    opponent: str,
    rules: str,
    games: int,
    *,
    seed: int = 0,
    observation: str = "vector",
    reward: str = "goals",
    trust_zip: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> minari.MinariDataset:
    """Record the manager's side of its matches in Minari's folder. Match `i` has the seed `seed + i`."""
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0, 2**62)
    folder, loaded = _free_folder(dataset_id), Rules.load(rules)
    ours, theirs = (load_any(each, loaded, trust_zip) for each in (manager, opponent))
    views: dict[str, Any] = {"observation": observation, "reward": reward}
    batch = Batch(min(games, _AT_ONCE), rules=loaded, opponent=theirs, illegal_action="raise", **views)
    names = {"manager": _lasting_name(manager, ours), "opponent": _lasting_name(opponent, theirs)}
    spec = _spec(rules, loaded, opponent=names["opponent"], **views)
    root = get_dataset_path().absolute()  # Minari cannot write under a relative path
    draft = root / f".recording-{uuid.uuid4().hex}"  # nor does it list hidden folders
    draft.mkdir()
    try:
        storage = MinariStorage.new(draft / "data", batch.observation_space, batch.action_space, spec)
        storage.update_metadata(_metadata(dataset_id, loaded, seed, names))
        for episodes in play_episodes(batch, ours, range(seed, seed + games)):
            _add(storage, episodes)
            progress(storage.total_episodes, games)
        _publish(draft, folder, dataset_id)
    except OSError as error:
        if blame_for(error):
            raise
        raise OSError(error.errno, error.strerror, str(folder)) from None  # and not the draft, which is gone
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return minari.load_dataset(dataset_id)


def _add(storage: Any, episodes: list[Episode]) -> None:
    """HDF5 crashes the process if a write fails, so it is handed a file on which none does."""
    path = storage._file_path
    with DeferredFile(path) as storage._file_path:
        storage.update_episodes(map(_buffer, episodes))
    storage._file_path = path
    storage.update_metadata({"dataset_size": storage.get_size()})


def _free_folder(dataset_id: str) -> Path:
    found = DATASET_ID_RE.fullmatch(dataset_id) if len(dataset_id) <= MAX_ID else None
    if not found or found["version"] is None or {"", "data"} & set(dataset_id.split("/")):
        raise InputError(f"{shown(dataset_id)} is not a Minari id; write one like soccero/hard-v0, with its version")
    root, folder = get_dataset_path(), get_dataset_path(dataset_id)
    if os.path.lexists(folder):
        raise InputError(f"{folder} already exists, and is never overwritten; choose another name or version")
    for parent in folder.relative_to(root).parents[:-1]:
        if (root / parent / "data").exists() or (root / parent).is_file():
            raise InputError(f"{root / parent} is a data set or a file, so it cannot hold {dataset_id}")
    return Path(folder)


def _publish(draft: Path, folder: Path, dataset_id: str) -> None:
    """Renaming fails if someone else has filled the folder meanwhile."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for namespace in Path(dataset_id).parents[:-1]:
        about = get_dataset_path() / namespace / NAMESPACE_METADATA_FILENAME
        if not about.exists():
            write_json(about, {})  # Minari's own way leaves a damaged file on a full disk
    draft.rename(folder)


def _lasting_name(given: str, manager: Any) -> str:
    """The frozen name of a built-in manager, or a path that works from any folder."""
    frozen = str(getattr(manager, "name", given))
    if without_variant(given) in built_in_names():
        return frozen if without_variant(frozen) in built_in_names() else given
    is_path = os.path.exists(user_path(without_variant(given)))  # noqa: PTH110 (Path.exists raises on a long name)
    return str(user_path(given).absolute()) if is_path else given


def _spec(given: str, rules: Rules, **arguments: str) -> EnvSpec:
    """What `recover_environment` makes."""
    env_id = next(env_id for env_id, base in IDS.items() if base == rules.changes()[0])
    source = plain_name(given) if plain_name(given) in shipped("rules") else str(user_path(given).absolute())
    return dataclasses.replace(gymnasium.spec(env_id), kwargs={"rules": source, **arguments})


def _metadata(dataset_id: str, rules: Rules, seed: int, names: dict[str, str]) -> dict[str, Any]:
    return {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "algorithm_name": names["manager"],
        "description": f"Soccero, {rules} rules: the decisions of {names['manager']} against {names['opponent']}.",
        "soccero": {"version": __version__, "seed": seed, **names, "rules": rules.to_data()},
    }


def _buffer(episode: Episode) -> EpisodeBuffer:
    steps = len(episode.actions)
    ends: dict[str, Any] = {"terminations": np.arange(steps) == steps - 1, "truncations": np.zeros(steps, bool)}
    return EpisodeBuffer(**episode._asdict(), **ends)
