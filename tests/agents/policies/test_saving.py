"""`save_manager`: models of Stable-Baselines3, networks that remember, and the folder."""

import json
import multiprocessing
import os
import signal

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from torch import nn

from soccero_agents.arena import match
from soccero_agents.managers.onnx_file import trial_games
from soccero_agents.managers.saved import other_rules, saved_rules
from soccero_agents.policies import SquareNet, save_manager
from soccero_agents.policies.policy import globals_borrowed
from soccero_gym import Board, Games, InputError, Rules, load_manager
from soccero_gym.managers import ModelManager, Seated, manager_from, play
from soccero_gym.observations import WithRules
from soccero_gym.sb3 import make_vec_env
from soccero_gym.wrappers import MaskInObservation

BASIC = "Soccero/Basic-v0"
RULES = Rules.load("five_a_side").replace(turns_per_half=4)
GAMES = trial_games(RULES)[:40]
SIZE, ACTIONS = GAMES.observations().shape[1], RULES.board.actions
SMALL = {"seed": 0, "device": "cpu", "policy_kwargs": {"net_arch": [8]}}
QUICK = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "learning_rate": 0.02, **SMALL}

pytestmark = pytest.mark.filterwarnings("ignore:An illegal")


def env_of(name=BASIC, **arguments):
    return make_vec_env(name, n_envs=2, seed=0, **{"rules": RULES, "opponent": "random", **arguments})


def opinionated(model):
    with torch.no_grad():
        model.policy.action_net.weight.mul_(100)
    return model


def assert_plays_as(model, folder, observations, games=GAMES):
    logits = model.policy.get_distribution(model.policy.obs_to_tensor(observations)[0]).distribution.logits
    expected = logits.masked_fill(~torch.from_numpy(games.action_masks()), -torch.inf).softmax(dim=1).detach().numpy()
    assert load_manager(folder, games.rules).assess(games).probabilities == pytest.approx(expected, abs=1e-4)


def greedy_actions(manager, rules=RULES):
    """All that it plays in three whole matches against random."""
    games = Games.new(rules, 3, seed=0)
    seated = [Seated(manager_from(each, rules), 3) for each in (manager, "random")]
    steps = play(games, seated, streams=np.arange(3, dtype=np.uint64), rng=np.random.default_rng(0))
    return np.concatenate([actions for _, actions in steps]).tolist()


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.actor, self.critic = nn.Linear(SIZE, ACTIONS), nn.Linear(SIZE, 1)

    def forward(self, observations, masks):
        return self.actor(observations), self.critic(observations)


# Stable-Baselines3


@pytest.mark.parametrize(("algorithm", "kind"), [(MaskablePPO, "vector"), (MaskablePPO, "grid"), (PPO, "squares")])
def test_a_stock_policy_plays_as_it_did(tmp_path, algorithm, kind):
    model = opinionated(algorithm("MlpPolicy", env_of(observation=kind), **QUICK).learn(32))
    save_manager(model, tmp_path)
    assert_plays_as(model, tmp_path, GAMES.observations(kind))
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".onnx", ".safetensors"]
    with pytest.raises(InputError, match="another board"):
        load_manager(tmp_path, "basic")


def test_the_statistics_of_vecnormalize_go_with_it(tmp_path):
    env = VecNormalize(env_of(), clip_obs=2)
    model = opinionated(MaskablePPO("MlpPolicy", env, **QUICK).learn(64))
    save_manager(model, tmp_path / "mine")
    assert_plays_as(model, tmp_path / "mine", env.normalize_obs(GAMES.observations()))
    model.save(tmp_path / "model.zip")
    for other in (None, VecNormalize(env_of())):
        with pytest.raises(InputError, match="statistics"):
            save_manager(MaskablePPO.load(tmp_path / "model.zip", env=other), tmp_path / "bare", RULES)
    save_manager(ModelManager(MaskablePPO.load(tmp_path / "model.zip"), RULES, env), tmp_path / "bare", RULES)
    assert_plays_as(model, tmp_path / "bare", env.normalize_obs(GAMES.observations()))


