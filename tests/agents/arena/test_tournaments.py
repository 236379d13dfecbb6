import json

import numpy as np
import pytest

from soccero_agents.arena import evaluate, match, tournament
from soccero_agents.arena.journal import NAME
from soccero_gym import InputError, Rules
from soccero_gym.replay import Replay
from tests.agents.arena import policies

SHORT, TINY = Rules.extended(turns_per_half=12), Rules.basic(turns_per_half=3)
THREE = ["medium", "easy", "random"]


def policy(name):
    return f"tests.agents.arena.policies:{name}"


def test_sides_are_swapped_and_seeds_paired():
    results = match("random", "random", "extended", 40, seed=3)
    goals = np.array(results["pairings"][0]["goals"])
    assert np.array_equal(goals[::2], goals[1::2, ::-1])
    assert (results["games"], results["wins"], list(results.ratings)) == (
        40,
        results["losses"],
        ["random-v0", "random-v0 #2"],
    )
    assert results["goals_for"] > 0


def test_results_depend_on_the_seed_and_not_on_the_workers():
    managers = ["medium", policy("Dice"), "easy"]
    alone = tournament(managers, TINY, 120, seed=1, workers=1, isolate=False)
    assert tournament(managers, TINY, 120, seed=1, workers=2).data == alone.data
    assert tournament(managers, TINY, 120, seed=2, workers=1, isolate=False)["pairings"] != alone["pairings"]


def test_medium_is_rated_1000_and_a_perfect_record_stays_finite():
    ratings = tournament(THREE, "basic", 100, workers=1).ratings
    assert ratings["medium-v0"] == {"estimate": 1000, "low": 1000, "high": 1000}
    assert -5000 < ratings["random-v0"]["estimate"] < ratings["random-v0"]["high"] < ratings["easy-v0"]["low"]


def test_the_statistics_are_counted_for_the_right_side():
    first, second = match("medium", "random", Rules.extended(referee="strict", penalty_chart=True), 100, workers=1)[
        "managers"
    ]
    assert (first["counts"]["goal"], second["counts"]["goal"]) == (first["goals_for"], second["goals_for"])
    assert second["counts"]["kick_off"] > 5 * first["counts"]["kick_off"]
    assert first["counts"]["tackle"] > first["counts"]["tackle_won"] > second["counts"]["tackle_won"]
    assert first["counts"]["possession"] + second["counts"]["possession"] == pytest.approx(8900, abs=20)


def test_the_benchmark_meets_the_frozen_ladder():
    results = evaluate("easy", TINY, games=2, workers=1)
    assert [each["b"] for each in results["pairings"]] == ["random-v0", "easy-v0", "medium-v0", "hard-v0", "staller-v0"]
    assert (results["games"], results["seed"], results["pairings"][0]["a"]) == (10, 1, "easy-v0 #2")


def test_until_stops_early_for_unequals_and_at_the_cap_for_equals():
    apart = match("medium", "easy", "basic", 2000, until=True, workers=1)
    assert (apart["games"], apart["pairings"][0]["told_apart"]) == (100, True)
    assert match("medium", "easy", "basic", 400, until=True, workers=2)["pairings"] == apart["pairings"]
    assert "not told apart after 300" in str(match("easy", "easy", SHORT, 300, until=True, workers=1))


def test_objects_and_functions_enter_under_their_own_names():
    results = tournament({"mine": policies.Lowest(), "yours": policies.highest}, TINY, 2, isolate=False)
    assert [(each["name"], each["counts"]["illegal"], each["counts"]["errors"]) for each in results["managers"]] == [
        ("mine", 0, 0),
        ("yours", 0, 0),
    ]


def faults(name, games=4, **options):
    results = match(policy(name), "easy", TINY, games, isolate=False, **options)
    return results, results["managers"][0]["counts"], results["managers"][0]["complaint"]


def test_illegal_answers_are_punished_and_counted():
    results, counts, _ = faults("Illegal")
    assert (results["games"], counts["illegal"]) == (4, counts["decisions"])


def test_an_error_is_punished_only_in_the_games_where_it_is_raised():
    _, counts, complaint = faults("RaisesAway")
    assert 0 < counts["errors"] == counts["timeout"] < counts["decisions"]
    assert complaint == "RuntimeError: no <b>away</b> games"


def test_the_sandglass():
    counts = faults("Slow", 2, seconds_per_turn=0.001)[1]
    assert counts["sandglass"] == counts["decisions"] - 1 > 0  # its first answer is free
    assert faults("Slow", 2, seconds_per_turn=1000)[1]["sandglass"] == 0


def test_a_clock_does_not_handicap_a_built_in_manager():
    timed = match("hard", "easy", TINY, 4, seconds_per_turn=1e-9)
    assert timed["managers"] == match("hard", "easy", TINY, 4)["managers"]


def test_a_secret_seed_is_recorded_and_the_same_call_goes_on_with_it(tmp_path):
    first, again, other = (match("easy", "random", SHORT, 4, "secret", out=tmp_path / name) for name in "aab")
    assert first["seed"] == again["seed"] != other["seed"] >= 2**48
    assert match("easy", "random", SHORT, 4, first["seed"])["pairings"] == first["pairings"]


def test_two_long_names_are_two_managers_in_the_replays(tmp_path):
    names = ["a" * 600 + middle + "z" * 600 for middle in "12"]
    tournament(dict(zip(names, ["easy", "random"], strict=True)), TINY, 2, out=tmp_path, replays=True)
    first, second = (Replay.load(path).names for path in sorted((tmp_path / "replays").iterdir()))
    assert first == second[::-1] != second


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (policy("Broken"), "OSError: no weights"),
        (policy("Missing"), "has no Missing"),
        ("no_such_module:x", "no module"),
    ],
)
def test_a_manager_that_cannot_be_loaded_is_refused_before_anything_is_written(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        match(name, "easy", TINY, 2, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_interrupted_tournament_resumes_without_replaying(tmp_path):
    def interrupt(settled, total):
        if settled >= 300:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tournament(THREE, SHORT, 200, out=tmp_path, workers=1, progress=interrupt)
    with (tmp_path / NAME).open("a") as journal:
        journal.write('{"crc32":1,"data":{"blo')
    seen = []
    resumed = tournament(
        THREE, SHORT, 200, out=tmp_path, workers=1, progress=lambda settled, total: seen.append(settled)
    )
    assert seen == [300, 400, 500, 600]
    assert (
        resumed.data
        == tournament(THREE, SHORT, 200, workers=1).data
        == json.loads((tmp_path / "results.json").read_text())
    )
    with pytest.raises(InputError, match="seed was 0, now 1"):
        tournament(THREE, SHORT, 200, seed=1, out=tmp_path)


def test_a_folder_with_other_files_is_not_written_to(tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        match("easy", "easy", TINY, 2, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["results.json"]


def test_replays_end_as_the_games_did(tmp_path):
    results = match("medium", "random", SHORT, 4, out=tmp_path, replays=True)
    scores = [Replay.load(path).game().score for path in sorted((tmp_path / "replays").iterdir())]
    assert [list(score[:: 1 - 2 * (game % 2)]) for game, score in enumerate(scores)] == results["pairings"][0]["goals"]


@pytest.mark.parametrize(
    "options",
    [
        {"games": 3},
        {"games": 0},
        {"games": 10**9},
        {"seed": -1},
        {"workers": 0},
        {"seconds_per_turn": float("nan")},
        {"replays": True},
        {"worker": 1},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        match("easy", "easy", TINY, **options)
