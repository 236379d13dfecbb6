import pickle
import types

import numpy as np
import pytest

from soccero_gym import Board, InputError, Rules
from soccero_gym.files import shipped
from soccero_gym.rules.officials import SUMS
from soccero_gym.rules.settings import SOURCES


def test_the_two_rule_sets():
    on = {name for name, value in Rules.extended() if value is True}
    assert on == {"intercept", "air", "headers", "deflection", "fouls", "set_pieces", "start_kick", "offside"}
    assert {name for name, value in Rules.basic() if value is True} == {"offside"}
    assert (Rules.load("basic"), Rules.load(" Extended ")) == (Rules.basic(), Rules.extended())


def test_equal_settings_make_equal_rules():
    same = Rules.basic(**dict(Rules.extended(referee="strict", chart="house")))
    assert {same} == {
        Rules.extended(referee="Strict"),
        pickle.loads(pickle.dumps(same)),
        Rules.from_data(same.to_data()),
    }
    assert Rules.basic(air=np.True_, turns_per_half=np.int64(45)) == Rules.basic(air=True) != Rules.basic()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"hedders": True}, "did you mean 'headers'.*choose from intercept"),
        ({"headers": True}, "headers needs air"),
        ({"start_kick": True}, "start_kick needs set_pieces"),
        ({"referee": "strict"}, "referee needs fouls"),
        ({"fouls": True, "referee": "stirct"}, "did you mean 'strict'"),
        ({"fouls": True, "referee": {"home": ["FR 2"], "away": ["FR 2"] * 11}}, "home: needs a list of 11"),
        ({"fouls": True, "referee": {"home": ["FR 2"] * 11}}, "away: missing"),
        ({"air": "yes"}, "air: should be true or false"),
        ({"turns_per_half": 0}, "turns_per_half"),
        ({"turns_per_half": 10**9}, "10000"),
        ({"turns_per_half": True}, "whole number"),
        ({"carry_turns": -1}, "carry_turns"),
        ({"max_headers": 1.5}, "whole number"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(settings, words):
    with pytest.raises(InputError, match=words) as raised:
        Rules.basic(**settings)
    assert "\n" not in str(raised.value)


FIVE = dict(Rules.load("five_a_side").board)


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ({"pitch_width": 47, "pitch_length": 99}, "limit is 2,040"),
        ({"pitch_length": 10**9}, "pitch_length"),
        ({"goal_width": 4}, "cannot be centred"),
        ({"goal_width": 19}, "more than pitch_width"),
        ({"goal_area_width": 17, "penalty_area_width": 17}, "corners"),
        ({"mark_row": 1}, "mark_row"),
        ({"penalty_area_depth": 12}, "centre"),
        ({"players": 5}, "11 squares, but players is 5"),
        ({"players": 2, "formation": [[9, 1], [9, 1]]}, "shares his square"),
        ({"players": 2, "formation": [[9, 1], [7, 1]]}, "goal area"),
        ({"players": 2, "formation": [[9, 1], [9, 13]]}, "outside his half"),
        ({"formation": [], "home_formation": []}, "either"),
        ({**FIVE, "penalty_area_width": 11, "penalty_area_depth": 8, "arc_depth": 0}, "nowhere to stand"),
    ],
)
def test_a_board_that_could_get_stuck_is_refused_with_the_reason(board, words):
    with pytest.raises(InputError, match=words):
        Rules.basic(board=board)


def test_each_side_has_its_own_formation():
    from soccero_gym import Game

    board = Board(players=2, home_formation=((9, 1), (3, 3)), away_formation=((8, 1), (4, 5)))
    assert Game(Rules.basic(board=board), seed=0).position()["players"][1] == [512 - 27, 512 - 99]


def test_every_setting_has_a_source():
    assert set(SOURCES) == set(Rules.model_fields) - {"board"}


def share(column, mood):
    return sum(6 - abs(total - 7) for total, entry in zip(SUMS, column, strict=True) if mood in entry) / 36


def test_the_shipped_cards():
    cards = {name: Rules.extended(referee=name).referee for name in shipped("referees")}
    assert set(cards) == {"strict", "neutral", "lenient", "home_leaning"}
    assert {name for name, card in cards.items() if card.home != card.away} == {"home_leaning"}
    assert all("VAR" not in entry for card in cards.values() for _, column in card for entry in column[1:-1])
    leaning = cards["home_leaning"]
    found = [share(column, mood) for _, column in leaning for mood in ("FR", "HR", "NR", "OFFSIDES")]
    assert found == pytest.approx([1 / 3, 0.1, 1 / 3, 0.1, 1 / 8, 1 / 4, 1 / 3, 0.1], abs=0.09)


def test_a_kept_hash_does_not_follow_a_copy_or_a_pickle():
    rules = Rules.extended(referee="strict")
    before = pickle.dumps(rules)
    assert hash(rules) == hash(Rules.from_data(rules.to_data()))
    assert pickle.dumps(rules) == before  # text hashes differently in another process
    assert hash(rules.model_copy(update={"shootout": True})) == hash(rules.replace(shootout=True)) != hash(rules)


def test_a_board_may_be_any_mapping_of_any_iterables():
    formation = map(iter, Rules().board.home_formation)
    assert Rules.basic(board=types.MappingProxyType({"formation": formation})) == Rules.basic()
