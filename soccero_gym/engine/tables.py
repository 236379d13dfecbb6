"""Everything that stays the same during a match: the settings, and the board as look-up tables."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Flag, Int32, record_dtype
from soccero_gym.engine.names import MAX_TEAM, MAX_WORDS, SQUARE_MASK, ZONES


class Tables:
    """One `Rules`, as a record. `Rules.tables` fills it."""

    intercept: Flag
    more_goals: Flag
    air: Flag
    headers: Flag
    deflection: Flag
    fouls: Flag
    set_pieces: Flag
    start_kick: Flag
    offside: Flag
    referee: Flag
    goal_review: Flag
    penalty_chart: Flag
    shootout: Flag
    turns_per_half: Int32
    possession_turns: Int32
    carry_turns: Int32
    max_headers: Int32
    max_free_moves: Int32

    board: Int32  # a checksum of its sizes, which is never 0
    width: Int32  # of the board, border included
    height: Int32
    squares: Int32
    words: Int32  # in a set of all actions
    players: Int32  # a side
    fewest_players: Int32  # nobody is sent off from a side of this size
    goal_left: Int32  # the goal's first and last column
    goal_right: Int32
    goal_area_depth: Int32
    # These three are in a side's frame, at its own end.
    centre: Int32
    mark: Int32
    goal_mouth: Int32  # the pitch square before the middle of the goal

    step: Annotated[Array, np.int32, 8]  # to the next square; each direction is 45 degrees from the last
    formation: Annotated[Array, np.int16, 2 * MAX_TEAM]  # by player
    call: Annotated[Array, np.int8, 2, 13]  # the referee's, by attacking side and sum
    card: Annotated[Array, np.int8, 2, 13]
    x: Annotated[Array, np.int16, SQUARE_MASK + 1]
    y: Annotated[Array, np.int16, SQUARE_MASK + 1]
    zone: Annotated[Array, np.int16, 2, SQUARE_MASK + 1]  # flags, by the side that looks and square
    all_squares: Annotated[Array, np.uint32, MAX_WORDS]
    zone_squares: Annotated[
        Array, np.uint32, ZONES, MAX_WORDS
    ]  # by the flag's bit, in the frame of the side that looks


TABLES = record_dtype(Tables)
