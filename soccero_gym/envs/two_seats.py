"""Many matches in which the caller plays both sides: the interface that self-play uses."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine import events
from soccero_gym.engine.actions import count_legal, next_legal
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER
from soccero_gym.envs.batch import MAX_MATCHES, checked_actions
from soccero_gym.envs.rewards import REWARDS, standing
from soccero_gym.errors import InputError, one_of, shown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.game import Game
from soccero_gym.observations.kinds import observation_space, observe
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import action_masks, as_games, kick_offs, stack


class Transition(NamedTuple):
    """What one step did, with an entry a match. Rewards and scores are seen by the side that moved."""

    movers: Array  # 0 or 1
    rewards: Array  # float32; the other side's is the negative
    terminated: Array  # the match ended, and a new one has begun in its place
    turns: Array  # how many turns ended: for discounting by the turn
    scores: Array  # (goals for, goals against), before any new match began


@kernel
def _step(
    states: Array,
    streams: Array,
    paid: Array,
    kick_off: Array,
    tables_array: Array,
    reward: int,
    skip_forced: bool,
    rows: Array,
    actions: Array,
    rewards: Array,
    terminated: Array,
    turns: Array,
    scores: Array,
) -> None:
    tables = tables_array[0]
    for index in range(len(rows)):
        row = rows[index]
        state, action = states[row], actions[index]
        mover = state.to_move
        while action >= 0:
            move(state, tables, action)
            turns[index] += 1 if state.events & events.TURN_END else 0
            action = next_legal(state, tables, 0) if skip_forced and count_legal(state, tables) == 1 else -1
        now = standing(state, tables, 0, reward)
        rewards[index], paid[row] = (now - paid[row]) * (1 - 2 * mover), now
        scores[index, 0], scores[index, 1] = state.score[mover], state.score[1 - mover]
        if state.phase == OVER:
            terminated[index], paid[row] = True, 0.0
            states[row] = kick_off[0]
            streams[row] += STREAM_STEP
            state.stream = scramble(streams[row])


class TwoSeats:
    """Each step takes one action a match, from whichever side is to move there.

    Observations, masks and actions are in that side's frame. A finished match restarts in the same
    step. With `skip_forced`, decisions that have one legal action are played without asking.
    Match `i` depends only on `seed + i` and its own actions.
    """

    def __init__(
        self,
        rules: Rules | AnyPath,
        num_envs: int,
        *,
        seed: int | None = None,
        observation: str = "vector",
        reward: str = "goals",
        illegal_action: str = "raise",
        skip_forced: bool = False,
    ) -> None:
        self.rules = Rules.load(rules)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_MATCHES)
        self.single_observation_space = observation_space(self.rules.board, observation)
        self.single_action_space = spaces.Discrete(self.rules.board.actions)
        self._observation, self._skip_forced = observation, bool(skip_forced)
        self._reward = REWARDS.index(one_of("reward", reward, REWARDS))
        self._strict = one_of("illegal_action", illegal_action, ("foul", "raise")) == "raise"
        self._kick_off, self._tables = kick_offs(self.rules, 1), tables_of(self.rules).base
        self._everyone = np.arange(self.num_envs)
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        first = checked_seed(seed)
        seeds = range(first, first + self.num_envs)
        self.states = kick_offs(self.rules, self.num_envs)  # the engine's records: read them, never write
        self.states["stream"] = np.array([stream_from(each, "dice") for each in seeds], np.uint64)
        self._streams = np.array([stream_from(each, "seat") for each in seeds], np.uint64)
        self._paid = np.zeros(self.num_envs)

    @property
    def to_move(self) -> Array:
        return self.states["to_move"].astype(np.int64)

    def observations(self) -> Array:
        return observe(self.rules, self.states, self._observation)

    def action_masks(self) -> Array:
        return action_masks(self.rules, self.states)

    def step(self, actions: Array, rows: Array | None = None) -> Transition:
        """Step every match, or only those in `rows`, which ascend. The result has an entry for each action."""
        rows = self._everyone if rows is None else self._checked_rows(rows)
        actions = checked_actions(actions, self.states, rows, self.rules.board.actions, self._strict)
        size, movers = len(rows), self.states["to_move"][rows].astype(np.int64)
        blank = (
            np.empty(size, np.float32),
            np.zeros(size, bool),
            np.zeros(size, np.int64),
            np.empty((size, 2), np.int64),
        )
        matches = (self.states, self._streams, self._paid, self._kick_off, self._tables)
        _step(*matches, self._reward, self._skip_forced, rows, actions, *blank)
        return Transition(movers, *blank)

    def _checked_rows(self, given: Array) -> Array:
        rows = np.asarray(given)
        is_list = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows) > 0
        if not is_list or rows[0] < 0 or rows[-1] >= self.num_envs or (rows[1:] <= rows[:-1]).any():
            raise InputError(f"rows must be ascending numbers from 0 to {self.num_envs - 1}, not {shown(given)}")
        return rows.astype(np.int64)

    def state(self) -> dict[str, Any]:
        """Every match and its dice to come, as data that JSON can hold."""
        games = as_games(self.rules, self.states)
        streams = {"dice": self.states["stream"], "next_dice": self._streams}
        return {
            "positions": [{**game.position(), **game.memory()} for game in games],
            "paid": self._paid.tolist(),
            **{key: [f"{word:016x}" for word in words.tolist()] for key, words in streams.items()},
        }

    def restore(self, data: dict[str, Any]) -> None:
        """The reverse of `state()`, for the same arguments."""
        if any(len(data.get(key, ())) != self.num_envs for key in ("positions", "paid", "dice", "next_dice")):
            raise InputError(f"the saved matches are not {self.num_envs} whole ones")
        states = stack([Game.from_position(self.rules, position) for position in data["positions"]])
        if (states["phase"] == OVER).any():
            raise InputError("a saved match is over, and those are always restarted")
        states["stream"] = np.array([int(word, 16) for word in data["dice"]], np.uint64)
        self._streams = np.array([int(word, 16) for word in data["next_dice"]], np.uint64)
        self.states, self._paid = states, np.array(data["paid"], np.float64)
