"""Random valid rules on random valid boards."""

import numpy as np

from soccero_gym import Board, InputError, Rules

SWITCHES = [name for name, value in Rules.basic() if isinstance(value, bool)]


def _board(rng):
    def pick(low, high):
        return int(rng.integers(low, max(low, high) + 1))

    width, length, players = pick(3, 40), pick(7, 45), pick(2, 16)
    half = [(x, y) for x in range(1, width + 1) for y in range(1, length // 2 + 1)]

    def formation():
        return [half[index] for index in rng.permutation(len(half))[:players]]

    def centred(most):
        return most - 2 * pick(0, (most - 1) // 2)

    area_width, area_depth, goal_area_depth = centred(width), pick(2, length // 3), pick(1, 2)
    return Board.checked(
        {
            "pitch_width": width,
            "pitch_length": length,
            "goal_width": centred(width),
            "goal_area_width": centred(area_width),
            "goal_area_depth": goal_area_depth,
            "penalty_area_width": area_width,
            "penalty_area_depth": area_depth,
            "mark_row": pick(goal_area_depth + 1, area_depth),
            "arc_width": centred(width),
            "arc_depth": pick(0, 2),
            "shot_range": pick(1, 20),
            "players": players,
            "fewest_players": pick(2, players),
            "home_formation": formation(),
            "away_formation": formation(),
        }
    )


def random_rules(seed, standard_board=False):
    rng = np.random.default_rng(seed)
    while True:
        settings = {name: bool(rng.random() < 0.7) for name in SWITCHES}
        limits = {
            "turns_per_half": (1, 16),
            "possession_turns": (1, 12),
            "carry_turns": (0, 3),
            "max_headers": (0, 3),
            "max_free_moves": (0, 5),
        }
        settings |= {name: int(rng.integers(*span)) for name, span in limits.items()}
        settings["referee"] = [None, "strict", {"home": ["RED? VAR"] * 11, "away": ["PEN? VAR"] * 11}][rng.integers(3)]
        try:
            return Rules(**settings, board=Board() if standard_board else _board(rng))
        except InputError:
            continue
