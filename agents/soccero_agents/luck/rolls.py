"""What a roll could have given, what it gave, and what each outcome is worth in goals and in points.

No single evaluator suits every manager, so there are several, and `without_luck` finds the mix that fits a pairing.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file
from scipy.special import chndtr

from soccero_agents.core import Evaluator, evaluator, expectation
from soccero_agents.luck.sketch import sketch
from soccero_agents.managers.networks import Layers, relu
from soccero_agents.managers.scripted import medium
from soccero_gym import Board, Games, InputError, Rules
from soccero_gym.compiling import Array
from soccero_gym.outcomes import position_key
from soccero_gym.states import as_bytes
from soccero_gym.toolkit import DECLARE

MANAGERS_HAVE = ("act", "forward", "predict")
MODELS = 3  # the sides are even; home is the stronger; away is
LEAST_CHANCE = 0.002  # a less likely way for a turn to go on is valued where it stands
FORESIGHT = 3  # an evaluator's goals stand for those of about this many turns
USUAL_VARIANCE = 3.0  # of a goal difference, which counts as one more game
LEAST_RATE = 0.02
GREATEST_LEAD = 1000


def positions(games: Games) -> Array:
    """The bytes of each match that tell one outcome from another."""
    return as_bytes(games.states)[:, : len(position_key(np.zeros(1, games.states.dtype)))]


class Rolls(NamedTuple):
    """Every outcome of some moves, in the order of the moves."""

    outcomes: Games
    moves: Array  # the move that each outcome belongs to
    probabilities: Array
    fell: Array  # whether it is the one that happened

    @classmethod
    def of(cls, before: Games, actions: Array, after: Games) -> Self:
        """The legal `actions` turned `before` into `after`.

        What fell is found among the outcomes and valued as one of them, so no evaluator sees the real dice.
        """
        outcomes, moves, probabilities = before.outcomes(actions)
        fell = (positions(outcomes) == positions(after)[moves]).all(axis=1)
        if np.count_nonzero(fell) != len(before):
            raise InputError("each match of `after` must be the same one of `before`, one action later")
        return cls(outcomes, moves, probabilities, fell)

    @classmethod
    def none(cls, rules: Rules) -> Self:
        return cls(Games.new(rules, 0), np.empty(0, int), np.empty(0), np.empty(0, bool))

    @property
    def surprises(self) -> Array:
        """A move's luck is the sum of these times the values of its outcomes. Whatever those are, its mean is 0."""
        return self.fell - self.probabilities

    def means(self, values: Array) -> Array:
        """By move, from a value for each outcome."""
        return np.bincount(self.moves, self.probabilities * values)

    def luck(self, values: Array) -> Array:
        """By move: the value of what fell, less the mean over what could have fallen."""
        return np.asarray(values[self.fell] - self.means(values))


def leads(games: Games) -> Array:
    """Home's."""
    return np.asarray(games.score @ [1, -1])


def leads_by(source: Any, rules: Rules) -> Callable[[Games], Array]:
    """The goal difference that home can expect at full time, by a manager's opinion or by a function for the goals."""
    is_manager = isinstance(source, type | Evaluator) or any(hasattr(source, each) for each in MANAGERS_HAVE)
    if is_manager or not callable(source):
        opinion = evaluator(source, rules)
        if not opinion.has_values:
            raise InputError(f"{opinion.name} has a policy but no values, so it cannot say what a roll was worth")
        return opinion.leads
    return functools.partial(_leads_with, source)


def _leads_with(goals_to_come: Callable[[Games], Any], games: Games) -> Array:
    expected = leads(games).astype(float)
    if len(rows := np.flatnonzero(~games.over)):
        answer = goals_to_come(live := games[rows])
        if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 2:  # logits and results
            answer = evaluator(lambda _: answer, games.rules)(live, logits=False).goals
        gains = np.asarray(answer, float)
        if gains.shape != rows.shape or not np.isfinite(gains).all():
            raise InputError(f"an evaluator must return a finite number for each of its {len(rows)} matches")
        expected[rows] += gains * (1 - 2 * games.to_move[rows])
    return expected


# The goal models, for any board. scripts/fit_goal_model.py makes them.


def model_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}-v0.safetensors")


@functools.cache
def _model(name: str, inputs: int) -> Layers:
    layers = Layers(load_file(model_path(name)))
    layers.add("goals", layers.add("second", layers.add("first", inputs)), 1)
    return layers


def _goals(name: str, features: Array) -> Array:
    layers = _model(name, features.shape[1])
    return layers("goals", relu(layers("second", relu(layers("first", features)))))[:, 0]


