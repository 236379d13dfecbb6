import pytest

from soccero_gym import Game, Rules
from soccero_gym.render.commentary import commentary
from soccero_gym.render.moves import moves_from
from tests.gym.render.matches import KICK, OFFICIALS, ONE, SHOOT, at, position, random_moves

EXTENDED = Rules.extended()
RESTARTS = {"corner": "Corner", "goal_kick": "Goal kick", "throw_in": "Throw-in", "penalty": "Penalty"}
RESTARTS |= {"direct": "Direct free kick", "indirect": "Indirect free kick"}


def last_move(game, *numbers):
    return list(moves_from(game, numbers))[-1]


def words(game, *numbers):
    return [text for _, text in commentary(last_move(game, *numbers))]


@pytest.mark.parametrize(
    ("keepers_die", "text"),
    [
        (2, "Goal for home, 1-0: home 9 drives it past the keeper's dive from 4 squares"),
        (5, "Corner to home: the keeper tips it wide"),
        (6, "Saved: the keeper holds the shot from home 9"),
    ],
)
def test_a_shot(keepers_die, text):
    game = position(EXTENDED, {9: (8, 22)}, {}, (8, 22), [2, 3, 1, keepers_die])
    assert words(game, SHOOT, at(8, 26)) == [text]
    assert last_move(game, SHOOT, at(8, 26)).rolls == (("Keeper", (keepers_die,)),)


def test_a_foul_in_the_area_with_a_card():
    game = position(EXTENDED, {1: (9, 4)}, {9: (9, 3)}, (9, 3), [1, 6, 6])
    assert words(game, ONE, at(9, 4), at(9, 3)) == [
        "Penalty to away: home 1 fouls away 9 (both rolled 6)",
        "Yellow card for home 1",
    ]


def test_a_foul_on_the_stroke_of_half_time_is_still_the_tacklers():
    game = position(EXTENDED, {9: (9, 12)}, {9: (9, 13)}, (9, 12), [1, 3, 3], to_move=1, turn=44)
    assert words(game, ONE, 512 - at(9, 13), 512 - at(9, 12)) == [
        "Away 9 fouls home 9 (both rolled 3)",
        "Half time, 0-0: away kicks off the second half",
    ]


@pytest.mark.parametrize(
    ("dice", "start"),
    [
        ([1, 1, 3], "Indirect free kick to home: after a video review, away 9 fouls home 1"),
        ([1, 1, 4], "Corner to away: after a video review, home 1 is seen to have played the ball"),
        ([1, 2], "Penalty to away: home 1 fouls away 9"),
        ([2, 2, 3, 5, 1], "After a video review, a scuffle between home 1 and away 9 leaves home 1 with the ball"),
        ([2, 2, 3, 1, 5], "After a video review, a scuffle between home 1 and away 9 leaves away 9 with the ball"),
        ([2, 3], "Indirect free kick to home: the referee stops the tackle, and calls away 9 offside"),
        ([3, 3], "Direct free kick to home: away 9 fouls home 1"),
        ([4, 5], "Away 9 goes down under a tackle from home 1, but the referee waves play on"),
    ],
)
def test_the_referees_calls(dice, start):
    game = position(Rules.extended(**OFFICIALS), {1: (9, 4)}, {9: (9, 3)}, (9, 3), [1, 2, 2, *dice])
    move = last_move(game, ONE, at(9, 4), at(9, 3))
    assert commentary(move)[0].text.startswith(start)
    assert [face for roll in move.rolls for face in roll.faces] == [2, 2, *dice]


def test_offside():
    game = position(EXTENDED, {9: (9, 20), 10: (9, 23)}, {}, (9, 20), [3, 1])
    assert words(game, ONE, KICK, at(9, 23)) == [
        "Indirect free kick to away: home 10 was offside when the ball was played"
    ]


def test_the_sandglass_and_an_infringement():
    game = position(EXTENDED, {9: (9, 12)}, {}, (9, 12), [3, 1])
    assert words(game, -1) == ["Home runs out of time, and loses the rest of the turn"]
    assert words(game, ONE, KICK, at(3, 5))[0] == "Direct free kick to away: hand ball by home 1"


def test_the_route_goes_round_a_player_in_the_way():
    for blocker, bend in (((10, 13), (9, 14)), ((9, 13), (10, 13))):
        game = position(EXTENDED, {9: (9, 12)}, {9: blocker}, (9, 12), [3, 6])
        assert last_move(game, ONE, KICK, at(10, 15)).route == (at(9, 12), at(*bend), at(10, 15))


@pytest.mark.parametrize("settings", [{}, OFFICIALS, {**OFFICIALS, "set_pieces": False, "start_kick": False}])
def test_every_whistle_goal_and_die_is_accounted_for(settings):
    rules, seen = Rules.extended(board=Rules.load("five_a_side").board, possession_turns=6, **settings), set()
    for seed in range(12):
        start = Game(rules, seed)
        for move in moves_from(start, random_moves(start, seed, mistakes=0.03)):
            texts, seen = [text for _, text in commentary(move)], seen | move.events
            for event in move.events & RESTARTS.keys():
                side = ("home", "away")[move.after.record["turn_side"]] if event != "penalty" else ""
                assert sum(text.startswith(f"{RESTARTS[event]} to {side}") for text in texts) == 1, texts
            assert any(text.startswith("Goal for") for text in texts) == ("goal" in move.events)
            faces = [face for roll in move.rolls for face in roll.faces]
            assert faces == move.after.last_dice or "shootout" in move.events
    assert seen >= {*RESTARTS, "goal", "time_wasting", "tackle_won", "timeout", "hand_ball"}
