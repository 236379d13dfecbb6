"""Section 10: beginning a restart, its spot and its taker."""

from soccero_gym.compiling import compiled
from soccero_gym.engine import events
from soccero_gym.engine.actions import allow_square
from soccero_gym.engine.board import in_frame, in_zone, pitch_square_beside, square_at
from soccero_gym.engine.declaring import roll_lofted
from soccero_gym.engine.free_moves import clear_the_way
from soccero_gym.engine.names import (
    CORNER,
    DECLARE,
    FAR_GOAL_AREA,
    FREE_MOVES,
    GOAL_KICK,
    KICK_OFF,
    MAX_TEAM,
    NOBODY,
    NOWHERE,
    OPEN_PLAY,
    OWN_GOAL_AREA,
    PENALTY,
    READY,
    SENT_OFF,
    SPOT,
    SPOT_KNOWN,
    START_KICK,
    TAKEN_OFF,
    TAKER,
    THROW_IN,
    THROWN_BALL,
)
from soccero_gym.engine.penalties import take_charted_penalty
from soccero_gym.engine.players import keeper_of, move_player, nearest_field_player, player_at
from soccero_gym.engine.possession import unbar_all
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables

GOAL_AREA_ZONE = OWN_GOAL_AREA.bit_length() - 1


@compiled
def line_up(state: State, tables: Tables) -> None:
    """Everyone on his formation square, and the highest shirt of the side on the centre with the ball."""
    taker = NOBODY
    for player in range(2 * MAX_TEAM):
        if state.square[player] != SENT_OFF:
            move_player(state, player, TAKEN_OFF)
            taker = player if player // MAX_TEAM == state.turn_side else taker
    state.ball = in_frame(tables, state.turn_side, tables.centre)
    for player in range(2 * MAX_TEAM):
        if state.square[player] != SENT_OFF:
            move_player(state, player, state.ball if player == taker else tables.formation[player])
    state.phase = DECLARE


@compiled
def corner_flag(tables: Tables, side: int, right: bool) -> int:
    """Where that side takes a corner: in the last column of its frame if `right`, or else the first."""
    return square_at(tables, side, tables.width - 2 if right else 1, tables.height - 2)


@compiled
def corner_spot(state: State, tables: Tables) -> int:
    """On the defending keeper's wing. NOWHERE if he is in the middle, and his manager chooses."""
    side = state.turn_side
    off_centre = 2 * tables.x[in_frame(tables, side, state.square[keeper_of(1 - side)])] - (tables.width - 1)
    return NOWHERE if off_centre == 0 and tables.set_pieces else corner_flag(tables, side, off_centre >= 0)


@compiled
def find_spot(state: State, tables: Tables, awarded_at: int) -> int:
    """The spot of the restart that has begun, or NOWHERE if it is to be chosen."""
    side, restart = state.turn_side, state.restart
    if restart == START_KICK:
        return state.ball
    if restart == PENALTY:
        return in_frame(tables, 1 - side, tables.mark)
    if restart == CORNER:
        return corner_spot(state, tables)
    if restart == THROW_IN:
        return awarded_at if tables.set_pieces else pitch_square_beside(tables, awarded_at)
    if restart == GOAL_KICK or in_zone(tables, side, awarded_at, OWN_GOAL_AREA):
        return NOWHERE if tables.set_pieces else in_frame(tables, side, tables.goal_mouth)
    if in_zone(tables, side, awarded_at, FAR_GOAL_AREA):
        column = tables.x[in_frame(tables, side, awarded_at)]
        return square_at(tables, side, column, tables.height - 2 - tables.goal_area_depth)
    return awarded_at


@compiled
def begin_restart(state: State, tables: Tables, restart: int, awarded_at: int) -> None:
    """For the side whose turn it is."""
    side = state.turn_side
    state.events |= events.KICK_OFF << (restart - KICK_OFF)
    unbar_all(state)
    state.restart, state.back_pass, state.last_side, state.carry_count = restart, NOBODY, side, 0
    state.possession_count = state.possession_count if restart == START_KICK else 0
    if restart == KICK_OFF:
        line_up(state, tables)
        return
    if restart == PENALTY:
        state.penalty_side = side
        move_player(state, keeper_of(1 - side), in_frame(tables, 1 - side, tables.goal_mouth))
    state.ball = find_spot(state, tables, awarded_at)
    state.phase = SPOT if state.ball == NOWHERE else SPOT_KNOWN
    state.to_move = 1 - side if state.phase == SPOT and restart == CORNER else side


@compiled
def allow_spots(state: State, tables: Tables) -> None:
    if state.restart == CORNER:
        allow_square(state, tables, corner_flag(tables, state.turn_side, False))
        allow_square(state, tables, corner_flag(tables, state.turn_side, True))
    else:
        for word in range(tables.words):
            state.legal[word] = tables.zone_squares[GOAL_AREA_ZONE, word]


@compiled
def allow_takers(state: State, tables: Tables) -> None:
    for player in range(keeper_of(state.to_move), keeper_of(state.to_move) + tables.players):
        if state.square[player] >= 0:
            allow_square(state, tables, state.square[player])


@compiled
def set_taker(state: State, tables: Tables, taker: int) -> None:
    clear_the_way(state, tables, taker)
    move_player(state, taker, state.ball)
    state.phase = FREE_MOVES


@compiled
def take_quickly(state: State, taker: int) -> None:
    """Whoever stands on the spot changes places with the taker. Only a penalty stays a restart."""
    vacated, other = state.square[taker], player_at(state, state.ball)
    move_player(state, taker, TAKEN_OFF)
    if other != NOBODY and other != taker:
        move_player(state, other, vacated)
    move_player(state, taker, state.ball)
    state.restart = PENALTY if state.restart == PENALTY else OPEN_PLAY
    state.phase = READY


@compiled
def find_taker(state: State, tables: Tables) -> None:
    """The ball is on the spot. The keeper takes a start kick, and any kick in his goal area."""
    side = state.to_move = state.turn_side
    by_keeper = state.restart == START_KICK or in_zone(tables, side, state.ball, OWN_GOAL_AREA)
    if not tables.set_pieces:
        take_quickly(state, keeper_of(side) if by_keeper else nearest_field_player(state, tables, side, state.ball))
    elif by_keeper:
        set_taker(state, tables, keeper_of(side))
    else:
        state.phase = TAKER


@compiled
def take_restart(state: State, tables: Tables) -> None:
    """Step 5: the kick or throw."""
    state.placed = 0
    if state.restart == THROW_IN:
        roll_lofted(state, THROWN_BALL)
    elif state.restart == PENALTY and tables.penalty_chart:
        take_charted_penalty(state, tables)
    else:
        state.phase = DECLARE
