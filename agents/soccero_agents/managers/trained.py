"""A trained network as a manager, as an evaluator, and as the manager `NAME+search`."""

import copy
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from soccero_agents.core import END, EvaluatingManager, Evaluation, Evaluator, Objective, Scores, choose, rollout
from soccero_agents.core.opinions import UNLISTED
from soccero_agents.core.playing_on import on_trial
from soccero_agents.core.units import forecast, likely_result, turns_to_play
from soccero_agents.managers.designs import DESIGNS
from soccero_agents.managers.networks import FULL_WIDTH, NARROWEST, Network, Weights
from soccero_gym import Game, Games, Rules
from soccero_gym.compiling import Array
from soccero_gym.errors import whole_number
from soccero_gym.toolkit import tables_of

BATCH = 256  # decisions scored at once, which bounds the memory for their features
SEARCHED_AT_ONCE = 32
CANDIDATES = 4  # of a decision, that `+search` tries
LEAST_PROBABILITY = 0.02  # a less likely action is not tried


class Assessment(NamedTuple):
    probabilities: Array  # by game and action, in the mover's frame
    outlook: Array  # the result that the side to move can expect, from -1 to 1


class NetworkManager(EvaluatingManager):
    """Samples its actions from the policy. `width` is the search width, and FULL_WIDTH the design's own."""

    def __init__(self, rules: Rules, design: str, weights: Weights, name: str, width: int = FULL_WIDTH) -> None:
        super().__init__(rules)
        self.name = name
        self.design = design
        self.weights = dict(weights)
        self.width = width
        self.network = DESIGNS[design].network(self.weights, rules)
        # The settings that it was trained with, which give its values a meaning.
        self.winning = 0.0
        self.shaping = 0.0
        self.trained_for: Rules | None = None
        self._greedy = False

    def greedy(self) -> Self:
        """The same manager, always playing its likeliest action."""
        manager = copy.copy(self)
        manager.name = self.name if self._greedy else f"{self.name}+greedy"
        manager._greedy = True
        return manager

    def search(self, simulations: int = 64) -> "PlayoutManager":
        """The same manager, checking its likeliest actions with that many playouts a decision."""
        return PlayoutManager(self, simulations)

    def evaluator(self) -> Evaluator:
        return _OfNetwork(self)

    def decide(self, states: Array) -> Array:
        return self.plan(states)[:, 0].copy()

    def plan(self, states: Array) -> Array:
        # Uniform draws from the top 53 bits of each stream.
        draws = None if self._greedy else (states["stream"] >> np.uint64(11)) / 2.0**53
        return _drawn_plans(self.network, states, self.width, draws)

    def assess(self, games: Iterable[Game]) -> Assessment:
        """The probabilities that it plays by. The outlook is what the lead, plus its value, gives in the time left."""
        states = self.states_of(games)
        probabilities, returns = _policy_and_returns(self.network, states, 1.0)
        leads = (states["score"][:, 0] - states["score"][:, 1]) * (1 - 2 * states["to_move"])
        turns = [turns_to_play(state, tables_of(self.rules)) for state in states]
        return Assessment(probabilities, np.array(list(map(likely_result, leads + np.clip(returns, -1, 1), turns))))


class _OfNetwork(Evaluator):
    def __init__(self, manager: NetworkManager) -> None:
        super().__init__(manager.rules, manager.name)
        self._network = manager.network
        self.objective = Objective.of(manager.winning, manager.shaping)
        self.has_values = manager.network.has_values
        self.trained_for = manager.trained_for

    def _evaluate(self, games: Games, logits: bool) -> Evaluation:
        if logits:
            probabilities, returns = _policy_and_returns(self._network, games.states, self._network.sharpness)
            found = np.log(np.maximum(probabilities, np.exp(UNLISTED)), dtype=np.float32)
        else:
            found, returns = None, self._returns(games)
        return Evaluation(found, *forecast(self.rules, games.states, returns, self.objective))

    def _returns(self, games: Games) -> Array:
        parts = _batches(len(games))
        return np.concatenate([self._network.score(games.states[part], NARROWEST, True).values for part in parts])

    def options(self, games: Games) -> Scores:
        scores = self._network.score(games.states, FULL_WIDTH, with_values=False)
        return scores._replace(logits=scores.logits / self._network.sharpness)

    def plans(self, games: Games) -> Array:
        return _drawn_plans(self._network, games.states, self._network.playout_width, None)


