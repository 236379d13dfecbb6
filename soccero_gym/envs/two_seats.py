"""Many matches in which the caller plays both sides: the interface that self-play uses."""

import contextlib
import copy
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.spaces import Space
from pydantic import Field, Strict

from soccero_gym.compiling import Array, Indices, Masks, States, kernel
from soccero_gym.engine.dice import scramble
from soccero_gym.engine.names import HOME, OVER
from soccero_gym.envs.arguments import (
    OPTIONS,
    positions_in,
    refusing_unknown,
    reset_options,
    true_or_false,
)
from soccero_gym.envs.attributes import Fixed, Settings, given
from soccero_gym.envs.kernels import CALLER, kick_off, next_word, play_through
from soccero_gym.envs.matches import Matches
from soccero_gym.errors import InputError, shown
from soccero_gym.files import Model, Whole, reading
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.managers import Seated, name_of, play
from soccero_gym.rewards import standing
from soccero_gym.rules import Rules
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import action_masks, as_array, as_bytes, checked_actions, distinct_rows, stack, take

__all__ = ["Transition", "TwoSeats"]


class Transition(NamedTuple):
    """What one step did, with an entry a match. Rewards and scores are seen by the side that moved."""

    movers: Array  # 0 or 1
    rewards: Array  # float32; the other side's is the negative
    terminated: Array  # the match ended, and a new one has begun in its place
    turns: Array  # how many turns ended: for discounting by the turn
    scores: Array  # (goals for, goals against), before any new match began


@kernel
def _begin(states: States, seats: Array, starts: Array, setups: Array, dice: Array) -> None:
    for row in range(len(states)):
        kick_off(states, seats, row, starts, setups[0], dice[row], scramble(dice[row]))


@kernel
def _move(states: States, seats: Array, tables_array: Array, setups: Array, rows: Indices, actions: Array) -> None:
    for index in range(len(rows)):
        seat = seats[rows[index]]
        play_through(states[rows[index]], seat, tables_array[seat.tables], setups[0], actions[index])


@kernel
def _pay(states: States, seats: Array, tables_array: Array, setups: Array, rows: Indices, step: Transition) -> None:
    for index in range(len(rows)):
        state, seat, mover = states[rows[index]], seats[rows[index]], step.movers[index]
        now = standing(state, tables_array[seat.tables], HOME, setups[0].reward)
        step.rewards[index] = (now - seat.paid) * (1 - 2 * mover)
        seat.paid = now
        step.turns[index] = seat.turns
        step.scores[index, 0] = state.score[mover]
        step.scores[index, 1] = state.score[1 - mover]
        step.terminated[index] = state.phase == OVER


@kernel
def _restart(states: States, seats: Array, starts: Array, setups: Array, rows: Indices) -> None:
    for row in rows:
        dice = next_word(seats[row])
        kick_off(states, seats, row, starts, setups[0], dice, scramble(dice))


class _OpenMatches(Matches):
    may_lack_opponent = True


class _Asked(NamedTuple):
    """An opponent under one rule set, as `play` asks it."""

    matches: Matches
    seated: Seated

    def ask(self, copies: Games, rows: Indices, rng: Any) -> Array:
        rules = copies.rules
        return self.matches.checked_reply(self.matches.ask(self.seated, copies, rows), rows, rules)


