import json
import subprocess
import sys
from pathlib import Path

import pytest

from soccero_agents.cli.main import COMMANDS, main
from soccero_gym import Rules
from tests.agents.tiny import TINY_TOML
from tests.places import ROOT


@pytest.fixture
def soccero(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert main(line.split()) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"soccero {command}" in capsys.readouterr().out


def test_match_prints_json_seen_from_a(soccero):
    found = json.loads(soccero("match easy random --rules extended --games 10 --seed 4 --json"))
    assert (found["games"], found["wins"], found["draws"], found["losses"], found["seed"]) == (10, 10, 0, 0, 4)
    assert found["goals_for"] > found["goals_against"]


def test_tournament_and_evaluate_print_their_tables(soccero):
    assert "medium-v0 is fixed at 1000" in soccero("tournament easy medium random --games 4 --out t")
    assert {path.name for path in Path("t").iterdir()} >= {"results.json", "ratings.csv", "games.csv", "report.html"}
    assert "| staller-v0" in soccero("evaluate easy --rules five_a_side --games 2")


def test_a_policy_in_the_current_folder_enters_and_its_prints_stay_out_of_the_json(tmp_path):
    (tmp_path / "mine.py").write_text(
        "print('loading')\ndef policy(observation, mask):\n    print('hm')\n    return mask.argmax()"
    )
    command = [sys.executable, "-P", "-m", "soccero_agents", "match", "mine:policy", "easy", "--games", "2", "--json"]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert (found["managers"][0]["name"], found["managers"][0]["counts"]["errors"]) == ("mine:policy", 0)


def test_train_ends_with_its_result_and_a_command_that_works(soccero):
    Path("tiny.toml").write_text(
        TINY_TOML.replace('rules = "five_a_side"', "") + '\n[rules]\nbase = "basic"\nturns_per_half = 2'
    )
    outputs = [soccero("train tiny.toml --steps 1") for _ in range(2)]
    assert sorted(path.name for path in Path("runs").iterdir()) == ["tiny-1", "tiny-2"]
    assert "| random-v0" in outputs[0]
    assert "turns_per_half=2" in soccero(outputs[0].splitlines()[-1].split(maxsplit=1)[1])
    assert "512 steps" in soccero("train --resume --out runs/tiny-1 --steps 1")


def test_exploit_plays_only_its_target(soccero):
    assert "| easy-v0" in soccero("exploit easy --rules five_a_side --out x --steps 1 --games 2")
    assert json.loads(Path("x/run.json").read_text())["config"]["opponent"] == "easy-v0"


def test_rules_prints_settings_sources_and_the_board(soccero):
    text = soccero("rules five_a_side")
    assert "house ruling" in next(line for line in text.splitlines() if "carry_turns" in line)
    assert "(6,1) (4,4)" in text
    assert Rules.from_data(json.loads(soccero("rules extended --json"))) == Rules.extended()


def test_soundness_prints_each_table(soccero):
    text = soccero("soundness --rules five_a_side --games 2")
    assert all(words in text for words in ("staller against hard", "| tackles", "| sandglass"))


def test_soundness_measures_the_manager_that_it_is_given(soccero):
    (by_random,), (by_easy,) = (
        json.loads(soccero(f"soundness {name} --rules five_a_side --games 10 --json"))["rule_sets"].values()
        for name in ("random", "easy")
    )
    assert by_easy["uses"]["shots"] > 2 * by_random["uses"]["shots"]
    assert by_easy["staller"]["estimate"] < by_random["staller"]["estimate"]
    text = soccero("soundness easy --rules five_a_side --games 2")
    assert "staller against easy" in text and "offences" not in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("mtach", "did you mean 'match'"),
        ("match easy", "required"),
        ("match easy eazy", "did you mean 'easy'"),
        ("match easy easy --game 2", "did you mean '--games'"),
        ("match easy easy --games two", "invalid int"),
        ("match easy easy --rules extnded", "choose from basic, extended"),
        ("match champion easy --rules five_a_side", "another board"),
        ("match model.zip easy", "no such file"),
        ("tournament easy", "from 2"),
        ("train", "name a config"),
        ("train basci", "did you mean 'basic'"),
        ("train basic --minutes -1", "minutes"),
        ("train basic --steps 0", "steps"),
        ("train --resume --out nowhere", "not a run"),
        ("rules missing.toml", "no such file"),
    ],
)
def test_bad_input_gets_one_line(line, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(line.split()) == 2
    out, errors = capsys.readouterr()
    assert (out, errors.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert words in errors


def test_the_script_is_the_train_command():
    done = subprocess.run([sys.executable, ROOT / "scripts" / "self_play.py", "basci"], capture_output=True, text=True)
    assert (done.returncode, "did you mean 'basic'" in done.stderr) == (2, True)
