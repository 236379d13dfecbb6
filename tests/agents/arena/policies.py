"""Users' managers, good and bad."""

import time

import numpy as np


class Lowest:
    def act(self, observations, masks, rng):
        print("chatter")
        return masks.argmax(axis=1)


class Dice:
    observation = "grid"

    def act(self, observations, masks, rng):
        return np.argmax(rng.random(masks.shape) * masks, axis=1)


def highest(observation, action_mask):
    return np.flatnonzero(action_mask)[-1]


class Illegal:
    def act(self, observations, masks, rng):
        return np.where(np.arange(len(masks)) % 2, masks.argmin(axis=1), 9999)


class RaisesAway:
    observation = "game"

    def act(self, games, masks, rng):
        if any(game.to_move == 1 for game in games):
            raise RuntimeError("no <b>away</b> games")
        return masks.argmax(axis=1)


class Slow:
    def act(self, observations, masks, rng):
        time.sleep(0.002)
        return masks.argmax(axis=1)


class Broken:
    def __init__(self):
        raise OSError("no weights")
