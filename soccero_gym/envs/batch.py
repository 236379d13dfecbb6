"""Many matches of an agent against an opponent: what the three environments share."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.engine.names import AWAY, HOME, OVER, PHASES
from soccero_gym.envs import stepping
from soccero_gym.envs.recycling import array_maker
from soccero_gym.envs.rewards import REWARDS
from soccero_gym.envs.stepping import COMPILED_RANDOM, NEW_MATCH, REPORT_ROWS, WAITING, advance
from soccero_gym.envs.threads import Crew
from soccero_gym.errors import IllegalActionError, InputError, one_of, shown, unknown, whole_number
from soccero_gym.files.text import AnyPath
from soccero_gym.managers import Manager, RandomManager, ask, manager_from
from soccero_gym.observations.kinds import NO_GRIDS, NO_VECTORS, observation_space
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.seeds import stream_from
from soccero_gym.states import as_bytes, from_bytes, kick_offs

MAX_MATCHES = 1 << 22
SIDES = {"home": HOME, "away": AWAY, "random": stepping.RANDOM_SIDE}
ARGUMENTS = ("rules", "opponent", "side", "observation", "reward", "illegal_action", "render_mode")

_ALONE = (np.zeros(0, np.int64), 0, 0, 1)  # the last arguments of `advance`, for one thread


class Results(NamedTuple):
    """What a step fills. Each has a row a match, except that the report has a column."""

    observations: Array  # flattened
    masks: Array
    report: Array


def refuse_unknown(arguments: dict[str, Any], *others: str) -> None:
    for name in arguments:
        if name not in ARGUMENTS:
            raise InputError(unknown("argument", name, (*ARGUMENTS, *others)))


def checked_actions(given: Any, states: Array, rows: Array, count: int, strict: bool, whose: str = "") -> Array:
    """The actions as int64. Those of matches that are over may be anything. Raises before any is played."""
    actions = np.asarray(given)
    if actions.dtype.kind not in "iu" or actions.shape != rows.shape:
        wanted = f"{len(rows)} whole numbers, one a match"
        raise IllegalActionError(f"{whose}actions must be {wanted}, not {actions.dtype} of shape {actions.shape}")
    actions = np.require(actions, np.int64, ["C", "W", "A"])
    if not strict and actions.view(np.uint64).max() < count:
        return actions
    live, inside = states["phase"][rows] != OVER, actions.view(np.uint64) < count
    actions, written = np.where(inside, actions, 0), actions
    legal = states["legal"][rows, actions >> 5] >> (actions & 31) & 1 == 1
    if (wrong := live & ~(inside & (legal | (not strict)))).any():
        index = int(wrong.argmax())
        phase = PHASES[states["phase"][rows[index]]]
        cause = f"not legal in phase {phase}" if inside[index] else f"not from 0 to {count - 1}"
        raise IllegalActionError(f"{whose}action {shown(int(written[index]))} in match {rows[index]} is {cause}")
    return actions


class Batch:
    """Between calls, every match waits for the agent or is over. Stepping one that is over starts the next."""

    def __init__(
        self,
        size: int,
        threads: int = 1,
        *,
        rules: Rules | AnyPath = "basic",
        opponent: Any = "random",
        side: str = "random",
        observation: str = "vector",
        reward: str = "goals",
        illegal_action: str = "foul",
    ) -> None:
        self.size = whole_number("the number of environments", size, 1, MAX_MATCHES)
        self.rules = Rules.load(rules)
        self.observation = observation
        self.observation_space = observation_space(self.rules.board, observation)
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(self.rules.board.actions)
        self.strict = one_of("illegal_action", illegal_action, ("foul", "raise")) == "raise"
        self.setup = np.zeros(1, stepping.SETUP)
        self.setup["side"] = SIDES[one_of("side", side, SIDES)]
        self.setup["reward"] = REWARDS.index(one_of("reward", reward, REWARDS))
        self.seats = np.zeros(self.size, stepping.SEAT)
        self.states = kick_offs(self.rules, self.size)
        self.everyone = np.arange(self.size)
        self.ready = False  # until the first reset, and after an opponent has failed in mid-turn
        self.warned = False
        self._kick_off, self._tables = kick_offs(self.rules, 1), tables_of(self.rules).base
        cells, self._actions = int(np.prod(self.observation_space.shape)), self.rules.board.actions
        self._new_observations = array_maker((self.size, cells), self.observation_space.dtype)
        self._new_masks = array_maker((self.size, self._actions), np.int8)
        self._crew = Crew(whole_number("threads", threads, 1), self.size)
        self._opponents: dict[int, Manager] = {}
        self._rng = np.random.default_rng()
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        """For the matches that start from now on."""
        listed = opponent if isinstance(opponent, Mapping | list | tuple) else [opponent]
        weights = np.array(list(listed.values()) if isinstance(listed, Mapping) else [1] * len(listed), float)
        if not 0 < len(listed) <= stepping.MAX_OPPONENTS or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
            raise InputError(f"the weights of opponents must be at least 0, and not all 0, not {shown(opponent)}")
        managers = [manager_from(each, self.rules, self.observation) for each in listed]
        in_use = set(np.unique(self.seats["opponent"]).tolist())
        self._opponents = {key: each for key, each in self._opponents.items() if key in in_use}
        for index, manager in enumerate(managers):
            number = COMPILED_RANDOM if type(manager) is RandomManager else max(in_use) + 1 + index
            if number != COMPILED_RANDOM:
                self._opponents[number] = manager
            self.setup["opponents"][0, index] = number
        self.setup["chances"][0, : len(weights)] = weights.cumsum() / weights.cumsum()[-1]

    def seed(self, rows: Array, seeds: list[int]) -> None:
        """Each match gets its own stream, so its course does not depend on the others."""
        self.seats["stream"][rows] = np.array([stream_from(seed, "seat") for seed in seeds], np.uint64)
        if len(rows) and rows[0] == 0:
            self._rng = np.random.default_rng(stream_from(seeds[0], "opponent"))

    def new_results(self) -> Results:
        return Results(self._new_observations(), self._new_masks(), np.empty((REPORT_ROWS, self.size)))

    def restart(self, rows: Array, results: Results) -> None:
        self.play(rows, np.full(len(rows), NEW_MATCH), results)

    def play(self, rows: Array, actions: Array, results: Results) -> None:
        """Play checked actions in those matches, and the opponent's replies."""
        self._advance(rows, actions, results)
        if self._opponents:
            self.ready = False
            while len(rows := rows[results.report[WAITING][rows] > 0]):
                self._advance(rows, self._opponents_actions(rows), results)
        self.ready = True

    def _advance(self, rows: Array, actions: Array, results: Results) -> None:
        observations, masks, report = results
        vectors, grids = (observations, NO_GRIDS) if self.observation == "vector" else (NO_VECTORS, observations)
        fixed = (self.states, self.seats, self._kick_off, self._tables, self.setup)
        if self._crew.workers > 1 and len(rows) > stepping.CHUNK_ROWS:
            self._crew.advance(*fixed, rows, actions, vectors, grids, masks, report)
        else:
            advance(*fixed, rows, actions, vectors, grids, masks, report, *_ALONE)

    def _opponents_actions(self, rows: Array) -> Array:
        actions, numbers = np.empty(len(rows), np.int64), self.seats["opponent"][rows]
        for number, manager in self._opponents.items():
            if len(own := rows[numbers == number]):
                answer = ask(manager, self.rules, self.states, self.seats["stream"], own, self._rng)
                actions[numbers == number] = self.checked(answer, own, "the opponent's ")
        return actions

    def checked(self, given: Any, rows: Array, whose: str = "") -> Array:
        return checked_actions(given, self.states, rows, self._actions, self.strict, whose)

    def warn_of_illegal_action(self) -> None:
        self.warned = True
        message = "An illegal action was punished as a foul. Choose from info['action_mask'] or action_masks()."
        warnings.warn(message, stacklevel=3)

    def detach(self) -> None:
        """Move the matches to new memory, so that a `Game` over the old stays as it is."""
        self.states = from_bytes(as_bytes(self.states).copy())

    def close(self) -> None:
        self._crew.close()
