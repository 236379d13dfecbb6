"""A scene as a picture: the scoreboard, the pitch, and a strip for the dice and the words."""

import functools
import unicodedata

from PIL import Image, ImageDraw

from soccero_gym.render import design, sprites
from soccero_gym.render.design import Point
from soccero_gym.render.pitch import draw_pitch
from soccero_gym.render.scene import Scene, cards, progress
from soccero_gym.render.words import SIDES, clock, situation
from soccero_gym.rules import Board

WIDTH, HEIGHT = 896, 752  # for every board of ordinary proportions
HEADER, FOOTER, MARGIN = 72, 72, 16
SMALLEST_CELL, LARGEST_CELL, DIE = 16, 56, 28


def _layout(board: Board) -> tuple[int, int, int]:
    """The side of a square, and the picture's width and height: multiples of 16, as video codecs want."""
    fits = min((WIDTH - 2 * MARGIN) // board.height, (HEIGHT - HEADER - FOOTER) // board.width)
    cell = max(SMALLEST_CELL, min(LARGEST_CELL, fits))
    width, height = cell * board.height + 2 * MARGIN, cell * board.width + HEADER + FOOTER
    return cell, max(WIDTH, -(-width // 16) * 16), max(HEIGHT, -(-height // 16) * 16)


@functools.lru_cache(maxsize=512)
def _lettering(text: str, size: int, bold: bool, room: int) -> Image.Image:
    """A mask of one line, cut short if it is wider than `room`. The font has only ASCII, so accents are dropped."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())[:300])
    text = "".join(each if " " <= each <= "~" else "?" for each in letters if not unicodedata.combining(each))
    font = sprites.font(2 * size)
    while font.getlength(text) > 2 * room and len(text) > 3:
        text = text.removesuffix("...")[:-1] + "..."
    mask = Image.new("L", (round(font.getlength(text)) + 8, 3 * size))
    ImageDraw.Draw(mask).text((4, mask.height / 2), text, 255, font, "lm", stroke_width=bold * (1 + size // 30))
    return mask.reduce(2)


def _write(
    image: Image.Image,
    text: str,
    at: Point,
    size: int,
    colour: str = design.INK,
    *,
    align: float = 0.5,
    bold: bool = False,
    room: int = WIDTH,
) -> int:
    """`align` is 0 for text that starts at the point, and 1 for text that ends there. Returns its width."""
    mask = _lettering(text, size, bold, room)
    image.paste(colour, (round(at[0] - align * mask.width), round(at[1] - mask.height / 2)), mask)
    return mask.width


def _draw_scoreboard(image: Image.Image, scene: Scene) -> None:
    game, middle, pen = scene.game, image.width // 2, ImageDraw.Draw(image)
    _write(image, "{} - {}".format(*game.score), (middle, 24), 32, bold=True)
    _write(image, clock(game), (middle, 52), 13, design.MUTED)
    pen.rectangle((middle - 70, 63, middle + 70, 64), design.PANEL)
    pen.rectangle((middle - 70, 63, middle - 70 + round(140 * progress(game)), 64), design.GOLD)
    for side, outwards in enumerate((-1, 1)):
        sprites.stamp(image, sprites.shirt(38, side, None), (middle + outwards * 112, 34))
        if game.to_move == side:
            pen.rectangle((middle + outwards * 112 - 12, 59, middle + outwards * 112 + 12, 61), design.GOLD)
        x = middle + outwards * 142
        x += outwards * _write(image, scene.names[side], (x, 34), 21, align=1 - side, bold=True, room=190)
        for count, colour in zip(cards(game, side), (design.YELLOW, design.RED), strict=True):
            if count:
                x += outwards * 24
                sprites.stamp(image, sprites.card(80, colour), (x, 34))
                _write(image, str(count), (x, 34), 13, design.NIGHT, bold=True)


def _draw_footer(image: Image.Image, scene: Scene) -> None:
    right, top = image.width - MARGIN, image.height - FOOTER
    for label, faces in reversed(scene.rolls):
        width = max(48, (DIE + 4) * len(faces))
        for index, face in enumerate(faces):
            x = right - width / 2 + (DIE + 4) * (index - (len(faces) - 1) / 2)
            sprites.stamp(image, sprites.die(DIE, face), (x, top + 28))
        _write(image, label, (right - width / 2, top + 55), 12, design.MUTED)
        right -= width + 8
    room, next_up = right - 2 * MARGIN, "" if scene.motion and scene.scorer is not None else situation(scene.game)
    size = next((size for size in (18, 16, 14) if sprites.font(size).getlength(scene.caption) < room), 12)
    _write(image, scene.caption, (MARGIN, top + 24), size, align=0, room=room)
    _write(image, next_up, (MARGIN, top + (50 if scene.caption else 36)), 15, design.GOLD, align=0, room=room)


def _draw_goal_banner(image: Image.Image, side: int) -> None:
    x, y = image.width // 2, image.height // 4
    ImageDraw.Draw(image).rounded_rectangle((x - 170, y - 36, x + 170, y + 36), 14, design.NIGHT, design.GOLD, 2)
    sprites.stamp(image, sprites.shirt(44, side, None), (x - 128, y))
    _write(image, f"Goal for {SIDES[side]}!", (x + 24, y), 34, design.GOLD, bold=True)


def draw_image(scene: Scene) -> Image.Image:
    cell, width, height = _layout(scene.game.rules.board)
    image, pitch = Image.new("RGB", (width, height), design.NIGHT), draw_pitch(scene, cell)
    image.paste(pitch, ((width - pitch.width) // 2, HEADER + (height - HEADER - FOOTER - pitch.height) // 2))
    _draw_scoreboard(image, scene)
    _draw_footer(image, scene)
    if scene.scorer is not None:
        _draw_goal_banner(image, scene.scorer)
    return image
