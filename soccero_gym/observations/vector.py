"""The "vector" observation. Frozen: a change makes a new version of the environments."""

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, compiled, lowest_bit
from soccero_gym.engine.board import in_frame, in_zone, x_of, y_of
from soccero_gym.engine.free_moves import free_moves_left, next_to_place
from soccero_gym.engine.names import (
    HOME,
    LIFT,
    MAX_TEAM,
    NOBODY,
    PHASES,
    PLACE,
    RESTARTS,
    ROLLS,
    SHOOTING_RANGE,
    TAKEN_OFF,
)
from soccero_gym.engine.players import holds_ball, keeper_of, side_of
from soccero_gym.engine.running import may_carry
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.threats import MOST_POINTS, reach_of, straight_shot
from soccero_gym.rules import Board

# The entries, in order. `write_vector` writes each group below with one function.
STAGE = (
    *(f"phase_{phase}" for phase in PHASES),
    *(f"restart_{restart}" for restart in RESTARTS[1:]),
    *(f"roll_{roll}" for roll in ROLLS[1:]),
)
MATCH = ("is_home", "to_move", "own_turn", "second_half", "turn", "lead")
TURN = ("points", "spent", "carried", "left_ball", "may_bend", "in_air", "headers", "retakes", "free_moves_left")
BALL = ("ball_x", "ball_y", "last_side", "carry_count", "may_carry", "possession_count", "active_x", "active_y")
SIDE = ("goals", "shootout", "holds_ball", "back_pass", "in_range", "reach", "shot")
PLAYER = ("x", "y", "near_ball", "holder", "active", "barred", "placed", "yellow", "taken_off", "sent_off")

RESTART_AT, ROLL_AT = len(PHASES) - 1, len(PHASES) + len(RESTARTS) - 2
MATCH_AT = len(STAGE)
TURN_AT = MATCH_AT + len(MATCH)
BALL_AT = TURN_AT + len(TURN)
SIDES_AT, SIDE_SIZE = BALL_AT + len(BALL), len(SIDE)
PLAYERS_AT, PLAYER_SIZE = SIDES_AT + 2 * SIDE_SIZE, len(PLAYER)
X, Y, NEAR_BALL, HOLDER, ACTIVE, BARRED, PLACED, YELLOW, IS_TAKEN_OFF, IS_SENT_OFF = range(PLAYER_SIZE)


def vector_names(players: int) -> list[str]:
    """The name of each entry, for a board with this many players a side."""
    sides = ("own", "opponent")
    return [
        *STAGE,
        *MATCH,
        *TURN,
        *BALL,
        *(f"{side}_{name}" for side in sides for name in SIDE),
        *(f"{side}_{shirt}_{name}" for side in sides for shirt in range(players) for name in PLAYER),
    ]


def vector_space(board: Board) -> spaces.Box:
    signed = [name == "lead" or name.endswith(("_x", "_y")) for name in vector_names(board.players)]
    return spaces.Box(np.where(signed, -1, 0).astype(np.float32), 1, dtype=np.float32)


@compiled
def active_player(state: State, tables: Tables) -> int:
    """The runner, the player who is being placed, or NOBODY."""
    return next_to_place(state, tables) if state.phase == PLACE else state.runner


@compiled
def across(tables: Tables, side: int, square: int) -> float:
    """From -1 to 1 over the board, in the side's frame; 0 for no square."""
    return 0.0 if square < 0 else 2 * tables.x[in_frame(tables, side, square)] / (tables.width - 1) - 1


@compiled
def along(tables: Tables, side: int, square: int) -> float:
    return 0.0 if square < 0 else 2 * tables.y[in_frame(tables, side, square)] / (tables.height - 1) - 1


@compiled
def write_stage(state: State, out: Array) -> None:
    """Set the one-hot entries for the phase, the restart and the roll."""
    out[state.phase] = 1
    if state.restart:
        out[RESTART_AT + state.restart] = 1
    if state.roll:
        out[ROLL_AT + state.roll] = 1


@compiled
def write_match(state: State, tables: Tables, side: int, out: Array) -> None:
    lead = state.score[side] - state.score[1 - side]
    out[0] = side == HOME
    out[1] = state.to_move == side
    out[2] = state.turn_side == side
    out[3] = state.half - 1
    out[4] = state.turn / (tables.turns_per_half + 1)
    out[5] = lead / (abs(lead) + 2)


