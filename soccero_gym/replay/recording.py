"""Saving the matches of an environment as they finish."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from soccero_gym.envs.attributes import BatchEnv
from soccero_gym.envs.batch import Batch
from soccero_gym.errors import InputError, shown, whole_number
from soccero_gym.files import AnyPath, user_path, write_atomically
from soccero_gym.game import Game
from soccero_gym.render.scene import DEFAULT_NAMES
from soccero_gym.replay.replay import Replay

Env = TypeVar("Env")


class _Folder:
    """Saves one finished match in `every`."""

    def __init__(self, path: Path, every: int) -> None:
        self._path = path
        self._every = every
        self._finished = 0
        self._files = 0

    def offer(self, start: Game, moves: list[int], names: Sequence[str]) -> None:
        self._finished += 1
        if (self._finished - 1) % self._every == 0:
            self._save(bytes(Replay.from_moves(start, moves, names)))

    def _save(self, data: bytes) -> None:
        """Under the next free name: other runs and other processes may be using the folder."""
        self._path.mkdir(parents=True, exist_ok=True)
        while True:
            self._files += 1
            if not (path := self._path / f"match-{self._files:06}.json").exists():
                with contextlib.suppress(FileExistsError):
                    write_atomically(path, data, replace=False)
                    return


class _Recorder:
    """`batch` is asked for the names of the sides. It is None where both are agents."""

    def __init__(self, batch: Batch | None, folder: _Folder, matches: int) -> None:
        self.matches = matches
        self._batch = batch
        self._folder = folder
        self._open: dict[int, tuple[Game, list[int], bytes]] = {}  # by match: its start, moves and latest state

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        start, moves, latest = self._open.pop(match, (None, [], b""))
        if before is None:
            return
        if start is None or latest != before.record.tobytes():  # or somebody moved in the game itself
            start, moves = before.clone(), []
        moves.append(number)
        if after.over:
            self._folder.offer(start, moves, DEFAULT_NAMES if self._batch is None else self._batch.names(match))
        else:
            self._open[match] = start, moves, after.record.tobytes()


def record_replays(env: Env, folder: AnyPath, *, every: int = 1, envs: int | None = None) -> Env:
    """The environment, now saving the matches that it finishes. No match goes differently for it.

    Args:
        env: Gymnasium's, Stable-Baselines3's or PettingZoo's, wrapped or not.
        folder: Where they go, as `match-000001.json` and so on.
        every: Save only the first, and one in so many after it.
        envs: Of a vector environment, record only the first so many.

    Example:
        >>> env = record_replays(gymnasium.make("Soccero/Basic-v0"), "replays", every=10)
    """
    inner: Any = getattr(env, "unwrapped", env)
    is_aec = getattr(inner, "metadata", {}).get("name") == "soccero_v0"
    batches = [] if is_aec else _batches_of(inner)
    size = 1 if is_aec else sum(batch.size for batch in batches)
    envs = size if envs is None else whole_number("envs", envs, 1, size)
    every = whole_number("every", every, 1)
    path = user_path(folder).absolute()
    if path.exists() and not path.is_dir():
        raise InputError(f"{folder} is a file; give a folder for the replays")
    path.mkdir(parents=True, exist_ok=True)
    shared = _Folder(path, every)
    if is_aec:
        from soccero_gym.replay.aec import WatchedAECEnv

        return cast(Env, WatchedAECEnv(env, _Recorder(None, shared, envs)))
    for batch in batches[:envs]:
        batch.watch(_Recorder(batch, shared, min(envs, batch.size)))
    return env


def _batches_of(env: Any) -> list[Batch]:
    """Its own, or that of each single environment in a `SyncVectorEnv` or a `DummyVecEnv`."""
    members = [getattr(each, "unwrapped", each) for each in getattr(env, "envs", [env])]
    if not all(isinstance(member, BatchEnv) for member in members):
        advice = "record each environment of a subprocess as it is made, or see Replay.from_moves"
        raise InputError(f"record_replays needs a Soccero environment in this process, not {shown(env)}; {advice}")
    return [member._batch for member in members]
