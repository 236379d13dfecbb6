"""`Game`: one match, move by move."""

import itertools
import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from soccero_gym.compiling import Array, Masks
from soccero_gym.engine import events, names
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.moves import move
from soccero_gym.engine.state import STATE
from soccero_gym.errors import IllegalActionError, InputError, OutOfDiceError, shown, whole_number
from soccero_gym.files import AnyPath, check_format, reading
from soccero_gym.observations.kinds import observe
from soccero_gym.outcomes import as_words, outcomes_of
from soccero_gym.position import Position, memory, spectators_view, state_from
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import kick_off_of, tables_of
from soccero_gym.seeds import checked_seed, stream_from

__all__ = ["Game"]

FORMAT, VERSION = "soccero-game", 1
MAX_DICE = 1_000_000


def _checked_dice(dice: Iterable[int]) -> bytes:
    if not isinstance(dice, Iterable):
        raise InputError(f"dice must be a list of faces, not {shown(dice)}")
    faces = list(itertools.islice(dice, MAX_DICE + 1))
    if len(faces) > MAX_DICE:
        raise InputError(f"dice has more than {MAX_DICE:,} faces")
    return bytes(whole_number("each face in dice", face, 1, 6) for face in faces)


class Game:
    """One match, move by move. A move that raises changes nothing.

    Actions are squares in the frame of the side to move, followed by the eight buttons.

    Args:
        rules: A `Rules`, a shipped name or a file.
        seed: Decides the dice. With neither this nor `dice`, they are unpredictable.
        dice: The faces to roll, in order, up to a million.

    Example:
        >>> game = Game("basic", seed=7)
        >>> while not game.over:
        ...     game.step(game.legal_actions()[0])
    """

    __slots__ = ("_bytes", "_dice", "_rules", "_tables", "_used", "record")

    record: Any  # the engine's `State`, live: for compiled managers and renderers, which must not write to it

    def __init__(self, rules: Rules | AnyPath, seed: int | None = None, *, dice: Iterable[int] | None = None) -> None:
        rules = Rules.load(rules)
        self._adopt(rules, tables_of(rules), bytearray(kick_off_of(rules)))
        self._set_dice(seed, dice)

    def _adopt(self, rules: Rules, tables: Any, buffer: Any) -> None:
        self._rules, self._tables, self._bytes = rules, tables, buffer
        self.record = np.frombuffer(buffer, STATE)[0]
        self._dice: bytes | None = None
        self._used = 0

    def _set_dice(self, seed: int | None, dice: Iterable[int] | None) -> None:
        if seed is not None and dice is not None:
            raise InputError("give a seed or dice, not both")
        self._dice, self._used = None if dice is None else _checked_dice(dice), 0
        self.record["stream"] = stream_from(checked_seed(seed), "dice") if dice is None else 0

    @classmethod
    def wrap(cls, rules: Rules | AnyPath, buffer: Any) -> "Game":
        """A game that lives in the bytes of a valid `State` record, such as a row of a batch."""
        rules = Rules.load(rules)
        game = cls.__new__(cls)
        game._adopt(rules, tables_of(rules), memoryview(buffer))
        if game.record["board"] not in (game._tables["board"], 0):
            raise InputError(f"the match is on another board than that of the rules {rules}")
        return game

    @classmethod
    def from_position(
        cls,
        rules: Rules | AnyPath,
        position: Mapping[str, Any],
        seed: int | None = None,
        *,
        dice: Iterable[int] | None = None,
    ) -> "Game":
        """A match from a position with the keys of `position()` and `memory()`; most have defaults."""
        rules = Rules.load(rules)
        game = cls.wrap(rules, bytearray(state_from(rules, position).tobytes()))
        game._set_dice(seed, dice)
        return game

    # Moves

    def legal_actions(self) -> list[int]:
        """Ascending action numbers; empty once the match is over."""
        return self.action_mask().nonzero()[0].tolist()

    def action_mask(self) -> Masks:
        """A new array of booleans, one an action."""
        words = self.record["legal"].view(np.uint8)
        return np.unpackbits(words, count=self._rules.board.actions, bitorder="little").view(bool)

    def step(self, action: int, dice: Iterable[int] | None = None) -> None:
        """Play a legal action. It rolls the faces in `dice` first, and the game's own dice supply any more."""
        self._move(self._legal_action(action), b"" if dice is None else _checked_dice(dice))

    def outcomes(self, action: int) -> list[tuple[float, "Game"]]:
        """Each distinct position that a legal action can lead to, as (probability, a game with fresh dice)."""
        children, _, probabilities = outcomes_of(self._rules, self._as_array(), np.array([self._legal_action(action)]))
        games = [self._with_state(words) for words in as_words(children)]
        return list(zip(probabilities.tolist(), games, strict=True))

    def infringe(self, action: int) -> None:
        """Have the referee punish an illegal action."""
        number = self._checked_action(action)
        if self._is_legal(number):
            raise IllegalActionError(f"action {number} is legal, so there is nothing to punish; use step")
        self._move(number)

    def timeout(self) -> None:
        """The sandglass runs out."""
        self._checked_action(0)
        self._move(SANDGLASS)

    def _checked_action(self, action: Any) -> int:
        if self.over:
            raise IllegalActionError("the match is over")
        return checked_action(action, self._rules.board.actions)

    def _legal_action(self, action: Any) -> int:
        number = self._checked_action(action)
        if not self._is_legal(number):
            legal = shown(self.legal_actions())
            raise IllegalActionError(f"action {number} is not legal in phase {self.phase}; the legal ones are {legal}")
        return number

    def _is_legal(self, action: int) -> bool:
        return bool(int(self.record["legal"][action >> 5]) >> (action & 31) & 1)

    def _move(self, action: int, first_faces: bytes = b"") -> None:
        state = self.record
        if self._dice is None and not first_faces:
            move(state, self._tables, action)
            return
        before = bytes(self._bytes)
        own_faces = b"" if self._dice is None else self._dice[self._used : self._used + names.MAX_FACES]
        faces = (first_faces + own_faces)[: names.MAX_FACES]
        state["faces"][: len(faces)] = np.frombuffer(faces, np.int8)
        state["given"] = len(faces)
        move(state, self._tables, action)
        rolled = int(state["rolled"])
        if self._dice is not None and rolled > len(faces):
            self._bytes[:] = before
            raise OutOfDiceError(f"the dice ran out: this move needs more than the {len(faces)} left")
        state["faces"][rolled:] = 0
        self._used += max(0, rolled - len(first_faces))

    def _as_array(self) -> Array:
        return np.frombuffer(self._bytes, STATE)

    # The position

    @property
    def rules(self) -> Rules:
        """Fixed. For this position under other rules, use `Game.from_position`."""
        return self._rules

    @property
    def phase(self) -> str:
        """The kind of decision that is next, such as "declare", "select", "run" or "aim"; or "over"."""
        return names.PHASES[self.record["phase"]]

    @property
    def over(self) -> bool:
        """Whether the match has ended."""
        return int(self.record["phase"]) == names.OVER

    @property
    def to_move(self) -> int | None:
        """0 for home, 1 for away, None when over."""
        side = int(self.record["to_move"])
        return None if side == names.NOBODY else side

    @property
    def score(self) -> tuple[int, int]:
        """(home, away)"""
        home, away = self.record["score"].tolist()
        return home, away

    @property
    def winner(self) -> int | None:
        """0 or 1, by goals or the shoot-out; None for a draw or an unfinished match."""
        home, away = (self.record["score"] + self.record["shootout"]).tolist()
        return None if home == away or not self.over else int(away > home)

    @property
    def last_dice(self) -> list[int]:
        """The faces that the last move rolled, in order."""
        return self.record["faces"][: self.record["rolled"]].tolist()

    @property
    def last_events(self) -> list[str]:
        """What happened in the last move, such as "shot", "goal" or "corner"."""
        happened = int(self.record["events"])
        return [name for name, flag in events.BY_NAME.items() if happened & flag]

    def observation(self, kind: str = "vector", side: int | None = None) -> Array:
        """A new array, as an environment would give it to `side`: by default the side to move, or home at the end."""
        sides = None if side is None else np.array([whole_number("side", side, 0, 1)])
        return observe(self._rules, self._as_array(), kind, sides)[0]

    def position(self) -> dict[str, Any]:
        """What a spectator sees. Squares are in the board's frame."""
        return spectators_view(self.record, self._rules.board.players)

    def memory(self) -> dict[str, Any]:
        """The rest of what the rules remember, apart from the dice to come."""
        return memory(self.record)

    # Copies

    def clone(self, seed: int | None = None) -> "Game":
        """An independent copy with the same dice to come or, given a seed, with fresh ones."""
        game = self._with_state(self._bytes)
        if seed is None:
            game._dice, game._used = self._dice, self._used
        else:
            game._set_dice(seed, None)
        return game

    def _with_state(self, state: Any) -> "Game":
        """A game under these rules, in a copy of those bytes."""
        game = Game.__new__(type(self))
        game._adopt(self._rules, self._tables, bytearray(state))
        return game

    def state(self) -> dict[str, Any]:
        """The whole game, rules and dice to come included, as data that JSON can hold."""
        stream = f"{int(self.record['stream']):016x}"
        return {
            "format": FORMAT,
            "version": VERSION,
            "rules": self._rules.to_data(),
            "position": {**self.position(), **self.memory()},
            "dice": stream if self._dice is None else list(self._dice[self._used :]),
        }

    @classmethod
    def from_state(cls, data: Any) -> "Game":
        """The reverse of `state()`."""
        check_format(data, FORMAT, VERSION)
        with reading("saved game"):
            if missing := [key for key in ("rules", "position", "dice") if key not in data]:
                raise InputError(f"{missing[0]} is missing")
            rules, dice = Rules.from_data(data["rules"]), data["dice"]
            Position.require_whole(data["position"])
            if isinstance(dice, list):
                return cls.from_position(rules, data["position"], dice=dice)
            if not isinstance(dice, str) or not re.fullmatch("[0-9a-f]{16}", dice):
                raise InputError(f"dice must be a list of faces or 16 hexadecimal digits, not {shown(dice)}")
            game = cls.from_position(rules, data["position"])
        game.record["stream"] = int(dice, 16)
        return game

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(),)

    def __repr__(self) -> str:
        home, away = self.score
        return f"<Game {home}-{away}, half {self.record['half']}, turn {self.record['turn']}, phase {self.phase}>"


def checked_action(action: Any, actions: int) -> int:
    """A Python or NumPy integer in the action space."""
    try:
        number = -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < actions:
        raise IllegalActionError(f"an action is a whole number from 0 to {actions - 1}, not {shown(action)}")
    return number
