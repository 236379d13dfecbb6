"""Sections 3 and 11: the match, infringements and the sandglass."""

from soccero_gym import Game, Rules
from tests.pitch import (
    BASIC,
    DONE,
    EXTENDED,
    HANDS,
    KICK,
    ONE,
    SHOOT,
    TWO,
    action_for,
    ball,
    buttons,
    play,
    restart,
    setup,
    where,
)


def test_home_kicks_off_the_first_half_and_away_the_second():
    game = Game(Rules.basic(turns_per_half=1), dice=[1, 1, 1, 1])
    assert (game.to_move, where(game, 0, 10), buttons(game)) == (0, (9, 13), {ONE, TWO})
    play(game, ONE, (8, 13))
    assert (game.position()["half"], game.position()["turn"], where(game, 1, 10)) == (2, 0, (9, 13))
    play(game, ONE, (8, 13))
    assert (game.over, game.to_move, game.winner, game.legal_actions()) == (True, None, None, [])


def test_a_goal_in_the_last_turn_leaves_the_ball_in_the_net():
    game = play(setup(BASIC, {1: (8, 22)}, {}, 1, [3, 3, 1], half=2, turn=44), SHOOT, (8, 26))
    assert (game.over, game.winner, ball(game)) == (True, 0, (8, 26))


def test_the_keeper_collects_a_loose_ball_in_his_goal_area():
    game = play(setup(BASIC, {1: (7, 22)}, {}, 1, [3, 1]), ONE, KICK, (7, 25))
    assert (where(game, 1, 0), game.memory()["last_side"]) == ((7, 25), 1)


def test_keeping_the_ball_too_long_is_an_indirect_free_kick():
    assert restart(play(setup(BASIC, {1: (9, 9)}, {}, 1, [1], possession_count=14), ONE, DONE)) is None
    assert restart(play(setup(BASIC, {1: (9, 9)}, {}, 1, [1], possession_count=15), ONE, DONE)) == ("indirect", 1)


def test_a_penalty_from_the_last_turn_is_still_taken():
    game = setup(Rules.basic(fouls=True), {1: (9, 2)}, {1: (9, 4)}, (9, 4), [2, 1, 1, 1, 1, 4, 6], half=2, turn=44)
    assert play(game, ONE, (9, 2), (9, 4)).position()["restart"] == "penalty"
    assert play(game, SHOOT, (7, 0)).over


def offend(game, move):
    game.infringe(action_for(game, move))
    return game


def test_hand_ball_books_the_player_who_is_named():
    game = offend(play(setup(BASIC, {1: (9, 9), 2: (3, 11)}, {}, 1, [2, 1]), ONE, KICK), (3, 11))
    assert (restart(game), ball(game), game.position()["yellow"][0][2]) == (("direct", 1), (9, 9), 1)


def test_naming_the_keeper_in_his_area_is_no_hand_ball():
    game = offend(play(setup(BASIC, {1: (9, 9)}, {1: (5, 9)}, 1, [2, 1]), ONE, KICK), (9, 1))
    assert (restart(game), ball(game)) == (None, (5, 9))


def test_an_illegal_run_with_the_ball_is_carrying():
    game = offend(play(setup(BASIC, {1: (9, 9)}, {}, 1, [2]), ONE, (9, 9)), (9, 20))
    assert (restart(game), ball(game), game.position()["yellow"][0][1]) == (("direct", 1), (9, 9), 1)


def test_a_position_offence_is_never_ahead_of_the_ball():
    start = play(setup(BASIC, {1: (9, 9), 2: (5, 9)}, {}, 1, [6]), ONE, (5, 9))
    behind = offend(start.clone(), (9, 8))
    assert (restart(behind), ball(behind), where(behind, 0, 2)) == (("direct", 1), (9, 8), (5, 9))
    assert restart(offend(start, (9, 10))) is None


def test_the_sandglass_ends_a_turn_in_open_play():
    game = play(setup(BASIC, {1: (9, 9)}, {}, 1, [6]), ONE)
    game.timeout()
    assert (game.to_move, ball(game)) == (1, (9, 9))


def test_the_sandglass_in_aim_gives_the_ball_to_the_nearest_opponent():
    game = play(setup(BASIC, {1: (9, 9)}, {1: (12, 9), 2: (6, 9)}, 1, [2, 1]), ONE, KICK)
    game.timeout()
    assert (game.to_move, ball(game)) == (1, (12, 9))


def test_the_sandglass_in_a_restart_makes_one_decision():
    game = Game(BASIC, dice=[2, 1])
    game.timeout()
    assert (game.phase, game.to_move) == ("aim", 0)
    lifting = play(setup(EXTENDED, {}, {}, 0), HANDS)
    lifting.timeout()
    assert (lifting.phase, lifting.to_move) == ("lift", 1)
