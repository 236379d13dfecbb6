"""A manager whose answers are paid for: it has no deadline, and no finished game of its is lost or played again."""

import json
import shutil

import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_gym import Games, InputError, Rules
from soccero_gym.managers import UnavailableError
from soccero_gym.replay import Replay
from tests.places import FIXTURES

TINY = Rules.basic(turns_per_half=2)


class Paid:
    """It lets the sandglass run out at its third decision, and its server goes down after `credit` of them."""

    slow, at_once, fingerprint = True, 2, "paid-1"

    def __init__(self, credit=10**9):
        self.credit, self.calls, self.widest = credit, 0, 0

    def initial_state(self, n):
        return np.zeros(n, int)

    def act(self, observations, masks, rng, state):
        if self.calls >= self.credit:
            raise UnavailableError("the server is down")
        self.calls += len(masks)
        self.widest = max(self.widest, len(masks))
        return np.where(state == 2, Games.SANDGLASS, masks.argmax(axis=1)), state + 1

    def record(self, calls):
        return {"counts": {"calls": calls}, "transcript": [{"role": "assistant", "content": "\x1b" * int(calls)}]}


def play(manager, out=None, **options):
    return match(manager, "easy", TINY, 6, out=out, seconds_per_turn=1e-9, forfeit_after=1e-9, **options)


def test_a_server_that_goes_down_costs_only_the_games_in_progress(tmp_path):
    whole = play(unbroken := Paid(), workers=2)
    mine = whole["managers"][0]
    assert (unbroken.widest, mine["reported"]) == (2, {"calls": unbroken.calls})
    assert (mine["counts"]["sandglass"], mine["counts"]["illegal"], mine["complaint"]) == (6, 0, None)

    with pytest.raises(UnavailableError, match="server is down"):
        play(Paid(credit=unbroken.calls - 2), tmp_path)
    kept = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("replays/*.transcript.jsonl"))]
    assert 4 <= len(kept) == len([Replay.load(path) for path in tmp_path.glob("replays/*.json")]) < 6
    assert [(each["manager"], each["side"]) for each in kept[:2]] == [("Paid", "home"), ("Paid", "away")]

    assert play(resumed := Paid(), tmp_path).data == whole.data
    assert resumed.calls == unbroken.calls - sum(len(each["transcript"][0]["content"]) for each in kept)
    assert play(Paid(credit=0), tmp_path).data == whole.data


def test_an_interrupted_journal_of_version_3_goes_on(tmp_path):
    shutil.copytree(FIXTURES / "interrupted-v3", tmp_path, dirs_exist_ok=True)
    assert play(resumed := Paid(), tmp_path).data == play(unbroken := Paid()).data
    assert 0 < resumed.calls < unbroken.calls / 2


def test_it_is_not_sent_to_a_cluster():
    with pytest.raises(InputError, match="leave out --ray"):
        play(Paid(), ray="127.0.0.1:1")
