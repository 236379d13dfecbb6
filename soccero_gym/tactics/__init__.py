"""Tactics: sixteen football words in place of the squares and buttons, for learners that have no masks.

A tactic is played up to the next roll or the end of the turn. It is always legal, it is a function of the position
alone, and it is frozen, like the observation that goes with it. docs/tactics.md says what each does.

Example:
    >>> from soccero_gym import Games
    >>> games = Games.new("basic", 4)
    >>> plays_of(games.rules, games.states, TACTICS.index("dribble")).shape
    (4, 40)
"""

from typing import Any

import numpy as np

from soccero_gym.compiling import Array, States, kernel
from soccero_gym.engine.tables import Tables
from soccero_gym.errors import InputError, shown
from soccero_gym.rules import Rules
from soccero_gym.rules.compile import tables_of
from soccero_gym.tactics.names import TACTICS
from soccero_gym.tactics.observation import ENTRIES, tactics_space, write_tactics
from soccero_gym.tactics.playing import LONGEST_PLAY, has_choice, plan_tactic

__all__ = [
    "ENTRIES",
    "LONGEST_PLAY",
    "PPO_ARGUMENTS",
    "TACTICS",
    "has_choice",
    "have_choice",
    "observe_tactics",
    "plan_tactic",
    "plays_of",
    "tactics_space",
    "write_tactics",
]

# For Stable-Baselines3's `PPO("MlpPolicy", make_vec_env(env_id, 256), **PPO_ARGUMENTS)`.
PPO_ARGUMENTS: dict[str, Any] = {
    "n_steps": 16,
    "batch_size": 512,
    "n_epochs": 2,
    "learning_rate": 0.002,
    "gamma": 0.9,
    "gae_lambda": 0.6,
    "ent_coef": 0.01,
}


@kernel
def _observe_each(states: States, tables: Tables, sides: Array, observations: Array) -> None:
    for match in range(len(states)):
        write_tactics(states[match], tables, sides[match], observations[match])


@kernel
def _plan_each(states: States, tables: Tables, tactics: Array, plays: Array) -> None:
    for match in range(len(states)):
        plan_tactic(states[match], tables, tactics[match], plays[match])


@kernel
def _mark_choices(states: States, tables: Tables, choices: Array) -> None:
    for match in range(len(states)):
        choices[match] = has_choice(states[match], tables)


def observe_tactics(rules: Rules, states: States, sides: Any = None) -> Array:
    """The "tactics" observation of each match.

    Args:
        rules: The rules of all the matches.
        states: Their states, such as `games.states`.
        sides: Who looks, for all or for each. By default the side to move, and home once a match is over.

    Returns:
        float32 of shape `(len(states), len(ENTRIES))`.
    """
    observations = np.empty((len(states), len(ENTRIES)), np.float32)
    sides = np.clip(states["to_move"] if sides is None else np.broadcast_to(sides, len(states)), 0, 1)
    _observe_each(states, tables_of(rules), sides.astype(np.int64), observations)
    return observations


def plays_of(rules: Rules, states: States, tactics: Any) -> Array:
    """The actions that a tactic plays in each match, which are legal in their order whatever the dice.

    Args:
        rules: The rules of all the matches.
        states: Their states, which are left as they are.
        tactics: An index into `TACTICS`, for all or for each.

    Returns:
        int64 of shape `(len(states), LONGEST_PLAY)`, padded with -1. A finished match has no actions.
    """
    given = np.asarray(tactics)
    if given.shape not in ((), (len(states),)) or (given.size and given.dtype.kind not in "iu"):
        raise InputError(f"tactics must be a whole number, or one for each of {len(states)} matches: {shown(tactics)}")
    if (unknown := given[(given < 0) | (given >= len(TACTICS))]).size:
        raise InputError(f"there is no tactic {unknown[0]}; they are numbered from 0 to {len(TACTICS) - 1}")
    plays = np.full((len(states), LONGEST_PLAY), -1, np.int64)
    _plan_each(states, tables_of(rules), np.broadcast_to(given, len(states)).astype(np.int64), plays)
    return plays


def have_choice(rules: Rules, states: States) -> Array:
    """Whether each match has a tactic to choose. Where it has not, every tactic plays the same, and nobody is asked."""
    choices = np.empty(len(states), bool)
    _mark_choices(states, tables_of(rules), choices)
    return choices
