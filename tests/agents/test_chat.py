"""A language model as a manager, with stand-ins for the model."""

import pickle
import threading

import numpy as np
import pytest

from soccero_agents.chat import ChatManager
from soccero_gym import Games, InputError, Rules, load_manager
from soccero_gym.managers import Seated, UnavailableError, manager_from, play
from tests.agents.chat_server import Speaker, chat_server, reader

SHORT = Rules.load("five_a_side").replace(turns_per_half=4)
KEY = "sk-stand-in-0123456789"


def played(manager, rules=SHORT, matches=1):
    """Against `medium`: the games, the actions of each step, and the record of each of home's seats."""
    games, seated = Games.new(rules, matches, seed=0), Seated(manager, matches)
    managers, streams = [seated, Seated(load_manager("medium", rules), matches)], np.arange(matches, dtype=np.uint64)
    actions = [each.tolist() for _, each in play(games, managers, streams=streams, rng=np.random.default_rng(0))]
    return games, actions, [manager.record(seat) for seat in seated.state[::2]] if seated.state is not None else None


@pytest.mark.parametrize(("rules", "most_calls"), [("basic", 100), ("extended", 130)])
def test_medium_plays_the_same_through_the_notation_in_few_calls(rules, most_calls):
    speaker = Speaker("medium", rules)

    def direct(game, mask):
        return speaker.choose(game)

    direct.observation = "game"
    _, actions, records = played(speaker, rules, 2)
    assert actions == played(manager_from(direct, rules), rules, 2)[1]
    assert all(60 < each["counts"]["calls"] <= most_calls and not each["counts"]["refused"] for each in records)


def test_a_reader_of_the_text_alone_plays_legally_and_is_not_asked_without_a_choice():
    rules = Rules.extended(turns_per_half=12)
    games, _, (record,) = played(ChatManager(rules, reader), rules)
    assert games.over.all()
    assert record["counts"]["refused"] == 0
    for call in record["transcript"][1:]:
        options = call["question"].partition("You may write: ")[2].splitlines()[0]
        assert ";" in options or ".." in options or " " in options.partition("one of ")[2]


def test_it_is_told_why_twice_and_then_the_sandglass_runs_out():
    asked = []
    _, actions, (record,) = played(ChatManager(SHORT, lambda messages: asked.append(messages) or "z99"))
    assert [len(messages) for messages in asked[:4]] == [2, 4, 6, 2]
    assert "z99 is off the board" in asked[1][-1]["content"]
    assert actions[0] == [Games.SANDGLASS]
    assert record["counts"] == {"calls": len(asked), "refused": len(asked)}


def test_a_target_that_the_kick_die_rules_out_is_asked_for_again():
    def hopeful(messages):
        bent = messages[-1]["content"].partition("If it may bend, also: ")[2].replace("..", " ").split()[:1]
        return f"kick to {bent[0]}" if bent and bent != ["none"] else reader(messages)

    records = played(ChatManager("basic", hopeful), Rules.basic(), 2)[2]
    calls = [call for record in records for call in record["transcript"][1:]]
    after_kicks = [calls[index + 1]["question"] for index, call in enumerate(calls[:-1]) if "kick to" in call["answer"]]
    assert {"The ball goes straight" in question for question in after_kicks} == {True, False}
    assert not any("refused" in call for call in calls)


def test_matches_are_asked_side_by_side_up_to_the_limit():
    together, threads = threading.Barrier(3, timeout=60), set()

    def waiting(messages):
        threads.add(threading.get_ident())
        together.wait()
        return "one"

    games, rows = Games.new(SHORT, 6, seed=0), np.arange(6)
    Seated(ChatManager(SHORT, waiting, at_once=3), 6).ask(games, rows, None)
    assert len(threads) == 3


@pytest.fixture
def serve(monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    servers = []

    def start(script):
        servers.append(server := chat_server(script))
        url, calls = server.__enter__()
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        return calls

    yield start
    for server in servers:
        server.__exit__(None, None, None)


def test_a_server_that_stumbles_is_played_to_the_end(serve):
    troubles = {2: 429, 3: None, 5: b"<html>", 7: "\x1b[2J\ud800 rubbish", 10: "so " * 200_000, 13: f"Bearer {KEY}"}
    serve(lambda number, messages: troubles[number] if number in troubles else reader(messages[:2]))
    manager = manager_from("chat=stand-in", SHORT)
    games, _, (record,) = played(manager)
    assert games.over.all()
    assert (record["counts"]["refused"], record["counts"]["tokens"]) == (3, 7 * record["counts"]["calls"])
    assert KEY not in str(record)
    assert KEY.encode() not in pickle.dumps(manager)


@pytest.mark.parametrize("trouble", [401, 500, None, b"{}"])
def test_a_server_that_is_down_stops_play_and_shows_no_key(serve, trouble):
    serve(lambda number, messages: trouble)
    with pytest.raises(UnavailableError, match=r"stand-in at 127\.0\.0\.1:\d+ did not answer") as caught:
        played(manager_from("chat=stand-in", SHORT))
    assert KEY not in str(caught.value)


def test_there_is_no_default_server(monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        manager_from("chat=any", SHORT)
