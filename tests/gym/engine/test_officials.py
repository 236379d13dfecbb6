"""Section 12. The dice are enumerated, so each chart's odds are exact."""

from collections import Counter
from fractions import Fraction

import pytest

from soccero_gym import OutOfDiceError, Rules
from tests.gym.officials import level_tackle, ruling
from tests.pitch import (
    DONE,
    ONE,
    SHOOT,
    ball,
    play,
    restart,
    setup,
)


def odds(scene, outcome, dice=()):
    """The chance of each `outcome(scene(dice))`, over as many dice as the scene rolls."""
    try:
        return Counter({outcome(scene(list(dice))): Fraction(1, 6 ** len(dice))})
    except OutOfDiceError:
        return sum((odds(scene, outcome, (*dice, face)) for face in range(1, 7)), Counter())


def refereed(entry, **settings):
    return Rules.basic(fouls=True, referee={"home": [entry] * 11, "away": ["NR 1"] * 11}, **settings)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("FR 9", ("direct", 0)),
        ("[M] FR 10", ("direct", 0, "yellow tackler")),
        ("NR 6", ("play on", 0)),
        ("NR 7", ("direct", 0)),
        ("[K] NR 11", ("direct", 0, "yellow tackler")),
        ("HR 6", ("play on", 0)),
        ("HR 10", ("direct", 1)),
        ("HR 11", ("direct", 1, "yellow holder")),
        ("OFFSIDES", ("indirect", 1)),
        ("PEN? VAR", ("direct", 0)),
    ],
)
def test_our_decision_chart(entry, expected):
    assert ruling(level_tackle(refereed(entry), [1, 1])) == expected


def test_the_card_is_read_by_the_sum_in_the_attack_s_column():
    rules = Rules.basic(fouls=True, referee={"home": ["NR 1"] * 5 + ["FR 1"] + ["NR 1"] * 5, "away": ["HR 7"] * 11})
    assert odds(lambda dice: level_tackle(rules, dice), ruling) == {
        ("direct", 0): Fraction(1, 6),
        ("play on", 0): Fraction(5, 6),
    }


def test_the_red_card_review():
    assert odds(lambda dice: level_tackle(refereed("RED? VAR"), [1, 1, *dice]), ruling) == {
        ("direct", 0, "red tackler"): Fraction(3, 6),
        ("direct", 0, "yellow tackler"): Fraction(1, 6),
        ("direct", 1, "red holder"): Fraction(1, 6),
        ("play on", 1, "red holder"): Fraction(21, 216),
        ("play on", 0, "yellow tackler"): Fraction(15, 216),
    }


def test_the_penalty_review():
    assert odds(lambda dice: level_tackle(refereed("PEN? VAR"), [1, 1, *dice], (9, 23)), ruling) == {
        ("penalty", 0, "yellow tackler"): Fraction(2, 6),
        ("indirect", 1, "yellow holder"): Fraction(1, 6),
        ("corner", 0): Fraction(1, 6),
        ("penalty", 0): Fraction(1, 6),
        ("indirect", 1): Fraction(1, 6),
    }


def test_the_goal_review():
    def shot(dice):
        return play(setup(Rules.basic(goal_review=True), {1: (8, 20)}, {}, 1, [3, 3, 1, *dice]), SHOOT, (8, 26))

    assert odds(shot, lambda game: (game.score, restart(game)[0], ball(game))) == {
        ((1, 0), "kick_off", (9, 13)): Fraction(33, 36),
        ((0, 0), "indirect", (8, 20)): Fraction(2, 36),
        ((0, 0), "goal_kick", (9, 25)): Fraction(1, 36),
    }


def test_a_penalty_goal_is_not_reviewed():
    game = level_tackle(Rules.basic(fouls=True, goal_review=True), [1, 1, 1, 1], (9, 23))
    assert play(game, SHOOT, (7, 26)).score == (1, 0)


CHART = Rules.basic(fouls=True, penalty_chart=True)


def after_penalty(game):
    began = [kind for kind in ("kick_off", "goal_kick", "corner", "throw_in") if kind in game.last_events]
    if began or game.phase == "aim":
        return began[0] if began else "rebound"
    side = int(game.position()["ball"] in game.position()["players"][1])
    assert game.to_move == side
    return {(9, 24): "taker", (9, 25): "keeper"}.get(ball(game), ("attacker", "defender")[side])


def test_28_penalties_in_36_score():
    scored = [level_tackle(CHART, [a, b, 3, 3], (9, 23)).score == (1, 0) for a in range(1, 7) for b in range(1, 7)]
    assert sum(scored) == 28


def test_the_penalty_chart():
    missed, saved = Fraction(2, 36), Fraction(6, 36)
    ready = play(setup(CHART, {1: (9, 23)}, {1: (7, 23)}, 1, [2], crowd=True, to_move=1), ONE, (7, 23))

    def foul(dice):
        game = ready.clone()
        game.step(CHART.board.squares - 1 - CHART.board.square(9, 23), dice=[3, 3, *dice])
        return game

    assert odds(foul, after_penalty) == {
        "kick_off": Fraction(28, 36),
        "attacker": missed / 6,
        "goal_kick": missed * 4 / 6,
        "keeper": missed / 6 + saved / 6,
        "taker": saved * 8 / 36,
        "rebound": saved * 4 / 36,
        "defender": saved / 6,
        "corner": saved / 6,
        "throw_in": saved / 6,
    }


IN, OUT = [1, 2], [3, 4]


def full_time(kicks, score=(0, 0)):
    dice = [1, *(face for kick in kicks for face in kick)]
    game = play(setup(Rules.basic(shootout=True), {1: (9, 9)}, {}, 1, dice, half=2, turn=44, score=score), ONE, DONE)
    assert len(game.last_dice) == 2 * len(kicks)
    return game.winner, game.score


def test_a_shoot_out_stops_when_a_side_cannot_be_caught():
    assert full_time([IN, OUT] * 3) == (0, (0, 0))
    assert full_time([IN, IN] * 3 + [OUT, IN, OUT]) == (1, (0, 0))


def test_after_five_kicks_each_a_shoot_out_goes_by_pairs():
    assert full_time([IN, IN] * 6 + [OUT, IN]) == (1, (0, 0))


def test_after_thirty_kicks_each_the_draw_stands():
    assert full_time([IN, IN] * 30) == (None, (0, 0))


def test_there_is_no_shoot_out_unless_the_score_is_level():
    assert full_time([], score=(0, 1)) == (1, (0, 1))
