"""The requests of the browser game."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as Redirection

from soccero_agents.analysis import load_replay
from soccero_agents.analysis.sentences import named
from soccero_agents.web.advice import first_step, last_lines, probabilities
from soccero_agents.web.choice import BACK, RefusedError
from soccero_agents.web.frames import Data, ground, still
from soccero_agents.web.lobby import FullError, Lobby, Order
from soccero_agents.web.page import Link, game_page, viewer_page
from soccero_agents.web.report import report_page
from soccero_agents.web.server import guarded_app, serve
from soccero_agents.web.shelf import MAX_REPLAY_BYTES, Study
from soccero_agents.web.table import Table
from soccero_gym import InputError
from soccero_gym.engine.names import BUTTONS
from soccero_gym.errors import blame_for, one_of, whole_number
from soccero_gym.files import Model, Whole
from soccero_gym.render.scene import Scene
from soccero_gym.render.words import SIDES
from soccero_gym.replay import Replay

FORGETS = "It keeps matches and replays only while it runs."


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


class Following(Model):
    """Plan 0 is the coach's best."""

    version: Whole
    plan: Whole = 0


def create_app(lobby: Lobby) -> Flask:
    app = guarded_app(functools.cache(lambda: game_page(lobby.menu())), larger={"open_replay": MAX_REPLAY_BYTES})
    app.register_error_handler(RefusedError, lambda error: ({"error": str(error)}, 422))
    app.register_error_handler(FullError, lambda error: ({"error": str(error)}, 429))
    for add_routes in (_playing, _coaching, _replays):
        add_routes(app, lobby)
    return app


def serve_replay(replay: Replay, port: int, open_browser: bool) -> None:
    """The viewer, with its ways to the analysis and the game, until Ctrl-C."""
    lobby = Lobby()
    serve(create_app(lobby), port, open_browser, f"/replays/{lobby.shelf.add(replay)}/replay.html")


def _playing(app: Flask, lobby: Lobby) -> None:
    @app.post("/matches")
    def open_match() -> tuple[Data, int]:
        with managers_faults():
            return {"key": lobby.open(Order.checked(body()))}, 201

    @app.get("/matches")
    def unfinished() -> Data:
        return {"matches": lobby.unfinished()}

    @app.get("/matches/<key>")
    def show(key: str) -> Data:
        with held(lobby, key) as match:
            return match.so_far() | match.status()

    @app.post("/matches/<key>/click")
    def click(key: str) -> Data:
        with held(lobby, key, (step := Step.checked(body())).version) as match:
            return {"frames": match.click(step.clicked(match.game.rules.board.squares))} | match.status()

    @app.post("/matches/<key>/advance")
    def advance(key: str) -> Data:
        with held(lobby, key, Step.checked(body()).version) as match:
            return {"frames": match.advance()} | match.status()

    @app.post("/matches/<key>/undo")
    def undo(key: str) -> Data:
        with held(lobby, key, Step.checked(body()).version) as match:
            match.undo()
            return match.so_far() | match.status()

    @app.post("/matches/<key>/hold")
    def hold(key: str) -> Data:
        Step.checked(body())  # of any version: a page that is being left cannot catch up
        with held(lobby, key) as match:
            match.hold()
            return {}


def _coaching(app: Flask, lobby: Lobby) -> None:
    """The coach thinks with the match unlocked, so that a person need not wait for it."""

    @app.get("/matches/<key>/advice")
    def advice(key: str) -> Data:
        with held(lobby, key) as match:
            game, version = match.game, match.version
        with managers_faults():
            return {"version": version} | lobby.adviser(game.rules).advice(
                game, match.names, "brief" not in request.args
            )

    @app.post("/matches/<key>/follow")
    def follow(key: str) -> Data:
        with held(lobby, key, (asked := Following.checked(body())).version) as match:
            match.require_persons_turn()
            plans = lobby.adviser(match.game.rules).plans(match.game)
            plan = plans[whole_number("plan", asked.plan, 0, len(plans) - 1)]
            return {"frames": match.make(first_step(plan))} | match.status()

    @app.get("/matches/<key>/review")
    def review(key: str) -> Data:
        with held(lobby, key) as match:
            lines = last_lines(match.history(), match.people)
        if not lines:
            raise RefusedError("Make a move first. Then the coach can say what was better.")
        with managers_faults():
            return lobby.adviser(match.game.rules).review(lines, match.names)

    @app.get("/matches/<key>/coach")
    def coach(key: str) -> Data:
        with held(lobby, key) as match:
            name, opinion = lobby.opinion(match) or (None, None)
            known = {} if opinion is None or match.game.over else probabilities(opinion, match.choice.preview)
            return {"name": name, "version": match.version} | known


