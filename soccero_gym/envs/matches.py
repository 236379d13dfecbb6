"""Matches with their seats, rule sets, opponents, observation and reward: what every batch is made of."""

from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.engine.names import AWAY, HOME
from soccero_gym.envs.arguments import is_strict, true_or_false
from soccero_gym.envs.observer import NamedObserver, OwnObserver, map_arrays, observer_of
from soccero_gym.envs.opponents import lineup_of
from soccero_gym.envs.positions import Positions
from soccero_gym.envs.rewards import OUTCOME, REWARDS, own_rewards
from soccero_gym.envs.rule_sets import RuleSets
from soccero_gym.envs.seats import CALLER, NO_LIMIT, RANDOM_MANAGER, RANDOM_SIDE, SEAT, SETUP
from soccero_gym.errors import one_of, whole_number
from soccero_gym.game import Game
from soccero_gym.games import MAX_MATCHES, Games
from soccero_gym.managers import Manager, RandomManager, ask, manager_from
from soccero_gym.states import action_masks, as_bytes, checked_actions, take

SIDES = {"home": HOME, "away": AWAY, "random": RANDOM_SIDE}


class Matches:
    """docs/environments.md describes the arguments. A subclass begins the matches and steps them."""

    may_lack_opponent = False  # whether `opponent` may be, or list, None

    def __init__(
        self,
        size: int,
        *,
        rules: Any = "basic",
        opponent: Any = "random",
        side: str = "random",
        observation: Any = "vector",
        observation_space: spaces.Space[Any] | None = None,
        observe_rules: bool = False,
        reward: Any = "goals",
        illegal_action: str = "foul",
    ) -> None:
        self.size = whole_number("the number of environments", size, 1, MAX_MATCHES)
        self.rule_sets = RuleSets(rules)
        observe_rules = true_or_false("observe_rules", observe_rules)
        self.observer = observer_of(self.rule_sets, observation, observation_space, observe_rules)
        self.observation_space = self.observer.space
        self.actions = self.rule_sets.board.actions
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(self.actions)
        self.reward_function = reward if callable(reward) else None
        self.strict = is_strict(illegal_action)
        self.settings = {  # as an environment shows them
            "rules": self.rule_sets.as_given,
            "side": side,
            "observation": observation,
            "observe_rules": observe_rules,
            "reward": reward,
            "illegal_action": illegal_action,
        }

        self.setup = np.zeros(1, SETUP)
        self.setup["side"] = SIDES[one_of("side", side, SIDES)]
        self.setup["reward"] = OUTCOME if callable(reward) else REWARDS.index(one_of("reward", reward, REWARDS))
        self.setup["observation"] = self.observer.number
        self.setup["rule_sets"] = len(self.rule_sets.all)
        self.setup["most_steps"] = NO_LIMIT
        self.everyone = np.arange(self.size)
        self.seats = np.zeros(self.size, SEAT)
        self.states = take(self.rule_sets.kick_offs, np.zeros(self.size, np.int64))
        self.rng = np.random.default_rng()  # for opponents that are not compiled
        self._try_functions()

        # By number, a manager for each rule set.
        self.managers: dict[int, list[Manager]] = {RANDOM_MANAGER: list(map(RandomManager, self.rule_sets.all))}
        self.set_opponent(opponent)

    def _try_functions(self) -> None:
        """A wrong answer from a user's function is refused now, and not in the middle of a run."""
        count = min(self.size, 3)
        for rules in self.rule_sets.all:
            if isinstance(self.observer, OwnObserver):
                self.observer(Games.new(rules, count, seed=0), np.full(count, HOME))
            if self.reward_function:
                before, after = Games.new(rules, count, seed=0), Games.new(rules, count, seed=0)
                after.step(after.action_masks().argmax(axis=1))
                own_rewards(self.reward_function, before, after, before.to_move)

    # Opponents

    def set_opponent(self, opponent: Any) -> None:
        """For the matches that begin from now on."""
        lineup = lineup_of(opponent)
        loaded = [self._load(source) for source in lineup.sources]
        in_use = {RANDOM_MANAGER, *np.unique(self.seats["manager"]).tolist()}
        self.managers = {number: managers for number, managers in self.managers.items() if number in in_use}
        self.setup["managers"][0, : len(loaded)] = [self._number(managers) for managers in loaded]
        self.setup["chances"][0, : len(loaded)] = lineup.chances
        self.lineup = lineup

    def _load(self, source: Any) -> list[Manager]:
        """A policy that names no observation is shown the environment's."""
        if source is None and self.may_lack_opponent:
            return []
        observer = self.observer
        shown = observer.kind if isinstance(observer, NamedObserver) and observer.is_compiled else observer
        return [manager_from(source, rules, shown) for rules in self.rule_sets.all]

    def _number(self, managers: list[Manager]) -> int:
        if not managers:
            return CALLER
        if all(type(manager) is RandomManager for manager in managers):
            return RANDOM_MANAGER
        number = max(self.managers) + 1
        self.managers[number] = managers
        return number

    def opponents_actions(self, rows: Array) -> Array:
        """Checked, for matches in which the opponent is to move. Each manager is asked once for all of its own."""
        keys = self.seats["manager"][rows]
        if len(self.rule_sets.all) > 1:
            keys = keys * len(self.rule_sets.all) + self.seats["rules"][rows]
        if len(distinct := set(keys.tolist())) == 1:
            return self._ask(distinct.pop(), rows)
        actions = np.empty(len(rows), np.int64)
        for key in sorted(distinct):
            own = keys == key
            actions[own] = self._ask(key, rows[own])
        return actions

    def _ask(self, key: int, rows: Array) -> Array:
        number, index = divmod(key, len(self.rule_sets.all))
        manager, rules = self.managers[number][index], self.rule_sets.all[index]
        answer = ask(manager, rules, self.states, self.seats["stream"], rows, self.rng)
        return checked_actions(answer, self.states, rows, self.actions, self.strict, "the opponent's ")

    # Positions

    def place(self, rows: Array, positions: Positions) -> None:
        """Move matches that have just begun to other positions. They keep their dice.

        Where the side is left to chance, the agent takes the side to move.
        """
        dice = self.states["stream"][rows]
        as_bytes(self.states)[rows] = as_bytes(positions.states)
        self.states["stream"][rows] = dice
        self.seats["rules"][rows] = positions.rules
        if self.setup["side"] == RANDOM_SIDE:
            self.seats["side"][rows] = positions.states["to_move"]

    def forgo_earlier_goals(self, rows: Array, sides: Array | int) -> None:
        """The goals that a match starts with are not paid for."""
        if self.setup["reward"] != OUTCOME:
            home, away = self.states["score"][rows].T
            self.seats["paid"][rows] = (home - away) * (1 - 2 * sides)

    def games(self, rows: Array) -> list[Game]:
        """A copy of each match."""
        pairs = zip(self.seats["rules"][rows].tolist(), as_bytes(take(self.states, rows)), strict=True)
        return [Game.wrap(self.rule_sets.all[index], state) for index, state in pairs]

    def action_masks(self) -> Array:
        return action_masks(self.rule_sets.all[0], self.states)

    # Observations and rewards that compiled code does not write

    def observe(self, rows: Array, sides: Array) -> Any:
        """New observations of those matches, for those sides."""
        parts, places = [], []
        for index, where in self.rule_sets.groups(self.seats["rules"][rows]):
            parts.append(self.observer(self._without_dice(index, self.states, rows[where]), sides[where].copy()))
            places.append(np.arange(len(rows))[where])
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(places))
        return map_arrays(lambda *arrays: np.concatenate(arrays)[order], *parts)

    def own_rewards(self, before: Array, rows: Array, sides: Array) -> Array:
        """What the user's function pays for those matches. `before` has a state for each of the rows."""
        assert self.reward_function is not None
        rewards = np.empty(len(rows))
        for index, where in self.rule_sets.groups(self.seats["rules"][rows]):
            earlier = self._without_dice(index, before, np.arange(len(rows))[where])
            later = self._without_dice(index, self.states, rows[where])
            rewards[where] = own_rewards(self.reward_function, earlier, later, sides[where].copy())
        return rewards

    def _without_dice(self, index: int, states: Array, rows: Array) -> Games:
        """Copies for a user's function, which can neither change the matches nor roll their dice to come."""
        copies = Games.wrap(self.rule_sets.all[index], take(states, rows))
        copies.deal(copies.states["stream"], 0)
        return copies
