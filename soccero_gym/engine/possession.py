"""Section 9: offside, second touch and back pass."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.board import row_in_frame
from soccero_gym.engine.names import GOAL_KICK, HEADED_BALL, INDIRECT, NOBODY, OPEN_PLAY, THROW_IN, THROWN_BALL
from soccero_gym.engine.players import is_keeper, keeper_of, side_of
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.engine.whistle import award


@compiled
def offside_line(state: State, tables: Tables, side: int) -> int:
    """The last row, in the side's frame, on which its players are onside.

    Offside is in the opposing half, past the ball, and with fewer than two opponents level or beyond.
    """
    last, second_last = 0, 0
    for opponent in range(keeper_of(1 - side), keeper_of(1 - side) + tables.players):
        if state.square[opponent] >= 0:
            row = row_in_frame(tables, side, state.square[opponent])
            last, second_last = max(last, row), max(second_last, min(last, row))
    return max((tables.height - 1) // 2, row_in_frame(tables, side, state.ball), second_last)


@compiled
def offside_players(state: State, tables: Tables, side: int) -> int:
    """The side's players who would be barred if it played the ball now, one bit each."""
    if not tables.offside or state.restart == THROW_IN or state.restart == GOAL_KICK:
        return 0
    line, players = offside_line(state, tables, side), 0
    for player in range(keeper_of(side), keeper_of(side) + tables.players):
        if state.square[player] >= 0 and row_in_frame(tables, side, state.square[player]) > line:
            players |= 1 << player
    return players


@compiled
def is_barred(state: State, player: int) -> bool:
    """Whether he would be whistled if he gained the ball."""
    return (state.barred >> player) & 1 != 0


@compiled
def unbar_all(state: State) -> None:
    state.barred = 0
    state.restart_taker = NOBODY


@compiled
def release_ball(state: State, tables: Tables, player: int) -> None:
    """What the game remembers when the ball is played, before it moves."""
    side = side_of(player)
    unbar_all(state)
    state.barred = offside_players(state, tables, side)
    if state.restart != OPEN_PLAY:
        state.barred |= 1 << player
        state.restart_taker = player
    kicked = state.roll != HEADED_BALL and state.roll != THROWN_BALL
    state.back_pass = side if kicked and not is_keeper(player) else NOBODY
    state.last_side = side
    state.carry_count = 0
    state.restart = OPEN_PLAY


@compiled
def gain_ball(state: State, player: int) -> bool:
    """Put the ball on the player. If he is barred he is whistled, the turn ends, and the result is False."""
    side = side_of(player)
    state.ball = state.square[player]
    if is_barred(state, player):
        state.events |= events.SECOND_TOUCH if player == state.restart_taker else events.OFFSIDE
        award(state, 1 - side, INDIRECT, state.ball)
        return False
    unbar_all(state)
    if side != state.last_side:
        state.carry_count = 0
        state.possession_count = 0
    state.last_side = side
    if not (is_keeper(player) and state.back_pass == side):
        state.back_pass = NOBODY
    return True
