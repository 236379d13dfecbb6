import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from soccero_gym import Game, IllegalActionError, InputError, Rules, load_manager
from tests.pitch import random_actions

IDS = ["Soccero/Basic-v0", "Soccero/Extended-v0"]
SHORT = Rules.extended(turns_per_half=8)


def make(**arguments):
    return gymnasium.make(IDS[1], **{"rules": SHORT, **arguments})


def play_out(env, seed=0, manager=None):
    rng, (_, info), steps = np.random.default_rng(seed), env.reset(seed=seed), []
    while not (steps and steps[-1][2]):
        masks = info["action_mask"][None]
        action = random_actions(masks, rng) if manager is None else manager.act([env.unwrapped.game], masks, rng)
        steps.append(env.step(action[0]))
        info = steps[-1][4]
    return steps


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("observation", ["vector", "grid"])
@pytest.mark.parametrize("env_id", IDS)
def test_both_libraries_checkers_pass(env_id, observation):
    from stable_baselines3.common.env_checker import check_env as check_sb3

    check_env(gymnasium.make(env_id, observation=observation).unwrapped, skip_render_check=True)
    check_sb3(gymnasium.make(env_id, observation=observation))
    assert gymnasium.make(env_id).action_space == gymnasium.spaces.Discrete(521)


def test_gymnasium_s_checker_builds_every_render_mode_on_a_plain_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.warns(UserWarning) as caught:
        check_env(make().unwrapped)
    assert any('pip install ".[play]"' in str(each.message) for each in caught)
    assert "1st half" in capsys.readouterr().out


def test_a_match_ends_terminated_with_an_empty_mask_and_the_score():
    env = make(side="away", opponent="medium")
    *earlier, (_, _, terminated, truncated, info) = play_out(env)
    assert (terminated, truncated) == (True, False)
    assert all(step[2] is False and step[3] is False and type(step[1]) is float for step in earlier)
    assert (info["action_mask"].any(), env.unwrapped.action_masks().any()) == (False, False)
    assert info["score"] == env.unwrapped.game.score[::-1]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(513)


def test_the_two_masks_are_the_legal_actions():
    env = make()
    _, info = env.reset(seed=0, options={"anything": 1})
    assert (info["action_mask"].dtype, env.unwrapped.action_masks().dtype) == (np.int8, bool)
    assert np.flatnonzero(info["action_mask"]).tolist() == env.unwrapped.game.legal_actions()
    assert env.unwrapped.game.to_move == env.unwrapped.side


def test_nothing_returned_shares_memory_with_an_earlier_step():
    arrays = [array for step in play_out(make())[:20] for array in (step[0], step[4]["action_mask"])]
    assert not any(np.shares_memory(a, b) for index, a in enumerate(arrays) for b in arrays[:index])


@pytest.mark.parametrize("opponent", ["random", "hard"])
def test_each_reward_sums_to_what_it_promises(opponent):
    rules = Rules.extended(turns_per_half=20)
    for reward in ("goals", "shaped", "outcome"):
        steps = play_out(make(rules=rules, opponent=opponent, reward=reward), manager=load_manager("easy", rules))
        lead, rewards = -np.diff(steps[-1][4]["score"])[0], [step[1] for step in steps]
        assert lead != 0
        assert sum(rewards) == pytest.approx(np.sign(lead) if reward == "outcome" else lead)
        assert any(each % 1 for each in rewards) == (reward == "shaped")
        assert any(rewards[:-1]) == (reward != "outcome")


def test_a_shoot_out_decides_the_outcome():
    env = make(rules=Rules.basic(turns_per_half=1, shootout=True), reward="outcome")
    assert play_out(env)[-1][1] == (1 if env.unwrapped.game.winner == env.unwrapped.side else -1)


def test_an_illegal_action_is_a_foul_with_one_warning():
    env = make()
    env.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [env.step(0)[4]["illegal_action"] for _ in range(3)] == [True] * 3
    assert len(caught) == 1


@pytest.mark.parametrize(("mode", "action"), [("raise", 0), ("foul", 521), ("foul", -1), ("foul", 513.0)])
def test_a_refused_action_changes_nothing(mode, action):
    env = make(illegal_action=mode).unwrapped
    env.reset(seed=0)
    before = env.game.state()
    with pytest.raises(IllegalActionError):
        env.step(action)
    assert env.game.state() == before


def test_sides():
    env = make()
    assert {env.reset(seed=seed) and env.unwrapped.side for seed in range(12)} == {0, 1}
    away = make(side="away")
    assert {away.reset(seed=seed) and away.unwrapped.side for seed in range(12)} == {1}


def test_a_function_opponent_gets_its_own_view_from_the_next_reset():
    env, seen = make(side="home", observation="grid"), []

    def opponent(observation, action_mask):
        seen.append(observation)
        return env.action_space.sample(action_mask)

    env.reset(seed=0)
    env.unwrapped.set_opponent(opponent)
    for _ in range(10):
        env.step(env.unwrapped.game.legal_actions()[-1])
    assert not seen
    play_out(env)
    assert all(view in env.observation_space and not view[16].any() for view in seen)  # plane 16 is is_home
    assert seen


def test_an_opponent_that_asks_for_games_cannot_see_the_dice():
    env, agreed = make(side="away"), []

    class Peeker:
        observation = "game"

        def act(self, games, masks, rng):
            assert games[0].position() == env.unwrapped.game.position()
            agreed.append(games[0].state()["dice"] == env.unwrapped.game.state()["dice"])
            return random_actions(masks, rng)

    env.unwrapped.set_opponent(Peeker())
    play_out(env)
    assert agreed
    assert not any(agreed)


def test_an_opponent_s_nonsense_is_named_and_needs_a_reset():
    env = make(side="away", opponent=lambda observation, mask: 9999).unwrapped
    with pytest.raises(IllegalActionError, match="opponent's action 9999"):
        env.reset(seed=0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(513)


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", ["random", "hard"])
def test_a_copy_in_mid_match_plays_on_identically(copier, opponent):
    env = make(opponent=opponent).unwrapped
    env.reset(seed=0)
    env.step(env.game.legal_actions()[0])
    twin = copier(env)
    for _ in range(8):
        action = env.game.legal_actions()[-1]
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])
        assert env.game.state() == twin.game.state()


def test_a_finished_game_survives_the_next_reset():
    env = make()
    play_out(env)
    game = env.unwrapped.game
    env.reset()
    assert isinstance(game, Game)
    assert (game.over, env.unwrapped.game.over) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"oponent": "easy"}, "did you mean 'opponent'"),
        ({"opponent": "eazy"}, "did you mean 'easy'"),
        ({"opponent": 3}, "not a manager"),
        ({"side": "left"}, "choose from home, away, random"),
        ({"observation": "pixels"}, "choose from vector, grid"),
        ({"reward": "dense"}, "choose from goals"),
        ({"illegal_action": "ignore"}, "choose from foul, raise"),
        ({"rules": "nowhere.toml"}, "no such file"),
    ],
)
def test_bad_arguments_name_the_valid_ones(arguments, words):
    with pytest.raises(InputError, match=words):
        make(**arguments)


def test_the_environments_import_neither_torch_nor_the_agents():
    program = f"import sys, gymnasium, soccero_gym; gymnasium.make({IDS[0]!r}).reset(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "soccero_agents", "PIL"} & set(loaded)
