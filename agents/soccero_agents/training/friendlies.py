"""Games that nothing is learnt from: those that rate a snapshot, and the checks of strength."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from soccero_agents.arena import match
from soccero_agents.managers.trained import NetworkManager
from soccero_agents.training.config import even_parts
from soccero_gym.seeds import stream_from


class Friendly(NamedTuple):
    opponent: Any  # a manager, or its name
    games: int  # an even number
    seed: int

    def share(self, shard: int, shards: int) -> "Friendly":
        games = 2 * len(even_parts(self.games // 2, shards)[shard])
        return Friendly(self.opponent, games, stream_from(self.seed, f"shard {shard}") >> 16)


class Tally(NamedTuple):
    results: list[int]  # +1, 0 or -1 for each game, in pairs that share their dice
    goal_difference: int

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls([each for part in parts for each in part.results], sum(part.goal_difference for part in parts))


Play = Callable[[NetworkManager, Sequence[Friendly]], list[Tally]]


def play_friendly(manager: NetworkManager, friendly: Friendly) -> Tally:
    if not friendly.games:
        return Tally([], 0)
    played = match(manager, friendly.opponent, manager.rules, friendly.games, friendly.seed, workers=1)
    return Tally(list(played["pairings"][0]["results"]), played["goals_for"] - played["goals_against"])
