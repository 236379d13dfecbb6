import itertools
import re

import pytest

from soccero_agents.analysis.sentences import named
from soccero_agents.web.choice import Choice
from soccero_agents.web.frames import frames_of, rules_in_words
from soccero_agents.web.hints import buttons, meaning
from soccero_gym import Game, Rules
from soccero_gym.render.moves import moves_from
from soccero_gym.render.scene import Scene, legal_squares
from tests.gym.render.matches import OFFICIALS, ONE, SHOOT, at, position, random_moves


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("Ann", "easy"), "Ann's 7 is 3 squares away from easy's keeper: a win for Ann 26%, and easy wins 2-1"),
        (("You", "home"), "Your 7 is 3 squares away from home's keeper: a win for your side 26%, and home wins 2-1"),
        (("easy", "easy"), "Home 7 is 3 squares away from the away keeper: a win for home 26%, and away wins 2-1"),
    ],
)
def test_names_replace_the_ends(names, expected):
    text = "Home 7 is 3 squares away from the away keeper: a win for home 26%, and away wins 2-1"
    assert named(text, names) == expected


@pytest.mark.parametrize("ball", [(9, 22), (5, 18), (2, 23)])
def test_a_shots_hint_is_the_share_of_all_dice_that_score(ball):
    game, goals = position(Rules.extended(), {9: ball}, {}, ball, seed=0, half=2, turn=44), 0

    def scores(aiming, square, keepers_die):
        trial = aiming.clone()
        trial.step(square, dice=[keepers_die])
        return trial.score[0]

    for dice in itertools.product(range(1, 7), range(1, 7), (1, 6)):
        (aiming := game.clone()).step(SHOOT, dice=dice)
        goals += max(sum(scores(aiming, square, die) for die in range(1, 7)) for square in legal_squares(aiming))
    assert buttons(game)["SHOOT"][1] == f"scores {goals / (72 * 6):.0%}"


def test_rules_are_told_in_a_players_words():
    assert rules_in_words(Rules.extended()) == "The extended rules."
    told = rules_in_words(Rules.basic(turns_per_half=10, air=True, offside=False))
    assert told == "The basic rules, with 10 turns a half, no offside, high balls."


def test_a_tackles_odds_hold_in_the_last_turn_of_a_half():
    game = position(Rules.extended(), {9: (9, 12)}, {9: (9, 14)}, (9, 14), seed=0, turn=44)
    assert buttons(game)["ONE"][1] == "in tackle range 83%"
    game.step(ONE, dice=[2])
    game.step(at(9, 12))
    assert meaning(game, at(9, 14))[1] == "Tackle away 9: wins the ball 42%, a foul 17%"


@pytest.mark.parametrize("seed", range(2))
def test_a_whole_match_is_told_by_name_and_its_shoot_out_adds_up(seed):
    start, names = Game(Rules.extended(turns_per_half=6, **OFFICIALS), seed), ("Ann", "Bob")
    scene, said = Scene.of(start, names), []
    for move in moves_from(start, random_moves(start, seed, mistakes=0.02)):
        if move.before.phase != "place":
            offer = Choice(move.before).to_data(names)
            said += [
                offer["heading"],
                offer["advice"],
                offer["warning"],
                *(target["words"] for target in offer["targets"]),
            ]
        scene, frames = frames_of(scene, move, 0)
        said += [text for frame in frames for text in (frame["situation"], frame["caption"])]
    assert not [text for text in said if re.search(r"\b(home|away)\b", text, re.IGNORECASE)]
    kicks = "{}-{} on penalties".format(*scene.game.position()["shootout"])
    assert frames[-2]["caption"].endswith(kicks)
