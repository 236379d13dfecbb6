"""`NAME+search`: it plays on to the end of the turn, on copies with fresh dice, and then asks its value."""

from collections.abc import Callable

import numpy as np

from soccero_agents.managers.common.choosing import choose
from soccero_agents.managers.common.design import FULL_WIDTH, Network
from soccero_agents.managers.common.objective import Objective
from soccero_gym.compiling import Array, kernel
from soccero_gym.errors import whole_number
from soccero_gym.managers import StateManager
from soccero_gym.states import take
from soccero_gym.toolkit import OVER, STREAM_STEP, events, move, scramble, tables_of

CANDIDATES = 4
LEAST_PROBABILITY = 0.02  # a less likely action is not tried
BATCH = 32


@kernel
def _play(copies: Array, tables: Array, rows: Array, plans: Array, ended: Array) -> None:
    for index in range(len(rows)):
        for action in plans[index]:
            if action >= 0:
                move(copies[rows[index]], tables[0], int(action))
        ended[index] = copies[rows[index]].events & events.TURN_END != 0


@kernel
def _reseed(copies: Array, trials: Array) -> None:
    """Each action of a decision meets the same dice in its nth trial."""
    for row in range(len(copies)):
        copies[row].stream = scramble(copies[row].stream + np.uint64(trials[row] + 1) * STREAM_STEP)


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
        worths, again = worths.repeat(self._trials, axis=1), np.isin(rows, rows[rolled])  # the others end alike
        if again.any() and self._trials > 1:
            worths[again, 1:] = self._worths(states, rows[again], plans[again], np.arange(1, self._trials))[0]
        gains = worths - worths[np.searchsorted(rows, rows)]
        return gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(self._trials)

    def _worths(self, states: Array, rows: Array, plans: Array, trials: Array) -> tuple[Array, Array]:
        """Of each action to its mover, by trial; and whether each copy rolled a die."""
        copies, tables = take(states, np.repeat(rows, len(trials))), tables_of(self.rules).base
        _reseed(copies, np.tile(trials, len(rows)))
        seeds, playing, chosen = copies["stream"].copy(), np.arange(len(copies)), plans.repeat(len(trials), axis=0)
        while len(playing):
            ended = np.empty(len(playing), bool)
            _play(copies, tables, playing, chosen, ended)
            playing = playing[~ended]
            chosen = self._guide(take(copies, playing))
        worths = self._objective.standings(copies, tables)
        if len(live := np.flatnonzero(copies["phase"] != OVER)):
            values = self._network.score(take(copies, live), 1, with_values=True).values
            worths[live] += values * (1 - 2 * copies["to_move"][live])
        return worths.reshape(len(rows), -1) * (1 - 2 * states["to_move"][rows, None]), copies["stream"] != seeds
