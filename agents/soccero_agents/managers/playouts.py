"""`NAME+search`: it plays on to the end of the turn, on copies with fresh dice, and then asks its value."""

from collections.abc import Callable

import numpy as np

from soccero_agents.managers.common.choosing import choose
from soccero_agents.managers.common.design import FULL_WIDTH, NARROWEST, Network
from soccero_agents.managers.common.objective import Objective
from soccero_agents.managers.common.plans import play_plans
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.errors import whole_number
from soccero_gym.managers import StateManager
from soccero_gym.states import take
from soccero_gym.toolkit import tables_of

CANDIDATES = 4
LEAST_PROBABILITY = 0.02  # a less likely action is not tried
BATCH = 32


class PlayoutManager(StateManager):
    """Its budget is a number of simulations, not a time, so its games repeat. `guide` gives the playouts' plans."""

    def __init__(
        self, network: Network, guide: Callable[[Array], Array], objective: Objective, simulations: int
    ) -> None:
        super().__init__(network.rules)
        self._network = network
        self._guide = guide
        self._objective = objective
        self._trials = whole_number("simulations", simulations, CANDIDATES, 4096) // CANDIDATES

    def decide(self, states: Array) -> Array:
        parts = [self._decide(states[first : first + BATCH]) for first in range(0, len(states), BATCH)]
        return np.concatenate([np.empty(0, np.int64), *parts])

    def _decide(self, states: Array) -> Array:
        scores = self._network.score(states, FULL_WIDTH, with_values=False)
        probabilities, best = choose(scores.logits / self._network.sharpness, scores.starts, np.full(len(states), -1.0))
        owners = np.repeat(np.arange(len(states)), np.diff(scores.starts))
        ranked = np.lexsort((-probabilities, owners))
        ranks = np.arange(len(ranked)) - scores.starts[owners]
        tried = ranked[
            (ranks < CANDIDATES) & (probabilities[ranked] >= LEAST_PROBABILITY * probabilities[best][owners])
        ]
        tried = tried[np.bincount(owners[tried])[owners[tried]] > 1]
        if len(tried):
            merits = np.full(len(owners), -np.inf)
            merits[best] = -1e9
            gains = self._gains(states, owners[tried], scores.plans[tried].astype(np.int64))
            merits[tried] = gains + self._network.trust * np.log(probabilities[tried])
            best = choose(merits, scores.starts, np.full(len(states), -1.0))[1]
        return scores.actions[best]

    def _gains(self, states: Array, rows: Array, plans: Array) -> Array:
        """Of each action over the first of its decision: the average, less its standard error."""
        worths, rolled = self._worths(states, rows, plans, np.arange(1))
        worths = worths.repeat(self._trials, axis=1)
        again = np.isin(rows, rows[rolled])  # the others end alike
        if again.any() and self._trials > 1:
            worths[again, 1:] = self._worths(states, rows[again], plans[again], np.arange(1, self._trials))[0]
        gains = worths - worths[np.searchsorted(rows, rows)]
        return gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(self._trials)

    def _worths(self, states: Array, rows: Array, plans: Array, trials: Array) -> tuple[Array, Array]:
        """Of each action to its mover, by trial; and whether each copy rolled a die."""
        copies = Games.wrap(self.rules, take(states, np.repeat(rows, len(trials))))
        copies.deal(copies.states["stream"], np.tile(trials + 1, len(rows)))  # common dice in each trial
        streams = copies.states["stream"].copy()
        playing = np.arange(len(copies))
        chosen = plans.repeat(len(trials), axis=0)
        while len(playing):
            play_plans(copies, playing, chosen)
            playing = playing[~copies.happened("turn_end")[playing]]
            chosen = self._guide(copies[playing].states)
        worths = self._objective.standings(copies.states, tables_of(self.rules).base)
        if len(live := np.flatnonzero(~copies.over)):
            values = self._network.score(copies[live].states, NARROWEST, with_values=True).values
            worths[live] += values * (1 - 2 * copies.to_move[live])
        signs = 1 - 2 * states["to_move"][rows, None]
        return worths.reshape(len(rows), -1) * signs, copies.states["stream"] != streams
