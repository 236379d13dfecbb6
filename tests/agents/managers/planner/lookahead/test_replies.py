import numpy as np
import pytest

from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import InputError, load_manager
from soccero_gym.states import stack
from tests.agents.managers.planner.lookahead.test_fake_values import TABLES, fake_value
from tests.agents.tiny import TINY, trained
from tests.pitch import BASIC, EXTENDED, TWO, ball, play, setup


@pytest.mark.parametrize(("replies", "square"), [(0, (5, 12)), (4, (2, 11))])
def test_it_gives_up_the_better_square_if_a_tackle_would_follow(replies, square):
    value = fake_value(possession=0.5, ball_on={(5, 12): 0.22, (2, 11): 0.2})
    game = play(setup(BASIC, {1: (5, 8)}, {1: (5, 13)}, 1, (1, 3)), TWO)
    while game.to_move == 0:
        game.step(int(shortlist(stack([game]), TABLES.base, value, 16, replies).plans[0, 0, 0]))
    assert ball(game) == square


def test_only_a_planner_that_was_asked_to_looks_at_replies():
    assert [load_manager(f"champion-v{each}", BASIC).network.replies for each in (0, 1)] == [0, 8]
    assert trained(TINY.replace(replies=3), 0).manager().network.replies == 3


def test_results_tell_the_champions_apart_though_they_share_their_networks():
    champions = [load_manager(f"champion-v{each}", rules) for each in (0, 1) for rules in (BASIC, EXTENDED)]
    assert len({each.fingerprint for each in champions}) == 4


@pytest.mark.parametrize("stored", [[-1], [17], [1.5], [np.nan], [1, 2], []])
def test_a_damaged_count_of_replies_is_refused(champion, stored):
    with pytest.raises(InputError, match="replies must hold one whole number"):
        NetworkManager(EXTENDED, "planner", champion.weights | {"replies": np.array(stored)}, "damaged")
