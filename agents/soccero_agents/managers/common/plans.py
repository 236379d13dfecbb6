"""Plans as rows of actions, padded with END: playing them, and listing those that need no value to be found."""

from typing import NamedTuple

import numpy as np

from soccero_agents.managers.common.design import END
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.toolkit import AIM, AWAY, DONE, RUN, SELECT


class Plans(NamedTuple):
    owners: Array  # the row of each one's match
    actions: Array

    def join(self, others: "Plans") -> "Plans":
        """In the order of their owners, and these first."""
        length = max(self.actions.shape[1], others.actions.shape[1])
        owners = np.concatenate([self.owners, others.owners])
        order = np.argsort(owners, kind="stable")
        actions = np.concatenate([padded(each.actions, length) for each in (self, others)], dtype=np.int64)
        return Plans(owners[order], actions[order])


def padded(plans: Array, length: int) -> Array:
    return np.pad(plans, ((0, 0), (0, length - plans.shape[1])), constant_values=END)


def play_plans(games: Games, rows: Array, plans: Array) -> None:
    for actions in plans.T:
        going = actions != END
        if not going.any():
            return
        games.step(actions[going], rows[going])


def ball_plans(games: Games) -> Plans:
    """Every way to end the turn by playing the ball, by one straight carry, or by holding it."""
    squares = games.rules.board.actions - DONE - 1
    states = games.states
    everyone = np.arange(len(games))
    ball = np.where(states["to_move"] == AWAY, squares - 1 - states["ball"], states["ball"]) % squares
    keeps = (states["phase"] == SELECT) & games.action_masks()[everyone, ball]
    selected = Games(games)
    selected.deal(1, 0)  # a copy may have no dice
    selected.step(ball[keeps], everyone[keeps])
    runner = selected.states["runner"]
    carries = (selected.states["phase"] == RUN) & (selected.states["square"][everyone, runner] == states["ball"])
    owners, targets = (selected.action_masks()[:, :squares] & (carries | (states["phase"] == AIM))[:, None]).nonzero()
    ends = selected[owners]
    ends.step(targets)
    last = np.where(ends.states["phase"] == SELECT, squares + DONE, END)
    direct = np.column_stack([targets, last, np.full(len(owners), END)])
    actions = np.where(keeps[owners, None], np.column_stack([ball[owners], targets, last]), direct)
    return Plans(owners, actions).join(Plans(everyone[keeps], np.full((keeps.sum(), 1), squares + DONE)))