class TwoSeats(Settings):
    """Each step takes one action a match, from whichever side is to move there.

    Observations, masks and actions are in that side's frame. A finished match restarts in the same step. Match `i`
    depends only on `seed + i` and its own actions. The other arguments are those of `SocceroEnv`.

    Args:
        rules: One rule set, a list of them, or a mapping to weights.
        num_envs: How many matches.
        seed: By default the dice are unpredictable.
        opponent: Managers that a match may draw, in which None is self-play. One takes a random side, and plays it
            inside `step`.
        skip_forced: Play the decisions that have one legal action without asking.

    Example:
        >>> seats = TwoSeats("basic", 256, seed=0)
        >>> observations, masks = seats.observations(), seats.action_masks()
        >>> movers, rewards, terminated, turns, scores = seats.step(masks.argmax(axis=1))
    """

    num_envs = Fixed()

    @refusing_unknown()
    def __init__(
        self,
        rules: Any,
        num_envs: int,
        *,
        seed: int | None = None,
        opponent: Any = None,
        observation: str | Callable[[Games, Array], Any] = "vector",
        observation_space: Space[Any] | None = None,
        observe_rules: bool | str = False,
        reward: str | Callable[[Games, Games, Array], Any] = "goals",
        illegal_action: str = "raise",
        starts: Game | Iterable[Game] | None = None,
        skip_forced: bool = False,
    ) -> None:
        arguments = given(locals())
        self._skip_forced = true_or_false("skip_forced", arguments.pop("skip_forced"))
        del arguments["num_envs"], arguments["seed"]
        self._batch = matches = _OpenMatches(num_envs, **arguments)
        if matches.is_tactical:
            raise InputError("TwoSeats plays moves, not tactics; for self-play, give a tactics environment an opponent")
        matches.setup["has_two_seats"] = True
        self._settings = {**matches.settings, "num_envs": matches.size, "skip_forced": self._skip_forced}
        self._has_opponents = any(source is not None for source in matches.lineup.entries)
        matches.setup["skips_forced"] = self._skip_forced
        self.single_observation_space: Any = matches.observation_space
        self.single_action_space: spaces.Discrete[Any] = matches.action_space
        self.reset(seed)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Begin every match anew. The options "game" and "games" give positions to start these from."""
        matches = self._batch
        everyone = matches.everyone
        positions = positions_in(reset_options(options, OPTIONS), matches.rules.entries, everyone, matches.size)
        first = checked_seed(seed)
        seeds = range(first, first + matches.size)
        matches.rng = np.random.default_rng(stream_from(first, "opponent"))
        matches.seats["stream"] = np.array([stream_from(each, "seat") for each in seeds], np.uint64)
        dice = np.array([stream_from(each, "dice") for each in seeds], np.uint64)
        _begin(matches.states, matches.seats, matches.starts, matches.setup, dice)
        if positions is not None:
            matches.place(everyone, positions)
        self._let_opponents_play(everyone)

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next kick-off."""
        super().set_opponent(opponent)
        self._has_opponents = True  # or had, in matches that go on

    def close(self) -> None:
        """End any program that an opponent started."""
        self._batch.close()

    # The matches

    @property
    def states(self) -> States:
        """The engine's records, live: read them, never write."""
        return self._batch.states

    @property
    def live_games(self) -> list[Games]:
        """For each rule set, every match as a live `Games`, of which only the rows under that rule set may be used."""
        return [Games.over_mixed(rules, self.states) for rules in self._batch.rule_sets]

    @property
    def to_move(self) -> Array:
        """0 for home or 1 for away, in each match."""
        return self.states["to_move"].astype(np.int64)

    @property
    def info(self) -> dict[str, Array]:
        """For each match in progress, the indices of its "rules" and its "opponent"."""
        return {key: self._batch.seats[key].astype(np.int64) for key in ("rules", "opponent")}

    def games(self) -> list[Game]:
        """A copy of each match."""
        return self._batch.games(self._batch.everyone)

    def observations(self) -> Any:
        """A row a match, for the side to move."""
        return self._batch.observe(self._batch.everyone, self.to_move)

    def action_masks(self) -> Masks:
        """Booleans of shape (matches, actions), for the side to move."""
        return action_masks(self._batch.rule_sets[0], self.states)

    # Stepping

    def step(self, actions: Array, rows: Indices | None = None, *, sandglass: bool = False) -> Transition:
        """Step every match, or only those in `rows`. The result has an entry for each action.

        With `sandglass`, for playing another manager's answers, `Games.SANDGLASS` lets the sandglass run out, and
        the referee punishes an illegal action.
        """
        matches = self._batch
        rows = matches.everyone if rows is None else self._checked_rows(rows)
        strict, least = (False, Games.SANDGLASS) if sandglass else (matches.strict, 0)
        actions = checked_actions(actions, matches.states, rows, matches.actions, strict, least=least)
        if not self._has_opponents and matches.reward_function is None:
            return self._step(rows, actions, None)
        before, seats = take(matches.states, rows), matches.seats[rows]
        places = (2 * rows[:, None] + (0, 1)).ravel()
        memories = [(memory, memory[places]) for memory in _memories(matches)]
        try:
            return self._step(rows, actions, before)
        except BaseException:  # from the user's code, perhaps in mid-turn
            as_bytes(matches.states)[rows] = as_bytes(before)
            matches.seats[rows] = seats
            for memory, earlier in memories:
                memory[places] = earlier
            raise

    def _checked_rows(self, given: Any) -> Array:
        listed = as_array(given)
        rows = distinct_rows(listed, self._batch.size)
        if rows is not listed and (listed < 0).any():
            raise InputError(f"rows must be numbers from 0 to {self.num_envs - 1}, not {shown(listed)}")
        return rows

    def _step(self, rows: Indices, actions: Array, before: States | None) -> Transition:
        matches = self._batch
        size = len(rows)
        movers = matches.states["to_move"][rows].astype(np.int64)
        matches.seats["turns"] = 0
        self._move(actions, rows)
        self._let_opponents_play(rows)
        step = Transition(
            movers,
            np.empty(size, np.float32),
            np.empty(size, bool),
            np.empty(size, np.int64),
            np.empty((size, 2), np.int64),
        )
        _pay(matches.states, matches.seats, matches.tables, matches.setup, rows, step)
        if matches.reward_function is not None and before is not None and size:
            step.rewards[:] = matches.own_rewards(before, rows, movers)
        if len(finished := rows[step.terminated]):
            _restart(matches.states, matches.seats, matches.starts, matches.setup, finished)
            self._let_opponents_play(finished)
        return step

    def _move(self, actions: Array, rows: Indices) -> None:
        matches = self._batch
        _move(matches.states, matches.seats, matches.tables, matches.setup, rows, actions)

    def _let_opponents_play(self, rows: Indices) -> None:
        """Until the caller is to move in each, or it is over."""
        matches = self._batch
        if not self._has_opponents:
            return
        matches.let_compiled_reply(rows)
        seats = matches.seats
        rows = rows[(seats["manager"][rows] != CALLER) & (matches.states["to_move"][rows] == 1 - seats["side"][rows])]
        for rules, where in matches.by_rule_set(rows) if len(rows) else ():
            own = rows[where]
            numbers, indices = np.unique(seats["manager"][own], return_inverse=True)
            places = np.full((matches.size, 2), -1)
            places[own, 1 - seats["side"][own]] = indices
            asked = [_Asked(matches, matches.opponents[number].seated[rules]) for number in numbers.tolist()]
            games = Games.over_mixed(rules, matches.states)
            for _ in play(games, asked, places, streams=seats["stream"], rng=matches.rng, step=self._move):
                pass

    # Checkpoints

    def state(self) -> dict[str, Any]:
        """Every match, its dice to come and what its opponent remembers, as data that JSON can hold."""
        return saved_matches(self._batch)

    def restore(self, data: Mapping[str, Any]) -> None:
        """The reverse of `state()`, for the same arguments."""
        restore_matches(self._batch, data)


