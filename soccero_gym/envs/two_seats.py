"""Many matches in which the caller plays both sides: the interface that self-play uses."""

from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, kernel
from soccero_gym.engine import events
from soccero_gym.engine.actions import count_legal, next_legal
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.engine.moves import move
from soccero_gym.engine.names import OVER
from soccero_gym.engine.tables import Tables
from soccero_gym.envs.batch import MAX_MATCHES, checked_actions
from soccero_gym.envs.observations import observation_space, observe
from soccero_gym.envs.rewards import REWARDS, standing
from soccero_gym.errors import one_of, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import checked_seed, stream_from
from soccero_gym.states import action_masks, kick_offs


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
    rules: Tables,
    reward: int,
    skip_forced: bool,
    actions: Array,
    rewards: Array,
    terminated: Array,
    turns: Array,
    scores: Array,
) -> None:
    for row in range(len(states)):
        state, action = states[row], actions[row]
        mover = state.to_move
        while action >= 0:
            move(state, rules, action)
            turns[row] += 1 if state.events & events.TURN_END else 0
            action = next_legal(state, rules, 0) if skip_forced and count_legal(state, rules) == 1 else -1
        now = standing(state, rules, 0, reward)
        rewards[row], paid[row] = (now - paid[row]) * (1 - 2 * mover), now
        scores[row, 0], scores[row, 1] = state.score[mover], state.score[1 - mover]
        if state.phase == OVER:
            terminated[row], paid[row] = True, 0.0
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
        self._kick_off, self._tables = kick_offs(self.rules, 1), tables_of(self.rules)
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

    def step(self, actions: Array) -> Transition:
        actions = checked_actions(actions, self.states, self._everyone, self.rules.board.actions, self._strict)
        size = self.num_envs
        blank = (
            np.empty(size, np.float32),
            np.zeros(size, bool),
            np.zeros(size, np.int64),
            np.empty((size, 2), np.int64),
        )
        transition = Transition(self.to_move, *blank)
        matches = (self.states, self._streams, self._paid, self._kick_off, self._tables)
        _step(*matches, self._reward, self._skip_forced, actions, *blank)
        return transition
