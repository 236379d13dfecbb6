"""The learner's matches: it has both seats in some, and faces a frozen manager in the rest.

`TwoSeats` holds them and restarts them, and the opponents move through `soccero_gym.managers.play`.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from soccero_agents.core.units import Objective
from soccero_gym import Games, Manager, Rules
from soccero_gym.compiling import Array
from soccero_gym.envs import TwoSeats
from soccero_gym.managers import RandomManager, Seated, play
from soccero_gym.states import checked_actions, take
from soccero_gym.toolkit import tables_of

ITSELF = -1  # in place of an opponent's number

Opponent = Callable[[int], Manager]  # the same one, under the rule set of that number


class Setup(NamedTuple):
    """What a design's matches and networks are made from."""

    rule_sets: tuple[Rules, ...]
    discount: float  # for each turn
    plays_itself: bool  # and not only fixed opponents
    device: str  # "cpu" or "cuda"
    settings: Any  # the design's own
    network: Any  # the user's `Source`, if the design trains one
    guide: Any  # the manager that its settings name, if it builds on one
    teacher: Any  # a `Search`, or a manager for each rule set, if it learns from one

    @property
    def rules(self) -> Rules:
        return self.rule_sets[0]


class EnvState(NamedTuple):
    """Matches in progress, and who plays in them: all that they take from one rollout to the next."""

    seats: TwoSeats
    opponent: Array  # a number, or ITSELF
    opponents_side: Array
    memories: dict[tuple[int, int], Array]  # the `Seated.state` of those that remember, by opponent and rule set

    @classmethod
    def of(cls, seats: TwoSeats) -> "EnvState":
        return cls(seats, np.full(seats.num_envs, ITSELF), np.zeros(seats.num_envs, np.int64), {})

    def state(self) -> dict[str, list[Any]]:
        """As JSON data, with an entry a match in each list. Memories are left out."""
        return self.seats.state() | {"opponent": self.opponent.tolist(), "opponents_side": self.opponents_side.tolist()}

    def restore(self, data: dict[str, Any]) -> None:
        self.seats.restore(data)
        self.opponent[:] = data["opponent"]
        self.opponents_side[:] = data["opponents_side"]


class Step(NamedTuple):
    """For each match, as the side that moved sees it."""

    rewards: Array
    discounts: Array  # for the turns that ended: negative if the other side is to move, and zero at full time
    hindsight: dict[str, Array]  # what the design learns from besides, which joins the step's observations


class _Asker(NamedTuple):
    """What `play` takes for a seated manager."""

    ask: Callable[[Games, Array, np.random.Generator], Any]


