"""Who is ahead: expected points as the chances of a win, a draw and a defeat between equal sides."""

from typing import NamedTuple

import numpy as np
from scipy.special import ive

from soccero_agents.analysis.chances import ScoringRates
from soccero_agents.managers.common.clock import GOALS_A_TURN
from soccero_gym import Game, Games
from soccero_gym.compiling import Array
from soccero_gym.render.words import SIDES, capital, result

LEADS = np.arange(-60, 61)
VERDICTS = ((0.95, "has all but won"), (0.75, "is well ahead"), (0.62, "is ahead"), (0.54, "has a slight edge"))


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
