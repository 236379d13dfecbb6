"""One match on the server: who plays it, what has happened in it, and its sandglass."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import NamedTuple

import numpy as np

from soccero_agents.analysis.sentences import named
from soccero_agents.web.choice import Choice, RefusedError
from soccero_agents.web.frames import Data, frames_of, ground, still
from soccero_gym import Game, Games, Manager
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.files import reading
from soccero_gym.managers import Seated, close, remembers
from soccero_gym.render.moves import Move, moves_from
from soccero_gym.render.scene import Scene
from soccero_gym.render.words import clock
from soccero_gym.replay import Replay
from soccero_gym.seeds import stream_from
from soccero_gym.states import checked_actions

SANDGLASS_SECONDS = 30.0
KEPT_REMARKS = 1000


class Sandglass:
    """It is full until it first runs, and keeps its sand while it is held."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._left: float | None = None
        self._since: float | None = None

    @property
    def runs(self) -> bool:
        return self._since is not None

    @property
    def left(self) -> float | None:
        """In seconds, or None if it has not been turned."""
        if self._left is None or self._since is None:
            return self._left
        return max(0.0, self._left - (monotonic() - self._since))

    def run(self) -> None:
        if not self.runs:
            self._left, self._since = self.seconds if self._left is None else self._left, monotonic()

    def hold(self) -> None:
        self.set(self.left)

    def set(self, left: float | None) -> None:
        """Stop it with so much left."""
        self._left, self._since = left, None


class Moment(NamedTuple):
    """Where a match stood before a move that may be taken back."""

    scene: Scene
    moves: int
    seconds_left: float | None


class Table:
    """A manager of None is a person. Hold `lock` to use it. Whatever changes it raises `version`."""

    def __init__(
        self, game: Game, managers: Sequence[Manager | None], names: Sequence[str], sandglass: bool, seed: int
    ) -> None:
        self.managers, self.names, self.sandglass = managers, names, sandglass
        self._seats = [None if manager is None else Seated(manager, 1) for manager in managers]
        self.lock, self.version, self.used = threading.Lock(), 0, monotonic()
        self.choice = Choice(game)
        self._start, self._scene = game, Scene.of(game, names)
        self._moves: list[int] = []
        self._remarks: deque[Data] = deque(maxlen=KEPT_REMARKS)
        self.has_moved = False  # whether a person has
        self._undoable: list[Moment] = []
        self._settled = "dice have been rolled"
        self._glass = Sandglass(SANDGLASS_SECONDS)
        self._streams = np.array([stream_from(seed, "seat")], np.uint64)
        self._rng = np.random.default_rng(stream_from(seed, "opponent"))

    @property
    def game(self) -> Game:
        return self._scene.game

    @property
    def people(self) -> list[bool]:
        return [manager is None for manager in self.managers]

    @property
    def persons_turn(self) -> bool:
        return self.game.to_move is not None and self.managers[self.game.to_move] is None

    @property
    def title(self) -> str:
        return "{} {}-{} {}, {}".format(self.names[0], *self.game.score, self.names[1], clock(self.game))

    def close(self) -> None:
        """End any programs that play in it."""
        for manager in self.managers:
            close(manager)

    def replay(self) -> Replay:
        return Replay.from_moves(self._start, self._moves, self.names)

    def history(self) -> Iterator[Move]:
        return moves_from(self._start, list(self._moves))

    def require_persons_turn(self) -> None:
        if not self.persons_turn:
            raise RefusedError("The match is over." if self.game.over else "It is not your turn.")

    def click(self, clicked: int | str) -> list[Data]:
        """A square of the board, or the name of a button. Returns the frames of what follows."""
        self.require_persons_turn()
        if self._glass.left == 0:
            return self._play([SANDGLASS])
        try:
            made = self.choice.click_button(clicked) if isinstance(clicked, str) else self.choice.click_square(clicked)
        except RefusedError as refusal:
            raise RefusedError(named(str(refusal), self.names)) from None
        if isinstance(made, list):
            return self.make(made)
        self.version += made != self.choice
        self.choice = made
        return []

    def make(self, actions: Sequence[int]) -> list[Data]:
        """A person's move, of legal actions."""
        if self._glass.left == 0:
            return self._play([SANDGLASS])
        self._undoable.append(Moment(self._scene, len(self._moves), self._glass.left))
        self.has_moved = True
        return self._play(actions)

    def undo(self) -> None:
        """Put a picked player down, or else go back to before a person's last move, if no die has been rolled since."""
        if self.choice.picked is None:
            if not self._undoable:
                raise RefusedError(f"There is nothing to take back: a move stands once {self._settled}.")
            self._scene, moves, left = self._undoable.pop()
            del self._moves[moves:]
            while self._remarks and self._remarks[-1]["move"] > moves:
                self._remarks.pop()
            self._glass.set(min((each for each in (left, self._glass.left) if each is not None), default=None))
        self.choice, self.version = Choice(self.game), self.version + 1

    def advance(self) -> list[Data]:
        """The page has shown everything so far. A manager makes one move, or a person's sandglass runs."""
        if self.game.to_move is None:
            return []
        if (seated := self._seats[self.game.to_move]) is not None:
            games, rows = Games([self.game]), np.arange(1)
            if remembers(seated.manager):  # nothing can make it forget a position that it has been shown
                self._undoable, self._settled = [], "a manager that remembers has seen it"
            with reading(self.names[self.game.to_move]):
                answer = seated.ask(games.fresh_copies(rows, self._streams), rows, self._rng)
                count = games.rules.board.actions
                return self._play(checked_actions(answer, games.states, rows, count, False, least=SANDGLASS).tolist())
        if self.sandglass:
            self._glass.run()
        return self._play([SANDGLASS]) if self._glass.left == 0 else []

    def hold(self) -> None:
        """The person cannot see the board. The sandglass waits for the next `advance`."""
        self._glass.hold()

    def _play(self, numbers: Sequence[int]) -> list[Data]:
        frames: list[Data] = []
        for number in numbers:
            move = Move(self.game, number)
            self._moves.append(number)
            self._scene, more = frames_of(self._scene, move, len(self._moves))
            frames += more
            if move.after.last_dice or number == SANDGLASS:
                self._undoable, self._settled = [], "dice have been rolled"
            if "turn_end" in move.events or move.before.record["restart"] or move.after.record["restart"]:
                self._glass.set(None)  # a turn has one sandglass, but each decision of a restart has its own
        for frame in frames:
            self._remarks += [each | {"move": frame["move"]} for each in frame["remarks"] if each["kind"] != "detail"]
        self.choice, self.version = Choice(self.game), self.version + 1
        if self.game.over and not self._undoable:
            self.close()
        return frames

    def status(self) -> Data:
        """What is to be done next."""
        return {
            "version": self.version,
            "moves": len(self._moves),
            "over": self.game.over,
            "choice": self.choice.to_data(self.names) if self.persons_turn else None,
            "undoable": bool(self._undoable) or self.choice.picked is not None,
            "reviewable": self.has_moved and bool(self._moves),
            "secondsLeft": self._glass.left,
            "sandRuns": self._glass.runs,
        }

    def so_far(self) -> Data:
        """What a page that has just loaded needs besides."""
        return {
            "ground": ground(self.game.rules, self.names),
            "people": self.people,
            "sandglass": SANDGLASS_SECONDS if self.sandglass else None,
            "frame": still(self._scene, len(self._moves)),
            "remarks": list(self._remarks),
        }
