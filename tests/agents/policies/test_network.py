import functools
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from soccero_agents.cli.main import main
from soccero_agents.managers.onnx_file import trial_games
from soccero_agents.policies import save_manager
from soccero_agents.policies.network import make_network
from soccero_agents.policies.policy import LegalDistribution
from soccero_agents.training.config import Config
from soccero_agents.training.ppo import weights_of
from soccero_agents.training.run import train
from soccero_gym import Games, InputError, Rules, load_manager
from tests.agents import networks
from tests.agents.networks import Busy, Plain, changed
from tests.agents.tiny import ROLLOUT, TINY_DUEL, TINY_OWN, digests, trained
from tests.places import FIXTURES


@pytest.fixture(scope="module")
def own_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "run"
    train(TINY_OWN, folder, steps=4 * ROLLOUT, network=Busy)
    return folder


def test_the_legal_distribution_is_a_masked_softmax():
    torch.manual_seed(0)
    masks = torch.rand(50, 30) < 0.2
    masks[:, 7] = True
    logits = (5 * torch.randn(50, 30)).masked_fill(~masks, torch.nan)
    ours = LegalDistribution(logits, masks)
    dense = torch.distributions.Categorical(logits=logits.masked_fill(~masks, -torch.inf))
    actions = ours.sample()
    assert ours.log_prob(actions) == pytest.approx(dense.log_prob(actions), abs=1e-5)
    assert ours.entropy() == pytest.approx(dense.entropy(), abs=1e-5)
    assert ours.sample(deterministic=True).tolist() == dense.mode.tolist()
    many = LegalDistribution(torch.tensor([[0.0, 9, 1]] * 4000), torch.tensor([[True, False, True]] * 4000)).sample()
    assert np.bincount(many) / 4000 == pytest.approx([0.269, 0, 0.731], abs=0.03)


def test_a_resumed_run_is_the_same_as_an_unbroken_one(own_run, tmp_path):
    train(TINY_OWN, tmp_path, steps=2 * ROLLOUT, network=Busy)
    train(None, tmp_path, steps=2 * ROLLOUT, resume=True, network="tests.agents.networks:Busy")
    assert digests(tmp_path) == digests(own_run)


def test_a_run_never_imports_its_network_and_refuses_another(own_run, monkeypatch):
    with pytest.raises(InputError, match=r"name it again, with --network tests\.agents\.networks:Busy"):
        train(None, own_run, steps=1, resume=True)
    with pytest.raises(InputError, match=r"network was .*Busy.*, now .*Plain"):
        train(None, own_run, steps=1, resume=True, network=Plain)
    monkeypatch.setattr(Busy, "__init__", functools.partialmethod(Plain.__init__, units=4))
    with pytest.raises(InputError, match="has the network been changed"):
        train(None, own_run, steps=1, resume=True, network=Busy)


@pytest.mark.parametrize(
    ("line", "words"), [('network = "os:system"', "unknown setting"), ('policy = "network"', "--network")]
)
def test_a_config_cannot_name_a_network(tmp_path, line, words):
    (tmp_path / "own.toml").write_text(f'rules = "basic"\n{line}')
    with pytest.raises(InputError, match=words):
        train(tmp_path / "own.toml", tmp_path / "run", steps=1)


def test_a_network_gets_its_own_defaults_but_keeps_what_the_config_says():
    config = Config.of("basic").replace(entropy=0.5).replace(policy="network")
    assert config.entropy == 0.5
    assert config.shaping > Config.of("basic").shaping


def test_the_manager_plays_without_its_source_or_torch(own_run, tmp_path):
    program = "import sys; from soccero_agents.arena import match; "
    program += f"print(match({str(own_run)!r}, 'random', 'extended', 2, workers=1)['games'], 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.split() == ["2", "False"], done.stderr


def test_the_exported_network_equals_the_learning_one():
    learner = trained(TINY_OWN.replace(learning_rate=0.02), 1, network=Plain)
    games = trial_games(TINY_OWN.rules)
    manager = learner.manager(learner.policy.export(weights_of(learner.policy)))
    masks = torch.from_numpy(games.action_masks())
    logits, values = learner.policy.net(torch.from_numpy(games.observations()), masks)
    expected = logits.masked_fill(~masks, -torch.inf).softmax(dim=1).detach().numpy()
    assert manager.assess(games).probabilities == pytest.approx(expected, abs=1e-5)
    assert manager.network.score(games.states, 0, True).values == pytest.approx(values.detach().numpy(), abs=1e-5)


def test_a_warm_best_response_starts_from_the_network_s_own_weights(own_run, tmp_path, capsys):
    (tmp_path / "short.toml").write_text('base = "extended"\nturns_per_half = 3')
    words = ["exploit", own_run, "--rules", tmp_path / "short.toml", "--warm", "--steps", 1, "--games", 2]
    words = [*map(str, words), "--out", str(tmp_path / "rival")]
    assert main(words) == 2
    assert "--network" in capsys.readouterr().err
    assert main([*words, "--network", "tests.agents.networks:Busy"]) == 0
    before, after = (load_manager(each, "extended").weights for each in (own_run, tmp_path / "rival"))
    assert after["net.actor.weight"] == pytest.approx(before["net.actor.weight"], abs=0.03)
    assert np.array_equal(after["net.spare.weight"], before["net.spare.weight"])


