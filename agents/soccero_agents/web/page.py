"""Putting a page together as one file that loads nothing else."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from soccero_agents.web.frames import frames_of, ground, still
from soccero_gym import InputError
from soccero_gym.render.moves import moves_from
from soccero_gym.render.scene import Scene
from soccero_gym.replay import Replay

ASSETS = Path(__file__).parent / "assets"
MAX_VIEWED_MOVES = 20_000

Link = tuple[str, str]  # its text and its address


def _read(*files: str) -> str:
    return "\n".join((ASSETS / file).read_text(encoding="utf-8") for file in files)


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def page(name: str, scripts: tuple[str, ...], data: Any, connect: str, styles: tuple[str, ...] = ()) -> str:
    """Users' text is only ever in `data`, where no tag can begin. The policy lets no other script run."""
    style = _read("page.css", "pitch.css", *styles, f"{name}.css")
    script = _read("elements.js", "presses.js", "pitch.js", "stage.js", *scripts, f"{name}.js")
    sources = f"script-src {_allowed(script)}; style-src {_allowed(style)}; connect-src {connect}"
    return Template(_read("page.html")).substitute(
        policy=f"default-src 'none'; {sources}; img-src data:; base-uri 'none'; form-action 'none'",
        style=style,
        panel=_read(f"{name}.html"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )


def game_page(menu: Any) -> str:
    parts = ("setup", "cursor", "arrows", "comparison", "decision", "sandglass", "policy", "coach", "study", "table")
    return page("play", tuple(f"{part}.js" for part in parts), menu, "'self'", ("arrows.css", "coach.css"))


def viewer_page(replay: Replay, links: Sequence[Link] = ()) -> str:
    """In the address of a link, `{move}` stands for the number of moves played so far."""
    if len(replay) > MAX_VIEWED_MOVES:
        raise InputError(f"the viewer takes up to {MAX_VIEWED_MOVES:,} moves, and this replay has {len(replay):,}")
    scene = Scene.of(replay.game(0), replay.names)
    frames = [still(scene, 0)]
    for number, move in enumerate(moves_from(scene.game, replay.moves), 1):
        scene, more = frames_of(scene, move, number)
        frames += more
    data = {"ground": ground(replay.rules, replay.names), "frames": frames, "links": links}
    return page("viewer", (), data, "'none'")
