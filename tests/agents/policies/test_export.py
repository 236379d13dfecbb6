"""A torch module is saved so that it plays as it does, or is refused with the cause."""

import math
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from soccero_agents.managers.onnx_file import trial_games
from soccero_agents.policies import SquareNet, save_manager
from soccero_gym import Games, InputError, Rules, load_manager
from soccero_gym.observations.kinds import observation_space
from soccero_gym.observations.vector import vector_names

RULES = Rules.load("five_a_side")
NAMES = list(vector_names(RULES.board.players))
SIZE, ACTIONS = len(NAMES), RULES.board.actions


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def games():
    """Other positions than those that an export is tried on."""
    games = Games.new(RULES, 40, seed=7)
    games.play_out("random", "random", turns=25)
    games.step(games.action_masks().argmax(axis=1))
    return games


class Net(nn.Module):
    """`step(self, hidden, observations)` changes the hidden layer, with the help of `parts`."""

    def __init__(self, step=lambda self, hidden, seen: hidden, **parts):
        super().__init__()
        self.body, self.actor, self.critic = nn.Linear(SIZE, 16), nn.Linear(16, ACTIONS), nn.Linear(16, 1)
        self.step = step
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, observations, masks):
        hidden = self.step(self, self.body(observations), observations)
        return 5 * self.actor(hidden), self.critic(hidden)[:, 0].tanh()


def layers():
    return nn.Sequential(nn.Linear(SIZE, 8), nn.RMSNorm(8), nn.Tanh(), nn.Linear(8, ACTIONS))


def softmax(logits, games):
    legal = torch.as_tensor(games.action_masks())
    return torch.as_tensor(logits).detach().float().masked_fill(~legal, -torch.inf).softmax(dim=1).numpy()


def saved_policy(network, folder, games):
    return load_manager(save_manager(network, folder, RULES), RULES).assess(games).probabilities


def attending(self, hidden, seen):
    return self.layer(hidden.view(-1, 4, 4)).flatten(1)


def attending_by_hand(self, hidden, seen):
    tokens = hidden.view(-1, 4, 4)
    return ((tokens @ tokens.transpose(1, 2) / math.sqrt(tokens.size(-1))).softmax(-1) @ tokens).flatten(1)


def guarded(self, hidden, seen):
    assert seen.isfinite().all()
    if hidden.isnan().any():
        raise ValueError("diverged")
    return hidden


def by_its_weights(self, hidden, seen):
    return hidden * self.scale.item() if self.scale > 0 else hidden


def autocast(self, hidden, seen):
    with torch.autocast("cpu", torch.bfloat16):
        return self.layer(hidden).float()


ORDINARY = {
    "attention": lambda: Net(attending, layer=nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)),
    "attention by hand": lambda: Net(attending_by_hand),
    "RMSNorm": lambda: Net(lambda self, hidden, _: self.norm(hidden), norm=nn.RMSNorm(16)),
    "an operator that the tracer lacks": lambda: Net(lambda self, hidden, _: hidden.view(-1, 4, 4).mT.flatten(1)),
    "len": lambda: Net(lambda self, hidden, _: hidden.view(len(hidden), 4, 4).flip(1).flatten(1)),
    "dropout and batch norm": lambda: Net(
        lambda self, hidden, _: self.layer(hidden), layer=nn.Sequential(nn.BatchNorm1d(16), nn.Dropout(0.5))
    ),
    "strided": lambda: Net(lambda self, hidden, _: hidden @ self.w, w=nn.Parameter(torch.randn(32, 16)[::2].T / 4)),
    "weight norm": lambda: Net(
        lambda self, hidden, _: self.layer(hidden), layer=nn.utils.parametrizations.weight_norm(nn.Linear(16, 16))
    ),
    "guards": lambda: Net(guarded),
    "a branch on its weights": lambda: Net(by_its_weights, scale=nn.Parameter(torch.tensor(0.5))),
    "changes its input": lambda: Net(lambda self, hidden, seen: hidden + seen.mul_(2)[:, :16]),
    "a scripted part": lambda: Net(lambda self, hidden, _: self.part(hidden), part=torch.jit.script(nn.Linear(16, 16))),
    "a compiled part": lambda: Net(
        lambda self, hidden, _: self.part(hidden), part=torch.compile(nn.Linear(16, 16), backend="eager")
    ),
    "a distribution": lambda: Net(lambda self, hidden, _: torch.distributions.Categorical(logits=hidden).probs),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_torch_plays_as_it_did(name, games, tmp_path, capfd):
    network = ORDINARY[name]()
    found = saved_policy(network, tmp_path, games)
    assert network.training
    with torch.compiler.set_stance("force_eager"):
        own = softmax(network.eval()(torch.tensor(games.observations()), None)[0], games)
    assert found == pytest.approx(own, abs=1e-4)
    assert capfd.readouterr() == ("", "")
    assert b"test_export" not in next(tmp_path.glob("*.onnx")).read_bytes().replace(b"tests.agents", b"")


