"""What is to be played, cut into blocks that give the same games wherever and whenever they are played."""

import importlib.metadata
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

from soccero_agents.analysis import LUCK_VERSION
from soccero_agents.arena.entrants import FORFEIT_AFTER, Entrant
from soccero_gym import InputError, Rules, __version__
from soccero_gym.errors import positive_number, whole_number
from soccero_gym.seeds import stream_from

BLOCK_GAMES = 100
MAX_GAMES = 10_000_000  # in all

Pair = tuple[int, int]  # of entrants, by index


class Block(NamedTuple):
    """Games `first` to `first + games - 1` between two entrants. `a` is at home in the even ones."""

    a: int
    b: int
    first: int
    games: int


@dataclass(frozen=True)
class Plan:
    rules: Rules
    entrants: tuple[Entrant, ...]
    pairings: tuple[Pair, ...]
    games: int  # a pairing; the cap, with `until`
    seed: int
    agents: int = 0  # in an evaluation, how many of the first entrants are being measured
    until: bool = False
    luck: bool = False
    seconds_per_turn: float | None = None
    forfeit_after: float = FORFEIT_AFTER
    isolate: bool = True
    replays: bool = False
    paired: bool = True  # off only for a manager against itself, where a swapped game would be the same game

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0))
        object.__setattr__(self, "games", checked_games(self.games, len(self.pairings)))
        positive_number("forfeit_after", self.forfeit_after)
        if self.seconds_per_turn is not None:
            positive_number("seconds_per_turn", self.seconds_per_turn)

    def to_data(self) -> dict[str, Any]:
        """All that the games depend on."""
        return {
            "rules_name": str(self.rules),
            "rules": self.rules.to_data(),
            "entrants": [{"name": each.name, "sha256": each.fingerprint} for each in self.entrants],
            "pairings": [list(pairing) for pairing in self.pairings],
            "games": self.games,
            "seed": self.seed,
            "until": self.until,
            "seconds_per_turn": self.seconds_per_turn,
            "replays": self.replays,
            **({"luck": LUCK_VERSION} if self.luck else {}),
        }


def checked_games(games: int, pairings: int) -> int:
    """A number of games for each of so many pairings."""
    games = whole_number("games", games, 2, MAX_GAMES // pairings)
    if games % 2:
        raise InputError(f"games must be even, because each is played again with sides swapped; not {games}")
    return games


def dice_seed(seed: int, game: int) -> int:
    """The seed of `Game` in that game of every pairing. Games 2k and 2k + 1 share it."""
    return stream_from(seed, f"game {game // 2}") >> 16  # 48 bits survive a spreadsheet


def versions() -> dict[str, str]:
    others = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "choix")}
    return {"soccero_gym": __version__, "python": sys.version.split()[0], **others}
