"""The planner's look-ahead."""

import numpy as np
import pytest

from soccero_agents.core.plans import END
from soccero_agents.managers.planner.features.perspective import BALL, FACTS, MODES, PLAYERS, geometry_of, plane_row
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.planner.lookahead.tries import NO_WAY, PATH, find_path, forget_flood
from soccero_agents.managers.planner.value_network import DIFFERENCE, NETWORK, ValueFunction
from soccero_agents.managers.shared import blank
from soccero_agents.managers.trained import NetworkManager
from soccero_gym import Game, InputError, load_manager
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.agents.tiny import TINY, trained
from tests.pitch import (
    BASIC,
    EXTENDED,
    KICK,
    ONE,
    SHOOT,
    TWO,
    action_for,
    at,
    ball,
    play,
    setup,
    squares,
    wander,
    where,
)

# The look-ahead finds the best plan for a value set by hand. The ball stays left, where no view is mirrored.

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


START, POINTS = (9, 13), 5


def crowd(seed):
    """Shirt 1 has rolled, and stands among opponents and two teammates."""
    rng = np.random.default_rng(seed)
    places = [(x, y) for x in range(6, 13) for y in range(10, 17) if (x + y) % 2 == 0 and (x, y) != START]
    first, second, *others = (places[index] for index in rng.permutation(len(places))[:11])
    home = {1: START, 2: first, 3: second, 4: (3, 3)}
    return play(setup(BASIC, home, dict(enumerate(others, 1)), 4, (2, 3)), TWO)


def fewest_single_steps(game):
    """By square, as the engine allows them."""
    found, edge = {START: 0}, [game]
    for steps in range(1, POINTS + 1):
        edge, before = [], edge
        for each in before:
            x, y = where(each, 0, 1)
            for square in squares(play(each, (x, y))) - set(found):
                if max(abs(square[0] - x), abs(square[1] - y)) == 1:
                    found[square] = steps
                    edge.append(play(each.clone(), square))
    return found


@pytest.mark.parametrize("seed", range(3))
def test_a_path_is_legal_and_no_longer_than_single_steps_need(seed):
    game, most_legs = crowd(seed), 0
    steps = fewest_single_steps(game.clone())
    path = blank(PATH)[0]
    forget_flood(path)
    for target in {(x, y) for x in range(3, 16) for y in range(7, 20)} - {START}:
        cost = find_path(stack([game])[0], tables_of(BASIC), geometry_of(BASIC.board)[0], 1, at(*target), path)
        assert cost <= steps.get(target, NO_WAY)
        if cost != NO_WAY:
            copy, spent, most_legs = game.clone(), 0, max(most_legs, path.legs)
            for end in path.leg_ends[: path.legs][::-1].tolist():
                x, y = where(copy, 0, 1)
                play(copy, (x, y), end)
                spent += max(abs(end % 19 - x), abs(end // 19 - y))
            assert (where(copy, 0, 1), spent) == (target, cost)
    assert most_legs > 2


def positions(rules, seed):
    return [game.clone() for game in wander(Game(rules, seed=seed), seed, offences=0.0)][:300]


@pytest.mark.parametrize("rules", [BASIC, EXTENDED])
@pytest.mark.parametrize("replies", [0, 2])
def test_a_plan_is_legal_and_only_its_last_action_rolls_or_ends_the_turn(champion, rules, replies):
    games = positions(rules, 3)
    plans = shortlist(stack(games), tables_of(rules).base, champion.network.value_function, 8, replies).plans
    for game, listed in zip(games, plans.tolist(), strict=True):
        for *lead_up, last in ([action for action in plan if action != END] for plan in listed if plan[0] != END):
            copy = game.clone()
            for action in lead_up:
                copy.step(action)
            before, after = stack([game, copy])[["stream", "turn", "to_move"]].tolist()
            assert before == after
            assert last in copy.legal_actions()
    assert (plans != END).sum(axis=2).max() > 6  # three runs or more


def test_the_planner_does_not_see_the_dice_to_come(champion):
    games = positions(EXTENDED, 4)
    first, second = (
        champion.network.score(stack([game.clone(seed=seed) for game in games]), 8, True) for seed in (0, 1)
    )
    assert all(map(np.array_equal, first, second))
