"""The requests of the browser game."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, Response, abort, request

from soccero_agents.web.choice import BACK, RefusedError
from soccero_agents.web.coach import advice
from soccero_agents.web.frames import Data
from soccero_agents.web.lobby import FullError, Lobby, Order
from soccero_agents.web.match import Match
from soccero_agents.web.page import game_page, viewer_page
from soccero_agents.web.server import guarded_app
from soccero_gym import InputError
from soccero_gym.engine.names import BUTTONS
from soccero_gym.errors import blame_for, one_of, whole_number
from soccero_gym.files.models import Model, Whole


class Step(Model):
    """`version` is that of the match which the page was showing. Only a click has a square or a button."""

    version: Whole
    square: Whole | None = None
    button: str | None = None

    def clicked(self, squares: int) -> int | str:
        if (self.square is None) == (self.button is None):
            raise InputError("a click names either a square or a button")
        if self.button is None:
            return whole_number("square", self.square, 0, squares - 1)
        return one_of("button", self.button, (*BUTTONS, BACK))


def _body() -> Any:
    if not request.is_json:
        abort(415, "A request must be sent as application/json.")
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        raise InputError("the request is not JSON") from None


@contextmanager
def _managers_faults() -> Iterator[None]:
    """What a user's manager raises reaches the page as one line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if blame := blame_for(error):
            raise InputError(blame) from None
        raise


def create_app(lobby: Lobby) -> Flask:
    app = guarded_app(game_page(lobby.menu()))
    app.register_error_handler(RefusedError, lambda error: ({"error": str(error)}, 422))
    app.register_error_handler(FullError, lambda error: ({"error": str(error)}, 429))

    @contextmanager
    def held(key: str, step: Step | None = None) -> Iterator[Match]:
        match = lobby.find(key) or abort(404, "That match is no longer on the server.")
        with match.lock, _managers_faults():
            if step is not None and step.version != match.version:
                abort(409, "The match has moved on since.")
            yield match

    @app.post("/matches")
    def open_match() -> tuple[Data, int]:
        with _managers_faults():
            return {"key": lobby.open(Order.checked(_body()))}, 201

    @app.get("/matches/<key>")
    def show(key: str) -> Data:
        with held(key) as match:
            return match.so_far() | match.status()

    @app.post("/matches/<key>/click")
    def click(key: str) -> Data:
        with held(key, step := Step.checked(_body())) as match:
            return {"frames": match.click(step.clicked(match.game.rules.board.squares))} | match.status()

    @app.post("/matches/<key>/advance")
    def advance(key: str) -> Data:
        with held(key, Step.checked(_body())) as match:
            return {"frames": match.advance()} | match.status()

    @app.post("/matches/<key>/undo")
    def undo(key: str) -> Data:
        with held(key, Step.checked(_body())) as match:
            match.undo()
            return match.so_far() | match.status()

    @app.post("/matches/<key>/hold")
    def hold(key: str) -> Data:
        Step.checked(_body())  # of any version: a page that is being left cannot catch up
        with held(key) as match:
            match.hold()
            return {}

    @app.get("/matches/<key>/coach")
    def coach(key: str) -> Data:
        with held(key) as match:
            name, manager = lobby.coach(match) or (None, None)
            known = manager is not None and not match.game.over
            return {"name": name, "version": match.version} | (advice(manager, match.choice.preview) if known else {})

    @app.get("/matches/<key>/replay.json")
    def download(key: str) -> Response:
        with held(key) as match:
            headers = {"Content-Disposition": "attachment; filename=soccero-replay.json"}
            return Response(bytes(match.replay()), mimetype="application/json", headers=headers)

    @app.get("/matches/<key>/replay.html")
    def view(key: str) -> str:
        with held(key) as match:
            return viewer_page(match.replay())

    return app
