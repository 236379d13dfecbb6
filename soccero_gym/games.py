"""`Games`: many matches under one set of rules, held as one array."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

import numpy as np

from soccero_gym.compiling import Array, Masks, States
from soccero_gym.engine import events
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.names import OVER
from soccero_gym.engine.state import STATE
from soccero_gym.errors import InputError, one_of, shown, whole_number
from soccero_gym.files import AnyPath
from soccero_gym.game import Game
from soccero_gym.managers.seats import PlayOut
from soccero_gym.observations.kinds import observe
from soccero_gym.outcomes import outcomes_of
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import (
    action_masks,
    as_array,
    as_bytes,
    checked_actions,
    checked_rows,
    deal_streams,
    distinct_rows,
    first_on_other_board,
    fresh_copies,
    from_bytes,
    kick_offs,
    mark_illegal,
    play_moves,
    stack,
    take,
)

__all__ = ["Games"]

MAX_MATCHES = 1 << 22

Rows = slice | Iterable[int] | Array


class Games:
    """Copies of some games, each with its dice to come. Nothing here restarts by itself.

    Arrays have a row a match, and are new at each call. A call that raises changes no match. A list
    of dice stays with its `Game`: the copy of such a game cannot step until `reseed` has given it dice.

    Args:
        games: A `Games`, or at least one `Game`, all under the same rules.

    Example:
        >>> games = Games.new("basic", 1000, seed=0)
        >>> games.step(games.action_masks().argmax(axis=1))
        >>> games.play_out("medium", "easy")
        >>> games.score.shape
        (1000, 2)
    """

    __slots__ = ("_may_lack_dice", "_play_out", "_rules", "_states", "_tables")

    SANDGLASS = SANDGLASS  # in place of an action, for `step_or_punish`

    def __init__(self, games: Iterable[Game]) -> None:
        if isinstance(games, Games):
            self._adopt(games.rules, from_bytes(as_bytes(games.states).copy()))
        else:
            listed = _checked_games(games)
            self._adopt(listed[0].rules, stack(listed))
        self._may_lack_dice = not self._states["stream"].all()  # a `Game` with a list of dice has the stream 0

    def _adopt(self, rules: Rules, states: States) -> None:
        self._rules = rules
        self._states = states
        self._tables = tables_of(rules).base
        self._may_lack_dice = False

    def _like(self, states: States) -> "Games":
        """Other matches under these rules."""
        games = Games.__new__(Games)
        games._rules = self._rules
        games._states = states
        games._tables = self._tables
        games._may_lack_dice = self._may_lack_dice
        return games

    @property
    def rules(self) -> Rules:
        """Fixed. For the same positions under other rules of this board, use `Games.wrap(rules, games.states)`."""
        return self._rules

    @property
    def states(self) -> States:
        """The engine's `State` records, live: for compiled code."""
        return self._states

    @property
    def _everyone(self) -> Array:
        return np.arange(len(self._states))

    @classmethod
    def new(cls, rules: Rules | AnyPath, n: int, seed: int | None = None) -> "Games":
        """`n` kick-offs, where match `i` is `Game(rules, seed=seed + i)`."""
        rules = Rules.load(rules)
        first = checked_seed(seed)
        states = kick_offs(rules, whole_number("the number of matches", n, 0, MAX_MATCHES))
        states["stream"] = np.array([stream_from(first + row, "dice") for row in range(len(states))], np.uint64)
        return cls.wrap(rules, states)

    @classmethod
    def wrap(cls, rules: Rules | AnyPath, states: States) -> "Games":
        """Matches that live in an array of valid `State` records, which is not copied."""
        is_records = isinstance(states, np.ndarray) and states.ndim == 1 and states.dtype == STATE
        if not (is_records and states.flags.c_contiguous and states.flags.writeable):
            raise InputError("states must be a contiguous, writable array of State records, such as games.states")
        games = cls.__new__(cls)
        games._adopt(Rules.load(rules), states)
        if (row := first_on_other_board(states, int(games._tables[0]["board"]))) >= 0:
            raise InputError(f"match {row} is on another board than that of the rules {games.rules}")
        return games

    @classmethod
    def over_mixed(cls, rules: Rules, states: States) -> "Games":
        """`wrap`, unchecked, for a batch in which only some rows are under these rules. Use only those rows."""
        games = cls.__new__(cls)
        games._adopt(rules, states)
        return games

    # Copies

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Game]:
        return (Game.wrap(self._rules, bytearray(row)) for row in as_bytes(self._states))

    @overload
    def __getitem__(self, rows: int) -> Game: ...

    @overload
    def __getitem__(self, rows: Rows) -> "Games": ...

    def __getitem__(self, rows: int | Rows) -> "Game | Games":
        """A copy of one match as a `Game`, or of some as a `Games`. Rows may repeat."""
        if _is_one_row(rows):
            (row,) = checked_rows([rows], len(self))
            return Game.wrap(self._rules, bytearray(as_bytes(self._states)[row]))
        return self._like(take(self._states, checked_rows(rows, len(self))))

    def __setitem__(self, rows: int | Rows, others: Game | Iterable[Game]) -> None:
        """Overwrite some matches: each with one of `others`, or all with a single `Game`."""
        chosen = distinct_rows([rows] if _is_one_row(rows) else rows, len(self))
        source = others if isinstance(others, Games) else Games([others] if isinstance(others, Game) else others)
        if source.rules != self._rules:
            raise InputError(f"these matches are under the rules {self._rules}, and the others under {source.rules}")
        if len(source) != len(chosen) and not isinstance(others, Game):
            raise InputError(f"{len(chosen)} rows cannot take {len(source)} matches")
        as_bytes(self._states)[chosen] = as_bytes(source.states).copy()  # the two may share memory
        self._may_lack_dice |= source._may_lack_dice

    def __copy__(self) -> "Games":
        return Games(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._rules, self._states.tobytes())

    def __repr__(self) -> str:
        return f"<Games: {len(self)} under {self._rules}, {np.count_nonzero(self.over)} over>"

    # The positions

    @property
    def to_move(self) -> Array:
        """0 for home, 1 for away, and -1 where the match is over."""
        return self._states["to_move"].astype(np.int64)

    @property
    def over(self) -> Array:
        """Whether each match has ended, as booleans."""
        return np.equal(self._states["phase"], OVER)

    @property
    def score(self) -> Array:
        """(home, away) for each match."""
        return self._states["score"].astype(np.int64)

    @property
    def result(self) -> Array:
        """For home: 1 if won, by goals or the shoot-out, -1 if lost, and 0 for a draw or an unfinished match."""
        home, away = (self.score + self._states["shootout"]).T
        return np.where(self.over, np.sign(home - away), 0)

    def happened(self, event: str) -> Array:
        """Whether each match's last move had that event: a name of `Game.last_events`, such as "goal"."""
        return np.not_equal(self._states["events"] & events.BY_NAME[one_of("event", event, events.BY_NAME)], 0)

    def observations(self, kind: str = "vector", sides: int | Iterable[int] | None = None) -> Array:
        """As an environment would give them to `sides`, or else to the side to move (home, once it is over)."""
        return observe(self._rules, self._states, kind, None if sides is None else _checked_sides(sides, len(self)))

    def action_masks(self) -> Masks:
        """Booleans, by match and action, for the side to move."""
        return action_masks(self._rules, self._states)

    # Moves

    def step(self, actions: Iterable[int], rows: Rows | None = None) -> None:
        """Play a legal action in every match, or in each of `rows`. That of a finished match is ignored."""
        chosen = self._movable(rows)
        checked = checked_actions(actions, self._states, chosen, self._rules.board.actions, strict=True)
        play_moves(self._states, self._tables, chosen, checked)

    def step_or_punish(self, actions: Iterable[int], rows: Rows | None = None) -> Array:
        """Like `step`, but the referee punishes an illegal action, and at `Games.SANDGLASS` the sandglass runs out.

        Returns whether each action was an illegal one.
        """
        chosen = self._movable(rows)
        checked = checked_actions(
            actions, self._states, chosen, self._rules.board.actions, strict=False, least=SANDGLASS
        )
        illegal = np.empty(len(chosen), bool)
        mark_illegal(self._states, chosen, checked, illegal)
        play_moves(self._states, self._tables, chosen, checked)
        return illegal

    def _movable(self, rows: Rows | None) -> Array:
        chosen = self._everyone if rows is None else distinct_rows(rows, len(self))
        if self._may_lack_dice and (lacking := ((self._states["stream"] == 0) & ~self.over)[chosen]).any():
            cause = "came from a Game with a list of dice, which Games cannot hold"
            raise InputError(f"match {chosen[lacking][0]} {cause}; call reseed(seed) before it steps")
        return chosen

    def outcomes(self, actions: Iterable[int]) -> "tuple[Games, Array, Array]":
        """Each distinct result of each match's legal action: the children, their parents' rows, and their chances.

        The matches stay as they are, and the children have fresh dice. A finished match is its own only child.
        """
        checked = checked_actions(actions, self._states, self._everyone, self._rules.board.actions, strict=True)
        children, parents, probabilities = outcomes_of(self._rules, self._states, checked)
        return self._like(children), parents, probabilities

    def play_out(self, home: Any, away: Any, turns: int | None = None) -> None:
        """Two managers, in any form, play on to full time, or until that many turns have ended in each match."""
        if not hasattr(self, "_play_out"):
            self._play_out = PlayOut()  # which keeps the managers' memories from one call to the next
        self._play_out(self, home, away, turns)

    # Dice

    def reseed(self, seed: int | None) -> None:
        """Fresh dice, different in each match and for each seed. None makes them unpredictable."""
        self.deal(stream_from(checked_seed(seed), "reseed"), self._everyone)

    def deal(self, counters: int | Array, draws: int | Array) -> None:
        """Fresh dice by number: matches get the same dice to come if they have the same 64-bit counter and draw.

        That compares several actions on common dice. Give one number for all the matches, or one for each.
        """
        counters = _one_a_match("counters", counters, len(self)).astype(np.uint64)
        deal_streams(self._states, counters, _one_a_match("draws", draws, len(self)).astype(np.int64))

    def fresh_copies(self, rows: Rows, counters: Array) -> "Games":
        """Copies to show a manager. Their dice come from `counters`, a uint64 a match, which advance."""
        if not isinstance(counters, np.ndarray) or counters.dtype != np.uint64 or counters.shape != (len(self),):
            raise InputError(f"counters must be an array of {len(self)} uint64, not {shown(counters)}")
        return self._like(fresh_copies(self._states, counters, checked_rows(rows, len(self))))


