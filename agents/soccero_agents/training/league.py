"""The pool of frozen snapshots: whom the learner meets, how they are rated, and which is best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from soccero_agents.arena.ratings import fit, seed_points, win_matrix
from soccero_agents.managers.networks import FULL_WIDTH, Weights
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.training.config import Config, even_parts
from soccero_gym import Games, Manager, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.managers import Seated, play
from soccero_gym.seeds import stream_from

MEMORY = 300  # about how many games the learner's share of the points against a snapshot rests on
GAME_NOISE = 400  # about the standard error of a rating from one game


class Frozen(NamedTuple):
    """Weights of the run's design, as a manager under any of its rule sets."""

    design: str
    weights: Weights
    width: int = FULL_WIDTH  # of its search

    def under(self, rules: Rules) -> Manager:
        return NetworkManager(rules, self.design, self.weights, "snapshot", self.width)


class EvaluationGames(NamedTuple):
    """Games that nothing is learnt from: those that rate a snapshot, and the checks of strength."""

    opponent: Frozen | str
    games: int  # an even number, in pairs that share their dice and their rule set
    seed: int

    def play_share(self, config: Config, ours: Frozen, shard: int, shards: int) -> Array:
        """That shard's part of them. Returns our result, from -1 to 1, and our goal difference in each."""
        rng = np.random.default_rng(stream_from(self.seed, f"shard {shard}"))
        weights = np.array([weight for _, weight in config.variants] or [1.0])
        pairs = rng.multinomial(len(even_parts(self.games // 2, shards)[shard]), weights / weights.sum())
        played = [np.zeros((0, 2), np.int64)]
        for index in np.flatnonzero(pairs):
            rules, count = config.rule_sets[index], 2 * pairs[index]
            games = Games.new(rules, count // 2, int(rng.integers(2**62)))[np.arange(count) // 2]
            theirs = (
                load_manager(self.opponent, rules) if isinstance(self.opponent, str) else self.opponent.under(rules)
            )
            our_side = np.arange(count) % 2
            managers = Seated(ours.under(rules), count), Seated(theirs, count)
            seats = np.column_stack([our_side, 1 - our_side])
            for _ in play(games, managers, seats, streams=rng.bit_generator.random_raw(count), rng=rng):
                pass
            played.append(np.column_stack([games.result, -np.diff(games.score)[:, 0]]) * (1 - 2 * our_side)[:, None])
        return np.concatenate(played)


@dataclass
class Snapshot:
    frozen: Frozen
    rating: float = 0.0
    learners_share: float = 0.5


class League:
    """A snapshot's number is the count of steps at which it was taken.

    Args:
        evaluate: Plays those games, and gives what `EvaluationGames.play_share` does for each, over all shards.
    """

    def __init__(
        self, config: Config, seed: int, evaluate: Callable[[Frozen, Sequence[EvaluationGames]], list[Array]]
    ) -> None:
        self.config = config
        self.pool: dict[int, Snapshot] = {}
        self._evaluate = evaluate
        self._seed = seed
        self._points: dict[tuple[int, int], Array] = {}

    def _frozen(self, weights: Weights) -> Frozen:
        return Frozen(self.config.policy, weights, self.config.own.snapshot_width)

    def note_result(self, number: int, points: float) -> None:
        if number in self.pool:
            self.pool[number].learners_share += (points - self.pool[number].learners_share) / MEMORY

    def odds(self) -> dict[int, float]:
        """The harder the learner finds a snapshot, the more often they meet."""
        weights = {number: (1 - each.learners_share) ** 2 + 0.01 for number, each in self.pool.items()}
        return {number: weight / sum(weights.values()) for number, weight in weights.items()}

    def _rate(self, number: int, weights: Weights) -> tuple[dict[int, float], dict[tuple[int, int], Array]]:
        """Play a newcomer against the pool. Returns everyone's rating and all the points, and changes nothing."""
        points = dict(self._points)
        if not self.pool:
            return {number: 0.0}, points
        games, seed = self.config.rating_games, self._seed + number
        wanted = [EvaluationGames(each.frozen, games, seed) for each in self.pool.values()]
        played = self._evaluate(self._frozen(weights), wanted)
        points |= {(number, other): seed_points(each[:, 0]) for other, each in zip(self.pool, played, strict=True)}
        order = [*self.pool, number]
        by_place = {(order.index(a), order.index(b)): each for (a, b), each in points.items()}
        ratings = fit(win_matrix(by_place, len(order)))
        ratings += np.mean([each.rating for each in self.pool.values()]) - ratings[:-1].mean()  # the scale stays put
        return dict(zip(order, ratings.tolist(), strict=True)), points

    def admit(self, number: int, weights: Weights) -> float:
        """Add a snapshot, and return its rating. Past the pool's size, the lowest rated of the older ones leaves."""
        ratings, self._points = self._rate(number, weights)
        if len(self.pool) >= self.config.pool:
            leaver = min(self.pool, key=ratings.__getitem__)
            del self.pool[leaver]
            self._points = {pair: each for pair, each in self._points.items() if leaver not in pair}
        self.pool[number] = Snapshot(self._frozen(weights))
        for each in self.pool:
            self.pool[each].rating = ratings[each]
        return ratings[number]

    def best(self, number: int | None = None, weights: Weights | None = None) -> tuple[int, Weights]:
        """The highest rated of the pool and, if given, of weights that are not to join it.

        Of those within the noise of the top rating, the newest wins: it has learnt longest.
        """
        contenders = {key: each.frozen.weights for key, each in self.pool.items()}
        ratings = {key: each.rating for key, each in self.pool.items()}
        if number is not None and weights is not None and number not in self.pool:
            contenders[number] = weights
            ratings = self._rate(number, weights)[0]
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
        self.pool = {number: Snapshot(self._frozen(weights[number]), *rest) for number, *rest in data["pool"]}