def _memories(matches: Matches) -> list[Array]:
    seated = {id(each): each for opponent in matches.opponents.values() for each in opponent.seated.values()}
    return [each.state for each in seated.values() if each.state is not None]


# The matches as data that JSON can hold, for a trainer's checkpoints

Word = Annotated[str, Strict(), Field(pattern="^[0-9a-f]{16}$")]
Index = Annotated[Whole, Field(ge=0)]


class _Saved(Model):
    """Each is a list with an entry a match."""

    positions: list[dict[str, Any]]
    paid: list[float]
    dice: list[Word]
    next_dice: list[Word]
    # (rules, opponent, the caller's side); only where there is more than one rule set, or an opponent
    draws: list[tuple[Index, Index, Annotated[Index, Field(le=1)]]] | None = None
    # the rules of a match that began before `set_rules`; only where there is one
    earlier_rules: list[dict[str, Any] | None] | None = None
    # what its opponent remembers, in a list, which is empty before it has been asked; only where one remembers
    memories: list[list[Any]] | None = None


def saved_matches(matches: Matches) -> dict[str, Any]:
    seats = matches.seats
    saved = {
        "positions": [{**game.position(), **game.memory()} for game in matches.games(matches.everyone)],
        "paid": seats["paid"].tolist(),
        "dice": [f"{word:016x}" for word in matches.states["stream"].tolist()],
        "next_dice": [f"{word:016x}" for word in seats["stream"].tolist()],
    }
    if _has_draws(matches):
        saved["draws"] = np.column_stack([seats["rules"], seats["opponent"], seats["side"]]).tolist()
    listed = matches.rules.entries
    in_force = [(index, matches.rule_sets[place]) for index, place in seats[["rules", "tables"]].tolist()]
    earlier = [None if listed[index : index + 1] == [rules] else rules.to_data() for index, rules in in_force]
    if any(earlier):
        saved["earlier_rules"] = earlier
    if seats["remembers"].any():
        saved["memories"] = [_saved_memory(matches, row) for row in range(matches.size)]
    return saved


