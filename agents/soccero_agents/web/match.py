"""One match on the server: who plays it, what has happened in it, and its sandglass."""

import threading
from collections import deque
from collections.abc import Sequence
from time import monotonic

import numpy as np

from soccero_agents.web.choice import Choice, RefusedError
from soccero_agents.web.frames import Data, frames_of, ground, still
from soccero_gym import Game, Manager
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.files.models import reading
from soccero_gym.managers import ask
from soccero_gym.render.moves import Move
from soccero_gym.render.scene import Scene
from soccero_gym.replay import Replay
from soccero_gym.seeds import stream_from
from soccero_gym.states import stack
from soccero_gym.stepping.checks import checked_actions

SANDGLASS_SECONDS = 30.0
KEPT_REMARKS = 1000


class Match:
    """A manager of None is a person. Hold `lock` to use it. Whatever changes it raises `version`."""

    def __init__(
        self, game: Game, managers: Sequence[Manager | None], names: Sequence[str], sandglass: bool, seed: int
    ) -> None:
        self.managers, self.names, self.sandglass = managers, names, sandglass
        self.lock, self.version, self.used = threading.Lock(), 0, monotonic()
        self.choice = Choice(game)
        self._start, self._scene = game, Scene.of(game)
        self._moves: list[int] = []
        self._remarks: deque[Data] = deque(maxlen=KEPT_REMARKS)
        self._deadline: float | None = None
        self._streams = np.array([stream_from(seed, "seat")], np.uint64)
        self._rng = np.random.default_rng(stream_from(seed, "opponent"))

    @property
    def game(self) -> Game:
        return self._scene.game

    @property
    def persons_turn(self) -> bool:
        return self.game.to_move is not None and self.managers[self.game.to_move] is None

    def replay(self) -> Replay:
        return Replay.from_moves(self._start, self._moves, self.names)

    def click(self, clicked: int | str) -> list[Data]:
        """A square of the board, or the name of a button. Returns the frames of what follows."""
        if not self.persons_turn:
            raise RefusedError("The match is over." if self.game.over else "It is not your turn.")
        if self._seconds_left() == 0:
            return self._play([SANDGLASS])
        outcome = self.choice.click_button(clicked) if isinstance(clicked, str) else self.choice.click_square(clicked)
        if isinstance(outcome, list):
            return self._play(outcome)
        self.version += outcome != self.choice
        self.choice = outcome
        return []

    def advance(self) -> list[Data]:
        """The page has shown everything so far. A manager makes one move, or a person's sandglass runs."""
        if self.game.to_move is None:
            return []
        if (manager := self.managers[self.game.to_move]) is not None:
            rules = self.game.rules
            states = stack([self.game])
            rows = np.arange(1)
            with reading(self.names[self.game.to_move]):
                answer = ask(manager, rules, states, self._streams, rows, self._rng)
                return self._play(checked_actions(answer, states, rows, rules.board.actions, strict=False).tolist())
        if self.sandglass and self._deadline is None:
            self._deadline = monotonic() + SANDGLASS_SECONDS
        return self._play([SANDGLASS]) if self._seconds_left() == 0 else []

    def _seconds_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - monotonic())

    def _play(self, numbers: Sequence[int]) -> list[Data]:
        frames: list[Data] = []
        for number in numbers:
            move = Move(self.game, number)
            self._moves.append(number)
            self._scene, more = frames_of(self._scene, move, len(self._moves))
            frames += more
            if "turn_end" in move.events or move.before.record["restart"] or move.after.record["restart"]:
                self._deadline = None  # a turn has one sandglass, but each decision of a restart has its own
        self._remarks += [remark for frame in frames for remark in frame["remarks"] if remark["kind"] != "detail"]
        self.choice, self.version = Choice(self.game), self.version + 1
        return frames

    def status(self) -> Data:
        """What is to be done next."""
        return {
            "version": self.version,
            "over": self.game.over,
            "choice": self.choice.to_data() if self.persons_turn else None,
            "secondsLeft": self._seconds_left(),
        }

    def so_far(self) -> Data:
        """What a page that has just loaded needs besides."""
        return {
            "ground": ground(self.game.rules, self.names),
            "people": [manager is None for manager in self.managers],
            "sandglass": SANDGLASS_SECONDS if self.sandglass else None,
            "frame": still(self._scene, len(self._moves)),
            "remarks": list(self._remarks),
        }
