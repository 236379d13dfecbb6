"""Saving the matches of an environment as they finish."""

from pathlib import Path
from typing import Any, TypeVar

from soccero_gym.errors import InputError, shown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.game import Game
from soccero_gym.render.watching import watch
from soccero_gym.replay.replay import Replay

Env = TypeVar("Env")


class _Recorder:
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
            Replay.from_moves(start, moves, self.env._batch.names(match)).save(self._new_file())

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
    """From now on, save each match that the environment finishes in `folder`, or one in `every`. Returns `env`.

    It may be single or vector, Gymnasium's or Stable-Baselines3's, and wrapped or not. Of a vector
    environment, only the first `envs` are recorded, if that is given. No match goes differently for it.
    """
    inner = getattr(env, "unwrapped", env)
    if "_batch" not in getattr(inner, "__dict__", ()):
        raise InputError(f"record_replays needs a Soccero environment, not {shown(inner)}; see Replay.from_moves")
    size = inner._batch.size  # type: ignore[union-attr]
    envs = size if envs is None else whole_number("envs", envs, 1, size)
    recorder = _Recorder(inner, Path(folder).expanduser().absolute(), whole_number("every", every, 1), envs)
    if recorder.folder.exists() and not recorder.folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder for the replays")
    recorder.folder.mkdir(parents=True, exist_ok=True)
    watch(inner, recorder)
    return env
