"""A setting is obeyed or refused, never ignored."""

import gymnasium
import numpy as np
import pytest

from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.envs.two_seats import TwoSeats
from soccero_gym.pettingzoo import soccero_v0
from soccero_gym.sb3 import make_vec_env
from soccero_gym.wrappers import MaskInObservation, SkipForced

ID, PENALTY, SHORT = "Soccero/Basic-v0", "Soccero/AcademyPenalty-v0", Rules.basic(turns_per_half=3)


class Single:
    def __init__(self, env_id=ID, **arguments):
        self.env = MaskInObservation(SkipForced(gymnasium.make(env_id, **arguments)))
        self.get, self.set, self.render = self.env.get_wrapper_attr, self.env.set_wrapper_attr, self.env.render

    def reset(self, seed=None, options=None):
        self.env.reset(seed=seed, options=options)

    def step(self):
        if self.env.step(self.get("action_masks")().argmax())[2]:
            self.env.reset()

    def games(self):
        return [self.get("game")]


class Vector:
    def __init__(self, env_id=ID, **arguments):
        self.env = gymnasium.make_vec(env_id, 2, **arguments)
        self.set, self.reset, self.games = self.env.set_attr, self.env.reset, self.env.games

    def get(self, name):
        return self.env.get_attr(name)[0]

    def step(self):
        self.env.step(self.env.action_masks().argmax(axis=1))

    def render(self):
        return self.env.render()[0]


class Sb3(Vector):
    def __init__(self, env_id=ID, **arguments):
        self.env = make_vec_env(env_id, 2, **arguments)
        self.set, self.render = self.env.set_attr, self.env.render

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.env.seed(seed)
        self.env.set_options(options)
        self.env.reset()

    def games(self):
        return self.env.get_attr("game")


class BothSeats(Vector):
    def __init__(self, rules="basic", **arguments):
        self.env = TwoSeats(rules, 2, **arguments)
        self.get, self.set = self.env.__getattribute__, self.env.__setattr__
        self.reset, self.games = self.env.reset, self.env.games


class Zoo:
    def __init__(self, **arguments):
        self.env = soccero_v0.raw_env(**arguments)
        self.get, self.set = self.env.__getattribute__, self.env.__setattr__
        self.reset, self.render = self.env.reset, self.env.render

    def games(self):
        return [self.env.game]


ONE_SEAT = [Single, Vector, Sb3]
ALL = [*ONE_SEAT, BothSeats, Zoo]
CHANGES = {
    "actions": "tactics",
    "scenario": "corner",
    "observation": "grid",
    "observe_rules": True,
    "reward": "shaped",
    "illegal_action": "anything",
    "skip_forced": True,
    "threads": 2,
}


@pytest.mark.parametrize("kind", ALL)
def test_what_is_fixed_can_be_read_and_not_changed(kind):
    env = kind(rules=SHORT, reward="outcome")
    assert [env.get(name) for name in ("rules", "observation", "reward")] == [SHORT, "vector", "outcome"]
    env.set("reward", "outcome")
    more = {"side": "away", "game": Game(SHORT)} if kind in ONE_SEAT else {}
    more |= {"num_envs": 3, "max_episode_steps": 5} if kind in (Vector, Sb3) else {}
    more |= {"autoreset_mode": "same_step", "copy": False} if kind is Vector else {}
    for name, value in {**CHANGES, **more}.items():
        if kind is Single and not env.env.has_wrapper_attr(name):
            continue  # Gymnasium gives a name that nothing has to the outermost wrapper
        with pytest.raises(InputError, match=f"{name} cannot be"):
            env.set(name, value)


@pytest.mark.parametrize("kind", ONE_SEAT)
def test_a_scenario_is_fixed_too(kind):
    env = kind(PENALTY)
    assert env.get("scenario").name == "penalty"
    with pytest.raises(InputError, match="scenario cannot be changed"):
        env.set("scenario", "corner")


@pytest.mark.parametrize("kind", [*ONE_SEAT, BothSeats])
def test_an_opponent_that_is_set_plays(kind):
    env, asked = kind(rules=SHORT), []
    env.set("opponent", opponent := lambda observation, mask: asked.append(1) or mask.argmax())
    with pytest.raises(InputError, match="eazy"):
        env.set("opponent", "eazy")
    env.reset(seed=0)
    for _ in range(10):
        env.step()
    assert asked
    assert env.get("opponent") is opponent


