"""What the outcomes of a roll are worth, as the goal difference that home can expect at full time.

No single evaluator suits every manager, so there are two, and `without_luck` finds the mix that fits a pairing.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from soccero_agents.analysis.rolls import Rolls
from soccero_agents.analysis.sketch import FEATURES, sketch
from soccero_agents.managers.common.layers import Layers, relu
from soccero_agents.managers.scripted import medium
from soccero_gym import Board, Games, InputError, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.toolkit import DECLARE

# For unfinished matches: the goals that the side to move can expect to gain on the other from here on.
Evaluator = Callable[[Games], Array]

LEAST_CHANCE = 0.002  # a less likely way for a turn to go on is valued where it stands
LEAST_SPREAD = 0.05  # in goals; a roll that matters less is not worth the champion's look-ahead


def leads(games: Games) -> Array:
    """Home's."""
    return np.asarray(games.score @ [1, -1])


def goal_differences(games: Games, evaluator: Evaluator) -> Array:
    """What home can expect at full time, which is known where a match is over."""
    expected = leads(games).astype(float)
    if len(rows := np.flatnonzero(~games.over)):
        gains = np.asarray(evaluator(games[rows]), float)
        if gains.shape != rows.shape or not np.isfinite(gains).all():
            raise InputError(f"an evaluator must return a finite number for each of its {len(rows)} matches")
        expected[rows] += gains * (1 - 2 * games.to_move[rows])
    return expected


@functools.cache
def _goal_model() -> Layers:
    layers = Layers(load_file(Path(__file__).with_name("goal-model-v0.safetensors")))
    layers.add("goals", layers.add("second", layers.add("first", FEATURES)), 1)
    return layers


def goal_model(games: Games) -> Array:
    """An evaluator for the start of a turn on any board. It has learnt from `medium`: see scripts/fit_goal_model.py."""
    features, attacks = sketch(games)
    layers = _goal_model()
    goals = layers("goals", relu(layers("second", relu(layers("first", features)))))[:, 0]
    return np.where(attacks == games.to_move, goals, -goals)


def after_the_turn(games: Games, evaluator: Evaluator) -> Array:
    """Like `goal_differences`, once `medium` has played on to the next declaration. Rolls on the way are averaged."""
    games = Games.wrap(games.rules.replace(shootout=False), games.states)  # it has many outcomes, and adds no goal
    guide = medium(games.rules)
    expected = np.zeros(len(games))
    origins = np.arange(len(games))
    chances = np.ones(len(games))
    while len(games):
        stops = games.over | (games.states["phase"] == DECLARE) | (chances < LEAST_CHANCE)
        np.add.at(expected, origins[stops], chances[stops] * goal_differences(games[np.flatnonzero(stops)], evaluator))
        going = np.flatnonzero(~stops)
        games, parents, probabilities = games[going].outcomes(guide.decide(games[going].states))
        origins = origins[going][parents]
        chances = chances[going][parents] * probabilities
    return expected


@functools.lru_cache(maxsize=4)
def _champion(rules: Rules) -> Any:
    return load_manager("champion-v0", rules)


def champions_value(games: Games) -> Array:
    """An evaluator for any phase on the standard board, which plans the rest of the turn.

    The champion is shown 0-0 in the first half, where it plays for goals and not for the result.
    """
    level = Games(games)
    level.states["score"] = 0
    level.states["half"] = 1
    return np.asarray(_champion(games.rules).forecast(level).goal_difference)


def standard_values(rolls: Rolls) -> Array:
    """By outcome and evaluator: the goal model's, and the champion's where the board has one."""
    outcomes = rolls.outcomes
    modelled = after_the_turn(outcomes, goal_model)
    if Board().differences(outcomes.rules.board):
        return modelled[:, None]
    variances = rolls.means(modelled**2) - rolls.means(modelled) ** 2
    matters = np.flatnonzero(variances[rolls.moves] > LEAST_SPREAD**2)
    planned = modelled.copy()
    planned[matters] = goal_differences(outcomes[matters], champions_value)
    return np.column_stack([modelled, planned])
