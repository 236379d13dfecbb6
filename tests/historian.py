import numpy as np


class Historian:
    """Plays legally, and fails unless it is handed its own seat's history, whole and in order.

    Its state is the seat's side and the positions that it has seen.
    """

    observation = "games"

    def __init__(self):
        self.longest = 0

    def initial_state(self, n):
        return np.full(n, None, object)

    def act(self, games, masks, rng, state):
        for row, game in enumerate(games):
            record = game.record
            now = (int(record["half"]), int(record["turn"]))
            side, seen = state[row] or (game.to_move, ())
            assert side == game.to_move, "it was handed the other side's memory"
            assert not seen or seen[-1] <= now, "its memory is of a later position, or of the last match"
            assert seen or now <= (1, 2), "it has lost its memory"
            state[row] = (side, (*seen, now))
            self.longest = max(self.longest, len(seen) + 1)
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1), state
