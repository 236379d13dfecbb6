"""A scene as text, with home's goal at the bottom."""

import itertools

from soccero_gym.engine import names
from soccero_gym.engine.board import step_towards
from soccero_gym.errors import printable
from soccero_gym.render.scene import Scene, cards, figures, legal_squares
from soccero_gym.render.words import clock, shirt_label, situation
from soccero_gym.rules.compile import tables_of

LEGEND = "H home, a away, K keeper, o ball, ~ its route, + legal, @ ball and legal"

_GROUND = (
    (names.OWN_GOAL | names.FAR_GOAL, "####"),
    (names.BORDER, ""),
    (names.OWN_GOAL_AREA | names.FAR_GOAL_AREA, "="),
    (names.OWN_PENALTY_AREA | names.FAR_PENALTY_AREA, ":"),
)
_KITS = ("1;30;107", "1;97;44")
_GRASS, _LIT, _SURROUND, _BALL = "37;42", "1;93;42", "37;40", "1;30;103"


def _score_line(scene: Scene) -> str:
    sides = []
    for side, name in enumerate(scene.names):
        shown = [f"{n} {kind}" for n, kind in zip(cards(scene.game, side), ("yellow", "sent off"), strict=True) if n]
        sides.append(printable(f"{name} ({', '.join(shown)})" if shown else name))
    return "{} {}-{} {} | {}".format(sides[0], *scene.game.score, sides[1], clock(scene.game))


def _route_squares(scene: Scene) -> set[int]:
    tables, squares = tables_of(scene.game.rules), set()
    for route in scene.routes:
        for start, end in itertools.pairwise(route):
            squares |= {*range(start, end, step_towards(tables, start, end)), end}
    return squares


def _cells(scene: Scene) -> list[tuple[str, str]]:
    """The four characters of each square, and their colour."""
    game, board = scene.game, scene.game.rules.board
    players = {figure.square: figure for figure in figures(game)}
    legal, route, cells = set(legal_squares(game)), _route_squares(scene), []
    for square, zone in enumerate(board.zones().ravel().tolist()):
        mark = " +o@"[(square in legal) + 2 * (square == int(game.record["ball"]))]
        if figure := players.get(square):
            text, colour = f"{mark}{'Ha'[figure.side]}{shirt_label(figure.shirt)}", _KITS[figure.side]
        elif mark != " " or square in route:
            text, colour = f"  {mark.strip() or '~'}", _LIT
        else:
            halfway = 2 * (square // board.width) == board.height - 1
            ground = next((sign for zones, sign in _GROUND if zone & zones), "-" if halfway else ".")
            text, colour = ground.rjust(3), _SURROUND if zone & names.BORDER else _GRASS
        cells.append((text.ljust(4), _BALL if mark in "o@" else colour))
    return cells


def draw_text(scene: Scene, colour: bool = False) -> str:
    width = scene.game.rules.board.width
    cells = [f"\x1b[{code}m{text}\x1b[0m" if colour else text for text, code in _cells(scene)]
    rows = [f"{y:>3} " + "".join(cells[y * width : (y + 1) * width]) for y in range(len(cells) // width)]
    columns = "   " + "".join(f"{x:>4}" for x in range(width))
    dice = "  ".join(f"{label}: {' '.join(f'[{face}]' for face in faces)}" for label, faces in scene.rolls)
    lines = [_score_line(scene), *reversed(rows), columns, LEGEND, dice, scene.caption, situation(scene.game)]
    return "\n".join(line.rstrip() for line in lines if line) + "\n"