def _from_bytes(rules: Rules, states: bytes) -> Games:
    return Games(Games.wrap(rules, np.frombuffer(bytearray(states), STATE)))


def _is_one_row(rows: Any) -> bool:
    return hasattr(rows, "__index__") and np.ndim(rows) == 0


def _checked_games(games: Any) -> list[Game]:
    if not isinstance(games, Iterable):
        raise InputError(f"Games takes a list of Game objects, not {shown(games)}; see also Games.new")
    listed = list(games)
    if not listed:
        raise InputError("Games needs at least one Game, to know the rules; for none, use Games.new(rules, 0)")
    for index, game in enumerate(listed):
        if not isinstance(game, Game):
            raise InputError(f"Games takes Game objects, but item {index} is {shown(game)}; see also Games.new")
        if game.rules is not listed[0].rules and game.rules != listed[0].rules:
            mixed = f"game 0 is under {listed[0].rules}, and game {index} under {game.rules}"
            raise InputError(f"Games holds matches under one set of rules, but {mixed}")
    return listed


def _one_a_match(name: str, given: Any, size: int) -> Array:
    numbers = as_array(given)
    if numbers.shape not in ((), (size,)) or (numbers.size and numbers.dtype.kind not in "iu"):
        raise InputError(f"{name} must be one whole number or {size}, not {shown(given)}")
    return np.broadcast_to(numbers, size)


def _checked_sides(given: Any, size: int) -> Array:
    sides = _one_a_match("sides", given, size)
    if ((sides < 0) | (sides > 1)).any():
        raise InputError(f"each side must be 0 for home or 1 for away, not {shown(given)}")
    return sides
