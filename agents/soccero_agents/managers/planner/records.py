"""The planner's two records: the judge, which is only read, and the desk, on which one caller works."""

from typing import Annotated

import numpy as np

from soccero_agents.managers.planner.layout import OUTPUTS, PLANES, PLANES_AT, RANGE, SPAN
from soccero_gym.compiling import Array, Flag, Float, Int64, Stream, record_dtype
from soccero_gym.compiling.strips import STRIP
from soccero_gym.compiling.vectors import LANES
from soccero_gym.toolkit import MAX_TEAM, SQUARE_MASK

SQUARES = SQUARE_MASK + 1
MAX_HEIGHT = 128
MAX_BAG = 256  # rows that describe one position
MAX_OPTIONS = 256
MAX_PLAN = 2 * RANGE + 2  # actions, with the mark of their end
MAX_GOOD = 128  # runs remembered in one decision
CHART_ROWS = 16
MAX_BLOCKS, MAX_WAYSIDE = 4, 128
CACHE_LINE = 64


class Judge:
    table: Annotated[Array, np.float32, PLANES_AT + PLANES * SQUARES, LANES]
    shadows: Annotated[Array, np.uint32, SPAN * SPAN, 64]
    goal_areas: Annotated[Array, np.int64, MAX_HEIGHT]  # a bit a column
    output_bias: Annotated[Array, np.float32, 2, OUTPUTS]
    # The objective that its values are in.
    goal: Float
    result: Float
    discount: Float


class Desk:
    blocked: Annotated[Array, np.uint32, 64]  # the shadows of all players
    upper: Annotated[Array, np.float32, LANES]
    slope: Annotated[Array, np.float32, LANES]  # of the value to the planning side, by unit of the first layer
    hidden: Annotated[Array, np.float32, LANES]
    active: Annotated[Array, np.float32, 2 * LANES]  # the first layer's units that are not zero
    picked: Annotated[Array, np.int32, 2 * LANES]  # rows of a table

    # The chart of the position last described. Its first and last rows stay zero.
    room: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]  # 1 where the ball may be carried
    danger: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]
    within_reach: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]
    threat: Annotated[Array, np.int16, CHART_ROWS + 2, STRIP]  # summed over the 36 rolls
    carries: Annotated[Array, np.int16, 1, STRIP]  # by points: the greatest danger within the ball's reach

    # The position last described, as the attack sees it, with the ball on the left wing.
    x: Annotated[Array, np.int16, 2, MAX_TEAM]  # by team and shirt
    y: Annotated[Array, np.int16, 2, MAX_TEAM]
    attacker: Int64
    mirrored: Flag
    ball_x: Int64
    ball_y: Int64
    moving: Int64  # 1 if the attack is to move
    situation: Int64
    onside: Int64  # the last row on which an attacker is
    taken: Annotated[Array, np.int64, MAX_HEIGHT]  # a bit a column
    straight: Annotated[Array, np.int64, 2, RANGE + 2]  # squares with a shot: by team, and rows from its target
    bent: Annotated[Array, np.int64, 2, RANGE + 2]
    goal_routes: Annotated[Array, np.int64, 2]  # by route, a bit a goal square
    covered: Annotated[Array, np.int64, 2]
    shot: Float  # the chance of scoring
    ground_shot: Float  # the same if no ball flew
    passing: Float  # the threat of the best receiver, on average over the dice
    tackle_gap: Int64
    mix: Annotated[Array, np.float64, OUTPUTS]
    count: Int64
    rows: Annotated[Array, np.int32, MAX_BAG]
    weights: Annotated[Array, np.float32, MAX_BAG]

    # The blocks of its shot.
    defended: Annotated[Array, np.int64, MAX_HEIGHT]
    closes: Annotated[Array, np.int64, MAX_TEAM]
    idle: Annotated[Array, np.int16, 2, 1, MAX_TEAM]  # x and y of the defenders who have not run
    listed: Annotated[Array, np.int64, 16]
    wayside: Annotated[Array, np.int64, MAX_WAYSIDE, 3]
    blocks: Int64
    blockers: Annotated[Array, np.int64, MAX_BLOCKS]
    block_squares: Annotated[Array, np.int64, MAX_BLOCKS]
    shot_left: Annotated[Array, np.float64, RANGE + 1]

    # The decision being planned.
    side: Int64
    standing: Float
    stake: Float  # what a goal is worth now
    effort: Int64
    noise: Stream
    stamp: Int64
    known: Annotated[Array, np.int32, 2 * SQUARES]  # the stamp under which a target's worth was noted
    noted: Annotated[Array, np.float32, 2 * SQUARES]
    columns: Annotated[Array, np.int16, 2, MAX_TEAM]  # of the side's players and its opponents, in its frame
    ranks: Annotated[Array, np.int16, 2, MAX_TEAM]
    wanted: Annotated[Array, np.int64, 3, MAX_HEIGHT]
    lanes: Annotated[Array, np.float32, SQUARES]
    promise: Annotated[Array, np.int32, 3, SQUARES]
    keys: Annotated[Array, np.int32, SQUARES]
    best_run: Annotated[Array, np.float64, RANGE + 1]  # by its cost
    best_tackle: Annotated[Array, np.float64, RANGE + 1]
    by_roll: Annotated[Array, np.float64, 2, RANGE + 1]  # the worth of a declaration: without a double, and with

    # The path last found.
    flooded: Int64  # the player whose reach is known
    stops: Annotated[Array, np.int64, MAX_HEIGHT]
    reached: Annotated[Array, np.int64, RANGE + 1, SPAN + 2]  # by steps and row
    legs: Int64
    leg_ends: Annotated[Array, np.int64, RANGE]

    # The stages of a turn, by the points spent: the best position found, and the last run that leads to it.
    stage: Int64
    hopes: Annotated[Array, np.float64, RANGE + 1]  # its worth, with the blocks that the points left would allow
    stage_worths: Annotated[Array, np.float64, RANGE + 1]
    parents: Annotated[Array, np.int64, RANGE + 1]
    movers: Annotated[Array, np.int64, RANGE + 1]
    ends: Annotated[Array, np.int64, RANGE + 1]
    paths: Annotated[Array, np.int16, RANGE + 1, MAX_PLAN]

    # The runs still to try, by shirt.
    surveyed_ball: Int64
    surveyed_worth: Float
    starts: Annotated[Array, np.int64, MAX_TEAM]
    ceilings: Annotated[Array, np.int64, MAX_TEAM]  # the key of the last square that he tried from there
    offers: Annotated[Array, np.int64, MAX_TEAM]  # the key of the next
    bids: Annotated[Array, np.int64, MAX_TEAM]  # what that promises over his own square

    # The runs that have gained in some stage.
    good: Int64
    good_runs: Annotated[Array, np.int64, MAX_GOOD]
    good_gains: Annotated[Array, np.float64, MAX_GOOD]
    good_costs: Annotated[Array, np.int64, MAX_GOOD]

    # The options found.
    options: Int64
    plans: Annotated[Array, np.int16, MAX_OPTIONS, MAX_PLAN]
    worths: Annotated[Array, np.float64, MAX_OPTIONS]
    costs: Annotated[Array, np.int32, MAX_OPTIONS]
    kinds: Annotated[Array, np.int32, MAX_OPTIONS]


JUDGE, DESK = record_dtype(Judge), record_dtype(Desk)


def blank(dtype: np.dtype) -> Array:
    """One record of zeros, at the start of a cache line."""
    memory = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][: dtype.itemsize].view(dtype)
