"""What the outcomes of a roll are worth, as the goal difference that home can expect at full time.

No single evaluator suits every manager, so there are several, and `without_luck` finds the mix that fits a pairing.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from soccero_agents.analysis.rolls import Rolls, positions
from soccero_agents.analysis.sketch import sketch
from soccero_agents.managers.common.layers import Layers, relu
from soccero_agents.managers.scripted import medium
from soccero_gym import Board, Games, InputError, Rules, load_manager
from soccero_gym.compiling import Array
from soccero_gym.toolkit import DECLARE

# For unfinished matches: the goals that the side to move can expect to gain on the other from here on.
Evaluator = Callable[[Games], Array]

MODELS = 3  # the sides are even; home is the stronger; away is
LEAST_CHANCE = 0.002  # a less likely way for a turn to go on is valued where it stands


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


def modelled_differences(rolls: Rolls) -> Array:
    """By outcome and model, in any phase: `medium` plays on to the next declaration, over every roll on the way."""
    rules = rolls.outcomes.rules.replace(shootout=False)  # it has many outcomes, and adds no goal
    return _played_on(Games.wrap(rules, rolls.outcomes.states), rolls.moves, rolls.probabilities, medium(rules))


def _played_on(games: Games, moves: Array, chances: Array, guide: Any) -> Array:
    """Many ways from one move lead to the same position, which is then valued once."""
    keys = np.column_stack([moves.astype(">u4")[:, None].view(np.uint8), positions(games)])
    _, firsts, copies = np.unique(keys.view(f"V{keys.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    games = games[firsts]
    chances = np.bincount(copies, chances)
    goes_on = ~games.over & (games.states["phase"] != DECLARE) & (chances >= LEAST_CHANCE)
    expected = np.outer(leads(games) * ~goes_on, np.ones(MODELS))
    if len(rows := np.flatnonzero(~games.over & ~goes_on)):
        expected[rows] += modelled_gains(games[rows])
    if len(rows := np.flatnonzero(goes_on)):
        going = games[rows]
        children, parents, probabilities = going.outcomes(guide.decide(going.states))
        parents = rows[parents]
        values = _played_on(children, moves[firsts][parents], chances[parents] * probabilities, guide)
        np.add.at(expected, parents, probabilities[:, None] * values)
    return expected[copies]


# The champion, for the standard board


@functools.lru_cache(maxsize=4)
def _champion(rules: Rules) -> Any:
    return load_manager("champion-v0", rules)


def champions_value(games: Games) -> Array:
    """An evaluator for any phase, which plans the rest of the turn.

    The champion is shown 0-0 in the first half, where it plays for goals and not for the result.
    """
    level = Games(games)
    level.states["score"] = 0
    level.states["half"] = 1
    return np.asarray(_champion(games.rules).forecast(level).goal_difference)


def standard_values(rolls: Rolls, sides: Array) -> Array:
    """By outcome and evaluator: the sides are even; `sides` are the stronger; the others are; the champion's view."""
    outcomes = rolls.outcomes
    even, home_stronger, away_stronger = modelled_differences(rolls).T
    columns = [even, np.where(sides, away_stronger, home_stronger), np.where(sides, home_stronger, away_stronger)]
    if not Board().differences(outcomes.rules.board):
        columns.append(goal_differences(outcomes, champions_value))
    return np.column_stack(columns)
