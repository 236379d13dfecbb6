"""Section 10: restarts, with set pieces and quick."""

import pytest

from soccero_gym import Rules
from tests.pitch import (
    BASIC,
    DONE,
    EXTENDED,
    HANDS,
    KICK,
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

QUICK = Rules.basic(fouls=True)


def put_out(rules, kicker, target, home=None, away=None, dice=()):
    """Home kicks the ball out over two squares, so the restart is away's."""
    return play(setup(rules, {1: kicker, **(home or {})}, away or {}, 1, [2, 1, *dice]), ONE, KICK, target)


def foul(rules, square, home=None, away=None, dice=()):
    """Away's shirt 1 fouls home's, from two squares to his left."""
    tackler = (square[0] - 2, square[1])
    game = setup(rules, {1: square, **(home or {})}, {1: tackler, **(away or {})}, 1, [2, 1, 1, *dice], to_move=1)
    return play(game, ONE, tackler, square)


def test_a_goal_kick_is_the_keeper_s_from_a_chosen_square_of_his_goal_area():
    game = put_out(EXTENDED, (3, 24), (3, 26))
    assert (game.phase, ball(game), squares(game)) == ("spot", None, {(x, 25) for x in range(6, 13)})
    assert where(play(game, (6, 25)), 1, 0) == (6, 25)


def test_a_goal_kick_clears_both_penalty_areas_of_field_players():
    game = play(put_out(EXTENDED, (3, 24), (3, 26), {2: (9, 23), 3: (9, 3)}, {1: (12, 23)}), (9, 25))
    assert (game.phase, game.memory()["taken_off"], where(game, 0, 0)) == ("place", [[2, 3], [1]], (9, 1))
    assert not {(4, 22), (14, 4)} & squares(game)


def test_a_goal_kick_that_cannot_leave_the_area_is_retaken_twice():
    game = play(put_out(EXTENDED, (3, 24), (3, 26), dice=[1, 1] * 3), (9, 25), DONE, DONE)
    assert [play(game, ONE).phase for _ in range(3)] == ["declare", "declare", "aim"]


@pytest.mark.parametrize(("keeper", "spot"), [((8, 1), (1, 1)), ((10, 1), (17, 1))])
def test_a_corner_is_taken_on_the_keeper_s_wing(keeper, spot):
    assert ball(put_out(EXTENDED, (3, 2), (3, 0), {0: keeper})) == spot


def test_the_defender_chooses_the_corner_if_his_keeper_is_in_the_middle():
    game = put_out(EXTENDED, (3, 2), (3, 0))
    assert (game.phase, game.to_move, squares(game)) == ("spot", 0, {(1, 1), (17, 1)})
    assert SHOOT in buttons(play(game, (1, 1), (1, 19), DONE, DONE))


def test_defenders_around_a_free_kick_and_teammates_beside_it_are_taken_off():
    game = play(foul(EXTENDED, (9, 12), {2: (9, 13), 3: (10, 13)}), (9, 12))
    assert game.memory()["taken_off"] == [[2], [1]]


def test_the_defence_moves_as_many_as_the_attack_and_at_least_one():
    start = put_out(EXTENDED, (2, 12), (0, 12), {2: (5, 5)}, {1: (9, 20), 2: (12, 20)}, [3])
    game = play(start.clone(), (1, 19), (9, 20), (9, 10), (12, 20), (12, 10), DONE, (5, 5), (5, 6))
    assert (game.phase, game.to_move) == ("lift", 0)
    assert play(game, (2, 12), (3, 12)).phase == "aim"
    assert play(start, (1, 19), DONE, (5, 5), (5, 6)).phase == "aim"


def test_neither_the_taker_nor_a_placed_player_can_be_lifted():
    game = play(put_out(EXTENDED, (2, 12), (0, 12), away={1: (9, 20)}), (1, 19), (9, 20), (9, 10))
    assert squares(game) == {(9, 25)}


def test_free_moves_stop_at_their_limit():
    game = play(
        put_out(EXTENDED.replace(max_free_moves=1), (2, 12), (0, 12), away={1: (9, 20)}), (1, 19), (9, 20), (9, 10)
    )
    assert (game.phase, game.to_move) == ("lift", 0)


def test_a_throw_goes_inwards_over_players_and_the_thrower_steps_on():
    game = play(put_out(EXTENDED, (2, 12), (0, 12), dice=[3]), (1, 19), DONE, DONE)
    assert squares(game) == {(2, 12), (3, 12), (3, 15), (3, 9)}
    assert where(play(game, (3, 12)), 1, 10) == (1, 12)


def test_nobody_is_offside_from_a_throw():
    game = play(put_out(EXTENDED, (2, 5), (0, 5), {1: (2, 5)}, {1: (2, 3)}, [3]), (1, 19), DONE, DONE)
    assert restart(play(game, (2, 3))) is None


def test_a_direct_free_kick_may_score():
    game = play(foul(EXTENDED, (7, 20), dice=[1, 5, 1]), (7, 20), DONE, (3, 12), TWO)
    assert play(game, (7, 26)).score == (1, 0)


def test_a_foul_in_the_penalty_area_is_a_penalty_that_clears_the_box():
    game = play(foul(EXTENDED, (12, 23), {2: (9, 21), 3: (2, 24)}, {0: (7, 25)}), (12, 23))
    assert (game.position()["restart"], ball(game), where(game, 1, 0)) == ("penalty", (9, 24), (9, 25))
    assert game.memory()["taken_off"] == [[2, 3], [1]]


def test_a_penalty_is_a_shot_that_the_keeper_reaches_for():
    game = foul(QUICK, (12, 23), dice=[1, 1, 1, 6])
    assert game.legal_actions() == [SHOOT]
    assert ball(play(game, SHOOT, (7, 26))) == (9, 25)


def test_a_free_kick_in_the_defence_s_goal_area_moves_out_of_it():
    game = play(setup(BASIC, {}, {}, 0, [1], possession_count=15), ONE, DONE)
    assert (restart(game), ball(game)) == (("indirect", 1), (9, 2))


def test_a_start_kick_is_part_of_the_same_turn():
    game = play(setup(EXTENDED, {}, {}, 0, possession_count=5, turn=7), HANDS, DONE, DONE)
    assert (game.position()["restart"], game.position()["turn"], game.memory()["possession_count"]) == (
        "start_kick",
        7,
        5,
    )


def test_a_quick_restart_hands_the_ball_to_the_nearest_field_player():
    game = put_out(BASIC, (2, 12), (0, 12))
    assert (game.position()["restart"], game.phase, where(game, 1, 10), ball(game)) == (
        None,
        "declare",
        (1, 12),
        (1, 12),
    )


def test_whoever_is_on_the_spot_of_a_quick_restart_changes_places_with_the_taker():
    assert where(put_out(BASIC, (2, 11), (0, 13), {2: (1, 13)}), 0, 2) == (1, 19)
