"""From `Rules` to the records that the engine reads."""

import functools
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.engine import events, names
from soccero_gym.engine.moves import NO_MOVE, move
from soccero_gym.engine.state import STATE
from soccero_gym.engine.tables import TABLES
from soccero_gym.rules.board import Board
from soccero_gym.rules.officials import SUMS, ruling
from soccero_gym.rules.settings import Rules

_DIRECTIONS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


def as_set(members: Array) -> Array:
    """Booleans by square, as the engine's words."""
    padded = np.zeros(names.WORD_BITS * names.MAX_WORDS, bool)
    padded[: members.size] = members.ravel()
    return np.packbits(padded, bitorder="little").view("<u4")


def _fill_board(tables: Any, board: Board) -> None:
    for key in ("width", "height", "squares", "players", "fewest_players", "goal_area_depth"):
        tables[key] = getattr(board, key)
    tables.board = board.checksum()
    tables.words = -(-board.actions // names.WORD_BITS)
    tables.goal_left = (board.width - board.goal_width) // 2
    tables.goal_right = tables.goal_left + board.goal_width - 1
    tables.centre = board.square(*board.centre)
    tables.mark = board.square(board.centre[0], board.mark_row)
    tables.goal_mouth = board.square(board.centre[0], 1)
    tables.step = [board.square(dx, dy) for dx, dy in _DIRECTIONS]
    home, away = tables.formation.reshape(2, -1)
    home[: board.players] = [board.square(x, y) for x, y in board.home_formation]
    away[: board.players] = [board.squares - 1 - board.square(x, y) for x, y in board.away_formation]
    tables.y[: board.squares], tables.x[: board.squares] = np.divmod(np.arange(board.squares), board.width)
    zones = board.zones().ravel()
    tables.zone[:, : board.squares] = zones, zones[::-1]
    tables.all_squares = as_set(np.ones(board.squares, bool))
    tables.zone_squares = [as_set(zones & (1 << bit) != 0) for bit in range(names.ZONES)]


@functools.lru_cache(maxsize=256)
def tables_of(rules: Rules) -> Any:
    """The `Tables` record. It is shared: do not write to it."""
    tables = np.zeros(1, TABLES)[0]
    for key, value in rules:
        if isinstance(value, int):
            tables[key] = value
    _fill_board(tables, rules.board)
    tables.referee = rules.referee is not None
    for side, (_, column) in enumerate(rules.referee or ()):
        for total, entry in zip(SUMS, column, strict=True):
            tables.call[side, total], tables.card[side, total] = ruling(entry, rules.chart)
    return tables


def blank_state(rules: Rules) -> Any:
    """A state with nobody on the board. Shirts that the board does not have count as sent off."""
    state = np.zeros(1, STATE)[0]
    state.board = tables_of(rules).board
    state.square = names.SENT_OFF
    state.runner = state.back_pass = state.restart_taker = state.booked = names.NOBODY
    return state


@functools.lru_cache(maxsize=256)
def kick_off_of(rules: Rules) -> bytes:
    """The `State` that every match starts from, apart from its stream."""
    state = blank_state(rules)
    state.square.reshape(2, -1)[:, : rules.board.players] = names.TAKEN_OFF
    state.half, state.turn = 1, -1  # as if a turn before the first had just awarded the kick-off
    state.phase, state.next_side, state.next_restart = names.TURN_OVER, names.HOME, names.KICK_OFF
    move(state, tables_of(rules), NO_MOVE)
    state.events = events.KICK_OFF
    return bytes(state.tobytes())
