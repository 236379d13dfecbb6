import json

import pytest

from soccero_agents.web import shelf
from soccero_agents.web.advice import last_lines
from soccero_agents.web.app import create_app
from soccero_agents.web.lobby import Lobby
from soccero_gym import Game, Rules
from soccero_gym.render.moves import moves_from
from soccero_gym.replay import Replay
from tests.gym.render.matches import DONE, ONE, TWO, at, position, random_moves

START = Game(Rules.basic(turns_per_half=3), 1)
REPLAY = Replay.from_moves(START, random_moves(START), ("Ann", "program=touch started"))


@pytest.fixture(scope="module")
def lobby():
    return Lobby(seed=1)


@pytest.fixture(scope="module")
def client(lobby):
    return create_app(lobby).test_client()


def upload(client, contents):
    return client.post("/replays", data=contents, content_type="application/json")


def test_playing_on_has_fresh_dice_and_leaves_the_replay_as_it_was(client, lobby):
    key = upload(client, bytes(REPLAY)).json["key"]
    order = {"home": {"manager": "random"}, "away": {"manager": "random"}, "start": {"replay": key, "move": 2}}
    path, status = "/matches/" + client.post("/matches", json=order).json["key"], {"version": 0, "over": False}
    while not status["over"]:
        status = client.post(f"{path}/advance", json={"version": status["version"]}).json
    played = lobby.shelf.find(upload(client, client.get(f"{path}/replay.json").data).json["key"]).replay
    assert played.game(0).position() == REPLAY.game(2).position()
    assert played.moves != REPLAY.moves[2:]
    assert lobby.shelf.find(key).replay == REPLAY
    for change, message in (
        ({"away": {"manager": REPLAY.names[1]}}, "unknown manager"),
        ({"turns_per_half": 9}, "keeps its rules"),
        ({"start": {"replay": key, "move": len(REPLAY)}}, "over there"),
        ({"start": {"replay": key, "move": -1}}, "moves must be"),
        ({"start": {"replay": "match.json", "move": 0}}, "no longer on the server"),
        ({"start": None}, "rules: missing"),
    ):
        assert message in client.post("/matches", json=order | change).json["error"]


def test_a_cut_replay_opens_and_a_bad_one_is_named(client, lobby, monkeypatch):
    assert len(lobby.shelf.find(upload(client, bytes(REPLAY)[:-12]).json["key"]).replay) == len(REPLAY) - 1
    damaged = json.loads(bytes(REPLAY))
    damaged["moves"][2][2] = "0000"
    assert upload(client, json.dumps(damaged)).json["error"].startswith("move 3 ")
    assert "not JSON" in upload(client, b"\xff\x00").json["error"]
    assert "1,000,000 bytes" in upload(client, b" " * (shelf.MAX_REPLAY_BYTES + 1)).json["error"]
    assert client.post("/replays", data=bytes(REPLAY), content_type="text/plain").status_code == 415
    monkeypatch.setattr(shelf, "MAX_VIEWED_MOVES", 3)
    assert "up to 3 moves" in upload(client, bytes(REPLAY)).json["error"]


def test_the_replay_used_longest_ago_makes_room(monkeypatch):
    monkeypatch.setattr(shelf, "MAX_REPLAYS", 2)
    replays = shelf.Shelf()
    first, second = (replays.add(Replay.from_moves(START, [], (name, ""))) for name in "ab")
    replays.find(first)
    replays.add(REPLAY)
    assert (replays.find(first) is None, replays.find(second) is None) == (False, True)


def test_the_choices_to_review_are_the_persons_last_that_were_more_than_a_roll():
    start, run = position(Rules.basic(), {9: (9, 12)}, {}, (9, 12), [3, 1, 2, 2]), [at(3, 5), at(3, 6), DONE]
    moves = list(moves_from(start, [ONE, *run, ONE, DONE, TWO]))
    assert [line.actions for line in last_lines(moves, (True, False))] == [[ONE], run, [TWO]]
    assert [line.actions for line in last_lines(moves, (False, True))] == [[ONE], [DONE]]
    assert last_lines(moves[:4], (False, True)) == []
