"""Collecting finished blocks, in whatever order they come."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from soccero_agents.analysis import without_luck
from soccero_agents.arena.games import Played
from soccero_agents.arena.plan import BLOCK_GAMES, Block, Pair, Plan, checked_games
from soccero_agents.arena.ratings import seed_points, tells_apart, tells_apart_unbounded
from soccero_agents.arena.statistics import HEAT_MAPS, TALLIES
from soccero_gym.compiling import Array

MOST_COMPLAINTS = 1000


class Pairing:
    """The games between two entrants, in their order, seen from the first."""

    def __init__(self) -> None:
        self.wanted = 0
        self.results: list[int] = []
        self.goals: list[list[int]] = []
        self.forfeited: list[int] = []
        self.luck: list[Array] = []  # by block
        self.early: dict[int, Played] = {}  # blocks that came before those that precede them
        self.decided = False

    def points(self) -> Array:
        return seed_points(self.results)

    def goal_differences(self) -> Array:
        return np.subtract(*np.transpose(self.goals))

    def adjusted(self, in_order: bool = False) -> tuple[Array, Array]:
        """Each game's points and goal difference without its luck. `in_order` uses no later game to adjust one."""
        return without_luck(
            np.array(self.results), self.goal_differences(), np.concatenate(self.luck), in_order=in_order
        )

    def adjusted_points(self, in_order: bool = False) -> Array:
        """By seed, like `points`."""
        return self.adjusted(in_order)[0].reshape(-1, 2).sum(axis=1)


class Scoresheet:
    """Blocks count in their own order, so where a sequential test stops does not depend on the workers."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.pairings = {pair: Pairing() for pair in plan.pairings}
        self.tallies: list[Counter[str]] = [Counter() for _ in plan.entrants]
        self.heat = np.zeros((len(plan.entrants), len(HEAT_MAPS), plan.rules.board.squares), np.int64)
        self.complaints: list[dict[Block, str]] = [{} for _ in plan.entrants]

    def extend(self, games: Mapping[Pair, int]) -> list[Block]:
        """The blocks that bring these pairings to so many games.

        Every pairing advances together, so an interrupted tournament has a little of each.
        """
        blocks = []
        for pair, count in games.items():
            pairing = self.pairings[pair]
            starts = range(pairing.wanted, checked_games(count, len(games)), BLOCK_GAMES)
            blocks += [Block(*pair, first, min(BLOCK_GAMES, int(count) - first)) for first in starts]
            pairing.wanted = max(pairing.wanted, int(count))
        return sorted(blocks, key=lambda block: block.first)

    def needs(self, block: Block) -> bool:
        pairing = self.pairings[block.a, block.b]
        return not pairing.decided and block.first >= len(pairing.results) and block.first not in pairing.early

    @property
    def games_wanted(self) -> int:
        return sum(each.wanted for each in self.pairings.values())

    @property
    def games_settled(self) -> int:
        return sum(each.wanted if each.decided else len(each.results) for each in self.pairings.values())

    def add(self, played: Played) -> None:
        block = Block(*played["block"])
        pairing = self.pairings[block.a, block.b]
        if self.needs(block):
            pairing.early[block.first] = played
        while not pairing.decided and len(pairing.results) in pairing.early:
            self._count(pairing, pairing.early.pop(len(pairing.results)))
            pairing.decided = self.plan.until and self._tells_apart(pairing)

    def _tells_apart(self, pairing: Pairing) -> bool:
        if self.plan.luck:
            return tells_apart_unbounded(pairing.adjusted_points(in_order=True))
        return tells_apart(pairing.points())

    def _count(self, pairing: Pairing, played: Played) -> None:
        block = Block(*played["block"])
        pairing.results += played["results"]
        pairing.goals += played["goals"]
        pairing.forfeited += [block.first + game for game in played["forfeited"]]
        if self.plan.luck:
            pairing.luck.append(np.array(played["luck"], float))
        for seat, entrant in enumerate((block.a, block.b)):
            self.tallies[entrant].update({name: played["tallies"][seat][name] for name in TALLIES})
            self.heat[entrant] += played["heat"][seat]
            if played["complaints"][seat] and len(self.complaints[entrant]) < MOST_COMPLAINTS:
                self.complaints[entrant][block] = played["complaints"][seat]
