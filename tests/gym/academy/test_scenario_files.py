import subprocess
import sys

import pytest

from soccero_gym import InputError, Rules
from soccero_gym.academy import SCENARIOS, Scenario
from soccero_gym.files import shipped
from tests.places import FIXTURES

FIXTURE = FIXTURES / "scenario-v1.toml"


def test_version_1_is_read_as_written():
    scenario = Scenario.load(FIXTURE)
    game = scenario.game(seed=0)
    position = {**game.position(), **game.memory()}
    assert (scenario.rules, scenario.opponent) == (Rules.extended(more_goals=True), "random")
    assert dict(scenario.end) == {"success": "goal", "turns": 1, "keep_ball": True, "headers": 2}
    assert position["players"] == [[28, 351, 408, 423, *[None] * 7], [484, 477, *[None] * 9]]
    expected = {"phase": "header", "ball": 351, "half": 2, "turn": 44, "score": [1, 2], "possession_count": 3}
    assert {key: position[key] for key in expected} == expected


def test_a_file_saved_on_windows_with_other_letter_case_is_the_same(tmp_path):
    text = FIXTURE.read_text().replace('"goal"', '"Goal"').replace("keep_ball = true", "Keep-Ball = TRUE")
    (tmp_path / FIXTURE.name).write_text(text, encoding="utf-16", newline="\r\n")
    assert Scenario.load(tmp_path / FIXTURE.name) == Scenario.load(FIXTURE)


def test_every_shipped_file_is_on_the_ladder_with_a_frozen_opponent():
    assert sorted(SCENARIOS) == list(shipped("scenarios"))
    assert all(Scenario.load(name).opponent.endswith("-v0") for name in SCENARIOS)


def test_importing_the_package_reads_no_scenario():
    code = "import sys, soccero_gym; assert 'soccero_gym.academy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ({"restart": "corner", "ball": None}, {"phase": "spot", "to_move": 1, "restart": "corner"}),
        ({"restart": "throw_in", "ball": [0, 7]}, {"phase": "taker", "to_move": 0, "ball": 133}),
        ({"restart": "direct", "ball": [9, 23]}, {"restart": "penalty", "ball": 465}),
        ({"restart": "indirect", "ball": [4, 9], "to_move": "away"}, {"phase": "taker", "to_move": 1}),
        ({"restart": "kick_off", "ball": None}, {"phase": "declare", "ball": 256}),
    ],
)
def test_the_rules_set_a_restart_up(write_scenario, position, expected):
    found = Scenario.load(write_scenario(position, {"turns": 45})).game().position()
    assert {key: found[key] for key in (*expected, "turn")} == {**expected, "turn": 0}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"position": {"away": [[9, 25], [9, 20]]}}, "impossible position: two players share a square"),
        ({"position": {"home": [[9, 1], [9, 25]], "away": [[9, 22], [3, 8]]}}, "goal area that is not his"),
        ({"position": {"home": [[9, 1], [25, 3]]}}, r"home's shirt 1 at \[25, 3\] is off the pitch \(x 1-17"),
        ({"position": {"ball": [9, 26]}}, r"the ball at \[9, 26\] is off the pitch"),
        ({"position": {"away": [[9, 25]]}}, "away needs from 2 to 11 players"),
        ({"position": {"away": [[9, 25]] * 1000}}, "at most 16 items"),
        ({"position": {"ball": None}}, "ball is missing"),
        ({"position": {"ball": [9, 19], "phase": "header"}}, "must hold the ball"),
        ({"position": {"restart": "corner"}}, "leave out ball"),
        ({"position": {"restart": "throw_in"}}, "from a side line"),
        ({"position": {"restart": "direct", "carry_count": 1}}, "leave them out"),
        ({"position": {"to_move": "away"}}, "away may start only with a set piece"),
        ({"position": {"bal": [1, 1]}}, "did you mean 'ball'"),
        ({"position": {"ball": [3, 8]}, "end": {"keep_ball": True}}, "away starts with the ball"),
        ({"end": {"success": "ball"}}, "home has it already"),
        ({"end": {"success": "glory"}}, "end.success: should be 'goal', 'ball', 'win' or 'win_or_draw'"),
        ({"end": {"success": "win", "headers": 1}}, "headers needs"),
        ({"end": {"turns": 46}}, "a half has 45"),
        ({"end": {"turns": None}}, "end.turns: missing"),
        ({"end": {"headers": 1}, "rules": "basic"}, "allow 0 in a turn"),
        ({"rules": "extnded"}, "did you mean 'extended'"),
        ({"rules": 3}, "rules must be"),
        (
            {"rules": {"base": "basic", "penalty_chart": True}, "position": {"restart": "penalty", "ball": None}},
            "before anyone decides",
        ),
        ({"opponent": "os:getcwd"}, "opponent: unknown manager 'os:getcwd'"),
        ({"version": 2}, "version 2 is unknown"),
        ({"format": None}, "not a scenario"),
        ({"description": "x" * 2_000_000}, "the limit is 1,000,000"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(write_scenario, changes, message):
    with pytest.raises(InputError, match=f"drill.toml: .*{message}") as refusal:
        Scenario.load(write_scenario(**changes))
    assert "\n" not in str(refusal.value)


def test_a_rules_file_is_found_beside_the_scenario(write_scenario, tmp_path):
    (tmp_path / "mine.toml").write_text('base = "basic"\nturns_per_half = 7\n')
    assert Scenario.load(write_scenario(rules="mine.toml")).game().position()["turn"] == 6