def test_a_policy_that_observes_its_mask_is_saved_from_a_wrapped_environment(tmp_path):
    env = DummyVecEnv([lambda: MaskInObservation(gymnasium.make(BASIC, rules=RULES))])
    env = VecNormalize(env, norm_obs_keys=["observation"])
    model = opinionated(A2C("MultiInputPolicy", env, **SMALL).learn(16))
    save_manager(model, tmp_path)
    seen = {"observation": GAMES.observations(), "action_mask": GAMES.action_masks()}
    assert_plays_as(model, tmp_path, env.normalize_obs(seen))


def test_a_wrapper_that_changes_nothing_is_no_obstacle(tmp_path):
    env = gymnasium.wrappers.FlattenObservation(gymnasium.make(BASIC, rules=RULES))
    model = opinionated(PPO("MlpPolicy", env, **QUICK).learn(16))
    assert_plays_as(model, save_manager(model, tmp_path), GAMES.observations())


def test_a_policy_with_a_head_of_its_own_keeps_it(tmp_path):
    class Cooled(MaskableActorCriticPolicy):
        def _get_action_dist_from_latent(self, latent):
            return self.action_dist.proba_distribution(self.action_net(latent) / 0.1)

    model = opinionated(MaskablePPO(Cooled, env_of(), **QUICK))
    assert_plays_as(model, save_manager(model, tmp_path), GAMES.observations())


@pytest.mark.parametrize("algorithm", [DQN, QRDQN])
def test_a_q_network_plays_its_best_legal_action(tmp_path, algorithm):
    few = {"policy_kwargs": {"net_arch": [8], "n_quantiles": 3}} if algorithm is QRDQN else {}
    model = algorithm("MlpPolicy", env_of(), buffer_size=8, **SMALL | few)
    assert greedy_actions(save_manager(model, tmp_path)) == greedy_actions(model)


