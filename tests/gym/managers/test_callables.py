"""Every ordinary callable is a policy, and what made a manager still does."""

import functools
import pickle
import shlex
import sys

import gymnasium
import numpy as np
import pytest

from soccero_gym import Game, Games, InputError, load_manager
from soccero_gym.errors import blame_for
from soccero_gym.managers import FunctionManager, Seated, manager_from
from tests.pitch import BASIC

GAMES = Games.new(BASIC, 3, seed=0)
MASKS = GAMES.action_masks()


def highest(observation, mask):
    return int(np.flatnonzero(mask)[-1])


HIGHEST = [highest(None, mask) for mask in MASKS]


def answers(source):
    streams = np.arange(3, dtype=np.uint64)
    seated, rows = Seated(manager_from(source, "basic"), 3), np.arange(3)
    return list(seated.ask(GAMES.fresh_copies(rows, streams), rows, np.random.default_rng(0)))


class Agent:
    observation = "grid"

    def __call__(self, observation, mask=None):
        return highest(observation, mask)

    def choose(self, seen, allowed=None, noise=0.0):
        assert seen.ndim == 3
        return highest(seen, allowed)


class Predictor:
    def predict(self, observation, state=None, deterministic=False, action_masks=None):
        return highest(observation, action_masks), state


class Whole:
    observation = "games"

    def __init__(self, rules, depth=2):
        assert (rules, depth) == (BASIC, 2)

    def act(self, games, masks, rng):
        assert not np.isin(games.states["stream"], GAMES.states["stream"]).any()
        return (highest(None, mask) for mask in games.action_masks())


FORMS = {
    "default mask": lambda observation, mask=None: highest(observation, mask),
    "all defaults": lambda observation=None, action_mask=None: highest(observation, action_mask),
    "terse names": FunctionManager(lambda x, m=None: highest(x, m)),
    "keyword only": lambda observation, *, mask: highest(observation, mask),
    "mask last": lambda x, greedy=True, action_masks=None: greedy and highest(x, action_masks),
    "no mask": lambda observation: HIGHEST[0],
    "no mask, a setting": lambda observation, offset=0: HIGHEST[0] + offset,
    "any arguments": lambda *arguments, **keywords: highest(*arguments),
    "partial": functools.partial(lambda end, observation, mask=None: np.flatnonzero(mask)[end], -1),
    "partial of a method": functools.partial(Agent().choose, noise=1.0),
    "method": Agent().choose,
    "object": Agent(),
    "class": Agent,
    "predictor": Predictor(),
    "class from the rules": Whole,
    "its act": Whole(BASIC).act,
    "factory": lambda rules, depth=2: Whole(rules, depth),
    "factory from nothing": lambda observation="grid": highest,
    "reference": f"{__name__}:highest",
}


@pytest.mark.parametrize("form", FORMS)
def test_it_plays(form):
    assert answers(FORMS[form]) == HIGHEST


@pytest.mark.parametrize("unclear", [lambda x, m=None: 1 / 0, lambda r, depth=2: 1 / 0, lambda x: 1 / 0])
def test_what_only_a_trial_could_tell_is_not_called(unclear):
    with pytest.raises(InputError, match="name its first parameter `observation` or `rules`"):
        manager_from(unclear, BASIC)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"act": lambda self, observation: 0}, r"FunctionManager\(agent.act\)"),
        ({"act": lambda self, observation, mask, deterministic=False: 0}, "not a manager's act"),
        ({"act": lambda self, observations, masks, rng, state: 0}, "initial_state"),
        ({"act": lambda self, observations, masks, rng: 0, "initial_state": np.zeros}, "remembers"),
        ({"__call__": lambda self, observation, hidden=None: 0}, "would play without its memory"),
    ],
)
def test_another_calling_convention_is_refused(members, words):
    with pytest.raises(InputError, match=words):
        manager_from(type("Agent", (), members)(), BASIC)


def test_a_builtin_without_a_signature_is_given_the_observation_and_the_mask():
    assert manager_from(min, BASIC).act([0], np.ones((1, 1)), None) == [0]


def test_a_manager_may_make_its_own_observations():
    def policy(side, mask):
        return side + 7

    policy.observation = lambda games, sides: sides
    assert answers(policy) == (GAMES.to_move + 7).tolist()


@pytest.mark.parametrize("games", [GAMES, list(GAMES), iter(GAMES), dict(enumerate(GAMES)).values()], ids=type)
def test_ours_take_any_iterable_of_games_and_leave_them_alone(games):
    before = GAMES.states.tobytes()
    actions = load_manager("easy", "basic").act(games, MASKS, np.random.default_rng(0))
    assert MASKS[np.arange(3), actions].all()
    assert GAMES.states.tobytes() == before


@pytest.mark.parametrize("games", [Game(BASIC), np.zeros((3, 5)), Games.new("extended", 1)], ids=type)
def test_ours_refuse_what_is_not_their_games(games):
    with pytest.raises(InputError, match="easy"):
        load_manager("easy", "basic").act(games, MASKS, np.random.default_rng(0))


def test_a_name_runs_no_code():
    with pytest.raises(InputError, match="unknown manager"):
        load_manager(f"{__name__}:highest", BASIC)


def test_a_caller_gets_the_policys_own_error_and_a_command_gets_one_line():
    def broken(observation, mask):
        raise KeyError("no weights")

    with pytest.raises(KeyError) as caught:
        gymnasium.make("Soccero/Basic-v0", opponent=broken, side="away").reset(seed=0)
    from_a_worker = pickle.loads(pickle.dumps(caught.value))
    assert blame_for(from_a_worker).startswith("the manager broken raised KeyError: 'no weights' (test_callables.py, ")


def test_a_factory_that_fails_is_not_mistaken_for_a_policy():
    def make(path="weights.pt", device="cpu"):
        raise FileNotFoundError(path)

    with pytest.raises(FileNotFoundError, match=r"weights\.pt"):
        manager_from(make, BASIC)


def test_a_program_will_do_wherever_a_manager_is_taken(tmp_path):
    (tmp_path / "last.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    print(json.dumps({'action': json.loads(line)['legal_actions'][-1]}), flush=True)\n"
    )
    assert answers("program=" + shlex.join([sys.executable, str(tmp_path / "last.py")])) == HIGHEST
