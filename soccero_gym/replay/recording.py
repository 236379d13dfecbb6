"""Saving the matches of an environment as they finish."""

from pathlib import Path
from typing import Any, TypeVar, cast

from soccero_gym.errors import InputError, shown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.game import Game
from soccero_gym.render.scene import DEFAULT_NAMES
from soccero_gym.render.watching import watch
from soccero_gym.replay.replay import Replay

Env = TypeVar("Env")


class _Recorder:
    """`env` is asked for the names of the sides. It is None where both are agents."""

    def __init__(self, env: Any, folder: Path, every: int, matches: int) -> None:
        self.env, self.folder, self.every, self.matches = env, folder, every, matches
        self.finished, self.files = 0, 0
        self.open: dict[int, tuple[Game, list[int], bytes]] = {}  # by match: its start, moves and latest state

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        start, moves, latest = self.open.pop(match, (None, [], b""))
        if before is None:
            return
        if start is None or latest != before.record.tobytes():  # or somebody moved in the game itself
            start, moves = before.clone(), []
        moves.append(number)
        if not after.over:
            self.open[match] = start, moves, after.record.tobytes()
            return
        self.finished += 1
        if (self.finished - 1) % self.every == 0:
            names = DEFAULT_NAMES if self.env is None else self.env._batch.names(match)
            Replay.from_moves(start, moves, names).save(self._new_file())

    def _new_file(self) -> Path:
        """Claim the next free name: other runs and other processes may be using the folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        while True:
            self.files += 1
            path = self.folder / f"match-{self.files:06}.json"
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
            return path


def record_replays(env: Env, folder: AnyPath, *, every: int = 1, envs: int | None = None) -> Env:
    """The environment, now saving each match that it finishes in `folder`, or one in `every`.

    It may be Gymnasium's, Stable-Baselines3's or PettingZoo's, and wrapped or not. Of a vector
    environment, only the first `envs` are recorded, if that is given. No match goes differently for it.
    """
    inner: Any = getattr(env, "unwrapped", env)
    batch = getattr(inner, "__dict__", {}).get("_batch")
    if batch is None and getattr(inner, "metadata", {}).get("name") != "soccero_v0":
        raise InputError(f"record_replays needs a Soccero environment, not {shown(inner)}; see Replay.from_moves")
    size = 1 if batch is None else batch.size
    envs = size if envs is None else whole_number("envs", envs, 1, size)
    every, path = whole_number("every", every, 1), Path(folder).expanduser().absolute()
    if path.exists() and not path.is_dir():
        raise InputError(f"{folder} is a file; give a folder for the replays")
    path.mkdir(parents=True, exist_ok=True)
    if batch is None:
        from soccero_gym.replay.aec import WatchedAECEnv

        return cast(Env, WatchedAECEnv(env, _Recorder(None, path, every, envs)))
    watch(inner, _Recorder(inner, path, every, envs))
    return env