@pytest.mark.parametrize(
    ("network", "words"),
    [
        (changed(lambda logits, values, _: (logits[:, :-1], values)), r"Changed: its logits have shape \(\d+, 520\)"),
        (changed(lambda logits, values, _: (logits, values[:, None])), "its values have shape"),
        (changed(lambda logits, values, _: logits), "must return two tensors"),
        (changed(lambda logits, values, _: (logits * torch.nan, values)), "NaN"),
        (changed(lambda logits, values, _: 1 / 0), "forward.*ZeroDivisionError"),
        (changed(lambda logits, values, _: (logits + torch.rand_like(logits), values)), "asked again"),
        (type("Peeking", (Plain,), {"observation": "game"}), "unknown observation of a network"),
        (type("Remembering", (Plain,), {"initial_state": None}), "it remembers"),
        (torch.nn.Identity, "forward"),
        (dict, "making it from"),
        (networks.np, "must be a torch.nn.Module class"),
        ("tests.agents.networks:Missing", "has no Missing"),
        ("Plain", "module:Class"),
    ],
)
def test_a_bad_network_is_refused_before_the_run_begins(tmp_path, network, words):
    with pytest.raises(InputError, match=words):
        train(TINY_OWN, tmp_path / "run", steps=1, network=network)
    assert not (tmp_path / "run").exists()


def test_a_run_in_format_2_plays_as_it_did_and_resumes(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-v2", tmp_path / "run")
    rules = Rules.load(folder / "best" / "manager.json")
    games, chance, rng = Games.new(rules, 48, seed=0), load_manager("random", rules), np.random.default_rng(0)
    for first in range(1, 48):
        games.step(chance.act(None, games.action_masks()[first:], rng), slice(first, None))
    logits, _ = load_manager(folder, rules).evaluate(games[np.flatnonzero(~games.over)])
    assert logits.max(axis=1) == pytest.approx(json.loads((FIXTURES / "run-v2-play.json").read_text()), abs=1e-4)
    assert train(None, folder, steps=1, resume=True, network=Plain).steps == 512


@pytest.mark.parametrize("policy", ["planner", "network"])
def test_a_config_comes_before_the_networks_defaults_and_those_before_ours(policy):
    config = Config.checked({"rules": "basic", "policy": policy, "shaping": 0, "matches": 512})
    config = Config.of(config, {"matches": 8, "discount": 0.5, "shaping": 3})
    assert (config.matches, config.shaping, config.discount, config.gae_lambda) == (512, 0, 0.5, 0.93)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"defaults": {"entrpy": 1}}, "entrpy"),
        ({"defaults": {"rules": "extended"}}, "rules"),
        ({"defaults": {"clip": 7}}, "clip"),
        ({"defaults": [1]}, "must be a dict"),
        ({"sharpness": 0}, "sharpness"),
        ({"sharpness": "3"}, "sharpness"),
    ],
)
def test_bad_attributes_of_a_network_are_refused_at_the_start(tmp_path, attributes, message):
    with pytest.raises(InputError, match=message):
        train(TINY_OWN, tmp_path / "run", steps=1, network=type("Odd", (Plain,), attributes))
    assert not (tmp_path / "run").exists()


class Odd(Plain):
    """Weights that are transposed, strided, tied and frozen, and a buffer of infinities."""

    def __init__(self, *spaces):
        super().__init__(*spaces)
        self.mixing = torch.nn.Parameter(torch.randn(16, 16).T / 4)
        self.cube = torch.nn.Parameter(torch.randn(2, 4, 16).permute(2, 0, 1) / 4)
        self.frozen = torch.nn.Parameter(torch.randn(16, 16).T / 4, requires_grad=False)
        self.twin = self.critic
        self.register_buffer("blocked", torch.tensor([0.0, -torch.inf]))

    def forward(self, observations, masks):
        hidden = self.body(observations) @ self.mixing @ self.frozen + self.cube.sum(dim=(1, 2))
        return self.actor(hidden), self.twin(hidden)[:, 0] + self.blocked.softmax(0)[1]


def test_a_network_with_odd_tensors_resumes_exactly_and_starts_another_run(tmp_path):
    train(TINY_DUEL, tmp_path / "whole", steps=2 * ROLLOUT, network=Odd)
    train(TINY_DUEL, tmp_path / "broken", steps=ROLLOUT, network=Odd)
    train(None, tmp_path / "broken", steps=ROLLOUT, network=Odd, resume=True)
    assert digests(tmp_path / "broken") == digests(tmp_path / "whole")
    started = trained(TINY_DUEL.replace(start_from=tmp_path / "whole"), 0, network=Odd)
    saved = load_manager(tmp_path / "whole", TINY_DUEL.rules).weights
    assert np.array_equal(started.average["net.mixing"], saved["net.mixing"])


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_network_from_elsewhere_starts_a_run(tmp_path, is_saved):
    network = make_network(Odd, TINY_DUEL.rules)
    start = save_manager(network, tmp_path / "clone", TINY_DUEL.rules) if is_saved else network
    started = trained(TINY_DUEL.replace(start_from=start), 0, network=Odd)
    assert all(torch.equal(each, started.policy.net.state_dict()[name]) for name, each in network.state_dict().items())
    with pytest.raises(InputError, match=r"start_from: .* another policy, width or units .* in net\.blocked"):
        trained(TINY_DUEL.replace(start_from=start), 0, network=Plain)


def test_a_network_takes_shaping_from_a_file_that_names_no_policy(tmp_path):
    (tmp_path / "shaped.toml").write_text('rules = "basic"\nshaping = 1.5')
    assert Config.of(tmp_path / "shaped.toml", defaults={}).shaping == 1.5
