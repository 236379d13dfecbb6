import functools

import pytest

from soccero_agents.web.choice import BACK, Choice, RefusedError
from soccero_agents.web.refusals import BESIDE_TEAMMATE, why_not_square
from soccero_gym import Game, Rules
from soccero_gym.engine.names import BUTTONS, PHASES
from soccero_gym.render.moves import moves_from
from soccero_gym.render.scene import legal_squares
from tests.gym.render.matches import KICK, LEAVE, OFFICIALS, ONE, SHOOT, TWO, at, position, random_moves

RULES = Rules.extended()


def choice(home, away, ball, dice, *actions, **more):
    game = position(RULES, home, away, ball, dice, **more)
    for action in actions:
        game.step(action)
    return Choice(game)


def test_a_player_is_picked_for_good_only_with_his_square():
    start = choice({9: (9, 12)}, {}, (9, 12), [3], ONE)
    picked = start.click_square(at(3, 5)).click_square(at(9, 12))
    assert picked.click_square(at(9, 12)) == picked
    assert picked.click_button(BACK) == start
    assert picked.click_button("KICK") == [KICK]
    assert picked.click_square(at(9, 14)) == [at(9, 12), at(9, 14)]
    assert picked.click_button("LEAVE").click_square(at(9, 14)) == [at(9, 12), LEAVE, at(9, 14)]
    assert start.game.phase == "select"


def test_a_holder_who_may_not_carry_is_told_so():
    picked = choice({9: (9, 12)}, {}, (9, 12), [3], ONE, carry_count=1).click_square(at(9, 12))
    assert "may not carry" in picked.to_data()["warning"]
    assert picked.click_square(at(9, 14)) == [at(9, 12), LEAVE, at(9, 14)]


def test_a_run_that_is_whistled_for_time_wasting_asks_first():
    picked = choice({9: (9, 12)}, {}, (9, 12), [2], ONE, possession_count=RULES.possession_turns - 1).click_square(
        at(3, 5)
    )
    offer = picked.to_data()
    asks = {target["square"]: "time-wasting" in target.get("question", "") for target in offer["targets"]}
    assert (asks[at(3, 6)], asks[at(3, 7)], offer["warning"]) == (False, True, "Time-wasting is whistled in 1 turn.")


def test_away_clicks_the_squares_that_it_sees():
    picked = choice({}, {9: (9, 14)}, (9, 14), [2], ONE, to_move=1).click_square(at(9, 14))
    assert picked.click_square(at(9, 12)) == [512 - at(9, 14), 512 - at(9, 12)]


DEFENDING = ({9: (9, 12)}, {9: (9, 14)}, (9, 14))
ATTACKING = ({9: (9, 22), 10: (5, 22)}, {}, (9, 22))


@pytest.mark.parametrize(
    ("setting", "clicks", "reason"),
    [
        ((*DEFENDING, []), [(9, 12)], "Roll first"),
        ((*DEFENDING, [3], ONE), [(9, 14)], "Away 9 is on the other side"),
        ((*DEFENDING, [3, 2], TWO), [(9, 12), (9, 14)], "only in a turn on one die"),
        ((*DEFENDING, [4], ONE, at(3, 5), at(3, 6)), [(9, 12), (9, 14)], "first run of the turn"),
        ((*DEFENDING, [1], ONE), [(9, 12), (9, 14)], "2 squares away, and you have 1 point"),
        ((*DEFENDING, [3], ONE), [(9, 12), (10, 14)], "straight line"),
        ((*DEFENDING, [3], ONE), [(9, 12), (9, 15)], "Away 9 is in the way"),
        ((*DEFENDING, [3], ONE), [(9, 12), (11, 12)], "beside a teammate"),
        ((*DEFENDING, [4], ONE), [(7, 5), (7, 1)], "goal area"),
        ((*DEFENDING, [4], ONE), [(3, 5), (0, 5)], "stay on the pitch"),
        ((*ATTACKING, [4, 1], ONE, KICK), [(9, 26)], "choose Shoot"),
        ((*ATTACKING, [4, 1], ONE, KICK), [(9, 20)], "the full 4 squares"),
        ((*ATTACKING, [4, 1], ONE, KICK), [(10, 18)], "a bend needs 4 to 6"),
        ((*ATTACKING, [4, 1], ONE, KICK), [(9, 10)], "12 squares away, and the dice give 4"),
        ((*ATTACKING, [6, 1], ONE, KICK), [(3, 22)], "hit a player"),
        ((*ATTACKING, [1, 2, 1], SHOOT), [(9, 19)], "as near to it as it can"),
        (({9: (9, 12)}, {}, (9, 12), []), ["SHOOT"], "14 squares away. You may shoot from 12"),
        (({9: (9, 12)}, {}, (9, 12), [3], ONE, at(3, 5), at(3, 6)), ["KICK"], "already run"),
    ],
)
def test_a_refusal_names_the_rule(setting, clicks, reason):
    made = choice(*setting)
    for click in clicks[:-1]:
        made = made.click_square(at(*click))
    with pytest.raises(RefusedError, match=reason):
        made.click_button(clicks[-1]) if isinstance(clicks[-1], str) else made.click_square(at(*clicks[-1]))


@functools.cache
def positions_by_phase():
    found = {("header",): position(RULES, {9: (9, 12)}, {}, (9, 12), seed=0, phase="header")}
    for seed in range(6):
        start = Game(Rules.extended(board=Rules.load("five_a_side").board, **OFFICIALS), seed)
        for move in moves_from(start, random_moves(start, seed, mistakes=0.02)):
            game = move.before
            found.setdefault((game.phase, game.position()["restart"], game.memory()["roll"], game.to_move), game)
    assert {key[0] for key in found} == set(PHASES) - {"over"}
    return found.values()


def test_every_decision_is_offered_whole_and_the_last_resort_reasons_are_true():
    for game in positions_by_phase():
        board, offer, seen = game.rules.board, Choice(game).to_data(), game.position()
        buttons = {board.squares + BUTTONS.index(each["name"]) for each in offer["buttons"] if each["allowed"]}
        squares = [target["square"] for target in offer["targets"]]
        actions = {board.squares - 1 - square if game.to_move else square for square in squares}
        assert sorted(actions | buttons) == game.legal_actions()
        for square in set(range(board.squares)) - set(legal_squares(game)):
            reason = why_not_square(game, square)
            if reason == BESIDE_TEAMMATE:
                assert {square - 1, square + 1, square - board.width, square + board.width} & {
                    *seen["players"][game.to_move]
                }
            if "leave your penalty area" in reason:
                assert seen["restart"] in ("goal_kick", "direct", "indirect")


def test_a_button_pressed_twice_never_rolls_dice_or_ends_a_turn_unasked():
    pressed_twice = 0
    for game in positions_by_phase():
        offered = [] if game.phase in ("place", "aim") else Choice(game).to_data()["buttons"]
        for first in filter(lambda button: button["allowed"], offered):
            (after := game.clone()).step(game.rules.board.squares + BUTTONS.index(first["name"]))
            for second in [] if after.phase in ("place", "aim", "over") else Choice(after).to_data()["buttons"]:
                unasked = second["allowed"] and "question" not in second and "retake" not in after.last_events
                if second["place"] == first["place"] and unasked:
                    (again := after.clone()).step(game.rules.board.squares + BUTTONS.index(second["name"]))
                    assert not again.last_dice
                    assert "turn_end" not in again.last_events
                    pressed_twice += 1
    assert pressed_twice
