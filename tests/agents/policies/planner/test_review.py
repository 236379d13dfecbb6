import numpy as np
import pytest

from soccero_agents.policies.planner.review import review
from soccero_gym import load_manager
from soccero_gym.states import stack, take
from soccero_gym.toolkit import tables_of
from tests.pitch import EXTENDED, KICK, ONE, SHOOT, TWO, at, play, setup


@pytest.mark.parametrize(
    ("away", "dice", "moves", "last"),
    [
        ({1: (9, 21)}, (), (), SHOOT),
        ({1: (9, 21)}, (), (), TWO),
        ({1: (9, 21)}, (), (), ONE),
        ({1: (9, 21)}, (3, 4), (TWO,), KICK),
        ({0: (8, 25)}, (3, 4, 1), (SHOOT,), at(9, 26)),
        ({1: (9, 21)}, (1, 2), (TWO, 520, ONE, (9, 21)), 512 - at(9, 19)),
    ],
)
def test_luck_averages_zero(away, dice, moves, last):
    game = setup(EXTENDED, {1: (9, 19), 2: (12, 18)}, away, 1, (*dice, 6) if ONE in moves else dice)
    states = take(stack([play(game, *moves)]), np.zeros(1500, int))
    states["stream"] = np.random.default_rng(0).bit_generator.random_raw(len(states))
    value = load_manager("champion", EXTENDED).network.value_function
    luck = review(states, np.full(len(states), last), tables_of(EXTENDED).base, value, 4)[0]
    assert abs(luck.mean()) < 3.5 * luck.std() / len(luck) ** 0.5
