"""The planner's two records: the judge, which is only read, and the desk, on which one caller works."""

from typing import Annotated

import numpy as np

from soccero_agents.planner.layout import OUTPUTS, PLANES, PLANES_AT, RANGE, SPAN
from soccero_agents.planner.vectors import LANES
from soccero_gym.compiling import Array, Flag, Float, Int64, Stream, record_dtype
from soccero_gym.engine.names import MAX_TEAM, SQUARE_MASK

SQUARES = SQUARE_MASK + 1
MAX_HEIGHT = 128
MAX_BAG = 256  # rows that describe one position
MAX_OPTIONS = 256
MAX_PLAN = 2 * RANGE + 2  # actions, with the mark of their end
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
    forked: Annotated[Array, np.int64, 2, RANGE + 2]  # with two straight routes
    guarded: Annotated[Array, np.int64, MAX_HEIGHT]  # squares in line with a defender who is close
    goal_routes: Annotated[Array, np.int64, 2]  # by route, a bit a goal square
    covered: Annotated[Array, np.int64, 2]
    shot: Float  # the chance of scoring
    ground_shot: Float  # the same if no ball flew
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
    first_blocks: Annotated[Array, np.int64, MAX_TEAM]  # by shirt: his square in the blocks of the present shot
    best_run: Annotated[Array, np.float64, RANGE + 1]  # by its cost
    best_tackle: Annotated[Array, np.float64, RANGE + 1]
    by_roll: Annotated[Array, np.float64, 2, RANGE + 1]  # the worth of a declaration: without a double, and with

    # The stages of a turn, by the points spent: the best position found, and the last run that leads to it.
    stage: Int64
    hopes: Annotated[Array, np.float64, RANGE + 1]  # its worth, with the blocks that the points left would allow
    parents: Annotated[Array, np.int64, RANGE + 1]
    movers: Annotated[Array, np.int64, RANGE + 1]
    ends: Annotated[Array, np.int64, RANGE + 1]
    paths: Annotated[Array, np.int16, RANGE + 1, MAX_PLAN]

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
