"""The exact chance that a shot scores, which no analyst has a say in."""

import numpy as np

from soccero_agents.analysis.rolls import Rolls
from soccero_gym import Games
from soccero_gym.compiling import Array
from soccero_gym.toolkit import AIM, FAR_GOAL


def best_aims(games: Games) -> Array:
    """The chance of a goal from the best target in each match. It is 0 where nobody is aiming."""
    goal = np.flatnonzero(games.rules.board.zones().ravel() & FAR_GOAL)  # in the mover's frame, as actions are
    aiming = np.flatnonzero(games.states["phase"] == AIM)
    rows, targets = games[aiming].action_masks()[:, goal].nonzero()
    outcomes, aims, probabilities = games[aiming[rows]].outcomes(goal[targets])
    chances = np.zeros(len(games))
    np.maximum.at(chances, aiming[rows], np.bincount(aims, probabilities * outcomes.happened("goal"), len(rows)))
    return chances


def scoring_chances(games: Games, actions: Array) -> Array:
    """That each roll for a shot, a kick or a header ends in a goal, if the ball is then aimed at the best target."""
    outcomes, rows, probabilities = games.outcomes(actions)
    return np.bincount(rows, probabilities * best_aims(outcomes), len(games))


def expected_goals(before: Games, rolls: Rolls) -> Array:
    """By move and side: the chance of the shot that the move rolled for, before its dice fell.

    A penalty that the chart settles is won and taken within one move, so it counts only if it was won.
    """
    outcomes = rolls.outcomes
    chances = (outcomes.score - before.score[rolls.moves]).astype(float)
    charted = outcomes.happened("shot") & (before.states["phase"][rolls.moves] != AIM)
    chances[~charted] = 0
    chances[np.arange(len(outcomes)), outcomes.to_move] += best_aims(outcomes)
    alike = rolls.probabilities * (charted == charted[rolls.fell][rolls.moves])
    totals = [np.bincount(rolls.moves, alike * side, len(before)) for side in chances.T]
    return np.column_stack(totals) / np.bincount(rolls.moves, alike, len(before))[:, None]
