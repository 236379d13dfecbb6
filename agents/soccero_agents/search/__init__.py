"""Tree search over `Games`, for any evaluator. docs/lookahead.md shows how to use it.

This file runs the loop. `gumbel` holds the trees and chooses actions and dice, and `simulating` grows the trees.
"""

import copy
import functools
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from soccero_agents.core import Evaluator, evaluator
from soccero_agents.core.opinions import takes_one_argument
from soccero_agents.search.gumbel import ROOT, SearchSettings, Trees, bytes_a_tree, new_trees
from soccero_agents.search.simulating import LEAST_WIDTH, conclude, descend, expand, graft, plant
from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.academy import Scenario
from soccero_gym.compiling import Array, Masks, States
from soccero_gym.errors import shown, whole_number
from soccero_gym.files import AnyPath
from soccero_gym.managers import StateManager
from soccero_gym.rewards import ENDING
from soccero_gym.toolkit import STATE, tables_of

__all__ = ["Evaluator", "SearchManager"]

MAX_SIMULATIONS = 100_000
MAX_BYTES = 2**31
BYTES_AN_ACTION = 48  # of a match, in the arrays beside its tree
KEPT_SEARCHES = 2  # a kept tree holds at most that many searches' nodes
SPARE_STATES = 4  # of a match: its copies as a root and as a leaf


class _Verdict(NamedTuple):
    """By match, for the side to move."""

    actions: Array
    baselines: Array
    weights: Array
    advantages: Array  # and by action
    logits: Array  # the evaluator's, and by action; none if trees are kept


