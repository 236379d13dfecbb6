"""Asking a manager, and the one loop in which managers play."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from soccero_gym.compiling import Array, Indices, States, kernel
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.names import NOBODY
from soccero_gym.errors import InputError, blaming, shown, whole_number
from soccero_gym.managers.protocol import (
    Manager,
    Matches,
    StateManager,
    act_from,
    close,
    first_state,
    name_of,
    observed,
    remembers,
    without_torch,
)
from soccero_gym.managers.spec import manager_from
from soccero_gym.seeds import stream_from
from soccero_gym.states import as_actions, as_bytes, checked_actions


class Asked(Protocol):
    """What `play` needs of a seat: `Seated`, or a guard around one."""

    def ask(self, copies: Matches, rows: Array, rng: Any) -> Any: ...


class Seated:
    """A manager at some matches, with what it remembers of each side of each.

    Every manager is asked here, except where ours, which have no memory, are called from compiled code or for a plan.

    Args:
        manager: A loaded manager.
        matches: How many matches there are.

    Attributes:
        state: Row `2 * match + side` is that seat's memory. None if the manager has none.
    """

    def __init__(self, manager: Manager, matches: int) -> None:
        self.manager: Any = manager
        self.state = first_state(self.manager, 2 * matches) if remembers(manager) else None
        self._culprit = f"the manager {name_of(manager)}"

    def reset(self, rows: Indices) -> None:
        """Those matches start anew."""
        if self.state is not None and len(rows):
            seats = (2 * np.asarray(rows)[:, None] + (0, 1)).ravel()
            self.state[seats] = first_state(self.manager, len(seats))

    def ask(self, copies: Matches, rows: Indices, rng: Any) -> Any:
        """The manager's answer, unchecked, for the side to move in each of the copies.

        Args:
            copies: A `Games` with fresh dice, which the manager may change.
            rows: The match that each of them is a copy of.
            rng: The manager's generator.
        """
        manager = self.manager
        with blaming(self._culprit):
            if self.state is None and isinstance(manager, StateManager):
                return manager.decide(copies.states)
            seats, masks = 2 * np.asarray(rows) + copies.to_move, copies.action_masks()
            observations = observed(manager, copies)
            if self.state is None:
                answer = manager.act(observations, masks, rng)
            else:
                answer, self.state[seats] = act_from(self.state[seats], manager, observations, masks, rng)
            return list(answer) if isinstance(answer, Iterator) else without_torch(answer)


def outputs(manager: Any, games: Matches) -> tuple[Array, Array | None] | None:
    """The logits and any values that a torch module or a model gives for those matches. None for other managers.

    Args:
        manager: A loaded one.
        games: `n` unfinished matches. The logits have the shape `(n, actions)`, and the values `(n,)`.
    """
    if not hasattr(manager, "outputs"):
        return None
    with blaming(f"the manager {name_of(manager)}"):
        return manager.outputs(observed(manager, games), games.action_masks())


def play(
    games: Matches,
    managers: Sequence[Asked],
    seats: Array | None = None,
    *,
    streams: Array,
    rng: Any,
    playing: Array | None = None,
    step: Callable[[Array, Array], Any] | None = None,
) -> Iterator[tuple[Array, Array]]:
    """Let managers move in `games` until none is to move. After each step it yields the rows and their actions.

    An illegal action raises `IllegalActionError`. The answer `Games.SANDGLASS` lets the sandglass run out.

    Args:
        games: A `Games`, which changes.
        managers: Each is `Seated` at those matches.
        seats: By match and side, an index into `managers`, or -1 where the caller moves. By default, home and away.
        streams: A uint64 a match, or one a side, from which the dice of the managers' copies come. They advance.
        rng: The managers' generator.
        playing: A boolean a match. Clear one at any time to stop that match.
        step: Plays `(actions, rows)`, unchecked, in place of that. `games.step_or_punish` leaves them to the referee.

    Example:
        >>> for rows, actions in play(games, [Seated(home, n), Seated(away, n)], streams=streams, rng=rng):
        ...     goals[rows] += games.happened("goal")[rows]
    """
    states, idle = games.states, 0
    everyone, found, counters = np.ones(len(games), bool), np.empty(len(games), np.int64), streams
    sides = np.tile(np.arange(2), (len(games), 1)) if seats is None else seats
    if streams.ndim == 2:
        counters = np.zeros(len(games), np.uint64)
    if sides.shape != (len(games), 2) or streams.shape not in (everyone.shape, sides.shape):
        raise InputError(f"seats and streams need a row for each of {len(games)} matches, and seats a column a side")
    if playing is not None and playing.shape != everyone.shape:
        raise InputError(f"playing must be {len(games)} booleans, not {shown(playing)}")
    while idle < len(managers):
        for index, manager in enumerate(managers):
            rows = found[: _find_rows(states, sides, index, everyone if playing is None else playing, found)].copy()
            idle = 0 if len(rows) else idle + 1
            if len(rows):
                if streams.ndim == 2:
                    _swap_counters(states, rows, streams, counters)
                copies = games.fresh_copies(rows, counters)
                if streams.ndim == 2:
                    _swap_counters(states, rows, streams, counters)
                answer = manager.ask(copies, rows, rng)
                whom = ("home's ", "away's ")[index] if seats is None else "the manager's "
                if step is None:
                    actions = legal_answer(answer, games.states, rows, games.rules.board.actions, whom)
                else:
                    actions = as_actions(answer, len(rows), whom)
                (step or games.step_or_punish)(actions, rows)
                yield rows, actions


@kernel
def _find_rows(states: Array, seats: Array, index: int, playing: Array, rows: Array) -> int:
    """Write the matches in which that manager is to move, and return how many they are."""
    count = 0
    for row in range(len(states)):
        if playing[row] and states[row].to_move != NOBODY and seats[row, states[row].to_move] == index:
            rows[count] = row
            count += 1
    return count


@kernel
def _swap_counters(states: Array, rows: Array, streams: Array, counters: Array) -> None:
    """Between the movers' streams and `counters`, which has one a match."""
    for row in rows:
        side = states[row].to_move
        streams[row, side], counters[row] = counters[row], streams[row, side]


