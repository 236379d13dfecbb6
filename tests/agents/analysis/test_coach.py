import itertools
import json

import numpy as np
import pytest

from soccero_agents.analysis import Coach, prospects
from soccero_agents.core import policy_of, rollout
from soccero_gym import Game, Games, IllegalActionError, InputError, Rules
from tests.agents.analysis.matches import SHORT, open_goal, played
from tests.pitch import BASIC, DONE, KICK, ONE, SHOOT, TWO, at, play, setup


def walk(game, *choices):
    """The game after each choice, which is a move or picks one from the legal actions."""
    for choice in choices:
        game = game.clone()
        game.step(choice(game.legal_actions())) if callable(choice) else play(game, choice)
        yield game


NO_OFFSIDE = Rules.extended(offside=False)
CORNER = setup(NO_OFFSIDE, {9: (9, 22)}, {}, 9, dice=[2, 2, 1, 4], crowd=True)
LOB = setup(NO_OFFSIDE, {8: (9, 16), 9: (9, 22)}, {}, 8, dice=[3, 3, 1], crowd=True)
GAMES = [*walk(CORNER, SHOOT, (9, 26), max, min, min), LOB, *walk(LOB, TWO, KICK, (9, 22)), *walk(LOB, TWO, (9, 22))]
DECISIONS = {game.phase: game for game in GAMES}


def test_the_decisions_are_of_every_kind():
    assert set(DECISIONS) == {"declare", "select", "run", "aim", "header", "spot", "taker", "lift", "place"}


@pytest.mark.parametrize("phase", DECISIONS)
def test_advice_is_whole_plans_that_differ(phase, monkeypatch):
    monkeypatch.setattr(prospects, "FINEST", 1 / 10)
    game = DECISIONS[phase]
    before = game.state()
    advice = json.loads(json.dumps(Coach(NO_OFFSIDE).advise(game)))
    plans = [advice["best"], *advice["alternatives"]]
    assert game.state() == before
    assert len({plan["text"] for plan in plans}) == len({str(plan["steps"]) for plan in plans}) == len(plans)
    assert len(plans) == min(3, len(game.legal_actions()))
    assert sum(advice["chances"].values()) == pytest.approx(1)
    for plan in plans:
        trial = game.clone(seed=1)
        for step in plan["steps"]:
            if step["certain"]:
                trial.step(step["action"])
        assert trial.last_dice or trial.to_move != game.to_move or trial.phase == "declare"
        numbers = [step["number"] for step in plan["steps"] if step["path"]]
        assert numbers == list(range(1, len(numbers) + 1))
        assert plan["cost"] == pytest.approx(max(0, plans[0]["points"] - plan["points"]))
        assert plan["win"] + plan["draw"] / 2 == pytest.approx(plan["points"])
        assert 0 <= plan["goal_now"] <= plan["goal"] <= 1


def test_an_open_goal_is_shot_at_with_its_exact_chance():
    advice = Coach(BASIC).advise(open_goal())
    best = advice["best"]
    assert [step["kind"] for step in best["steps"]] == ["shoot", "shot"]
    assert best["steps"][1]["from"] == at(9, 22)
    assert best["goal_now"] == pytest.approx(33 / 36)  # a 2 and a 3 fall short
    assert best["text"].startswith("Shoot with home 9, which scores 92% of the time")
    assert all(other["cost"] > 0.05 for other in advice["alternatives"])
    assert advice["standing"].startswith("Home is ahead")


PLAYERS = [
    [46, 98, 248, 67, 110, 196, 407, 330, 223, 425, 461],
    [483, 414, 465, 462, 326, 444, 406, 237, 212, 181, 159],
]
CROWDED = {"players": PLAYERS, "ball": 425, "turn": 39, "carry_count": 1, "possession_count": 7}