def test_what_the_matches_share_cannot_be_set_for_some_or_misspelt():
    with pytest.raises(InputError, match="share one opponent"):
        Vector().set("opponent", ["easy", "hard"])
    with pytest.raises(InputError, match="share one opponent"):
        Sb3().set("opponent", "easy", indices=[1])
    with pytest.raises(InputError, match="did you mean 'opponent'"):
        Sb3().set("oponent", "easy")
    with pytest.raises(InputError, match="row 2 is out of range"):
        Sb3().env.get_attr("side", 2)
    with pytest.raises(InputError, match="list of 2"):
        Sb3().reset(options=[{}])


@pytest.mark.parametrize("kind", [*ONE_SEAT, Zoo])
def test_a_render_mode_that_is_set_is_drawn(kind):
    env = kind()
    env.reset(seed=0)
    if kind is Single:
        env.set = env.env.unwrapped.set_wrapper_attr  # Gymnasium's wrappers refuse it themselves
    env.set("render_mode", "ansi")
    assert "1st half" in env.render()
    with pytest.raises(InputError, match="render_mode"):
        env.set("render_mode", "ascii")


@pytest.mark.parametrize("kind", ONE_SEAT)
@pytest.mark.parametrize("directly", [False, True])
def test_a_generator_that_is_set_decides_the_next_match(kind, directly):
    def dice(earlier_seed, generator_seed):
        env = kind()
        env.reset(seed=earlier_seed)
        (env.env.__setattr__ if directly else env.set)("np_random", np.random.default_rng(generator_seed))
        env.step()
        env.reset()
        return [game.state() for game in env.games()]

    assert dice(1, 5) == dice(2, 5) != dice(1, 6)
    with pytest.raises(InputError, match="Generator"):
        kind().set("np_random", 5)


@pytest.mark.parametrize("kind", ALL)
def test_an_unknown_reset_option_is_named(kind):
    with pytest.warns(UserWarning, match="'gmae' .did you mean 'game'"):
        kind().reset(options={"gmae": None})


@pytest.mark.parametrize("kind", ALL)
def test_an_unknown_argument_is_refused(kind):
    with pytest.raises(InputError, match="did you mean 'reward'"):
        kind(rewards="shaped")


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Vector, "copy", "no"),
        (Vector, "max_episode_steps", 0),
        (Sb3, "max_episode_steps", 2.5),
        (Single, "observe_rules", "false"),
        (Single, "threads", 2),
        (Single, "observation_space", gymnasium.spaces.Discrete(2)),
        (BothSeats, "skip_forced", "no"),
        (BothSeats, "side", "home"),
        (Zoo, "skip_forced", "no"),
    ],
)
def test_a_value_that_could_not_be_obeyed_is_refused(kind, name, value):
    with pytest.raises(InputError, match=name):
        kind(**{name: value})


def two_positions():
    games = Games.new(SHORT, 2, seed=0)
    games.play_out("random", "random", turns=3)
    return games


@pytest.mark.parametrize("kind", ALL)
def test_a_reset_starts_from_a_position_with_the_seed_s_dice(kind):
    env, games = kind(rules=SHORT), two_positions()
    before = [game.state() for game in games]
    dice = []
    for seed in (0, 0, 1):
        env.reset(seed=seed, options={"game": games[1]})
        assert all(game.position() == games[1].position() for game in env.games())
        dice.append([game.state()["dice"] for game in env.games()])
    assert dice[0] == dice[1] != dice[2]
    if kind not in (Single, Zoo):
        env.reset(options={"games": games})
        assert [game.position() for game in env.games()] == [game.position() for game in games]
        env.step()
    assert [game.state() for game in games] == before


@pytest.mark.parametrize("kind", ALL)
def test_a_position_that_cannot_be_played_is_refused_and_changes_nothing(kind):
    env, over = kind(rules=SHORT), two_positions()
    over.play_out("random", "random")
    env.reset(seed=0)
    before = [game.state() for game in env.games()]
    wrong = [({"game": over[0]}, "is over"), ({"game": Game("extended")}, "rules"), ({"game": 3}, "must be a Game")]
    wrong += [] if kind is Zoo else [({"games": Games.new(SHORT, 3)}, "one a match, not 3")]
    for options, cause in wrong:
        with pytest.raises(InputError, match=cause):
            env.reset(options=options)
    assert [game.state() for game in env.games()] == before


def test_the_window_keeps_the_pace_of_the_metadata(monkeypatch):
    paces = []
    monkeypatch.setattr("soccero_gym.render.window.Window.show", lambda self, picture: paces.append(self.fps))
    monkeypatch.setattr("soccero_gym.render.window.Window.close", lambda self: None)
    env = gymnasium.make(ID, render_mode="human", side="home")
    env.metadata["render_fps"] = 30
    env.reset(seed=0)
    assert paces == [30]
    assert gymnasium.make(ID).metadata["render_fps"] == 4
