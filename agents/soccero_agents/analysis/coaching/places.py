"""Football words for a square and a direction, as the side that attacks sees them."""

from soccero_gym import Board
from soccero_gym.toolkit import FAR_PENALTY_AREA, OWN_PENALTY_AREA

_AREAS = (
    ("the left of defence", "central defence", "the right of defence"),
    ("left midfield", "central midfield", "right midfield"),
    ("the left wing", "the front of the penalty area", "the right wing"),
)


def seen_by(board: Board, side: int, square: int) -> tuple[int, int]:
    return board.coordinates(board.squares - 1 - square if side else square)


def place(board: Board, side: int, square: int) -> str:
    x, y = seen_by(board, side, square)
    zones = board.zones().ravel()[board.square(x, y)]
    if zones & (FAR_PENALTY_AREA | OWN_PENALTY_AREA):
        return "the penalty area" if zones & FAR_PENALTY_AREA else "his own penalty area"
    return _AREAS[3 * y // board.height][3 * x // board.width]


def direction(board: Board, side: int, start: int, end: int) -> str:
    """Such as "forward and left". A small part of the way is left out."""
    (from_x, from_y), (x, y) = seen_by(board, side, start), seen_by(board, side, end)
    along, across = y - from_y, x - from_x
    words = [
        ("forward" if along > 0 else "back") * (2 * abs(along) > abs(across)),
        ("right" if across > 0 else "left") * (2 * abs(across) > abs(along)),
    ]
    return " and ".join(filter(None, words))


def part_of_goal(board: Board, side: int, square: int) -> str:
    off_centre = seen_by(board, side, square)[0] - board.centre[0]
    hand = "right" if off_centre > 0 else "left"
    if off_centre == 0:
        return "the middle of the goal"
    return f"the {hand} corner" if abs(off_centre) == board.goal_width // 2 else f"{hand} of the middle"
