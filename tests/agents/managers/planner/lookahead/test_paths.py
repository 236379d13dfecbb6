import numpy as np
import pytest

from soccero_agents.managers.planner.features.perspective import geometry_of
from soccero_agents.managers.planner.lookahead.tries import NO_WAY, PATH, find_path, forget_flood
from soccero_agents.managers.shared import blank
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.pitch import BASIC, TWO, at, play, setup, squares, where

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
