"""Sections 4 and 5: declaring, running, carrying and tackling."""

import pytest

from soccero_gym import Rules
from tests.pitch import (
    BASIC,
    DONE,
    KICK,
    LEAVE,
    ONE,
    SHOOT,
    TWO,
    ball,
    buttons,
    play,
    restart,
    setup,
    squares,
    where,
)

FOULS = Rules.basic(fouls=True)


def test_one_die_or_the_sum_of_two_gives_the_points():
    assert play(setup(BASIC, {1: (9, 9)}, {}, 1, [4]), ONE).position()["points"] == 4
    assert play(setup(BASIC, {1: (9, 9)}, {}, 1, [4, 5]), TWO).position()["points"] == 9


@pytest.mark.parametrize(("square", "allowed"), [((9, 14), True), ((1, 14), True), ((9, 13), False)])
def test_a_shot_is_announced_within_twelve_of_the_goal(square, allowed):
    assert (SHOOT in buttons(setup(BASIC, {1: square}, {}, 1))) == allowed


def test_only_the_holder_s_side_may_shoot():
    assert buttons(setup(BASIC, {1: (9, 20)}, {}, (9, 21))) == {ONE, TWO}


def test_runs_are_in_line_within_the_points_and_stop_at_players():
    game = play(setup(BASIC, {1: (9, 9)}, {1: (10, 9), 2: (9, 11)}, (3, 3), [2]), ONE, (9, 9))
    assert squares(game) == {(8, 9), (7, 9), (9, 8), (9, 7), (9, 10)} | {
        (9 + dx * n, 9 + dy * n) for dx in (-1, 1) for dy in (-1, 1) for n in (1, 2)
    }


def test_points_are_split_and_the_last_one_ends_the_turn():
    game = play(setup(BASIC, {1: (9, 9), 2: (5, 9)}, {}, (3, 3), [3]), ONE, (9, 9), (9, 11))
    assert (game.phase, game.position()["points"]) == ("select", 1)
    assert play(game, (5, 9), (5, 10)).to_move == 1


def test_only_the_keeper_enters_his_goal_area():
    game = play(setup(BASIC, {1: (5, 1)}, {}, (3, 9), [2, 1]), TWO)
    assert (6, 1) not in squares(play(game.clone(), (5, 1)))
    assert (7, 1) in squares(play(game, (9, 1)))


def test_a_keeper_may_not_enter_the_other_goal_area():
    assert (7, 25) not in squares(play(setup(BASIC, {0: (7, 24)}, {}, (3, 9), [1]), ONE, (7, 24)))


def test_a_run_may_pass_beside_a_teammate_but_not_end_there():
    legal = squares(play(setup(BASIC, {1: (9, 9), 2: (10, 11)}, {}, (3, 3), [3]), ONE, (9, 9)))
    assert {(9, 10), (9, 12)} <= legal
    assert not {(9, 11), (10, 10)} & legal


def test_a_player_with_no_destination_cannot_be_selected():
    game = play(setup(BASIC, {1: (1, 1)}, {1: (2, 1), 2: (1, 2), 3: (2, 2)}, (9, 9), [3]), ONE)
    assert (1, 1) not in squares(game)


def test_ending_on_the_loose_ball_gains_it_and_passing_over_it_does_not():
    start = setup(BASIC, {1: (9, 9)}, {}, (9, 10), [3], last_side=1)
    assert play(start.clone(), ONE, (9, 9), (9, 10)).memory()["last_side"] == 0
    assert play(start, ONE, (9, 9), (9, 11)).memory()["last_side"] == 1


def test_the_holder_carries_the_ball_unless_he_leaves_it():
    start = play(setup(BASIC, {1: (9, 9)}, {}, 1, [3]), ONE, (9, 9))
    assert ball(play(start.clone(), (9, 11))) == (9, 11)
    assert buttons(play(start, LEAVE)) == set()
    assert ball(play(start, (9, 11))) == (9, 9)


def test_carrying_is_free_within_a_turn_and_refused_in_the_next():
    game = play(setup(BASIC, {1: (9, 9)}, {}, 1, [2, 1, 1]), ONE, (9, 9), (9, 10), (9, 10), (9, 11))
    assert (ball(game), game.memory()["carry_count"]) == ((9, 11), 1)
    assert play(game, ONE, DONE, ONE, (9, 11)).legal_actions() == [LEAVE]


def test_no_kick_after_a_point_is_spent():
    game = play(setup(BASIC, {1: (9, 9)}, {}, 1, [3]), ONE)
    assert buttons(game) == {KICK, DONE}
    assert buttons(play(game, (9, 9), (9, 10))) == {DONE}


def tackle(rules, dice, **more):
    return play(setup(rules, {1: (9, 9)}, {1: (9, 12)}, (9, 12), [3, *dice], **more), ONE, (9, 9), (9, 12))


def test_the_higher_die_wins_a_tackle_and_the_next_turn():
    won, lost = tackle(BASIC, [4, 3]), tackle(BASIC, [3, 4])
    assert (where(won, 0, 1), ball(won), won.to_move) == ((9, 11), (9, 11), 0)
    assert (where(lost, 0, 1), ball(lost), lost.to_move) == ((9, 11), (9, 12), 1)


def test_equal_dice_favour_the_holder_or_are_a_foul():
    assert (restart(tackle(BASIC, [2, 2])), tackle(BASIC, [2, 2]).to_move) == (None, 1)
    assert restart(tackle(FOULS, [2, 2])) == ("direct", 1)


@pytest.mark.parametrize(("dice", "moves"), [([2, 2], [TWO]), ([2], [ONE]), ([6], [ONE, (1, 7), (1, 8)])])
def test_a_tackle_needs_one_die_the_distance_and_no_point_spent(dice, moves):
    game = play(setup(BASIC, {1: (9, 9)}, {1: (9, 12)}, (9, 12), dice), *moves, (9, 9))
    assert (9, 12) not in squares(game)


def test_double_six_is_a_yellow_card_and_a_second_sends_off():
    assert tackle(FOULS, [6, 6], crowd=True).position()["yellow"][0][1] == 1
    assert where(tackle(FOULS, [6, 6], crowd=True, yellow=[[0, 1] + [0] * 9, [0] * 11]), 0, 1) is None


def test_nobody_is_sent_off_from_a_side_of_seven():
    game = tackle(FOULS, [6, 6], yellow=[[0, 1] + [0] * 9, [0] * 11])
    assert (where(game, 0, 1), game.position()["yellow"][0][1]) == ((9, 11), 2)


def test_a_keeper_is_never_sent_off():
    game = setup(FOULS, {0: (9, 9)}, {1: (9, 12)}, (9, 12), [3, 6, 6], crowd=True, yellow=[[1] + [0] * 10, [0] * 11])
    assert where(play(game, ONE, (9, 9), (9, 12)), 0, 0) == (9, 11)
