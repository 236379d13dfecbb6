"""Chances that no analyst has a say in: that a shot scores, and that a side with so many expected points wins."""

from typing import NamedTuple

import numpy as np
from scipy.special import ive

from soccero_agents.core.units import GOALS_A_TURN
from soccero_agents.luck.rolls import Rolls, ScoringRates
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.render.words import SIDES, capital, result
from soccero_gym.toolkit import AIM, FAR_GOAL, SHOOT

LEADS = np.arange(-60, 61)
VERDICTS = ((0.95, "has all but won"), (0.75, "is well ahead"), (0.62, "is ahead"), (0.54, "has a slight edge"))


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


def shot_chances(games: Games) -> Array:
    """That the side to move scores if it shoots at once. It is 0 where it may not."""
    shoot = games.rules.board.squares + SHOOT
    rows, chances = np.flatnonzero(games.action_masks()[:, shoot]), np.zeros(len(games))
    chances[rows] = scoring_chances(games[rows], np.full(len(rows), shoot))
    return chances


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


class Chances(NamedTuple):
    home: float
    draw: float
    away: float


def percent(chance: float) -> str:
    """Only what is certain is 0% or 100%."""
    whole = round(100 * chance)
    return f"{whole if abs(chance - round(chance)) < 1e-9 else min(99, max(1, whole))}%"


def turns_left(games: Games) -> Array:
    half = games.rules.turns_per_half
    return np.asarray((3 - games.states["half"].astype(int)) * half - np.minimum(games.states["turn"], half))


def points_of_leads(games: Games, leads: Array) -> Array:
    """Home's expected points in unfinished matches, from the goal difference that it can expect."""
    turns = 2 * games.rules.turns_per_half
    rate = GOALS_A_TURN * turns / 2
    return ScoringRates(rate, rate).expected_points(leads, turns_left(games), turns)


def chances_of(game: Game, points: float) -> Chances:
    """A draw is as likely as it is for two Poisson scorers, from the lead that gives home those points."""
    draw = 0.0
    if game.over:
        draw = float(game.winner is None)
    elif not game.rules.shootout:
        draws = ive(LEADS, GOALS_A_TURN * max(0, turns_left(Games([game]))[0] - 1))
        draw = min(float(np.interp(points, np.cumsum(draws) - draws / 2, draws)), 2 * points, 2 - 2 * points)
    return Chances(points - draw / 2, draw, 1 - points - draw / 2)


def standing(game: Game, points: float) -> str:
    """Such as "Level: 41% that home wins, 39% that away wins, 20% for a draw"."""
    if game.over:
        return capital(result(game))
    leader = SIDES[points < 0.5]
    verdict = next((f"{leader} {words}" for least, words in VERDICTS if max(points, 1 - points) >= least), "level")
    home, draw, away = map(percent, chances_of(game, points))
    draws = "" if game.rules.shootout else f", {draw} for a draw"
    return capital(f"{verdict}: {home} that home wins, {away} that away wins{draws}")
