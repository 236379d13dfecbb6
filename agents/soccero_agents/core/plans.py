"""Plans, which are rows of actions padded with END; a decision's scored options; and choosing among those."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from soccero_gym import Games
from soccero_gym.compiling import Array, Indices, kernel
from soccero_gym.toolkit import AIM, AWAY, DONE, RUN, SELECT

# A plan is a side's actions up to the next roll or the end of the turn.

END = -1  # pads a plan

# For each unfinished match, an action or a plan. It may change the `Games` that it is given.
Policy = Callable[[Games], Array]


class Plans(NamedTuple):
    """Some plans, of any matches. A plan is a row of actions, padded with `END`."""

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
    """The plans, each filled with `END` to that length."""
    return np.pad(plans, ((0, 0), (0, length - plans.shape[1])), constant_values=END)


def play_plans(games: Games, rows: Indices, plans: Array) -> None:
    """A plan for each of the rows, in place."""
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


# Options, and drawing one for each decision.


class Scores(NamedTuple):
    """The options of decision `i` are the entries from `starts[i]` up to `starts[i + 1]`."""

    logits: Array
    plans: Array  # an option's actions up to the next roll or the end of the turn, padded with END
    starts: Array
    values: Array  # the return that the mover expects; empty unless asked for

    @property
    def actions(self) -> Array:
        """Each option's first action."""
        return self.plans[:, 0].astype(np.int64)

    @property
    def owners(self) -> Array:
        """The decision of each option."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def best(self, merits: Array, most: int | Array) -> Array:
        """Each decision's options of the highest merit, best first. `most` is one number, or one a decision."""
        owners = self.owners
        ranked = np.lexsort((-merits, owners))
        return ranked[
            np.arange(len(ranked)) - self.starts[owners] < np.broadcast_to(most, len(self.starts) - 1)[owners]
        ]


def legal_scores(logits: Array, masks: Array, values: Array) -> Scores:
    """Every legal action as an option, from logits by match and action."""
    starts = np.concatenate([[0], np.cumsum(masks.sum(axis=1))])
    return Scores(logits[masks], masks.nonzero()[1][:, None], starts, values)


@kernel
def _choose(logits: Array, starts: Array, draws: Array, probabilities: Array, chosen: Array) -> None:
    for row in range(len(chosen)):
        best = starts[row]
        total = 0.0
        for option in range(starts[row], starts[row + 1]):
            best = option if logits[option] > logits[best] else best
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] = np.exp(np.float64(logits[option] - logits[best]))
            total += probabilities[option]
        chosen[row] = best
        below = 0.0
        for option in range(starts[row], starts[row + 1]):
            probabilities[option] /= total
            chosen[row] = option if below <= draws[row] and probabilities[option] > 0 else chosen[row]
            below += probabilities[option]


def choose(logits: Array, starts: Array, draws: Array) -> tuple[Array, Array]:
    """The softmax of each decision's options, and the one that its draw from 0 to 1 picks, or the best for -1."""
    probabilities = np.empty(len(logits))
    chosen = np.empty(len(draws), np.int64)
    _choose(logits, starts, draws, probabilities, chosen)
    return probabilities, chosen
