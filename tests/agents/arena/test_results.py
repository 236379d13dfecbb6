import csv
import json
import re
import shutil

import pytest

from soccero_agents.arena import Results, match, tournament
from soccero_gym import Game, InputError, Rules
from soccero_gym.replay import Replay
from tests.places import FIXTURES

FIXTURE = FIXTURES / "tournament-v1"
SHORT = Rules.load("five_a_side").replace(turns_per_half=5)
HOSTILE = {"=cmd|'/c calc'!A1": "easy", "<script>alert(1)</script>{{ 7 * 7 }}": "medium", "\x1b[2J\n": "random"}


def test_names_stay_text_in_every_output(tmp_path):
    results = tournament(HOSTILE, Rules.basic(turns_per_half=10), 4, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;alert(1)&lt;/script&gt;{{ 7 * 7 }}" in page
    assert not re.search("<script|src=|href=|url\\(", page)
    for name in ("ratings.csv", "games.csv"):
        with (tmp_path / name).open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert "'=cmd|'/c calc'!A1" in cells
        assert not any(cell.startswith("=") for cell in cells)
    assert "\x1b" not in str(results)


def test_the_csv_repeats_a_game_s_dice_and_names_its_source(tmp_path):
    tournament(["easy", "medium"], "extended", 2, seed=9, out=tmp_path, replays=True)
    with (tmp_path / "games.csv").open(newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["home"], second["home"], first["rules"], first["seed"]) == ("easy-v0", "medium-v0", "extended", "9")
    assert "soccero_gym" in first["versions"]
    game, replay = (
        Game(Rules.extended(), seed=int(second["dice_seed"])),
        Replay.load(tmp_path / "replays" / "1-2-0001.json"),
    )
    for action in replay.moves:
        game.step(action)
    assert (game.over, game.score) == (True, (int(second["home_goals"]), int(second["away_goals"])))


def test_results_and_a_journal_in_format_1_open(tmp_path):
    stored = Results.load(FIXTURE)
    stored.save(tmp_path / "again")
    assert "medium-v0" in (tmp_path / "again" / "report.html").read_text()
    shutil.copytree(FIXTURE, tmp_path / "resumed")
    seen = []
    resumed = tournament(
        ["easy", "medium"], "five_a_side", 4, out=tmp_path / "resumed", progress=lambda *counts: seen.append(counts)
    )
    assert (seen, resumed["pairings"][0]["goals"]) == ([(4, 4)], stored["pairings"][0]["goals"])


def test_the_records_and_the_plain_data_are_the_same_results():
    results = match("medium", "easy", SHORT, 4)
    assert results.pairings[0].points.low == results["pairings"][0]["points"]["low"]
    assert results.wins == results["wins"] == results.pairings[0].results.count(1)
    assert json.loads(results.to_json()) == results.data
    assert results.ratings["medium-v0"] == {"estimate": 1000, "low": 1000, "high": 1000}
    assert results.managers[1].rating.estimate == pytest.approx(1000 - results.pairings[0].elo_difference.estimate)


@pytest.mark.parametrize("name", ["results.json", "ratings.csv", "games.csv", "report.html"])
def test_saving_replaces_only_our_own_files(tmp_path, name):
    results = Results.load(FIXTURE)
    results.save(tmp_path)
    Results.load(FIXTURES / "evaluation-v2").save(tmp_path)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="another kind"):
        results.save(tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