def modelled_gains(games: Games) -> Array:
    """By unfinished match and model: the goals that home can expect to gain, from the start of a turn."""
    features, attacks = sketch(games)
    signs = 1 - 2 * attacks
    even = _goals("even", features)
    uneven = [_goals("uneven", np.column_stack([features, edges]).astype(np.float32)) for edges in (signs, -signs)]
    return np.asarray(np.column_stack([even, *uneven]) * signs[:, None])


def modelled_differences(outcomes: Games, chances: Array) -> Array:
    """By outcome and model, in any phase: `medium` plays on to the next declaration, over every roll on the way."""
    rules = outcomes.rules.replace(shootout=False)  # it has many outcomes, and adds no goal
    games, guide = Games.wrap(rules, outcomes.states), medium(rules)
    stands = _stands(games, chances)
    expected, going = np.empty((len(games), MODELS)), np.flatnonzero(~stands)
    expected[stands] = _modelled_leads(games[np.flatnonzero(stands)])
    expected[going] = expectation(
        games[going],
        lambda live: guide.decide(live.states),
        lambda ends: _modelled_leads(ends.games),
        turns=None,
        stop=lambda at: _stands(at.games, at.chances * chances[going[at.roots]]),
    )
    return expected


def _stands(games: Games, chances: Array) -> Array:
    return np.asarray(games.over | (games.states["phase"] == DECLARE) | (chances < LEAST_CHANCE))


def _modelled_leads(games: Games) -> Array:
    expected = np.outer(leads(games), np.ones(MODELS))
    if len(rows := np.flatnonzero(~games.over)):
        expected[rows] += modelled_gains(games[rows])
    return expected


# The champion, for the standard board


@functools.lru_cache(maxsize=4)
def _champion(rules: Rules) -> Evaluator:
    return evaluator("champion-v0", rules)


def champions_value(games: Games) -> Array:
    """The goals to come, in any phase: it plans the rest of the turn.

    The champion is shown 0-0 in the first half, where it plays for goals and not for the result.
    """
    level = Games(games)
    level.states["score"] = 0
    level.states["half"] = 1
    return _champion(games.rules)(level, logits=False).goals


def standard_values(rolls: Rolls, sides: Array) -> Array:
    """By outcome and evaluator: the sides are even; `sides` are the stronger; the others are; the champion's view."""
    outcomes = rolls.outcomes
    even, home_stronger, away_stronger = modelled_differences(outcomes, rolls.probabilities).T
    columns = [even, np.where(sides, away_stronger, home_stronger), np.where(sides, home_stronger, away_stronger)]
    if not Board().differences(outcomes.rules.board):
        columns.append(_leads_with(champions_value, outcomes))
    return np.column_stack(columns)


class ScoringRates(NamedTuple):
    """The goals a match of two Poisson scorers, whose difference has the mean and variance of a pairing's."""

    ours: float
    theirs: float

    @classmethod
    def of(cls, goal_differences: Array) -> Self:
        games = len(goal_differences) + 1
        mean = goal_differences.sum() / games
        variance = max(abs(mean), (((goal_differences - mean) ** 2).sum() + USUAL_VARIANCE) / games)
        return cls(max(LEAST_RATE, (variance + mean) / 2), max(LEAST_RATE, (variance - mean) / 2))

    def expected_points(self, leads: Array, turns_left: Array, match_turns: int) -> Array:
        """From 0 to 1. A lead of 1.3 is a lead of 2 in three cases of ten, and otherwise of 1."""
        leads = np.clip(leads, -GREATEST_LEAD, GREATEST_LEAD)
        below = np.floor(leads)
        cases, index = np.unique(below + 1j * turns_left, return_inverse=True)  # the few distinct pairs of the two
        share = (np.maximum(cases.imag - FORESIGHT, 0) + 1e-6) / match_turns
        lower, upper = (self._points(cases.real + more, share)[index] for more in (0, 1))
        return np.asarray(lower + (leads - below) * (upper - lower))

    def _points(self, leads: Array, share: Array) -> Array:
        return (self._leads_at_the_end(leads, share) + self._leads_at_the_end(leads + 1, share)) / 2

    def _leads_at_the_end(self, leads: Array, share: Array) -> Array:
        """The chance, with that share of the match left. Skellam's distribution is a non-central chi-squared one."""
        ours, theirs = 2 * self.ours * share, 2 * self.theirs * share
        stays_ahead = 1 - chndtr(theirs, 2 * np.maximum(leads, 1), ours)
        gets_ahead = chndtr(ours, 2 * np.maximum(1 - leads, 1), theirs)
        return np.where(leads > 0, stays_ahead, gets_ahead)
