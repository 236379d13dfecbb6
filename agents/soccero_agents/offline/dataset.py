"""Recording matches as a Minari data set, which is written whole or not at all."""

# ruff: noqa: E402 (says what to install before it imports)

import contextlib
import dataclasses
import io
import itertools
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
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

from soccero_agents.folders import claim_folder
from soccero_gym import Games, Manager, Rules, __version__
from soccero_gym.compiling import Array
from soccero_gym.envs.batch import Batch
from soccero_gym.files import AnyPath, shipped, write_json
from soccero_gym.managers import ManagerSpec, Seated, close, play
from soccero_gym.registration import IDS
from soccero_gym.seeds import stream_from

__all__ = ["record_dataset"]

MAX_GAMES = 1_000_000
MAX_ID = 200
_AT_ONCE = 32  # matches held in memory
_DRAFT = ".recording-"  # Minari does not list hidden folders


def record_dataset(
    dataset_id: str,
    manager: Any,
    opponent: Any,
    rules: Rules | AnyPath,
    games: int,
    *,
    seed: int = 0,
    observation: str = "vector",
    reward: str = "goals",
    trust_zip: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> minari.MinariDataset:
    """Record the manager's side of its matches in Minari's folder.

    Args:
        dataset_id: A new one, such as "soccero/hard-v0".
        manager: Whose decisions are recorded, in any form.
        opponent: In any form.
        rules: A name, a path or a `Rules`.
        games: How many. Match `i` has the seed `seed + i`.
        observation: What is recorded of each position.
        reward: As the environments take it.
        trust_zip: Allow a `.zip` of Stable-Baselines3, which holds pickles.
        progress: Told how many matches are done, and of how many.
    """
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0, 2**62)
    folder, rules = _free_folder(dataset_id), Rules.load(rules)
    specs = [ManagerSpec.of(each, rules, trust_zip=trust_zip) for each in (manager, opponent)]
    names = dict(zip(("manager", "opponent"), map(_lasting_name, specs), strict=True))
    views: dict[str, Any] = {"observation": observation, "reward": reward}
    try:
        with contextlib.ExitStack() as stack:
            ours, theirs = (_loaded(spec, stack) for spec in specs)
            batch = Batch(min(games, _AT_ONCE), rules=rules, opponent=theirs, illegal_action="raise", **views)
            draft = stack.enter_context(_draft())
            spaces = batch.observation_space, batch.action_space
            storage = MinariStorage.new(draft / "data", *spaces, _spec(rules, opponent=names["opponent"], **views))
            storage.update_metadata(_metadata(dataset_id, rules, seed, names))
            seeds, rng = range(seed, seed + games), np.random.default_rng(seed)
            for first in range(0, games, batch.size):
                _add(storage, _episodes(batch, rules, ours, seeds[first : first + batch.size], rng))
                progress(storage.total_episodes, games)
            _publish(draft, folder, dataset_id)
    except OSError as error:
        if blame_for(error):
            raise
        raise OSError(error.errno, error.strerror, str(folder)) from None  # and not the draft, which is gone
    return minari.load_dataset(dataset_id)


def _loaded(spec: ManagerSpec, stack: contextlib.ExitStack) -> Manager:
    manager = spec.load()
    if spec.form != "object":
        stack.callback(close, manager)
    return manager


def _episodes(
    batch: Batch, rules: Rules, manager: Manager, seeds: range, rng: np.random.Generator
) -> list[EpisodeBuffer]:
    """With the manager in the agent's seat. Observations and infos have one more entry than actions and rewards."""
    rows, buffers, playing = np.arange(len(seeds)), batch.new_buffers(), np.arange(batch.size) < len(seeds)
    batch.seed(rows, seeds)
    batch.restart(rows, buffers)
    steps: list[list[tuple[Any, ...]]] = [[] for _ in seeds]

    def step(actions: Array, rows: Array) -> None:
        batch.step(rows, batch.checked(actions, rows, "the manager's "), buffers)

    games, seated = Games.wrap(rules, batch.states), [Seated(manager, batch.size)]
    seats = np.zeros((batch.size, 2), np.int64)  # the batch plays the opponent, so it is always the manager's move
    streams = np.array([stream_from(seeds.start + row, "agent") for row in range(batch.size)], np.uint64)
    moves = play(games, seated, seats, streams=streams, rng=rng, playing=playing, step=step)
    for moved, actions in itertools.chain([(rows, 0 * rows)], moves):  # nothing leads to the first observation
        seen = (actions, batch.observations(buffers)[moved], buffers.masks[moved], batch.reports[moved])
        for row, *entry in zip(moved, *seen, strict=True):
            steps[row].append(tuple(entry))
        playing[moved] = ~batch.reports["terminated"][moved]
    return [_episode(seed, own) for seed, own in zip(seeds, steps, strict=True)]


