"""A trained network as a manager, and as an evaluator."""

import copy
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from soccero_agents.managers.common.choosing import choose
from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_agents.managers.common.design import END, FULL_WIDTH, NARROWEST, Scores, Weights
from soccero_agents.managers.common.forecast import Forecast, forecast
from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.designs import DESIGNS
from soccero_agents.managers.playouts import PlayoutManager
from soccero_gym import Game, Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import StateManager
from soccero_gym.toolkit import tables_of

BATCH = 256  # decisions scored at once, which bounds the memory for their features
UNLISTED = -30.0  # the logit of an action that the network does not consider


class Assessment(NamedTuple):
    probabilities: Array  # by game and action, in the mover's frame
    outlook: Array  # the result that the side to move can expect, from -1 to 1


class NetworkManager(StateManager):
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
        self._greedy = False

    def greedy(self) -> Self:
        """The same manager, always playing its likeliest action."""
        manager = copy.copy(self)
        manager.name = f"{self.name}+greedy"
        manager._greedy = True
        return manager

    def search(self, simulations: int = 64) -> StateManager:
        """The same manager, checking its likeliest actions with that many playouts a decision."""
        guide = self.greedy()
        guide.width = self.network.playout_width
        manager = PlayoutManager(self.network, guide.plan, Objective.of(self.winning), simulations)
        manager.name = f"{self.name}+search"
        manager.fingerprint = self.fingerprint
        return manager

    def decide(self, states: Array) -> Array:
        return self.plan(states)[:, 0].copy()

    def plan(self, states: Array) -> Array:
        """For each match, the action and those that it means to follow with, padded with END."""
        if not len(states):
            return np.full((0, 1), END)
        # Uniform draws from the top 53 bits of each stream. A draw of -1 picks the likeliest option.
        draws = np.full(len(states), -1.0) if self._greedy else (states["stream"] >> np.uint64(11)) / 2.0**53
        plans = []
        for part in _batches(len(states)):
            scores = self.network.score(states[part], self.width, with_values=False)
            _, chosen = choose(scores.logits, scores.starts, draws[part])
            plans.append(scores.plans[chosen])
        return np.concatenate(plans, dtype=np.int64)

    def evaluate(self, games: Iterable[Game]) -> tuple[Array, Array]:
        """The evaluator for a search. For the side to move: logits by action, and expected results from -1 to 1."""
        states = self.states_of(games)
        probabilities, returns = self._policy_and_returns(states)
        logits = np.log(np.maximum(probabilities, np.exp(UNLISTED)), dtype=np.float32)
        return logits, self._forecast(states, returns).result

    def forecast(self, games: Iterable[Game]) -> Forecast:
        """The result and the goal difference that the side to move can expect. Quicker than `evaluate`."""
        states = self.states_of(games)
        returns = np.empty(len(states))
        for part in _batches(len(states)):
            returns[part] = self.network.score(states[part], NARROWEST, with_values=True).values
        return self._forecast(states, returns)

    def assess(self, games: Iterable[Game]) -> Assessment:
        """For unfinished games. The outlook is what the lead, plus the network's value, gives in the time left."""
        states = self.states_of(games)
        probabilities, returns = self._policy_and_returns(states)
        leads = (states["score"][:, 0] - states["score"][:, 1]) * (1 - 2 * states["to_move"])
        turns = [turns_to_play(state, tables_of(self.rules)) for state in states]
        return Assessment(probabilities, np.array(list(map(likely_result, leads + np.clip(returns, -1, 1), turns))))

    def _policy_and_returns(self, states: Array) -> tuple[Array, Array]:
        probabilities = np.zeros((len(states), self.rules.board.actions))
        returns = np.empty(len(states), np.float32)
        for part in _batches(len(states)):
            scores = self.network.score(states[part], FULL_WIDTH, with_values=True)
            _spread(scores, probabilities[part])
            returns[part] = scores.values
        return probabilities, returns

    def _forecast(self, states: Array, returns: Array) -> Forecast:
        return forecast(self.rules, states, returns, Objective.of(self.winning, self.shaping))


def _batches(count: int) -> list[slice]:
    return [slice(first, first + BATCH) for first in range(0, count, BATCH)]


def _spread(scores: Scores, probabilities: Array) -> None:
    """Write each option's probability at its first action."""
    rows = np.repeat(np.arange(len(probabilities)), np.diff(scores.starts))
    probabilities[rows, scores.actions] = choose(scores.logits, scores.starts, np.zeros(len(probabilities)))[0]