def _saved_memory(matches: Matches, row: int) -> list[Any]:
    seat = matches.seats[row]
    if seat["is_new"] or not seat["remembers"]:
        return []
    seated = matches.opponents[seat["manager"]].seated[matches.rule_sets[seat["tables"]]]
    assert seated.state is not None
    memory = seated.state[[2 * row + 1 - int(seat["side"])]].tolist()
    with contextlib.suppress(TypeError, ValueError):
        if json.loads(json.dumps(memory, allow_nan=False)) == memory:
            return copy.deepcopy(memory)
    raise InputError(f"JSON cannot hold what {name_of(seated.manager)} remembers; pickle the TwoSeats in its place")


def _restored_memory(seated: Seated, memory: list[Any]) -> Array:
    """An array of one row."""
    assert seated.state is not None
    kept = seated.state
    try:
        is_objects = kept.dtype == object and kept.ndim == 1
        row = np.fromiter(copy.deepcopy(memory), object) if is_objects else np.array(memory, kept.dtype)
        return row.reshape(1, *kept.shape[1:])
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"memories: {shown(memory)} is no state of {name_of(seated.manager)}") from None


def restore_matches(matches: Matches, data: Any) -> None:
    """Keys that are not ours are left to their owner. Data that is refused changes no match."""
    listed = matches.rules.entries
    with reading("the saved matches"):
        saved = _checked(data, matches)
        rules, opponents, sides = np.array(saved.draws or [(0, 0, 0)] * matches.size).T
        earlier = [
            None if each is None else Rules.from_data(each) for each in saved.earlier_rules or [None] * matches.size
        ]
        if (
            opponents.max() >= len(matches.lineup.entries)
            or (rules[[each is None for each in earlier]] >= len(listed)).any()
        ):
            raise InputError("draws: they name more rule sets or opponents than this batch has")
        in_force = [own or listed[index] for own, index in zip(earlier, rules.tolist(), strict=True)]
        states = stack([_game(saved, row, each) for row, each in enumerate(in_force)])
        numbers, remembers = matches.setup["managers"][0, opponents], matches.setup["remembers"][0, opponents]
        if remembers.any() and saved.memories is None:
            raise InputError("memories: missing, though an opponent remembers")
        matches.check_rules(in_force)
        matches.keep_rule_sets(listed, [*matches.rule_sets, *in_force])
        memories: list[tuple[int, Any, Any]] = []
        for row in np.flatnonzero(remembers).tolist():
            if saved.memories and saved.memories[row]:
                seated = matches.opponents[numbers[row]].seated[in_force[row]]
                memories.append((row, seated.state, _restored_memory(seated, saved.memories[row])))
    states["stream"] = np.array([int(word, 16) for word in saved.dice], np.uint64)
    as_bytes(matches.states)[:] = as_bytes(states)
    seats = matches.seats
    seats["stream"] = np.array([int(word, 16) for word in saved.next_dice], np.uint64)
    seats["paid"] = saved.paid
    seats["rules"] = rules
    seats["opponent"] = opponents
    places = {each: place for place, each in enumerate(matches.rule_sets)}
    seats["tables"] = [places[each] for each in in_force]
    seats["manager"], seats["remembers"], seats["side"], seats["is_new"] = numbers, remembers, sides, True
    for row, state, memory in memories:
        state[[2 * row + 1 - sides[row]]] = memory
        seats["is_new"][row] = False


def _has_draws(matches: Matches) -> bool:
    return len(matches.rules.entries) > 1 or any(source is not None for source in matches.lineup.entries)


def _checked(data: Any, matches: Matches) -> _Saved:
    if not isinstance(data, Mapping):
        raise InputError(f"they must be what state() gave, not {shown(data)}")
    saved = _Saved.checked({key: data[key] for key in _Saved.model_fields if key in data})
    if saved.draws is None and _has_draws(matches):
        raise InputError("draws: missing, though this batch has several rule sets or an opponent")
    for key, entries in saved:
        if entries is not None and len(entries) != matches.size:
            raise InputError(f"{key}: there are {len(entries)}, not {matches.size} whole ones")
    return saved


def _game(saved: _Saved, row: int, rules: Rules) -> Game:
    with reading(f"positions[{row}]"):
        game = Game.from_position(rules, saved.positions[row])
        if game.record["phase"] == OVER:
            raise InputError("it is over, and those are always restarted")
    return game
