"""Everything that changes during a match."""

from typing import Annotated

import numpy as np

from soccero_gym.compiling import Array, Flag, Int8, Int16, Int32, Int64, Stream, record_dtype
from soccero_gym.engine.names import MAX_FACES, MAX_TEAM, MAX_WORDS


class State:
    """One match, as a record. Copying its bytes copies the match."""

    # What the rules remember.
    phase: Int8
    to_move: Int8
    turn_side: Int8  # whose turn it is: differs from to_move during the defending side's free moves
    half: Int8
    restart: Int8
    roll: Int8  # what the points were rolled for
    runner: Int8  # the selected player, in phase run
    last_side: Int8
    back_pass: Int8  # the side that one stands against
    retakes: Int8
    spent: Flag  # a point has been spent in this turn
    carried: Flag  # the ball has been carried in this turn
    left_ball: Flag  # the runner has played LEAVE
    may_bend: Flag
    in_air: Flag
    turn: Int32
    points: Int32
    ball: Int32
    carry_count: Int32
    possession_count: Int32
    headers: Int32  # made in this turn
    score: Annotated[Array, np.int32, 2]
    shootout: Annotated[Array, np.int32, 2]  # kicks scored
    barred: Int64  # one bit a player
    placed: Int64  # one bit a player, for this restart
    square: Annotated[Array, np.int16, 2 * MAX_TEAM]  # by player; TAKEN_OFF or SENT_OFF when not on the board
    yellow: Annotated[Array, np.int16, 2 * MAX_TEAM]

    # The dice: the first `given` faces of a move are read from `faces`, the rest drawn from `stream`.
    stream: Stream
    given: Int32
    rolled: Int32

    # The last move.
    events: Int64
    booked: Int8  # the player who was shown a card
    penalty_side: Int8  # who was awarded the last penalty: with the chart, it can begin and end within a move
    restart_taker: Int8  # who took the restart, while he is barred: tells a second touch from offside
    next_side: Int8
    next_restart: Int8
    board: Int16  # `Tables.board`, so that a match on another board is known for one. No rule reads it.
    next_spot: Int32

    # Derived from the above, as sets of 32-bit words.
    legal: Annotated[Array, np.uint32, MAX_WORDS]  # actions
    occupied: Annotated[Array, np.uint32, MAX_WORDS, 2]  # squares, by word and side

    faces: Annotated[Array, np.int8, MAX_FACES]  # faces[:rolled] are the dice of the last move


STATE = record_dtype(State)
