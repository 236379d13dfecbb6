"""The look of the pitch and the kits, for the pictures and the browser alike.

Lengths are in squares. A point is (x, y) on the board, where square (0, 0) covers 0 to 1 each way.
"""

import math
from typing import NamedTuple

from soccero_gym.rules import Board

Point = tuple[float, float]

NIGHT, PANEL, INK, MUTED = "#0d1b22", "#16303a", "#f4f7f2", "#9db4b8"
GOLD, YELLOW, RED = "#ffd75e", "#ffd21f", "#ef3e36"
CHALK, SURROUND, NET = "#e6f3e4", "#1d5a3c", "#143f2c"
GRASS = (("#38915a", "#358b56"), ("#318453", "#2f7f4f"))  # by mown stripe, and by square within it


class Kit(NamedTuple):
    body: str
    sleeves: str
    number: str  # and the outline


# By side, for field players and then the keeper. Home is light and away is dark, which needs no colour vision.
KITS = (
    (Kit("#fffdf6", "#f0563c", "#1b1f2a"), Kit("#ffe9a3", "#ffe9a3", "#1b1f2a")),
    (Kit("#14245c", "#2f62d9", "#ffffff"), Kit("#2a1238", "#2a1238", "#ffffff")),
)


def _mirrored(half: list[Point]) -> list[Point]:
    return [*half, *((-x, y) for x, y in reversed(half))]


# About the middle of a square, with y down the screen.
SHIRT = _mirrored([(0.06, -0.33), (0.13, -0.41), (0.3, -0.36), (0.5, -0.1), (0.36, 0.02), (0.3, -0.05), (0.3, 0.42)])
TORSO = _mirrored([(0.06, -0.33), (0.13, -0.41), (0.3, -0.36), (0.3, 0.42)])
HELD_BALL = (0.3, 0.3)  # where the ball lies at its holder's feet: towards the goal that he attacks, and down
PIPS = {
    1: [(0, 0)],
    2: [(-1, 1), (1, -1)],
    3: [(-1, 1), (0, 0), (1, -1)],
    4: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    5: [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    6: [(-1, -1), (-1, 0), (-1, 1), (1, -1), (1, 0), (1, 1)],
}


def ring(middle: Point, radius: float, corners: int = 48, first: float = 0.0, span: float = math.tau) -> list[Point]:
    """The corners of a regular polygon or, with enough of them, of a circle or a part of one."""
    angles = [first + span * corner / corners for corner in range(corners + 1)]
    return [(middle[0] + radius * math.cos(angle), middle[1] + radius * math.sin(angle)) for angle in angles]


def ball_patches(radius: float) -> list[list[Point]]:
    """The dark patches of a ball about (0, 0)."""
    up = -math.pi / 2
    rim = ring((0, 0), 0.8 * radius, 5, up)[:5]
    return [ring((0, 0), 0.36 * radius, 5, up), *(ring(point, 0.2 * radius, 5, up) for point in rim)]


def grass(board: Board, x: int, y: int) -> str:
    """The colour of a square."""
    if not (1 <= x <= board.pitch_width and 1 <= y <= board.pitch_length):
        return SURROUND
    return GRASS[min(y, board.height - 1 - y) % 2][(x + y) % 2]


def _box(board: Board, width: float, near: float, far: float) -> list[Point]:
    left, right = (board.width - width) / 2, (board.width + width) / 2
    return [(left, near), (left, far), (right, far), (right, near)]


def _at_both_ends(board: Board, shapes: list[list[Point]]) -> list[list[Point]]:
    return [*shapes, *([(board.width - x, board.height - y) for x, y in shape] for shape in shapes)]


def goals(board: Board) -> list[list[Point]]:
    """The frames, open towards the pitch: home's own, then away's."""
    return _at_both_ends(board, [_box(board, board.goal_width, 1, 0.08)])


def netting(board: Board) -> list[list[Point]]:
    left, right = (board.width - board.goal_width) / 2, (board.width + board.goal_width) / 2
    across = [[(left, y / 4), (right, y / 4)] for y in range(1, 4)]
    along = [[(left + x / 4, 0.08), (left + x / 4, 1.0)] for x in range(1, 4 * board.goal_width)]
    return _at_both_ends(board, across + along)


def chalk_lines(board: Board) -> list[list[Point]]:
    middle, edge, quarter = (board.width / 2, board.height / 2), 1 + board.penalty_area_depth, math.pi / 2
    one_end = [
        _box(board, board.pitch_width, middle[1], 1),
        _box(board, board.goal_area_width, 1, 1 + board.goal_area_depth),
        _box(board, board.penalty_area_width, 1, edge),
        ring((1, 1), 0.45, 8, 0, quarter),
        ring((board.width - 1, 1), 0.45, 8, quarter, quarter),
        ring((board.centre[0] + 0.5, board.mark_row + 0.5), 0.04, 8),
    ]
    if board.arc_width and board.arc_depth:
        curve = ring((0, 0), 1, 24, 0, math.pi)
        one_end.append([(middle[0] + x * board.arc_width / 2, edge + y * board.arc_depth) for x, y in curve])
    circle = ring(middle, min(board.pitch_width, board.pitch_length) / 6.8)
    halfway = [(1.0, middle[1]), (board.width - 1.0, middle[1])]
    return [*_at_both_ends(board, one_end), halfway, circle, ring(middle, 0.04, 8)]
