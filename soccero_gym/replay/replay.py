"""`Replay`: a match that can be played back."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Self

from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.errors import InputError, OutOfDiceError, shown, whole_number
from soccero_gym.files import AnyPath, read_json, reading, user_path, write_output
from soccero_gym.game import Game
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import moves_from, play
from soccero_gym.render.scene import DEFAULT_NAMES
from soccero_gym.render.words import clock
from soccero_gym.replay.file import MAX_BYTES, MAX_MOVES, Entry, checked_names, decode, encode


class Replay:
    """A start, and the moves and dice that followed. Make one with `from_moves` or `load`.

    Attributes:
        rules: Those of the match.
        names: Home's and away's.
        moves: The actions in order, each in its mover's frame. -1 is the sandglass.
        score: After the last move.

    Example:
        >>> Replay.from_moves(Game("basic", seed=0), [514]).game().phase
        'aim'
    """

    def __init__(self, start: Game, entries: Sequence[Entry], names: tuple[str, str], end: Game) -> None:
        self._start, self._entries = start, entries
        self.rules, self.names, self.score = start.rules, names, end.score
        self.moves = tuple(entry.number for entry in entries)

    @classmethod
    def from_moves(cls, start: Game, moves: Iterable[int], names: Iterable[str] = DEFAULT_NAMES) -> Self:
        """A move is an action, which is punished if it is illegal, or -1 for the sandglass.

        They are played on a copy of `start`, with its dice. They need not reach full time.
        """
        if not isinstance(start, Game):
            raise InputError(f"start must be the Game as it was before the first move, not {shown(start)}")
        if not isinstance(moves, Iterable):
            raise InputError(f"moves must be a list of actions, not {shown(moves)}")
        game, entries, names = start.clone(), [], checked_names(names)
        if len(moves := list(itertools.islice(moves, MAX_MOVES + 1))) > MAX_MOVES:
            raise InputError(f"a replay may have at most {MAX_MOVES:,} moves")
        for index, number in enumerate(moves, 1):
            with reading(f"move {index}"):
                entries.append(_played(game, number))
        return cls(start.clone(), entries, names, game)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Read the file and play it through. If the match does not go as recorded, the error names the move."""
        data = read_json(user_path(path), MAX_BYTES)
        with reading(path):
            return cls.from_data(data)

    @classmethod
    def from_data(cls, data: Any, may_be_cut: bool = False) -> Self:
        """From a file's JSON. With `may_be_cut`, moves that stop before full time may fall short of its score."""
        start, entries, names, score = decode(data)
        game = start.clone()
        for index, entry in enumerate(entries, 1):
            with reading(f"move {index} ({clock(game).lower()}) does not replay"):
                _repeat(game, entry)
        if score != list(game.score) and (game.over or not may_be_cut):
            raise InputError(f"score is {shown(score)}, but the {len(entries)} moves lead to {list(game.score)}")
        return cls(start, entries, names, game)

    def save(self, path: AnyPath) -> None:
        """Write the file, whole or not at all."""
        write_output(path, bytes(self))

    def save_gif(self, path: AnyPath, *, first: int = 1, last: int | None = None, width: int | None = None) -> None:
        """Write an animation of the moves from `first` to `last`, counted from 1, `width` pixels wide."""
        from soccero_gym.render.gif import animate

        if not self.moves:
            raise InputError("the replay has no moves to animate")
        first = whole_number("first", first, 1, len(self))
        last = len(self) if last is None else whole_number("last", last, first, len(self))
        write_output(path, animate(self.game(first - 1), self.moves[first - 1 : last], self.names, width))

    def game(self, moves: int | None = None) -> Game:
        """A new `Game` as it stood after that many moves; by default, after them all."""
        game = self._start.clone()
        for number in self.moves[: None if moves is None else whole_number("moves", moves, 0, len(self))]:
            play(game, number)
        return game

    def commentary(self) -> list[str]:
        """For each move, what happened in plain words. Picking a player gets an empty text."""
        return [". ".join(text for _, text in commentary(move)) for move in moves_from(self.game(0), self.moves)]

    def __len__(self) -> int:
        return len(self.moves)

    def __bytes__(self) -> bytes:
        """The contents of the file."""
        return encode(self._start, self._entries, self.names, self.score)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Replay) and bytes(self) == bytes(other)

    def __repr__(self) -> str:
        return "<Replay {} {}-{} {}, {} moves>".format(self.names[0], *self.score, self.names[1], len(self))


def _played(game: Game, number: int) -> Entry:
    number = whole_number("an action", number, SANDGLASS, game.rules.board.actions - 1)
    play(game, number)
    return Entry.of(number, game)


def _repeat(game: Game, recorded: Entry) -> None:
    try:
        entry = _played(game, recorded.number)
    except OutOfDiceError:
        raise InputError("it rolls more dice than were recorded") from None
    if entry.dice != recorded.dice:
        raise InputError(f"it rolls {len(entry.dice)} dice, and {len(recorded.dice)} were recorded")
    if entry.check != recorded.check:
        raise InputError(f"action {entry.number} leads to a position other than the recorded one")
