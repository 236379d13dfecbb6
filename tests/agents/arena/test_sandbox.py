"""A manager that hangs, dies or raises loses what it must and no more, and none plays on without its memory."""

import os
import sys
import time

import numpy as np
import pytest

from soccero_agents.arena import match, sandbox, tournament
from soccero_agents.arena.sandbox import RAISED, Fault, Sandbox
from soccero_gym import Games, Rules
from soccero_gym.managers import FunctionManager
from soccero_gym.observations.kinds import OBSERVATIONS, observation_shape
from tests.historian import Historian

TINY = Rules.basic(turns_per_half=2)


def ask(box, count):
    box.begin(count)
    return box.ask(Games.new(TINY, count), np.arange(count))


def test_a_slow_function_is_timed_by_the_move_and_a_hang_names_its_match():
    calls = []

    def policy(observation, mask):
        calls.append(1)
        time.sleep(0 if len(calls) == 1 else 0.1 if len(calls) <= 15 else 600)
        return mask.argmax()

    box = Sandbox("it", lambda: FunctionManager(policy), TINY, forfeit_after=1)
    assert ask(box, 1).seconds == 0
    with pytest.raises(Fault, match="no answer in 1 seconds") as caught:
        ask(box, 30)
    assert caught.value.row == 14


def test_a_sandbox_shows_every_kind_of_observation_and_no_arguments(monkeypatch):
    kinds = [each for each in OBSERVATIONS if each != "tactics"]

    class Curious:
        """Asks for another kind at each call, and answers only if it got it."""

        def __init__(self):
            self.kinds = ["games", "game", *kinds]
            self.observation = self.kinds[0]

        def act(self, observations, masks, rng):
            assert "--seed" not in sys.argv
            kind = self.kinds.pop(0)
            self.observation = (self.kinds or [kind])[0]
            if kind == "games":
                assert observations.outcomes(masks.argmax(axis=1))[2].sum() == pytest.approx(len(masks))
            elif kind == "game":
                assert [game.to_move for game in observations] == [0, 0]
            else:
                assert observations.shape == (2, *observation_shape(TINY.board, kind))
            return masks.argmax(axis=1)

    monkeypatch.setattr(sys, "argv", ["soccero", "--seed", "5"])
    box = Sandbox("it", Curious, TINY)
    for _ in range(2 + len(kinds)):
        actions, _, error = ask(box, 2)
        assert (error, RAISED in actions) == (None, False)


def test_a_manager_that_is_too_slow_for_a_batch_plays_a_game_at_a_time():
    class Slow:
        calls = 0

        def act(self, observations, masks, rng):
            self.calls += 1
            time.sleep(600 * (len(masks) > 1 and self.calls > 1))
            return masks.argmax(axis=1)

    results = match(Slow(), "easy", TINY, 4, forfeit_after=1)
    assert results["managers"][0]["complaint"] is None
    lowest = match(lambda observation, mask: mask.argmax(), "easy", TINY, 4, isolate=False)
    assert results["managers"][1] == lowest["managers"][1]


def test_after_a_crash_no_game_goes_on_without_its_memory(tmp_path):
    class Fragile(Historian):
        calls = 0

        def act(self, *arguments):
            self.calls += 1
            if self.calls == 5 and len(list(tmp_path.iterdir())) < 2:  # in a batch, and then in one game
                (tmp_path / str(os.getpid())).touch()
                os._exit(1)
            return super().act(*arguments)

    results = match(Fragile(), "easy", TINY, 6)
    mine = results["managers"][0]
    assert (mine["counts"]["errors"], mine["counts"]["forfeits"]) == (0, 1)
    assert (len(results["pairings"][0]["forfeited"]), mine["complaint"]) == (1, "forfeited: its process died")


def test_one_that_remembers_and_raises_in_a_batch_hears_of_no_move_twice():
    class Counting:
        observation = "game"

        def initial_state(self, n):
            return np.fromiter(([] for _ in range(n)), object)

        def act(self, games, masks, rng, state):
            for heard in state:
                heard.append(1)
            if len(games) > 1 and len(state[0]) == 3:
                raise RuntimeError("not now")
            return masks.argmax(axis=1), state

        def record(self, heard):
            return {"counts": {"heard": len(heard)}}

    mine = match(Counting(), "easy", TINY, 4, isolate=False)["managers"][0]
    assert (mine["counts"]["errors"], mine["complaint"]) == (0, "RuntimeError: not now")
    assert mine["reported"] == {"heard": mine["counts"]["decisions"]}


def test_one_that_never_answers_is_given_up_and_the_tournament_goes_on(monkeypatch):
    class Hangs:
        def act(self, observations, masks, rng):
            time.sleep(600)

    monkeypatch.setattr(sandbox, "SECONDS_TO_START", 0)
    monkeypatch.setattr(sandbox, "MOST_FALSE_STARTS", 1)
    results = tournament([Hangs(), "easy", "random"], TINY, 24, forfeit_after=0.05, workers=1)
    offender = results["managers"][0]
    assert (offender["losses"], offender["counts"]["forfeits"], results["games"]) == (48, 48, 72)
    assert "no answer" in offender["complaint"]