def test_a_recurrent_model_keeps_its_memory(tmp_path):
    sizes = {"net_arch": [8], "lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = opinionated(RecurrentPPO("MlpLstmPolicy", VecNormalize(env_of()), **QUICK | {"policy_kwargs": sizes}))
    save_manager(model.learn(32), tmp_path)
    assert greedy_actions(f"{tmp_path}+greedy") == greedy_actions(ModelManager(model, RULES, deterministic=True))


@pytest.mark.parametrize(("kind", "board"), [("vector", False), ("squares", False), ("grid", True)])
def test_a_model_that_observes_the_rules_is_shown_those_that_it_plays_under(tmp_path, kind, board):
    both = [RULES, RULES.replace(offside=False, carry_turns=0)]
    env = env_of(rules=both, observation=kind, observe_rules="board" if board else True)
    model = opinionated(MaskablePPO("MlpPolicy", env, **QUICK).learn(16))
    save_manager(model, tmp_path)
    for rules in both:
        games = trial_games(rules)[:20]
        assert_plays_as(model, tmp_path, WithRules(rules, kind, board)(games, games.to_move), games)
        assert other_rules(tmp_path, rules) == ""


@pytest.mark.parametrize(
    ("algorithm", "settings", "with_rules"), [(PPO, QUICK, False), (A2C, SMALL, True), (DQN, SMALL, False)]
)
def test_a_model_of_tactics_plays_as_it_did_on_any_board(tmp_path, algorithm, settings, with_rules):
    settings = settings | {"buffer_size": 8} if algorithm is DQN else settings
    model = algorithm("MlpPolicy", env_of("Soccero/BasicTactics-v0", observe_rules=with_rules), **settings).learn(16)
    save_manager(model, tmp_path)
    for rules in (RULES, Rules.extended(turns_per_half=4)):
        own = greedy_actions(ModelManager(model, rules, deterministic=True), rules)
        assert greedy_actions(f"{tmp_path}+greedy", rules) == own


def test_what_cannot_be_saved_is_named(tmp_path):
    class Contrary(MaskableActorCriticPolicy):
        def _predict(self, observation, deterministic=False, action_masks=None):
            return torch.as_tensor(action_masks).int().argmax(dim=1)

    def halved(games, sides):
        return games.observations("vector", sides) / 2

    own = env_of(observation=halved, observation_space=env_of().observation_space)
    for model, words in [
        ("model.zip", "takes a Stable-Baselines3 model"),
        (opinionated(MaskablePPO(Contrary, env_of(), **QUICK)), "predict"),
        (PPO("MlpPolicy", VecFrameStack(env_of(), 2), **QUICK), "wrapped environment"),
        (PPO("MlpPolicy", own, **QUICK), "holds no code"),
        (Small(), "rules="),
    ]:
        with pytest.raises(InputError, match=words):
            save_manager(model, tmp_path / "mine")
    assert not list(tmp_path.iterdir())


# Networks


def test_a_bare_network_keeps_its_values_as_expected_results(tmp_path):
    network = Small()
    save_manager(network, tmp_path, RULES)
    values = network(torch.from_numpy(GAMES.observations()), None)[1][:, 0].detach().numpy()
    assert load_manager(tmp_path, RULES).evaluate(GAMES)[1] == pytest.approx(np.clip(values, -1, 1), abs=1e-5)


class Recurrent(nn.Module):
    """It starts from a state that is not zeros."""

    def __init__(self):
        super().__init__()
        self.cell, self.actor = nn.GRUCell(SIZE, 8), nn.Linear(8, ACTIONS)
        self.start = nn.Parameter(torch.randn(2, 4))

    def initial_state(self, n):
        return self.start.expand(n, 2, 4)

    def forward(self, observations, masks, state):
        hidden = self.cell(observations, state.flatten(1))
        return 9 * self.actor(hidden), hidden[:, 0], hidden.view(-1, 2, 4)


class Counting(Small):
    def initial_state(self, n):
        return torch.full((n,), 3)

    def forward(self, observations, masks, state):
        return torch.sin(9 * self.actor(observations) + state[:, None] % 7), observations[:, 0], state + 1


@pytest.mark.parametrize("kind", [Recurrent, Counting])
def test_a_network_that_remembers_plays_whole_matches_as_it_did(tmp_path, kind):
    torch.manual_seed(0)
    network = kind()
    save_manager(network, tmp_path, RULES)
    assert greedy_actions(f"{tmp_path}+greedy") == greedy_actions(manager_from(network, RULES).greedy())
    assert greedy_actions(next(tmp_path.glob("*.onnx"))) == greedy_actions(tmp_path)


def test_a_saved_network_that_remembers_is_scored_but_not_searched(tmp_path):
    save_manager(Recurrent(), tmp_path, RULES)
    assert match(tmp_path, "random", RULES, 2, workers=1)["games"] == 2
    with pytest.raises(InputError, match=r"\+search"):
        load_manager(f"{tmp_path}+search", RULES)


# The folder


def test_only_a_manager_is_replaced(tmp_path):
    for _ in range(2):
        save_manager(Small(), tmp_path / "mine", RULES)
    assert len(list((tmp_path / "mine").iterdir())) == 3
    with pytest.raises(InputError, match="other than a manager"):
        save_manager(Small(), tmp_path, RULES)
    for text in ('{"format": "theirs"}', "[]", "not JSON"):
        (tmp_path / "manager.json").write_text(text)
        with pytest.raises(InputError, match="another program's"):
            save_manager(Small(), tmp_path, RULES)
        assert (tmp_path / "manager.json").read_text() == text


def test_a_manager_is_not_saved_as_a_zip_but_a_folder_of_that_name_loads(tmp_path):
    with pytest.raises(InputError, match="not as a zip"):
        save_manager(Small(), tmp_path / "mine.ZIP", RULES)
    folder = save_manager(Small(), tmp_path / "mine", RULES).rename(tmp_path / "mine.zip")
    assert set(load_manager(folder, RULES).files) == set(folder.iterdir())


def forked(function):
    process = multiprocessing.get_context("fork").Process(target=function)
    process.start()
    return process


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_killed_save_leaves_the_old_manager_and_the_next_save_tidies_up(tmp_path, writes):
    from soccero_agents.managers import saved

    def killed():
        write, count = saved.write_atomically, iter(range(9))

        def writing(path, data):
            if next(count) == writes:
                (tmp_path / f".{path.name}.123.part").write_bytes(b"half")
                os.kill(os.getpid(), signal.SIGKILL)
            write(path, data)

        saved.write_atomically, saved.write_json = writing, writing
        save_manager(Small(), tmp_path, RULES)

    before = load_manager(save_manager(Small(), tmp_path, RULES), RULES).fingerprint
    (process := forked(killed)).join()
    assert process.exitcode == -signal.SIGKILL
    assert load_manager(tmp_path, RULES).fingerprint == before
    assert set(load_manager(save_manager(Small(), tmp_path, RULES), RULES).files) == set(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
def test_saves_at_once_take_turns_and_a_reader_always_finds_a_manager(tmp_path):
    from soccero_agents.managers.saved import write_manager

    managers = [load_manager(save_manager(Small(), tmp_path, RULES), RULES) for _ in range(3)]
    writers = [forked(lambda each=each: [write_manager(tmp_path, each, {}) for _ in range(15)]) for each in managers]
    while any(each.is_alive() for each in writers):
        assert load_manager(tmp_path, RULES).fingerprint in [each.fingerprint for each in managers]
    assert [each.exitcode for each in writers] == [0, 0, 0]
    assert set(load_manager(tmp_path, RULES).files) == set(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.parametrize("make", [Small, lambda: PPO("MlpPolicy", env_of(), **QUICK).learn(1)], ids=["module", "model"])
def test_a_fork_can_play_and_save_after_its_parent_has_used_torch_s_threads(tmp_path, make):
    def play_and_save():
        Games.new(RULES, 2048, seed=0).play_out(model, "random", turns=1)
        save_manager(model, tmp_path, RULES)

    with globals_borrowed(threads=2):
        model = make()
        torch.ones(1_000_000).exp()
        child = forked(play_and_save)
    child.join(60)
    child.kill()
    assert child.exitcode == 0 and load_manager(tmp_path, RULES).fingerprint


def test_a_graph_plays_on_another_board_of_the_same_pitch_if_its_observation_fits(tmp_path):
    save_manager(Small(), tmp_path, RULES)
    nearer = RULES.replace(board=Board.checked(RULES.to_data()["board"] | {"shot_range": 6}))
    assert load_manager(tmp_path, nearer).trained_for == RULES
    assert "other rules" in other_rules(tmp_path, nearer)


def test_the_fingerprint_covers_what_a_search_reads_from_the_card(tmp_path):
    before = load_manager(save_manager(Small(), tmp_path, RULES), RULES).fingerprint
    card = tmp_path / "manager.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"shaping": 2}))
    assert load_manager(tmp_path, RULES).fingerprint != before


def test_it_knows_the_rules_that_it_learnt_under_whatever_the_length_of_a_match(tmp_path):
    second = RULES.replace(offside=False)
    save_manager(Small(), tmp_path, [RULES, second])
    assert saved_rules(tmp_path) == RULES
    assert other_rules(tmp_path, RULES.replace(turns_per_half=45)) == other_rules(tmp_path, second) == ""
    assert "carry_turns=0" in other_rules(tmp_path, RULES.replace(carry_turns=0))
    assert saved_rules(next(tmp_path.glob("*.onnx"))) is None


def test_an_untrained_square_net_already_plays_some_football(tmp_path):
    """With fainter preferences it takes 6%, and some seeds go on to learn never to kick."""
    games = Games.new("basic", 300, seed=0)
    env = make_vec_env(BASIC, 2, observation="squares")
    folder = save_manager(SquareNet(env.observation_space, env.action_space), tmp_path, "basic")
    games.play_out(folder, "medium")
    assert (games.result.mean() + 1) / 2 > 0.1
