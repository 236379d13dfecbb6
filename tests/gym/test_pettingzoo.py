import copy
import pickle

import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, InputError, Rules
from soccero_gym.observations.vector import vector_names

pytest.importorskip("pettingzoo")

from pettingzoo import test as official

from soccero_gym.pettingzoo import soccero_v0

SHORT = Rules.extended(turns_per_half=8)
SHOOT = 515
# PettingZoo advises against dict observations and agents' names without a number, and its own board games ignore it.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def play(env, seed, steps=2**31):
    """Random legal actions. Returns what each agent was shown."""
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter(steps):
        observation, reward, terminated, _, _ = env.last()
        seen.append((agent, observation["observation"].tobytes(), reward, int(observation["action_mask"].sum())))
        env.step(None if terminated else rng.choice(np.flatnonzero(observation["action_mask"])))
    return seen


@pytest.mark.parametrize(
    "arguments",
    [
        {"rules": "extended"},
        {"rules": SHORT, "observation": "grid", "reward": "shaped"},
        {"rules": "five_a_side", "reward": "outcome", "skip_forced": True},
    ],
)
def test_passes_pettingzoos_own_tests(arguments):
    official.api_test(soccero_v0.env(**arguments), num_cycles=400)
    official.seed_test(lambda: soccero_v0.env(**arguments), num_cycles=100)


def test_passes_pettingzoos_render_test(monkeypatch):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert set(soccero_v0.raw_env.metadata["render_modes"]) == {"ansi", "rgb_array", "human"}
    official.render_test(soccero_v0.env)


def test_each_agent_has_its_own_view_and_mask():
    env, names = soccero_v0.env(rules="extended"), vector_names(11)
    env.reset(seed=1, options={"unheard_of": 1})
    play(env, 0, 40)
    views = {agent: dict(zip(names, env.observe(agent)["observation"], strict=True)) for agent in env.agents}
    assert (views["home"]["is_home"], views["away"]["is_home"]) == (1, 0)
    assert views["home"]["own_3_y"] == -views["away"]["opponent_3_y"] != 0
    for agent in env.agents:
        expected = env.unwrapped.game.legal_actions() if agent == env.agent_selection else []
        assert np.flatnonzero(env.observe(agent)["action_mask"]).tolist() == expected
    assert np.array_equal(env.state(), env.observe("home")["observation"])


def test_a_goal_pays_the_scorer_and_charges_the_other_side():
    env = soccero_v0.env()
    env.reset(seed=0)
    players = [[512 - 400, 400, *[None] * 9], [484, 47, *[None] * 9]]  # away's striker is two squares from goal
    position = {"players": players, "ball": 47, "to_move": 1}
    env.unwrapped.game = Game.from_position(Rules.basic(), position, seed=0)
    env.unwrapped.agent_selection = "away"
    env.step(SHOOT)
    env.step(env.unwrapped.game.legal_actions()[0])
    assert env.rewards == {"home": -1, "away": 1}
    assert (env.infos["home"]["score"], env.infos["away"]["score"]) == ((0, 1), (1, 0))
    assert (env.agent_selection, env.last()[1]) == ("home", -1)


@pytest.mark.parametrize("reward", ["goals", "outcome", "shaped"])
def test_the_rewards_that_an_agent_is_shown_add_up_to_the_result(reward):
    env, decided = soccero_v0.env(rules=Rules.load("five_a_side").replace(shootout=True), reward=reward), 0
    for seed in range(6):
        env.reset(seed=seed)
        seen, game = play(env, seed), env.unwrapped.game
        lead = 1 - 2 * game.winner if reward == "outcome" else game.score[0] - game.score[1]
        decided += lead != 0
        for agent, expected in (("home", lead), ("away", -lead)):
            assert sum(step[2] for step in seen if step[0] == agent) == pytest.approx(expected)
    assert decided


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_match_plays_on_alike_and_apart(duplicate):
    env = soccero_v0.env(rules=SHORT, reward="shaped")
    env.reset(seed=3)
    play(env, 0, 25)
    twin, position = duplicate(env), env.unwrapped.game.position()
    future = play(twin, 1)
    assert env.unwrapped.game.position() == position
    assert play(env, 1) == future
    env.reset()
    twin.reset()
    assert play(env, 2) == play(twin, 2)


def test_a_seed_gives_the_dice_of_the_game_and_later_matches_differ():
    env = soccero_v0.env(rules=SHORT)
    env.reset(seed=5)
    assert env.unwrapped.game.state() == Game(SHORT, seed=5).state()
    first = play(env, 0)
    env.reset()
    assert play(env, 0) != first


def test_skip_forced_asks_only_where_there_is_a_choice():
    counts = {}
    for skip in (False, True):
        env = soccero_v0.env(rules="five_a_side", skip_forced=skip)
        env.reset(seed=0)
        counts[skip] = {step[3] for step in play(env, 0)}
    assert 1 in counts[False] - counts[True]


def test_an_illegal_action_is_a_foul_or_an_error():
    env = soccero_v0.env()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="illegal action"):
        env.step(0)
    assert [env.infos[agent]["illegal_action"] for agent in env.agents] == [True, False]
    strict = soccero_v0.env(illegal_action="raise")
    strict.reset(seed=0)
    for action in (0, 521, None, 1.5):
        with pytest.raises(IllegalActionError):
            strict.step(action)
    assert strict.unwrapped.game.state() == Game(Rules.basic(), seed=0).state()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"rewards": "goals"}, "did you mean 'reward'"), ({"observation": "pixels"}, "unknown observation 'pixels'")],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        soccero_v0.env(**arguments)
