import json
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

from soccero_agents.arena import match
from soccero_gym import Game, InputError, Rules, load_manager
from soccero_gym.states import stack
from tests.pitch import BASIC, EXTENDED, setup, wander
from tests.places import FIXTURES


def positions(rules):
    return [game.clone(seed=seed) for seed, game in zip(range(200), wander(Game(rules, seed=0), 0), strict=False)]


def test_a_manager_is_named_by_its_run_its_folder_or_its_files(run):
    paths = [run, run / "best", *(run / "best").iterdir()]
    assert len({load_manager(path, "extended").fingerprint for path in paths}) == 1


def test_it_samples_unless_greedy_and_each_decision_stands_alone(run):
    games, manager = positions(EXTENDED), load_manager(run, EXTENDED)
    masks = np.array([game.action_mask() for game in games])
    for name, varies in ((str(run), True), (f"{run}+greedy", False)):
        first, second = (load_manager(name, EXTENDED).act(games, masks, np.random.default_rng(seed)) for seed in (0, 1))
        assert masks[np.arange(len(games)), first].all()
        assert (first != second).any() == varies
    assert manager.decide(stack(games)).tolist() == [manager.decide(stack([game]))[0] for game in games]


@pytest.mark.filterwarnings("ignore:An illegal")
def test_it_is_an_opponent(run):
    env = gymnasium.make("Soccero/Basic-v0", opponent=str(run), side="away")
    env.reset(seed=0)
    assert env.unwrapped.game.position()["turn"] == 1


def test_a_manager_for_another_board_is_refused(run):
    for name in (run, "champion"):
        with pytest.raises(InputError, match=r"another board.*pitch_width"):
            load_manager(name, "five_a_side")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda card, weights: weights.write_bytes(weights.read_bytes()[:-1] + b"x"), "checksum"),
        (lambda card, weights: weights.unlink(), "no such file"),
        (lambda card, weights: card.write_text(card.read_text()[:50]), "not JSON"),
        (lambda card, weights: card.write_text(json.dumps(json.loads(card.read_text()) | {"version": 4})), "version 4"),
        (
            lambda card, weights: card.write_text(json.dumps(json.loads(card.read_text()) | {"design": "mlp"})),
            "missing",
        ),
        (lambda card, weights: card.write_text(card.read_text().replace('"weights-', '"../weights-')), "weights"),
        (lambda card, weights: card.unlink(), "no manager here"),
    ],
)
def test_a_damaged_manager_is_refused(run, tmp_path, damage, words):
    shutil.copytree(run / "best", tmp_path / "manager")
    damage(tmp_path / "manager" / "manager.json", next((tmp_path / "manager").glob("*.safetensors")))
    with pytest.raises(InputError, match=words):
        load_manager(tmp_path / "manager", EXTENDED)


@pytest.mark.parametrize("fixture", ["run-v1", "run-v1-planner"])
def test_a_manager_in_format_1_plays_as_it_did(fixture):
    rules = Rules.load(FIXTURES / fixture / "best" / "manager.json")
    probabilities = load_manager(FIXTURES / fixture, rules).assess(positions(rules)[:60]).probabilities
    assert probabilities.max(axis=1) == pytest.approx(
        json.loads((FIXTURES / f"{fixture}-play.json").read_text()), abs=1e-4
    )


def test_a_champion_needs_neither_torch_nor_onnx():
    program = "import sys, soccero_gym; m = soccero_gym.load_manager('champion-v1', 'basic'); "
    program += "print(m.name, {'torch', 'onnx', 'onnxruntime'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["champion-v1", "set()"]


@pytest.mark.parametrize("rules", [BASIC, EXTENDED], ids=str)
def test_each_champion_is_small_and_beats_medium(rules):
    assert sum(array.nbytes for array in load_manager("champion", rules).weights.values()) < 5_000_000
    results = match("champion", "medium", rules.replace(turns_per_half=20), 6, workers=1)
    assert results["goals_for"] > 2 * results["goals_against"]


def test_the_champion_s_outlook_follows_the_score():
    games = [setup(BASIC, {1: (9, 12)}, {}, 1, half=2, turn=30, score=score) for score in ([0, 3], [1, 1], [3, 0])]
    behind, level, ahead = load_manager("champion", BASIC).assess(games).outlook
    assert -1 <= behind < -0.7 < level < ahead <= 1


def test_search_is_legal_repeats_and_sometimes_overrules_the_policy():
    games, searcher = positions(EXTENDED), load_manager("champion-v0+search", EXTENDED)
    actions = searcher.decide(stack(games))
    assert all(action in game.legal_actions() for action, game in zip(actions, games, strict=True))
    assert np.array_equal(actions[:40], searcher.decide(stack(games[:40])))
    assert 0.3 < np.mean(actions == load_manager("champion-v0+greedy", EXTENDED).decide(stack(games))) < 1
