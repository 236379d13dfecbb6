"""The small images that a picture is put together from. Each is drawn large once, and reduced to smooth it."""

import functools
from collections.abc import Callable, Iterable

from PIL import Image, ImageDraw, ImageFont

from soccero_gym.render import design
from soccero_gym.render.design import Point
from soccero_gym.render.words import shirt_label

FINE = 4  # how many times larger things are drawn
SHADOW = (0, 20, 10, 90)


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The one that Pillow carries, so that pictures do not depend on the machine's fonts."""
    return ImageFont.load_default(size)


class Sprite:
    """A transparent square, 1.5 units across, with (0, 0) in its middle."""

    def __init__(self, unit: int) -> None:
        self.unit, self.size = FINE * unit, FINE * 2 * round(0.75 * unit)
        self.image = Image.new("RGBA", (self.size, self.size))
        self.pen = ImageDraw.Draw(self.image)

    def at(self, points: Iterable[Point], shift: float = 0.0) -> list[Point]:
        middle = self.size / 2
        return [(middle + (x + shift / 2) * self.unit, middle + (y + shift) * self.unit) for x, y in points]

    def box(self, half: float, shift: float = 0.0) -> list[Point]:
        return self.at([(-half, -half), (half, half)], shift)

    def width(self, units: float) -> int:
        return max(1, round(units * self.unit))


def _sprite(paint: Callable[..., None]) -> Callable[..., Image.Image]:
    """From a function that paints on a `Sprite`, a cached one that takes the unit in pixels and gives the image."""

    @functools.lru_cache(maxsize=512)
    def made(unit: int, *details: object) -> Image.Image:
        sprite = Sprite(unit)
        paint(sprite, *details)
        return sprite.image.reduce(FINE)

    return made


@_sprite
def shirt(sprite: Sprite, side: int, number: int | None) -> None:
    kit, outline = design.KITS[side][number == 0], sprite.at([*design.SHIRT, *design.SHIRT[:2]])
    sprite.pen.polygon(sprite.at(design.SHIRT, 0.09), SHADOW)
    sprite.pen.polygon(outline, kit.sleeves)
    sprite.pen.polygon(sprite.at(design.TORSO), kit.body)
    sprite.pen.line(outline, kit.number, sprite.width(0.035), "curve")
    if number is not None:
        letters, bold = font(sprite.width(0.5 if number < 10 else 0.43)), sprite.width(0.014)
        sprite.pen.text(sprite.at([(0, 0.05)])[0], shirt_label(number), kit.number, letters, "mm", stroke_width=bold)


@_sprite
def ball(sprite: Sprite, radius: float) -> None:
    sprite.pen.ellipse(sprite.box(radius + 0.07), design.GOLD)
    sprite.pen.ellipse(sprite.box(radius + 0.02), "white", design.NIGHT, sprite.width(0.03))
    for patch in design.ball_patches(radius):
        sprite.pen.polygon(sprite.at(patch), design.NIGHT)


@_sprite
def card(sprite: Sprite, colour: str) -> None:
    corners = sprite.at([(-0.1, -0.14), (0.1, 0.14)])
    sprite.pen.rounded_rectangle(corners, sprite.width(0.03), colour, design.NIGHT, sprite.width(0.02))


@_sprite
def flag(sprite: Sprite) -> None:
    sprite.pen.polygon(sprite.at([(-0.1, -0.17), (0.2, -0.06), (-0.1, 0.05)]), design.RED, "white", sprite.width(0.025))
    sprite.pen.line(sprite.at([(-0.1, -0.17), (-0.1, 0.2)]), "white", sprite.width(0.04))


@_sprite
def target(sprite: Sprite) -> None:
    sprite.pen.rounded_rectangle(sprite.box(0.44), sprite.width(0.14), (255, 240, 170, 60))
    sprite.pen.ellipse(sprite.box(0.11), design.GOLD)


@_sprite
def halo(sprite: Sprite, filled: bool) -> None:
    inside = design.GOLD if filled else (255, 240, 170, 60)
    sprite.pen.rounded_rectangle(sprite.box(0.53), sprite.width(0.2), inside, design.GOLD, sprite.width(0.05))


@_sprite
def die(sprite: Sprite, face: int) -> None:
    sprite.pen.rounded_rectangle(sprite.box(0.5), sprite.width(0.2), design.INK)
    for x, y in design.PIPS[face]:
        sprite.pen.polygon(sprite.at(design.ring((0.26 * x, 0.26 * y), 0.095)), design.NIGHT)


def stamp(image: Image.Image, sprite: Image.Image, middle: Point) -> None:
    image.paste(sprite, (round(middle[0] - sprite.width / 2), round(middle[1] - sprite.height / 2)), sprite)
