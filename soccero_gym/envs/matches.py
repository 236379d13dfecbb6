"""Matches with their seats, rule sets, opponents, observation and reward: what every batch is made of."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, Indices, States
from soccero_gym.engine.infringements import SANDGLASS
from soccero_gym.engine.names import AWAY, HOME
from soccero_gym.engine.state import STATE
from soccero_gym.engine.tables import TABLES
from soccero_gym.envs.arguments import Lottery, Positions, is_strict, lottery_of, rule_sets_of, starts_of
from soccero_gym.envs.kernels import (
    CALLER,
    NO_LIMIT,
    RANDOM_MANAGER,
    RANDOM_SIDE,
    SEAT,
    SETUP,
    by_chance,
    place_matches,
    replying,
)
from soccero_gym.envs.observer import FunctionObserver, NamedObserver, map_arrays, observer_of
from soccero_gym.errors import InputError, listed, one_of, whole_number
from soccero_gym.game import Game
from soccero_gym.games import MAX_MATCHES, Games
from soccero_gym.managers import Manager, RandomManager, Seated, StateManager, close, manager_from
from soccero_gym.managers.seats import legal_answer
from soccero_gym.observations.kinds import ALL_KINDS, observe_under
from soccero_gym.references import is_ours
from soccero_gym.rewards import OUTCOME, REWARDS
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import kick_off_of, tables_of
from soccero_gym.states import as_array, as_bytes, checked_actions, fresh_copies, take, veil
from soccero_gym.tactics import TACTICS

SIDES = {"home": HOME, "away": AWAY, "random": RANDOM_SIDE}


class Opponent:
    """One entry of `opponent`: its manager under each rule set, with what that remembers."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.seated: dict[Rules, Seated] = {}

    @property
    def remembers(self) -> bool:
        return any(each.state is not None for each in self.seated.values())

    def close(self, kept: Sequence[Rules] = ()) -> None:
        """End what we started under any other rules. An object that was given to us is its owner's to close."""
        for rules, each in self.seated.items():
            if isinstance(self.source, str) and rules not in kept:
                close(each.manager)