def from_torch_export(network, whole=False):
    sizes = ({0: torch.export.Dim("n")},)
    program = torch.export.export(network.eval(), (torch.zeros(2, SIZE),), dynamic_shapes=sizes)
    return program if whole else program.module()


@pytest.mark.parametrize(
    ("wrap", "gap"),
    [
        (torch.jit.script, 1e-5),
        (lambda network: torch.jit.trace(network, torch.zeros(2, SIZE)), 1e-5),
        (torch.compile, 1e-5),
        (nn.DataParallel, 1e-5),
        (from_torch_export, 1e-5),
        (nn.Module.double, 1e-5),
        (nn.Module.half, 2e-3),
        (nn.Module.bfloat16, 1e-2),
        (lambda network: from_torch_export(network, whole=True), 1e-5),
    ],
)
def test_a_module_in_any_wrapping_or_precision_plays_as_it_did(wrap, gap, games, tmp_path):
    network = layers()
    own = softmax(network(torch.tensor(games.observations())), games)
    assert saved_policy(wrap(network), tmp_path, games) == pytest.approx(own, abs=gap)


def test_a_module_that_autocasts_plays_as_it_did_within_its_rounding(games, tmp_path):
    network = Net(autocast, layer=nn.Linear(16, 16))
    own = softmax(network(torch.tensor(games.observations()), None)[0], games)
    assert saved_policy(network, tmp_path, games) == pytest.approx(own, abs=0.02)


class OfTheGrid(nn.Module):
    observation = "grid"

    def __init__(self, features):
        super().__init__()
        self.features = features
        self.actor = nn.Linear(math.prod(observation_space(RULES.board, "grid").shape), ACTIONS)

    def forward(self, observations, masks):
        return self.actor(self.features(observations).flatten(1).float()), torch.zeros_like(masks[:, 0]).float()


@pytest.mark.parametrize(
    ("features", "dtype"),
    [
        (lambda grid: (grid - 1) / 9, torch.float32),
        (lambda grid: torch.arange(256.0).sin()[grid.long() | (grid & 1)], None),
    ],
    ids=["would overflow", "needs whole numbers"],
)
def test_a_module_of_the_grid_gets_the_numbers_that_it_can_use(features, dtype, games, tmp_path):
    network = OfTheGrid(features)
    logits, _ = network(torch.tensor(games.observations("grid"), dtype=dtype), torch.tensor(games.action_masks()))
    assert saved_policy(network, tmp_path, games) == pytest.approx(softmax(logits, games), abs=1e-4)


def in_a_rout(self, hidden, seen):
    """No position of the trial takes this branch."""
    return -hidden if (seen[:, 0] > 5).any() else hidden


def if_any_are_chosen(self, hidden, seen):
    return -hidden if len(seen[seen[:, 0] > 5]) else hidden


