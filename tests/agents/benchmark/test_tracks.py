import json
import shutil

import pytest

from soccero_agents.arena import evaluation
from soccero_agents.benchmark import Entry, check_entry, make_entry, scoreboard, tracks
from soccero_agents.cli.main import main
from soccero_gym import InputError, Rules
from tests.agents.benchmark.seeds import save_seed
from tests.places import FIXTURES, ROOT

ABOUT = {"track": "raw", "name": "<b>mine</b>", "command": "train `it`", "core_minutes": 1, "steps": 10, "games": 4}


@pytest.fixture(scope="module", autouse=True)
def low_rungs_only():
    """The others are slow, and untrained networks are nowhere near them."""
    scale = evaluation.scale_for(Rules.basic())
    low = scale._replace(ratings=dict(list(scale.ratings.items())[:3]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluation, "LADDER", ("random-v0",))
        patch.setattr(evaluation, "ROUNDS", 0)
        patch.setattr(evaluation, "scale_for", lambda rules, file: low)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entry")
    for seed in range(3):
        save_seed(folder / "mine" / f"seed-{seed}", Rules.basic(), seed)
    words = [word for key, value in ABOUT.items() for word in (f"--{key.replace('_', '-')}", str(value))]
    assert (
        main(["scoreboard", "enter", str(folder / "mine"), *words, "--workers", "1", "--out", str(folder / "a.json")])
        == 0
    )
    return folder


def edited(folder, change):
    data = json.loads((folder / "a.json").read_text())
    change(data)
    (folder / "edited.txt").write_text(json.dumps(data))
    return folder / "edited.txt"


def test_an_entry_is_shown_and_passes_on_other_dice_wherever_its_folder_moves(folder, tmp_path, monkeypatch):
    assert "| `<b>mine</b>` |   raw | basic-v0 |" in scoreboard(folder)
    seeds, played = [], tracks._played

    def on_fixed_dice(specs, rules, games, seed, options):
        seeds.append(seed)
        return played(specs, rules, games, 5, options)

    monkeypatch.setattr(tracks, "_played", on_fixed_dice)
    assert "passes" in check_entry(shutil.copytree(folder, tmp_path / "moved") / "a.json", workers=1)

    def flatter(data):
        data["score"] = {"estimate": 1500, "low": 1400, "high": 1600}
        data["seeds"] = [each | {"estimate": 1500} for each in data["seeds"]]

    with pytest.raises(InputError, match="more than the dice explain"):
        check_entry(edited(folder, flatter), workers=1)
    assert seeds == ["secret"] * 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: data.update(track="squares"), "observes vector, and the squares track allows only squares"),
        (lambda data: data.update(steps=10**8), "allows a seed 10,000,000 steps"),
        (lambda data: data["score"].update(estimate=0), "not the mean"),
        (lambda data: data["seeds"].pop(), "at least 3"),
        (lambda data: data["seeds"][0].update(source="mine/seed-1"), "fingerprints differ"),
        (lambda data: data["seeds"][0].update(source="program=touch ran"), "would run code"),
        (lambda data: data["seeds"][0].update(source="hard"), "saved managers"),
    ],
)
def test_an_entry_that_breaks_its_track_s_terms_fails_before_any_game(folder, change, words):
    with pytest.raises(InputError, match=words):
        check_entry(edited(folder, change), progress=lambda *counts: pytest.fail("it played"))


@pytest.mark.parametrize(
    ("change", "words"), [({"steps": None}, "give the steps"), ({"track": "open", "core_minutes": 61}, "60")]
)
def test_one_is_not_made_either(folder, tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        make_entry(
            folder / "mine", tmp_path / "b.json", **ABOUT | change, progress=lambda *counts: pytest.fail("it played")
        )


def test_a_stored_one_opens():
    assert "on the raw track" in str(Entry.load(FIXTURES / "entry-v1.json"))


def test_the_manual_has_the_scoreboard_as_it_is():
    assert scoreboard(ROOT / "scoreboard") in (ROOT / "docs" / "tracks.md").read_text(encoding="utf-8")
