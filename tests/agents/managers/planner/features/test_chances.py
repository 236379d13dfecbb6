import itertools

import numpy as np
import pytest

from soccero_agents.managers.planner.features.passing import open_columns, pass_chance
from soccero_agents.managers.planner.features.perspective import geometry_of
from soccero_agents.managers.planner.features.shooting import BLOCKS, find_blocks
from soccero_agents.managers.shared import blank
from tests.agents.managers.planner.described import described
from tests.pitch import BASIC, EXTENDED, KICK, SHOOT, TWO, at, play, setup, squares

ROLLS = list(itertools.product(range(1, 7), range(1, 7), (1, 6)))


def crowded(seed):
    """Shirt 1 holds the ball on the left wing, with two teammates and some defenders nearby."""
    rng = np.random.default_rng(seed)
    places = [(x, y) for x in range(4, 15) for y in range(18, 25) if (x + y) % 2]
    first, second, keeper, *defenders = (places[index] for index in rng.permutation(len(places))[:8])
    ball = 2 * int(rng.integers(1, 5)), 2 * int(rng.integers(8, 12))
    return {1: ball, 2: first, 3: second}, {0: keeper, **dict(enumerate(defenders, 1))}


@pytest.mark.parametrize("seed", range(4))
def test_the_chances_of_a_shot_and_a_pass_are_the_engine_s(seed):
    rules, (home, away) = (BASIC, EXTENDED)[seed % 2], crowded(seed)
    goals, passes = 0, np.zeros(2)
    for roll in ROLLS:
        passes += play(setup(rules, home, away, 1, roll), TWO, KICK).action_mask()[[at(*home[2]), at(*home[3])]]
        for die in (1, 6):
            games = [play(setup(rules, home, away, 1, (*roll, die)), SHOOT)]
            games = [play(setup(rules, home, away, 1, (*roll, die)), SHOOT, each) for each in games[0].legal_actions()]
            goals += max("goal" in game.last_events for game in games)
    tables, description = described(setup(rules, home, away, 1))
    assert [pass_chance(tables, description.attack_view, *home[shirt]) for shirt in (2, 3)] == pytest.approx(
        passes / len(ROLLS)
    )
    assert description.shot.chance == pytest.approx(goals / 2 / len(ROLLS), abs=0.04 if rules.air else 1e-9)


def test_two_blocks_close_a_bent_shot():
    tables, description = described(setup(BASIC, {1: (3, 17)}, {0: (16, 24), 1: (7, 19)}, 1))
    blocks = blank(BLOCKS)[0]
    find_blocks(tables, geometry_of(BASIC.board)[0], description.attack_view, description.shot, 12, blocks)
    left = blocks.shot_left
    assert left.tolist() == pytest.approx([10 / 36 / 2] * 3 + [0] * 10)  # one block alone leaves the other bend open


def test_a_carry_goes_where_the_engine_lets_it():
    home, away = {1: (5, 18)}, {1: (5, 19), 2: (6, 19), 3: (3, 20), 4: (7, 21)}
    view = described(setup(BASIC, home, away, 1))[1].attack_view
    reached = squares(play(setup(BASIC, home, away, 1, (6, 6)), TWO, home[1]))
    lines = [(5 + step * dx, 18 + step) for step in range(1, 5) for dx in (-1, 0, 1)]
    empty = [place for place in lines if place not in away.values()]
    found = {(x, y) for x, y in empty if open_columns(view, y) >> x & 1}
    assert found == reached.intersection(empty) != set(empty)
