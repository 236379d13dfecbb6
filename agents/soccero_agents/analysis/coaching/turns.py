"""From a line, which stops at the dice, to a whole turn."""

from collections.abc import Sequence

import numpy as np

from soccero_agents.analysis.analyst import Analyst
from soccero_agents.analysis.lines import follow, handed_over, outcome_points
from soccero_agents.analysis.shots import best_aims
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.render.moves import Move, moves_from

AS_GOOD = 0.001  # in expected points


def whole_turn(analyst: Analyst, game: Game, line: Sequence[int]) -> list[Move]:
    """The line's moves, and the analyst's after a telling roll. Only a move's `before` shows how the last roll fell."""
    moves: list[Move] = []
    while True:
        moves += moves_from(game.clone(seed=0), line)
        outcomes, _, probabilities = Games([moves[-1].before]).outcomes([line[-1]])
        going = np.flatnonzero(~handed_over(outcomes, np.full(len(outcomes), moves[0].side)))
        if not len(going) or not moves[-1].button:
            return moves
        game = outcomes[int(going[_telling_roll(analyst, outcomes[going], probabilities[going])])]
        (line,) = follow(analyst, Games([game])).actions


def _telling_roll(analyst: Analyst, outcomes: Games, probabilities: Array) -> int:
    """The likeliest to score, or else the likeliest. Of equally likely ones, the lowest that does best."""
    scoring = probabilities * best_aims(outcomes)
    weights = scoring if scoring.any() else probabilities
    rows = np.flatnonzero(np.isclose(weights, weights.max()))
    points = outcome_points(analyst, outcomes[rows], outcomes.to_move[rows]) * (1 - 2 * outcomes.to_move[rows])
    return int(rows[np.argmax(points >= points.max() - AS_GOOD)])
