"""Asking any manager what it makes of a position, and what it would play there."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, Self, overload

import numpy as np

from soccero_agents.core.plans import Policy, Scores, choose, legal_scores
from soccero_agents.core.units import FOR_THE_RESULT, Objective, forecast
from soccero_gym import Games, InputError, Rules
from soccero_gym.compiling import Array, States
from soccero_gym.errors import shown
from soccero_gym.files import AnyPath
from soccero_gym.managers import Seated, StateManager, manager_from, name_of, outputs, refuse_memory
from soccero_gym.managers.protocol import without_torch
from soccero_gym.states import as_actions, as_bytes
from soccero_gym.toolkit import STATE, tables_of

UNLISTED = -30.0  # the logit of an action that a manager does not consider
ROUNDING = 1e-3  # how far past 1 an expected result may be
OBJECTIVES = {"outcome": FOR_THE_RESULT, "goals": Objective.of(0), "shaped": Objective.of(0, 1)}  # by reward
_MIXERS = np.random.default_rng(0).integers(2**64, size=STATE.itemsize // 4, dtype=np.uint64)


class Evaluation(tuple[Array, Array]):
    """An opinion of some matches, for the side to move in each. It unpacks as `logits, result`.

    Attributes:
        logits: Shape (matches, actions), as they were learnt: a saved manager may play more sharply. None if they
            were not asked for.
        result: Shape (matches,). The expected result, from -1 for a loss to 1 for a win.
        goals: Shape (matches,). The goals that it expects to gain on the other side from here on.
    """

    goals: Array

    def __new__(cls, logits: Any, result: Array, goals: Array) -> Self:
        evaluation = super().__new__(cls, (logits, result))
        evaluation.goals = goals
        return evaluation

    def __getnewargs__(self) -> tuple[Array, ...]:
        return self.logits, self.result, self.goals

    def __repr__(self) -> str:
        return f"Evaluation(logits={self.logits!r}, result={self.result!r}, goals={self.goals!r})"

    @property
    def logits(self) -> Array:
        """Of shape `(n, actions)`, as they were learnt."""
        return self[0]

    @property
    def result(self) -> Array:
        """The expected result for the side to move, from -1 to 1, of shape `(n,)`."""
        return self[1]


class Evaluator(ABC):
    """A manager's opinion, as a function from a `Games` to an `Evaluation`. `evaluator` makes one.

    Attributes:
        name: The manager's.
        has_values: False if it has only a policy. Its results then follow from the score and the clock alone.
        objective: What it was paid for.
        trained_for: The rules that it learnt under, if they are recorded.
    """

    has_values = True
    objective = FOR_THE_RESULT
    trained_for: Rules | None = None

    def __init__(self, rules: Rules, name: str) -> None:
        self.rules = rules
        self.name = name

    def __call__(self, games: Games, logits: bool = True) -> Evaluation:
        """Evaluate unfinished matches, which stay as they are. Without `logits`, a planner is much quicker."""
        games = Games(games)
        if games.rules is not self.rules and games.rules != self.rules:
            raise InputError(f"{self.name} was loaded for the rules {self.rules}, not {games.rules}")
        if games.over.any():
            raise InputError(f"{self.name} evaluates unfinished matches, but match {games.over.argmax()} is over")
        if not len(games):
            return Evaluation(
                np.empty((0, self.rules.board.actions), np.float32) if logits else None, *np.empty((2, 0))
            )
        return self._evaluate(games, logits)

    @abstractmethod
    def _evaluate(self, games: Games, logits: bool) -> Evaluation:
        """The matches are unfinished copies, and there is at least one."""

    def for_search(self, games: Games) -> tuple[Array, Array]:
        """Only logits and results, as float32, of matches that are unfinished and that it may change."""
        logits, result = self._evaluate(games, True)
        return logits, result.astype(np.float32)

    def results(self, games: Games) -> Array:
        """The result that home can expect in each match. It is known where the match is over."""
        return self._for_home(games, np.array(games.result, float), lambda live: self(live, False).result)

    def leads(self, games: Games) -> Array:
        """The goal difference that home can expect at full time, in each match."""
        return self._for_home(games, games.score @ [1.0, -1.0], lambda live: self(live, False).goals)

    def worths(self, games: Games) -> Array:
        """What each match is worth to home by the objective, in about goals. It is for comparing plans."""
        return self._for_home(games, self.objective.standings(games.states, tables_of(self.rules).base), self._returns)

    def options(self, games: Games) -> Scores:
        """The plans that it considers in each unfinished match, with their logits as they were learnt."""
        masks = games.action_masks()
        return legal_scores(np.maximum(self(games).logits, np.finfo(np.float32).min / 2), masks, np.empty(0))

    def plans(self, games: Games) -> Array:
        """A `Policy`: its likeliest plan in each unfinished match, found in haste if it has a choice."""
        options = self.options(games)
        return options.plans[choose(options.logits, options.starts, np.full(len(games), -1.0))[1]].astype(np.int64)

    @abstractmethod
    def _returns(self, games: Games) -> Array:
        """What the side to move can expect to add to its standing."""

    @staticmethod
    def _for_home(games: Games, known: Array, to_come: Callable[[Games], Array]) -> Array:
        if len(rows := np.flatnonzero(~games.over)):
            known[rows] += to_come(games[rows]) * (1 - 2 * games.to_move[rows])
        return known


class EvaluatingManager(StateManager):
    """A manager that brings its own `Evaluator`, and may plan several actions at once."""

    @abstractmethod
    def evaluator(self) -> Evaluator:
        """What gives its opinion of positions."""

    def evaluate(self, games: Any) -> Evaluation:
        """Its opinion of a `Games`, or of a list of unfinished games."""
        return self.evaluator()(Games.wrap(self.rules, self.states_of(games)))

    def plan(self, states: States) -> Array:
        """For each match, the action and those that it means to follow with, padded with END."""
        return self.decide(states)[:, None]

    def greedy(self) -> Self:
        """The same manager, with nothing left to chance in its choices."""
        return self


class _OfFunction(Evaluator):
    """`function(games)` returns logits and expected results, which are checked before compiled code reads them."""

    def __init__(self, rules: Rules, name: str, function: Callable[[Games], Any]) -> None:
        super().__init__(rules, name)
        self._function = function

    def for_search(self, games: Games) -> tuple[Array, Array]:
        return _checked(self._function(games), len(games), self.rules)

    def _evaluate(self, games: Games, logits: bool) -> Evaluation:
        answer = self._function(Games(games))
        found, result = _checked(answer, len(games), self.rules)
        if isinstance(answer, Evaluation):
            return answer
        goals = forecast(self.rules, games.states, _beyond_standing(games, result), FOR_THE_RESULT).goals
        return Evaluation(found.copy() if logits else None, result.astype(float), goals)

    def _returns(self, games: Games) -> Array:
        return _beyond_standing(games, self(games, False).result)


class _OfModel(Evaluator):
    """A torch module or a model of Stable-Baselines3. The reward that it learnt gives its values their unit."""

    def __init__(self, rules: Rules, manager: Any, has_values: bool) -> None:
        super().__init__(rules, name_of(manager))
        self._manager = manager
        reward = getattr(manager, "reward", "outcome")
        self.has_values = has_values and reward in OBJECTIVES
        self.objective = OBJECTIVES[reward if self.has_values else "goals"]

    def _evaluate(self, games: Games, logits: bool) -> Evaluation:
        found, returns = self._outputs(games)
        return Evaluation(found if logits else None, *forecast(self.rules, games.states, returns, self.objective))

    def _returns(self, games: Games) -> Array:
        return self._outputs(games)[1]

    def _outputs(self, games: Games) -> tuple[Array, Array]:
        found: Any = outputs(self._manager, Games(games))
        logits, values = found
        masks = games.action_masks()
        logits = np.where(masks, _numbers("logits", logits, masks.shape), np.float32(-np.inf))
        values = _numbers("values", np.ravel(values), (len(games),)) if self.has_values else np.zeros(len(games))
        if not (logits.max() < np.inf and np.isfinite(values).all()):
            raise InputError(f"the outputs of {self.name} are not all numbers; its training may have diverged")
        is_result = self.objective == FOR_THE_RESULT
        return logits, _beyond_standing(games, np.clip(values, -1, 1)) if is_result else values


@overload
def evaluator(source: Any, rules: Rules | AnyPath, required: Literal[True] = True) -> Evaluator: ...


@overload
def evaluator(source: Any, rules: Rules | AnyPath, required: bool) -> Evaluator | None: ...


def evaluator(source: Any, rules: Rules | AnyPath, required: bool = True) -> Evaluator | None:
    """The opinion of any manager that has one.

    Args:
        source: A trained manager in any form, a torch module, a model of Stable-Baselines3, or a manager with a method
            `evaluate`. That, or a function of one argument given by itself, takes a `Games` and returns
            `(logits, results)` for the side to move, of shapes (matches, actions) and (matches,).
        rules: A name, a path or a `Rules`.
        required: If False, a manager with no opinion gives None, and no `InputError`. One that remembers has none.

    Example:
        >>> logits, result = evaluator("champion", "basic")(Games.new("basic", 4, seed=0))
    """
    rules = Rules.load(rules)
    if isinstance(source, Evaluator):
        if source.rules != rules:
            raise InputError(f"{source.name} was loaded for the rules {source.rules}, not {rules}")
        return source
    if getattr(source, "__func__", None) is EvaluatingManager.evaluate:
        source = source.__self__
    if _is_function_of_games(source):
        return _OfFunction(rules, getattr(source, "__name__", type(source).__name__), source)
    manager = manager_from(source, rules)
    try:
        return _opinion_of(manager, rules)
    except _NoOpinionError:
        if required:
            raise
        return None


class _NoOpinionError(InputError):
    pass


def _opinion_of(manager: Any, rules: Rules) -> Evaluator:
    if isinstance(manager, EvaluatingManager):
        return manager.evaluator()
    try:
        refuse_memory(manager, "a search or an analysis")
        if callable(getattr(manager, "evaluate", None)):
            return _OfFunction(rules, name_of(manager), manager.evaluate)
        found = outputs(manager, Games.new(rules, 2, seed=0))
    except InputError as error:
        raise _NoOpinionError(str(error)) from error
    if found is None:
        raise _NoOpinionError(f"{name_of(manager)} is not a trained manager, so it has no values and no logits")
    return _OfModel(rules, manager, found[1] is not None)


def _is_function_of_games(source: Any) -> bool:
    """A policy takes an observation and a mask, and a class or a network is told by what it has."""
    is_manager = inspect.isclass(source) or any(hasattr(source, each) for each in ("act", "forward", "predict"))
    return not is_manager and takes_one_argument(source)


def takes_one_argument(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # it is callable, and has no signature
        pass
    return True


def policy_of(source: Any, rules: Rules | AnyPath, hasty: bool = False, greedy: bool = True) -> Policy:
    """Any manager that does not remember, as a policy for `rollout` and `expectation`.

    Its choice depends on the position and on the match's dice to come, but it is not shown those.

    Args:
        source: A manager in any form.
        rules: A name, a path or a `Rules`.
        hasty: A trained manager takes its likeliest plan after a narrow look, and with no `+search`.
        greedy: A manager that has a `+greedy` plays as that.
    """
    manager: Any = manager_from(source, rules)
    refuse_memory(manager, "a search or an analysis")
    if hasty and isinstance(manager, EvaluatingManager):
        return manager.evaluator().plans
    return _Asking(manager.greedy() if greedy and callable(getattr(manager, "greedy", None)) else manager)


class _Asking:
    def __init__(self, manager: Any) -> None:
        self._manager = manager

    def __call__(self, games: Games) -> Array:
        """The stream moves only with a roll, so the position is mixed in: each decision gets a draw of its own."""
        if not len(games):
            return np.empty((0, 1), np.int64)
        copies = Games(games)
        copies.deal(as_bytes(copies.states).view(np.uint32) @ _MIXERS, 1)
        if isinstance(self._manager, EvaluatingManager):
            return self._manager.plan(copies.states)
        rng = np.random.default_rng(copies.states["stream"][:1] ^ _MIXERS[0])
        answer = Seated(self._manager, len(copies)).ask(copies, np.arange(len(copies)), rng)
        return as_actions(answer, len(games), f"{name_of(self._manager)}'s ")[:, None]


def _beyond_standing(games: Games, results: Array) -> Array:
    """Expected results as the returns of a side that is paid for the result alone."""
    standings = FOR_THE_RESULT.standings(games.states, tables_of(games.rules).base)
    return FOR_THE_RESULT.result * results - standings * (1 - 2 * games.to_move)


def _checked(answer: Any, count: int, rules: Rules) -> tuple[Array, Array]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise InputError(f"the evaluator must return a pair (logits, values), not {shown(answer)}")
    logits = _numbers("logits", answer[0], (count, rules.board.actions))
    values = _numbers("values", answer[1], (count,))
    if not (largest := logits.max()) < np.inf:
        raise InputError(f"the evaluator returned {_named(largest)} in its logits; only -inf may stand for a number")
    if not (largest := np.abs(values).max()) <= 1 + ROUNDING:
        raise InputError(f"the evaluator's values must be from -1 to 1, but the size of one is {_named(largest)}")
    return logits, values


def _numbers(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    if type(given) is np.ndarray and given.dtype == np.float32 and given.shape == shape and given.flags.carray:
        return given
    try:
        with np.errstate(over="ignore"):
            numbers = np.require(without_torch(given), np.float32, ["C", "W", "A"])
    except (TypeError, ValueError) as error:
        raise InputError(f"the evaluator's {name} cannot be read as an array of numbers: {error}") from None
    if numbers.shape != shape:
        raise InputError(f"the evaluator's {name} must have shape {shape}, not {numbers.shape}")
    return numbers


def _named(number: float) -> str:
    return "NaN" if np.isnan(number) else f"{number:g}"
