"""Opponents that remember, that are compiled, that are programs, and that would like to know the dice."""

import copy
import json

import gymnasium
import numpy as np
import pytest

from soccero_gym import InputError, Rules, load_manager
from soccero_gym.engine.dice import STREAM_STEP, scramble
from soccero_gym.envs import TwoSeats
from soccero_gym.sb3 import make_vec_env
from tests.historian import Historian
from tests.pitch import random_actions

ID = "Soccero/Basic-v0"
BOTH = [Rules.basic(turns_per_half=3), Rules.extended(turns_per_half=4)]


class Counting:
    """Its play depends on how often it has been asked in this match."""

    def initial_state(self, n):
        return np.zeros((n, 1), np.float32)

    def act(self, observations, masks, rng, state):
        wanted = state.astype(int) % masks.sum(axis=1, keepdims=True)
        return (masks.cumsum(axis=1) > wanted).argmax(axis=1), state + 1


def play_on(envs, steps=60):
    """What any kind of batch returns, up to its flags of the end."""
    rng = np.random.default_rng(0)
    return [copy.deepcopy(envs.step(random_actions(envs.action_masks(), rng))[:3]) for _ in range(steps)]


def are_same(ours, theirs):
    return all(all(map(np.array_equal, mine, other)) for mine, other in zip(ours, theirs, strict=True))


MAKERS = {
    "next step": lambda **given: gymnasium.make_vec(ID, 4, **given),
    "same step": lambda **given: gymnasium.make_vec(ID, 4, autoreset_mode="same_step", max_episode_steps=9, **given),
    "threads": lambda **given: gymnasium.make_vec(ID, 40, threads=2, **given),
    "sb3": lambda **given: make_vec_env(ID, 4, **given),
    "two seats": lambda rules, **given: TwoSeats(rules, 4, skip_forced=True, **given),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_opponent_is_handed_its_own_seat_s_history(make):
    historians = [Historian(), Historian()]
    envs = make(rules=BOTH, opponent=[*historians, "random"])
    for _ in range(2):
        envs.reset()
        assert any(ended.any() for _, _, ended in play_on(envs)) or envs.max_episode_steps
        envs.set_opponent(historians[::-1])
        envs.set_rules(BOTH[::-1])
        play_on(envs, 30)
    assert all(each.longest > 1 for each in historians)


@pytest.mark.parametrize("env_id", [ID, "Soccero/AcademyWinTheBall-v0"])
def test_a_memory_is_as_in_a_single_environment_and_is_copied_with_it(env_id):
    arguments = {"opponent": Counting(), **({"rules": BOTH} if env_id == ID else {})}
    ours, theirs = (gymnasium.make_vec(env_id, 3, mode, **arguments) for mode in ("vector_entry_point", "sync"))
    theirs.action_masks = lambda: np.array(theirs.call("action_masks"))
    for envs in (ours, theirs):
        envs.reset(seed=0)
    assert are_same(play_on(ours), play_on(theirs))
    assert are_same(play_on(copy.deepcopy(ours)), play_on(ours))


def test_two_seats_saves_what_its_opponents_remember():
    seats, twin = (TwoSeats(BOTH, 8, seed=seed, opponent=[None, Counting()]) for seed in (0, 9))
    play_on(seats, 7)
    saved = json.loads(json.dumps(seats.state()))
    for wrong in (None, [[[1, 2]]] * 8):
        with pytest.raises(InputError, match="memories"):
            twin.restore({**saved, "memories": wrong})
    twin.restore(saved)
    assert are_same(play_on(seats), play_on(twin))
    seats = TwoSeats(BOTH, 2, seed=0, opponent=Historian())
    play_on(seats, 7)
    with pytest.raises(InputError, match="pickle"):
        seats.state()


def test_an_opponent_that_remembers_is_asked_at_forced_decisions_too():
    forced = []

    class Noting(Counting):
        def act(self, observations, masks, rng, state):
            forced.extend(masks.sum(axis=1) == 1)
            return super().act(observations, masks, rng, state)

    play_on(TwoSeats("extended", 32, seed=0, opponent=Noting(), skip_forced=True), 150)
    assert any(forced)


def test_a_compiled_opponent_plays_as_it_does_when_it_is_asked():
    asked = load_manager("medium", BOTH[1])
    asked.decide = asked.decide  # one that has been tampered with is asked move by move
    ours, theirs = (gymnasium.make_vec(ID, 8, rules=BOTH[1], opponent=each) for each in ("medium", asked))
    assert ours._batch.is_compiled and not theirs._batch.is_compiled
    for envs in (ours, theirs):
        envs.reset(seed=0)
    assert are_same(play_on(ours), play_on(theirs))


def unscrambled(word):
    for shift, factor in ((31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1)):
        word = (word ^ word >> shift ^ word >> 2 * shift) * pow(factor, -1, 2**64) % 2**64
    return word


@pytest.mark.parametrize("make", [MAKERS["next step"], MAKERS["two seats"]])
def test_the_copies_dice_do_not_lead_back_to_the_real_ones(make):
    """Undoing `scramble` gave the counter from which the match's dice came, or those dice themselves."""
    assert unscrambled(int(scramble(np.uint64(12345)))) == 12345
    seen = set()

    def spy(games, *_):
        seen.update(map(unscrambled, games.states["stream"].tolist()))
        return np.zeros(len(games))

    class Spy:
        observation = "games"

        def act(self, games, masks, rng):
            spy(games)
            return masks.argmax(axis=1)

    envs = make(rules=BOTH[0], opponent=Spy(), reward=spy)
    envs.reset(seed=0)
    seen.clear()
    play_on(envs, 8)
    latest = [*envs._batch.seats["stream"].tolist(), *envs._batch.states["stream"].tolist()]
    assert seen and not seen & {(each - back * int(STREAM_STEP)) % 2**64 for each in latest for back in range(100)}


class Closable:
    closed = 0

    def act(self, observations, masks, rng):
        return masks.argmax(axis=1)

    def close(self):
        Closable.closed += 1


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_environment_closes_what_it_loaded_and_not_what_it_was_given(make):
    Closable.closed = 0
    make(rules=BOTH[0], opponent=[f"{__name__}:Closable", Closable()]).close()
    assert Closable.closed == 1


def test_a_scenario_s_opponent_is_told_of_the_scenario():
    told = []

    class Searching(Closable):
        def for_scenario(self, scenario):
            told.append(scenario.name)
            return self

    gymnasium.make("Soccero/AcademyCorner-v0", opponent=Searching())
    assert told == ["corner"]