class Matches:
    """`SocceroEnv` describes the arguments. A subclass begins the matches and steps them.

    Attributes:
        rule_sets: Those of the argument `rules`, and then any earlier ones under which a match goes on.
        opponents: By number, those of the argument `opponent`, and any earlier ones that a match still faces.
    """

    may_lack_opponent = False  # whether `opponent` may be, or list, None

    def __init__(
        self,
        size: int,
        *,
        rules: Any = "basic",
        opponent: Any = "random",
        side: str = "random",
        actions: str | None = None,
        observation: Any = "vector",
        observation_space: spaces.Space[Any] | None = None,
        observe_rules: bool | str = False,
        reward: Any = "goals",
        illegal_action: str = "foul",
        starts: Any = None,
    ) -> None:
        self.size = whole_number("the number of environments", size, 1, MAX_MATCHES)
        drawn = rule_sets_of(rules)
        self.is_tactical = _is_tactical(actions, observation)
        self.board = drawn.entries[0].board
        self._check_pitch(drawn.entries)
        self.observer = observer_of(drawn.entries, observation, observation_space, observe_rules)
        self.observation_space: spaces.Space[Any] = self.observer.space
        self.actions = len(TACTICS) if self.is_tactical else self.board.actions
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(self.actions)
        self.reward_function = reward if callable(reward) else None
        self.strict = is_strict(illegal_action)
        self.settings = {  # those that never change, as an environment shows them
            "side": side,
            "actions": "tactics" if self.is_tactical else "moves",
            "observation": observation,
            "observe_rules": observe_rules if isinstance(observe_rules, str) else bool(observe_rules),
            "reward": reward,
            "illegal_action": illegal_action,
        }

        self.setup = np.zeros(1, SETUP)
        self.setup["side"] = SIDES[one_of("side", side, SIDES)]
        self.setup["reward"] = OUTCOME if callable(reward) else REWARDS.index(one_of("reward", reward, REWARDS))
        self.setup["most_steps"] = NO_LIMIT
        self.everyone = np.arange(self.size)
        self.seats = np.zeros(self.size, SEAT)
        self.states = np.frombuffer(bytearray(kick_off_of(drawn.entries[0])) * self.size, STATE)
        self.rng = np.random.default_rng()  # for opponents that are not compiled
        self.rule_sets: list[Rules] = drawn.entries[:1]
        self.opponents = {RANDOM_MANAGER: Opponent(RandomManager)}
        self._use(drawn, starts)
        self.set_opponent(opponent)

    # Rule sets and starts

    def set_rules(self, rules: Any) -> None:
        """For the matches that begin from now on."""
        drawn = rule_sets_of(rules)
        self.check_rules(drawn.entries)
        self._use(drawn, self.given_starts)

    def check_rules(self, rule_sets: Sequence[Rules]) -> None:
        """That they fit the spaces, which never change."""
        self._check_pitch(rule_sets)
        if isinstance(self.observer, NamedObserver):
            self.observer.check(rule_sets)

    def set_starts(self, starts: Any) -> None:
        """For the matches that begin from now on."""
        self._use(self.rules, starts)

    def _check_pitch(self, rule_sets: Sequence[Rules]) -> None:
        for index, board in enumerate(rules.board for rules in rule_sets):
            if not self.is_tactical and (board.width, board.height) != (self.board.width, self.board.height):
                sizes = [f"{each.pitch_width} by {each.pitch_length}" for each in (board, self.board)]
                raise InputError(
                    f"the rule sets must share one board size, since its squares are the actions, "
                    f"but the pitch of rules[{index}] is {sizes[0]}, not {sizes[1]}"
                )

    def _use(self, drawn: Lottery, starts: Any) -> None:
        """What is refused changes nothing."""
        starts = Games(starts) if isinstance(starts, Games) else listed(starts, MAX_MATCHES + 1)
        positions = None if starts is None else starts_of(starts, drawn.entries)
        has_weights = isinstance(drawn.as_given, Mapping)
        if positions is not None and has_weights:
            raise InputError("each of the starts has its own rules, so give rules as a list, without weights")
        for rules in drawn.entries:
            self._try_functions(rules)
        in_play = np.unique(self.seats["tables"]).tolist()
        self.keep_rule_sets(drawn.entries, [self.rule_sets[index] for index in in_play])
        self.rules, self.given_starts = drawn, starts
        self.setup["even_rule_sets"] = 0 if has_weights else len(drawn.entries)
        self.setup["rule_chances"][0, : len(drawn.entries)] = drawn.chances
        if positions is None:
            self.starts = np.frombuffer(bytearray().join(map(kick_off_of, drawn.entries)), STATE)
            self.setup["starts"] = 0
        else:
            self.starts = positions.states
            self.setup["starts"] = len(positions.states)
            self.setup["start_ends"][0, : positions.rules.max() + 1] = np.bincount(positions.rules).cumsum()
        self._settings_changed()

    def keep_rule_sets(self, listed_ones: Sequence[Rules], earlier: Sequence[Rules]) -> None:
        """Make those ready, and let the others go."""
        kept = [*listed_ones, *(rules for rules in dict.fromkeys(earlier) if rules not in listed_ones)]
        loaded = [self._seat(opponent, kept) for opponent in self.opponents.values()]
        for opponent, seated in zip(self.opponents.values(), loaded, strict=True):
            opponent.close(kept)
            opponent.seated = seated
        places = np.array([kept.index(rules) if rules in kept else 0 for rules in self.rule_sets])
        self.seats["tables"] = places[self.seats["tables"]]
        self.rule_sets = kept
        self.tables = np.frombuffer(bytearray().join(tables_of(rules).tobytes() for rules in kept), TABLES)
        if isinstance(self.observer, NamedObserver):
            self.observer.prepare(kept)

    def _try_functions(self, rules: Rules) -> None:
        """A wrong answer from a user's function is refused now, and not in the middle of a run."""
        count = min(self.size, 3)
        if isinstance(self.observer, FunctionObserver):
            self.observer(Games.new(rules, count, seed=0), np.full(count, HOME))
        if self.reward_function:
            before, after = Games.new(rules, count, seed=0), Games.new(rules, count, seed=0)
            after.step(after.action_masks().argmax(axis=1))
            _paid_by(self.reward_function, before, after, before.to_move)

    def _settings_changed(self) -> None:
        vars(self).pop("compiled", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "compiled"}  # kernels do not travel

    def by_rule_set(self, rows: Indices) -> Iterator[tuple[Rules, Array | slice]]:
        """Each rule set of those matches, and where among the rows it occurs."""
        if len(self.rule_sets) == 1:
            yield self.rule_sets[0], slice(None)
        else:
            indices = self.seats["tables"][rows]
            yield from ((self.rule_sets[each], np.flatnonzero(indices == each)) for each in np.unique(indices).tolist())

    def place(self, rows: Indices, positions: Positions) -> None:
        place_matches(self.states, self.seats, self.setup, rows, *positions)

    def games(self, rows: Indices) -> list[Game]:
        """A copy of each match."""
        pairs = zip(self.seats["tables"][rows].tolist(), as_bytes(take(self.states, rows)), strict=True)
        return [Game.wrap(self.rule_sets[index], state) for index, state in pairs]

    # Opponents

    def set_opponent(self, opponent: Any) -> None:
        """For the matches that begin from now on."""
        lineup = lottery_of("opponent", opponent)
        new = list(map(Opponent, lineup.entries))
        for each in new:
            each.seated = {} if each.source is None and self.may_lack_opponent else self._seat(each, self.rule_sets)
        for number in self.opponents.keys() - {RANDOM_MANAGER, *np.unique(self.seats["manager"]).tolist()}:
            self.opponents.pop(number).close()
        self.setup["managers"][0, : len(new)] = list(map(self._number, new))
        self.setup["remembers"][0, : len(new)] = [each.remembers for each in new]
        self.setup["chances"][0, : len(new)] = lineup.chances
        self.lineup = lineup
        self._settings_changed()

    def _seat(self, opponent: Opponent, rule_sets: Sequence[Rules]) -> dict[Rules, Seated]:
        """One object that plays under several rule sets is seated once."""
        seated: dict[Rules, Seated] = {}
        known = {id(each.manager): each for each in opponent.seated.values()}
        for rules in rule_sets:
            manager = opponent.seated[rules].manager if rules in opponent.seated else self._load(opponent.source, rules)
            seated[rules] = known[id(manager)] = known.get(id(manager)) or Seated(manager, self.size)
        return seated

    def _load(self, source: Any, rules: Rules) -> Manager:
        """A policy that names no observation is shown the environment's."""
        if source is RandomManager:
            return RandomManager(rules)
        return manager_from(source, rules, self.observer.for_opponent(rules))

    def _number(self, opponent: Opponent) -> int:
        if not opponent.seated:
            return CALLER
        if all(type(each.manager) is RandomManager for each in opponent.seated.values()):
            return RANDOM_MANAGER
        number = max(self.opponents) + 1
        self.opponents[number] = opponent
        return number

    @functools.cached_property
    def compiled(self) -> dict[int, tuple[Any, Any]]:
        """By number, the kernel and the settings of each opponent that can reply without being asked."""
        return self._reply_kernels()

    def _reply_kernels(self) -> dict[int, tuple[Any, Any]]:
        """A scripted manager's settings for the largest board serve under every rule set."""
        found = {RANDOM_MANAGER: (by_chance, False)}
        for number, opponent in self.opponents.items():
            manager = opponent.seated[max(opponent.seated, key=lambda rules: rules.board.squares)].manager
            if _is_ours(manager) and "decide" not in vars(manager) and hasattr(manager, "compiled"):
                found[number] = manager.compiled
        return {number: (replying(choose), settings) for number, (choose, settings) in found.items()}

    def let_compiled_reply(self, rows: Indices) -> None:
        for number, (reply, settings) in self.compiled.items():
            reply(rows, self.states, self.seats, self.tables, self.setup, number, settings)

    def ask(self, seated: Seated, copies: Games, rows: Indices) -> Any:
        """An opponent's answer, unchecked, for copies of those matches with dice from the seats' streams.

        The real dice come from those streams too, so only our own compiled managers see the copies' dice as they are.
        """
        if seated.state is not None and len(new := rows[self.seats["is_new"][rows]]):
            seated.reset(new)
            self.seats["is_new"][new] = False
        shown = getattr(seated.manager, "observation", "vector")
        if (isinstance(seated.manager, StateManager) or shown not in ALL_KINDS) and not _is_ours(seated.manager):
            veil(copies.states)
        return seated.ask(copies, rows, self.rng)

    def checked_reply(self, answer: Any, rows: Indices, rules: Rules) -> Array:
        if self.strict:
            return legal_answer(answer, self.states, rows, rules.board.actions, "the opponent's ")
        return checked_actions(answer, self.states, rows, rules.board.actions, False, "the opponent's ", SANDGLASS)

    def replies(self, number: int, rows: Indices) -> Array:
        """That opponent's checked actions, in matches where it is to move. It is asked once for each rule set."""
        seated = self.opponents[number].seated
        if len(self.rule_sets) == 1:
            return self._replies_under(self.rule_sets[0], seated[self.rule_sets[0]], rows)
        actions = np.empty(len(rows), np.int64)
        for rules, where in self.by_rule_set(rows):
            actions[where] = self._replies_under(rules, seated[rules], rows[where])
        return actions

    def _replies_under(self, rules: Rules, seated: Seated, rows: Indices) -> Array:
        copies = Games.over_mixed(rules, fresh_copies(self.states, self.seats["stream"], rows))
        return self.checked_reply(self.ask(seated, copies, rows), rows, rules)

    def close(self) -> None:
        for opponent in self.opponents.values():
            opponent.close()

    # Observations and rewards that the compiled step does not write

    def observe(self, rows: Indices, sides: Array) -> Any:
        """New observations of those matches, for those sides."""
        observer = self.observer
        if isinstance(observer, NamedObserver) and observer.kind != "tactics":
            indices = self.seats["tables"][rows].astype(np.int64)
            states = self.states if rows is self.everyone else take(self.states, rows)
            observations = np.empty((len(rows), *observer.space.shape), observer.space.dtype)
            observe_under(self.tables, indices, states, observer.kind, sides, observations)
            return observer.complete(observations, indices)
        parts, places = [], []
        for rules, where in self.by_rule_set(rows):
            parts.append(observer(_without_dice(rules, self.states, rows[where]), sides[where].copy()))
            places.append(np.arange(len(rows))[where])
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(places))
        return map_arrays(lambda *arrays: np.concatenate(arrays)[order], *parts)

    def own_rewards(self, before: States, rows: Indices, sides: Array) -> Array:
        """What the user's function pays for those matches. `before` has a state for each of the rows."""
        assert self.reward_function is not None
        rewards = np.empty(len(rows))
        for rules, where in self.by_rule_set(rows):
            earlier = _without_dice(rules, before, np.arange(len(rows))[where])
            later = _without_dice(rules, self.states, rows[where])
            rewards[where] = _paid_by(self.reward_function, earlier, later, sides[where].copy())
        return rewards