def _episode(seed: int, steps: list[tuple[Any, ...]]) -> EpisodeBuffer:
    actions, observations, masks, reports = map(np.array, zip(*steps, strict=True))
    score = np.column_stack([reports["goals_for"], reports["goals_against"]])
    infos = {"action_mask": masks, "score": score, "outcome": reports["outcome"].copy()}
    count = len(steps) - 1
    played: dict[str, Any] = {"actions": actions[1:], "rewards": reports["reward"][1:].copy()}
    played |= {"terminations": np.arange(count) == count - 1, "truncations": np.zeros(count, bool)}
    return EpisodeBuffer(seed=seed, observations=observations, infos=infos, **played)


@contextlib.contextmanager
def _draft() -> Iterator[Path]:
    """A folder to write in, which is gone afterwards. So are those of recorders that were killed."""
    root = get_dataset_path().absolute()  # Minari cannot write under a relative path
    for abandoned in [each.parent for each in root.glob(f"{_DRAFT}*/draft")]:
        with contextlib.suppress(InputError, OSError):  # its recorder lives
            claim_folder(abandoned, resuming=True).release()
            shutil.rmtree(abandoned)
    place = root / f"{_DRAFT}{uuid.uuid4().hex}"
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, place, ignore_errors=True)
        stack.callback(claim_folder(place, resuming=False).release)
        (place / "draft").mkdir()
        yield place / "draft"


def _add(storage: Any, episodes: list[EpisodeBuffer]) -> None:
    """HDF5 crashes the process if a write fails, so it is handed a file on which none does."""
    path = storage._file_path
    with _DeferredFile(path) as storage._file_path:
        storage.update_episodes(episodes)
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


def _lasting_name(spec: ManagerSpec) -> str:
    """The frozen name of a built-in manager, or a path that works from any folder."""
    if spec.form not in ("saved", "zip"):
        return spec.name
    return f"{spec.target}+{spec.variant}" if spec.variant else str(spec.target)


def _spec(rules: Rules, **arguments: str) -> EnvSpec:
    """What `recover_environment` makes. Rules of one's own are written out, so it names no rules file."""
    env_id = next(env_id for env_id, base in IDS.items() if base == rules.changes()[0])
    source = next((name for name in shipped("rules") if Rules.load(name) == rules), None) or rules.to_data()
    return dataclasses.replace(gymnasium.spec(env_id), kwargs={"rules": source, **arguments})


def _metadata(dataset_id: str, rules: Rules, seed: int, names: dict[str, str]) -> dict[str, Any]:
    return {
        "dataset_id": dataset_id,
        "minari_version": minari.__version__,
        "algorithm_name": names["manager"],
        "description": f"Soccero, {rules} rules: the decisions of {names['manager']} against {names['opponent']}.",
        "soccero": {"version": __version__, "seed": seed, **names, "rules": rules.to_data()},
    }


class _DeferredFile(io.FileIO):
    """Once a write has failed, it and all later ones are kept in memory, and closing the file raises the error."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "r+")
        self._error: OSError | None = None
        self._unwritten: list[tuple[int, bytes]] = []  # each with its offset

    def write(self, data: Any) -> int:
        start = self.tell()
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and self._error is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error
        if self._error is not None:
            self._unwritten.append((start, bytes(whole)))
        self.seek(start + len(whole))
        return len(whole)

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        view = memoryview(buffer).cast("B")
        count = super().readinto(view) or 0
        for offset, data in self._unwritten:
            first = max(start, offset)
            last = min(start + len(view), offset + len(data))
            if first < last:
                view[first - start : last - start] = data[first - offset : last - offset]
                count = max(count, last - start)
        self.seek(start + count)
        return count

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = self._error or error
            return size or 0

    def __exit__(self, *exception: Any) -> None:
        self.close()
        if self._error is not None:
            raise self._error.with_traceback(None)
