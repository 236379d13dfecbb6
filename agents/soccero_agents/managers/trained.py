"""A network as a manager."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from soccero_agents.managers.common.clock import likely_result, turns_to_play
from soccero_agents.managers.common.layers import choose
from soccero_agents.managers.designs import DESIGNS, Weights
from soccero_agents.managers.planner.options import END
from soccero_agents.managers.planner.records import MAX_PLAN
from soccero_gym import Game, Rules
from soccero_gym.compiling import Array
from soccero_gym.managers import StateManager
from soccero_gym.toolkit import tables_of

BATCH = 256  # decisions scored at once, which bounds the memory for their features


class Assessment(NamedTuple):
    probabilities: Array  # by game and action, in the mover's frame
    outlook: Array  # the result that the side to move can expect, from -1 to 1


class NetworkManager(StateManager):
    """Samples its actions from the policy. With `sample`, it looks at fewer of them, as in training."""

    def __init__(self, rules: Rules, design: str, weights: Weights, name: str, sample: int = 0) -> None:
        super().__init__(rules)
        self.design, self.weights, self.name, self.sample = design, dict(weights), name, sample
        self.network = DESIGNS[design](weights, rules)
        self.winning = 0.0  # the setting that it was trained with, which gives its value a meaning
        self._greedy = False

    def greedy(self) -> Self:
        """The same manager, always playing its likeliest action."""
        manager = copy.copy(self)
        manager._greedy, manager.name = True, f"{self.name}+greedy"
        return manager

    def search(self, simulations: int = 64) -> StateManager:
        """The same manager, checking its likeliest actions with that many look-aheads a decision."""
        from soccero_agents.managers.playouts import SearchManager

        return SearchManager(self, simulations)

    def decide(self, states: Array) -> Array:
        return self.plan(states)[:, 0].copy()

    def plan(self, states: Array) -> Array:
        """For each match, the action and those that it means to follow with, padded with -1."""
        plans = np.full((len(states), MAX_PLAN), END)
        draws = np.full(len(states), -1.0) if self._greedy else (states["stream"] >> np.uint64(11)) / 2.0**53
        for first in range(0, len(states), BATCH):
            part = slice(first, first + BATCH)
            scores = self.network.score(states[part], self.sample, with_values=False)
            plans[part, : scores.plans.shape[1]] = scores.plans[choose(scores.logits, scores.starts, draws[part])[1]]
        return plans

    def assess(self, games: Sequence[Game]) -> Assessment:
        """For unfinished games. The outlook is what the lead, plus the network's value, gives in the time left."""
        states = self.states_of(games)
        scores = self.network.score(states, 0, with_values=True)
        probabilities = np.zeros((len(games), self.rules.board.actions))
        rows = np.repeat(np.arange(len(games)), np.diff(scores.starts))
        probabilities[rows, scores.actions] = choose(scores.logits, scores.starts, np.zeros(len(games)))[0]
        leads = (states["score"][:, 0] - states["score"][:, 1]) * (1 - 2 * states["to_move"]) + np.clip(
            scores.values, -1, 1
        )
        turns = [turns_to_play(state, tables_of(self.rules)) for state in states]
        return Assessment(probabilities, np.array(list(map(likely_result, leads, turns))))
