"""Stored games are reused only for the managers that played them."""

import contextlib
import shutil
from pathlib import Path

import numpy as np
import pytest

from soccero_agents.arena import match, tournament
from soccero_agents.arena.journal import NAME, Entry
from soccero_agents.arena.plan import Block
from soccero_agents.arena.reuse import blocks_in_doubt
from soccero_agents.managers.saved import write_manager
from soccero_gym import InputError, Rules, load_manager
from tests.places import FIXTURES

TINY = Rules.basic(turns_per_half=2)
REFUSAL = "does not play the stored games as it did.*another --out.*--unchanged"


def ending_at(end):
    return lambda observation, mask: np.flatnonzero(mask)[end]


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


@pytest.mark.parametrize(
    ("old", "new"), [(ending_at(0), ending_at(-1)), (Weighted(0), Weighted(-1)), ("easy", "random")]
)
def test_another_manager_under_the_same_name_is_refused_and_nothing_is_lost(tmp_path, old, new):
    def play(manager):
        return tournament({"mine": manager, "rival": "medium"}, TINY, 4, out=tmp_path, isolate=False)

    first = play(old)
    stored = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=REFUSAL):
        play(new)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == stored
    assert play(old).data == first.data


def test_a_module_resumes_after_one_block_s_check_and_not_with_other_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("weighted_helper.py").write_text("END = int(open('weights').read())")
    Path("weighted.py").write_text(
        "import numpy, weighted_helper\n"
        "class Policy:\n"
        "    def act(self, observations, masks, rng):\n"
        "        open('calls', 'a').write('.' * len(masks))\n"
        "        return [numpy.flatnonzero(mask)[weighted_helper.END] for mask in masks]\n"
    )
    Path("weights").write_text("0")

    def decisions(**options):
        Path("calls").write_text("")
        with contextlib.suppress(KeyboardInterrupt):
            match("weighted:Policy", "random", TINY, 400, out="out", workers=1, **options)
        return len(Path("calls").read_text())

    three_blocks = decisions(progress=stop_at(300))
    assert decisions() == pytest.approx(2 / 3 * three_blocks, rel=0.1)
    Path("weights").write_text("-1")
    with pytest.raises(InputError, match=f"weighted:Policy {REFUSAL}"):
        decisions()


def test_a_manager_with_chance_of_its_own_resumes_when_it_is_vouched_for(tmp_path):
    chance = np.random.default_rng(0)

    def policy(observation, mask):
        return chance.choice(np.flatnonzero(mask))

    def play(**options):
        return match(policy, "random", TINY, 102, out=tmp_path, isolate=False, **options)

    with pytest.raises(KeyboardInterrupt):
        play(progress=stop_at(100))
    with pytest.raises(InputError, match=REFUSAL):
        play()
    assert (play(unchanged=True)["games"], len((tmp_path / NAME).read_text().splitlines())) == (102, 3)


def test_how_many_blocks_are_played_again():
    blocks = [Block(0, 1, 0, 100), Block(1, 2, 0, 100), Block(0, 1, 100, 100), Block(0, 1, 200, 100)]

    def doubted(then, now, forfeits=()):
        entries = {each: Entry(0, [then[each.a], then[each.b]], row in forfeits) for row, each in enumerate(blocks)}
        return [blocks.index(each) for each in blocks_in_doubt(entries, now)]

    known, mine = [None, None, None], ["a", None, None]
    assert doubted(known, known) == []
    assert doubted(mine, mine) == [0]
    assert doubted(mine, mine, forfeits=[0]) == [0, 2]
    assert doubted(mine, ["b", None, None]) == doubted(known, mine) == doubted(mine, known) == [0, 2, 3]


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
        assert match(Weighted(0), "easy", TINY, 104, out=tmp_path, isolate=False).data == whole.data