class SelfPlay:
    """One rollout's view of the matches. A step is one decision of the learner in each, and any replies.

    Args:
        objective: What the rewards pay for.
        odds: The chance of each opponent's number, for the matches that start.
        opponents: By number. A match whose opponent has left goes on against the learner itself.
    """

    takes_rule_sets: ClassVar[bool] = True  # several in one batch

    def __init__(
        self,
        setup: Setup,
        state: EnvState,
        rng: np.random.Generator,
        objective: Objective,
        odds: Mapping[int, float],
        opponents: Mapping[int, Opponent],
    ) -> None:
        self.setup = setup
        self.seats, self.opponent, self.opponents_side, self._memories = state
        self.rng = rng
        self.objective = objective
        self.everyone = np.arange(self.seats.num_envs)
        self.scores: list[tuple[int, ...]] = []  # of each match that ends: the opponent, and the goals for and against
        self._odds = odds
        self._opponents = opponents
        self._places = {number: place for place, number in enumerate(opponents)}
        self._table = np.full((len(self.everyone), 2), -1)  # by match and side, the place of whoever sits there
        self._streams = rng.spawn(1)[0].bit_generator.random_raw(len(self.everyone))
        self._turns, self._leads = np.zeros((2, len(self.everyone)))  # of the step in progress
        self._ended = np.zeros(len(self.everyone), bool)
        self._seated: dict[tuple[int, int], Seated] = {}
        self.opponent[~np.isin(self.opponent, list(opponents))] = ITSELF
        self._seat(self.everyone)

    # What the learner sees and does

    def observe(self) -> dict[str, Any]:
        """Arrays or tensors. The masks go with them, since a network may need those for its values too."""
        return {"observations": self.seats.observations(), "masks": self.seats.action_masks()}

    def step(self, actions: Array) -> Step:
        movers = self.seats.to_move
        before = self._standings()
        self._turns[:], self._ended[:] = 0, False
        self.move(actions, self.everyone)
        self.let_opponents_play()
        after = np.where(self._ended, self.objective.final(self._leads), self._standings())
        signs = np.where(self.seats.to_move == movers, 1, -1)
        discounts = signs * self.setup.discount**self._turns * ~self._ended
        return Step(((after - before) * (1 - 2 * movers)).astype(np.float32), discounts.astype(np.float32), {})

    def move(self, actions: Array, rows: Array) -> None:
        """Play in those matches, and note the turns that end and the matches that do."""
        moved = self.seats.step(actions, rows, sandglass=True)
        self._turns[rows] += moved.turns
        if not moved.terminated.any():
            return
        for index in moved.terminated.nonzero()[0].tolist():
            row, mover, (scored, conceded) = rows[index], moved.movers[index], moved.scores[index].tolist()
            score = (conceded, scored) if mover == self.opponents_side[row] else (scored, conceded)
            self.scores.append((int(self.opponent[row]), *score))
            if not self._ended[row]:
                self._ended[row], self._leads[row] = True, (scored - conceded) * (1 - 2 * mover)
        for key in self._memories:
            self._seated_at(*key).reset(rows[moved.terminated])
        self.draw_opponents(rows[moved.terminated])

    def _standings(self) -> Array:
        standings = np.empty(len(self.everyone))
        for rules, _, states, where in self.by_rule_set(self.everyone):
            standings[where] = self.objective.standings(states, tables_of(rules).base)
        return standings

    def by_rule_set(self, rows: Array) -> Iterator[tuple[Rules, Array, Array, Any]]:
        """Each rule set among those matches, with its rows, their states to read, and their places in `rows`."""
        states = self.seats.states
        if len(self.setup.rule_sets) == 1:
            yield self.setup.rules, rows, states if rows is self.everyone else take(states, rows), slice(None)
            return
        indices = self.seats.info["rules"][rows]
        for index in np.unique(indices).tolist():
            where = np.flatnonzero(indices == index)
            yield self.setup.rule_sets[index], rows[where], take(states, rows[where]), where

    def fresh_copies(self, rows: Array) -> Array:
        """Whatever decides on these cannot see the dice to come."""
        copies = take(self.seats.states, rows)
        copies["stream"] = self.rng.bit_generator.random_raw(len(rows))
        return copies

    # The opponents

    def draw_opponents(self, rows: Array) -> None:
        self.opponent[rows] = self.rng.choice(list(self._odds), len(rows), p=list(self._odds.values()))
        self.opponents_side[rows] = self.rng.integers(2, size=len(rows))
        self._seat(rows)

    def _seat(self, rows: Array) -> None:
        self._table[rows] = -1
        self._table[rows, self.opponents_side[rows]] = [self._places.get(n, -1) for n in self.opponent[rows].tolist()]

    def let_opponents_play(self) -> None:
        """Until the learner is to move in every match. One that restarts may have come under another rule set."""
        while self._opponents and (waiting := self._table[self.everyone, self.seats.states["to_move"]] >= 0).any():
            self._play_under(int(self.seats.info["rules"][waiting.argmax()]))

    def _play_under(self, rule_set: int) -> None:
        askers = [_Asker(functools.partial(self._ask, number, rule_set)) for number in self._opponents]
        games = self.seats.live_games[rule_set]
        playing = self.seats.info["rules"] == rule_set
        options: dict[str, Any] = {"streams": self._streams, "rng": self.rng, "step": self.move_opponent}
        for _ in play(games, askers, self._table, playing=playing, **options):
            if len(self.setup.rule_sets) > 1:
                playing &= self.seats.info["rules"] == rule_set

    def _ask(self, number: int, rule_set: int, copies: Games, rows: Array, rng: np.random.Generator) -> Array:
        return self.ask(self._seated_at(number, rule_set), copies, rows)

    def _seated_at(self, number: int, rule_set: int) -> Seated:
        if (key := (number, rule_set)) not in self._seated:
            self._seated[key] = seated = Seated(self._opponents[number](rule_set), len(self.everyone))
            if seated.state is not None:
                seated.state = self._memories.setdefault(key, seated.state)
        return self._seated[key]

    def ask(self, seated: Seated, copies: Games, rows: Array) -> Array:
        """An action that is illegal, but in the action space, or the sandglass, is left to the referee."""
        answer = seated.ask(copies, rows, self.rng)
        return checked_actions(
            answer, self.seats.states, rows, copies.rules.board.actions, False, "the opponent's ", Games.SANDGLASS
        )

    def move_opponent(self, actions: Array, rows: Array) -> None:
        self.move(actions, rows)

    def stagger(self) -> None:
        """Play each match on at random for a while, so that they do not all reach half time together."""
        turns = self.rng.integers(2 * self.setup.rules.turns_per_half, size=len(self.everyone)) % 100
        chance = RandomManager(self.setup.rules)
        while len(rows := np.flatnonzero(turns > 0)):
            turns[rows] -= self.seats.step(chance.decide(self.fresh_copies(rows)), rows).turns