def _replays(app: Flask, lobby: Lobby) -> None:
    def studied(key: str) -> Study:
        return lobby.shelf.find(key) or abort(404, f"That replay is no longer on the server. {FORGETS}")

    def links(key: str, other: Link) -> list[Link]:
        """From a replay's viewer or analysis: to the other of the two, to play on, and to the game."""
        match, names = request.args.get("match", ""), studied(key).replay.names
        match = match if lobby.find(match) else ""
        play_on = [
            (named(f"Play on as {end}", names), f"/#from={key}&move={{move}}&side={side}")
            for side, end in enumerate(SIDES)
        ]
        return [*play_on, (other[0], other[1].replace("{match}", match)), ("Back to the game", f"/#{match}")]

    @app.get("/matches/<key>/replay.json")
    def download(key: str) -> Response:
        with held(lobby, key) as match:
            headers = {"Content-Disposition": "attachment; filename=soccero-replay.json"}
            return Response(bytes(match.replay()), mimetype="application/json", headers=headers)

    @app.get("/matches/<key>/replay.html")
    def view_match(key: str) -> Redirection:
        with held(lobby, key) as match:
            return redirect(f"/replays/{lobby.shelf.add(match.replay())}/replay.html?match={key}")

    @app.get("/replays/<key>/replay.html")
    def view(key: str) -> str:
        analysis = ("Analysis", f"/#analyse={key}&match={{match}}&move={{next}}")
        return viewer_page(studied(key).replay, links(key, analysis))

    @app.post("/matches/<key>/replays")
    def keep_replay(key: str) -> tuple[Data, int]:
        body()
        with held(lobby, key) as match:
            return {"key": lobby.shelf.add(match.replay())}, 201

    @app.post("/replays")
    def open_replay() -> tuple[Data, int]:
        return {"key": lobby.shelf.add(load_replay(contents()))}, 201

    @app.get("/replays/<key>/moves/<int:played>")
    def position(key: str, played: int) -> Data:
        replay, game = studied(key).replay, lobby.position(key, played)
        frame = still(Scene.of(game, replay.names), played)
        return {"ground": ground(replay.rules, replay.names), "frame": frame, "managers": lobby.offered(replay.rules)}

    @app.post("/replays/<key>/analysis")
    def begin_analysis(key: str) -> Data:
        body()
        study = studied(key)
        study.begin(lambda: lobby.analyst(study.replay.rules))
        return study.progress()

    @app.get("/replays/<key>/analysis")
    def progress(key: str) -> Data:
        return studied(key).progress()

    @app.get("/replays/<key>/analysis.html")
    def report(key: str) -> str | Redirection:
        if (analysis := studied(key).analysis) is None:
            return redirect(f"/#analyse={key}")
        return report_page(analysis, links(key, ("Watch", f"/replays/{key}/replay.html?match={{match}}#move={{move}}")))


def contents() -> bytes:
    if not request.is_json:
        abort(415, "A request must be sent as application/json.")
    return request.get_data()


def body() -> Any:
    try:
        return json.loads(contents())
    except (ValueError, RecursionError):
        raise InputError("the request is not JSON") from None


@contextmanager
def managers_faults() -> Iterator[None]:
    """What a user's manager raises reaches the page as one line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if blame := blame_for(error):
            raise InputError(blame) from None
        raise


@contextmanager
def held(lobby: Lobby, key: str, version: int | None = None) -> Iterator[Table]:
    """The match, locked. `version` is that of the match which the page was showing."""
    match = lobby.find(key) or abort(404, f"That match is no longer on the server. {FORGETS}")
    with match.lock, managers_faults():
        if version is not None and version != match.version:
            abort(409, "The match has moved on since.")
        yield match
