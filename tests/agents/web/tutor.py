"""A manager that can coach, and needs no training."""

from types import SimpleNamespace

import numpy as np

NAME = "tests.agents.web.tutor:Tutor"
seen = []  # the games that it was shown


class Tutor:
    """Likes the highest legal action three times as much as all the others together, and thinks the mover ahead."""

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)

    def assess(self, games):
        seen.extend(games)
        (game,) = games
        *others, favourite = game.legal_actions()
        chances = np.zeros((1, game.rules.board.actions))
        chances[0, others], chances[0, favourite] = 0.25 / max(1, len(others)), 0.75 if others else 1
        return SimpleNamespace(probabilities=chances, outlook=np.array([0.5]))
