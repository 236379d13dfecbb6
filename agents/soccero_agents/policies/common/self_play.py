"""The learner's matches, as a `VecEnv`: it has both seats in some, and faces a frozen manager in the rest."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from soccero_agents.managers.common.objective import Objective
from soccero_gym import Manager, Rules
from soccero_gym.compiling import Array
from soccero_gym.envs.two_seats import Transition, TwoSeats
from soccero_gym.managers import RandomManager
from soccero_gym.managers.asking import show
from soccero_gym.sb3 import BatchVecEnv
from soccero_gym.states import take
from soccero_gym.stepping.checks import checked_actions
from soccero_gym.toolkit import tables_of

ITSELF = -1  # in place of an opponent's number

Note = Callable[[Array, Transition], None]  # told of each move, with its rows


class Setup(NamedTuple):
    """What a design's matches and networks are made from."""

    rules: Rules
    discount: float  # for each turn
    one_opponent: bool  # there is no self-play
    device: str
    settings: Any  # the design's own
    network: Any  # the user's `Source`, if the design trains one


class Fixtures(NamedTuple):
    """Matches in progress, and who plays in them: all that they take from one rollout to the next."""

    seats: TwoSeats
    opponent: Array  # a number, or ITSELF
    opponents_side: Array

    def state(self) -> dict[str, list[Any]]:
        """As JSON data, with an entry a match in each list."""
        return self.seats.state() | {"opponent": self.opponent.tolist(), "opponents_side": self.opponents_side.tolist()}

    def restore(self, data: dict[str, Any]) -> None:
        self.seats.restore(data)
        self.opponent[:] = data["opponent"]
        self.opponents_side[:] = data["opponents_side"]


class SelfPlayEnv(BatchVecEnv):
    """A step is one decision of the learner in each match, with the reward seen by the side that made it.

    `signed_discounts` then holds the factor by which the next decision's value counts for that side: the
    discount for the turns that ended, negative if the other side is to move, and zero at full time.
    """

    skips_forced = True

    @classmethod
    def kick_off(cls, rules: Rules, matches: int, seed: int) -> Fixtures:
        seats = TwoSeats(rules, matches, seed=seed, illegal_action="foul", skip_forced=cls.skips_forced)
        return Fixtures(seats, np.full(matches, ITSELF), np.zeros(matches, np.int64))

    def __init__(self, setup: Setup, fixtures: Fixtures, rng: np.random.Generator) -> None:
        self.seats, self.opponent, self.opponents_side = fixtures
        super().__init__(self.seats.num_envs, self.seats.single_observation_space, self.seats.single_action_space)
        self.setup = setup
        self.rng = rng
        self.objective = Objective.of(0.0)
        self.signed_discounts = np.zeros(self.num_envs, np.float32)
        self.opponents: Mapping[int, Manager] = {}
        self.odds: dict[int, float] = {ITSELF: 1.0}  # of each opponent, for the matches that start
        self.scores: list[tuple[int, ...]] = []  # the opponent, and the goals for and against
        self.tables = tables_of(setup.rules).base

    def observe(self) -> Any:
        return self.seats.observations()

    def action_masks(self) -> Array:
        return self.seats.action_masks()

    def fresh_copies(self, rows: Array) -> Array:
        """Whatever decides on these cannot see the dice to come."""
        copies = take(self.seats.states, rows)
        copies["stream"] = self.rng.bit_generator.random_raw(len(rows))
        return copies

    def draw_opponents(self, rows: Array) -> None:
        self.opponent[rows] = self.rng.choice(list(self.odds), len(rows), p=list(self.odds.values()))
        self.opponents_side[rows] = self.rng.integers(2, size=len(rows))

    def stagger(self) -> None:
        """Play each match on at random for a while, so that they do not all reach half time together."""
        turns = self.rng.integers(2 * self.setup.rules.turns_per_half, size=self.num_envs) % 100
        chance = RandomManager(self.setup.rules)
        while len(rows := np.flatnonzero(turns > 0)):
            turns[rows] -= self.seats.step(chance.decide(self.fresh_copies(rows)), rows).turns
        self.draw_opponents(np.arange(self.num_envs))

    def reset(self) -> Any:
        """The matches go on from where they are: they belong to the run, and are in its checkpoints."""
        self._play_opponents(np.arange(self.num_envs), lambda rows, transition: None)
        return self.observe()

    def _play_opponents(self, rows: Array, note: Note) -> None:
        while True:
            to_move = self.seats.states["to_move"][rows]
            rows = rows[(self.opponent[rows] != ITSELF) & (to_move == self.opponents_side[rows])]
            if not len(rows):
                return
            actions = np.empty(len(rows), np.int64)
            copies = self.fresh_copies(rows)
            numbers = self.opponent[rows]
            for number in set(numbers.tolist()):
                own = (numbers == number).nonzero()[0]
                actions[own] = self._ask(self.opponents[number], rows[own], take(copies, own))
            self._play_opponent(rows, actions, note)

    def _ask(self, opponent: Manager, rows: Array, copies: Array) -> Any:
        answer = show(opponent, self.setup.rules, copies, self.rng)
        count = self.setup.rules.board.actions
        return checked_actions(answer, self.seats.states, rows, count, strict=False, whose="the opponent's ")

    def _play_opponent(self, rows: Array, actions: Array, note: Note) -> None:
        self._play(rows, actions, note)

    def _play(self, rows: Array, actions: Array, note: Note) -> None:
        transition = self.seats.step(actions, rows)
        note(rows, transition)
        if transition.terminated.any():
            for index in transition.terminated.nonzero()[0].tolist():
                order = -1 if transition.movers[index] == self.opponents_side[rows[index]] else 1
                self.scores.append((int(self.opponent[rows[index]]), *transition.scores[index].tolist()[::order]))
            self.draw_opponents(rows[transition.terminated])

    def step_wait(self) -> VecEnvStepReturn:
        everyone = np.arange(self.num_envs)
        movers = self.seats.to_move
        before = self.objective.standings(self.seats.states, self.tables)
        turns = np.zeros(self.num_envs)
        dones = np.zeros(self.num_envs, bool)
        leads = np.zeros(self.num_envs)

        def note(rows: Array, transition: Transition) -> None:
            turns[rows] += transition.turns
            if transition.terminated.any():
                ended = transition.terminated & ~dones[rows]
                leads[rows[ended]] = (-np.diff(transition.scores)[:, 0] * (1 - 2 * transition.movers))[ended]
                dones[rows[ended]] = True

        self._play(everyone, self._actions, note)
        self._play_opponents(everyone, note)
        after = np.where(dones, self.objective.final(leads), self.objective.standings(self.seats.states, self.tables))
        signs = np.where(self.seats.to_move == movers, 1, -1)
        self.signed_discounts = (signs * self.setup.discount**turns * ~dones).astype(np.float32)
        rewards = ((after - before) * (1 - 2 * movers)).astype(np.float32)
        return self.observe(), rewards, dones, [{}] * self.num_envs
