"""Section 10: forbidden squares, and the free moves of a set piece."""

from soccero_gym.compiling import compiled, count_bits
from soccero_gym.engine import events
from soccero_gym.engine.actions import allow_button, allow_square, forbid, forbid_zones
from soccero_gym.engine.board import are_beside, distance, in_frame, in_zone
from soccero_gym.engine.names import (
    CORNER,
    DIRECT,
    DONE,
    FAR_BOX,
    FAR_PENALTY_AREA,
    FREE_MOVES,
    GOAL_KICK,
    INDIRECT,
    LIFT,
    MAX_TEAM,
    NOBODY,
    OWN_BOX,
    OWN_PENALTY_AREA,
    PENALTY,
    PLACE,
    READY,
    START_KICK,
    TAKEN_OFF,
)
from soccero_gym.engine.players import is_keeper, keeper_of, move_player, side_of, zones_closed_to
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables


@compiled
def must_keep_distance(state: State, player: int) -> bool:
    """Defenders may not stand around the spot of a corner or a free kick."""
    is_kick = state.restart == CORNER or state.restart == DIRECT or state.restart == INDIRECT
    return is_kick and side_of(player) != state.turn_side


@compiled
def faces_penalty(state: State, player: int) -> bool:
    return state.restart == PENALTY and player == keeper_of(1 - state.turn_side)


@compiled
def forbidden_zones(state: State, tables: Tables, player: int) -> int:
    """What this restart forbids the player, as his own side sees it."""
    if state.restart == START_KICK or state.restart == GOAL_KICK:
        return FAR_PENALTY_AREA if is_keeper(player) else FAR_PENALTY_AREA | OWN_PENALTY_AREA
    if state.restart == PENALTY and not faces_penalty(state, player):
        return FAR_BOX if side_of(player) == state.turn_side else OWN_BOX
    if must_keep_distance(state, player) and in_zone(tables, state.turn_side, state.ball, OWN_PENALTY_AREA):
        return FAR_PENALTY_AREA
    return 0


@compiled
def is_in_the_way(state: State, tables: Tables, player: int) -> bool:
    """On the spot, on a square forbidden to him, or, as the taker's teammate, beside the spot."""
    side, square = side_of(player), state.square[player]
    if distance(tables, square, state.ball) <= (1 if must_keep_distance(state, player) else 0):
        return True
    if side == state.turn_side and are_beside(tables, square, state.ball):
        return True
    return in_zone(tables, side, square, forbidden_zones(state, tables, player))


@compiled
def clear_the_way(state: State, tables: Tables, taker: int) -> None:
    for player in range(2 * MAX_TEAM):
        if player != taker and state.square[player] >= 0 and is_in_the_way(state, tables, player):
            move_player(state, player, TAKEN_OFF)


@compiled
def next_to_place(state: State, tables: Tables) -> int:
    """The lowest shirt of the side to move that is off the board and due back, or NOBODY."""
    for player in range(keeper_of(state.to_move), keeper_of(state.to_move) + tables.players):
        if state.square[player] == TAKEN_OFF:
            return player
    return NOBODY


@compiled
def count_placed(state: State, side: int) -> int:
    """How many players that side has placed in this restart."""
    return count_bits((state.placed >> keeper_of(side)) & ((1 << MAX_TEAM) - 1))


@compiled
def free_moves_left(state: State, tables: Tables) -> int:
    """For the side to move. The defending side gets as many as the awarded side made, and at least one."""
    limit = tables.max_free_moves if state.to_move == state.turn_side else max(1, count_placed(state, state.turn_side))
    return max(0, limit - count_placed(state, state.to_move))


@compiled
def finish_free_moves(state: State) -> None:
    """The awarded side hands over to the defending side, and that back to the taker."""
    state.phase = FREE_MOVES if state.to_move == state.turn_side else READY
    state.to_move = 1 - state.to_move


@compiled
def continue_free_moves(state: State, tables: Tables) -> None:
    if next_to_place(state, tables) != NOBODY:
        state.phase = PLACE
    elif free_moves_left(state, tables) > 0:
        state.phase = LIFT
    else:
        finish_free_moves(state)


@compiled
def place(state: State, tables: Tables, square: int) -> None:
    """Put the next player of a free move on that square."""
    player = next_to_place(state, tables)
    state.events |= events.FREE_MOVE
    move_player(state, player, square)
    state.placed |= 1 << player
    state.phase = FREE_MOVES


@compiled
def allow_lifts(state: State, tables: Tables) -> None:
    for player in range(keeper_of(state.to_move), keeper_of(state.to_move) + tables.players):
        square, placed = state.square[player], (state.placed >> player) & 1 != 0
        if square >= 0 and square != state.ball and not placed and not faces_penalty(state, player):
            allow_square(state, tables, square)
    allow_button(state, tables, DONE)


@compiled
def forbid_around(state: State, tables: Tables, square: int, stride: int) -> None:
    """Forbid the neighbours of a square: stride 1 for all around it, 2 for those beside it."""
    action = in_frame(tables, state.to_move, square)
    for direction in range(0, 8, stride):
        forbid(state, action + tables.step[direction])


@compiled
def allow_places(state: State, tables: Tables) -> None:
    """Every square, less those that are closed, forbidden, taken or beside a teammate."""
    side, placing = state.to_move, next_to_place(state, tables)
    for word in range(tables.words):
        state.legal[word] = tables.all_squares[word]
    forbid_zones(state, tables, zones_closed_to(placing) | forbidden_zones(state, tables, placing))
    for shirt in range(tables.players):
        teammate, opponent = state.square[keeper_of(side) + shirt], state.square[keeper_of(1 - side) + shirt]
        if teammate >= 0:
            forbid(state, in_frame(tables, side, teammate))
            forbid_around(state, tables, teammate, 2)
        if opponent >= 0:
            forbid(state, in_frame(tables, side, opponent))
    if must_keep_distance(state, placing):
        forbid_around(state, tables, state.ball, 1)
