import json
import random
from typing import ClassVar

import numpy as np
import pytest

from soccero_agents.analysis import analyse, load_replay
from soccero_agents.web import lobby as lobbies
from soccero_agents.web import table as sandglass
from soccero_agents.web.app import create_app
from soccero_agents.web.lobby import Lobby
from soccero_gym import Game, Rules
from soccero_gym.render.moves import moves_from
from soccero_gym.replay import Replay
from tests.agents.web import tutor
from tests.gym.render.matches import SHOOT, at, position, random_moves

ORDER = {"home": {}, "away": {}, "rules": "basic"}


@pytest.fixture
def client():
    return create_app(Lobby(seed=1)).test_client()


def open_match(client, **order):
    answer = client.post("/matches", json=ORDER | order)
    assert answer.status_code == 201, answer.json
    return f"/matches/{answer.json['key']}"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "soccero.example"},
        {"Host": "localhost.example:80"},
        {"Host": ""},
        {"Origin": "http://soccero.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/matches", json=ORDER, headers=headers).status_code == 403
    assert client.post("/matches", json=ORDER, headers={"Origin": "http://localhost"}).status_code == 201


def test_it_listens_on_loopback(served):
    assert served(Lobby()).startswith("http://127.0.0.1:")


def test_a_request_cannot_name_a_file(client, tmp_path):
    (path := tmp_path / "rules.toml").write_text('base = "basic"')
    for order in (
        {"rules": str(path)},
        {"referee": str(path)},
        {"away": {"manager": str(tmp_path)}},
        {"away": {"manager": tutor.NAME}},
    ):
        answer = client.post("/matches", json=ORDER | order)
        assert (answer.status_code, answer.json["error"][:7]) == (400, "unknown")
    assert client.post("/matches", json=ORDER | {"switches": {"chart": True}}).status_code == 400
    assert {client.get(path).status_code for path in ("/static/page.css", "/assets/play.js", "/matches/x")} == {404}


@pytest.mark.parametrize(
    ("sent", "status", "message"),
    [
        ({"data": json.dumps(ORDER)}, 415, "application/json"),
        ({"data": "{", "content_type": "application/json"}, 400, "not JSON"),
        ({"data": "[" * 8000, "content_type": "application/json"}, 400, "not JSON"),
        ({"json": ORDER | {"leaves": "x" * 9000}}, 413, "8,192 bytes"),
        ({"json": []}, 400, "dictionary"),
        ({"json": ORDER | {"turns_per_half": 0}}, 400, "turns_per_half"),
        ({"json": ORDER | {"switches": {"headers": True}}}, 400, "headers needs air"),
        ({"json": ORDER | {"home": {"name": "x" * 41}}}, 400, "40 characters"),
    ],
)
def test_a_bad_order_is_named(client, sent, status, message):
    answer = client.post("/matches", **sent)
    assert answer.status_code == status
    assert message in answer.json["error"]


def test_stale_doubled_and_refused_clicks_change_nothing(client):
    path = open_match(client)
    assert client.post(f"{path}/click", json={"version": 0, "button": "TWO"}).status_code == 200
    before = client.get(path).json, client.get(f"{path}/replay.json").data
    for click, status in (
        ({"version": 0, "button": "TWO"}, 409),
        ({"version": 1, "button": "TWO"}, 422),
        ({"version": 1, "square": 0}, 422),
        ({"version": 1, "square": 513}, 400),
        ({"version": 1, "square": True}, 400),
        ({"version": 1, "button": "FLY"}, 400),
        ({"version": 1}, 400),
    ):
        assert client.post(f"{path}/click", json=click).status_code == status
    assert (client.get(path).json, client.get(f"{path}/replay.json").data) == before


def test_nobody_moves_for_a_manager_and_the_dice_to_come_stay_on_the_server(client):
    path = open_match(client, home={"manager": "random"})
    assert client.post(f"{path}/click", json={"version": 0, "button": "ONE"}).json == {"error": "It is not your turn."}
    other = open_match(client, home={"manager": "random"})  # its dice differ
    assert all(client.get(path + part).data == client.get(other + part).data for part in ("", "/replay.json"))


def test_open_matches_are_capped_without_losing_one_in_play(client, monkeypatch):
    paths = [open_match(client) for _ in range(lobbies.MAX_OPEN_MATCHES)]
    assert client.post("/matches", json=ORDER).status_code == 429
    client.post(f"{paths[2]}/click", json={"version": 0, "button": "ONE"})
    assert client.post("/matches", json=ORDER | {"leaves": paths[2].rpartition("/")[2]}).status_code == 429
    open_match(client, leaves=paths[3].rpartition("/")[2])
    assert [index for index, path in enumerate(paths) if client.get(path).status_code == 404] == [3]
    monkeypatch.setattr(lobbies, "IDLE_SECONDS", -1)
    assert client.get(open_match(client)).status_code == 200


