"""Many matches in which the caller plays both sides: the interface that self-play uses."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine.dice import scramble
from soccero_gym.engine.names import HOME, OVER
from soccero_gym.envs.arguments import refuse_unknown, reset_options, true_or_false
from soccero_gym.envs.attributes import Fixed, FixedSettings
from soccero_gym.envs.matches import Matches
from soccero_gym.envs.observer import NamedObserver
from soccero_gym.envs.positions import OPTIONS, positions_in
from soccero_gym.envs.rewards import standing
from soccero_gym.envs.saved_seats import restore_matches, saved_matches
from soccero_gym.envs.seats import CALLER, kick_off, next_word
from soccero_gym.errors import InputError, shown
from soccero_gym.game import Game
from soccero_gym.games import Games
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import as_array, as_bytes, checked_actions, distinct_rows, play_moves, take

_OTHER_ARGUMENTS = ("opponent", "observation", "observation_space", "observe_rules", "reward", "illegal_action")


class Transition(NamedTuple):
    """What one step did, with an entry a match. Rewards and scores are seen by the side that moved."""

    movers: Array  # 0 or 1
    rewards: Array  # float32; the other side's is the negative
    terminated: Array  # the match ended, and a new one has begun in its place
    turns: Array  # how many turns ended: for discounting by the turn
    scores: Array  # (goals for, goals against), before any new match began


@kernel
def _begin(states: Array, seats: Array, kick_offs: Array, setups: Array, dice: Array) -> None:
    for row in range(len(states)):
        kick_off(states, seats, row, kick_offs, setups[0], dice[row], scramble(dice[row]))


@kernel
def _pay(states: Array, seats: Array, tables_array: Array, setups: Array, rows: Array, step: Transition) -> None:
    for index in range(len(rows)):
        state, seat, mover = states[rows[index]], seats[rows[index]], step.movers[index]
        now = standing(state, tables_array[seat.rules], HOME, setups[0].reward)
        step.rewards[index] = (now - seat.paid) * (1 - 2 * mover)
        seat.paid = now
        step.scores[index, 0] = state.score[mover]
        step.scores[index, 1] = state.score[1 - mover]
        step.terminated[index] = state.phase == OVER


@kernel
def _restart(states: Array, seats: Array, kick_offs: Array, setups: Array, rows: Array) -> None:
    for row in rows:
        dice = next_word(seats[row])
        kick_off(states, seats, row, kick_offs, setups[0], dice, scramble(dice))


class _OpenMatches(Matches):
    may_lack_opponent = True


class TwoSeats(FixedSettings):
    """Each step takes one action a match, from whichever side is to move there.

    Observations, masks and actions are in that side's frame. A finished match restarts in the same
    step. With `skip_forced`, decisions that have one legal action are played without asking.
    Match `i` depends only on `seed + i` and its own actions.

    A match that draws an `opponent` other than None gives it a random side, which it plays inside `step`.
    """

    num_envs = Fixed()

    def __init__(
        self,
        rules: Any,
        num_envs: int,
        *,
        seed: int | None = None,
        opponent: Any = None,
        illegal_action: str = "raise",
        skip_forced: bool = False,
        **arguments: Any,
    ) -> None:
        refuse_unknown(arguments, ("seed", "skip_forced", *_OTHER_ARGUMENTS))
        self._skip_forced = true_or_false("skip_forced", skip_forced)
        matches = _OpenMatches(num_envs, rules=rules, opponent=opponent, illegal_action=illegal_action, **arguments)
        self._matches = matches
        self._settings = {**matches.settings, "num_envs": matches.size, "skip_forced": self._skip_forced}
        self._has_opponents = any(source is not None for source in matches.lineup.sources)
        self.single_observation_space: Any = matches.observation_space
        self.single_action_space: spaces.Discrete[Any] = matches.action_space
        self.reset(seed)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """The options "game" and "games" give positions to start from."""
        matches = self._matches
        everyone = matches.everyone
        positions = positions_in(reset_options(options, OPTIONS), matches.rule_sets, everyone, matches.size)
        first = checked_seed(seed)
        seeds = range(first, first + matches.size)
        matches.rng = np.random.default_rng(stream_from(first, "opponent"))
        matches.seats["stream"] = np.array([stream_from(each, "seat") for each in seeds], np.uint64)
        dice = np.array([stream_from(each, "dice") for each in seeds], np.uint64)
        _begin(matches.states, matches.seats, matches.rule_sets.kick_offs, matches.setup, dice)
        if positions is not None:
            matches.place(everyone, positions)
            matches.forgo_earlier_goals(everyone, HOME)
        self._let_opponents_play(everyone)

    # The matches

    @property
    def states(self) -> Array:
        """The engine's records, live: read them, never write."""
        return self._matches.states

    @property
    def to_move(self) -> Array:
        return self.states["to_move"].astype(np.int64)

    @property
    def info(self) -> dict[str, Array]:
        """For each match in progress, the indices of its "rules" and its "opponent"."""
        return {key: self._matches.seats[key].astype(np.int64) for key in ("rules", "opponent")}

    def games(self) -> list[Game]:
        """A copy of each match."""
        return self._matches.games(self._matches.everyone)

    def observations(self) -> Any:
        matches = self._matches
        if isinstance(matches.observer, NamedObserver) and len(matches.rule_sets.all) == 1:
            return matches.observer(Games.wrap(matches.rule_sets.all[0], matches.states), self.to_move)
        return matches.observe(matches.everyone, self.to_move)

    def action_masks(self) -> Array:
        return self._matches.action_masks()

    @property
    def opponent(self) -> Any:
        return self._matches.lineup.as_given

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, in each match from its next kick-off."""
        self._matches.set_opponent(opponent)
        self._has_opponents = True  # or had, in matches that go on

    # Stepping

    def step(self, actions: Array, rows: Array | None = None) -> Transition:
        """Step every match, or only those in `rows`. The result has an entry for each action."""
        matches = self._matches
        rows = matches.everyone if rows is None else self._checked_rows(rows)
        actions = checked_actions(actions, matches.states, rows, matches.actions, matches.strict)
        if not self._has_opponents and matches.reward_function is None:
            return self._step(rows, actions, None)
        before, seats = take(matches.states, rows), matches.seats[rows]
        try:
            return self._step(rows, actions, before)
        except BaseException:  # from the user's code, perhaps in mid-turn
            as_bytes(matches.states)[rows] = as_bytes(before)
            matches.seats[rows] = seats
            raise

    def _checked_rows(self, given: Any) -> Array:
        listed = as_array(given)
        rows = distinct_rows(listed, self._matches.size)
        if rows is not listed and (listed < 0).any():
            raise InputError(f"rows must be numbers from 0 to {self.num_envs - 1}, not {shown(listed)}")
        return rows

    def _step(self, rows: Array, actions: Array, before: Array | None) -> Transition:
        matches = self._matches
        size = len(rows)
        movers = matches.states["to_move"][rows].astype(np.int64)
        turns = self._move(rows, actions)
        if self._has_opponents:
            turns += self._let_opponents_play(rows)
        step = Transition(
            movers, np.empty(size, np.float32), np.empty(size, bool), turns, np.empty((size, 2), np.int64)
        )
        _pay(matches.states, matches.seats, matches.rule_sets.tables, matches.setup, rows, step)
        if matches.reward_function is not None and before is not None and size:
            step.rewards[:] = matches.own_rewards(before, rows, movers)
        if len(finished := rows[step.terminated]):
            _restart(matches.states, matches.seats, matches.rule_sets.kick_offs, matches.setup, finished)
            if self._has_opponents:
                self._let_opponents_play(finished)
        return step

    def _move(self, rows: Array, actions: Array) -> Array:
        """Returns how many turns ended in each."""
        matches = self._matches
        rule_sets = matches.rule_sets
        if len(rule_sets.all) == 1:
            return play_moves(matches.states, rule_sets.tables, rows, actions, self._skip_forced)
        turns = np.empty(len(rows), np.int64)
        for index, where in rule_sets.groups(matches.seats["rules"][rows]):
            tables = rule_sets.tables[index : index + 1]
            turns[where] = play_moves(matches.states, tables, rows[where], actions[where], self._skip_forced)
        return turns

    def _let_opponents_play(self, rows: Array) -> Array:
        """Until the caller is to move in each, or it is over. Returns how many turns ended."""
        matches = self._matches
        turns = np.zeros(len(rows), np.int64)
        opposed = matches.seats["manager"][rows] != CALLER
        their_sides = 1 - matches.seats["side"][rows]
        while (waiting := opposed & (matches.states["to_move"][rows] == their_sides)).any():
            turns[waiting] += self._move(rows[waiting], matches.opponents_actions(rows[waiting]))
        return turns

    # Checkpoints

    def state(self) -> dict[str, Any]:
        """Every match and its dice to come, as data that JSON can hold."""
        return saved_matches(self._matches)

    def restore(self, data: Mapping[str, Any]) -> None:
        """The reverse of `state()`, for the same arguments."""
        restore_matches(self._matches, data)
