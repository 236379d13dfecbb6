"""One whole observation. Apart from clearing it, the work follows the legal actions and not the board."""

import numpy as np

from soccero_gym.compiling import Array, compiled
from soccero_gym.compiling.bits import lowest_bit
from soccero_gym.compiling.fetching import fetch_beyond
from soccero_gym.compiling.stack import on_stack
from soccero_gym.engine.names import NOWHERE, PLACE, WORD_BITS
from soccero_gym.engine.state import State
from soccero_gym.engine.tables import Tables
from soccero_gym.observations.grid import fill
from soccero_gym.observations.squares.context import write_context
from soccero_gym.observations.squares.features import write_square
from soccero_gym.observations.squares.layout import BUTTON_COUNT, COLUMNS, CONTEXT_ROWS, MARK_COUNT, RUNNER_AT, SIDES_AT
from soccero_gym.observations.squares.marks import write_marks
from soccero_gym.observations.squares.moves import write_buttons, write_move
from soccero_gym.observations.squares.scene import SCENE, Scene, read_scene

PARTS = 4


@compiled
def fetch_part(cells: Array, part: int) -> None:
    """Of the next observation of a batch. Its memory then arrives during the work on this one, which saves a sixth."""
    fetch_beyond(cells, part * len(cells) // PARTS, (part + 1) * len(cells) // PARTS)


@compiled
def write_copy(state: State, tables: Tables, scene: Scene, square: int, rows: Array, out: Array) -> None:
    """What a square is like, legal or not, as entries of the context."""
    for column in range(MARK_COUNT):
        out[column] = rows[square, column]
    write_square(state, tables, scene, square, out)


@compiled
def write_legal(state: State, tables: Tables, scene: Scene, rows: Array) -> None:
    for word in range(tables.words):
        squares = np.int64(state.legal[word] & tables.all_squares[word])
        while squares:
            square = WORD_BITS * word + lowest_bit(squares)  # type: ignore[arg-type]
            squares &= squares - 1
            write_square(state, tables, scene, square, rows[square])
            if state.phase != PLACE:
                write_move(state, tables, scene, square, rows[square])


@compiled
def write_squares(state: State, tables: Tables, side: int, rows: Array) -> None:
    """`rows` starts with the observation's."""
    actions = tables.squares + BUTTON_COUNT
    cells = rows[: actions + CONTEXT_ROWS].reshape(-1)
    context = cells[actions * COLUMNS :]
    scene = on_stack(SCENE)
    fill(cells, 0)
    fetch_part(cells, 0)
    read_scene(state, tables, side, scene)
    fetch_part(cells, 1)
    write_marks(state, tables, scene, rows)
    fetch_part(cells, 2)
    write_copy(state, tables, scene, scene.ball, rows, context)
    if scene.runner != NOWHERE:
        write_copy(state, tables, scene, scene.runner, rows, context[RUNNER_AT:])
    write_context(state, tables, scene, rows, context)
    fetch_part(cells, 3)
    if state.to_move == side:
        write_legal(state, tables, scene, rows)
        write_buttons(state, tables, scene, context[SIDES_AT:], rows)
