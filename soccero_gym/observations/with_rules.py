"""What `observe_rules` appends to an observation: more entries of a vector, planes of a grid, or rows."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array
from soccero_gym.engine.names import MAX_TEAM
from soccero_gym.observations.kinds import observation_space, observe
from soccero_gym.rules import Rules
from soccero_gym.rules.board import MAX_SIDE

# Frozen, like the observations.
SWITCHES = (
    *("intercept", "more_goals", "air", "headers", "deflection", "fouls", "set_pieces", "start_kick", "offside"),
    *("referee", "goal_review", "penalty_chart", "shootout"),
)
COUNTS = {"turns_per_half": 45, "possession_turns": 16, "carry_turns": 1, "max_headers": 4, "max_free_moves": 10}
SIZES = (
    *("pitch_width", "pitch_length", "goal_width", "goal_area_width", "goal_area_depth", "penalty_area_width"),
    *("penalty_area_depth", "mark_row", "arc_width", "arc_depth", "shot_range", "players", "fewest_players"),
)
_DIGITS, _BASE = 3, 32  # of a count, where the observation holds whole numbers
_MIDDLING_SIZE = 8


class WithRules:
    """An observation with the rules appended, as a manager's `observation`: a function `(games, sides)`.

    Args:
        rules: Those of the games that it is given.
        kind: The name of an observation.
        board: Whether the board's sizes and formations follow the settings, as under `observe_rules="board"`.

    Attributes:
        space: Of one match's observation.
        appended: What follows the plain observation, along its first axis.
    """

    def __init__(self, rules: Rules, kind: str, board: bool = False) -> None:
        plain = observation_space(rules.board, kind)
        self.kind, self.board = kind, board
        parts = [_settings(rules, plain), *([_board(rules, plain)] if board else [])]
        self.appended = np.concatenate([_shaped_to_follow(plain, values, 0) for values, _ in parts])
        high = np.concatenate([_shaped_to_follow(plain, highest, 1) for _, highest in parts])
        bounds = np.concatenate([plain.low, np.zeros_like(high)]), np.concatenate([plain.high, high])
        self.space = spaces.Box(*bounds, dtype=high.dtype.type)

    def __call__(self, games: Any, sides: Array) -> Array:
        plain = observe(games.rules, games.states, self.kind, sides)
        return np.concatenate([plain, np.broadcast_to(self.appended, (len(plain), *self.appended.shape))], axis=1)


def _settings(rules: Rules, space: spaces.Box) -> tuple[list[float], list[float]]:
    """The values and their bounds. A count `n` is `n / (n + its default)`, or digits with the lowest first."""
    switches: list[float] = [bool(getattr(rules, name)) for name in SWITCHES]
    if _holds_fractions(space):
        counts = [getattr(rules, name) / (getattr(rules, name) + default) for name, default in COUNTS.items()]
    else:
        counts = [getattr(rules, name) // _BASE**digit % _BASE for name in COUNTS for digit in range(_DIGITS)]
    return switches + counts, [1.0] * len(switches) + [1.0 if _holds_fractions(space) else _BASE - 1] * len(counts)


def _board(rules: Rules, space: spaces.Box) -> tuple[list[float], list[float]]:
    """The sizes, and then x and y of each shirt in home's formation and in away's. A shirt that is not used has 0."""
    board = rules.board
    values = [getattr(board, name) for name in SIZES]
    for formation in (board.home_formation, board.away_formation):
        values += [each for square in formation for each in square] + [0, 0] * (MAX_TEAM - board.players)
    if _holds_fractions(space):
        return [n / (n + _MIDDLING_SIZE) for n in values], [1] * len(values)
    return values, [MAX_SIDE] * len(values)


def _holds_fractions(space: spaces.Box) -> bool:
    return bool(np.issubdtype(space.low.dtype, np.floating))


def _shaped_to_follow(space: spaces.Box, values: list[float], padding: int) -> Array:
    """As few slices along the space's first axis as hold the values."""
    slices = math.ceil(len(values) / math.prod(space.shape[1:]))
    shaped = np.full((slices, *space.shape[1:]), padding, space.dtype)
    shaped.flat[: len(values)] = values
    return shaped
