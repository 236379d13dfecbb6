"""The planner's features against the engine, and its networks."""

import itertools
import pickle

import numpy as np
import pytest

from soccero_agents.managers.planner import PlannerSettings
from soccero_agents.managers.planner.features.danger import GOAL, danger_at, threat_at
from soccero_agents.managers.planner.features.describing import DESCRIPTION, describe
from soccero_agents.managers.planner.features.passing import open_columns, pass_chance
from soccero_agents.managers.planner.features.perspective import BALL, PLAYERS, geometry_of, plane_row
from soccero_agents.managers.planner.features.shooting import BLOCKS, find_blocks
from soccero_agents.managers.planner.lookahead.shortlist import shortlist
from soccero_agents.managers.planner.value_network import Valuer, build_value, feature_gain, find_gradient, value
from soccero_agents.managers.shared import blank
from soccero_gym import Game, InputError
from soccero_gym.states import stack
from soccero_gym.toolkit import tables_of
from tests.pitch import BASIC, EXTENDED, KICK, SHOOT, TWO, at, play, setup, squares, wander

# A position's description, worked out interpreted so that it can be read.


def described(game):
    tables, description = tables_of(game.rules), blank(DESCRIPTION)[0]
    describe(stack([game])[0], tables, geometry_of(game.rules.board)[0], description)
    return tables, description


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


def charted(away):
    tables, description = described(setup(BASIC, {1: (6, 16)}, away, 1))
    return tables, description.chart


def test_danger_grows_towards_the_goal_and_falls_near_a_defender():
    alone, guarded = charted({}), charted({1: (8, 22), 2: (9, 23)})
    by_row = [danger_at(*alone, 8, y) for y in range(8, 23)]
    assert by_row == sorted(by_row)
    assert danger_at(*guarded, 8, 22) == 0 < danger_at(*guarded, 8, 21) < 0.7 * danger_at(*alone, 8, 21)


def test_a_carry_reaches_the_greatest_danger_that_free_steps_lead_to():
    wall = {shirt: (3 + shirt, 18 + shirt % 2) for shirt in range(1, 8)}
    tables, chart = charted(wall)
    reached, best = {(6, 16)}, []
    for _ in range(12):
        near = {(x + dx, y + dy) for x, y in reached for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        reached = {(x, y) for x, y in near if 0 < x < 17 and 10 <= y < 26 and danger_at(tables, chart, x, y) > 0}
        best.append(max(danger_at(tables, chart, *each) for each in reached))
    assert chart.carries[0, 1:13] / GOAL == pytest.approx(best)
    assert threat_at(tables, chart, 6, 16) == pytest.approx(np.average(best, weights=6 - abs(np.arange(-6, 6))))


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


def test_a_planner_reaches_a_worker_as_its_weights(champion):
    sent, states = pickle.dumps(champion), stack([Game(EXTENDED, seed=seed) for seed in range(4)])
    assert len(sent) < 1.1 * sum(array.nbytes for array in champion.weights.values())
    assert (
        pickle.loads(sent).network.score(states, 0, True).values.tolist()
        == champion.network.score(states, 0, True).values.tolist()
    )


def test_the_search_widens_with_the_steps_up_to_a_saved_planner_s():
    settings = PlannerSettings(sample=3, sample_steps=100)
    assert [settings.search_width_after(steps) for steps in (0, 99, 250, 10**9)] == [3, 3, 5, 16]
    assert [PlannerSettings(sample=sample, sample_steps=100).search_width_after(500) for sample in (0, 40)] == [16, 40]
