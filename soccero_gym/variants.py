"""A family of rule sets on the standard pitch: `sample` some to train on, and test on the `held_out` ones.

Both are frozen: the same arguments give the same rules in every release.
"""

import functools
import itertools
from typing import Any

from soccero_gym.errors import whole_number
from soccero_gym.rules import Board, Rules
from soccero_gym.seeds import stream_from

__all__ = ["held_out", "is_variant_board", "sample"]

MAX_SAMPLE = 10_000

# By line, from the back: its row, and its share of the field players.
_FORMATIONS = {
    "flat": ((4, 4), (8, 4), (11, 2)),
    "deep": ((3, 5), (6, 3), (10, 2)),
    "high": ((6, 3), (9, 3), (12, 4)),
    "layered": ((4, 3), (7, 2), (9, 3), (11, 2)),
    "split": ((3, 5), (12, 5)),
    "midfield": ((5, 2), (8, 6), (11, 2)),
}
_SWITCHES = {
    "offside": ("offside",),
    "intercept": ("intercept",),
    "more_goals": ("more_goals",),
    "air": ("air", "headers"),
    "deflection": ("deflection",),
    "fouls": ("fouls",),
    "set_pieces": ("set_pieces", "start_kick"),
}
_DRAWN: dict[str, tuple[Any, ...]] = {
    "carry_turns": (0, 1, 2),
    "possession_turns": (6, 8, 12, 16),
    "shot_range": (8, 10, 12),
    "goal_width": (3, 5),
    "players": (7, 8, 10, 11),
    "formation": ("flat", "deep", "high", "layered"),
    **dict.fromkeys(_SWITCHES, (False, True)),
}
# Combinations that are never drawn. The first two give under a goal a match, and the others are kept for testing.
_NEVER_DRAWN: tuple[dict[str, Any], ...] = (
    {"carry_turns": 0, "goal_width": 3},
    {"carry_turns": 0, "shot_range": 8},
    {"carry_turns": 0, "players": 7},
    {"carry_turns": 2, "possession_turns": 6},
    {"goal_width": 3, "shot_range": 8},
    {"air": True, "offside": False, "players": 11},
)
# carry_turns, possession_turns, shot_range, goal_width, players, formation, and the switches that are on
_HELD_OUT = (
    (1, 5, 12, 5, 11, "flat", "offside"),
    (0, 10, 12, 5, 11, "deep", "offside"),
    (3, 12, 12, 5, 11, "high", "offside intercept"),
    (1, 16, 7, 5, 11, "layered", "offside"),
    (1, 16, 12, 7, 11, "flat", "offside intercept"),
    (1, 12, 10, 5, 6, "flat", "offside"),
    (2, 8, 12, 3, 9, "midfield", "more_goals"),
    (1, 8, 9, 5, 10, "split", "offside intercept air deflection fouls set_pieces"),
    (0, 5, 11, 7, 9, "split", "air fouls"),
    (3, 10, 9, 7, 6, "midfield", "offside intercept deflection set_pieces"),
    (2, 14, 7, 7, 8, "high", "offside more_goals air set_pieces"),
    (2, 5, 11, 3, 9, "deep", "offside air fouls set_pieces"),
    (0, 12, 12, 5, 7, "layered", "offside fouls"),
    (2, 6, 10, 5, 10, "deep", "offside intercept deflection"),
    (1, 12, 8, 3, 8, "high", "offside more_goals"),
    (1, 16, 12, 5, 11, "flat", "intercept air deflection fouls set_pieces"),
)


def sample(n: int, seed: int = 0) -> list[Rules]:
    """Distinct variants to train on. None of them is held out, and a longer list begins with a shorter one.

    Args:
        n: How many, up to 10,000. One batch holds up to 256.
        seed: Chooses them.

    Example:
        >>> envs = gymnasium.make_vec("Soccero/Basic-v0", 512, observation="squares", rules=sample(64, seed=0))
    """
    n, seed = whole_number("n", n, 1, MAX_SAMPLE), whole_number("seed", seed, 0)
    found: dict[Rules, None] = {}
    for draw in itertools.count():
        if len(found) == n:
            break
        drawn = {key: each[stream_from(seed, f"variant {draw} {key}") % len(each)] for key, each in _DRAWN.items()}
        if not any(kept.items() <= drawn.items() for kept in _NEVER_DRAWN):
            values = [value for key, value in drawn.items() if key not in _SWITCHES]
            values.append(" ".join(key for key in _SWITCHES if drawn[key]))
            found[_variant(*values)] = None
    return list(found)


@functools.cache
def held_out() -> tuple[Rules, ...]:
    """Sixteen variants to test on. Twelve have a value that `sample` never draws, and four a combination."""
    return tuple(_variant(*row) for row in _HELD_OUT)


def is_variant_board(board: Board) -> bool:
    """Whether it is one of the family's boards, which all have line-ups of their own."""
    has_line_up = any(board.home_formation == _line_up(name, board.players) for name in _FORMATIONS)
    return has_line_up and not {"pitch_width", "pitch_length"} & set(board.differences(Board()))


def _variant(carry: int, possession: int, reach: int, goal: int, players: int, formation: str, on: str) -> Rules:
    switches = {setting: name in on.split() for name, settings in _SWITCHES.items() for setting in settings}
    board = _board(reach, goal, players, formation)
    return Rules(**switches, carry_turns=carry, possession_turns=possession, board=board)


@functools.cache
def _board(reach: int, goal: int, players: int, formation: str) -> Board:
    sizes = {"shot_range": reach, "goal_width": goal, "goal_area_width": goal + 2, "players": players}
    return Board.checked({**sizes, "fewest_players": min(7, players - 1), "formation": _line_up(formation, players)})


def _line_up(formation: str, players: int) -> tuple[tuple[int, int], ...]:
    """The keeper, and each line spread evenly across the pitch."""
    squares, shares = [(9, 1)], 0
    for row, share in _FORMATIONS[formation]:
        shares += share
        count = (shares * (players - 1) + 5) // 10 + 1 - len(squares)
        squares += [((36 * place + count + 1) // (2 * count + 2), row) for place in range(1, count + 1)]
    return tuple(squares)
