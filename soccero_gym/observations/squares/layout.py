"""The names and bounds of the entries, and the scales that they share. docs/own-agent.md says what each means.

Every entry is in hundredths. Distances are in squares, as the dice count them, so they mean the same on any board.
"""

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import compiled
from soccero_gym.engine.names import BUTTONS
from soccero_gym.observations.threats import two_dice_reach
from soccero_gym.observations.vector import STAGE
from soccero_gym.rules import Board

FULL = 100
PER_STEP = 8  # twelve steps, the most that the dice give, are nearly FULL
BUTTON_COUNT = len(BUTTONS)

# The columns of an action's row.
MARKS = ("player", "open_line", "blocks")
PLACE = ("y", "wide", "near_goal", "offside", "ball_dx", "ball_dy", "near_ball")
SHOTS = ("shot", "shot_ways")
COMPANY = ("near_opponent", "tackle_risk", "opponents_ahead", "near_teammate", "support")
MOVE = ("points_left", "gain", "prospect")
FEATURES = (*MARKS, *PLACE, *SHOTS, *COMPANY, *MOVE)

PLAYER, OPEN_LINE, BLOCKS, MARK_COUNT = range(4)
Y, WIDE, NEAR_GOAL, OFFSIDE, BALL_DX, BALL_DY, NEAR_BALL = range(3, 10)
SHOT, SHOT_WAYS = range(10, 12)
NEAR_OPPONENT, TACKLE_RISK, OPPONENTS_AHEAD, NEAR_TEAMMATE, SUPPORT = range(12, 17)
POINTS_LEFT, GAIN, PROSPECT, COLUMNS = range(17, 21)

# The entries of the rows after the actions', in order.
MATCH = (
    *("to_move", "own_turn", "is_home", "lead", "leader"),
    *("second_half", "half_ending", "last_turn", "match_ending"),
)
TURN = (
    *("points", "spent", "carried", "may_carry", "may_bend", "in_air", "may_head"),
    *("retakes", "free_moves_left", "time_wasting"),
)
ACTIVE = ("active_keeper", "active_barred", "active_carries", "active_left_ball")
POSSESSION = ("holds_ball", "last_side", "back_pass", "reach")
SHAPE = ("players", "behind_ball", "around_ball", "depth", "in_attack", "keeper_x", "keeper_y")
OPENINGS = ("close_shots", "long_shots", "short_carry", "carry", "long_carry")
PASSES = ("best_pass", "all_passes", "pass_in_points", "shot_after_pass")
SIDE = (*POSSESSION, *SHAPE, *OPENINGS, *PASSES)
CONTEXT = (
    *(f"{square}_{feature}" for square in ("ball", "runner") for feature in FEATURES[:POINTS_LEFT]),
    *STAGE,
    *MATCH,
    *TURN,
    *ACTIVE,
    *(f"{side}_{name}" for side in ("own", "opponent") for name in SIDE),
)
CONTEXT_ROWS = len(CONTEXT) // COLUMNS

RUNNER_AT = POINTS_LEFT
STAGE_AT = 2 * RUNNER_AT
MATCH_AT = STAGE_AT + len(STAGE)
TURN_AT = MATCH_AT + len(MATCH)
ACTIVE_AT = TURN_AT + len(TURN)
SIDES_AT, SIDE_SIZE = ACTIVE_AT + len(ACTIVE), len(SIDE)
SHAPE_AT = len(POSSESSION)  # within a side's entries
OPENINGS_AT = SHAPE_AT + len(SHAPE)
PASSES_AT = OPENINGS_AT + len(OPENINGS)
REACH, PASS_IN_POINTS = SIDE.index("reach"), SIDE.index("pass_in_points")

SIGNED_FEATURES = ("player", "y", "near_goal", "ball_dx", "ball_dy", "shot", "gain")
SIGNED = (
    *SIGNED_FEATURES,
    *(f"{square}_{feature}" for square in ("ball", "runner") for feature in SIGNED_FEATURES),
    *("lead", "leader", "own_keeper_x", "opponent_keeper_x"),
)

TWO_DICE = np.array([round(FULL * two_dice_reach(steps)) for steps in range(16)], np.int8)


def squares_space(board: Board) -> spaces.Box:
    """The observation's space on that board: a row for each action, and six of context."""
    is_signed = np.concatenate([np.tile(np.isin(FEATURES, SIGNED), board.actions), np.isin(CONTEXT, SIGNED)])
    return spaces.Box(np.where(is_signed, -FULL, 0).astype(np.int8).reshape(-1, COLUMNS), FULL, dtype=np.int8)


@compiled
def flag(condition: bool) -> int:
    return FULL if condition else 0


@compiled
def clipped(hundredths: int) -> int:
    return min(FULL, max(-FULL, hundredths))


@compiled
def two_dice(steps: int) -> int:
    """The chance that two dice give that many points."""
    return TWO_DICE[min(steps, 15) & 15]


@compiled
def one_die(steps: int) -> int:
    return min(FULL, max(0, 7 - steps) * 17)