@compiled
def write_turn(state: State, tables: Tables, out: Array) -> None:
    out[0] = state.points / MOST_POINTS
    out[1] = state.spent
    out[2] = state.carried
    out[3] = state.left_ball
    out[4] = state.may_bend
    out[5] = state.in_air
    out[6] = state.headers / max(1, tables.max_headers)
    out[7] = state.retakes / 2
    if state.phase == LIFT or state.phase == PLACE:
        out[8] = min(free_moves_left(state, tables), tables.players) / tables.players


@compiled
def write_ball(state: State, tables: Tables, side: int, out: Array) -> None:
    out[0] = across(tables, side, state.ball)
    out[1] = along(tables, side, state.ball)
    out[2] = state.last_side == side
    out[3] = state.carry_count / max(1, tables.carry_turns)
    out[4] = may_carry(state, tables)
    out[5] = state.possession_count / tables.possession_turns
    if state.runner != NOBODY:
        out[6] = across(tables, side, state.square[state.runner])
        out[7] = along(tables, side, state.square[state.runner])


@compiled
def write_side(state: State, tables: Tables, side: int, out: Array) -> None:
    out[0] = state.score[side] / (state.score[side] + 4)
    out[1] = state.shootout[side] / 30
    out[2] = holds_ball(state, side)
    out[3] = state.back_pass == side
    if state.ball >= 0 and state.to_move != NOBODY:
        out[4] = in_zone(tables, side, state.ball, SHOOTING_RANGE)
        if not holds_ball(state, side):
            out[5] = reach_of(state, tables, side)
        if not holds_ball(state, 1 - side):
            out[6] = straight_shot(state, tables, side)


@compiled
def write_team(state: State, tables: Tables, side: int, team: int, out: Array) -> None:
    """Places and cards of one team, as `side` sees them."""
    x_scale = np.float32((1 - 2 * side) / (tables.width - 1))
    y_scale = np.float32((1 - 2 * side) / (tables.height - 1))
    ball, right, top = state.ball, tables.width - 1, tables.height - 1
    ball_x, ball_y = (x_of(tables, ball), y_of(tables, ball)) if ball >= 0 else (-8, -8)
    for shirt in range(tables.players):
        player = (keeper_of(team) + shirt) % (2 * MAX_TEAM)  # the remainder tells Numba that it is not negative
        square, yellow, first = state.square[player], state.yellow[player], PLAYER_SIZE * shirt
        if square >= 0:
            x, y = x_of(tables, square), y_of(tables, square)
            out[first + X] = np.float32(2 * x - right) * x_scale
            out[first + Y] = np.float32(2 * y - top) * y_scale
            out[first + NEAR_BALL] = np.float32(max(0, 8 - max(abs(x - ball_x), abs(y - ball_y)))) * np.float32(1 / 8)
            out[first + HOLDER] = square == ball
        else:
            out[first + (IS_TAKEN_OFF if square == TAKEN_OFF else IS_SENT_OFF)] = 1
        if yellow:
            out[first + YELLOW] = yellow / (yellow + 1)


@compiled
def mark_players(tables: Tables, side: int, players: int, entry: int, out: Array) -> None:
    """Set one entry of each player in a set of bits."""
    while players:
        player = lowest_bit(players)
        players &= players - 1
        out[PLAYER_SIZE * ((side_of(player) ^ side) * tables.players + player % MAX_TEAM) + entry] = 1


@compiled
def write_vector(state: State, tables: Tables, side: int, out: Array) -> None:
    for entry in range(len(out)):
        out[entry] = 0
    write_stage(state, out)
    write_match(state, tables, side, out[MATCH_AT:])
    write_turn(state, tables, out[TURN_AT:])
    write_ball(state, tables, side, out[BALL_AT:])
    players = out[PLAYERS_AT:]
    for order in range(2):
        write_side(state, tables, side ^ order, out[SIDES_AT + order * SIDE_SIZE :])
        write_team(state, tables, side, side ^ order, players[order * tables.players * PLAYER_SIZE :])
    active = active_player(state, tables)
    mark_players(tables, side, 0 if active == NOBODY else 1 << active, ACTIVE, players)
    mark_players(tables, side, state.barred, BARRED, players)
    mark_players(tables, side, state.placed, PLACED, players)
