import csv
import re
import shutil

from soccero_agents.arena import Results, tournament
from soccero_agents.arena.offences import study_offences
from soccero_agents.arena.soundness import among_equals
from soccero_gym import Game, Rules
from soccero_gym.replay import Replay
from tests.places import FIXTURES

FIXTURE = FIXTURES / "tournament-v1"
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


def test_soundness_sees_a_rule_only_where_it_is_on():
    basic, fouls = (among_equals("medium", rules, 400, 0, 1) for rules in (Rules.basic(), Rules.basic(fouls=True)))
    assert (basic["uses"]["fouls"], fouls["uses"]["fouls"] > 0.2) == (0, True)
    assert basic["home_points"]["low"] < 0.5 < basic["home_points"]["high"]


def test_each_finding_is_that_offence_in_its_position():
    findings = study_offences(Rules.basic(), count=30, trials=2)
    assert [each.offence for each in findings] == ["hand ball", "carrying", "position", "sandglass"]
    for finding in findings[:3]:
        game = Game.from_state(finding.game)
        game.infringe(finding.action)
        assert finding.offence.replace(" ", "_") in game.last_events
