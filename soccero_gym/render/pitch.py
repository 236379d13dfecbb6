"""The board as an image, with home's goal on the left."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from soccero_gym.render import design, sprites
from soccero_gym.render.design import Point
from soccero_gym.render.scene import Scene, figures, legal_squares
from soccero_gym.rules import Board

_FINE = 3


def middle_of(board: Board, square: int, cell: int) -> Point:
    """In pixels."""
    x, y = board.coordinates(square)
    return (y + 0.5) * cell, (x + 0.5) * cell


@functools.lru_cache(maxsize=8)
def _empty_pitch(board: Board, cell: int) -> Image.Image:
    unit = _FINE * cell
    image = Image.new("RGB", (board.height * unit, board.width * unit))
    pen = ImageDraw.Draw(image)
    for x, y in itertools.product(range(board.width), range(board.height)):
        pen.rectangle((y * unit, x * unit, (y + 1) * unit, (x + 1) * unit), design.grass(board, x, y))
    for frame in design.goals(board):
        pen.polygon([(y * unit, x * unit) for x, y in frame], design.NET)
    for shapes, colour, width in (
        (design.netting(board), "#6f9c86", 0.025),
        (design.chalk_lines(board), design.CHALK, 0.06),
        (design.goals(board), "white", 0.11),
    ):
        for shape in shapes:
            pen.line([(y * unit, x * unit) for x, y in shape], colour, max(1, round(width * unit)), "curve")
    return image.reduce(_FINE)


def _arrow(image: Image.Image, points: Sequence[Point], cell: int, colour: str, dotted: bool) -> None:
    """From the first point to just short of the last."""
    left, top = (round(min(values)) - cell for values in zip(*points, strict=True))
    right, bottom = (round(max(values)) + cell for values in zip(*points, strict=True))
    mask, unit = Image.new("L", (_FINE * (right - left), _FINE * (bottom - top))), _FINE * cell
    pen, path = ImageDraw.Draw(mask), [complex(x - left, y - top) * _FINE for x, y in points]
    heading = (path[-1] - path[-2]) / abs(path[-1] - path[-2])
    tip, size = path[-1] - 0.42 * unit * heading, (0.26 if dotted else 0.4) * unit
    path[-1] = tip - 0.9 * size * heading
    if dotted:
        count = max(1, math.floor(abs(path[1] - path[0]) / (0.24 * unit)))
        for dot in (path[0] + (path[1] - path[0]) * step / count for step in range(count)):
            pen.polygon(design.ring((dot.real, dot.imag), 0.055 * unit, 12), 215)
    else:
        pen.line([(point.real, point.imag) for point in path], 255, round(0.11 * unit), "curve")
    head = (tip, tip - size * heading * (1 + 0.5j), tip - size * heading * (1 - 0.5j))
    pen.polygon([(point.real, point.imag) for point in head], 215 if dotted else 255)
    image.paste(colour, (left, top, right, bottom), mask.reduce(_FINE))


def _along(points: Sequence[Point], part: float) -> Point:
    lengths = [0, *itertools.accumulate(math.dist(*leg) for leg in itertools.pairwise(points))]
    x, y = (float(np.interp(part * lengths[-1], lengths, values)) for values in zip(*points, strict=True))
    return x, y


def draw_pitch(scene: Scene, cell: int) -> Image.Image:
    """`cell` is the side of a square, in pixels."""
    move, part = scene.motion or (None, 0.0)
    game = move.before if move else scene.game
    board, ball = game.rules.board, int(game.record["ball"])
    image, players = _empty_pitch(board, cell).copy(), {figure.square: figure for figure in figures(game)}

    def path(squares: Sequence[int]) -> list[Point]:
        return [middle_of(board, square, cell) for square in squares]

    def put(sprite: Image.Image, squares: Sequence[int], right: float = 0.0, down: float = 0.0) -> None:
        x, y = _along(path(squares), part)
        sprites.stamp(image, sprite, (x + right * cell, y + down * cell))

    for square in () if move else legal_squares(game):
        put(sprites.halo(cell, False) if square in players else sprites.target(cell), [square])
    for ways, colour, dotted in ((scene.runs, "white", True), (scene.routes, design.GOLD, False)):
        for way in ways:
            if way[0] != way[-1]:
                _arrow(image, path(way), cell, colour, dotted)
    for square, figure in players.items():
        way = move.run if move and move.run and figure.running else (square,)
        if figure.running and not move:
            put(sprites.halo(cell, True), way)
        put(sprites.shirt(cell, figure.side, figure.shirt), way)
        if figure.booked:
            put(sprites.card(cell, design.YELLOW), way, -0.38, -0.36)
        if figure.barred:
            put(sprites.flag(cell), way, 0.42, -0.42)
    if move and move.route:
        put(sprites.ball(cell, 0.23 + 0.5 * part * (1 - part) * ("air" in move.events)), move.route)
    elif ball in players:
        way, (ahead, down) = move.run if move and move.run and "carry" in move.events else (ball,), design.HELD_BALL
        put(sprites.ball(cell, 0.17), way, -ahead if players[ball].side else ahead, down)
    elif ball >= 0:
        put(sprites.ball(cell, 0.23), [ball])
    return image