def through_a_buffer(self, hidden, seen):
    kept = torch.zeros(1)
    kept[0] = seen.max()
    return -hidden if kept > 5 else hidden


def remembering(self, hidden, seen):
    self.last, before = hidden.mean().detach(), getattr(self, "last", 0)
    return hidden + 0.01 * before + 0.001 * next(self.count)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (in_a_rout, r"branches on its inputs.*test_export.py, line \d+"),
        (if_any_are_chosen, "branches on its inputs"),
        (through_a_buffer, "branches on its inputs"),
        (lambda self, hidden, _: torch.tensor(np.tanh(hidden.detach().numpy())), "out of torch"),
        (lambda self, hidden, _: hidden * (2 if len(hidden) > 100 else 1), "differs|another batch"),
        (lambda self, hidden, _: hidden - hidden.mean(0), "batch"),
        (lambda self, hidden, _: nn.functional.dropout(hidden, 0.1), "asked again.*dropout"),
        (lambda self, hidden, _: hidden + random.random(), "asked again"),
        (remembering, "asked again.*memory"),
        (lambda self, hidden, _: hidden * torch.nan, "NaN|other logits"),
        (lambda self, hidden, _: torch.special.bessel_j0(hidden), "cannot be exported.*bessel"),
    ],
)
def test_what_a_graph_cannot_follow_is_refused_in_one_line(step, words, tmp_path, capfd):
    with pytest.raises(InputError, match=words) as caught:
        save_manager(Net(step, count=iter(range(10**6))), tmp_path / "mine", RULES)
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 450
    assert capfd.readouterr() == ("", "")
    assert not (tmp_path / "mine").exists()


def test_probabilities_are_not_saved_as_logits(tmp_path):
    with pytest.raises(InputError, match="probabilities"):
        save_manager(layers().append(nn.Softmax(1)), tmp_path, RULES)


def test_a_q_network_plays_its_best_legal_action(games, tmp_path):
    network = layers()
    network.greedy = True
    best = softmax(network(torch.tensor(games.observations())), games).argmax(axis=1)
    assert saved_policy(network, tmp_path, games) == pytest.approx(np.eye(ACTIONS)[best])


def test_a_sharp_network_plays_sharply_and_gives_a_search_the_logits_that_it_learnt(games, tmp_path):
    network = SquareNet(observation_space(RULES.board, "squares"), type("Actions", (), {"n": ACTIONS}))
    nn.init.normal_(network.direct.weight, std=0.3)
    logits, _ = network(torch.tensor(games.observations("squares")), torch.tensor(games.action_masks()))
    assert saved_policy(network, tmp_path, games) == pytest.approx(softmax(10 * logits, games), abs=1e-4)
    manager = load_manager(tmp_path, RULES)
    assert softmax(manager.evaluate(games)[0], games) == pytest.approx(softmax(logits, games), abs=1e-4)
    assert len(load_manager(tmp_path, "basic").decide(trial_games(Rules.basic()).states)) == 256
    assert manager.weights["net.direct.weight"].tolist() == network.direct.weight.tolist()


def test_saving_leaves_the_callers_random_numbers_and_settings_alone(tmp_path):
    def snapshot():
        numbers = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
        return *numbers, torch.backends.mha.get_fastpath_enabled(), torch.is_grad_enabled()

    network = ORDINARY["an operator that the tracer lacks"]()
    before = snapshot()
    save_manager(network, tmp_path, RULES)
    assert snapshot() == before
    assert not any(each.metadata_props for each in onnx.load(next(tmp_path.glob("*.onnx"))).graph.node)


def test_threads_can_save_at_once(games, tmp_path):
    networks, stdout = [layers() for _ in range(3)], sys.stdout
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda network: save_manager(network, tmp_path, RULES), networks))
    assert sys.stdout is stdout
    found = load_manager(tmp_path, RULES).assess(games).probabilities
    assert any(
        np.allclose(found, softmax(each(torch.tensor(games.observations())), games), atol=1e-5) for each in networks
    )
