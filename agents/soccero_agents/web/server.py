"""A server for this machine's own browser, and for no other page or host."""

import html
import re
import socket
import threading
import webbrowser
from collections.abc import Callable, Mapping
from typing import Any

from flask import Flask, Request, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from soccero_gym import InputError
from soccero_gym.errors import MissingExtraError, whole_number

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 8192

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")  # any port, so that one can be forwarded
_FAILURE_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Soccero</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="dark">
<body style="max-width: 30em; margin: 4em auto; padding: 1em; font: 17px/1.5 system-ui; background: #0d1b22">
<h1>Soccero</h1><p>{}</p><p><a href="/">Go to the game</a>, to play or to open a replay.</p>"""
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refuse_strangers() -> None:
    host = request.headers.get("Host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        abort(403, f"This server answers only to {LOOPBACK} and localhost.")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "This server answers only to its own pages.")


def _refuse_large() -> None:
    if (request.content_length or 0) > (limit := request.max_content_length or 0):
        abort(413, f"A request may have at most {limit:,} bytes.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _failure(message: str, status: int) -> tuple[Any, int]:
    """A page for a person who followed an address, and `{"error": message}` for a script."""
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        return _FAILURE_PAGE.format(html.escape(message)), status
    return {"error": message}, status


def guarded_app(page: str | Callable[[], str], larger: Mapping[str, int] | None = None) -> Flask:
    """It has `page` at its root, serves no files, and gives each error in one line.

    `larger` has the limit, in bytes, of each endpoint that takes more than an ordinary request.
    """

    class LimitedRequest(Request):
        max_content_length = property(lambda self: (larger or {}).get(self.endpoint, MAX_REQUEST_BYTES))

    app = Flask(__name__, static_folder=None)
    app.request_class = LimitedRequest
    app.before_request(_refuse_strangers)
    app.before_request(_refuse_large)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, lambda error: _failure(error.description, error.code))
    for kind in (InputError, MissingExtraError):
        app.register_error_handler(kind, lambda error: _failure(str(error), 400))
    app.add_url_rule("/", "page", page if callable(page) else lambda: page)
    return app


class _QuietHandler(WSGIRequestHandler):
    timeout = 60  # seconds for which a silent connection may hold a thread

    def log(self, *arguments: Any) -> None:
        """The terminal is for the address, and for failures, which Flask logs."""


def listen(app: Flask, port: int) -> BaseWSGIServer:
    """Port 0 is any that is free."""
    try:
        listener = socket.create_server((LOOPBACK, whole_number("--port", port, 0, 65535)))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(f"cannot use port {port}: {cause}; leave out --port to take a free one") from None
    with listener:
        return make_server(LOOPBACK, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno())


def serve(app: Flask, port: int, open_browser: bool, path: str = "/") -> None:
    """Until Ctrl-C. `path` is the page to begin with."""
    server = listen(app, port)
    address = f"http://{LOOPBACK}:{server.socket.getsockname()[1]}{path}"
    print(f"Soccero is at {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.serve_forever()