def legal_answer(answer: Any, states: States, rows: Indices, count: int, whose: str) -> Array:
    """A manager's answer as int64, if each is a legal action or the sandglass.

    Args:
        answer: What it gave.
        states: Of all the matches.
        rows: Those that it was asked about.
        count: How many actions the board has.
        whose: Its name, for the error.
    """
    actions = as_actions(answer, len(rows), whose)
    moved = actions != SANDGLASS
    checked_actions(actions[moved], states, rows[moved], count, True, whose)
    return actions


class PlayOut:
    """`Games.play_out`. Managers go on with their memories if they are given the matches as they left them."""

    def __init__(self) -> None:
        self._remembering: dict[int, tuple[Any, Seated]] = {}  # by side: the manager as it was given, and its seat
        self._left: Array | None = None

    def __call__(self, games: Matches, home: Any, away: Any, turns: int | None) -> None:
        """They play on copies, so that a manager who fails leaves the matches as they were."""
        left = np.full(len(games), np.inf if turns is None else whole_number("turns", turns, 0, 2**53), float)
        known, self._remembering = self._remembering, {}
        given = (home, away)
        managers = [self._seat(home, games, known.get(0))]
        managers.append(managers[0] if away is home else self._seat(away, games, known.get(1)))
        copies, playing = games[:], left > 0
        # The managers' own randomness is a hash of each match's dice to come: it repeats, and tells nothing of them.
        streams = np.array([stream_from(stream, "managers") for stream in games.states["stream"].tolist()], np.uint64)
        rng = np.random.default_rng(streams[:1])
        try:
            for rows, _ in play(copies, managers, streams=streams, rng=rng, playing=playing):
                left[rows] -= copies.happened("turn_end")[rows]
                playing &= left > 0
        finally:
            for source, seated in zip(given, managers, strict=True):
                if isinstance(source, str):
                    close(seated.manager)
        games[:] = copies
        self._remembering = {side: (given[side], each) for side, each in enumerate(managers) if each.state is not None}
        self._left = as_bytes(copies.states) if self._remembering else None

    def _seat(self, source: Any, games: Matches, known: tuple[Any, Seated] | None) -> Seated:
        if known is None or not (known[0] is source or (isinstance(source, str) and known[0] == source)):
            return Seated(manager_from(source, games.rules), len(games))
        known[1].reset(np.flatnonzero((as_bytes(games.states) != self._left).any(axis=1)))
        return known[1]