@pytest.mark.parametrize("game", [Game.from_position(BASIC, CROWDED, seed=0), open_goal(to_move=1).clone(seed=0)])
def test_the_chances_are_those_of_playing_on(game):
    best, trials = Coach(BASIC).advise(game)["best"], 600
    line, changed = [step["action"] for step in best["steps"] if step["certain"]], np.zeros(trials, bool)

    def watch(copies, rows):
        changed[rows] |= ((copies.states["last_side"] != game.record["last_side"]) & ~copies.score.any(axis=1))[rows]

    policy, scored = policy_of("champion-v0", BASIC, hasty=True), lambda copies: copies.score.any(axis=1)
    ends = rollout(Games([game]), policy, first=[line], trials=trials, turns=3, stop=scored, watch=watch)
    goals = ends.score.mean(axis=0)[[game.to_move, 1 - game.to_move]]
    turnover = best["win_ball"] if best["lose_ball"] is None else best["lose_ball"]
    assert [best["goal"], best["concede"], turnover] == pytest.approx([*goals, changed.mean()], abs=0.06)


def test_alternatives_do_something_else_with_the_ball():
    game = play(setup(BASIC, {6: (9, 9)}, {4: (5, 20)}, 6, dice=[5, 3], crowd=True), TWO)
    advice = Coach(BASIC).advise(game)
    ends = []
    for plan in (advice["best"], *advice["alternatives"]):
        balls = [step["to"] for step in plan["steps"] if step["kind"] in ("dribble", "pass", "clear")]
        ends.append(divmod(balls[-1] if balls else at(9, 9), 19))
    assert len(ends) == 3
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) >= 3 for a, b in itertools.combinations(ends, 2))


def test_the_dice_to_come_make_no_difference():
    coach = Coach(BASIC)
    assert coach.advise(open_goal([1, 1, 1])) == coach.advise(open_goal([6, 6, 6]))


def test_away_is_advised_on_the_board():
    game = play(setup(BASIC, {9: (9, 16)}, {4: (3, 18)}, (9, 18), dice=[6], to_move=1, last_side=0), ONE)
    best = Coach(BASIC).advise(game)["best"]
    assert best["text"] == "Away 4 runs onto the loose ball."
    assert best["steps"][1]["path"] == [at(3, 18), at(9, 18)]
    assert (best["win_ball"], best["lose_ball"]) == (1, None)


def test_a_review_says_what_was_better():
    coach = Coach(BASIC)
    bad, good = coach.review(open_goal(), TWO), coach.review(open_goal(), [SHOOT])
    assert (bad["grade"], bad["better"]["action"], bad["played"]["action"]) == ("blunder", SHOOT, TWO)
    assert bad["error"] == pytest.approx(bad["better"]["points"] - bad["played"]["points"])
    assert (bad["played"]["text"], len(bad["played"]["steps"])) == ("Roll two dice.", 1)
    assert "goes for goal" in bad["why"]
    assert (good["grade"], good["better"]) == ("good", None)


def test_who_is_ahead():
    coach = Coach(SHORT)
    assert coach.standing(Game(SHORT, seed=0))["standing"].startswith("Level")
    assert coach.standing(setup(SHORT, {9: (9, 9)}, {}, 9, score=[0, 3]))["standing"].startswith("Away has all but won")
    assert coach.standing(played(SHORT, "random", "random").game())["chances"] == {"home": 0, "draw": 1, "away": 0}
    settled = SHORT.replace(shootout=True)
    assert Coach(settled).standing(Game(settled, seed=0))["chances"]["draw"] == 0


def test_bad_questions_are_refused():
    coach, game = Coach(SHORT), open_goal([3], SHORT)
    with pytest.raises(InputError, match="the match is over"):
        coach.advise(played(SHORT, "random", "random").game())
    with pytest.raises(InputError, match="this coach is for the rules"):
        coach.advise(open_goal())
    with pytest.raises(InputError, match="must be the last"):
        coach.review(game, [ONE, DONE])
    with pytest.raises(IllegalActionError, match="not legal"):
        coach.review(game, DONE)
    with pytest.raises(InputError, match="no action"):
        coach.review(game, [])
