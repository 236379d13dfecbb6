"""A champion with a known flaw, for calibrating best responses. docs/exploiting.md has the results.

python scripts/planted_flaw.py                  measures what the flaw costs
soccero exploit scripts.planted_flaw:Flawed     asks a method to find it
"""

import argparse
from typing import Any

import numpy as np

from soccero_agents.arena import match
from soccero_agents.core import END, ball_plans, padded, play_plans
from soccero_agents.managers.networks import NARROWEST
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import Games, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.toolkit import AWAY, DECLARE, DONE, HOME, MAX_TEAM, OPEN_PLAY, SELECT, TWO

CHAMPION = "champion-v0"
WIDTH, SQUARES = 19, 513
LAST_COLUMN, FIRST_ROW = 4, 18  # of the wing, as the attack sees it
GAIN = 0.02  # by which the informed manager must expect to do better there


def is_asleep(states: Array) -> Array:
    """Whether the side to move faces a holder on that wing."""
    attack = (states["to_move"] == HOME).astype(int)
    attackers = states["square"].reshape(-1, 2, MAX_TEAM)[np.arange(len(states)), attack]
    row, column = np.divmod(np.where(attack == AWAY, SQUARES - 1 - states["ball"], states["ball"]), WIDTH)
    is_free = np.isin(states["phase"], (DECLARE, SELECT)) & (states["restart"] == OPEN_PLAY)
    return is_free & (attackers == states["ball"][:, None]).any(axis=1) & (column <= LAST_COLUMN) & (row >= FIRST_ROW)


class _Champion(NetworkManager):
    def __init__(self, rules: Rules) -> None:
        champion: Any = load_manager(CHAMPION, rules)
        super().__init__(champion.rules, champion.design, champion.weights, type(self).__name__.lower())
        self.winning = champion.winning


class Flawed(_Champion):
    """It neither blocks nor tackles while the ball is held on one wing."""

    def plan(self, states: Array) -> Array:
        plans = super().plan(states)
        asleep = is_asleep(states)
        plans[asleep] = END
        plans[asleep, 0] = SQUARES + np.where(states["phase"][asleep] == DECLARE, TWO, DONE)
        return plans


class Informed(_Champion):
    """It has been told of the flaw, and takes the ball there when the free turn is worth more than its own plan."""

    def plan(self, states: Array) -> Array:
        plans = super().plan(states)
        games = Games.wrap(self.rules, states)
        owners, actions = ball_plans(games)
        ends = games[owners]
        play_plans(ends, np.arange(len(ends)), actions)
        found = np.flatnonzero(is_asleep(ends.states) & (ends.states["turn"] < self.rules.turns_per_half - 1))
        if len(found):
            ends = ends[found]
            play_plans(ends, np.arange(len(ends)), np.tile([SQUARES + TWO, SQUARES + DONE], (len(ends), 1)))
            worths = self.network.score(ends.states, NARROWEST, True).values * np.where(
                ends.to_move == games.to_move[owners[found]], 1, -1
            )
            gains = worths - self.network.score(games[owners[found]].states, self.network.playout_width, True).values
            for index in np.argsort(gains)[np.sort(gains) > GAIN]:
                plans[owners[found[index]]] = padded(actions[found[index], None], plans.shape[1])
        return plans


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="basic")
    parser.add_argument("--games", type=int, default=400)
    arguments = parser.parse_args()
    rules = Rules.load(arguments.rules)
    for manager in (CHAMPION, Informed(rules)):
        print(match(manager, Flawed(rules), rules, arguments.games, isolate=False, luck=True), flush=True)
