"""What the game's routes share: reading a request, and finding what it names."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import abort, request

from soccero_agents.web.lobby import Lobby
from soccero_agents.web.match import Match
from soccero_gym import InputError
from soccero_gym.errors import blame_for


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
def held(lobby: Lobby, key: str, version: int | None = None) -> Iterator[Match]:
    """The match, locked. `version` is that of the match which the page was showing."""
    match = lobby.find(key) or abort(404, "That match is no longer on the server.")
    with match.lock, managers_faults():
        if version is not None and version != match.version:
            abort(409, "The match has moved on since.")
        yield match