class PlayoutManager(EvaluatingManager):
    """`NAME+search`: it plays on to the end of the turn, on copies with fresh dice, and then asks its value.

    Its budget is a number of simulations, not a time, so its games repeat.
    """

    def __init__(self, manager: NetworkManager, simulations: int) -> None:
        super().__init__(manager.rules)
        self.name, self.fingerprint, self.files = f"{manager.name}+search", manager.fingerprint, manager.files
        self._judge = manager.evaluator()
        self._trust = manager.network.trust
        self._trials = whole_number("simulations", simulations, CANDIDATES, 4096) // CANDIDATES

    def evaluator(self) -> Evaluator:
        return self._judge

    def decide(self, states: Array) -> Array:
        games = Games.wrap(self.rules, np.require(states, requirements=["C", "W"]))
        parts = [self._decide(games[part]) for part in _batches(len(games), SEARCHED_AT_ONCE)]
        return np.concatenate([np.empty(0, np.int64), *parts])

    def _decide(self, games: Games) -> Array:
        scores, likeliest = self._judge.options(games), np.full(len(games), -1.0)
        probabilities, best = choose(scores.logits, scores.starts, likeliest)
        owners = scores.owners
        tried = scores.best(probabilities, CANDIDATES)
        tried = tried[probabilities[tried] >= LEAST_PROBABILITY * probabilities[best][owners[tried]]]
        tried = tried[np.bincount(owners[tried])[owners[tried]] > 1]
        if len(tried):
            merits = np.full(len(owners), -np.inf)
            merits[best] = -1e9
            gains = self._gains(games, owners[tried], scores.plans[tried])
            merits[tried] = gains + self._trust * np.log(probabilities[tried])
            best = choose(merits, scores.starts, likeliest)[1]
        return scores.actions[best]

    def _gains(self, games: Games, rows: Array, plans: Array) -> Array:
        """Of each action over the first of its decision: the average, less its standard error."""
        starts = on_trial(games[rows], 1)
        ends = rollout(starts, self._judge.plans, first=plans)
        worths = self._judge.worths(ends)[:, None].repeat(self._trials, axis=1)
        again = np.isin(rows, rows[ends.states["stream"] != starts.states["stream"]])  # the others roll no dice
        if again.any() and self._trials > 1:
            ends = rollout(games[rows[again]], self._judge.plans, first=plans[again], trials=np.arange(1, self._trials))
            worths[again, 1:] = self._judge.worths(ends).reshape(-1, self._trials - 1)
        worths *= 1 - 2 * games.to_move[rows, None]
        gains = worths - worths[np.searchsorted(rows, rows)]
        return gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(self._trials)


def _batches(count: int, size: int = BATCH) -> list[slice]:
    return [slice(first, first + size) for first in range(0, count, size)]


def _drawn_plans(network: Network, states: Array, width: int, draws: Array | None) -> Array:
    """Without draws, the likeliest."""
    if not len(states):
        return np.full((0, 1), END)
    draws = np.full(len(states), -1.0) if draws is None else draws
    plans = []
    for part in _batches(len(states)):
        scores = network.score(states[part], width, with_values=False)
        plans.append(scores.plans[choose(scores.logits, scores.starts, draws[part])[1]])
    return np.concatenate(plans, dtype=np.int64)


def _policy_and_returns(network: Network, states: Array, temperature: float) -> tuple[Array, Array]:
    """Each option's probability is at its first action."""
    probabilities = np.zeros((len(states), network.rules.board.actions))
    returns = np.empty(len(states), np.float32)
    for part in _batches(len(states)):
        scores = network.score(states[part], FULL_WIDTH, with_values=True)
        chances = choose(scores.logits / temperature, scores.starts, np.zeros(len(scores.values)))[0]
        probabilities[part][scores.owners, scores.actions] = chances
        returns[part] = scores.values
    return probabilities, returns
