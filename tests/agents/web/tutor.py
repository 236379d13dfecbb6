"""A manager that can coach, and needs no training."""

import numpy as np

NAME = "tests.agents.web.tutor:Tutor"
seen = []  # the games that it was shown


class Tutor:
    """Likes the highest legal action three times as much as all the others together, and thinks the mover ahead."""

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)

    def evaluate(self, games):
        seen.extend(games)
        masks = games.action_masks()
        logits = np.zeros(masks.shape)
        favourites = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        logits[np.arange(len(games)), favourites] = np.log(3 * np.maximum(1, masks.sum(axis=1) - 1))
        return logits, np.full(len(games), 0.5)
