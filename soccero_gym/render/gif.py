"""Moves as an animated GIF. Each picture is written as it is drawn, and holds only what changed."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import GifImagePlugin, Image

from soccero_gym.errors import InputError, whole_number
from soccero_gym.game import Game
from soccero_gym.render import design
from soccero_gym.render.commentary import commentary
from soccero_gym.render.image import draw_image
from soccero_gym.render.moves import moves_from
from soccero_gym.render.scene import Scene

MAX_MOVES = 10_000
GLIDE = (0.25, 0.55, 0.8)  # how far along a run or a route each picture in between is
# In milliseconds, by the weightiest kind of remark.
PAUSES = {"goal": 900, "period": 1800, "card": 1800, "whistle": 1400, "play": 600, "detail": 320}
GLIDE_PAUSE, SILENT_PAUSE, GOAL_PAUSE = 60, 240, 2000
UNCHANGED = 255  # the transparent colour


def _shots(start: Game, numbers: Sequence[int], names: Sequence[str]) -> Iterator[tuple[Scene, int]]:
    """Each picture, and for how long it is shown."""
    scene = Scene.of(start, names)
    yield scene, PAUSES["play"]
    for move in moves_from(start, numbers):
        following = scene.after(move)
        if move.route or move.run:
            moving = replace(following, game=move.before, caption=scene.caption, scorer=None, routes=(), runs=())
            yield from ((replace(moving, motion=(move, part)), GLIDE_PAUSE) for part in GLIDE)
            if move.scorer is not None:
                yield replace(following, motion=(move, 1.0)), GOAL_PAUSE
                following = replace(following, scorer=None, routes=())
        scene = following
        yield scene, max((PAUSES[remark.kind] for remark in commentary(move)), default=SILENT_PAUSE)


def _palette(sample: Image.Image) -> Image.Image:
    """The design's own colours, and the commonest blends of them in the sample."""
    kits = [colour for side in design.KITS for kit in side for colour in kit]
    own = [*kits, *itertools.chain(*design.GRASS), design.GOLD, design.YELLOW, design.RED, design.NIGHT, design.INK]
    blends = sample.quantize(UNCHANGED - len(own), Image.Quantize.MAXCOVERAGE).getpalette() or []
    colours = b"".join(bytes.fromhex(colour[1:]) for colour in own) + bytes(blends)
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours[: 3 * UNCHANGED])
    return palette


def animate(start: Game, numbers: Sequence[int], names: Sequence[str], width: int | None) -> bytes:
    if len(numbers) > MAX_MOVES:
        raise InputError(f"a GIF may have {MAX_MOVES:,} moves, not {len(numbers):,}; choose a first and a last")
    size = draw_image(Scene.of(start)).size
    if width is not None:
        size = whole_number("width", width, 160, size[0]), round(size[1] * width / size[0])

    def drawn(scene: Scene) -> Image.Image:
        return draw_image(scene).resize(size, Image.Resampling.HAMMING)

    samples = [np.asarray(drawn(scene)) for scene, _ in itertools.islice(_shots(start, numbers, names), 0, 40, 5)]
    palette = _palette(Image.fromarray(np.vstack(samples)))
    parts: list[bytes] = []
    shown = np.full(size[::-1], UNCHANGED, np.uint8)
    for scene, pause in _shots(start, numbers, names):
        picture = drawn(scene).quantize(palette=palette, dither=Image.Dither.NONE)
        if not parts:
            parts += GifImagePlugin.getheader(picture.copy(), info={"loop": 0})[0]
        pixels = np.asarray(picture)
        box = Image.fromarray(pixels != shown).getbbox() or (0, 0, 1, 1)
        changes = Image.fromarray(np.where(pixels != shown, pixels, UNCHANGED).astype(np.uint8)).crop(box)
        parts += GifImagePlugin.getdata(changes, box[:2], duration=pause, transparency=UNCHANGED, disposal=1)
        shown = pixels
    return b"".join([*parts, b";"])
