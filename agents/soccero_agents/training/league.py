"""The pool of frozen snapshots: whom the learner meets, how they are rated, and which is best."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from soccero_agents.arena.ratings import fit, seed_points, win_matrix
from soccero_agents.managers.common.design import Weights
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.training.config import Config
from soccero_agents.training.friendlies import Friendly, Play
from soccero_gym.compiling import Array

MEMORY = 300  # about how many games the learner's share of the points against a snapshot rests on
GAME_NOISE = 400  # about the standard error of a rating from one game


@dataclass
class Snapshot:
    manager: NetworkManager
    rating: float = 0.0
    learners_share: float = 0.5


def frozen_manager(config: Config, number: int, weights: Weights) -> NetworkManager:
    return NetworkManager(config.rules, config.policy, weights, f"{number:,}", config.own.snapshot_width)


class League:
    """A snapshot's number is the count of steps at which it was taken."""

    def __init__(self, config: Config, seed: int, play: Play) -> None:
        self.config = config
        self._play = play
        self._seed = seed
        self.pool: dict[int, Snapshot] = {}
        self._points: dict[tuple[int, int], Array] = {}

    def snapshot(self, number: int, weights: Weights) -> Snapshot:
        return Snapshot(frozen_manager(self.config, number, weights))

    def note_result(self, number: int, points: float) -> None:
        if number in self.pool:
            self.pool[number].learners_share += (points - self.pool[number].learners_share) / MEMORY

    def odds(self) -> dict[int, float]:
        """The harder the learner finds a snapshot, the more often they meet."""
        weights = {number: (1 - each.learners_share) ** 2 + 0.01 for number, each in self.pool.items()}
        return {number: weight / sum(weights.values()) for number, weight in weights.items()}

    def rate(self, number: int, newcomer: Snapshot) -> tuple[dict[int, float], dict[tuple[int, int], Array]]:
        """Play the newcomer against the pool. Returns everyone's rating and all the points, and changes nothing."""
        points = dict(self._points)
        if not self.pool:
            return {number: 0.0}, points
        games, seed = self.config.rating_games, self._seed + number
        played = self._play(newcomer.manager, [Friendly(each.manager, games, seed) for each in self.pool.values()])
        points |= {(number, other): seed_points(each.results) for other, each in zip(self.pool, played, strict=True)}
        order = [*self.pool, number]
        ratings = fit(
            win_matrix({(order.index(a), order.index(b)): each for (a, b), each in points.items()}, len(order))
        )
        ratings += np.mean([each.rating for each in self.pool.values()]) - ratings[:-1].mean()  # the scale stays put
        return dict(zip(order, ratings.tolist(), strict=True)), points

    def admit(self, number: int, weights: Weights) -> None:
        """Rate a new snapshot and add it. Past the pool's size, the lowest rated of the older ones leaves."""
        newcomer = self.snapshot(number, weights)
        ratings, self._points = self.rate(number, newcomer)
        if len(self.pool) >= self.config.pool:
            leaver = min(self.pool, key=ratings.__getitem__)
            del self.pool[leaver]
            self._points = {pair: each for pair, each in self._points.items() if leaver not in pair}
        self.pool[number] = newcomer
        for each in self.pool:
            self.pool[each].rating = ratings[each]

    def best(self, number: int | None = None, weights: Weights | None = None) -> tuple[int, Weights]:
        """The highest rated of the pool and, if given, of weights that are not to join it.

        Of those within the noise of the top rating, the newest wins: it has learnt longest.
        """
        contenders = {key: each.manager.weights for key, each in self.pool.items()}
        ratings = {key: each.rating for key, each in self.pool.items()}
        if number is not None and weights is not None and number not in self.pool:
            contenders[number] = dict(weights)
            ratings = self.rate(number, self.snapshot(number, weights))[0]
        bar = max(ratings.values()) - GAME_NOISE / math.sqrt(self.config.rating_games * len(ratings))
        winner = max(key for key, rating in ratings.items() if rating >= bar)
        return winner, contenders[winner]

    def state(self) -> dict[str, Any]:
        return {
            "pool": [[number, each.rating, each.learners_share] for number, each in self.pool.items()],
            "points": [[*pair, each.tolist()] for pair, each in self._points.items()],
        }

    def restore(self, data: dict[str, Any], weights: dict[int, Weights]) -> None:
        self._points = {(a, b): np.array(each) for a, b, each in data["points"]}
        self.pool = {
            number: Snapshot(self.snapshot(number, weights[number]).manager, *rest) for number, *rest in data["pool"]
        }
