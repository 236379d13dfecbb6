import json
from fractions import Fraction

import gymnasium
import numpy as np
import pytest

from soccero_agents.academy import success
from soccero_agents.academy.success import Solver, UnsolvedError, count_successes
from soccero_agents.cli.main import main
from soccero_gym.academy import SCENARIOS, Scenario

SOLVED = ("empty_goal", "beat_the_keeper", "penalty", "header_chain")


def test_the_optimum_is_what_the_rules_give_on_paper(write_scenario):
    assert Solver(Scenario.load("empty_goal")).optimum == Fraction(33, 36)  # two dice reach four squares
    assert Solver(Scenario.load("penalty")).optimum == Fraction(3, 6)  # every route is covered
    position = {"restart": "penalty", "ball": None}
    generous = write_scenario(position, rules={"base": "basic", "more_goals": True, "goal_review": True})
    assert Solver(Scenario.load(generous)).optimum == Fraction(4, 6)  # a penalty's goal is not reviewed
    reviewed = write_scenario({"away": [[1, 9], [3, 8]]}, rules={"base": "basic", "goal_review": True})
    assert Solver(Scenario.load(reviewed)).optimum == Fraction(26, 36) * Fraction(11, 12)


@pytest.mark.parametrize("name", SOLVED)
def test_perfect_play_reaches_the_optimum_in_the_environment_and_hard_does_not_pass_it(name):
    scenario, episodes = Scenario.load(name), 3000
    perfect = Solver(scenario)
    margin = 4 * (perfect.optimum * (1 - perfect.optimum) / episodes) ** 0.5
    assert count_successes(perfect, scenario, episodes) / episodes == pytest.approx(perfect.optimum, abs=margin)
    assert count_successes("hard", scenario, episodes) / episodes < perfect.optimum + margin


def test_pruning_runs_in_the_last_turn_loses_nothing(write_scenario, monkeypatch):
    """Both players are fenced into corners, so every run can be tried."""
    away = [[9, 25], [1, 2], [2, 2], [2, 1], [1, 23], [2, 23], [2, 24], [2, 25]]
    scenario = Scenario.load(write_scenario({"home": [[1, 1], [1, 25]], "away": away, "ball": [1, 25]}))
    pruned = Solver(scenario).optimum
    monkeypatch.setattr(Solver, "_is_hopeless", lambda self, game: False)
    assert Solver(scenario).optimum == pruned > 0


def test_what_cannot_be_solved_says_why(monkeypatch):
    with pytest.raises(UnsolvedError, match="corner cannot be solved exactly: the opponent has choices"):
        _ = Solver(Scenario.load("corner")).optimum
    monkeypatch.setattr(success, "MAX_POSITIONS", 10)
    with pytest.raises(UnsolvedError, match="more than 10 positions"):
        _ = Solver(Scenario.load("header_chain")).optimum


def test_the_count_is_that_of_the_environment_with_those_seeds(monkeypatch):
    def shoot(observation, mask):
        return 515 if mask[515] else mask.argmax()

    env, expected = gymnasium.make("Soccero/AcademyBeatTheKeeper-v0"), 0
    for seed in range(5, 55):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            observation, reward, over, _, info = env.step(shoot(observation, info["action_mask"]))
        expected += reward
    monkeypatch.setattr(success, "AT_ONCE", 16)
    assert 0 < count_successes(shoot, Scenario.load("beat_the_keeper"), 50, seed=5) == expected < 50


@pytest.mark.parametrize("name", [name for name in SCENARIOS if name != "penalty"])
def test_each_scenario_rewards_skill(name):
    scenario = Scenario.load(name)
    assert count_successes("hard", scenario, 100) > count_successes("random", scenario, 100)


def test_the_command_prints_the_same_rates_as_a_table_and_as_json(capsys, write_scenario):
    words = ["academy", "random", "easy", "--scenarios", "corner", str(write_scenario()), "--episodes", "200"]
    assert main([*words, "--json"]) == 0
    corner, drill = json.loads(capsys.readouterr().out)["scenarios"]
    assert corner["optimum"] is None and drill["managers"]["easy"]["name"] == "easy-v0"
    assert main(words) == 0
    cells = capsys.readouterr().out.splitlines()[3].replace("|", " ").split()
    assert cells == ["drill", *(f"{each['rate']:.1%}" for each in (*drill["managers"].values(), drill["optimum"]))]


def test_the_command_takes_a_users_own_manager(capsys, tmp_path, monkeypatch):
    (tmp_path / "shy_striker.py").write_text("def choose(observation, mask):\n    return mask.argmax()\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["academy", "shy_striker:choose", "--scenarios", "empty_goal", "--episodes", "20", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scenarios"][0]["managers"]["shy_striker:choose"]["successes"] == 0


@pytest.mark.parametrize("budget", [["16000"], ["32000", "--policy", "squares"]])
def test_a_short_training_learns_to_shoot(no_preferences, capsys, budget):
    pytest.importorskip("sb3_contrib")
    assert main(["academy", "random", "--scenarios", "empty_goal", "--train", *budget, "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["scenarios"]
    assert row["trained"]["rate"] > row["managers"]["random"]["rate"] + 0.3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["champion+search"], "not for the end of a scenario"),
        (["nobody"], "unknown manager"),
        (["--policy", "squares"], "add --train"),
        (["--episodes", "0"], "--episodes must be"),
        (["--scenarios", "x.toml"], "no such file"),
    ],
)
def test_the_command_refuses_bad_input_before_it_measures(capsys, words, message):
    assert main(["academy", *words]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_a_manager_that_remembers_starts_each_episode_anew(monkeypatch):
    class Counting:
        def initial_state(self, n):
            return np.zeros(n, np.int64)

        def act(self, observations, masks, rng, state):
            firsts.extend(state[state == 0])
            return masks.argmax(axis=1), state + 1

    firsts = []
    monkeypatch.setattr(success, "AT_ONCE", 4)
    count_successes(Counting(), "corner", 10)
    assert len(firsts) == 10


def test_a_manager_that_lets_the_sandglass_run_out_fails():
    assert count_successes(lambda observation, mask: -1, "empty_goal", 5) == 0