def test_the_sandglass_lasts_a_turn_and_a_late_click_is_not_played(client, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(sandglass, "monotonic", lambda: now[0])
    path = open_match(client, sandglass=True)

    def send(verb, after=0, **click):
        now[0] += after
        return client.post(f"{path}/{verb}", json={"version": client.get(path).json["version"], **click}).json

    send("click", square=send("click", button="ONE")["choice"]["targets"][0]["square"])
    assert send("advance", after=100)["secondsLeft"] == 30
    assert send("click", after=20, button="ONE")["secondsLeft"] == 10
    late = send("click", after=11, button="DONE")
    assert late["frames"][0]["remarks"][0]["text"] == "Away runs out of time, and loses the rest of the turn"
    assert json.loads(client.get(f"{path}/replay.json").data)["moves"][-1][0] == -1


def test_a_seed_repeats_a_watched_match(tmp_path):
    files = []
    for _ in range(2):
        client, status = create_app(Lobby(seed=5)).test_client(), {"version": 0, "over": False}
        path = open_match(client, home={"manager": "random"}, away={"manager": "random"}, turns_per_half=3)
        while not status["over"]:
            status = client.post(f"{path}/advance", json={"version": status["version"]}).json
        files.append(client.get(f"{path}/replay.json").data)
    (tmp_path / "match.json").write_bytes(files[0])
    assert files[0] == files[1]
    assert Replay.load(tmp_path / "match.json").game().over


def test_the_coach_speaks_in_the_boards_frame_and_never_sees_the_dice():
    lobby = Lobby(coach=tutor.NAME, seed=1)
    client = create_app(lobby).test_client()
    path = open_match(client, turns_per_half=1)
    first = client.post(f"{path}/click", json={"version": 0, "button": "ONE"}).json["choice"]["targets"][0]
    client.post(f"{path}/click", json={"version": 1, "square": first["square"]})
    targets = client.post(f"{path}/click", json={"version": 2, "button": "ONE"}).json["choice"]["targets"]
    advice = client.get(f"{path}/coach").json
    assert (advice["name"], advice["outlook"]) == (tutor.NAME, -0.5)
    assert dict(advice["squares"])[min(target["square"] for target in targets)] == pytest.approx(0.75)
    assert tutor.seen[-1].state()["dice"] != lobby.find(path.rpartition("/")[2]).game.state()["dice"]


class Diarist:
    """Notes what it is shown, and keeps in its state how often that seat has been asked."""

    observation = "game"
    entries: ClassVar[list] = []

    def initial_state(self, n):
        return np.zeros(n, int)

    def act(self, games, masks, rng, state):
        self.entries.append((int(state[0]), games[0].position()))
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1), state + 1


def test_a_manager_that_remembers_sees_its_own_match_in_order_across_undo_reload_and_play_on():
    name = f"{__name__}:Diarist"
    client, monkey = create_app(Lobby([name], seed=1)).test_client(), random.Random(0)

    def play_through(path):
        """A person who often takes his move back, even after the manager's answer."""
        Diarist.entries.clear()
        while not (status := client.get(path).json)["over"]:
            sent = {"version": status["version"]}
            if status["undoable"] and monkey.random() < 0.3:
                assert client.post(f"{path}/undo", json=sent).status_code == 200
            elif choice := status["choice"]:
                clicks = [{"button": each["name"]} for each in choice["buttons"] if each["allowed"]]
                clicks = clicks or [{"square": choice["targets"][0]["square"]}]
                client.post(f"{path}/click", json=sent | clicks[-1])
            else:
                client.post(f"{path}/advance", json=sent)
        replay = load_replay(client.get(f"{path}/replay.json").data)
        shown = [move.before.position() for move in moves_from(replay.game(0), replay.moves) if move.side == 1]
        assert Diarist.entries == list(enumerate(shown))
        return replay

    corner = position(Rules.extended(turns_per_half=3), {9: (8, 22)}, {}, (8, 22), [2, 3, 1, 5])
    start = Replay.from_moves(corner, [SHOOT, at(8, 26)])  # the sides take turns without any dice
    key = client.post("/replays", data=bytes(start), content_type="application/json").json["key"]
    for _ in range(3):
        order = {"home": {}, "away": {"manager": name}, "start": {"replay": key, "move": 2}}
        replay = play_through("/matches/" + client.post("/matches", json=order).json["key"])
    assert analyse(replay).finished


class Tactician:
    observation = "tactics"

    def act(self, observations, masks, rng):
        return rng.integers(masks.shape[1], size=len(masks))


def test_a_manager_of_tactics_plays_on_from_the_middle_of_a_turn():
    name, start = f"{__name__}:Tactician", Game(Rules.basic(turns_per_half=3), 1)
    client = create_app(Lobby([name], seed=1)).test_client()
    replay = Replay.from_moves(start, random_moves(start))
    move = next(number for number in range(len(replay)) if replay.game(number).phase == "run")
    key = client.post("/replays", data=bytes(replay), content_type="application/json").json["key"]
    order = {"home": {"manager": name}, "away": {"manager": name}, "start": {"replay": key, "move": move}}
    path, status = "/matches/" + client.post("/matches", json=order).json["key"], {"version": 0, "over": False}
    while not status["over"]:
        status = client.post(f"{path}/advance", json={"version": status["version"]}).json
    played = load_replay(client.get(f"{path}/replay.json").data)
    assert all(move.action is not None for move in moves_from(played.game(0), played.moves))
    assert client.get(f"{path}/coach").json["name"] == "champion"


def raising(observation, mask):
    raise RuntimeError("no weights")


def silent(observation, mask):
    return None


@pytest.mark.parametrize(("policy", "words"), [("raising", "RuntimeError: no weights"), ("silent", "whole numbers")])
def test_a_broken_policy_is_one_line_on_the_page(policy, words):
    name = f"{__name__}:{policy}"
    client = create_app(Lobby([name])).test_client()
    answer = client.post(open_match(client, home={"manager": name}) + "/advance", json={"version": 0})
    assert (answer.status_code, words in answer.json["error"]) == (400, True)
