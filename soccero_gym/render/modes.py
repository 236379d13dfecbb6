"""The three render modes, for a game and for any environment."""

import warnings
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from soccero_gym.compiling import Array
from soccero_gym.errors import InputError, MissingExtraError, listed, one_of, shown
from soccero_gym.game import Game
from soccero_gym.render.moves import Move, move_between
from soccero_gym.render.scene import DEFAULT_NAMES, Scene
from soccero_gym.render.text import draw_text
from soccero_gym.render.window import Window

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}
WATCHED_MATCHES = 16  # the others of a vector environment are drawn without routes and words
REMEMBERED_MOVES = 64


def _checked_scene(game: Game, names: Iterable[str]) -> Scene:
    if not isinstance(game, Game):
        raise InputError(f"only a Game can be drawn, such as env.unwrapped.game, not {shown(game)}")
    pair = listed(names, 3)
    if not isinstance(pair, list) or [isinstance(name, str) for name in pair] != [True, True]:
        raise InputError(f"names must be two texts, for home and away, not {shown(names)}")
    return Scene.of(game, pair)


def _pixels(scene: Scene) -> Array:
    from soccero_gym.render.image import draw_image

    return np.array(draw_image(scene))


def render_text(game: Game, *, colour: bool = False, names: Iterable[str] = DEFAULT_NAMES) -> str:
    """The position in ASCII.

    Args:
        game: The match.
        colour: Add a terminal's colour codes.
        names: Home's and away's, for the scoreboard.
    """
    return draw_text(_checked_scene(game, names), colour)


def render_image(game: Game, *, names: Iterable[str] = DEFAULT_NAMES) -> Array:
    """The position as a new uint8 array of shape (height, width, 3). The size depends only on the board.

    Args:
        game: The match.
        names: Home's and away's, for the scoreboard.

    Example:
        >>> render_image(Game("basic", seed=0)).shape
        (752, 896, 3)
    """
    return _pixels(_checked_scene(game, names))


class Renderer:
    """Gives an environment its render mode: return `render(game)` from its `render`, and call `close` from its own.

    It shows routes and commentary as long as it is called after every move, or else is told of each
    through `see`. The window keeps the pace of `env.metadata["render_fps"]`.

    Args:
        mode: "ansi", "rgb_array", "human", or None to draw nothing.
        env: Whose `metadata` sets the window's pace.

    Example:
        >>> print(Renderer("ansi").render(Game("basic", seed=0)))
    """

    def __init__(self, mode: str | None, env: Any = None) -> None:
        self.mode = None if mode is None else one_of("render_mode", mode, RENDER_METADATA["render_modes"])
        self.matches = 1 if mode == "human" else WATCHED_MATCHES
        self._env = env
        self._scenes: dict[int, Scene] = {}
        self._unseen: dict[int, deque[tuple[Game, int]]] = {}  # moves are studied only when they are to be drawn
        self._window: Window | None = None

    def render(self, game: Game) -> Any:
        """Text, pixels, or None after showing it in the window or if there is no mode."""
        return self.draw(0, game)

    def see(self, match: int, before: Game | None, number: int, after: Game) -> None:
        """Note that the action `number` led from `before` to `after` in that match, or with None, that it began."""
        if before is None:
            self._scenes[match] = Scene.of(after)
            self._unseen.pop(match, None)
        else:
            self._unseen.setdefault(match, deque(maxlen=REMEMBERED_MOVES)).append((before, number))
        if self.mode == "human":
            self.draw(match, after)

    def draw(self, match: int, game: Game) -> Any:
        """`render` for one match of many. The window shows the first."""
        if self.mode == "ansi":
            return draw_text(self._scene(match, game))
        if self.mode == "rgb_array":
            return _pixels(self._scene(match, game))
        if self.mode == "human" and match == 0:
            self._show(game)
        return None

    def _show(self, game: Game) -> None:
        """Gymnasium's checker builds every mode, so `human` must work on a plain install too."""
        metadata = {**RENDER_METADATA, **getattr(self._env, "metadata", {})}
        try:
            self._window = self._window or Window(metadata["render_fps"])
        except MissingExtraError as error:
            warnings.warn(f"The match is printed, not shown in a window: {error}", stacklevel=1)
            print(draw_text(self._scene(0, game)))
            return
        if not self._window.closed:
            self._window.fps = metadata["render_fps"]
            self._window.show(_pixels(self._scene(0, game)))

    def _scene(self, match: int, game: Game) -> Scene:
        if match >= self.matches:
            return Scene.of(game)
        scene = self._scenes.get(match) or Scene.of(game.clone())
        for before, number in (moves := self._unseen.pop(match, ())):
            scene = scene.after(Move(before, number))
        if moves and game.over:  # a scenario stops the match after its last move
            scene = replace(scene, game=game.clone())
        if scene.game.record.tobytes() != game.record.tobytes() or scene.game.rules != game.rules:
            move = move_between(scene.game, game)
            scene = scene.after(move) if move else Scene.of(game.clone())
        self._scenes[match] = scene
        return scene

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window.close()
        self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_window": None, "_scenes": {}, "_unseen": {}}
