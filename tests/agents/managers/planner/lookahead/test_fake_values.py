"""The look-ahead finds the best plan for a value set by hand. The ball stays left, where no view is mirrored."""

import numpy as np
import pytest

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.features.perspective import BALL, FACTS, MODES, PLAYERS, geometry_of, plane_row
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.planner.value_network import DIFFERENCE, NETWORK, ValueFunction
from soccero_agents.managers.shared import blank
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.pitch import BASIC, KICK, ONE, SHOOT, TWO, action_for, at, ball, play, setup, where

TABLES = tables_of(BASIC)


def fake_value(possession=0.0, ball_on=None, attacker_on=None):
    """In goals, to the side with the ball: so much for having it, and more for the ball or a player on some squares."""
    networks = blank(NETWORK)
    network = networks[0]
    network.goal = network.discount = 1
    network.upper[:, 0, 0] = network.outputs[:, DIFFERENCE, 0] = 1  # one unit carries the sum through
    network.first[np.arange(MODES) * FACTS, 0] = 1 + possession  # above zero, so that it has a gradient
    network.output_bias[:, DIFFERENCE] = -1
    for plane, worths in ((BALL, ball_on), (BALL + 1, ball_on), (PLAYERS, attacker_on)):
        for square, worth in (worths or {}).items():
            network.first[plane_row(TABLES, plane, *square), 0] = worth
    return ValueFunction(networks, geometry_of(BASIC.board))


def best_plan(game, value, width=16):
    """And the look-ahead's estimate of the decision."""
    found = shortlist(stack([game]), TABLES.base, value, width)
    return [action for action in found.plans[0, 0].tolist() if action != END], found.estimates[0]


@pytest.mark.parametrize("width", [1, 16])
def test_it_carries_around_a_wall_to_the_one_good_square(width):
    wall = {1: (4, 10), 2: (5, 10), 3: (6, 10), 4: (3, 10)}
    game = play(setup(BASIC, {1: (5, 8)}, wall, 1, (3, 4)), TWO)
    plan, worth = best_plan(game, fake_value(ball_on={(4, 12): 0.5}), width)
    assert worth == pytest.approx(0.5)
    assert ball(play(game, *plan)) == where(game, 0, 1) == (4, 12)


@pytest.mark.parametrize(
    ("dice", "best", "places"),
    [
        ((1, 2), 0.2, [(3, 13), (15, 10)]),
        ((2, 4), 0.4, [(3, 10), (15, 16)]),
        ((3, 4), 0.5, [(3, 13), (11, 10)]),
        ((4, 5), 0.6, [(3, 13), (15, 16)]),
    ],
)
def test_it_shares_the_points_between_runners_for_the_greatest_sum(dice, best, places):
    value = fake_value(attacker_on={(3, 13): 0.2, (11, 10): 0.3, (15, 16): 0.4})  # 3, 4 and 6 steps away
    game = play(setup(BASIC, {1: (2, 3), 2: (3, 10), 3: (15, 10)}, {}, 1, dice, carry_count=BASIC.carry_turns), TWO)
    plan, worth = best_plan(game, value, width=32)  # a narrower beam drops a run that gains 0.1 less than the next
    play(game, *plan)
    assert worth == pytest.approx(best)
    assert [where(game, 0, shirt) for shirt in (2, 3)] == places


@pytest.mark.parametrize("better", [(2, 12), (8, 9)])
def test_it_passes_to_the_teammate_on_the_better_square(better):
    game = play(setup(BASIC, {1: (5, 9), 2: (2, 12), 3: (8, 9)}, {}, 1, (3, 4, 1)), TWO, KICK)
    plan, worth = best_plan(game, fake_value(ball_on={(2, 12): 0.1, (8, 9): 0.1, better: 0.3}))
    assert (plan, worth) == ([at(*better)], pytest.approx(0.3))


def test_it_declares_one_die_to_tackle_and_counts_the_tackle_at_its_odds():
    value = fake_value(possession=0.36)
    game = play(setup(BASIC, {1: (5, 9), 2: (12, 5)}, {1: (5, 11)}, 1, (1, 3)), ONE, (12, 5), (12, 6))
    assert best_plan(game, value) == ([ONE], pytest.approx(-0.36))
    plan, worth = best_plan(play(game, ONE), value)
    assert plan == [action_for(game, (5, 11)), action_for(game, (5, 9))]
    assert worth == pytest.approx(0.36 * (15 - 21) / 36)


def test_it_leaves_the_ball_and_the_players_where_they_are_best():
    game = play(setup(BASIC, {1: (5, 9)}, {}, 1, (1, 1)), TWO)
    plan, worth = best_plan(game, fake_value(attacker_on={(5, 9): 0.2, (1, 7): 0.2}, ball_on={(5, 9): 0.2}))
    assert worth == pytest.approx(0.6)
    assert [where(play(game, *plan), 0, 1), where(game, 0, 10), ball(game)] == [(5, 9), (1, 7), (5, 9)]


def test_a_goal_is_worth_taking_even_if_no_position_is():
    plan, worth = best_plan(play(setup(BASIC, {1: (7, 22)}, {}, 1, (3, 4, 1)), SHOOT), fake_value())
    assert (plan[0] // 19, worth) == (26, pytest.approx(1))