def _is_ours(manager: Any) -> bool:
    """Whether it is a built-in or saved manager, and no class of a user's."""
    return isinstance(manager, StateManager) and is_ours(manager)


def _is_tactical(actions: Any, observation: Any) -> bool:
    sees_tactics = isinstance(observation, str) and observation == "tactics"
    if actions is not None and one_of("actions", actions, ("moves", "tactics")) == "moves" and sees_tactics:
        raise InputError('the observation "tactics" goes with actions="tactics"; for moves, choose another')
    return sees_tactics or actions == "tactics"


def _without_dice(rules: Rules, states: States, rows: Indices) -> Games:
    """Copies for a user's function, which can neither change the matches nor work out their dice to come."""
    copies = take(states, rows)
    veil(copies)
    return Games.wrap(rules, copies)


def _paid_by(function: Callable[[Games, Games, Array], Any], before: Games, after: Games, sides: Array) -> Array:
    """What a user's `function(before, after, sides)` pays, checked."""
    rewards = as_array(function(before, after, sides))
    if rewards.shape != (len(before),) or rewards.dtype.kind not in "biuf":
        wanted = f"it must return a number a match, of shape ({len(before)},)"
        raise InputError(f"the reward function returned {rewards.dtype} of shape {rewards.shape}; {wanted}")
    if not np.isfinite(rewards).all():
        raise InputError(f"the reward function returned {'a NaN' if np.isnan(rewards).any() else 'an infinity'}")
    return rewards