class SearchManager(StateManager):
    """Gumbel tree search with chance nodes. Each simulation calls `evaluate` once, with a leaf of every match.

    Args:
        rules: A name, a path or a `Rules`.
        evaluate: A function from a `Games` to `(logits, values)` for the side to move, of shapes (matches, actions)
            and (matches,), with values from -1 to 1. Any manager that has an opinion will do too.
        simulations: For each decision.
        width: The most actions tried from one position. By default, a quarter of the simulations.
        noise: Scales the Gumbel noise at the root: 0 to play, and 1 to explore in self-play.
        value_scale: How far the values found may overrule the logits.
        keep_tree: Go on from what that side's last search found beneath the position. It is then a manager that
            remembers, and takes up to nine times the memory. It does not go with noise.
        max_bytes: A batch whose trees would take more is refused.
        name: In results.

    Example:
        >>> manager = SearchManager("basic", "runs/mine", simulations=32)
        >>> policies, values = manager.analyse(Games.new("basic", 4, seed=0), np.random.default_rng(0))
    """

    observation = "games"

    def __init__(
        self,
        rules: Rules | AnyPath,
        evaluate: Any,
        simulations: int = 64,
        *,
        width: int | None = None,
        noise: float = 0.0,
        value_scale: float = 0.1,
        keep_tree: bool = False,
        max_bytes: int = MAX_BYTES,
        name: str | None = None,
    ) -> None:
        super().__init__(Rules.load(rules))
        if callable(evaluate) and takes_one_argument(getattr(evaluate, "forward", None)):
            evaluate = functools.partial(evaluate)  # a torch module that is itself the function
        self.evaluate = evaluator(evaluate, self.rules)
        simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        width = max(LEAST_WIDTH, simulations // 4) if width is None else whole_number("width", width, 1)
        self._ending = np.zeros(0, ENDING)
        self.name = f"search-{simulations}" if name is None else str(name)
        self._settings = SearchSettings(
            simulations,
            min(width, self.rules.board.actions),
            _checked_scale("noise", noise),
            _checked_scale("value_scale", value_scale),
            KEPT_SEARCHES * simulations if keep_tree else 0,
        )
        if keep_tree and noise:
            raise InputError("keep_tree does not go with noise, since a kept root listed its actions without any")
        if keep_tree:
            self.initial_state = _no_trees
        self._max_bytes = whole_number("max_bytes", max_bytes, 1)
        self._require_room(1)

    @property
    def simulations(self) -> int:
        """For each decision."""
        return self._settings.simulations

    def for_scenario(self, scenario: Scenario | AnyPath) -> Self:
        """The same search, playing for a scenario's end and not for the match. The academy calls this itself.

        Home's values are then its chances of success, so the evaluator's count as 0 where they are below it.
        """
        scenario = Scenario.load(scenario)
        if scenario.rules != self.rules:
            raise InputError(f"{self.name} was made for the rules {self.rules}, not {scenario.rules}")
        manager = copy.copy(self)
        manager._ending = scenario.end.record()
        return manager

    def bytes_for(self, matches: int) -> int:
        """The most memory that a search of that many matches takes, apart from the evaluator's own."""
        beside = SPARE_STATES * STATE.itemsize + BYTES_AN_ACTION * self.rules.board.actions
        trees = 3 if self._settings.kept else 1  # the one that grows, and one for each side
        return matches * (trees * bytes_a_tree(self._settings) + beside)

    def act(self, observations: Iterable[Game], masks: Masks, rng: np.random.Generator, state: Any = None) -> Any:
        """The action that the search settles on in each match, or 0 where it is over.

        With `keep_tree` it also takes and returns its state, which holds a tree a match.
        """
        games = self._with_fresh_dice(observations, rng)
        if state is None:
            return self._decide(games, None)
        state = state.copy()
        return self._decide(games, state), state

    def decide(self, states: States) -> Array:
        return self._decide(Games.wrap(self.rules, states), None)

    def _decide(self, games: Games, kept: Array | None) -> Array:
        masks = games.action_masks()
        actions = masks.argmax(axis=1)
        if len(choosing := np.flatnonzero(masks.sum(axis=1) > 1)):
            trees = None if kept is None else kept[choosing]
            actions[choosing] = self._search(games[choosing], trees).actions
            if kept is not None:
                kept[choosing] = trees
        return actions

    def analyse(self, games: Iterable[Game], rng: np.random.Generator) -> tuple[Array, Array]:
        """For the side to move: the improved policy, by match and action, and the result that it can expect.

        A finished match has a policy of zeros, and home's result.
        """
        games = self._with_fresh_dice(games, rng)
        policies = np.zeros((len(games), self.rules.board.actions))
        values = games.result.astype(np.float64)
        if len(playing := np.flatnonzero(~games.over)):
            masks = games.action_masks()[playing]
            verdict = self._search(games[playing])
            policies[playing] = _softmax(verdict.logits + verdict.weights[:, None] * verdict.advantages, masks)
            gains = np.einsum("ma,ma->m", policies[playing], verdict.advantages)
            values[playing] = np.clip(verdict.baselines + gains, -1, 1)
        return policies, values

    def _with_fresh_dice(self, given: Iterable[Game], rng: np.random.Generator) -> Games:
        if not isinstance(rng, np.random.Generator):
            raise InputError(f"rng must be a NumPy generator, such as np.random.default_rng(0), not {shown(rng)}")
        games = Games(given)
        if games.rules != self.rules:
            raise InputError(f"{self.name} was made for the rules {self.rules}, not {games.rules}")
        self._require_room(len(games))
        games.deal(rng.integers(2**64, size=len(games), dtype=np.uint64), 0)
        return games

    def _require_room(self, matches: int) -> None:
        if (needed := self.bytes_for(matches)) > self._max_bytes:
            size = f"{matches:,} by {self.simulations:,} simulations needs {needed / 1e6:,.0f} MB of memory"
            cures = "search fewer matches at a time, lower simulations or width, or raise max_bytes"
            raise InputError(f"a search of {size}, and the limit is {self._max_bytes / 1e6:,.0f} MB: {cures}")

    def _search(self, roots: Games, kept: Array | None = None) -> _Verdict:
        """The matches are unfinished, and ours to change. All the randomness comes from their streams.

        `kept` holds each match's last tree or None, and is given the new ones.
        """
        count, settings = len(roots), self._settings
        self._require_room(count)
        trees = new_trees(count, settings, self._ending)
        plant(trees, roots.states)
        matches, odds = np.arange(count), np.empty(settings.width)
        logits = np.empty(0)
        if kept is None:
            logits = self._judge(trees, ROOT, roots, matches).copy()  # an evaluator may fill one array again and again
        elif len(bare := np.flatnonzero([not self._graft(old, trees, row) for row, old in enumerate(kept)])):
            self._judge(trees, ROOT, roots[bare], bare)
        for node in range(settings.kept + 1, settings.kept + settings.simulations + 1):
            leaves = np.empty(count, STATE)
            if found := descend(trees, tables_of(self.rules).base, settings, node, odds, leaves, matches):
                self._judge(trees, node, Games.wrap(self.rules, leaves[:found]), matches[:found])
        advantages = np.zeros((count, self.rules.board.actions))
        verdict = _Verdict(np.empty(count, np.int64), np.empty(count), np.empty(count), advantages, logits)
        conclude(trees, settings, verdict.actions, verdict.baselines, verdict.weights, verdict.advantages)
        if kept is not None:
            for row in range(count):
                kept[row] = tuple(each[row : row + 1].copy() for each in (trees.words, trees.nodes, trees.edges))
        return verdict

    def _graft(self, old: tuple[Array, Array, Array] | None, trees: Trees, row: int) -> bool:
        if old is None:
            return False
        words, nodes, edges = old
        before = Trees(words.view(STATE)[..., 0], words, nodes, edges, self._ending)
        return graft(before, trees, row, self._settings.kept, *np.empty((2, nodes.size + 1), np.int64))

    def _judge(self, trees: Trees, node: int, leaves: Games, matches: Array) -> Array:
        """Ask the evaluator about that node of those matches' trees. Returns its logits."""
        logits, values = self.evaluate.for_search(leaves)
        legal = np.empty(self.rules.board.actions, np.int64)
        if not expand(trees, tables_of(self.rules).base, self._settings, node, matches, logits, values, legal):
            raise InputError("the evaluator's logits are -inf for every legal action of a match")
        return logits


def _no_trees(count: int) -> Array:
    return np.full(count, None)


def _checked_scale(name: str, given: Any) -> float:
    if isinstance(given, bool) or not isinstance(given, Real) or not 0 <= float(given) <= 100:
        raise InputError(f"{name} must be a number from 0 to 100, not {shown(given)}")
    return float(given)


def _softmax(logits: Array, masks: Array) -> Array:
    logits = np.where(masks, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
