import numpy as np
import pytest

from soccero_agents.managers.planner.features.perspective import BALL, PLAYERS, plane_row
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.planner.value_network import Valuer, build_value, feature_gain, find_gradient, value
from soccero_gym import Game, InputError
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.pitch import EXTENDED, setup, wander

TABLES = tables_of(EXTENDED)


def interpreted(function):
    return Valuer(*(each[0] for each in function.with_scratch()))


def test_the_interpreted_value_equals_the_compiled_one(champion):
    states = stack([game.clone() for game in wander(Game(EXTENDED, seed=2), 2) if game.phase == "declare"][::6])
    function = champion.network.value_function
    found = [value(state, TABLES, interpreted(function), state.to_move) for state in states]
    assert found == pytest.approx(shortlist(states, TABLES.base, function, 1).estimates, abs=1e-5)


@pytest.mark.parametrize("side", [0, 1])
def test_the_gradient_predicts_a_small_change_of_the_first_layer(champion, side):
    state = stack([setup(EXTENDED, {1: (6, 16), 2: (8, 20)}, {1: (7, 19)}, 1)])[0]
    valuer = interpreted(build_value(champion.weights, EXTENDED.board))
    before = value(state, TABLES, valuer, side)
    gradient = np.empty(64, np.float32)
    find_gradient(valuer, side, gradient)
    present, absent = plane_row(TABLES, PLAYERS, 8, 20), plane_row(TABLES, BALL, 8, 22)
    gain = feature_gain(valuer, gradient, absent)
    valuer.network.first[present] += 0.02 * valuer.network.first[absent]
    assert abs(gain) > 1e-3
    assert value(state, TABLES, valuer, side) - before == pytest.approx(0.02 * gain, rel=0.05)


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("judge.parts", lambda array: array[1:], "judge.parts has shape"),
        ("judge.upper", lambda array: np.zeros((2, 66, 8)), "1 to 64 inputs"),
        ("judge.outputs", lambda array: array + np.inf, "not finite"),
        ("judge.objective", lambda array: -array, "negative"),
    ],
)
def test_a_damaged_network_is_refused(champion, name, damage, words):
    with pytest.raises(InputError, match=words):
        build_value(champion.weights | {name: damage(champion.weights[name])}, EXTENDED.board)
