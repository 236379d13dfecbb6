"""The "grid" observation. Frozen: a change makes a new version of the environments."""

import numpy as np
from gymnasium import spaces

from soccero_gym.compiling import Array, compiled
from soccero_gym.engine.board import in_frame
from soccero_gym.engine.names import HOME, OVER, PENALTY, TAKEN_OFF, THROWN_BALL
from soccero_gym.engine.players import holds_ball, keeper_of
from soccero_gym.engine.running import may_carry
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.vector import active_player
from soccero_gym.rules import Board

PLANES = (
    *("own", "opponent", "shirt", "ball", "active", "barred", "placed", "yellow"),  # marks on squares
    *("phase", "restart", "roll", "points", "holder", "may_carry", "clock", "lead", "is_home"),  # one value a plane
    "ledger",  # the exact counts; a very small board needs more than one plane for it
)
OWN, OPPONENT, SHIRT, BALL, ACTIVE, BARRED, PLACED, YELLOW = range(8)
PHASE, RESTART, ROLL, POINTS, HOLDER, MAY_CARRY, CLOCK, LEAD, IS_HOME, LEDGER = range(8, len(PLANES))

MOST_LEAD, CLOCK_TICKS = 4, 20

# The ledger is a list of counts, each in three cells as digits to base 32, the lowest first.
DIGITS, BASE = 3, 32
LEDGER_MATCH = (
    *("to_move", "own_turn", "half", "turn", "spent", "carried", "left_ball", "may_bend", "in_air"),
    *("headers", "retakes", "last_side", "carry_count", "possession_count"),
)
LEDGER_SIDE = ("goals", "shootout", "back_pass", "taken_off_low", "taken_off_high")
MATCH_COUNTS, SIDE_COUNTS = len(LEDGER_MATCH), len(LEDGER_SIDE)


def ledger_names(players: int) -> list[str]:
    """The counts in the grid's plane `ledger`, in order, for that many players a side."""
    per_side = [*LEDGER_SIDE, *(f"{shirt}_yellow" for shirt in range(players))]
    return [*LEDGER_MATCH, *(f"{side}_{name}" for side in ("own", "opponent") for name in per_side)]


def grid_space(board: Board) -> spaces.Box:
    """By plane, y and x."""
    highest = dict.fromkeys(PLANES[:LEDGER], 1)
    highest |= {"shirt": board.players, "yellow": 2, "phase": OVER, "restart": PENALTY, "roll": THROWN_BALL}
    highest |= {"points": 12, "holder": 2, "clock": CLOCK_TICKS, "lead": 2 * MOST_LEAD}
    ledger_planes = -(-DIGITS * len(ledger_names(board.players)) // board.squares)
    planes = np.array([*highest.values(), *[BASE - 1] * ledger_planes], np.uint8)
    high = np.broadcast_to(planes[:, None, None], (len(planes), board.height, board.width)).copy()
    return spaces.Box(0, high, dtype=np.uint8)


@compiled
def fill(out: Array, value: int) -> None:
    for cell in range(len(out)):
        out[cell] = value


@compiled
def fill_plane(tables: Tables, out: Array, plane: int, value: int) -> None:
    fill(out[plane * tables.squares : (plane + 1) * tables.squares], value)


@compiled
def write_marks(state: State, tables: Tables, side: int, out: Array) -> None:
    active, size = active_player(state, tables), tables.squares
    if state.ball >= 0:
        out[BALL * size + in_frame(tables, side, state.ball)] = 1
    for order in range(2):
        for shirt in range(tables.players):
            player = keeper_of(side ^ order) + shirt
            if state.square[player] >= 0:
                cell = in_frame(tables, side, state.square[player])
                out[(OWN + order) * size + cell] = 1
                out[SHIRT * size + cell] = shirt + 1
                out[ACTIVE * size + cell] = player == active
                out[BARRED * size + cell] = (state.barred >> player) & 1
                out[PLACED * size + cell] = (state.placed >> player) & 1
                out[YELLOW * size + cell] = min(2, state.yellow[player])


@compiled
def write_levels(state: State, tables: Tables, side: int, out: Array) -> None:
    played = (state.half - 1) * tables.turns_per_half + min(state.turn, tables.turns_per_half)
    fill_plane(tables, out, PHASE, state.phase)
    fill_plane(tables, out, RESTART, state.restart)
    fill_plane(tables, out, ROLL, state.roll)
    fill_plane(tables, out, POINTS, state.points)
    fill_plane(tables, out, HOLDER, 2 if holds_ball(state, side) else 0 if holds_ball(state, 1 - side) else 1)
    fill_plane(tables, out, MAY_CARRY, may_carry(state, tables))
    fill_plane(tables, out, CLOCK, CLOCK_TICKS * played // (2 * tables.turns_per_half))
    fill_plane(
        tables, out, LEAD, MOST_LEAD + min(MOST_LEAD, max(-MOST_LEAD, state.score[side] - state.score[1 - side]))
    )
    fill_plane(tables, out, IS_HOME, side == HOME)


@compiled
def enter(ledger: Array, index: int, count: int) -> None:
    for digit in range(DIGITS):
        ledger[DIGITS * index + digit] = (count >> (5 * digit)) & (BASE - 1)


@compiled
def write_ledger(state: State, tables: Tables, side: int, ledger: Array) -> None:
    enter(ledger, 0, state.to_move == side)
    enter(ledger, 1, state.turn_side == side)
    enter(ledger, 2, state.half)
    enter(ledger, 3, state.turn)
    enter(ledger, 4, state.spent)
    enter(ledger, 5, state.carried)
    enter(ledger, 6, state.left_ball)
    enter(ledger, 7, state.may_bend)
    enter(ledger, 8, state.in_air)
    enter(ledger, 9, state.headers)
    enter(ledger, 10, state.retakes)
    enter(ledger, 11, state.last_side == side)
    enter(ledger, 12, state.carry_count)
    enter(ledger, 13, state.possession_count)
    for order in range(2):
        write_team_ledger(
            state, tables, side ^ order, ledger[DIGITS * (MATCH_COUNTS + order * (SIDE_COUNTS + tables.players)) :]
        )


@compiled
def write_team_ledger(state: State, tables: Tables, team: int, ledger: Array) -> None:
    taken_off = 0
    for shirt in range(tables.players):
        taken_off |= (1 if state.square[keeper_of(team) + shirt] == TAKEN_OFF else 0) << shirt
        enter(ledger, SIDE_COUNTS + shirt, state.yellow[keeper_of(team) + shirt])
    enter(ledger, 0, state.score[team])
    enter(ledger, 1, state.shootout[team])
    enter(ledger, 2, state.back_pass == team)
    enter(ledger, 3, taken_off & 255)
    enter(ledger, 4, taken_off >> 8)


@compiled
def write_grid(state: State, tables: Tables, side: int, cells: Array) -> None:
    """`cells` is the observation, flattened."""
    fill(cells[: PHASE * tables.squares], 0)
    fill(cells[LEDGER * tables.squares :], 0)
    write_marks(state, tables, side, cells)
    write_levels(state, tables, side, cells)
    write_ledger(state, tables, side, cells[LEDGER * tables.squares :])
