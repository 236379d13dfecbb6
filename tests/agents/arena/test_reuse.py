"""Stored games are reused only for the managers that played them."""

import shutil

import numpy as np
import pytest

from soccero_agents.arena import match, tournament
from soccero_agents.arena.journal import NAME
from soccero_agents.managers.saved import write_manager
from soccero_gym import InputError, Rules, load_manager
from tests.places import FIXTURES

TINY = Rules.basic(turns_per_half=2)
REFUSAL = "nothing shows that the stored games .*--unchanged.*another --out"


class Weighted:
    def __init__(self, end):
        self.end = end

    def act(self, observations, masks, rng):
        return np.array([np.flatnonzero(mask)[self.end] for mask in masks])


def stop_at(games):
    def progress(settled, total):
        if settled >= games:
            raise KeyboardInterrupt

    return progress


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def declared(end):
    manager = Weighted(end)
    manager.fingerprint = f"weights {end}"
    return manager


@pytest.mark.parametrize(("old", "new"), [(declared(0), declared(-1)), ("easy", "random")])
def test_another_manager_under_the_same_name_is_refused_and_nothing_is_lost(tmp_path, old, new):
    def play(manager, **options):
        return tournament({"mine": manager, "rival": "medium"}, TINY, 4, out=tmp_path, isolate=False, **options)

    first, stored = play(old), contents(tmp_path)
    with pytest.raises(InputError, match="another --out"):
        play(new, unchanged=True)
    assert contents(tmp_path) == stored
    assert play(old).data == first.data


def test_without_a_fingerprint_games_are_reused_only_when_vouched_for(tmp_path):
    asked = []

    def policy(observation, mask):
        asked.append(1)
        return mask.argmax()

    def play(**options):
        return match(policy, "random", TINY, 102, out=tmp_path, isolate=False, **options)

    with pytest.raises(KeyboardInterrupt):
        play(progress=stop_at(100))
    before = len(asked)
    with pytest.raises(InputError, match=REFUSAL):
        play()
    assert len(asked) == before
    assert play(unchanged=True)["managers"][0]["counts"]["decisions"] == len(asked)
    assert len((tmp_path / NAME).read_text().splitlines()) == 3


def test_a_retrained_manager_is_refused_by_its_checksum(tmp_path):
    rules = Rules.extended(turns_per_half=1)
    manager = load_manager(FIXTURES / "run-v1", rules)
    write_manager(tmp_path / "mine", manager, {})
    match(tmp_path / "mine", "random", rules, 2, out=tmp_path / "out")
    manager.weights = {name: 2 * tensor for name, tensor in manager.weights.items()}
    write_manager(tmp_path / "mine", manager, {})
    with pytest.raises(InputError, match=r"entrants\.0\.sha256 was.*another --out"):
        match(tmp_path / "mine", "random", rules, 2, out=tmp_path / "out")


def test_an_interrupted_journal_of_version_1_goes_on_with_a_user_s_manager(tmp_path):
    shutil.copytree(FIXTURES / "interrupted-v1", tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match=REFUSAL):
        match(Weighted(-1), "easy", TINY, 104, out=tmp_path, isolate=False)
    whole = match(Weighted(0), "easy", TINY, 104, isolate=False)
    for _ in range(2):
        assert match(Weighted(0), "easy", TINY, 104, out=tmp_path, isolate=False, unchanged=True).data == whole.data
