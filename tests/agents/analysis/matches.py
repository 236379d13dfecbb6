"""Short matches and set positions to analyse."""

import numpy as np

from soccero_gym import Game, Rules, load_manager
from soccero_gym.replay import Replay
from tests.pitch import BASIC, action_for, setup

SHORT = Rules.basic(turns_per_half=4)


def played(rules, home, away, seed=0, names=None):
    managers = [load_manager(name, rules) for name in (home, away)]
    game, rng, moves = Game(rules, seed=seed), np.random.default_rng(seed), []
    start = game.clone()
    while not game.over:
        moves.append(int(managers[game.to_move].act([game], game.action_mask()[None], rng)[0]))
        game.step(moves[-1])
    return Replay.from_moves(start, moves, names or (home, away))


def open_goal(dice=(), rules=BASIC, **more):
    """Home 9 has the ball four squares out, with the keeper out of the way and defenders closing in."""
    away = {0: (7, 25), 4: (8, 21), 5: (11, 24), 6: (6, 23)}
    return setup(rules, {9: (9, 22)}, away, 9, dice=dice, crowd=True, **more)


def replay_of(start, *moves, names=("Home", "Away")):
    """A move is a button, or the board coordinates of a square."""
    game, numbers = start.clone(), []
    for move in moves:
        numbers.append(action_for(game, move))
        game.step(numbers[-1])
    return Replay.from_moves(start, numbers, names)
