"""Sections 6 to 9: playing the ball, the keeper, headers and offside."""

import pytest

from soccero_gym import Game, Rules
from tests.pitch import (
    BASIC,
    DONE,
    EXTENDED,
    HANDS,
    HEAD,
    KICK,
    NO_OFFSIDE,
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

AIR = Rules.basic(air=True, headers=True, offside=False)


def kick(rules, home, away, dice, **more):
    """Home's shirt 1 declares as many dice as come before the last, the kick die."""
    return play(setup(rules, home, away, 1, dice, **more), ONE if len(dice) == 2 else TWO, KICK)


def test_a_straight_kick_goes_its_full_length_or_to_a_player_or_out():
    game = kick(BASIC, {1: (2, 12), 2: (4, 12)}, {1: (2, 13)}, [3, 1])
    assert squares(game) == {(4, 12), (2, 13), (5, 15), (5, 9), (2, 9), (0, 12), (0, 14), (0, 10)}


def test_a_kick_die_of_four_lets_the_ball_bend_once():
    assert len(squares(kick(BASIC, {1: (9, 13)}, {}, [3, 3]))) == 8
    assert len(squares(kick(BASIC, {1: (9, 13)}, {}, [3, 4]))) == 24


def test_a_bent_kick_needs_one_of_its_two_routes():
    assert (10, 16) in squares(kick(BASIC, {1: (9, 13)}, {1: (9, 14)}, [3, 4]))
    assert (10, 16) not in squares(kick(BASIC, {1: (9, 13)}, {1: (9, 14), 2: (10, 15)}, [3, 4]))


def test_a_double_flies_over_players_with_air_on():
    assert (9, 17) in squares(kick(AIR, {1: (9, 13)}, {1: (9, 14)}, [2, 2, 1]))
    assert (9, 17) not in squares(kick(AIR, {1: (9, 13)}, {1: (9, 14)}, [1, 3, 1]))
    assert (9, 17) not in squares(kick(BASIC, {1: (9, 13)}, {1: (9, 14)}, [2, 2, 1]))


def test_neither_goal_is_a_target_of_a_plain_kick():
    assert (7, 26) not in squares(kick(BASIC, {1: (7, 23)}, {}, [3, 1]))
    assert (7, 0) not in squares(kick(BASIC, {1: (7, 3)}, {}, [3, 1]))


def shoot(rules, dice, shooter=(8, 22), away=None):
    return play(setup(rules, {1: shooter}, away or {}, 1, dice), SHOOT)


def test_an_announced_shot_keeps_only_the_goal():
    assert squares(shoot(BASIC, [3, 3, 1])) == {(8, 26)}


def test_an_announced_shot_that_falls_short_goes_as_near_as_it_can():
    assert squares(shoot(BASIC, [1, 1, 4])) == {(9, 24)}


def test_a_goal_is_followed_by_the_other_side_s_kick_off():
    game = play(shoot(BASIC, [3, 3, 1]), (8, 26))
    assert (game.score, restart(game), ball(game), where(game, 0, 1)) == ((1, 0), ("kick_off", 1), (9, 13), (3, 5))


@pytest.mark.parametrize(
    ("die", "more_goals", "events"),
    [(3, False, "goal"), (4, False, "corner"), (4, True, "goal"), (5, True, "corner"), (6, True, "keeper_holds")],
)
def test_the_keeper_s_attempt_at_a_ball_beside_him(die, more_goals, events):
    assert (
        events in play(shoot(Rules.basic(intercept=True, more_goals=more_goals), [3, 3, 1, die]), (8, 26)).last_events
    )


def test_one_uncovered_route_is_a_goal_without_a_die():
    game = play(shoot(Rules.basic(intercept=True), [3, 3, 4], shooter=(7, 22)), (8, 26))
    assert (game.score, game.last_dice) == ((1, 0), [])


def test_a_keeper_outside_his_penalty_area_covers_nothing():
    assert play(shoot(Rules.basic(intercept=True), [5, 5, 1], (8, 18), {0: (9, 20)}), (8, 26)).score == (1, 0)


def test_the_keeper_covers_his_own_square_against_a_ball_in_the_air():
    assert ball(play(shoot(AIR, [3, 3, 1, 6], shooter=(9, 22)), (9, 26))) == (9, 25)


@pytest.mark.parametrize(
    ("kicker", "target", "expected"),
    [
        ((2, 12), (0, 12), "throw_in"),
        ((3, 24), (3, 26), "goal_kick"),
        ((3, 2), (3, 0), "corner"),
        ((2, 2), (0, 0), "corner"),
    ],
)
def test_a_ball_that_goes_out_is_the_other_side_s(kicker, target, expected):
    assert restart(play(kick(BASIC, {1: kicker}, {}, [2, 1]), target)) == (expected, 1)


@pytest.mark.parametrize(("deflection", "side"), [(True, 0), (False, 1)])
def test_a_deflection_goes_out_off_the_opponent(deflection, side):
    game = kick(Rules.basic(deflection=deflection), {1: (1, 12)}, {1: (1, 13)}, [2, 1])
    assert restart(play(game, (0, 13))) == ("throw_in", side)


@pytest.mark.parametrize("dice", [[1, 1], [1, 2, 1]])
def test_a_deflection_needs_one_die_showing_two_or_more(dice):
    game = kick(Rules.basic(deflection=True), {1: (1, 12)}, {1: (1, 13)}, dice)
    assert restart(play(game, (0, 13))) == ("throw_in", 1)


def cross(rules, dice, receiver=(8, 22)):
    return play(setup(rules, {1: (8, 18), 2: receiver}, {}, 1, [2, 2, 1, *dice]), TWO, KICK, receiver)


def test_a_ball_in_the_air_at_its_exact_length_may_be_headed_in():
    game = cross(AIR, [4])
    assert buttons(game) == {HEAD, DONE}
    assert play(game, HEAD, (8, 26)).score == (1, 0)


def test_declining_a_header_keeps_the_ball():
    game = play(cross(AIR, []), DONE)
    assert (game.to_move, ball(game)) == (1, (8, 22))


def test_no_header_short_of_the_length_or_past_the_limit():
    assert cross(AIR, [], receiver=(8, 21)).to_move == 1
    assert cross(AIR.replace(max_headers=0), []).to_move == 1


@pytest.mark.parametrize(
    ("passer", "receiver", "defender", "whistled"),
    [
        ((9, 17), (9, 21), (3, 20), True),
        ((9, 17), (9, 21), (3, 21), False),  # level with the second-last opponent
        ((5, 21), (9, 21), (3, 20), False),  # level with the ball
        ((9, 9), (9, 13), (3, 5), False),  # on the halfway line
    ],
)
def test_offside(passer, receiver, defender, whistled):
    game = play(kick(BASIC, {1: passer, 2: receiver}, {10: defender}, [4, 1]), receiver)
    assert (restart(game) == ("indirect", 1)) == whistled


def test_offside_can_be_switched_off():
    assert restart(play(kick(NO_OFFSIDE, {1: (9, 17), 2: (9, 21)}, {}, [4, 1]), (9, 21))) is None


def test_an_offside_player_is_whistled_when_he_runs_onto_the_ball():
    game = play(setup(BASIC, {1: (9, 17), 2: (8, 22)}, {}, 1, [4, 1, 1, 1]), ONE, KICK, (9, 21), ONE, DONE)
    assert "offside" in play(game, ONE, (8, 22), (9, 21)).last_events


def test_the_taker_of_a_restart_may_not_touch_the_ball_twice():
    game = play(Game(BASIC, dice=[1, 1, 1, 1]), ONE, (8, 13), ONE, DONE, ONE, (9, 13), (8, 13))
    assert ("second_touch" in game.last_events, restart(game)) == (True, ("indirect", 1))


def test_a_back_pass_forbids_the_keeper_his_hands():
    assert HANDS in buttons(setup(EXTENDED, {}, {}, 0))
    game = play(setup(EXTENDED, {1: (9, 4)}, {}, 1, [3, 1, 1]), ONE, KICK, (9, 1), ONE, DONE)
    assert (ball(game), buttons(game)) == ((9, 1), {ONE, TWO})
